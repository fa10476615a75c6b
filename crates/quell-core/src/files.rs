//! A read-only view of a project, so that analysis needs no disk.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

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

/// Look-ups that take no pass over every path, for what is asked once for each file.
impl dyn Files + '_ {
    /// The files at any depth in `folder`. The empty one is the root.
    pub fn under(&self, folder: &str) -> &[String] {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let rest = &self.paths()[self.paths().partition_point(|path| *path < prefix)..];
        &rest[..rest.partition_point(|path| path.starts_with(&prefix))]
    }

    /// The files of this name, in any folder.
    pub fn named(&self, name: &str) -> Vec<&String> {
        struct Positions(HashMap<String, Vec<usize>>);
        let positions = self.remember("", || {
            let mut positions = Positions(HashMap::new());
            for (position, path) in self.paths().iter().enumerate() {
                let name = path.rsplit('/').next().unwrap_or(path);
                positions.0.entry(name.to_owned()).or_default().push(position);
            }
            positions
        });
        positions.0.get(name).into_iter().flatten().map(|&at| &self.paths()[at]).collect()
    }

    /// Works out a value once for each type and `key`, if the view has a [`Memo`].
    pub fn remember<T: Any + Send + Sync>(&self, key: &str, init: impl FnOnce() -> T) -> Arc<T> {
        match self.memo() {
            Some(memo) => memo.remember(key, init),
            None => Arc::new(init()),
        }
    }
}

/// What has been worked out once and is kept, such as from a view of the files.
#[derive(Debug, Default)]
pub struct Memo(Mutex<HashMap<(TypeId, String), Arc<Slot>>>);

type Slot = OnceLock<Arc<dyn Any + Send + Sync>>;

impl Memo {
    /// Works out a value once for each type and `key`.
    pub fn remember<T: Any + Send + Sync>(&self, key: &str, init: impl FnOnce() -> T) -> Arc<T> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = Arc::clone(known.entry((TypeId::of::<T>(), key.to_owned())).or_default());
        drop(known);
        let value = Arc::clone(slot.get_or_init(|| Arc::new(init())));
        value.downcast().expect("entries are keyed by their type")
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_holds_none_of_its_namesakes_files() {
        let paths = ["a-b/x.py", "a.py", "a/b/x.py", "a/y.py", "ab/ax.py"];
        let files: &dyn Files = &MemoryFiles::from_iter(paths.map(|path| (path, "")));
        assert_eq!(files.under("a"), ["a/b/x.py", "a/y.py"]);
        assert_eq!(files.under(""), paths);
        assert_eq!(files.named("x.py"), ["a-b/x.py", "a/b/x.py"]);
    }
}
