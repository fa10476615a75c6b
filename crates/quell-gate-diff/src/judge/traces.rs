//! Looks for the names and phrases of something that the tests lost among those that the source lost.

use quell_core::test_model::{Assertion, Call, Expr, Kind, Run};
use rustc_hash::FxHashSet;

use super::Side;
use super::mocks::is_about_calls;
use crate::source::terms::{code_lines, fold, pieces, terms};
use crate::source::{Dropped, Source, subject_of};

/// The fewest letters of a name that is taken to mean something.
const MIN_LETTERS: usize = 4;

/// Words that any title, any code and any document may have.
#[rustfmt::skip]
const COMMON_WORDS: [&str; 24] = [
    "test", "should", "when", "then", "with", "from", "that", "this", "does", "have", "none", "null", "true",
    "false", "return", "returns", "error", "value", "type", "name", "function", "class", "object", "string",
];

/// The fewest characters of a phrase that is taken to mean something.
const MIN_PHRASE: usize = 8;

/// A deleted test, a row or an assertion.
pub(super) struct Loss<'a, 'r> {
    pub old: Side<'a>,
    /// The names that it used.
    pub names: Vec<&'r str>,
    pub checks: Vec<&'a Assertion>,
    /// What else it did.
    pub steps: &'a [Call],
    /// The code that remains around it, and the folded names in that.
    pub rest: (&'a str, &'r FxHashSet<String>),
}

/// What a name was to the test.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// A double whose calls it checked.
    Watched,
    Option,
    /// The last step to a subject.
    Field,
    Other,
}

impl<'a> Loss<'a, '_> {
    /// The most telling name or phrase that the source dropped and the remaining tests do not use.
    pub fn trace_in(&self, source: &'a Source, renamed: &FxHashSet<String>) -> Option<&'a str> {
        let names = self.names.iter().filter_map(|name| {
            let term = fold(name);
            let dropped = source.dropped(&term).filter(|_| !self.rest.1.contains(&term))?;
            (!renamed.contains(&dropped.spelling) && self.is_telling(name, dropped, source))
                .then_some(dropped)
        });
        let best = names.max_by_key(|dropped| (dropped.is_gone, dropped.spelling.len()));
        best.map(|dropped| dropped.spelling.as_str()).or_else(|| self.dropped_phrase(source))
    }

    /// The likelier a name is to be met by chance, the more must show that it went. Taking out a guard
    /// must not excuse deleting its test, so for a test of an error one place is not enough.
    fn is_telling(&self, name: &str, dropped: &Dropped, source: &Source) -> bool {
        let (role, is_widespread) = (self.role_of(name), dropped.places > 1);
        let left_its_file = dropped.left_files.contains(&subject_of(self.old.file.path));
        let has_left = match dropped.has_moved {
            true => left_its_file && !source.defines(&dropped.spelling),
            false => !dropped.left_files.is_empty(),
        };
        if role == Role::Watched {
            return !dropped.has_moved || has_left;
        }
        if is_common(name) {
            return false;
        }
        let is_compound = pieces(name).len() > 1 || pieces(&dropped.spelling).len() > 1;
        let is_topic = role != Role::Other && source.removed_topic(&fold(name)).is_some();
        match () {
            _ if dropped.is_gone && (is_widespread || source.removed(&dropped.spelling)) => true,
            _ if is_topic => true,
            _ if is_compound && has_left => is_widespread || !self.expects_error(),
            _ if is_compound => !dropped.has_moved && dropped.places > 2,
            _ if self.expects_error() || dropped.has_moved => false,
            _ if dropped.is_gone => role == Role::Option,
            _ => left_its_file && is_widespread && role != Role::Other,
        }
    }

    fn role_of(&self, name: &str) -> Role {
        let subjects = || self.checks.iter().map(|one| &one.claim.subject);
        let is_watched =
            |one: &&Assertion| is_about_calls(one) && terms_of(&one.claim.subject).contains(&name);
        match () {
            _ if !matches!(name, "calls" | "last") && self.checks.iter().any(is_watched) => {
                Role::Watched
            }
            _ if subjects().any(|subject| takes_option(subject, name)) => Role::Option,
            _ if subjects().any(|subject| subject.name() == name && !subject.is_call()) => {
                Role::Field
            }
            _ => Role::Other,
        }
    }

    fn expects_error(&self) -> bool {
        self.checks.iter().any(|one| one.claim.is_about_error())
    }

    fn dropped_phrase(&self, source: &Source) -> Option<&'a str> {
        let sides = self.checks.iter().flat_map(|one| [&one.claim.subject, &one.claim.expected]);
        let mut texts = Vec::new();
        for used in sides.chain(self.steps.iter().map(|call| &call.expr)) {
            used.walk(&mut |part| texts.extend(part.as_text()));
        }
        texts.into_iter().filter(|_| !self.expects_error()).find(|text| {
            text.len() >= MIN_PHRASE
                && text.contains([' ', '/'])
                && !self.rest.0.contains(text)
                && self.old.old_text().contains(text)
                && source.dropped_phrase(text)
        })
    }
}

pub(super) fn is_common(word: &str) -> bool {
    word.len() < MIN_LETTERS || COMMON_WORDS.contains(&word)
}

/// Whether some call is given `name` as a keyword or a key.
fn takes_option(expr: &Expr, name: &str) -> bool {
    let is_it = |argument: &Expr| {
        argument.is(Kind::Named) && argument.text() == name
            || argument.entries().any(|(key, _)| key.text().trim_start_matches('-') == name)
    };
    expr.any(&|part| part.arguments().iter().any(is_it))
}

pub(super) fn terms_of(expr: &Expr) -> Vec<&str> {
    let mut found = Vec::new();
    expr.walk(&mut |part| match part.kind() {
        Kind::Name | Kind::Import | Kind::Member => found.extend(terms(part.name())),
        Kind::Named | Kind::Text => found.extend(terms(part.text())),
        _ => {}
    });
    found
}

/// The terms of what the test itself does and checks, helpers included.
pub(super) fn terms_of_run(run: &Run) -> impl Iterator<Item = &str> {
    let calls = run.calls.iter().filter(|call| !call.origin.in_setup).map(|call| &call.expr);
    let checks = run.assertions.iter().filter(|one| !one.origin.in_setup);
    calls.chain(checks.flat_map(|one| [&one.claim.subject, &one.claim.expected])).flat_map(terms_of)
}

pub(super) fn terms_of_test(new: Side) -> FxHashSet<String> {
    let written = code_lines(new.new_text()).flat_map(terms);
    written.chain(terms_of_run(new.test.body())).map(fold).collect()
}
