use anyhow::Result;

use crate::shell::{Checked, command};
use crate::tools;

/// Check formatting, lints and types
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<()> {
    tools::install()?;
    command("cargo").args(["fmt", "--all", "--check"]).run()?;
    command("cargo").args(["clippy", "--workspace", "--all-targets", "--", "-D", "warnings"]).run()
}
