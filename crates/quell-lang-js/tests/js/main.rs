mod lowering;
mod placement;
mod printing;
mod properties;
mod runners;
mod samples;
mod support;
