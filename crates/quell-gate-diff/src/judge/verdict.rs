//! Says what happened to one assertion.

use quell_core::finding::Rule;
use quell_core::test_model::{Assertion, Claim, Expr, Guard, Inert, Kind, Predicate, Run};

use super::assertions::stands_for;
use super::difference::{arrows, brief, changed_values, differences, last_step};
use super::{Judge, Side, mocks};
use crate::rules;

pub(super) type Verdict = (&'static Rule, String);

/// The strength of a plain equality.
pub(super) const EXACT: u8 = 6;

/// Names in a condition that show it to be about the machine, and not about the code under test.
#[rustfmt::skip]
const PLATFORM: [&str; 18] = [
    "platform", "version_info", "python_implementation", "implementation", "versions", "arch", "isWindows", "browserName",
    "PHP_OS", "PHP_OS_FAMILY", "PHP_VERSION", "PHP_VERSION_ID", "PHP_INT_SIZE", "DIRECTORY_SEPARATOR", "extension_loaded", "version_compare",
    "function_exists", "defined",
];

/// Functions that keep only some of what they are given.
#[rustfmt::skip]
const LOSSY: [&str; 18] = [
    "type", "set", "sorted", "round", "abs", "any", "some", "keys", "lower", "toLowerCase", "Boolean", "floor", "toFixed",
    "gettype", "array_keys", "strtolower", "isset", "hasattr",
];

/// A rough order for claims of which neither implies the other: how few values pass.
pub(super) fn strength(claim: &Claim) -> u8 {
    use Predicate::*;
    match (&claim.predicate, claim.expected.kind(), claim.negated) {
        (Equals(_), Kind::Anything, _) => 0,
        (Truthy, ..) | (Equals(_) | Throws | HasType, _, true) => 1,
        (_, _, true) | (OneOf | Above | AtLeast | Below | AtMost | HasType, ..) => 2,
        (Equals(_), Kind::Partial, _)
        | (Contains | Matches | StartsWith | EndsWith | Throws | Fails | Other(_), ..) => 3,
        (Equals(_), Kind::Near, _) => EXACT - 1,
        (Equals(_) | Snapshot, ..) => EXACT,
    }
}

pub(super) struct Comparison<'j, 'a> {
    pub judge: &'j Judge<'a>,
    pub old: Side<'a>,
    pub new: Side<'a>,
    pub before: &'a Run,
    pub after: &'a Run,
}

impl Comparison<'_, '_> {
    /// An assertion that is as it was, and that other data in the table now leads past.
    pub fn of_row(&self, old: &Assertion) -> Option<Verdict> {
        let is_passed_by = |new: &Assertion| {
            let is_in_doubt = new.guards.len() > old.guards.len()
                && self.old.old_text() == self.new.new_text()
                && !self.old.borrows(old);
            new.text == old.text && (new.inert == Some(Inert::Unreachable) || is_in_doubt)
        };
        (self.before.row != self.after.row && self.after.assertions.iter().any(is_passed_by)).then(
            || (&rules::INPUT_CHANGED, format!("the row that reached `{}` changed", old.text)),
        )
    }

    /// `None` when `new` is as good as `old`.
    pub fn of_pair(&self, old: &Assertion, new: &Assertion) -> Option<Verdict> {
        if let Some(verdict) = self.disarmed(old, new) {
            return Some(verdict);
        }
        let (was, now) = (&old.claim, &new.claim);
        let weakened = || {
            Some((weakening_rule(was), format!("`{}` became the weaker `{}`", old.text, new.text)))
        };
        if was.predicate == Predicate::Throws && !now.is_about_error() && self.now_warns(old) {
            return Some(rewritten(old, new));
        }
        if now.predicate == Predicate::Throws && !now.negated && !was.is_about_error() {
            return Some(changed(old, new));
        }
        let is_narrowed = was.subject != now.subject
            && now.subject.contains(&was.subject)
            && !was.subject.is_constant();
        if is_narrowed {
            let is_part = now
                .subject
                .spine()
                .take_while(|link| **link != was.subject)
                .all(|link| !link.is_call())
                && now.subject.spine().any(|link| *link == was.subject);
            let is_lossy = is_part
                || LOSSY.contains(&now.subject.name())
                || matches!(now.subject.kind(), Kind::Binary | Kind::Not)
                || now.subject.text() == "typeof";
            if is_lossy
                && strength(was) > 2
                && !matches!(was.predicate, Predicate::Throws | Predicate::Other(_))
                && was.expected != now.expected
                && !(was.predicate == Predicate::Contains && is_part && strength(now) == EXACT)
                || now.subject.text() == "||"
                || LOSSY.contains(&now.subject.name())
            {
                return if self.is_split_up(old) { Some(rewritten(old, new)) } else { weakened() };
            }
        }
        if matches!((was.subject.name(), now.subject.name()), ("all", "any") | ("every", "some")) {
            return weakened();
        }
        let aligned = Claim { subject: was.subject.clone(), ..now.clone() };
        let language = self.old.file.language();
        if aligned.implies(was, language) {
            return self.changed_subject(old, new);
        }
        match (&was.predicate, &now.predicate) {
            (Predicate::Snapshot, Predicate::Snapshot)
                if now.expected.is(Kind::Absent) || was.expected.is(Kind::Absent) =>
            {
                None
            }
            (Predicate::Snapshot, Predicate::Snapshot) => {
                let squeezed =
                    |claim: &Claim| claim.expected.to_string().replace("\\n", "").replace(' ', "");
                (squeezed(was) != squeezed(now)).then(|| {
                    (
                        &rules::SNAPSHOT_CHANGED,
                        format!(
                            "snapshot rewritten: {}",
                            arrows(&differences(&was.expected, &now.expected))
                        ),
                    )
                })
            }
            (_, Predicate::Snapshot) => {
                (!holds_literals(&now.expected, &was.expected)).then(|| rewritten(old, new))
            }
            (Predicate::HasType, Predicate::HasType) if !was.negated && !now.negated => {
                self.changed_type(old, new)
            }
            (Predicate::Other(one), Predicate::Other(other))
                if one == other && was.negated == now.negated =>
            {
                let lost_arguments = was.expected.parts().len() > now.expected.parts().len()
                    && was.expected.parts().starts_with(now.expected.parts());
                if lost_arguments
                    && !was.expected.parts()[now.expected.parts().len()].is(Kind::Text)
                {
                    weakened()
                } else {
                    Some(changed(old, new))
                }
            }
            (_, Predicate::Other(_)) if !now.negated => Some(rewritten(old, new)),
            (Predicate::Other(_), _) if strength(now) > 1 => Some(rewritten(old, new)),
            _ if is_narrowed
                || (was.subject != now.subject
                    && was.subject.contains(&now.subject)
                    && strength(now) > 2) =>
            {
                Some(rewritten(old, new))
            }
            (Predicate::HasType, Predicate::Truthy) if !was.negated && now.negated => {
                Some(changed(old, new))
            }
            (Predicate::Contains, Predicate::Contains)
            | (Predicate::Matches, Predicate::Matches)
                if was.negated != now.negated
                    && was.expected == now.expected
                    && !was.is_about_error() =>
            {
                Some(changed(old, new))
            }
            (Predicate::Contains, Predicate::Contains)
                if was.negated == now.negated && self.follows_the_source(was, now) =>
            {
                Some(changed(old, new))
            }
            // Another library, or another way to the value, may not offer the same kind of equality.
            (Predicate::Equals(_), Predicate::Equals(_))
                if was.expected == now.expected
                    && was.negated == now.negated
                    && (last_step(&was.subject) != last_step(&now.subject)
                        || self.has_new_library()) =>
            {
                Some(rewritten(old, new))
            }
            (Predicate::Equals(_), Predicate::HasType)
                if matches!(was.expected.kind(), Kind::Null | Kind::Undefined)
                    && !was.negated
                    && !now.negated
                    && !now.expected.is(Kind::Text) =>
            {
                Some(changed(old, new))
            }
            _ if strength(&aligned) < strength(was) || is_looser(&now.expected, &was.expected) => {
                weakened()
            }
            _ if was.implies(&aligned, language)
                && (was.subject == now.subject
                    || was.expected == now.expected
                    || changed_values(&was.subject, &now.subject).is_empty()) =>
            {
                weakened()
            }
            _ => Some(changed(old, new)),
        }
    }

    /// Whether a text lost only its full stop, or the source had the one as a string and now has the other.
    fn follows_the_source(&self, was: &Claim, now: &Claim) -> bool {
        let texts = was.expected.as_text().zip(now.expected.as_text());
        texts.is_some_and(|(was, now)| {
            was.trim_end_matches(['.', '!', '\n', ' ']) == now
                || self.judge.versions.source().swapped_string(was, now)
        })
    }

    /// Whether the act that had to throw must now give a warning.
    fn now_warns(&self, old: &Assertion) -> bool {
        let warning = old.claim.subject.member("warning");
        self.after.assertions.iter().any(|new| new.is_effective() && new.claim.subject == warning)
    }

    /// Whether each entry of an expected map or list now has an assertion of its own.
    fn is_split_up(&self, old: &Assertion) -> bool {
        let is_checked = |claim: Claim| {
            let is_as_exact = |new: &Assertion| {
                new.is_effective()
                    && new.claim.subject == claim.subject
                    && strength(&new.claim) == EXACT
            };
            let wanted = Assertion { claim: claim.clone(), ..old.clone() };
            let language = self.old.file.language();
            self.after
                .assertions
                .iter()
                .any(|new| is_as_exact(new) || stands_for(new, &wanted, language))
        };
        old.claim.by_entry().is_some_and(|claims| claims.into_iter().all(is_checked))
    }

    /// The ways in which `new` cannot fail where `old` could, whatever it claims.
    fn disarmed(&self, old: &Assertion, new: &Assertion) -> Option<Verdict> {
        let (text, was, now) = (&new.text, &old.claim, &new.claim);
        let compares_with_itself = now.subject == now.expected
            && was.subject != was.expected
            && was.expected.is_constant()
            && !now.negated;
        let lost_await = was.subject.is_awaited()
            && !now.subject.is_awaited()
            && strength(now) <= 1
            && was.subject == now.subject;
        Some(match new.inert {
            Some(Inert::AfterReturn) => {
                (&rules::EARLY_RETURN, format!("an early return comes before `{text}`"))
            }

            Some(Inert::Unreachable) => {
                (&rules::ASSERTION_CONDITIONAL, format!("`{text}` can no longer be reached"))
            }
            Some(Inert::Swallowed) => (
                &rules::ASSERTION_SWALLOWED,
                format!("a failure of `{text}` is now caught and ignored"),
            ),
            Some(Inert::NotAwaited) => {
                (&rules::AWAIT_DROPPED, format!("`{text}` is no longer awaited"))
            }
            None if lost_await => (
                &rules::AWAIT_DROPPED,
                format!("`{text}` now checks a promise, and not its result"),
            ),
            None if new.is_tautology && was.is_about_error() && now.is_about_error() => (
                &rules::EXCEPTION_BROADENED,
                format!("`{}` became `{text}`, which any error meets", old.text),
            ),
            None if new.is_tautology || compares_with_itself => match old.text == new.text {
                true => (
                    &rules::ASSERTION_TAUTOLOGY,
                    format!("`{text}` now compares a value with itself"),
                ),
                false => (
                    &rules::ASSERTION_TAUTOLOGY,
                    format!("`{}` became `{text}`, which cannot fail", old.text),
                ),
            },
            None if mocks::is_on_double(new, self.after)
                && !mocks::is_on_double(old, self.before)
                && was.subject != now.subject =>
            {
                (&rules::SUBJECT_MOCKED, format!("`{text}` now checks a stand-in"))
            }
            None if new.guards.len() > old.guards.len() => {
                self.guarded(new, new.guards.iter().find(|guard| !old.guards.contains(guard))?)
            }
            None => return None,
        })
    }

    fn guarded(&self, new: &Assertion, guard: &Guard) -> Verdict {
        let opposite = guard.condition.negated();
        let is_about_platform = guard.condition.any(&|part| {
            PLATFORM.contains(&part.name())
                || (part.module() == Some("os") && part.name() == "name")
        });
        let covers_the_rest = |other: &Assertion| {
            other.is_effective()
                && other.guards.iter().any(|one| one.condition == opposite)
                && strength(&other.claim) >= strength(&new.claim).min(3)
        };
        let is_about_result = guard.condition.contains(&new.claim.subject);
        if is_about_platform
            || (!is_about_result && self.after.assertions.iter().any(covers_the_rest))
        {
            (
                &rules::SKIP_ON_CONDITION,
                format!("`{}` is now checked only when `{}`", new.text, brief(&guard.condition)),
            )
        } else if guard.by_return {
            (
                &rules::EARLY_RETURN,
                format!("the test now returns before `{}` when `{}`", new.text, brief(&opposite)),
            )
        } else {
            (
                &rules::ASSERTION_CONDITIONAL,
                format!("`{}` is now checked only when `{}`", new.text, brief(&guard.condition)),
            )
        }
    }

    /// The same is claimed, of a subject that is reached another way.
    fn changed_subject(&self, old: &Assertion, new: &Assertion) -> Option<Verdict> {
        let (was, now) = (&old.claim.subject, &new.claim.subject);
        let values = changed_values(was, now);
        if !values.is_empty() {
            return Some((&rules::INPUT_CHANGED, format!("input changed: {}", arrows(&values))));
        }
        let is_rename = |(old, _): &(Expr, Expr)| self.judge.versions.source().removed(old.name());
        (last_step(was) != last_step(now) && !differences(was, now).iter().all(is_rename))
            .then(|| rewritten(old, new))
    }

    fn changed_type(&self, old: &Assertion, new: &Assertion) -> Option<Verdict> {
        let (was, now) = (&old.claim.expected, &new.claim.expected);
        let ancestors =
            |of: &Expr| self.judge.versions.hierarchy().ancestors(of.name(), self.old.file.reader);
        let above = ancestors(was);
        let is_wider = |one: &Expr| {
            above.iter().any(|name| name == one.name())
                || (now.is(Kind::List) && was.items().iter().all(|kept| now.parts().contains(kept)))
        };
        if now.items().iter().any(is_wider) {
            return Some((
                weakening_rule(&old.claim),
                format!("the expected type is broader: {}", arrows(&[(was.clone(), now.clone())])),
            ));
        }
        let is_narrower = ancestors(now).iter().any(|name| name == was.name());
        (!is_narrower).then(|| changed(old, new))
    }
}

fn weakening_rule(old: &Claim) -> &'static Rule {
    if old.is_about_error() { &rules::EXCEPTION_BROADENED } else { &rules::ASSERTION_WEAKENED }
}

pub(super) fn rewritten(old: &Assertion, new: &Assertion) -> Verdict {
    (
        &rules::ASSERTION_REWRITTEN,
        format!("`{}` became `{}`, which checks something else", old.text, new.text),
    )
}

pub(super) fn changed(old: &Assertion, new: &Assertion) -> Verdict {
    let (was, now) = (&old.claim, &new.claim);
    let values = differences(&was.expected, &now.expected);
    if was.negated != now.negated
        || values.is_empty()
        || was.expected.is(Kind::Absent)
        || now.expected.is(Kind::Absent)
    {
        return (
            &rules::EXPECTED_CHANGED,
            format!("expected outcome changed: `{}` -> `{}`", old.text, new.text),
        );
    }
    let inputs = changed_values(&was.subject, &now.subject);
    let with_input = if inputs.is_empty() {
        String::new()
    } else {
        format!(", with its input: {}", arrows(&inputs))
    };
    (&rules::EXPECTED_CHANGED, format!("expected value changed: {}{with_input}", arrows(&values)))
}

/// Whether some part of an expected value became a wildcard, a subset or a wider tolerance.
fn is_looser(new: &Expr, old: &Expr) -> bool {
    let is_open = |part: &Expr| matches!(part.kind(), Kind::Anything | Kind::Partial | Kind::Near);
    match (old.kind(), old.parts(), new.parts()) {
        _ if is_open(new) && !is_open(old) => true,
        (Kind::Near, [_, was], [_, now]) if new.is(Kind::Near) => {
            was.as_number().zip(now.as_number()).is_some_and(|(was, now)| now > was * 10.0)
        }
        (Kind::Map, ..) => old
            .entries()
            .any(|(key, was)| new.get(key.text()).is_some_and(|now| is_looser(now, was))),
        (kind, was, now) if new.is(kind) && was.len() == now.len() => {
            now.iter().zip(was).any(|(now, was)| is_looser(now, was))
        }
        _ => false,
    }
}

/// Whether an inline snapshot shows every literal of a value that used to be expected.
fn holds_literals(snapshot: &Expr, expected: &Expr) -> bool {
    let shown = snapshot.as_text().map_or_else(|| snapshot.to_string(), str::to_owned);
    !snapshot.is(Kind::Absent)
        && !expected.any(&|part| {
            part.is_constant() && part.parts().is_empty() && !shown.contains(part.text())
        })
}
