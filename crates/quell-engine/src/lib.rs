//! Quell as a library: find, verify, audit, review and reproduce.
