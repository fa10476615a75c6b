use std::fs;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::CommandFactory;

use crate::exit::Exit;
use crate::flags::Shared;
use crate::{Cli, output};

/// Print the man page, or write one for every command
#[derive(clap::Args)]
pub struct Args {
    /// Write the pages into this folder, such as ~/.local/share/man/man1
    folder: Option<PathBuf>,
}

pub fn run(args: Args, _: &Shared) -> Result<Exit> {
    match args.folder {
        Some(folder) => fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .map_err(|error| anyhow!("cannot write to {}: {error}", folder.display()))?,
        None => {
            let mut page = Vec::new();
            clap_mangen::Man::new(Cli::command()).render(&mut page)?;
            output::text(&String::from_utf8(page)?)?;
        }
    }
    Ok(Exit::Success)
}
