//! What a test file calls the things that its new tests use.

use std::collections::{BTreeMap, BTreeSet};

use heck::ToUpperCamelCase;
use quell_core::Symbol;
use quell_core::plan::RESULT;

use super::expression::Spelling;
use super::imports::Import;
use super::literal::Quoting;
use crate::project::{Meaning, Project};
use crate::syntax::{Node, Source, imports_of};
use crate::vocabulary::{head, is_builtin, is_identifier, is_private, tail};

/// The variables that printed tests and callbacks have of their own.
const RESERVED: [&str; 8] =
    [RESULT, "caught", "self", "tmp_path", "args", "kwargs", "item", "scenario"];

/// Modules whose members read best behind the module's name.
const QUALIFIED: [&str; 7] = ["pytest", "unittest", "asyncio", "operator", "re", "math", "io"];

pub struct Names<'p> {
    project: &'p Project<'p>,
    file: &'p Source,
    quoting: Quoting,
    /// What the file imports for certain, by name.
    imported: Vec<(&'p str, Meaning<'p>)>,
    spelled: BTreeMap<Symbol, String>,
    pub imports: BTreeSet<Import>,
    /// The fixtures of every new test, which no import may hide.
    pub reserved: BTreeSet<String>,
    /// The fixtures and variables of the test being printed.
    pub fixtures: BTreeSet<String>,
    pub locals: BTreeMap<String, String>,
}

impl<'p> Names<'p> {
    pub fn new(project: &'p Project<'p>, file: &'p Source, quoting: Quoting) -> Self {
        let statements =
            file.root().parts().filter(|statement| statement.kind().starts_with("import"));
        let names = statements.flat_map(imports_of).map(|(name, ..)| name);
        let is_bound_once = |name: &&str| {
            !file
                .root()
                .scope_statements()
                .filter_map(Node::assignment)
                .any(|other| other.field_text("left") == *name)
        };
        Self {
            project,
            file,
            quoting,
            imported: names
                .filter(is_bound_once)
                .filter_map(|name| Some((name, project.meaning_of(file, name)?)))
                .collect(),
            spelled: BTreeMap::new(),
            imports: BTreeSet::new(),
            reserved: RESERVED.map(str::to_owned).into(),
            fixtures: BTreeSet::new(),
            locals: BTreeMap::new(),
        }
    }

    pub fn is_free(&self, name: &str) -> bool {
        is_identifier(name)
            && !is_builtin(name)
            && !self.reserved.contains(name)
            && !self.file.bindings.names.contains_key(name)
            && !self.imports.iter().any(|import| import.bound() == name)
            && (self.file.bindings.inner.contains_key(name)
                || self.project.meaning_of(self.file, name).is_none())
    }

    /// The first of `wanted`, `wanted_2` and so on that is free.
    pub fn free(&self, wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
        let numbered = (2..).map(|count| format!("{wanted}_{count}"));
        let mut names = [wanted.to_owned()].into_iter().chain(numbered);
        names.find(|name| self.is_free(name) && !is_taken(name)).expect("the names never run out")
    }

    /// Imports `symbol` under another name, unless the file has it already.
    pub fn aliased(&mut self, symbol: &Symbol, alias: &str) -> String {
        let name = self
            .spelled
            .get(symbol)
            .cloned()
            .or_else(|| self.known(symbol))
            .unwrap_or_else(|| self.import(&symbol.module, &symbol.name, alias));
        self.spelled.insert(symbol.clone(), name.clone());
        name
    }

    /// How the file can already say `symbol`.
    fn known(&self, symbol: &Symbol) -> Option<String> {
        let is_it = |meaning: &Meaning| meaning.symbol == *symbol && meaning.members.is_empty();
        if let Some((name, _)) = self.imported.iter().find(|(_, meaning)| is_it(meaning)) {
            return Some((*name).to_owned());
        }
        let modules =
            self.imported.iter().filter(|(_, meaning)| meaning.is_module()).map(|(name, _)| *name);
        let is_top_level =
            |module: &&String| self.imported.iter().any(|(name, _)| *name == head(module));
        let mut dotted: Vec<&str> = self
            .file
            .bindings
            .dotted_imports
            .iter()
            .filter(is_top_level)
            .map(String::as_str)
            .collect();
        dotted.sort_unstable();
        let is_home = |module: &&str| {
            self.project
                .meaning_of(self.file, module)
                .is_some_and(|meaning| symbol.module.starts_with(&meaning.symbol.module))
        };
        let qualified =
            modules.chain(dotted).filter(is_home).map(|module| format!("{module}.{}", symbol.name));
        let bindings = &self.file.bindings;
        let starred = (!bindings.names.contains_key(&symbol.name)
            && !bindings.inner.contains_key(&symbol.name))
        .then(|| symbol.name.clone());
        starred.into_iter().chain(qualified).find(|name| {
            self.project.meaning_of(self.file, name).is_some_and(|meaning| is_it(&meaning))
        })
    }

    fn import(&mut self, module: &str, name: &str, wanted: &str) -> String {
        let bound = self.free(wanted, |_| false);
        let alias = (bound != name).then(|| bound.clone());
        self.imports.insert(Import::new(self.project, module, Some(name), alias));
        bound
    }

    fn spell(&mut self, symbol: &Symbol) -> String {
        let Symbol { module, name } = symbol;
        if let Some(known) = self.known(symbol) {
            return known;
        }
        let has_module =
            self.imports.iter().any(|import| import.name.is_none() && import.module == *module);
        if has_module || (QUALIFIED.contains(&module.as_str()) && self.is_free(module)) {
            self.imports.insert(Import::new(self.project, module, None, None));
            return format!("{module}.{name}");
        }
        let module =
            if module.is_empty() { "builtins" } else { self.project.public_module(symbol, name) };
        // pytest would collect an imported name that looks like a test.
        let is_usable = self.is_free(name) && !name.to_lowercase().starts_with("test");
        let owner = tail(module).trim_matches('_').replace("test", "own");
        let wanted = match name.starts_with(char::is_uppercase) {
            _ if is_usable => name.clone(),
            true => format!("{}{name}", owner.to_upper_camel_case()),
            false => format!("{owner}_{}", name.trim_start_matches('_')),
        };
        self.import(module, name, &wanted)
    }

    /// Where users import what a library defines in a private or compiled module.
    fn advertised(&self, module: &str, name: &str) -> Symbol {
        let module = match head(module) {
            _ if self.project.has_module(module) => module.to_owned(),
            "pydantic_core" | "pydantic" if name == "ValidationError" && !module.contains("v1") => {
                "pydantic".to_owned()
            }
            "builtins" => String::new(),
            "_io" | "_csv" | "_decimal" | "_pickle" | "_queue" | "_struct" => {
                module[1..].to_owned()
            }
            "pathlib" | "zoneinfo" => head(module).to_owned(),
            "json" if name == "JSONDecodeError" => "json".to_owned(),
            _ => module.to_owned(),
        };
        Symbol::new(module, name)
    }
}

impl Spelling for Names<'_> {
    fn symbol(&mut self, symbol: &Symbol) -> String {
        let outer = self.advertised(&symbol.module, head(&symbol.name));
        if !self.spelled.contains_key(&outer) {
            let is_plain =
                outer.module.is_empty() && !self.file.bindings.names.contains_key(&outer.name);
            let spelled = if is_plain { outer.name.clone() } else { self.spell(&outer) };
            self.spelled.insert(outer.clone(), spelled);
        }
        format!("{}{}", self.spelled[&outer], &symbol.name[outer.name.len()..])
    }

    fn local(&mut self, name: &str) -> String {
        if name == RESULT {
            return name.to_owned();
        }
        if !self.locals.contains_key(name) {
            let wanted = match is_identifier(&format!("{name}_")) {
                true if self.is_free(name) && !is_private(name) => name.to_owned(),
                true => format!("{name}_"),
                false => "subject".to_owned(),
            };
            let free = self.free(&wanted, |name| self.locals.values().any(|taken| taken == name));
            self.locals.insert(name.to_owned(), free);
        }
        self.locals[name].clone()
    }

    fn fixture(&mut self, name: &str) -> String {
        self.fixtures.insert(name.to_owned());
        name.to_owned()
    }

    fn quoting(&self) -> Quoting {
        self.quoting
    }
}
