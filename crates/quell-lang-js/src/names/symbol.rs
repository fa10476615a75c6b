//! How a [`Symbol`] says where it is imported from.
//!
//! Its module is a package's name, or `./` and a project path. `#default` follows either for a default
//! export or a whole `module.exports`, and the name is then only what a test calls it. The name of a
//! schema inside another goes on with the way to it: `Order.shape.address`.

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

/// The symbol that is imported, and the way on from it.
pub fn split_way(symbol: &Symbol) -> (Symbol, &str) {
    let (name, way) = symbol.name.split_at(symbol.name.find('.').unwrap_or(symbol.name.len()));
    (Symbol::new(&symbol.module, name), way)
}

pub fn project_symbol(path: &str, name: &str) -> Symbol {
    Symbol::new(format!("./{path}"), name)
}

pub fn default_of(module: &str, name: &str) -> Symbol {
    Symbol::new(format!("{module}{DEFAULT_MARK}"), name)
}
