//! A read-only view of a project, so that analysis needs no disk.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

/// Which language crate a file belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LanguageId {
    Python,
    JavaScript,
    Php,
}

/// A text that stands for the file at `path`, whatever the disk holds there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileText {
    pub path: String,
    pub text: Arc<str>,
}

impl FileText {
    pub fn new(path: impl Into<String>, text: impl Into<Arc<str>>) -> Self {
        Self { path: path.into(), text: text.into() }
    }
}

/// The files of a project: on disk, at a git revision or in memory.
///
/// Paths are relative to the project root and use `/`.
pub trait Files: Sync {
    /// The decoded text of a file. Ignored files, such as those under `vendor/`, can be read too.
    fn read(&self, path: &str) -> Option<String>;

    /// Every file that belongs to the project, sorted.
    fn paths(&self) -> &[String];

    fn contains(&self, path: &str) -> bool {
        self.paths().binary_search_by(|known| known.as_str().cmp(path)).is_ok()
    }

    /// A place to keep what was worked out from these files, if the view has one.
    fn memo(&self) -> Option<&Memo> {
        None
    }
}

/// One value of each type, living as long as a view of the files.
#[derive(Default)]
pub struct Memo(Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>);

impl Memo {
    pub fn get_or_init<T: Any + Send + Sync>(&self, init: impl FnOnce() -> T) -> Arc<T> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = known.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(init()));
        Arc::clone(entry).downcast().expect("entries are keyed by their type")
    }
}

/// A project held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles {
    paths: Vec<String>,
    texts: BTreeMap<String, String>,
}

impl<P: Into<String>, T: Into<String>> FromIterator<(P, T)> for MemoryFiles {
    fn from_iter<I: IntoIterator<Item = (P, T)>>(files: I) -> Self {
        let texts: BTreeMap<String, String> =
            files.into_iter().map(|(path, text)| (path.into(), text.into())).collect();
        Self { paths: texts.keys().cloned().collect(), texts }
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &str) -> Option<String> {
        self.texts.get(path).cloned()
    }

    fn paths(&self) -> &[String] {
        &self.paths
    }
}

/// A short id that depends on `parts` alone. Leave line numbers out, so that it survives edits.
pub fn stable_id(parts: &[&str]) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part.as_bytes()).update(&[0]);
    }
    hasher.finalize().to_hex()[..12].to_owned()
}
