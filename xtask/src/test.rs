use std::fs;

use anyhow::{Result, ensure};

use crate::shell::{self, Checked, command};
use crate::tools;

/// Install whatever runners are missing, then run every test
#[derive(clap::Args)]
pub struct Args {
    /// Only the tests whose names hold this
    filter: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    tools::install()?;
    command("cargo").args(["test", "--workspace", "--no-fail-fast"]).args(&args.filter).run()?;
    if args.filter.is_none_or(|filter| filter == "embedding") {
        run_embedding_example()?;
    }
    Ok(())
}

/// It is outside the workspace, so it sees only what any other program would.
fn run_embedding_example() -> Result<()> {
    let example = shell::root().join("examples/embedding");
    fs::copy(shell::root().join("Cargo.lock"), example.join("Cargo.lock"))?;
    let project = tempfile::tempdir()?;
    shell::copy_folder(&shell::root().join("examples/python"), project.path())?;
    let mut cargo = command("cargo");
    cargo.args(["run", "--quiet", "--target-dir", "../../target", "--"]).arg(project.path());
    let output = cargo.current_dir(example).read()?;
    for line in ["Proven: ", "no-floats: it holds no float", "assertion-weakened: "] {
        ensure!(output.contains(line), "the embedding example did not print `{line}`:\n{output}");
    }
    println!("The embedding example ran its own gate.");
    Ok(())
}
