//! One file for each command, with its `Args` and its `run`.

pub mod audit;
mod completions;
mod explain;
pub mod find;
pub mod gate;
mod hook;
mod init;
mod man;
mod mcp;
mod merge;
mod reproduce;
pub mod review;
mod schema;
pub mod verify;

use anyhow::Result;

use crate::exit::Exit;
use crate::flags::Shared;

macro_rules! commands {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($variant($module::Args),)*
        }

        impl Command {
            pub fn run(self, shared: &Shared) -> Result<Exit> {
                match self {
                    $(Self::$variant(args) => $module::run(args, shared),)*
                }
            }
        }
    };
}

commands! {
    Find => find,
    Gate => gate,
    Audit => audit,
    Review => review,
    Verify => verify,
    Reproduce => reproduce,
    Hook => hook,
    Mcp => mcp,
    Init => init,
    Explain => explain,
    Merge => merge,
    Schema => schema,
    Completions => completions,
    Man => man,
}
