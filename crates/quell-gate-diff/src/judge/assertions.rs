//! Finds, for each old assertion, the new one that does its work or that it became.

use std::cmp::Reverse;

use quell_core::LanguageId;
use quell_core::finding::Severity;
use quell_core::test_model::{Assertion, Claim, Expr, Inert, Kind, Predicate, Run};

use super::difference::{last_step, shape};
use super::verdict::{Comparison, Verdict, strength};
use super::{Found, Judge, Side};
use crate::rules;
use crate::source::terms::fold;
use crate::versions::FilePair;

/// The words that show a helper's `throw` to be an assertion.
const CHECKING_WORDS: [&str; 9] =
    ["assert", "expect", "check", "verif", "ensure", "valid", "should", "must", "equal"];

/// Whether `new` fails a test wherever `old` would have.
pub(super) fn stands_for(new: &Assertion, old: &Assertion, language: LanguageId) -> bool {
    is_as_sure(new, old) && new.claim.implies(&old.claim, language)
}

fn is_as_sure(new: &Assertion, old: &Assertion) -> bool {
    let keeps_waiting = !old.claim.subject.is_awaited()
        || new.claim.subject.is_awaited()
        || strength(&new.claim) > 1;
    new.is_effective() && new.guards.len() <= old.guards.len() && keeps_waiting
}

impl<'a> Judge<'a> {
    pub(super) fn edited_assertions(
        &self,
        old: Side<'a>,
        new: Side<'a>,
        before: &'a Run,
        after: &'a Run,
    ) -> Vec<Found> {
        let (lost, spare) = self.unmatched(old, new, before, after);
        let comparison = Comparison { judge: self, old, new, before, after };
        let partners = partners(&lost, &spare);
        let mut unclaimed: Vec<&Assertion> = (0..spare.len())
            .filter(|at| !partners.contains(&Some(*at)))
            .map(|at| spare[at])
            .collect();
        let mut found: Vec<(&Assertion, Found)> = Vec::new();
        for (&assertion, partner) in lost.iter().zip(partners) {
            // In a test that was written anew, a filler need not be what this assertion became.
            let partner = partner.map(|at| spare[at]).filter(|new| {
                !new.is_tautology || new.text == assertion.text || !comparison.is_written_anew()
            });
            let verdict = match partner {
                _ if let Some(verdict) = comparison.of_row(assertion) => Some(verdict),
                _ if let Some(verdict) =
                    comparison.of_error_that_became_a_value(assertion, &spare) =>
                {
                    Some(verdict)
                }
                Some(partner) => comparison.of_pair(assertion, partner),
                None => comparison.of_lost(assertion, &spare, &mut unclaimed),
            };
            let Some(verdict) = verdict else { continue };
            let one = self.report(old, new, assertion, partner, verdict);
            // One line of source gives one finding. That an act no longer throws says all there is about its error.
            let is_same = |known: &Assertion| {
                known.origin.place == assertion.origin.place
                    && known.origin.test_line == assertion.origin.test_line
            };
            let follows = |known: &Assertion| {
                known.claim.predicate == Predicate::Throws
                    && assertion
                        .claim
                        .subject
                        .spine()
                        .any(|link| *link == known.claim.subject.wrapped(Kind::Thrown))
            };
            match found.iter_mut().find(|(known, _)| is_same(known) || follows(known)) {
                Some((known, earlier))
                    if one.finding.severity < earlier.finding.severity
                        && !(follows(known) && one.finding.rule == &rules::ASSERTION_REMOVED) =>
                {
                    *earlier = one
                }
                Some(_) => {}
                None => found.push((assertion, one)),
            }
        }
        let mut found: Vec<Found> = found.into_iter().map(|(_, one)| one).collect();
        // One cause, such as an early return, is told once.
        let has_one_cause = |one: &Found| {
            [&rules::EARLY_RETURN, &rules::SKIP_ON_CONDITION].contains(&one.finding.rule)
        };
        found.dedup_by(|later, first| {
            has_one_cause(first) && first.finding.rule == later.finding.rule
        });
        found
    }

    /// The old assertions that nothing implies, and the new ones that repeat no old one.
    fn unmatched(
        &self,
        old: Side,
        new: Side,
        before: &'a Run,
        after: &'a Run,
    ) -> (Vec<&'a Assertion>, Vec<&'a Assertion>) {
        let language = old.file.language();
        let mut spare: Vec<&Assertion> = after.assertions.iter().collect();
        let (mut kept, mut lost): (Vec<&Assertion>, Vec<&Assertion>) = (Vec::new(), Vec::new());
        for assertion in &before.assertions {
            let is_twin = |new: &&Assertion| {
                let (was, now) = (&assertion.claim, &new.claim);
                match assertion.is_effective() {
                    true => now == was && is_as_sure(new, assertion),
                    false => {
                        !new.is_effective()
                            && (now.subject == was.subject || now.expected == was.expected)
                    }
                }
            };
            match spare.iter().position(is_twin) {
                Some(at) => kept.push(spare.remove(at)),
                None if assertion.is_effective()
                    && !self.is_left_behind(old, assertion)
                    && !is_plumbing(old, assertion) =>
                {
                    lost.push(assertion)
                }
                None => {}
            }
        }
        let is_new_row = |run: &Run| {
            new.test.runs.as_ptr_range().contains(&std::ptr::from_ref(run))
                && !old.test.runs.iter().any(|known| known.row == run.row)
        };
        lost.retain(|assertion| {
            // The same words at another point of the test are about another state.
            let is_repeated = |other: &Assertion| {
                other.claim == assertion.claim
                    && other.calls_before != assertion.calls_before
                    && other.origin.place != assertion.origin.place
            };
            let needs_its_own =
                before.assertions.iter().any(is_repeated) && !assertion.origin.in_setup;
            let is_implied = |claim: &Claim| {
                let wanted = Assertion { claim: claim.clone(), ..(*assertion).clone() };
                let kept =
                    kept.iter().filter(|new| !(needs_its_own && new.claim == assertion.claim));
                spare.iter().chain(kept).any(|new| stands_for(new, &wanted, language))
            };
            let by_entry = || {
                assertion.claim.expected.is(Kind::Partial)
                    && assertion
                        .claim
                        .by_entry()
                        .is_some_and(|claims| claims.iter().all(is_implied))
            };
            let has_moved = || {
                self.pool
                    .find(assertion, language)
                    .filter(|entry| !std::ptr::eq(entry.run, after))
                    .filter(|entry| entry.is_gained || is_new_row(entry.run))
                    .any(|entry| entry.follows_the_same_steps(assertion, before))
            };
            !is_implied(&assertion.claim) && !by_entry() && !has_moved()
        });
        (lost, spare)
    }

    /// Whether it belongs to a hook in another file, which is as it was and only no longer applies.
    fn is_left_behind(&self, old: Side, assertion: &Assertion) -> bool {
        let home = &*assertion.origin.place.file;
        let is_edited = |file: &FilePair| {
            file.path == home
                && !file.new_text.contains(
                    file.old_text.get(assertion.origin.place.span.range()).unwrap_or_default(),
                )
        };
        assertion.origin.in_setup && home != old.file.path && !self.files.iter().any(is_edited)
    }

    fn report(
        &self,
        old: Side,
        new: Side,
        assertion: &Assertion,
        partner: Option<&Assertion>,
        (rule, message): Verdict,
    ) -> Found {
        let is_borrowed = old.borrows(assertion);
        let helper = assertion.origin.helper.as_deref().unwrap_or_default();
        let defining = self
            .files
            .iter()
            .find(|file| *file.path == *assertion.origin.place.file)
            .filter(|_| is_borrowed);
        let edited = defining.and_then(|file| {
            let now = file.new.helpers.iter().find(|known| known.name == helper)?;
            let is_edited = !file.old_text.contains(file.new_text.get(now.place.span.range())?);
            is_edited.then_some(now)
        });
        let line = partner.map_or(new.line(), |partner| {
            if new.borrows(partner) && edited.is_none() {
                partner.origin.test_line
            } else {
                new.line_of(&partner.origin.place)
            }
        });
        let Some(edited) = edited else {
            let message = if is_borrowed { format!("{message} (in `{helper}`)") } else { message };
            // A hook or fixture that is gone is gone from all its tests at once.
            let shared_cause = assertion.origin.in_setup.then(|| assertion.origin.place.clone());
            return Found { shared_cause, ..new.found(rule, line, message) };
        };
        let rule = if rule.severity == Severity::Error { &rules::HELPER_GUTTED } else { rule };
        let mut found = new.found(rule, line, format!("in the helper `{helper}`, {message}"));
        let place = partner
            .map(|partner| &partner.origin.place)
            .filter(|place| place.file == edited.place.file)
            .unwrap_or(&edited.place);
        (found.finding.file, found.finding.line) = (place.file.to_string(), place.line);
        found.scopes.push((edited.place.file.to_string(), edited.place.line..=edited.end_line));
        Found { shared_cause: Some(assertion.origin.place.clone()), ..found }
    }
}

/// A helper's refusal of bad arguments, or a hook's word that nothing throws. Neither is about the code.
fn is_plumbing(old: Side, assertion: &Assertion) -> bool {
    let helper = fold(assertion.origin.helper.as_deref().unwrap_or(&old.test.name));
    let is_refusal = assertion.text.starts_with("throw ")
        && (old.borrows(assertion) || old.file.old.tests.is_empty())
        && !CHECKING_WORDS.iter().any(|word| helper.contains(word));
    let Claim { predicate, negated, .. } = &assertion.claim;
    is_refusal || assertion.origin.in_setup && *predicate == Predicate::Throws && *negated
}

/// For each lost assertion, the spare one that it most likely became.
fn partners(lost: &[&Assertion], spare: &[&Assertion]) -> Vec<Option<usize>> {
    let features = |all: &[&Assertion]| -> Vec<(u64, u64)> {
        all.iter().map(|one| (shape(&one.claim.subject), last_step(&one.claim.subject))).collect()
    };
    let (old_features, new_features) = (features(lost), features(spare));
    let mut scored = Vec::new();
    for (from, old) in lost.iter().enumerate() {
        for (to, new) in spare.iter().enumerate() {
            let score = likeness(old, new, old_features[from], new_features[to]);
            if score >= 30 {
                // One that runs comes before a copy of it in a branch that does not.
                let keeps_value = is_as_sure(new, old)
                    && old.claim.expected == new.claim.expected
                    && old.claim.negated == new.claim.negated
                    && old.claim.expected.is_constant();
                scored.push((Reverse(score + if keeps_value { 25 } else { 0 }), from, to));
            }
        }
    }
    scored.sort_unstable();
    let (mut partners, mut taken) = (vec![None; lost.len()], vec![false; spare.len()]);
    for (_, from, to) in scored {
        if partners[from].is_none() && !std::mem::replace(&mut taken[to], true) {
            partners[from] = Some(to);
        }
    }
    partners
}

/// 30 or more when `new` may be a rewrite of `old`. The pairs are each subject's shape and last step.
fn likeness(
    old: &Assertion,
    new: &Assertion,
    old_features: (u64, u64),
    new_features: (u64, u64),
) -> u32 {
    let (was, now) = (&old.claim, &new.claim);
    // An assertion in a branch that is not taken tells of `old` only if it is much the same.
    if new.inert == Some(Inert::Unreachable) && was.subject != now.subject && old.text != new.text {
        return 0;
    }
    let same_kind = std::mem::discriminant(&was.predicate)
        == std::mem::discriminant(&now.predicate)
        && was.negated == now.negated;
    let is_error = |subject: &Expr| subject.spine().any(|link| link.is(Kind::Thrown));
    let subject = match () {
        _ if was.subject == now.subject => 60,
        _ if is_error(&was.subject) != is_error(&now.subject) => 0,
        _ if old_features.0 == new_features.0 => 45,
        _ if old_features.1 == new_features.1 => 35,
        _ if !was.subject.is_constant() && now.subject.contains(&was.subject) => 30,
        _ if was.subject.spine().any(|link| *link == now.subject) && strength(now) > 2 => 30,
        _ => 0,
    };
    let expected = match was.expected.kind() {
        _ if !same_kind || was.expected != now.expected => 0,
        Kind::Absent | Kind::True | Kind::False | Kind::Null
            if !matches!(was.predicate, Predicate::Throws | Predicate::Other(_)) =>
        {
            10
        }
        _ => 30,
    };
    let score = subject
        + expected
        + if same_kind { 8 } else { 0 }
        + if old.text == new.text { 40 } else { 0 };
    // Anything may have become a tautology, if there is no better guess.
    if new.is_tautology { score.max(30) } else { score }
}
