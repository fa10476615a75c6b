//! What was decided about a file's constraints, before any test is given its final name or written.

use quell_core::constraint::{Constraint, Evidence, Judged, Outcome, Reason};
use quell_core::plan::{Script, TestPlan};
use quell_core::runner::TestId;
use quell_core::{Edit, Span};
use quell_extract::{Breakage, Codebase, Target};
use serde::{Deserialize, Serialize};
use similar::{ChangeTag, TextDiff};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct FileVerdicts {
    pub constraints: Vec<Decided>,
    /// The tests that passed every gate.
    pub plans: Vec<TestPlan>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Decided {
    pub judged: Judged,
    /// Pairs of a position in the evidence and the plan that supplies it.
    pub proofs: Vec<(usize, usize)>,
    /// The call that came nearest, for a scaffold.
    pub best_call: Option<Script>,
}

impl Decided {
    /// Calls it covered, by the tests in its evidence.
    pub(super) fn cover(&mut self) {
        let judged = &mut self.judged;
        (judged.outcome, judged.gates, judged.tests) = (Outcome::Covered, Vec::new(), Vec::new());
        for test in judged.evidence.iter().filter_map(|evidence| evidence.caught_by.as_ref()) {
            if !judged.tests.contains(test) {
                judged.tests.push(test.clone());
            }
        }
    }

    /// Fills in the final names and texts of the new tests. `printed` has none for a plan that was given up.
    pub(super) fn name_tests(&mut self, printed: &[Option<(TestId, String)>]) {
        for &(position, plan) in &self.proofs {
            let Some((test, code)) = &printed[plan] else { continue };
            let evidence = &mut self.judged.evidence[position];
            (evidence.caught_by, evidence.test_code) = (Some(test.clone()), Some(code.clone()));
            if !self.judged.tests.contains(test) {
                self.judged.tests.push(test.clone());
            }
        }
    }
}

/// A constraint that nothing was run for: unchecked, or else for this reason.
pub(super) fn unjudged(target: &Target, reason: Option<Reason>) -> Judged {
    Judged {
        constraint: target.constraint.clone(),
        outcome: reason.as_ref().map_or(Outcome::Unchecked, |reason| reason.code.outcome()),
        tests: Vec::new(),
        gates: Vec::new(),
        reason,
        evidence: Vec::new(),
    }
}

pub(crate) fn evidence(
    codebase: &Codebase,
    breakage: &Breakage,
    caught_by: Option<TestId>,
) -> Evidence {
    let diff = diff_of(&codebase.files[breakage.file].text.text, &breakage.edits);
    Evidence { violation: breakage.summary.clone(), diff, caught_by, test_code: None }
}

/// The lines that `edits` change, each after `-` or `+`.
pub(crate) fn diff_of(text: &str, edits: &[Edit]) -> String {
    let first = edits.iter().map(|edit| edit.span.start).min().unwrap_or_default();
    let last = edits.iter().map(|edit| edit.span.end).max().unwrap_or_default();
    let start = text[..first].rfind('\n').map_or(0, |newline| newline + 1);
    let lines =
        Span::new(start, text[last..].find('\n').map_or(text.len(), |newline| last + newline));
    let (old, new) = (lines.text(text), lines.edited(text, edits));
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let diff = TextDiff::from_slices(&old, &new);
    let changes = diff
        .iter_all_changes()
        .filter(|change| change.tag() != ChangeTag::Equal && !change.value().trim().is_empty());
    changes
        .map(|change| format!("{}{}", change.tag(), change.value()))
        .collect::<Vec<_>>()
        .join("\n")
}

pub(super) const LABEL_START: &str = "(quell id ";

/// How a comment in a test or scaffold names the constraint that it is about.
pub(super) fn label(constraint: &Constraint) -> String {
    format!("{LABEL_START}{})", constraint.id)
}
