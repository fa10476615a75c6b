//! The `quell` command: arguments, progress and exit codes. The work is done in the libraries.

mod baseline;
mod commands;
mod exit;
mod find_report;
mod findings_report;
mod flags;
mod interrupt;
mod mcp;
mod model;
mod output;
mod progress;
mod project;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::exit::Exit;

// It takes the place of the C allocator too, in which the parsers spend a tenth of their time.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Would a test notice if this code were wrong? For Python, JavaScript, TypeScript and PHP.
#[derive(Parser)]
#[command(name = "quell", version, after_help = exit::HELP)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    shared: flags::Shared,
}

fn main() -> ExitCode {
    let Cli { command, shared } = match Cli::try_parse() {
        Ok(cli) => cli,
        // From a Stop hook, 2 means "keep working", and the agent cannot mend this.
        Err(error) if error.use_stderr() && is_hook() => {
            output::note(&error.to_string());
            return ExitCode::FAILURE;
        }
        Err(error) => error.exit(),
    };
    let exit = command.run(&shared).unwrap_or_else(|error| {
        if interrupt::has_happened() {
            output::note("Interrupted.");
            return Exit::Interrupted;
        }
        output::error(&error.to_string());
        Exit::Error
    });
    ExitCode::from(exit as u8)
}

fn is_hook() -> bool {
    let matches = Cli::command().ignore_errors(true).try_get_matches();
    matches.is_ok_and(|matches| matches.subcommand_name() == Some("hook"))
}
