use anyhow::Result;

use crate::shell::{Checked, command};
use crate::tools;

/// Install whatever runners are missing, then run every test
#[derive(clap::Args)]
pub struct Args {
    /// Only the tests whose names hold this
    filter: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    tools::install()?;
    command("cargo").args(["test", "--workspace", "--no-fail-fast"]).args(args.filter).run()
}
