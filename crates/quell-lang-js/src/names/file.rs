//! One parsed file, with what its top-level names mean.

use quell_core::syntax::NodeExt;
use quell_core::{Symbol, Value};
use tree_sitter::Node;

use super::{Outline, Referent, Resolver, entry, origin, project_symbol};
use crate::literal::literal;
use crate::syntax::dotted;

const GLOBALS: [&str; 46] = [
    "AbortController",
    "AggregateError",
    "Array",
    "ArrayBuffer",
    "BigInt",
    "BigInt64Array",
    "Blob",
    "Boolean",
    "Buffer",
    "DOMException",
    "DataView",
    "Date",
    "Error",
    "EvalError",
    "Float32Array",
    "Float64Array",
    "FormData",
    "Headers",
    "Int16Array",
    "Int32Array",
    "Int8Array",
    "JSON",
    "Map",
    "Math",
    "Number",
    "Object",
    "Promise",
    "RangeError",
    "ReferenceError",
    "RegExp",
    "Request",
    "Response",
    "Set",
    "String",
    "Symbol",
    "SyntaxError",
    "TextDecoder",
    "TextEncoder",
    "TypeError",
    "URIError",
    "URL",
    "URLSearchParams",
    "Uint16Array",
    "Uint32Array",
    "Uint8Array",
    "WeakMap",
];

/// Whether this is a global that is harmless to use.
pub fn is_global(name: &str) -> bool {
    GLOBALS.contains(&name)
}

pub struct File<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub outline: Outline,
    pub resolver: &'a Resolver<'a>,
}

impl<'a> File<'a> {
    pub fn new(path: &'a str, text: &'a str, root: Node, resolver: &'a Resolver<'a>) -> Self {
        Self { path, text, outline: Outline::of(root, text), resolver }
    }

    pub fn source(&self, node: Node) -> &'a str {
        node.text(self.text)
    }

    /// A dotted name as a test would reach it.
    pub fn reach(&self, names: &[&str]) -> Option<Value> {
        let first = self.resolver.name(self.path, &self.outline, names.first()?)?;
        let member = |object: Referent, name: &&str| self.resolver.member(object, name);
        self.resolver.value(names[1..].iter().try_fold(first, member)?)
    }

    /// The symbol of something that this file declares, exported or not.
    pub fn declared(&self, name: &str) -> Symbol {
        self.outline.symbol(self.path, name).unwrap_or_else(|| project_symbol(self.path, name))
    }

    /// The class or type that a dotted name refers to.
    pub fn class(&self, names: &[&str]) -> Symbol {
        let name = names.last().copied().unwrap_or_default();
        match self.reach(names) {
            Some(Value::Symbol(ref symbol)) => symbol.clone(),
            Some(Value::Member { ref object, .. }) if let Value::Symbol(holder) = &**object => {
                Symbol::new(origin(holder).module, name)
            }
            _ if is_global(name) => Symbol::builtin(name),
            _ => project_symbol(self.path, name),
        }
    }

    /// The value of a literal, or of an expression over constants that `locals` do not hide.
    pub fn constant(&self, node: Node, locals: &[&str]) -> Option<Value> {
        literal(node, self.text, &|names| match self.outline.constants.get(names[0]) {
            _ if locals.contains(&names[0]) => None,
            Some(first) => names[1..].iter().try_fold(first.clone(), |it, name| entry(&it, name)),
            None if !self.outline.imports.contains_key(names[0]) => None,
            None => self.resolver.constant(&self.reach(names)?),
        })
    }

    pub fn dotted(&self, node: Node) -> Option<Vec<&'a str>> {
        dotted(node, self.text)
    }
}
