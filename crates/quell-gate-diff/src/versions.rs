//! Both versions of each file that a change bears on.

use std::sync::OnceLock;

use quell_core::syntax::ParseError;
use quell_core::test_model::{
    TestCase, TestFile, TestProject, TestReader, file_name_of, folder_of,
};
use quell_core::{Files, LanguageId};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::excerpt::{Excerpt, Outline};
use crate::hierarchy::Hierarchy;
use crate::source::Source;
use crate::source::terms::{code_lines, fold, terms};

/// How many unchanged test files are read for each changed file of helpers.
const MAX_DEPENDENTS: usize = 24;

pub(crate) struct Versions<'a> {
    pub before: TestProject<'a>,
    pub after: TestProject<'a>,
    pub touched: &'a [&'a str],
    pub readers: &'a [&'a dyn TestReader],
    source: OnceLock<Source>,
    hierarchy: OnceLock<Hierarchy>,
}

/// A file of test code. A side on which it does not exist is empty.
pub(crate) struct FilePair<'a> {
    pub path: &'a str,
    pub reader: &'a dyn TestReader,
    pub old: TestFile,
    pub new: TestFile,
    pub old_text: String,
    pub new_text: String,
    /// False for a file that is read only because a helper of its tests changed.
    pub is_changed: bool,
    /// Whether its untouched tests were cut from both texts.
    is_excerpt: bool,
    pub is_added: bool,
    pub is_deleted: bool,
    /// Why one side could not be read at all.
    pub refusal: Option<ParseError>,
    collected: [OnceLock<bool>; 2],
    new_terms: OnceLock<FxHashSet<String>>,
}

impl<'a> Versions<'a> {
    pub fn new(
        before: &'a dyn Files,
        after: &'a dyn Files,
        touched: &'a [&'a str],
        readers: &'a [&'a dyn TestReader],
    ) -> Self {
        Self {
            before: TestProject::new(before),
            after: TestProject::new(after),
            touched,
            readers,
            source: OnceLock::new(),
            hierarchy: OnceLock::new(),
        }
    }

    /// Both texts of a file, if they differ.
    pub fn edit(&self, path: &str) -> Option<(Option<String>, Option<String>)> {
        let texts = (self.before.files.read(path), self.after.files.read(path));
        (texts.0 != texts.1).then_some(texts)
    }

    pub fn test_reader(&self, path: &str) -> Option<&'a dyn TestReader> {
        self.readers.iter().copied().find(|reader| reader.holds_test_code(path))
    }

    /// What the change did to the code under test. Most runs never ask.
    pub fn source(&self) -> &Source {
        self.source.get_or_init(|| Source::read(self))
    }

    pub fn hierarchy(&self) -> &Hierarchy {
        self.hierarchy.get_or_init(|| Hierarchy::read(self))
    }

    pub fn read_test_files(&self, is_ignored: &(dyn Fn(&str) -> bool + Sync)) -> Vec<FilePair<'a>> {
        let changed = self.touched.par_iter().filter_map(|path| {
            let reader = self.test_reader(path)?;
            let texts = self.edit(path)?;
            Some(
                self.excerpted(path, reader, &texts)
                    .unwrap_or_else(|| self.pair(path, reader, texts)),
            )
        });
        let mut files: Vec<FilePair> = changed.collect();
        // A changed helper may bear on the tests that were cut.
        let helpers = files.iter().filter(|file| {
            !file.is_excerpt
                && !file.is_deleted
                && file.new.tests.is_empty()
                && !file.new.helpers.is_empty()
        });
        let languages: Vec<LanguageId> = helpers.map(FilePair::language).collect();
        files
            .par_iter_mut()
            .filter(|file| file.is_excerpt && languages.contains(&file.language()))
            .for_each(|file| {
                *file = self.pair(file.path, file.reader, self.edit(file.path).unwrap_or_default());
            });
        let mut dependents: Vec<_> = files.iter().flat_map(|file| self.dependents(file)).collect();
        dependents.retain(|path| !is_ignored(path) && !files.iter().any(|file| file.path == *path));
        dependents.sort_unstable();
        dependents.dedup();
        files.par_extend(dependents.into_par_iter().filter_map(|path| {
            let text = self.after.files.read(path);
            Some(FilePair {
                is_changed: false,
                ..self.pair(path, self.test_reader(path)?, (text.clone(), text))
            })
        }));
        files
    }

    /// Reads only the tests whose text changed, if that is sure to be enough.
    fn excerpted(
        &self,
        path: &'a str,
        reader: &'a dyn TestReader,
        texts: &(Option<String>, Option<String>),
    ) -> Option<FilePair<'a>> {
        let (old, new) = (texts.0.as_ref()?, texts.1.as_ref()?);
        let [old, new] = Outline::new(old, reader).excerpts(&Outline::new(new, reader))?;
        // Methods that look like tests and are not collected here may be inherited in other files.
        let may_be_inherited = old.matters && !reader.collects_by_default(None, path);
        let had_tests = old.matters;
        let kept = |excerpt: Excerpt| excerpt.matters.then_some(excerpt.text);
        let pair = self.pair(path, reader, (kept(old), kept(new)));
        // What became of a test that is gone can be told only from all the others.
        let names: FxHashSet<&str> = pair.new.tests.iter().map(|test| test.name.as_str()).collect();
        let is_enough = pair.old.unparsed.is_empty()
            && pair.new.unparsed.is_empty()
            && pair.new.tests.len() >= pair.old.tests.len()
            && pair.old.tests.iter().all(|test| names.contains(test.name.as_str()));
        (is_enough && !may_be_inherited && had_tests != pair.old.tests.is_empty())
            .then_some(FilePair { is_excerpt: true, is_added: false, is_deleted: false, ..pair })
    }

    fn pair(
        &self,
        path: &'a str,
        reader: &'a dyn TestReader,
        texts: (Option<String>, Option<String>),
    ) -> FilePair<'a> {
        let read = |project: &TestProject, text: &Option<String>| {
            text.as_ref()
                .map_or_else(|| Ok(TestFile::default()), |text| project.read(reader, path, text))
        };
        let (refusal, old, new) =
            match rayon::join(|| read(&self.before, &texts.0), || read(&self.after, &texts.1)) {
                (Ok(old), Ok(new)) => (None, old, new),
                (Err(refusal), _) | (_, Err(refusal)) => {
                    (Some(refusal), TestFile::default(), TestFile::default())
                }
            };
        FilePair {
            path,
            reader,
            old,
            new,
            is_changed: true,
            is_excerpt: false,
            is_added: texts.0.is_none(),
            is_deleted: texts.1.is_none(),
            old_text: texts.0.unwrap_or_default(),
            new_text: texts.1.unwrap_or_default(),
            refusal,
            collected: Default::default(),
            new_terms: OnceLock::new(),
        }
    }

    /// Some of the test files that draw on a changed file of helpers: first those that name what changed.
    fn dependents(&self, helpers: &FilePair<'a>) -> Vec<&'a str> {
        if !helpers.old.tests.is_empty() && helpers.was_collected(self)
            || helpers.is_deleted
            || helpers.is_excerpt
        {
            return Vec::new();
        }
        let stem = file_name_of(helpers.path).split('.').next().unwrap_or_default();
        let is_ambient = helpers
            .reader
            .dialect()
            .ambient_files(helpers.path)
            .iter()
            .any(|path| path == helpers.path);
        if helpers.is_added && !is_ambient {
            return Vec::new();
        }
        let imported_as = if matches!(stem, "index" | "__init__") {
            file_name_of(folder_of(helpers.path))
        } else {
            stem
        };
        let is_edited = |helper: &&TestCase| {
            !helpers
                .new_text
                .contains(helpers.old_text.get(helper.place.span.range()).unwrap_or_default())
        };
        let edited: Vec<&str> = helpers
            .old
            .helpers
            .iter()
            .filter(is_edited)
            .map(|helper| helper.name.as_str())
            .collect();
        let candidates = self.after.files.paths().par_iter().filter(|path| {
            helpers.reader.holds_test_code(path)
                && (!is_ambient || path.starts_with(folder_of(helpers.path)))
                && self.before.files.contains(path)
        });
        let ranked = candidates.filter_map(|path| {
            let text = self.after.files.read(path)?;
            let names_edited = edited.iter().any(|name| text.contains(name));
            (names_edited || is_ambient || text.contains(imported_as)).then_some((
                !names_edited,
                text.len(),
                path.as_str(),
            ))
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable();
        ranked.into_iter().take(MAX_DEPENDENTS).map(|(.., path)| path).collect()
    }
}

impl FilePair<'_> {
    pub fn language(&self) -> LanguageId {
        self.reader.dialect().language()
    }

    /// The folded names in the code of the new text.
    pub fn new_terms(&self) -> &FxHashSet<String> {
        self.new_terms
            .get_or_init(|| code_lines(&self.new_text).flat_map(terms).map(fold).collect())
    }

    pub fn was_collected(&self, versions: &Versions) -> bool {
        *self.collected[0].get_or_init(|| versions.before.collects(self.reader, self.path))
    }

    pub fn is_collected(&self, versions: &Versions) -> bool {
        *self.collected[1].get_or_init(|| versions.after.collects(self.reader, self.path))
    }
}
