//! PHP support for Quell.
