//! Reading `import` and `require`.

use quell_core::syntax::NodeExt;
use tree_sitter::Node;

use crate::syntax::{arguments, bare, first_part, key_name, string_value};

pub const DEFAULT: &str = "default";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Imported {
    Named(String),
    Default,
    /// A namespace, or all that `require` gives.
    Whole,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    pub specifier: String,
    pub name: Imported,
}

impl Import {
    pub fn is_of_zod(&self) -> bool {
        self.specifier == "zod" || self.specifier.starts_with("zod/")
    }
}

pub fn imported(name: String) -> Imported {
    if name == DEFAULT { Imported::Default } else { Imported::Named(name) }
}

/// What `require('x')`, `require('x').name` or `await import('x')` gives.
pub fn import_in(node: Node, text: &str) -> Option<Import> {
    let node = bare(node);
    match node.kind() {
        "await_expression" => import_in(first_part(node)?, text),
        "call_expression" if matches!(node.field("function")?.text(text), "require" | "import") => {
            let specifier = string_value(*arguments(node).first()?, text)?;
            Some(Import { specifier, name: Imported::Whole })
        }
        "member_expression" => {
            let whole = import_in(node.field("object")?, text)?;
            let name = imported(node.field("property")?.text(text).to_owned());
            (whole.name == Imported::Whole).then_some(Import { name, ..whole })
        }
        _ => None,
    }
}

/// The names that an `import` statement, or a declaration that uses `require`, binds.
pub fn imports_in<'text>(statement: Node, text: &'text str) -> Vec<(&'text str, Import)> {
    let mut found = Vec::new();
    let mut bind = |local: Node, specifier: &str, name: Imported| {
        found.push((local.text(text), Import { specifier: specifier.to_owned(), name }));
    };
    if statement.kind() == "import_statement" {
        let Some(clause) = first_part(statement) else { return found };
        let source = statement.field("source").or(clause.field("source"));
        let specifier = source.and_then(|source| string_value(source, text)).unwrap_or_default();
        for part in clause.parts() {
            match (part.kind(), first_part(part)) {
                ("identifier", _) if clause.kind() == "import_clause" => {
                    bind(part, &specifier, Imported::Default);
                }
                ("identifier", _) => bind(part, &specifier, Imported::Whole),
                ("namespace_import", Some(local)) => bind(local, &specifier, Imported::Whole),
                _ => {
                    for (entry, name) in
                        part.parts().iter().filter_map(|it| Some((it, it.field("name")?)))
                    {
                        let exported = imported(key_name(name, text).unwrap_or_default());
                        bind(entry.field("alias").unwrap_or(name), &specifier, exported);
                    }
                }
            }
        }
    } else if matches!(statement.kind(), "lexical_declaration" | "variable_declaration") {
        for declarator in statement.parts() {
            let import = declarator.field("value").and_then(|value| import_in(value, text));
            let (Some(import), Some(pattern)) = (import, declarator.field("name")) else {
                continue;
            };
            if pattern.kind() == "identifier" {
                bind(pattern, &import.specifier, import.name);
            } else if pattern.kind() == "object_pattern" && import.name == Imported::Whole {
                for part in pattern.parts() {
                    let name =
                        key_name(part.field("key").unwrap_or(part), text).unwrap_or_default();
                    bind(part.field("value").unwrap_or(part), &import.specifier, imported(name));
                }
            }
        }
    }
    found
}
