//! Set-up, tests, demo, benchmarks and packaging for the workspace.

mod bench;
mod demo;
mod dist;
mod docs;
mod lint;
mod parse;
mod replay;
mod shell;
mod test;
#[cfg(test)]
mod tidy;
mod tools;

use anyhow::Result;
use clap::Parser;

macro_rules! tasks {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(Parser)]
        #[command(bin_name = "cargo xtask")]
        enum Task {
            $($variant($module::Args),)*
        }

        fn main() -> Result<()> {
            match Task::parse() {
                $(Task::$variant(args) => $module::run(args),)*
            }
        }
    };
}

tasks! {
    Demo => demo,
    Test => test,
    Lint => lint,
    Tools => tools,
    Docs => docs,
    Dist => dist,
    Bench => bench,
    Replay => replay,
    Parse => parse,
}
