//! Reads the tests of one project, sharing helper files and settings between them.

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::machine::Machine;
use super::settings::{folders_above, join_path};
use super::{Effect, Setting, Syntax, TestFile, TestReader};
use crate::syntax::ParseError;
use crate::{Files, LanguageId, LineIndex};

/// The tests of a project. One value can serve many threads, each with [`crate::syntax::STACK_BYTES`] of stack.
pub struct TestProject<'a> {
    pub files: &'a dyn Files,
    modules: Memo<String, Option<Arc<Module>>>,
    settings: Memo<(LanguageId, String), Arc<[Setting]>>,
}

/// A lowered file.
pub(super) struct Module {
    pub path: Arc<str>,
    pub text: String,
    pub lines: LineIndex,
    pub syntax: Syntax,
}

impl Module {
    fn lower(reader: &dyn TestReader, path: &str, text: &str) -> Result<Arc<Self>, ParseError> {
        let syntax = reader.lower_test_code(path, text)?;
        Ok(Arc::new(Self {
            path: path.into(),
            text: text.to_owned(),
            lines: LineIndex::new(text),
            syntax,
        }))
    }
}

impl<'a> TestProject<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, modules: Memo::default(), settings: Memo::default() }
    }

    /// Reads `text` as the file at `path`. Helpers that it imports come from the project.
    pub fn read(
        &self,
        reader: &dyn TestReader,
        path: &str,
        text: &str,
    ) -> Result<TestFile, ParseError> {
        Ok(Machine::read(self, reader, Module::lower(reader, path, text)?))
    }

    /// The runner settings in the nearest folder above `path` that has any.
    pub fn settings(&self, reader: &dyn TestReader, path: &str) -> Arc<[Setting]> {
        let read = |folder: &str| {
            let paths = reader.runner_config_names().iter().map(|name| join_path(folder, name));
            paths
                .filter_map(|path| Some(reader.read_runner_config(&path, &self.files.read(&path)?)))
                .flatten()
                .collect()
        };
        let language = reader.dialect().language();
        let mut found = folders_above(path)
            .map(|folder| self.settings.get((language, folder.to_owned()), || read(folder)));
        found.find(|settings| !settings.is_empty()).unwrap_or_default()
    }

    /// Whether the project's runner collects the file at `path`.
    pub fn collects(&self, reader: &dyn TestReader, path: &str) -> bool {
        is_collected(reader, &self.settings(reader, path), path)
    }

    pub(super) fn module(&self, reader: &dyn TestReader, path: &str) -> Option<Arc<Module>> {
        self.modules
            .get(path.to_owned(), || Module::lower(reader, path, &self.files.read(path)?).ok())
    }
}

/// Whether some runner collects the file at `path` under `settings`.
pub fn is_collected(reader: &dyn TestReader, settings: &[Setting], path: &str) -> bool {
    let by_runner = |runner: &str| {
        // `None` when the runner has no setting of the kind.
        let covers = |is_kind: fn(&Effect) -> bool| {
            let of_kind = settings
                .iter()
                .filter(|setting| setting.runner == runner && is_kind(&setting.effect));
            of_kind.map(|setting| setting.covers(path)).reduce(|a, b| a || b)
        };
        covers(|effect| matches!(effect, Effect::Root(_))).unwrap_or(true)
            && covers(|effect| matches!(effect, Effect::Include(_)))
                .unwrap_or_else(|| reader.collects_by_default(Some(runner), path))
            && !covers(|effect| matches!(effect, Effect::Exclude(_))).unwrap_or(false)
    };
    match settings {
        [] => reader.collects_by_default(None, path),
        _ => settings.iter().any(|setting| by_runner(setting.runner)),
    }
}

/// Values that are each computed once, without holding up threads that want other keys.
struct Memo<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + std::hash::Hash, V: Clone> Memo<K, V> {
    fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let cell =
            self.0.lock().expect("nothing panics under this lock").entry(key).or_default().clone();
        cell.get_or_init(compute).clone()
    }
}
