//! How a [`Symbol`] says where it is imported from.
//!
//! Its module is a package's name, or `./` and a project path. `#default` follows either for a default
//! export or a whole `module.exports`, and the name is then only what a test calls it.

use quell_core::Symbol;

const DEFAULT_MARK: &str = "#default";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin<'a> {
    pub module: &'a str,
    /// The path, where the module is a file of the project.
    pub file: Option<&'a str>,
    pub is_default: bool,
}

pub fn origin(symbol: &Symbol) -> Origin<'_> {
    let default = symbol.module.strip_suffix(DEFAULT_MARK);
    let module = default.unwrap_or(&symbol.module);
    Origin { module, file: module.strip_prefix("./"), is_default: default.is_some() }
}

pub fn project_symbol(path: &str, name: &str) -> Symbol {
    Symbol::new(format!("./{path}"), name)
}

pub fn default_of(module: &str, name: &str) -> Symbol {
    Symbol::new(format!("{module}{DEFAULT_MARK}"), name)
}
