//! Variables, the functions that close over them, and imports.

use rustc_hash::FxHashMap;

use super::Machine;
use crate::Span;
use crate::test_model::{Expr, Kind, Mark};

/// The most nodes that a variable's value keeps. Values that feed on themselves double at each step.
const MAX_VALUE_SIZE: usize = 20_000;

/// A function or class, with what it can see.
#[derive(Clone)]
pub(super) struct Closure {
    pub code: Expr,
    /// Where a function was defined, or the scope of a class's members.
    pub scope: usize,
    pub decorators: Vec<Expr>,
    pub marks: Vec<(Mark, Span)>,
    pub bases: Vec<Expr>,
    /// Whether an unknown decorator may have changed what calling it does.
    pub is_wrapped: bool,
    pub used: bool,
}

impl Closure {
    pub fn has_modifier(&self, modifier: &str) -> bool {
        self.decorators.iter().any(|decorator| decorator.as_text() == Some(modifier))
    }
}

#[derive(Clone)]
pub(super) struct Binding {
    value: Expr,
    /// The branch that it was made in.
    branch: u64,
}

#[derive(Default)]
struct Scope {
    variables: FxHashMap<Box<str>, Binding>,
    parent: Option<usize>,
    module: usize,
    /// The class whose members these are.
    class: Option<usize>,
    /// The named functions and classes defined here, in order, shadowed ones included.
    definitions: Vec<usize>,
    /// The modules that `import *` draws on.
    wildcards: Vec<Expr>,
}

/// The old values of variables, so that one test's assignments can be undone before the next.
pub(super) type Journal = Vec<(usize, Box<str>, Option<Binding>)>;

#[derive(Default)]
pub(super) struct Scopes {
    all: Vec<Scope>,
    journal: Journal,
}

impl Scopes {
    pub fn open_module(&mut self, module: usize) -> usize {
        self.all.push(Scope { module, ..Scope::default() });
        self.all.len() - 1
    }

    pub fn open(&mut self, parent: usize, class: Option<usize>) -> usize {
        self.all.push(Scope {
            parent: Some(parent),
            module: self.module_of(parent),
            class,
            ..Scope::default()
        });
        self.all.len() - 1
    }

    pub fn module_of(&self, scope: usize) -> usize {
        self.all[scope].module
    }

    pub fn chain(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&scope| self.all[scope].parent)
    }

    pub fn class_of(&self, scope: usize) -> Option<usize> {
        self.all[scope].class
    }

    /// Whether this is a file's top level or a class body.
    pub fn is_outline(&self, scope: usize) -> bool {
        self.all[scope].parent.is_none() || self.all[scope].class.is_some()
    }

    pub fn definitions(&self, scope: usize) -> Vec<usize> {
        self.all[scope].definitions.clone()
    }

    pub fn add_definition(&mut self, scope: usize, closure: usize) {
        self.all[scope].definitions.push(closure);
    }

    pub fn own(&self, scope: usize, name: &str) -> Option<&Expr> {
        self.all[scope].variables.get(name).map(|binding| &binding.value)
    }

    /// The nearest binding of `name`. A method does not see its class's members as variables.
    fn find(&self, from: usize, name: &str) -> Option<(usize, &Binding)> {
        let mut visible =
            self.chain(from).filter(|&scope| scope == from || self.all[scope].class.is_none());
        visible.find_map(|scope| Some((scope, self.all[scope].variables.get(name)?)))
    }

    fn set(&mut self, scope: usize, name: &str, binding: Binding) {
        let old = self.all[scope].variables.insert(name.into(), binding);
        self.journal.push((scope, name.into(), old));
    }

    pub fn checkpoint(&self) -> usize {
        self.journal.len()
    }

    pub fn roll_back(&mut self, checkpoint: usize) {
        for (scope, name, old) in self.journal.drain(checkpoint..).rev() {
            match old {
                Some(binding) => self.all[scope].variables.insert(name, binding),
                None => self.all[scope].variables.remove(&name),
            };
        }
    }

    /// What is bound between this and [`Scopes::resume_journal`] is never undone.
    pub fn pause_journal(&mut self) -> Journal {
        std::mem::take(&mut self.journal)
    }

    pub fn resume_journal(&mut self, journal: Journal) {
        self.journal = journal;
    }
}

impl Machine<'_> {
    /// Tells the branch or callback that evaluation is in from any other. It is zero outside them all.
    fn branch_id(&self) -> u64 {
        let guards = self.at.guards.iter().filter(|guard| !guard.by_return);
        guards
            .fold(self.at.repeats as u64, |id, guard| id.rotate_left(7) ^ guard.condition.digest())
    }

    pub(super) fn variable(&self, name: &str) -> Option<Expr> {
        self.scopes.find(self.at.scope, name).map(|(_, binding)| binding.value.clone())
    }

    /// Binds `name` in the current scope if `is_new`, and else wherever it already is.
    pub(super) fn bind(&mut self, name: &str, mut value: Expr, is_new: bool) {
        if name == "*" {
            return self.scopes.all[self.at.scope].wildcards.push(value);
        }
        if value.size() > MAX_VALUE_SIZE {
            value = Expr::leaf(Kind::Other, &format!("<{:x}>", value.digest()));
        }
        let mut branch = self.branch_id();
        let found = self
            .scopes
            .find(self.at.scope, name)
            .filter(|(scope, _)| !is_new || *scope == self.at.scope);
        // An assignment that may not happen leaves either value.
        if let Some((_, old)) = found.filter(|(_, old)| branch != 0 && old.branch != branch) {
            let is_placeholder = matches!(old.value.kind(), Kind::Null | Kind::Undefined);
            branch = old.branch;
            if old.value.is(Kind::Import) && value.is(Kind::Closure) {
                value = old.value.clone();
            } else if old.value != value
                && (value.is_constant() || old.value.is_constant() && !is_placeholder)
            {
                value = Expr::new(
                    Kind::Other,
                    "either",
                    vec![old.value.clone(), value],
                    Span::default(),
                );
            }
        }
        let scope = found.map_or(self.at.scope, |(scope, _)| scope);
        self.scopes.set(scope, name, Binding { value, branch });
    }

    /// What an import stands for, if the project's test code defines it.
    pub(super) fn imported(&mut self, import: &Expr) -> Option<Expr> {
        let key = (self.scopes.module_of(self.at.scope), import.clone(), import.parts()[0].clone());
        if let Some(known) = self.imports.get(&key) {
            return known.clone();
        }
        let found = self.find_import(import);
        self.imports.insert(key, found.clone());
        found
    }

    fn find_import(&mut self, import: &Expr) -> Option<Expr> {
        let mut import = import.clone();
        // Each turn follows one re-export.
        for _ in 0..4 {
            let (module, name) = (import.module()?, import.text());
            let paths = self.dialect.locate(module, name, &self.module().path);
            let found = paths.iter().find_map(|path| self.exported(path, name))?;
            if !found.is(Kind::Import) {
                return Some(found);
            }
            import = found;
        }
        None
    }

    /// What a name with no binding stands for, through `import *` or a file such as `conftest.py`.
    pub(super) fn ambient(&mut self, name: &str) -> Option<Expr> {
        let top = self.scopes.chain(self.at.scope).last()?;
        let wildcards = self.scopes.all[top].wildcards.clone();
        let starred = wildcards
            .iter()
            .find_map(|module| self.imported(&Expr::import(name, module.module()?)));
        starred.or_else(|| {
            self.ambient_scopes()
                .into_iter()
                .find_map(|scope| self.scopes.own(scope, name).cloned())
        })
    }

    pub(super) fn ambient_scopes(&mut self) -> Vec<usize> {
        if self.ambient.is_none() {
            self.ambient = Some(Vec::new());
            let paths = self.dialect.ambient_files(&self.modules[0].path);
            self.ambient = Some(paths.iter().filter_map(|path| self.module_scope(path)).collect());
        }
        self.ambient.clone().unwrap_or_default()
    }

    fn exported(&mut self, path: &str, name: &str) -> Option<Expr> {
        let scope = self.module_scope(path)?;
        let exports = self.scopes.own(scope, "default");
        let listed =
            exports.and_then(|exports| if name == "*" { Some(exports) } else { exports.get(name) });
        listed.or_else(|| self.scopes.own(scope, name)).cloned()
    }

    fn module_scope(&mut self, path: &str) -> Option<usize> {
        if let Some(known) = self.module_scopes.get(path) {
            return *known;
        }
        self.module_scopes.insert(path.to_owned(), None);
        let module =
            self.reader.holds_test_code(path).then(|| self.project.module(self.reader, path))??;
        Some(self.load(module))
    }
}
