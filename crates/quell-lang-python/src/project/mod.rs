//! A project's Python files, each parsed once and only when needed.

mod classes;
mod resolve;
mod values;

use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock};

use quell_core::syntax::ParseError;
use quell_core::{FileRole, Files};
use rustc_hash::FxHashMap;

use crate::modules::{Roots, dotted, module_name, role};
use crate::syntax::Source;

pub use resolve::Meaning;
pub use values::{Constants, Evaluate};

pub struct Project<'f> {
    pub files: &'f dyn Files,
    index: Arc<Index>,
}

#[derive(Default)]
struct Index {
    by_path: FxHashMap<String, File>,
    /// Several folders may each hold a module of one name.
    paths_by_module: FxHashMap<String, Vec<String>>,
    /// The source's top-level packages.
    packages: Vec<String>,
    /// For a list of starred modules and a name, the module that the name comes from.
    star_origins: Mutex<FxHashMap<(String, String), Option<String>>>,
}

struct File {
    module: String,
    source: OnceLock<Option<Source>>,
}

impl Index {
    fn of(files: &dyn Files) -> Self {
        let mut index = Self::default();
        let mut roots = Roots::new(files);
        for path in files.paths().iter().filter(|path| path.ends_with(".py")) {
            let module = dotted(roots.of(path), path);
            for (dot, _) in module.match_indices('.') {
                index.paths_by_module.entry(module[..dot].to_owned()).or_default();
            }
            if !module.contains('.')
                && path.ends_with("__init__.py")
                && role(path) == Some(FileRole::Source)
            {
                index.packages.push(module.clone());
            }
            index.paths_by_module.entry(module.clone()).or_default().push(path.clone());
            index.by_path.insert(path.clone(), File { module, source: OnceLock::new() });
        }
        index
    }
}

/// A file of the project, or another text for its path.
pub enum Parsed<'p> {
    Shared(&'p Source),
    Own(Box<Source>),
}

impl Deref for Parsed<'_> {
    type Target = Source;

    fn deref(&self) -> &Source {
        match self {
            Self::Shared(source) => source,
            Self::Own(source) => source,
        }
    }
}

impl<'f> Project<'f> {
    pub fn new(files: &'f dyn Files) -> Self {
        Self { files, index: files.remember("", || Index::of(files)) }
    }

    pub fn module_name(&self, path: &str) -> String {
        self.index
            .by_path
            .get(path)
            .map_or_else(|| module_name(path, self.files), |file| file.module.clone())
    }

    pub fn parse(&self, path: &str, text: &str) -> Result<Parsed<'_>, ParseError> {
        match self.file(path) {
            Some(source) if source.text == text => Ok(Parsed::Shared(source)),
            _ => Ok(Parsed::Own(Box::new(Source::parse(
                path,
                self.module_name(path),
                text.to_owned(),
            )?))),
        }
    }

    pub fn file(&self, path: &str) -> Option<&Source> {
        let file = self.index.by_path.get(path)?;
        let parse = || Source::parse(path, file.module.clone(), self.files.read(path)?).ok();
        file.source.get_or_init(parse).as_ref()
    }

    /// The file of a module, where only one has that name.
    pub fn module(&self, name: &str) -> Option<&Source> {
        match self.index.paths_by_module.get(name)?.as_slice() {
            [path] => self.file(path),
            _ => None,
        }
    }

    /// Whether the project has a module or a package of this name.
    pub fn has_module(&self, name: &str) -> bool {
        self.index.paths_by_module.contains_key(name)
    }
}
