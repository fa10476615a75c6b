//! Who inherits what.

use quell_core::source::{Access, Class, Visibility};
use quell_core::{Symbol, Value};
use rustc_hash::FxHashMap;

use super::{Codebase, FunctionId, SourceFile};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ClassId {
    pub file: usize,
    index: usize,
}

#[derive(Default)]
pub(super) struct Hierarchy {
    by_name: FxHashMap<String, Vec<(Symbol, ClassId)>>,
    parents: FxHashMap<ClassId, Vec<ClassId>>,
    children: FxHashMap<ClassId, Vec<ClassId>>,
    members: FxHashMap<ClassId, Vec<FunctionId>>,
}

impl Hierarchy {
    pub(super) fn new(files: &[SourceFile]) -> Self {
        let classes = || {
            files.iter().enumerate().flat_map(|(file, source)| {
                source
                    .module
                    .classes
                    .iter()
                    .enumerate()
                    .map(move |(index, class)| (ClassId { file, index }, class))
            })
        };
        let mut hierarchy = Self::default();
        for (id, class) in classes() {
            hierarchy
                .by_name
                .entry(class.symbol.name.clone())
                .or_default()
                .push((class.symbol.clone(), id));
        }
        for (id, class) in classes() {
            let parents: Vec<_> = class
                .bases
                .iter()
                .filter_map(|base| hierarchy.find(base))
                .filter(|&parent| parent != id)
                .collect();
            parents
                .iter()
                .for_each(|&parent| hierarchy.children.entry(parent).or_default().push(id));
            hierarchy.parents.insert(id, parents);
        }
        for (file, source) in files.iter().enumerate() {
            for (index, function) in source.module.functions.iter().enumerate() {
                if let Some(owner) = function.owner.as_ref().and_then(|owner| hierarchy.find(owner))
                {
                    hierarchy.members.entry(owner).or_default().push(FunctionId { file, index });
                }
            }
        }
        hierarchy
    }

    /// A class may be named through a re-export, so the nearest module wins where none is equal.
    fn find(&self, symbol: &Symbol) -> Option<ClassId> {
        let shared = |known: &Symbol| {
            known.module.bytes().zip(symbol.module.bytes()).take_while(|(a, b)| a == b).count()
        };
        let namesakes = self.by_name.get(&symbol.name)?.iter().rev();
        namesakes.max_by_key(|(known, _)| (known == symbol, shared(known))).map(|&(_, id)| id)
    }
}

fn reachable(start: ClassId, links: &FxHashMap<ClassId, Vec<ClassId>>) -> Vec<ClassId> {
    let mut found = vec![start];
    let mut next = 0;
    while let Some(class) = found.get(next) {
        let fresh: Vec<_> =
            links.get(class).into_iter().flatten().filter(|&id| !found.contains(id)).collect();
        found.extend(fresh);
        next += 1;
    }
    found
}

impl Codebase {
    pub(crate) fn class(&self, id: ClassId) -> &Class {
        &self.files[id.file].module.classes[id.index]
    }

    pub(crate) fn find_class(&self, symbol: &Symbol) -> Option<ClassId> {
        self.hierarchy.find(symbol)
    }

    pub(crate) fn classes_of(&self, file: usize) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.files[file].module.classes.len()).map(move |index| ClassId { file, index })
    }

    pub(crate) fn owner_of(&self, id: FunctionId) -> Option<ClassId> {
        self.find_class(self.function(id).owner.as_ref()?)
    }

    /// The class and its ancestors, nearest first.
    pub(crate) fn lineage(&self, id: ClassId) -> Vec<ClassId> {
        reachable(id, &self.hierarchy.parents)
    }

    /// The class and its descendants, nearest first.
    pub(crate) fn family(&self, id: ClassId) -> Vec<ClassId> {
        reachable(id, &self.hierarchy.children)
    }

    /// The classes of the family that can have instances, those that a test may name first.
    pub(crate) fn concrete_family(&self, id: ClassId) -> Vec<ClassId> {
        let mut family = self.family(id);
        family.retain(|&id| !self.class(id).is_abstract);
        family.sort_by_key(|&id| self.class(id).visibility);
        family
    }

    /// What an instance has, inherited members too, less what is overridden.
    pub(crate) fn members(&self, id: ClassId) -> Vec<FunctionId> {
        let mut members: Vec<FunctionId> = Vec::new();
        for class in self.lineage(id) {
            let inherited_from = members.len();
            for &member in self.hierarchy.members.get(&class).into_iter().flatten() {
                let function = self.function(member);
                let overrides = |&known: &FunctionId| {
                    let known = self.function(known);
                    known.name == function.name
                        && (known.access == Access::Setter) == (function.access == Access::Setter)
                };
                if !members[..inherited_from].iter().any(overrides) {
                    members.push(member);
                }
            }
        }
        members
    }

    /// What runs when the class is constructed.
    pub(crate) fn constructor(&self, id: ClassId) -> Option<FunctionId> {
        let constructs = |&&member: &&FunctionId| {
            matches!(self.function(member).access, Access::Constructor | Access::Schema(_))
        };
        self.lineage(id).into_iter().find_map(|class| {
            let own = self.hierarchy.members.get(&class)?.iter().filter(constructs);
            own.max_by_key(|&&member| self.function(member).params.len()).copied()
        })
    }

    /// The public constants that a class or factory of this name has made.
    pub(crate) fn objects_of(&self, maker: &str) -> impl Iterator<Item = &Value> {
        let objects = self.files.iter().flat_map(|file| &file.module.objects);
        objects.filter(move |(known, _)| known == maker).map(|(_, object)| object)
    }

    pub(crate) fn is_nameable(&self, id: ClassId) -> bool {
        self.class(id).visibility != Visibility::Hidden
    }
}
