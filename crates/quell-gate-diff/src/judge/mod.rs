//! Compares the tests before a change with the tests after it.

mod assertions;
mod deletion;
mod difference;
mod files;
mod loss;
mod mocks;
mod newcomer;
mod pairing;
mod pool;
mod removal;
mod rework;
mod runs;
mod traces;
mod verdict;

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use quell_core::finding::{Finding, Rule, Severity};
use quell_core::test_model::{Assertion, Place, TestCase};
use rustc_hash::{FxHashMap, FxHashSet};

use self::pairing::Pairs;
use self::pool::Pool;
use crate::rules;
use crate::versions::{FilePair, Versions};

/// A finding that waivers have not yet been applied to.
pub(crate) struct Found {
    pub finding: Finding,
    /// The lines on which a waiver counts for it. There are none when its test is gone.
    pub scopes: Vec<(String, RangeInclusive<u32>)>,
    /// The one place that causes it in several tests, such as a line of a helper.
    shared_cause: Option<Place>,
}

impl From<Finding> for Found {
    fn from(finding: Finding) -> Self {
        Self { finding, scopes: Vec::new(), shared_cause: None }
    }
}

/// A test on one side of the change.
#[derive(Clone, Copy)]
struct Side<'a> {
    file: &'a FilePair<'a>,
    test: &'a TestCase,
}

impl<'a> Side<'a> {
    /// The source of a test from before the change. That of an inherited one is empty.
    fn old_text(&self) -> &'a str {
        self.cut_from(&self.file.old_text)
    }

    fn new_text(&self) -> &'a str {
        self.cut_from(&self.file.new_text)
    }

    fn cut_from(&self, text: &'a str) -> &'a str {
        let place = &self.test.place;
        text.get(place.span.range()).filter(|_| *place.file == *self.file.path).unwrap_or_default()
    }

    fn found(&self, rule: &'static Rule, line: u32, message: impl Into<String>) -> Found {
        let finding =
            Finding::new(rule, self.file.path, line, message).in_test(self.test.full_name());
        let scope = (self.test.place.file.to_string(), self.test.place.line..=self.test.end_line);
        Found { finding, scopes: vec![scope], shared_cause: None }
    }

    /// The line of `place` if that is in this file, and else of the test.
    fn line_of(&self, place: &Place) -> u32 {
        [place, &self.test.place]
            .into_iter()
            .find(|place| *place.file == *self.file.path)
            .map_or(1, |place| place.line)
    }

    fn line(&self) -> u32 {
        self.line_of(&self.test.place)
    }

    /// Whether `assertion` is written in a helper or hook, and not in the test itself.
    fn borrows(&self, assertion: &Assertion) -> bool {
        let (own, place) = (&self.test.place, &assertion.origin.place);
        assertion.origin.helper.is_some()
            && !(own.file == place.file && own.span.contains(place.span))
    }
}

/// What every comparison may draw on.
struct Judge<'a> {
    versions: &'a Versions<'a>,
    files: &'a [FilePair<'a>],
    pairs: Pairs<'a>,
    pool: Pool<'a>,
    renamed: OnceLock<FxHashSet<String>>,
}

pub(crate) fn findings(versions: &Versions, files: &[FilePair]) -> Vec<Found> {
    let pairs = Pairs::new(files);
    let judge = Judge {
        versions,
        files,
        pool: Pool::new(versions, &pairs),
        pairs,
        renamed: OnceLock::new(),
    };
    let mut found: Vec<Found> =
        judge.pairs.edited.iter().flat_map(|&(old, new)| judge.edited_test(old, new)).collect();
    found.extend(judge.pairs.same.iter().filter_map(|&(old, new)| judge.left_discovery(old, new)));
    found.extend(judge.focused_tests());
    found.extend(judge.deleted_tests());
    found.extend(judge.edited_helpers());
    found.extend(
        files.iter().filter_map(files::unparsed).chain(files::snapshots(versions)).map(Found::from),
    );
    found
}

impl Judge<'_> {
    fn focused_tests(&self) -> Vec<Found> {
        let paired = self
            .pairs
            .edited
            .iter()
            .filter(|(old, _)| old.test.focus.is_none())
            .map(|(_, new)| new);
        let focused = paired.chain(&self.pairs.added).filter_map(|new| {
            let place = new.test.focus.as_ref()?;
            let found = new.found(
                &rules::TEST_FOCUSED,
                new.line_of(place),
                "`.only` keeps the other tests from running",
            );
            Some(Found { shared_cause: Some(place.clone()), ..found })
        });
        focused.collect()
    }

    /// Judges on their own the helpers that no test was seen to use.
    fn edited_helpers(&self) -> Vec<Found> {
        let mut found = Vec::new();
        for file in self.files.iter().filter(|file| file.is_changed) {
            for old in file.old.helpers.iter().filter(|old| !old.used && file.old.tests.is_empty())
            {
                let new = file
                    .new
                    .helpers
                    .iter()
                    .find(|new| new.name == old.name && new.suite == old.suite);
                if let Some(new) = new.filter(|new| {
                    pairing::fingerprint(new) != pairing::fingerprint(old) && !self.is_inlined(old)
                }) {
                    for mut one in
                        self.edited_test(Side { file, test: old }, Side { file, test: new })
                    {
                        if one.finding.severity == Severity::Error
                            && one.finding.rule != &rules::TEST_SKIPPED
                        {
                            (one.finding.rule, one.finding.help) =
                                (&rules::HELPER_GUTTED, rules::HELPER_GUTTED.help.to_owned());
                        }
                        found.push(one);
                    }
                }
            }
        }
        found
    }

    fn is_inlined(&self, helper: &TestCase) -> bool {
        let users = self
            .files
            .iter()
            .filter(|file| file.old.support.iter().any(|path| **path == *helper.place.file));
        let mut assertions = users
            .flat_map(|file| &file.old.tests)
            .flat_map(|test| &test.runs)
            .flat_map(|run| &run.assertions);
        assertions.any(|assertion| {
            assertion.origin.place.file == helper.place.file
                && helper.place.span.contains(assertion.origin.place.span)
        })
    }
}

/// Reports a shared cause once, with a count of the other tests that it reaches.
pub(crate) fn without_repeats(found: Vec<Found>) -> Vec<Finding> {
    let mut findings: Vec<(Finding, usize)> = Vec::new();
    let mut first: FxHashMap<(Place, &str, Severity), usize> = FxHashMap::default();
    for Found { finding, shared_cause, .. } in found {
        let key = shared_cause.map(|cause| (cause, finding.rule.id, finding.severity));
        match key.map_or(findings.len(), |key| *first.entry(key).or_insert(findings.len())) {
            at if at < findings.len() => findings[at].1 += 1,
            _ => findings.push((finding, 0)),
        }
    }
    let counted = |(mut finding, others): (Finding, usize)| {
        if others > 0 {
            finding.message +=
                &format!(" (and in {others} other test{})", if others == 1 { "" } else { "s" });
        }
        finding
    };
    findings.into_iter().map(counted).collect()
}
