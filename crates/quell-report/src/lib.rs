//! Quell's wire types and output formats.
