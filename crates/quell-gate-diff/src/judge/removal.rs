//! Tells whether the code that a lost test, row or assertion tested was removed too.

use quell_core::test_model::{Assertion, Call, Expr, Kind, Run};
use rustc_hash::FxHashSet;

use super::difference::differences;
use super::mocks::is_about_calls;
use super::{Judge, Side};
use crate::source::terms::{code_lines, fold, joined_words, pieces, terms};
use crate::source::{Dropped, subject_of};

/// The fewest letters of a name that is taken to mean something.
const MIN_LETTERS: usize = 4;

/// The fewest characters of a phrase that is taken to mean something.
const MIN_PHRASE: usize = 8;

/// Something that the tests lost.
struct Loss<'a, 'r> {
    old: Side<'a>,
    /// The names that it used.
    names: Vec<&'r str>,
    checks: Vec<&'a Assertion>,
    /// What else it did.
    steps: &'a [Call],
    /// The code that remains around it, and the folded names in that.
    rest: (&'a str, &'r FxHashSet<String>),
}

impl<'a> Judge<'a> {
    /// The name of the code that went with a deleted test.
    pub(super) fn removed_with_test(&self, old: Side<'a>) -> Option<&'a str> {
        let (run, source) = (old.test.body(), self.versions.source());
        let namesake = || source.deleted_namesake(old.file.path).filter(|_| old.file.is_deleted);
        self.removed_definition_in(old, run)
            .or_else(namesake)
            .or_else(|| self.retired_subject(old))
            .or_else(|| {
                let titles = old.test.suite.iter().chain([&old.test.name]);
                let joined: Vec<String> = titles.flat_map(|title| joined_words(title)).collect();
                let written = code_lines(old.old_text()).flat_map(terms).chain(terms_of_run(run));
                self.dropped_with(&Loss {
                    old,
                    names: written.chain(joined.iter().map(String::as_str)).collect(),
                    checks: run.assertions.iter().filter(|one| !one.origin.in_setup).collect(),
                    steps: &run.calls,
                    rest: (&old.file.new_text, old.file.new_terms()),
                })
                .or_else(|| {
                    let rest = old.file.new_text.to_lowercase();
                    let title = pieces(&old.test.name);
                    let mut own = title.iter().filter(|word| word.len() > MIN_LETTERS);
                    own.find_map(|word| {
                        source
                            .deleted_file(word)
                            .or_else(|| source.dropped_word(word).filter(|_| !rest.contains(word)))
                    })
                })
            })
    }

    pub(super) fn removed_with_row(
        &self,
        old: Side<'a>,
        new: Side<'a>,
        run: &'a Run,
    ) -> Option<&'a str> {
        self.removed_definition_in(old, run).or_else(|| {
            self.dropped_with(&Loss {
                old,
                names: run.row.iter().flat_map(terms_of).collect(),
                checks: run.assertions.iter().filter(|one| one.is_effective()).collect(),
                steps: &[],
                rest: (new.new_text(), &terms_of_test(new)),
            })
        })
    }

    pub(super) fn removed_with_assertion(
        &self,
        old: Side<'a>,
        new: Side<'a>,
        assertion: &'a Assertion,
    ) -> Option<&'a str> {
        self.removed_definition(old, &assertion.claim.subject).or_else(|| {
            let sides = [&assertion.claim.subject, &assertion.claim.expected];
            // It may have been about an option that the test no longer passes.
            let is_gone = |name: &&str| {
                pieces(name).len() > 1
                    && self
                        .versions
                        .source()
                        .dropped(&fold(name))
                        .is_some_and(|it| it.is_gone && it.places > 1)
            };
            self.dropped_with(&Loss {
                old,
                names: terms(&assertion.text)
                    .chain(sides.into_iter().flat_map(terms_of))
                    .chain(code_lines(old.old_text()).flat_map(terms).filter(is_gone))
                    .collect(),
                checks: vec![assertion],
                steps: &[],
                rest: (new.new_text(), &terms_of_test(new)),
            })
        })
    }

    /// Something that the test both names in its title and calls, and of which a part was retired.
    fn retired_subject(&self, old: Side<'a>) -> Option<&'a str> {
        let titles = || old.test.suite.iter().chain([&old.test.name]);
        let named: FxHashSet<String> = titles()
            .flat_map(|title| {
                terms(title).map(fold).chain(pieces(title)).chain(joined_words(title))
            })
            .collect();
        let own = old.test.body().calls.iter().filter(|call| !call.origin.in_setup);
        let mut called = own.map(|call| fold(call.expr.name())).filter(|name| named.contains(name));
        let source = self.versions.source();
        let retired = called
            .find_map(|name| source.dropped(&name).filter(|it| it.is_retired && !it.has_moved));
        retired.map(|dropped| dropped.spelling.as_str())
    }

    /// The most telling name or phrase that the source dropped and the remaining tests do not use.
    fn dropped_with(&self, loss: &Loss<'a, '_>) -> Option<&'a str> {
        let source = self.versions.source();
        // Taking out a guard must not excuse deleting its test, so there one place is not enough.
        let expects_error = loss.checks.iter().any(|one| one.claim.is_about_error());
        let subject = subject_of(loss.old.file.path);
        let watched: Vec<&str> = (loss.checks.iter().filter(|one| is_about_calls(one)))
            .flat_map(|one| terms_of(&one.claim.subject))
            .filter(|name| !matches!(*name, "calls" | "last"))
            .collect();
        let options: Vec<&str> =
            loss.checks.iter().flat_map(|one| options_of(&one.claim.subject)).collect();
        let fields: Vec<&str> = loss.checks.iter().map(|one| one.claim.subject.name()).collect();
        let is_telling = |name: &str, dropped: &Dropped| {
            let is_compound = pieces(name).len() > 1 || pieces(&dropped.spelling).len() > 1;
            let is_lost = !dropped.has_moved;
            let has_left = match is_lost {
                true => !dropped.left_files.is_empty(),
                false => {
                    dropped.left_files.contains(&subject) && !source.defines(&dropped.spelling)
                }
            };
            match () {
                _ if self.renamed().contains(&dropped.spelling) => false,
                _ if source.removed(&dropped.spelling) && dropped.is_gone => true,
                _ if watched.contains(&name) && (is_lost || has_left) => true,
                _ if !is_compound && !expects_error && is_lost && has_left => {
                    match dropped.places {
                        0 | 1 => dropped.is_gone && options.contains(&name),
                        _ => {
                            dropped.is_gone
                                || dropped.left_files.contains(&subject)
                                    && (options.contains(&name) || fields.contains(&name))
                        }
                    }
                }
                _ if !is_compound => dropped.is_gone && dropped.places > 1,
                _ if has_left => !expects_error || dropped.places > 1,
                _ => is_lost && dropped.places > 2,
            }
        };
        let names = loss.names.iter().filter_map(|name| {
            let term = Some(fold(name))
                .filter(|term| term.len() >= MIN_LETTERS || watched.contains(name))?;
            let dropped = source.dropped(&term).filter(|_| !loss.rest.1.contains(&term))?;
            is_telling(name, dropped).then_some(dropped)
        });
        let best = names.max_by_key(|dropped| (dropped.is_gone, dropped.spelling.len()));
        best.map(|dropped| dropped.spelling.as_str()).or_else(|| {
            let sides =
                loss.checks.iter().flat_map(|one| [&one.claim.subject, &one.claim.expected]);
            let used = sides.chain(loss.steps.iter().map(|call| &call.expr));
            used.filter(|_| !expects_error).flat_map(phrases_of).find(|phrase| {
                !loss.rest.0.contains(phrase)
                    && loss.old.old_text().contains(phrase)
                    && source.dropped_phrase(phrase)
            })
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

fn terms_of(expr: &Expr) -> Vec<&str> {
    let mut found = Vec::new();
    expr.walk(&mut |part| match part.kind() {
        Kind::Name | Kind::Import | Kind::Member => found.extend(terms(part.name())),
        Kind::Named | Kind::Text => found.extend(terms(part.text())),
        _ => {}
    });
    found
}

/// The keywords and keys of what is passed in.
fn options_of(expr: &Expr) -> Vec<&str> {
    let mut found = Vec::new();
    expr.walk(&mut |part| {
        for argument in part.arguments() {
            found.extend(argument.is(Kind::Named).then(|| argument.text()));
            found.extend(argument.entries().filter_map(|(key, _)| key.as_text()));
        }
    });
    found
}

fn phrases_of(expr: &Expr) -> Vec<&str> {
    let mut found = Vec::new();
    expr.walk(&mut |part| found.extend(part.as_text()));
    found.retain(|text| text.len() >= MIN_PHRASE && text.contains([' ', '/']));
    found
}

/// The terms of what the test itself does and checks, helpers included.
fn terms_of_run(run: &Run) -> impl Iterator<Item = &str> {
    let calls = run.calls.iter().filter(|call| !call.origin.in_setup).map(|call| &call.expr);
    let checks = run.assertions.iter().filter(|one| !one.origin.in_setup);
    calls.chain(checks.flat_map(|one| [&one.claim.subject, &one.claim.expected])).flat_map(terms_of)
}

fn terms_of_test(new: Side) -> FxHashSet<String> {
    let written = code_lines(new.new_text()).flat_map(terms);
    written.chain(terms_of_run(new.test.body())).map(fold).collect()
}
