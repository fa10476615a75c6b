mod runners;
mod support;
