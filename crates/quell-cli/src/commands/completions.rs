use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::exit::Exit;
use crate::flags::Shared;
use crate::{Cli, output};

/// Print the completion script for a shell
#[derive(clap::Args)]
pub struct Args {
    /// The shell that will load the script
    shell: Shell,
}

pub fn run(args: Args, _: &Shared) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "quell", &mut script);
    output::text(&String::from_utf8(script)?)?;
    Ok(Exit::Success)
}
