//! The names that new tests use, and the imports that bring them in.

use std::collections::{BTreeMap, HashSet};

use heck::ToLowerCamelCase;
use quell_core::syntax::{NodeExt, walk};
use quell_core::{Edit, Symbol, Value};
use tree_sitter::Node;

use super::expression::{Names, quoted};
use super::style::{Extensions, Style};
use crate::names::{DEFAULT, File, Imported, Referent, Target, imports_in, is_global, origin};
use crate::paths;
use crate::syntax::bound_names;

const RESERVED: &str = "arguments await break case catch class const continue debugger default delete do else enum \
    eval export extends false finally for function if implements import in instanceof interface let new null \
    package private protected public return static super switch this throw true try typeof undefined var void \
    while with yield describe it test expect assert require module exports act message promise tempDir";

pub struct Imports<'a> {
    file: &'a File<'a>,
    pub style: &'a Style,
    /// Every name that the file declares or uses.
    taken: HashSet<String>,
    /// By module: each exported name, with its local one.
    added: BTreeMap<String, Vec<(String, String)>>,
    /// The names that the file declares.
    declared: HashSet<&'a str>,
}

impl<'a> Imports<'a> {
    pub fn new(file: &'a File<'a>, root: Node, style: &'a Style) -> Self {
        let mut taken: HashSet<String> = RESERVED.split_whitespace().map(str::to_owned).collect();
        let mut declared: HashSet<&str> = file.outline.imports.keys().map(String::as_str).collect();
        walk(root, |node| {
            if matches!(
                node.kind(),
                "identifier" | "shorthand_property_identifier_pattern" | "type_identifier"
            ) {
                taken.insert(file.source(node).to_owned());
            } else if matches!(node.kind(), "variable_declarator" | "function_declaration") {
                declared
                    .extend(node.field("name").iter().flat_map(|it| bound_names(*it, file.text)));
            }
            true
        });
        Self { file, style, taken, added: BTreeMap::new(), declared }
    }

    /// One of the runner's own functions.
    pub fn of_runner(&mut self, name: &str) -> String {
        match self.style.runner_module {
            _ if self.declared.contains(name) && name != "expect" => name.to_owned(),
            Some(module) => self.of_package(module, name, name),
            None => name.to_owned(),
        }
    }

    /// An export of a library, by its usual `local` name unless the file uses that for something else.
    pub fn of_package(&mut self, module: &str, exported: &str, local: &str) -> String {
        let plain = |specifier: &'_ str| {
            specifier.trim_start_matches("node:").trim_end_matches("/strict").to_owned()
        };
        let known = self.file.outline.imports.iter().find(|(_, import)| {
            let name = if let Imported::Named(name) = &import.name { name } else { DEFAULT };
            plain(&import.specifier) == plain(module) && name == exported
        });
        match known {
            Some((local, _)) => local.clone(),
            None if self.declared.contains(local) => self.add(module, exported, self.free(local)),
            None => self.add(module, exported, local.to_owned()),
        }
    }

    fn add(&mut self, module: &str, exported: &str, local: String) -> String {
        let names = self.added.entry(module.to_owned()).or_default();
        if let Some((_, known)) = names.iter().find(|(name, _)| name == exported) {
            return known.clone();
        }
        names.push((exported.to_owned(), local.clone()));
        self.taken.insert(local.clone());
        local
    }

    fn free(&self, name: &str) -> String {
        let numbered = (2..).map(|count| format!("{name}{count}"));
        let mut names = std::iter::once(name.to_owned()).chain(numbered);
        names
            .find(|name| !self.taken.contains(name) && !is_global(name))
            .expect("the names never run out")
    }

    /// How the file already reaches a symbol: by a name, or as a member of a module.
    fn existing(&self, symbol: &Symbol) -> Option<String> {
        let resolver = self.file.resolver;
        let is_it = |referent: Option<Referent>| matches!(referent.and_then(|it| resolver.value(it)), Some(Value::Symbol(found)) if found == *symbol);
        self.file.outline.imports.iter().find_map(|(local, import)| {
            let is_type = ["import type {", "type "].iter().any(|lead| {
                self.file.text.contains(&format!("{lead}{local}"))
                    || self.file.text.contains(&format!("{lead} {local}"))
            });
            let referent = resolver.import(self.file.path, import, local).filter(|_| !is_type)?;
            if is_it(Some(referent.clone())) {
                let is_namespace = import.name == Imported::Whole && self.style.is_esm;
                return (!is_namespace).then(|| local.clone());
            }
            is_it(resolver.member(referent, &symbol.name))
                .then(|| format!("{local}.{}", symbol.name))
        })
    }

    fn specifier(&self, module: &str) -> String {
        let Some(path) = module.strip_prefix("./") else { return module.to_owned() };
        let relative = paths::relative(self.file.path, path);
        let ending = match (self.style.extensions, paths::extension(path)) {
            (Extensions::AsOnDisk, _)
            | (_, "mjs" | "cjs")
            | (Extensions::Compiled, "js" | "jsx") => return relative,
            (_, "mts") => ".mjs",
            (_, "cts") => ".cjs",
            (Extensions::Compiled, _) => ".js",
            (Extensions::Omitted, _) => "",
        };
        paths::without_extension(&relative).to_owned() + ending
    }

    /// Merges names into the imports that the file has, and gives the statements for the rest.
    pub fn finish(mut self, root: Node) -> (Vec<Edit>, Vec<String>) {
        let mut added: Vec<_> = std::mem::take(&mut self.added).into_iter().collect();
        added.sort_by_key(|(module, _)| (module.starts_with('.'), !module.starts_with("node:")));
        let (mut edits, mut statements) = (Vec::new(), Vec::new());
        for (module, mut names) in added {
            names.sort_by_key(|(name, _)| name.to_lowercase());
            let from = quoted(&self.specifier(&module), self.quote());
            let default =
                names.iter().position(|(name, _)| name == DEFAULT).map(|at| names.remove(at).1);
            statements.extend(default.map(|local| self.default_statement(&module, &local, &from)));
            let renames = if self.style.is_esm { " as " } else { ": " };
            let entry = |(name, local): (String, String)| {
                if name == local { name } else { [name, local].join(renames) }
            };
            let entries = names.into_iter().map(entry).collect::<Vec<_>>().join(", ");
            match self.last_name_from(root, &module) {
                _ if entries.is_empty() => {}
                Some(last) => edits.push(Edit::insert(last.end_byte(), format!(", {entries}"))),
                None => statements.push(self.statement(&format!("{{ {entries} }}"), &from)),
            }
        }
        (edits, statements)
    }

    fn default_statement(&self, module: &str, local: &str, from: &str) -> String {
        let outline = module.strip_prefix("./").and_then(|path| self.file.resolver.outline(path));
        match outline {
            Some(outline) if outline.is_esm && !self.style.is_esm => {
                self.statement(&format!("{{ default: {local} }}"), from)
            }
            // A default import of a built-in needs a compiler setting that a project may lack.
            None if module.starts_with("node:assert") && self.style.is_typescript => self
                .statement(
                    &format!("{{ strict as {local} }}"),
                    &quoted("node:assert", self.quote()),
                ),
            _ => self.statement(local, from),
        }
    }

    fn statement(&self, binding: &str, from: &str) -> String {
        let end = self.style.layout.semicolon;
        if self.style.is_esm {
            format!("import {binding} from {from}{end}")
        } else {
            format!("const {binding} = require({from}){end}")
        }
    }

    /// The last entry between the braces of an import of this module.
    fn last_name_from<'t>(&self, root: Node<'t>, module: &str) -> Option<Node<'t>> {
        let wanted = match module.strip_prefix("./") {
            Some(path) => Target::File(path.to_owned()),
            None => Target::Package(module.to_owned()),
        };
        let statement = root.parts().into_iter().find(|statement| {
            let imports = imports_in(*statement, self.file.text);
            let is_from_it = |specifier| {
                self.file.resolver.target(self.file.path, specifier).as_ref() == Some(&wanted)
            };
            !imports.is_empty()
                && imports.iter().all(|(_, import)| is_from_it(&import.specifier))
                && (statement.kind() == "import_statement") == self.style.is_esm
                && !self.file.source(*statement).starts_with("import type")
        })?;
        let mut braces = None;
        walk(statement, |node| {
            braces = braces
                .or(matches!(node.kind(), "named_imports" | "object_pattern").then_some(node));
            braces.is_none()
        });
        braces?.parts().pop().filter(|last| last.kind() != "rest_pattern")
    }

    /// Keeps a variable of a test apart from the imports and from reserved words.
    fn is_in_the_way(&self, name: &str) -> bool {
        RESERVED.split_whitespace().any(|word| word == name)
            || self.file.outline.imports.contains_key(name)
            || self.added.values().flatten().any(|(_, local)| local == name)
    }
}

impl Names for Imports<'_> {
    fn symbol(&mut self, symbol: &Symbol) -> String {
        if symbol.module.is_empty() {
            return symbol.name.clone();
        }
        self.existing(symbol).unwrap_or_else(|| {
            let origin = origin(symbol);
            let exported = if origin.is_default { DEFAULT } else { &symbol.name };
            self.add(origin.module, exported, self.free(&symbol.name))
        })
    }

    fn local(&mut self, name: &str) -> String {
        let plain = name.to_lower_camel_case();
        if self.is_in_the_way(&plain) { format!("my_{name}").to_lower_camel_case() } else { plain }
    }

    fn temp_path(&mut self, quoted_name: &str) -> String {
        match quoted_name.len() {
            2 => "tempDir".to_owned(),
            _ => {
                format!("{}(tempDir, {quoted_name})", self.of_package("node:path", "join", "join"))
            }
        }
    }

    fn quote(&self) -> char {
        self.style.layout.quote
    }
}
