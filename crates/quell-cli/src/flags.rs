//! The flags that several commands share.

use std::num::NonZeroUsize;

use clap::{Args, ValueEnum};
use quell_report::style::Length;

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Global options")]
pub struct Shared {
    /// How many workers to use [default: one for each core]
    #[arg(short, long, global = true, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Show every result, and the commands that are run
    #[arg(short, long, global = true)]
    pub verbose: bool,
    /// Let the project's code write, connect and signal as it likes
    #[arg(long, global = true)]
    pub no_sandbox: bool,
    /// Judge everything again, whatever earlier runs found
    #[arg(long, global = true)]
    pub no_cache: bool,
    #[command(flatten)]
    pub model: crate::model::Flags,
}

impl Shared {
    pub fn length(&self) -> Length {
        if self.verbose { Length::Full } else { Length::Short }
    }
}

/// The flags of a command that gives a report.
#[derive(Args, Clone, Debug)]
pub struct Reporting {
    /// How to print the results
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Github,
    Junit,
    Markdown,
    Html,
}
