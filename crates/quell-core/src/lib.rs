//! The language-neutral model and traits that Quell's crates share.
