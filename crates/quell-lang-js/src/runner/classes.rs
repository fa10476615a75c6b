//! Where the classes that a worker sees by name are exported from.

use std::collections::HashMap;

use quell_core::observation::{Ending, Observation};
use quell_core::source::{Access, Visibility};
use quell_core::{FileRole, FileText, Files, MemoryFiles, Symbol};

use crate::names::{Export, Resolver, origin, project_symbol};
use crate::{lower, paths};

/// The module that the worker gives a class which is not built in.
const NOT_BUILT_IN: &str = "?";

/// By the name that a class is declared with.
pub struct Classes(HashMap<String, Vec<Symbol>>);

/// The objects that the factories of one file return, each with its methods.
#[derive(Default)]
pub struct Products(Vec<(Symbol, Vec<String>)>);

impl Products {
    pub fn of(file: &FileText) -> Self {
        let module =
            lower::lower(&file.path, &file.text, &MemoryFiles::default()).unwrap_or_default();
        let methods_of = |class: &Symbol| {
            let own = module
                .functions
                .iter()
                .filter(|it| it.owner.as_ref() == Some(class) && it.access == Access::Method);
            own.map(|method| method.name.clone()).collect()
        };
        let hidden = module.classes.iter().filter(|class| class.visibility == Visibility::Hidden);
        Self(hidden.map(|class| (class.symbol.clone(), methods_of(&class.symbol))).collect())
    }

    /// Gives a plain object the class whose methods it has.
    pub fn identify(&self, observation: &mut Observation) {
        if let Ending::Returned(seen) = &mut observation.ending
            && seen.class == Symbol::builtin("Object")
        {
            let fits = |methods: &[String]| {
                !methods.is_empty() && methods.iter().all(|it| seen.keys.contains(it))
            };
            let best = self
                .0
                .iter()
                .filter(|(_, methods)| fits(methods))
                .max_by_key(|(_, methods)| methods.len());
            seen.class = best.map_or(&seen.class, |(class, _)| class).clone();
        }
    }
}

impl Classes {
    pub fn of(files: &dyn Files) -> Self {
        let resolver = Resolver::new(files);
        let mut classes: HashMap<String, Vec<Symbol>> = HashMap::new();
        let may_declare = |text: String| text.contains("class ") || text.contains("prototype");
        let sources =
            files.paths().iter().filter(|path| paths::role(path) == Some(FileRole::Source));
        for path in sources.filter(|path| files.read(path).is_some_and(may_declare)) {
            let Some(outline) = resolver.outline(path) else { continue };
            for (_, export) in &outline.exports {
                if let Export::Local(name) = export
                    && !outline.imports.contains_key(name)
                {
                    classes.entry(name.clone()).or_default().extend(outline.symbol(path, name));
                }
            }
        }
        Self(classes)
    }

    /// Names the class of what a probe of `source` gave or threw.
    pub fn identify(&self, observation: &mut Observation, source: &str) {
        match &mut observation.ending {
            Ending::Returned(seen) if seen.class.module == NOT_BUILT_IN => {
                let name = &seen.class.name;
                seen.class =
                    self.nearest(name, source).unwrap_or_else(|| project_symbol(source, name));
            }
            Ending::Raised(raised) if raised.class.module.is_empty() => {
                let is_own = |name: &&String| **name != raised.class.name && *name != "Object";
                let exported = raised
                    .lineage
                    .iter()
                    .take_while(is_own)
                    .find_map(|name| self.nearest(name, source));
                raised.class = exported.unwrap_or_else(|| raised.class.clone());
            }
            _ => {}
        }
    }

    fn nearest(&self, name: &str, source: &str) -> Option<Symbol> {
        let shared = |symbol: &&Symbol| {
            let file = origin(symbol).file.unwrap_or_default();
            file.bytes().zip(source.bytes()).take_while(|(a, b)| a == b).count()
        };
        self.0.get(name)?.iter().max_by_key(shared).cloned()
    }
}
