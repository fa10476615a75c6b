use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

/// Parse Python files with Quell's parser, as the yardstick of the `static` benchmark
#[derive(clap::Args)]
pub struct Args {
    files: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_python::LANGUAGE.into())?;
    for file in args.files {
        parser.parse(fs::read(&file)?, None).with_context(|| file.display().to_string())?;
    }
    Ok(())
}
