//! Reading and printing Python, through the `Language` trait.

mod docs;
mod inspection;
mod lowering;
mod outline;
mod placement;
mod printing;
mod properties;
mod samples;
mod schemas;
mod support;
