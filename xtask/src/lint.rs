use anyhow::{Result, ensure};

use crate::shell::{self, Checked, command};
use crate::tools;

/// Each runs from the workspace's root.
const CHECKS: &[&str] = &[
    "cargo fmt --all --check",
    "cargo fmt --check --manifest-path examples/embedding/Cargo.toml",
    "ruff check --no-cache crates/quell-lang-python/worker",
    "mypy --strict --cache-dir target/mypy crates/quell-lang-python/worker",
    "mypy --strict --cache-dir target/mypy xtask/src/bench/pinned.py",
    "eslint --config crates/quell-lang-js/worker/eslint.config.cjs crates/quell-lang-js/worker \
     crates/quell-cli/tests/cli/mcp",
    "tsc --project crates/quell-lang-js/worker --typeRoots target/tools/node/node_modules/@types",
    "phpcs --standard=crates/quell-lang-php/worker/phpcs.xml",
    "cargo clippy --workspace --all-targets -- -D warnings",
];

/// Check formatting, lints and types, in Rust and in the worker scripts
#[derive(clap::Args)]
pub struct Args {
    /// Only the checks whose command holds this
    filter: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    tools::install()?;
    let modules = shell::tools().join("node/node_modules");
    let filter = args.filter.unwrap_or_default();
    let chosen: Vec<_> = CHECKS.iter().filter(|check| check.contains(&filter)).collect();
    ensure!(!chosen.is_empty(), "no check holds `{filter}`");
    let mut failures = Vec::new();
    for check in chosen {
        println!("$ {check}");
        let (program, arguments) = check.split_once(' ').expect("every check has arguments");
        let from_npm = modules.join(".bin").join(program);
        let mut command = if from_npm.exists() { command(from_npm) } else { command(program) };
        let result = command.args(arguments.split(' ')).env("NODE_PATH", &modules).run();
        failures.extend(result.err().map(|error| format!("{error:#}")));
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}
