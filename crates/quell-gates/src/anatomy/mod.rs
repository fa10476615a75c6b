//! Takes a test apart: what is set-up, what is the Act, and what each assertion observes.

mod act;
mod calls;
mod composer;
mod doubles;
mod entries;
mod intent;
mod laravel;
mod outcome;
mod ownership;
mod pest_chains;
mod unresolved;
pub(crate) mod words;

use quell_core::LanguageId;
use quell_core::finding::Evidence;
use quell_core::test_model::{Assertion, Call, Expr, Origin, Run, TestCase, file_name_of};
use rustc_hash::FxHashSet;

pub(crate) use act::Act;
pub use act::ActKind;
use act::Request;
use composer::Composer;
pub(crate) use doubles::{Double, Style};
pub(crate) use intent::status_of;
pub(crate) use laravel::is_facade;
pub use outcome::Angle;
pub use ownership::Application;
pub(crate) use ownership::Owner;
use ownership::full_name;
pub(crate) use pest_chains::with_bodies;

/// A test file within its application.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub application: &'a Application<'a>,
    pub language: LanguageId,
    pub path: &'a str,
    /// The text that the model was read from, which its spans refer to.
    pub text: &'a str,
    /// The same lines as the user wrote them.
    pub written: &'a str,
    pub composer: Option<&'a Composer>,
    pub is_laravel: bool,
    /// Take whatever is not known to be a library's for production code.
    pub is_guessing: bool,
}

impl Site<'_> {
    /// A line of the test file, or of a helper's.
    pub fn evidence(&self, file: &str, line: u32) -> Evidence {
        /// Minified or generated code must not flood a report.
        const MAX_CHARACTERS: usize = 160;
        let other = (file != self.path).then(|| self.application.files.read(file)).flatten();
        let text = other.as_deref().unwrap_or(self.written);
        let found = text.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default();
        Evidence {
            file: file.to_owned(),
            line,
            text: found.trim().chars().take(MAX_CHARACTERS).collect(),
        }
    }

    /// The line of the test that leads to something, and its own line where that is in a helper.
    pub fn trail(&self, test_file: &str, origin: &Origin) -> Vec<Evidence> {
        let own = self.evidence(&origin.place.file, origin.place.line);
        match origin.helper.is_some() && !origin.in_setup {
            true => vec![self.evidence(test_file, origin.test_line), own],
            false => vec![own],
        }
    }

    /// The line that names a test, past its docblock and decorators.
    pub fn declaration(&self, test: &TestCase) -> Evidence {
        let mut lines =
            (test.place.line..=test.end_line).map(|line| self.evidence(&test.place.file, line));
        let named = lines.find(|line| !line.text.starts_with(['/', '*', '#', '@']));
        named.unwrap_or_else(|| self.evidence(&test.place.file, test.place.line))
    }

    /// The class that the file is named for: `Order`, for `OrderTest.php`.
    pub fn subject(&self) -> &str {
        file_name_of(self.path).split('.').next().unwrap_or_default().trim_end_matches("Test")
    }

    /// Whether something comes from a hook that another file gives to many tests.
    pub fn is_shared_setup(&self, origin: &Origin) -> bool {
        origin.in_setup && *origin.place.file != *self.path
    }
}

/// One run of a test, taken apart.
pub(crate) struct Anatomy<'a> {
    pub site: Site<'a>,
    pub run: &'a Run,
    /// The primary Acts, in order. A well-formed test has one.
    pub acts: Vec<Act>,
}

impl<'a> Anatomy<'a> {
    pub fn of(site: Site<'a>, run: &'a Run) -> Self {
        let mut anatomy = Self { site, run, acts: Vec::new() };
        anatomy.acts = anatomy.primary_acts();
        anatomy
    }

    /// The calls that the test's body leads to, each with its position among all the calls.
    pub fn body_calls(
        &self,
    ) -> impl DoubleEndedIterator<Item = (usize, &'a Call)> + Clone + use<'a> {
        self.run.calls.iter().enumerate().filter(|(_, call)| !call.origin.in_setup)
    }

    /// As [`Self::body_calls`], with the first turn of a loop standing for all.
    pub fn distinct_calls(&self) -> impl Iterator<Item = (usize, &'a Call)> + use<'a> {
        let mut seen = FxHashSet::default();
        self.body_calls()
            .filter(move |(_, call)| seen.insert((call.origin.test_line, &call.origin.place)))
    }

    /// As [`Self::checks`], with the first turn of a loop standing for all.
    pub fn distinct_checks(&self) -> impl Iterator<Item = &'a Assertion> + use<'a> {
        let mut seen = FxHashSet::default();
        self.checks().filter(move |it| {
            seen.insert((
                it.origin.test_line,
                &it.origin.place,
                &it.claim.predicate,
                it.claim.subject.name(),
            ))
        })
    }

    /// The assertions that can fail.
    pub fn checks(&self) -> impl Iterator<Item = &'a Assertion> + Clone + use<'a> {
        self.run.assertions.iter().filter(|assertion| assertion.is_effective())
    }

    /// Whether a call's result, or the end of a chain that goes on from it, is put in a variable.
    pub fn is_kept(&self, call: &Expr) -> bool {
        self.run
            .calls
            .iter()
            .any(|it| it.bound_to.is_some() && it.expr.spine().any(|link| link == call))
    }

    pub fn is_asserted(&self, expr: &Expr) -> bool {
        self.checks().any(|check| check.claim.subject.contains(expr))
    }
}
