//! The PHP language through its public trait, with the real PHP and PHPUnit.

mod lowering;
mod printing;
mod probes;
mod properties;
mod samples;
mod support;
mod trials;
