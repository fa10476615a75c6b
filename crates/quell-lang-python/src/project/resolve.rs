//! Following a name through imports to its definition, and back out to its public path.

use std::sync::PoisonError;

use quell_core::{FileRole, Symbol, Value};

use super::Project;
use crate::modules::role;
use crate::syntax::{Binding, Node, Source};
use crate::vocabulary::{is_builtin, is_private, is_standard_module};

/// How many imports and aliases are followed, which ends any cycle.
const MAX_HOPS: usize = 12;

/// What a dotted name stands for.
#[derive(Clone)]
pub struct Meaning<'p> {
    /// Where it is defined. The name is empty for a module.
    pub symbol: Symbol,
    /// The project's function, class or constant value.
    pub definition: Option<Node<'p>>,
    /// The attributes that are read from the symbol.
    pub members: Vec<String>,
}

impl Meaning<'_> {
    fn outside(module: &str, name: &str) -> Self {
        Self { symbol: Symbol::new(module, name), definition: None, members: Vec::new() }
    }

    pub fn is_module(&self) -> bool {
        self.symbol.name.is_empty()
    }

    /// Such as `os.path.join` or `len`.
    pub fn dotted(&self) -> String {
        let parts = [&self.symbol.module, &self.symbol.name].into_iter().chain(&self.members);
        parts.filter(|part| !part.is_empty()).map(String::as_str).collect::<Vec<_>>().join(".")
    }

    pub fn last_name(&self) -> &str {
        self.members.last().unwrap_or(&self.symbol.name)
    }

    /// Whether a new test could import it.
    pub fn is_importable(&self) -> bool {
        !self.is_module()
            && self.definition.is_none_or(|node| {
                role(&node.source.path) == Some(FileRole::Source)
                    && node.source.path.ends_with(".py")
            })
    }

    pub fn value(&self) -> Value {
        self.members.iter().fold(Value::Symbol(self.symbol.clone()), Value::member)
    }
}

impl Project<'_> {
    /// The meaning of a name or attribute chain at module level. Local variables are the caller's concern.
    pub fn meaning<'p>(&'p self, node: Node<'p>) -> Option<Meaning<'p>> {
        self.follow(node, 0)
    }

    /// The meaning of a dotted name as it would be written in `source`.
    pub fn meaning_of<'p>(&'p self, source: &'p Source, dotted: &str) -> Option<Meaning<'p>> {
        let mut names = dotted.split('.');
        let first = self.in_scope(source, names.next()?, 0)?;
        names.try_fold(first, |meaning, name| self.attribute(source, meaning, name, 0))
    }

    /// The meaning of a dotted name that starts with one of the project's packages, or a name in one.
    pub fn meaning_in_packages(&self, dotted: &str) -> Option<Meaning<'_>> {
        self.index.packages.iter().find_map(|package| {
            let inside =
                dotted.strip_prefix(package.as_str()).and_then(|rest| rest.strip_prefix('.'));
            self.meaning_of(self.module(package)?, inside.unwrap_or(dotted))
        })
    }

    /// What `from module import name` gives.
    pub fn exported(&self, module: &str, name: &str) -> Option<Meaning<'_>> {
        self.in_module(module, name, 0)
    }

    /// The shortest module that a user would import `symbol` from.
    pub fn public_module<'a>(&self, symbol: &'a Symbol, name: &str) -> &'a str {
        let packages = symbol.module.match_indices('.').map(|(dot, _)| &symbol.module[..dot]);
        let mut packages = packages.filter(|_| !is_private(name));
        let offers = |package: &&str| {
            self.module(package).is_some_and(|source| source.bindings.offers(name))
                && self.exported(package, name).is_some_and(|meaning| {
                    meaning.symbol.module == symbol.module
                        && meaning.symbol.name == name
                        && meaning.members.is_empty()
                })
        };
        packages.find(offers).unwrap_or(&symbol.module)
    }

    fn follow<'p>(&'p self, node: Node<'p>, hops: usize) -> Option<Meaning<'p>> {
        match node.kind() {
            "identifier" => self.in_scope(node.source, node.text(), hops),
            "dotted_name" => self.meaning_of(node.source, node.text()),
            "attribute" => {
                let object = self.follow(node.field("object")?, hops)?;
                self.attribute(node.source, object, node.field_text("attribute"), hops)
            }
            _ => None,
        }
    }

    fn attribute<'p>(
        &'p self,
        source: &Source,
        mut object: Meaning<'p>,
        name: &str,
        hops: usize,
    ) -> Option<Meaning<'p>> {
        if !object.is_module() {
            let inner = object
                .definition
                .filter(|_| object.members.is_empty())
                .into_iter()
                .flat_map(Node::members);
            match inner
                .into_iter()
                .find(|member| member.is("class_definition") && member.name() == name)
            {
                Some(class) => {
                    object.symbol.name = format!("{}.{name}", object.symbol.name);
                    object.definition = Some(class);
                }
                None => object.members.push(name.to_owned()),
            }
            return Some(object);
        }
        let below = format!("{}.{name}", object.symbol.module);
        let is_imported = |import: &String| {
            import.strip_prefix(&below).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        if !self.has_module(&below) && source.bindings.dotted_imports.iter().any(is_imported) {
            return Some(Meaning::outside(&below, ""));
        }
        self.in_module(&object.symbol.module, name, hops)
    }

    fn in_scope<'p>(&'p self, source: &'p Source, name: &str, hops: usize) -> Option<Meaning<'p>> {
        match source.bindings.names.get(name).or_else(|| source.bindings.inner.get(name)) {
            Some(binding) => self.bound(source, name, binding, hops),
            None => self
                .through_stars(source, name, hops)
                .or_else(|| is_builtin(name).then(|| Meaning::outside("", name))),
        }
    }

    fn in_module(&self, module: &str, name: &str, hops: usize) -> Option<Meaning<'_>> {
        let below = format!("{module}.{name}");
        let submodule = self.has_module(&below).then(|| Meaning::outside(&below, ""));
        let Some(source) = self.module(module) else {
            let module = if module == "builtins" { "" } else { module };
            return submodule.or_else(|| Some(Meaning::outside(module, name)));
        };
        let found = match source.bindings.names.get(name) {
            Some(Binding::Imported { module: from, name: same })
                if from == module && same == name =>
            {
                None
            }
            Some(binding) => self.bound(source, name, binding, hops),
            None => self.through_stars(source, name, hops),
        };
        // A project's file may share its name with a standard module that it does not hide.
        found
            .or(submodule)
            .or_else(|| is_standard_module(module).then(|| Meaning::outside(module, name)))
    }

    fn bound<'p>(
        &'p self,
        source: &'p Source,
        name: &str,
        binding: &Binding,
        hops: usize,
    ) -> Option<Meaning<'p>> {
        if hops > MAX_HOPS {
            return None;
        }
        let here = |definition| Meaning {
            symbol: Symbol::new(&source.module, name),
            definition,
            members: Vec::new(),
        };
        match binding {
            Binding::Module(module) => Some(Meaning::outside(module, "")),
            Binding::Imported { module, name } => self.in_module(module, name, hops + 1),
            Binding::Defined(index) => {
                let node = source.node(*index);
                self.follow(node, hops + 1).or_else(|| Some(here(Some(node))))
            }
            // The module stands in for a value that is not settled.
            Binding::Variable(_) => Some(here(Some(source.root()))),
        }
    }

    fn through_stars<'p>(
        &'p self,
        source: &Source,
        name: &str,
        hops: usize,
    ) -> Option<Meaning<'p>> {
        if source.bindings.stars.is_empty() {
            return None;
        }
        let origins = || self.index.star_origins.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (source.bindings.stars.join(" "), name.to_owned());
        let known = origins().get(&key).cloned();
        let origin = known.unwrap_or_else(|| {
            let origin =
                self.star_origin(source, name, &mut Vec::new()).map(|origin| origin.module.clone());
            origins().insert(key, origin.clone());
            origin
        });
        self.in_module(&origin?, name, hops + 1)
    }

    fn star_origin<'p>(
        &'p self,
        source: &Source,
        name: &str,
        seen: &mut Vec<&'p str>,
    ) -> Option<&'p Source> {
        source.bindings.stars.iter().rev().filter_map(|module| self.module(module)).find_map(
            |starred| {
                if !starred.bindings.offers(name) || seen.contains(&starred.module.as_str()) {
                    return None;
                }
                seen.push(&starred.module);
                if starred.bindings.names.contains_key(name) {
                    Some(starred)
                } else {
                    self.star_origin(starred, name, seen)
                }
            },
        )
    }
}
