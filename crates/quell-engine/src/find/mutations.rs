//! Surviving mutants as constraints.

use quell_core::constraint::{Constraint, ConstraintKind, Judged, Reason, ReasonCode};
use quell_core::{LanguageId, stable_id};
use quell_extract::{Codebase, Target};
use rustc_hash::FxHashSet;

use super::{FindOptions, FindReport};
use crate::Project;
use crate::project::Scope;
use crate::survivors::{Placed, Survivor};

impl Project {
    /// The targets of the survivors in scope. Those whose code has changed go into the report.
    pub(super) fn mutation_targets(
        &self,
        codebase: &Codebase,
        scope: &Scope,
        options: &FindOptions,
        report: &mut FindReport,
    ) -> Vec<Target> {
        if !self.settings().enable_mutations || codebase.files.is_empty() {
            return Vec::new();
        }
        let (mut targets, mut ids) = (Vec::new(), FxHashSet::default());
        for survivor in self.survivors(codebase, &mut report.notices) {
            if !scope.has_file(&survivor.file) {
                continue;
            }
            // Tools that made the same mutant give one constraint, so it does not name the tool.
            let description =
                format!("behaviour must not change as it does when {}", survivor.change());
            if let Some(Placed { function, breakage, line }) = survivor.place(codebase) {
                let target = Target::for_mutant(codebase, function, breakage, line, description);
                targets.extend(ids.insert(target.constraint.id.clone()).then_some(target));
            } else {
                let stale = stale(&survivor, codebase.language.id(), description);
                let is_wanted = options.shard.is_none_or(|(number, _)| number == 1)
                    && options.only.as_ref().is_none_or(|id| *id == stale.constraint.id);
                if is_wanted && ids.insert(stale.constraint.id.clone()) {
                    report.constraints.push(stale);
                }
            }
        }
        targets
    }
}

fn stale(survivor: &Survivor, language: LanguageId, description: String) -> Judged {
    let Survivor { tool, file, function, line, .. } = survivor;
    let message = format!("`{function}` has changed since {tool} made this mutant; run it again");
    Judged {
        constraint: Constraint {
            id: stable_id(&[file, function, "stale mutant", &description]),
            kind: ConstraintKind::Mutation,
            language,
            file: file.clone(),
            line: line.unwrap_or(1),
            function: function.clone(),
            description,
        },
        outcome: ReasonCode::Stale.outcome(),
        tests: Vec::new(),
        gates: Vec::new(),
        reason: Some(Reason::new(ReasonCode::Stale, message)),
        evidence: Vec::new(),
    }
}
