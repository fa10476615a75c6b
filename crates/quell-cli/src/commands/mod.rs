//! One file for each command, with its `Args` and its `run`.

mod completions;
mod gate;
mod hook;
mod find;
mod man;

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
    Hook => hook,
    Completions => completions,
    Man => man,
}
