//! Set-up, tests, demo, benchmarks and packaging for the workspace.

mod bench;
mod lint;
mod shell;
mod test;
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
    Test => test,
    Lint => lint,
    Tools => tools,
    Bench => bench,
}
