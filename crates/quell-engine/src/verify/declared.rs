//! The runner's tests, matched with their declarations in the test files.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use quell_core::runner::Survey;
use quell_core::test_model::{TestCase, TestProject, Waiver};
use quell_core::{FileText, Language};
use rayon::prelude::*;
use regex::Regex;

use crate::suite::Suite;

/// What a table fills in in a test's title.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"%[a-z#$]|\$\{[^}]*\}|\$[\w.#]+").expect("the pattern is valid"));

pub(super) struct Declared {
    files: BTreeMap<String, DeclaredFile>,
}

pub(super) struct DeclaredFile {
    pub text: FileText,
    cases: Vec<TestCase>,
    waivers: Vec<Waiver>,
}

/// The rows of one test. They stand or fall together.
pub(super) struct Group<'a> {
    pub file: &'a DeclaredFile,
    pub case: Option<&'a TestCase>,
    pub name: String,
    pub tests: Vec<u32>,
}

impl Declared {
    pub fn read(
        project: &TestProject,
        language: &dyn Language,
        survey: &Survey,
        text_of: impl Fn(&str) -> Option<String> + Sync,
    ) -> Self {
        let paths: BTreeSet<&String> = survey.tests.iter().map(|it| &it.result.test.file).collect();
        let read = |path: &String| {
            (
                path.clone(),
                DeclaredFile::read(project, language, path, text_of(path).unwrap_or_default()),
            )
        };
        Self { files: paths.into_par_iter().map(read).collect() }
    }

    pub fn file(&self, path: &str) -> Option<&DeclaredFile> {
        self.files.get(path)
    }

    pub fn texts(&self) -> Vec<&str> {
        self.files.values().map(|file| &*file.text.text).collect()
    }

    pub fn groups(&self, suite: &Suite) -> Vec<Group<'_>> {
        let mut groups = BTreeMap::<(&str, String), Group>::new();
        for test in suite.all() {
            let id = suite.id(test);
            let file = &self.files[&id.file];
            let case = file.case_of(&id.name);
            let name = case.map_or_else(|| without_row(&id.name).to_owned(), TestCase::full_name);
            let key = (file.text.path.as_str(), name.clone());
            groups
                .entry(key)
                .or_insert(Group { file, case, name, tests: Vec::new() })
                .tests
                .push(test);
        }
        groups.into_values().collect()
    }
}

impl DeclaredFile {
    /// A file that cannot be read declares nothing, and its tests are still run.
    pub fn read(project: &TestProject, language: &dyn Language, path: &str, text: String) -> Self {
        let file = project.read(language, path, &text).unwrap_or_default();
        Self { text: FileText::new(path, text), cases: file.tests, waivers: file.waivers }
    }

    /// The reason of a waiver in a test, or on the line above it.
    pub fn waiver_of(&self, case: &TestCase) -> Option<String> {
        let lines = case.place.line - 1..=case.end_line;
        let waiver =
            self.waivers.iter().find(|it| lines.contains(&it.line) && !it.reason.is_empty());
        waiver.map(|waiver| waiver.reason.clone())
    }

    /// The declaration of the test that the runner knows by `name`.
    pub fn case_of(&self, name: &str) -> Option<&TestCase> {
        let plain = without_row(name).replace("::", " > ");
        let find = |is_it: &dyn Fn(&TestCase) -> bool| self.cases.iter().find(|case| is_it(case));
        find(&|case| name.contains(&case.name) && [name, &plain].contains(&&*case.full_name()))
            .or_else(|| find(&|case| case.name == plain))
            .or_else(|| find(&|case| fills_in(name, &case.full_name())))
    }

    /// The text of a test that is declared in this very file.
    pub fn code_of(&self, case: &TestCase) -> Option<&str> {
        self.text.text.get(case.place.span.range()).filter(|_| *case.place.file == self.text.path)
    }

    /// The lines of its imports, fixtures and helpers.
    pub fn lines_between_tests(&self) -> impl Iterator<Item = &str> {
        let is_in_test =
            |line: u32| self.cases.iter().any(|it| (it.place.line..=it.end_line).contains(&line));
        (1..)
            .zip(self.text.text.lines())
            .filter(move |(line, _)| !is_in_test(*line))
            .map(|(_, text)| text.trim())
    }

    /// Whether this file has a test of `other` under the same name, with the same code and rows.
    pub fn has_the_same(&self, other: &Self, case: &TestCase) -> bool {
        let words = |file: &Self, case| {
            file.code_of(case).map(|code| code.split_whitespace().collect::<String>())
        };
        let is_alike = |own: &TestCase| {
            own.runs.len() == case.runs.len()
                && own.runs.iter().zip(&case.runs).all(|(one, other)| {
                    one.row == other.row
                        && one.can_run() == other.can_run()
                        && one
                            .assertions
                            .iter()
                            .map(|it| &it.claim)
                            .eq(other.assertions.iter().map(|it| &it.claim))
                })
        };
        let namesake = self
            .cases
            .iter()
            .find(|own| own.name == case.name && own.full_name() == case.full_name());
        namesake.is_some_and(|own| words(self, own) == words(other, case) && is_alike(own))
    }
}

fn without_row(name: &str) -> &str {
    let is_identifier = |stem: &&str| name.ends_with(']') && !stem.contains(' ');
    let before_bracket = name.split_once('[').map(|(stem, _)| stem).filter(is_identifier);
    name.split_once(" with data set ").map(|(stem, _)| stem).or(before_bracket).unwrap_or(name)
}

fn fills_in(name: &str, title: &str) -> bool {
    let pieces: Vec<&str> = PLACEHOLDER.split(title).collect();
    let [first, middle @ .., last] = pieces.as_slice() else { return false };
    let inner = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner
        .and_then(|rest| {
            middle.iter().try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))
        })
        .is_some()
}

impl Group<'_> {
    pub fn line(&self) -> u32 {
        self.case.filter(|case| self.file.code_of(case).is_some()).map_or(1, |case| case.place.line)
    }
}
