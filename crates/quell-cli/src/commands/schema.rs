use anyhow::Result;

use crate::exit::Exit;
use crate::flags::Shared;
use crate::output;

/// Print the JSON schema of the settings
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &Shared) -> Result<Exit> {
    output::text(&format!("{:#}\n", schemars::schema_for!(quell_engine::Settings).as_value()))?;
    Ok(Exit::Success)
}
