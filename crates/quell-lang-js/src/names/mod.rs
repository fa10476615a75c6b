//! What the names in a file stand for, across imports and re-exports.

mod file;
mod import;
mod outline;
mod specifier;
mod symbol;

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use quell_core::{Files, Symbol, Value};

pub use file::{File, is_global};
pub use import::{DEFAULT, Import, Imported, import_in, imports_in};
pub use outline::{Export, Outline, properties, top_level};
pub use specifier::{Target, locate};
pub use symbol::{Origin, origin, project_symbol, split_way};

use crate::{paths, syntax};

/// Re-exports are followed this far, which also ends a cycle.
const MAX_HOPS: u32 = 12;

/// What a name or a member of one refers to.
#[derive(Clone, Debug, PartialEq)]
pub enum Referent {
    Value(Value),
    /// A whole module, with the name that the importer gave it.
    Module(Target, String),
}

/// Looks names up in a project, reading each file at most once.
pub struct Resolver<'a> {
    pub files: &'a dyn Files,
    known: Arc<Known>,
}

#[derive(Default)]
struct Known {
    outlines: Mutex<HashMap<String, Option<Arc<Outline>>>>,
    /// By the importer's folder and the specifier.
    targets: Mutex<HashMap<(String, String), Option<Target>>>,
}

/// The lock is not held while the value is worked out, so that other threads go on.
fn remembered<K: Eq + Hash, V: Clone>(
    known: &Mutex<HashMap<K, V>>,
    key: K,
    work_out: impl FnOnce() -> V,
) -> V {
    let lock = || known.lock().expect("no holder panics");
    let found = lock().get(&key).cloned();
    found.unwrap_or_else(|| {
        let value = work_out();
        lock().insert(key, value.clone());
        value
    })
}

impl<'a> Resolver<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, known: files.remember("", Known::default) }
    }

    pub fn outline(&self, path: &str) -> Option<Arc<Outline>> {
        remembered(&self.known.outlines, path.to_owned(), || {
            let text = self.files.read(path)?;
            Some(Arc::new(Outline::of(syntax::parse(path, &text).ok()?.root_node(), &text)))
        })
    }

    pub fn target(&self, from: &str, specifier: &str) -> Option<Target> {
        let key = (paths::folder_of(from).to_owned(), specifier.to_owned());
        remembered(&self.known.targets, key, || locate(from, specifier, self.files))
    }

    /// A top-level name of a file as a test would reach it: through its export or its import.
    pub fn name(&self, path: &str, outline: &Outline, name: &str) -> Option<Referent> {
        match outline.imports.get(name) {
            Some(import) => self.import(path, import, name),
            None => outline.exported(path, name).map(Referent::Value),
        }
    }

    pub fn import(&self, from: &str, import: &Import, local: &str) -> Option<Referent> {
        self.follow(from, import, local, MAX_HOPS)
    }

    pub fn member(&self, object: Referent, name: &str) -> Option<Referent> {
        self.member_within(object, name, MAX_HOPS)
    }

    /// A module stands for its default export wherever it is used as a value.
    pub fn value(&self, referent: Referent) -> Option<Value> {
        self.value_within(referent, MAX_HOPS)
    }

    /// The literal that an exported constant, or a member of one, holds.
    pub fn constant(&self, value: &Value) -> Option<Value> {
        match value {
            Value::Symbol(symbol) => {
                let Origin { file: Some(path), is_default, .. } = origin(symbol) else {
                    return None;
                };
                let outline = self.outline(path)?;
                let name = if is_default { DEFAULT } else { &symbol.name };
                let Export::Local(local) = outline.export(name)? else { return None };
                outline.constants.get(local).cloned()
            }
            Value::Member { object, name } => entry(&self.constant(object)?, name),
            _ => None,
        }
    }

    fn value_within(&self, referent: Referent, hops: u32) -> Option<Value> {
        match referent {
            Referent::Value(value) => Some(value),
            Referent::Module(Target::File(path), _) => {
                self.value_within(self.export(&path, DEFAULT, hops)?, hops.checked_sub(1)?)
            }
            Referent::Module(Target::Package(package), local) => {
                Some(Value::Symbol(symbol::default_of(&package, &local)))
            }
        }
    }

    fn member_within(&self, object: Referent, name: &str, hops: u32) -> Option<Referent> {
        if let Referent::Module(Target::File(path), _) = &object
            && let Some(exported) = self.export(path, name, hops)
        {
            return Some(exported);
        }
        Some(Referent::Value(self.value_within(object, hops)?.member(name)))
    }

    fn follow(&self, from: &str, import: &Import, local: &str, hops: u32) -> Option<Referent> {
        let hops = hops.checked_sub(1)?;
        let target = self.target(from, &import.specifier)?;
        let is_esm = |path| self.outline(path).is_some_and(|outline| outline.is_esm);
        match (&import.name, &target) {
            (Imported::Named(name), Target::Package(package)) => {
                Some(Referent::Value(Value::Symbol(Symbol::new(package, name))))
            }
            (Imported::Named(name), Target::File(path)) if is_esm(path) => {
                self.export(path, name, hops)
            }
            (Imported::Default, Target::File(path)) if is_esm(path) => {
                self.export(path, DEFAULT, hops)
            }
            (Imported::Named(name), _) => {
                self.member_within(Referent::Module(target, local.to_owned()), name, hops)
            }
            _ => Some(Referent::Module(target, local.to_owned())),
        }
    }

    fn export(&self, path: &str, name: &str, hops: u32) -> Option<Referent> {
        let outline = self.outline(path)?;
        match outline.export(name) {
            Some(Export::Import(import)) => self.follow(path, import, name, hops),
            Some(Export::Local(local)) => match outline.imports.get(local) {
                Some(import) => self.follow(path, import, local, hops),
                None => outline.exported(path, local).map(Referent::Value),
            },
            None if name == DEFAULT && outline.is_esm => None,
            None => outline.stars.iter().find_map(|specifier| {
                let Target::File(other) = self.target(path, specifier)? else { return None };
                self.export(&other, name, hops.checked_sub(1)?)
            }),
        }
    }
}

/// A property of a literal.
pub fn entry(literal: &Value, name: &str) -> Option<Value> {
    match literal {
        Value::Map(entries) => {
            let is_it = |key: &Value| matches!(key, Value::Str(key) if key == name);
            entries.iter().find(|(key, _)| is_it(key)).map(|(_, value)| value.clone())
        }
        _ => literal.length().filter(|_| name == "length").map(|length| Value::Int(length as i64)),
    }
}

/// A name for what a file exports without one: `parseRange` for `parse-range.js`.
pub fn name_from_path(path: &str) -> String {
    let stem = if paths::stem(path) == "index" { paths::folder_of(path) } else { path };
    let name = heck::ToLowerCamelCase::to_lower_camel_case(paths::stem(stem));
    if syntax::is_identifier(&name) { name } else { "main".to_owned() }
}
