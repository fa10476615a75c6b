//! What a change did to the code under test, as far as its words show.

mod definitions;
mod dropped;
mod lines;
pub(crate) mod terms;

use quell_core::test_model::{Expr, Kind, file_name_of, module_name};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::definitions::{defined_names, kept_names};
pub(crate) use self::dropped::Dropped;
use self::dropped::Removals;
use self::terms::{fold, strings, words};
use crate::versions::Versions;

/// The endings of code that tests reach, though Quell does not read it.
const OTHER_CODE: [&str; 12] = [
    ".vue", ".svelte", ".astro", ".html", ".twig", ".jinja", ".pyi", ".pyx", ".rs", ".c", ".cpp",
    ".sql",
];

const DOCUMENTS: [&str; 3] = [".md", ".mdx", ".rst"];

#[derive(Default)]
pub(crate) struct Source {
    /// The functions, classes and modules that the change removed.
    removed: FxHashSet<String>,
    /// Those that the changed files still define or offer.
    kept: FxHashSet<String>,
    removals: Removals,
    /// The words on the lines that it added.
    fresh_words: FxHashSet<String>,
    /// The strings on the lines that it added, and on those that it removed.
    fresh_strings: FxHashSet<String>,
    lost_strings: FxHashSet<String>,
    /// The names of the files that it deleted, without their endings.
    deleted_files: Vec<String>,
}

/// A changed file. A side on which it does not exist is empty.
struct Edit<'a> {
    path: &'a str,
    old: String,
    new: String,
    is_deleted: bool,
}

impl<'a> Edit<'a> {
    fn read(versions: &Versions, path: &'a str) -> Option<Self> {
        let (old, new) = versions.edit(path)?;
        let is_deleted = new.is_none();
        Some(Self { path, old: old.unwrap_or_default(), new: new.unwrap_or_default(), is_deleted })
    }

    fn stem(&self) -> &'a str {
        stem_of(self.path)
    }
}

impl Source {
    pub fn read(versions: &Versions) -> Self {
        let edits = |is_wanted: &(dyn Fn(&str) -> bool + Sync)| -> Vec<Edit> {
            let paths = versions.touched.par_iter();
            let wanted =
                paths.filter(|path| is_wanted(path) && versions.test_reader(path).is_none());
            wanted.filter_map(|path| Edit::read(versions, path)).collect()
        };
        let code = edits(&|path| {
            versions.readers.iter().any(|reader| reader.is_written_in(path))
                || OTHER_CODE.iter().any(|ending| path.ends_with(ending))
        });
        let documents = edits(&|path| DOCUMENTS.iter().any(|ending| path.ends_with(ending)));
        let mut source = Self { removals: Removals::read(&code, &documents), ..Self::default() };
        let mut gained = FxHashSet::default();
        for edit in &code {
            let names =
                |text| -> FxHashSet<&str> { str::lines(text).flat_map(kept_names).collect() };
            let (had, has) = (names(&edit.old), names(&edit.new));
            let lost = edit.old.lines().flat_map(defined_names).filter(|name| !has.contains(name));
            source.removed.extend(lost.map(str::to_owned));
            source.deleted_files.extend(edit.is_deleted.then(|| edit.stem().to_owned()));
            gained.extend(has.difference(&had).copied());
            gained.extend(edit.old.is_empty().then(|| edit.stem()));
            source.kept.extend(has.into_iter().map(str::to_owned));
        }
        let lines = |side: for<'e> fn(&'e Edit) -> &'e str| -> FxHashSet<&str> {
            code.iter().flat_map(|edit| side(edit).lines().map(str::trim)).collect()
        };
        let (old, new) = (lines(|edit| &edit.old), lines(|edit| &edit.new));
        for line in new.difference(&old) {
            source.fresh_words.extend(words(line).map(str::to_owned));
            source.fresh_strings.extend(strings(line).map(str::to_owned));
        }
        source.lost_strings =
            old.difference(&new).flat_map(|line| strings(line)).map(str::to_owned).collect();
        source.deleted_files.retain(|stem| {
            !gained.contains(stem.as_str()) && !matches!(stem.as_str(), "index" | "__init__")
        });
        source.removed.extend(source.deleted_files.iter().cloned());
        // What another file gained has only moved.
        source.removed.retain(|name| !gained.contains(name.as_str()));

        source
    }

    /// Whether the change wrote this name into the source.
    pub fn has_written(&self, name: &str) -> bool {
        self.fresh_words.contains(name)
    }

    /// Takes a folded name.
    pub fn dropped(&self, term: &str) -> Option<&Dropped> {
        self.removals.names.get(term)
    }

    /// The name that the source lost along with this word, as `eval_backport` with `backport`.
    pub fn dropped_word(&self, word: &str) -> Option<&str> {
        self.removals.words.get(word).map(String::as_str)
    }

    /// The word, if it names something that went from the source as a block or with a word in the documents.
    pub fn removed_topic(&self, word: &str) -> Option<&str> {
        self.removals.topics.get(word).map(String::as_str)
    }

    pub fn dropped_phrase(&self, phrase: &str) -> bool {
        self.removals.has_phrase(phrase)
    }

    pub fn swapped_string(&self, old: &str, new: &str) -> bool {
        self.lost_strings.contains(old) && self.fresh_strings.contains(new)
    }

    pub fn defines(&self, name: &str) -> bool {
        self.kept.contains(name)
    }

    pub fn removed(&self, name: &str) -> bool {
        self.removed.contains(name)
    }

    /// The removed functions, properties, classes and modules that `expr` uses. A plain field is not one.
    pub fn removed_in<'e>(&self, expr: &'e Expr) -> Vec<&'e str> {
        let mut names = Vec::new();
        expr.walk(&mut |part| match part.kind() {
            Kind::Call | Kind::New | Kind::Member => names.push(part.name()),
            Kind::Import => names.extend([part.name(), module_name(part.parts()[0].text())]),
            _ => {}
        });
        names.retain(|name| self.removed(name));
        names
    }

    /// A deleted source file with this folded name, in the singular or the plural.
    pub fn deleted_file(&self, word: &str) -> Option<&str> {
        let mut stems = self.deleted_files.iter().map(String::as_str);
        stems.find(|stem| fold(stem).trim_end_matches('s') == word.trim_end_matches('s'))
    }

    /// A deleted source file that the test file at `path` is named after.
    pub fn deleted_namesake(&self, path: &str) -> Option<&str> {
        let subject = subject_of(path);
        self.deleted_files
            .iter()
            .map(String::as_str)
            .find(|stem| subject.len() > 2 && fold(stem).contains(&subject))
    }
}

/// The folded name of the code that a test file is named after.
pub(crate) fn subject_of(test_path: &str) -> String {
    fold(stem_of(test_path)).trim_start_matches("test").trim_end_matches("test").to_owned()
}

fn stem_of(path: &str) -> &str {
    file_name_of(path).split('.').next().unwrap_or_default()
}
