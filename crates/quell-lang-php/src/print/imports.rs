//! The `use` lines of a test file: those it has, and those that new tests need.

use std::collections::{BTreeSet, HashSet};

use quell_core::syntax::{NodeExt, walk};
use quell_core::{Edit, Symbol};

use crate::syntax::{ClassNode, File, Import, ImportKind, full_name};

pub(super) struct Imports {
    namespace: String,
    existing: Vec<Import>,
    /// The bare names that the file uses, in lower case. An import would change their meaning.
    taken: HashSet<String>,
    /// Those of them that the file writes with a leading backslash, as a new test then does.
    rooted: HashSet<String>,
    added: BTreeSet<(ImportKind, String, String)>,
}

impl Imports {
    pub fn of(file: &File, class: &ClassNode) -> Self {
        let scope = file.names.scope(class.node.start_byte());
        let (mut taken, mut rooted) = (HashSet::new(), HashSet::new());
        walk(file.root, |node| {
            let name = || file.text(node).to_lowercase();
            match node.kind() {
                "name" => taken.insert(name()),
                "qualified_name" => {
                    taken.extend(name().split('\\').next().map(str::to_owned));
                    rooted.insert(name())
                }
                "namespace_name" | "namespace_use_declaration" | "variable_name" => return false,
                _ => return true,
            };
            false
        });
        let (namespace, existing) = (scope.namespace.clone(), scope.imports.clone());
        Self { namespace, existing, taken, rooted, added: BTreeSet::new() }
    }

    /// How the file can name `symbol`, which is imported if need be.
    pub fn name(&mut self, symbol: &Symbol, kind: ImportKind) -> String {
        let (target, short) = (full_name(symbol), symbol.name.to_lowercase());
        let of_kind = || self.existing.iter().filter(|import| import.kind == kind);
        if let Some(import) = of_kind().find(|import| import.target == target) {
            return import.alias.clone();
        }
        let entry = (kind, sort_key(&target), target.clone());
        let is_aliased = of_kind().any(|import| import.alias.to_lowercase() == short)
            || self.added.iter().any(|(_, key, _)| key.rsplit(' ').next() == Some(&short));
        let namespace = symbol.module.trim_start_matches('\\');
        let is_at_hand =
            namespace == self.namespace || namespace.is_empty() && kind == ImportKind::Function;
        let is_rooted = namespace.is_empty() && self.rooted.contains(&format!("\\{short}"));
        if is_at_hand && !is_aliased {
            self.taken.insert(short);
        } else if !self.added.contains(&entry) {
            if is_aliased || is_rooted || self.taken.contains(&short) {
                return format!("\\{target}");
            }
            self.added.insert(entry);
        }
        symbol.name.clone()
    }

    /// Puts each new line among those of its kind, in order.
    pub fn edits(&self, file: &File, class: &ClassNode, newline: &str) -> Vec<Edit> {
        let statement = |kind, target: &str| match kind {
            ImportKind::Function => format!("use function {target};"),
            _ => format!("use {target};"),
        };
        let Some(last) = self.existing.last() else {
            let groups = [ImportKind::Class, ImportKind::Function].map(|wanted| {
                let added = self.added.iter().filter(|(kind, ..)| *kind == wanted);
                let lines: String =
                    added.map(|(kind, _, it)| statement(*kind, it) + newline).collect();
                if lines.is_empty() { lines } else { lines + newline }
            });
            return vec![Edit::insert(start_of(file, class), groups.concat())];
        };
        let has_functions = self.existing.iter().any(|it| it.kind == ImportKind::Function);
        let mut gap = if has_functions { "" } else { newline };
        let place = |(kind, key, target): &(ImportKind, String, String)| {
            let of_kind = || self.existing.iter().filter(|import| import.kind == *kind);
            let line = statement(*kind, target);
            match of_kind().find(|import| sort_key(&import.target) > *key) {
                Some(next) => Edit::insert(next.statement.start, line + newline),
                None => {
                    let gap =
                        if *kind == ImportKind::Function { std::mem::take(&mut gap) } else { "" };
                    let end = of_kind().next_back().unwrap_or(last).statement.end;
                    Edit::insert(end, format!("{gap}{newline}{line}"))
                }
            }
        };
        self.added.iter().map(place).collect()
    }
}

/// Where the code of the class's namespace starts, comments on it included.
fn start_of(file: &File, class: &ClassNode) -> usize {
    let is_header = |kind: &str| {
        matches!(kind, "php_tag" | "text" | "declare_statement" | "namespace_definition" | "{")
    };
    let before = std::iter::successors(Some(class.node), tree_sitter::Node::prev_sibling);
    let first =
        before.take_while(|node| !is_header(node.kind())).filter(|it| !it.is_extra()).last();
    let first = first.unwrap_or(class.node);
    file.docblock(first).unwrap_or(first).span().start
}

/// The order of PHP-CS-Fixer and Pint, in which a namespace sorts before any longer name.
fn sort_key(target: &str) -> String {
    target.to_lowercase().replace('\\', " ")
}
