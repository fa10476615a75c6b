use anyhow::Result;

use crate::exit::Exit;
use crate::flags::Shared;

/// Serve Quell's tools to a coding agent, by the Model Context Protocol on stdio
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, shared: &Shared) -> Result<Exit> {
    crate::mcp::serve(shared)?;
    Ok(Exit::Success)
}
