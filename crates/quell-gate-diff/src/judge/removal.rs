//! Tells whether the code that a lost test, row or assertion tested was removed too.

use quell_core::test_model::{Assertion, Expr, Kind, Run};
use rustc_hash::FxHashSet;

use super::difference::differences;
use super::rework::own_calls;
use super::traces::{Loss, is_common, terms_of, terms_of_run, terms_of_test};
use super::{Judge, Side};
use crate::source::terms::{code_lines, fold, joined_words, pieces, terms};

impl<'a> Judge<'a> {
    /// The name of the code that went with a deleted test.
    pub(super) fn removed_with_test(&self, old: Side<'a>) -> Option<&'a str> {
        let (run, source) = (old.test.body(), self.versions.source());
        let titles = old.test.suite.iter().chain([&old.test.name]);
        let joined: Vec<String> = titles.flat_map(|title| joined_words(title)).collect();
        let written = code_lines(old.old_text()).flat_map(terms).chain(terms_of_run(run));
        let loss = Loss {
            old,
            names: written.chain(joined.iter().map(String::as_str)).collect(),
            checks: run.assertions.iter().filter(|one| !one.origin.in_setup).collect(),
            steps: &run.calls,
            rest: (&old.file.new_text, old.file.new_terms()),
        };
        self.removed_definition_in(old, run)
            .or_else(|| source.deleted_namesake(old.file.path).filter(|_| old.file.is_deleted))
            .or_else(|| loss.trace_in(source, self.renamed()))
            .or_else(|| self.retired_subject(old))
            .or_else(|| self.removed_topic(old))
    }

    pub(super) fn removed_with_row(
        &self,
        old: Side<'a>,
        new: Side<'a>,
        run: &'a Run,
    ) -> Option<&'a str> {
        let loss = Loss {
            old,
            names: run.row.iter().flat_map(terms_of).chain(self.gone_names(old)).collect(),
            checks: run.assertions.iter().filter(|one| one.is_effective()).collect(),
            steps: &[],
            rest: (new.new_text(), &terms_of_test(new)),
        };
        self.removed_definition_in(old, run)
            .or_else(|| loss.trace_in(self.versions.source(), self.renamed()))
    }

    pub(super) fn removed_with_assertion(
        &self,
        old: Side<'a>,
        new: Side<'a>,
        assertion: &'a Assertion,
    ) -> Option<&'a str> {
        let sides = [&assertion.claim.subject, &assertion.claim.expected];
        let own = terms(&assertion.text).chain(sides.into_iter().flat_map(terms_of));
        let loss = Loss {
            old,
            names: own.chain(self.gone_names(old)).collect(),
            checks: vec![assertion],
            steps: &[],
            rest: (new.new_text(), &terms_of_test(new)),
        };
        self.removed_definition(old, &assertion.claim.subject)
            .or_else(|| loss.trace_in(self.versions.source(), self.renamed()))
    }

    /// How a message names what went. A name that the source still has was only used in it.
    pub(super) fn show_removed(&self, name: &str) -> String {
        let source = self.versions.source();
        let is_gone = source.dropped(&fold(name)).is_some_and(|dropped| dropped.is_gone);
        match is_gone || source.removed(name) || name.contains(' ') {
            true => format!("`{name}`"),
            false => format!("code that mentions `{name}`"),
        }
    }

    /// The options and the like that a test used and that are gone. Any part of it may have been about them.
    fn gone_names(&self, old: Side<'a>) -> impl Iterator<Item = &'a str> {
        let source = self.versions.source();
        code_lines(old.old_text()).flat_map(terms).filter(|name| {
            source.dropped(&fold(name)).is_some_and(|it| it.is_gone && it.places > 1)
                && pieces(name).len() > 1
        })
    }

    /// Something that the test both names in its title and calls, and of which a part was retired.
    fn retired_subject(&self, old: Side<'a>) -> Option<&'a str> {
        let titles = old.test.suite.iter().chain([&old.test.name]);
        let named: FxHashSet<String> = titles
            .flat_map(|title| {
                terms(title).map(fold).chain(pieces(title)).chain(joined_words(title))
            })
            .collect();
        let own = own_calls(old.test.body()).into_iter();
        let mut called = own.map(|call| fold(call.name())).filter(|name| named.contains(name));
        let source = self.versions.source();
        let retired = called
            .find_map(|name| source.dropped(&name).filter(|it| it.is_retired && !it.has_moved));
        retired.map(|dropped| dropped.spelling.as_str())
    }

    /// A word that sets the test's title apart, and that names something which was removed.
    fn removed_topic(&self, old: Side<'a>) -> Option<&'a str> {
        let source = self.versions.source();
        let others: Vec<_> = old.file.new.tests.iter().map(|test| pieces(&test.name)).collect();
        let is_rare = |word: &&String| {
            !is_common(word)
                && others.iter().filter(|title| title.contains(word)).count() * 5 <= others.len()
        };
        let rest = old.file.new_text.to_lowercase();
        pieces(&old.test.name).iter().filter(is_rare).find_map(|word| {
            (source.deleted_file(word))
                .or_else(|| source.dropped_word(word).filter(|_| !rest.contains(word)))
                .or_else(|| source.removed_topic(word))
        })
    }

    fn removed_definition_in(&self, old: Side, run: &'a Run) -> Option<&'a str> {
        let calls = run.calls.iter().map(|call| &call.expr);
        let subjects =
            run.assertions.iter().flat_map(|one| [&one.claim.subject, &one.claim.expected]);
        calls
            .chain(subjects)
            .chain(run.mocks.iter().map(|mock| &mock.target))
            .find_map(|used| self.removed_definition(old, used))
    }

    fn removed_definition<'e>(&self, old: Side, used: &'e Expr) -> Option<&'e str> {
        let is_still_called = |name: &str| {
            let mut calls = old.file.new.tests.iter().flat_map(|test| &test.body().calls);
            calls.any(|call| call.expr.name() == name)
        };
        let mut removed = self.versions.source().removed_in(used).into_iter();
        removed.find(|name| !is_still_called(name) && !self.renamed().contains(*name))
    }

    /// The names that edited tests swapped for others, which were renamed and not removed.
    fn renamed(&self) -> &FxHashSet<String> {
        self.renamed.get_or_init(|| {
            let calls =
                self.pairs.edited.iter().flat_map(|(old, new)| {
                    old.test.body().calls.iter().zip(&new.test.body().calls)
                });
            let swaps = calls.filter_map(|(old, new)| {
                <[_; 1]>::try_from(differences(&old.expr, &new.expr)).ok()
            });
            let is_name =
                |expr: &Expr| matches!(expr.kind(), Kind::Name | Kind::Import | Kind::Member);
            swaps
                .filter(|[(old, new)]| {
                    is_name(old) && is_name(new) && self.versions.source().has_written(new.name())
                })
                .map(|[(old, _)]| old.name().to_owned())
                .collect()
        })
    }
}
