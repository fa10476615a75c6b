//! The middle tier of Act: calls on production code, less those that arrange or probe.

use quell_core::test_model::{Call, Expr, Kind, Predicate};

use super::{Act, ActKind, Anatomy, Owner, laravel, words};

/// First words of static methods that only make an object.
const MAKERS: [&str; 9] =
    ["make", "of", "from", "create", "new", "for", "get", "instance", "builder"];

#[derive(Clone, Copy)]
struct Candidate<'a> {
    position: usize,
    call: &'a Call,
    /// Made for its effect: nothing uses its result.
    is_effect: bool,
}

impl Candidate<'_> {
    fn expr(&self) -> &Expr {
        &self.call.expr
    }

    fn writes(&self) -> bool {
        self.is_effect
            || (words::starts_with(self.expr().name(), words::WRITE_VERBS) && !self.is_maker())
    }

    fn is_static(&self) -> bool {
        self.expr().receiver().is_none_or(|receiver| receiver.is(Kind::Import))
    }

    fn is_maker(&self) -> bool {
        self.is_static()
            && self.expr().receiver().is_some()
            && words::starts_with(self.expr().name(), &MAKERS)
    }

    fn feeds(&self, other: &Candidate) -> bool {
        other.expr() != self.expr() && other.expr().contains(self.expr())
    }
}

/// Keeps the candidates that pass `test`, unless none does.
fn prefer<'a>(
    candidates: &mut Vec<Candidate<'a>>,
    test: impl Fn(&Candidate<'a>, &[Candidate<'a>]) -> bool,
) {
    let kept: Vec<_> = candidates.iter().filter(|it| test(it, candidates)).copied().collect();
    if !kept.is_empty() {
        *candidates = kept;
    }
}

impl<'a> Anatomy<'a> {
    pub(super) fn primary_calls(&self) -> Vec<Act> {
        /// Comparing each with each must stay cheap in a very long test.
        const MAX_CANDIDATES: usize = 200;
        let own = self.distinct_calls().filter(|(_, call)| self.is_production_call(&call.expr));
        let candidate = |(position, call): (usize, &'a Call)| {
            let is_used = self.is_asserted(&call.expr)
                || self.run.calls[position + 1..]
                    .iter()
                    .any(|it| it.expr != call.expr && it.expr.contains(&call.expr));
            // `$result->each(fn ..)` only looks.
            let only_looks = call.expr.receiver().is_some_and(|it| {
                it.spine().any(|link| link.is(Kind::Call) && self.is_production_call(link))
            }) && laravel::is_eloquent_read(call.expr.name());
            Candidate { position, call, is_effect: call.is_statement && !is_used && !only_looks }
        };
        let mut candidates: Vec<_> = own.take(MAX_CANDIDATES).map(candidate).collect();
        if !self.keep_those_that_throw(&mut candidates) {
            self.drop_arrangement(&mut candidates);
            self.drop_probes(&mut candidates);
        }
        prefer(&mut candidates, |it, all| !all.iter().any(|other| it.feeds(other)));
        let acts = candidates.iter().map(|it| Act::new(ActKind::Call, it.position, it.call));
        let acts: Vec<Act> = acts.collect();
        if acts.is_empty() { self.call_handed_to_assertion().into_iter().collect() } else { acts }
    }

    pub fn is_production_call(&self, call: &Expr) -> bool {
        call.is(Kind::Call)
            && !self.is_construction(call)
            && (self.site.owner(call) == Owner::Production
                || self.is_on_model(call)
                || self.is_on_partial_double(call))
            && laravel::resolved_class(call).is_none()
            && !laravel::is_factory_call(call)
            && !self.is_double_setup(call)
            && !self.is_inherited_from_eloquent(call)
            && !(self.site.is_laravel && laravel::reads_property(call))
    }

    pub(super) fn is_on_model(&self, expr: &Expr) -> bool {
        let class = self.site.source(expr);
        self.site.is_laravel
            && (laravel::comes_from_factory(expr)
                || (class.is(Kind::Import)
                    && self.site.owner(class) == Owner::Production
                    && self.site.application.is_model(class)))
    }

    /// A method that every model has, or a relation that is named only in order to write to it.
    fn is_inherited_from_eloquent(&self, call: &Expr) -> bool {
        let is_written_to = || {
            let mut later = self.run.calls.iter().map(|it| &it.expr);
            call.arguments().is_empty()
                && later
                    .any(|it| it.receiver() == Some(call) && laravel::is_eloquent_write(it.name()))
        };
        self.is_on_model(call)
            && (laravel::is_eloquent_write(call.name())
                || laravel::is_eloquent_read(call.name())
                || is_written_to())
    }

    /// When a test says what throws, that is its Act, and what came before the expectation arranges it.
    fn keep_those_that_throw(&self, candidates: &mut Vec<Candidate<'a>>) -> bool {
        let expectations =
            || self.checks().filter(|check| check.claim.predicate == Predicate::Throws);
        let throws =
            |it: &Candidate| expectations().any(|check| check.claim.subject.contains(it.expr()));
        let Some(last) = candidates.iter().rfind(|it| throws(it)).map(|it| it.position) else {
            if expectations().any(|check| {
                check.claim.subject.is_call()
                    && self.site.owner(&check.claim.subject) == Owner::Production
            }) {
                candidates.clear();
            }
            return false;
        };
        let is_expected = |it: &Candidate| {
            it.is_effect
                && expectations().any(|check| (check.calls_before..last).contains(&it.position))
        };
        candidates.retain(|it| throws(it) || is_expected(it));
        self.drop_arrangement(candidates);
        true
    }

    fn drop_arrangement(&self, candidates: &mut Vec<Candidate<'a>>) {
        prefer(candidates, |it, _| {
            !it.call
                .origin
                .helper
                .as_deref()
                .is_some_and(|name| words::starts_with(name, words::SETUP_VERBS))
        });
        prefer(candidates, |it, _| !it.call.origin.in_callback || self.is_asserted(it.expr()));
        // What only goes into making another object, or into an expected value.
        prefer(candidates, |it, _| {
            let is_input = |other: &Call| {
                other.expr.arguments().iter().any(|argument| argument.contains(it.expr()))
                    && (other.expr.is(Kind::New) || laravel::is_factory_call(&other.expr))
            };
            !self.run.calls.iter().any(is_input)
        });
        let class_of = |it: &Candidate| self.site.source(it.expr()).name().to_owned();

        let is_service = |it: &Candidate| !it.is_static() && !self.is_on_model(it.expr());
        let named = candidates.iter().rfind(|it| class_of(it) == self.site.subject());
        let last_named = named.map_or(0, |it| it.position);
        let subject = named
            .or_else(|| {
                candidates.iter().rfind(|it| {
                    is_service(it)
                        && !it.expr().receiver().is_some_and(|receiver| {
                            receiver.is(Kind::Call) && laravel::resolved_class(receiver).is_none()
                        })
                })
            })
            .map(class_of);
        prefer(candidates, |it, _| {
            subject.as_ref().is_none_or(|subject| class_of(it) == *subject)
                || (is_service(it)
                    && it.position >= last_named
                    && (it.is_effect || it.call.bound_to.is_some() && self.is_asserted(it.expr())))
        });
        prefer(candidates, |it, all| {
            let prepares = |other: &Candidate| {
                other.position > it.position && other.expr().name() != it.expr().name()
            };
            let is_only_write = all.iter().filter(|other| other.writes()).count() == 1
                && !words::starts_with(it.expr().name(), &["set", "with", "freeze"]);
            !(it.is_effect
                && words::starts_with(it.expr().name(), words::SETUP_VERBS)
                && !is_only_write
                && all.iter().any(prepares))
        });
    }

    fn drop_probes(&self, candidates: &mut Vec<Candidate<'a>>) {
        // A read of what another call returned.
        prefer(candidates, |it, all| {
            it.is_effect
                || !all.iter().any(|inner| {
                    !inner.is_maker() && it.expr().spine().skip(1).any(|link| link == inner.expr())
                })
        });
        let writes: Vec<_> = candidates.iter().filter(|it| it.writes()).copied().collect();
        let is_result = |it: &Candidate| {
            let follows = |write: &Candidate| write.is_effect && write.position < it.position;
            let is_elsewhere =
                |write: &Candidate| self.site.source(write.expr()) != self.site.source(it.expr());
            self.is_kept(it.expr())
                && !it.is_effect
                && self.is_asserted(it.expr())
                && writes.iter().all(follows)
                && (writes.len() > 1 || writes.iter().all(is_elsewhere))
        };
        if !writes.is_empty() && !candidates.iter().any(is_result) {
            *candidates = writes;
            return;
        }
        candidates.retain(|it| !it.is_effect);
        prefer(candidates, |it, _| self.is_asserted(it.expr()));
        prefer(candidates, |it, all| !all.iter().any(|other| it.feeds(other)));
        // Getters show several sides of one result.
        let is_getter = |it: &Candidate| {
            it.expr().arguments().is_empty() && !it.is_static() && it.call.bound_to.is_none()
        };
        prefer(candidates, |it, _| !is_getter(it));
        prefer(candidates, |it, all| {
            let repeats = |earlier: &Candidate| {
                earlier.expr() == it.expr()
                    || (is_getter(it) && earlier.expr().receiver() == it.expr().receiver())
            };
            !all.iter().any(|earlier| earlier.position < it.position && repeats(earlier))
        });
    }

    /// The call in `assertRaises(Error, charge, 0)`, which the test does not make itself.
    fn call_handed_to_assertion(&self) -> Option<Act> {
        let check = self.checks().find(|check| {
            check.claim.predicate == Predicate::Throws
                && self.is_production_call(&check.claim.subject)
        })?;
        let (expr, origin) = (check.claim.subject.clone(), check.origin.clone());
        Some(Act { kind: ActKind::Call, expr, done: check.calls_before, origin, request: None })
    }
}
