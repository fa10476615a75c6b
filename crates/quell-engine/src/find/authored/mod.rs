//! Tests that Quell did not write: a caller's, through [`crate::Project::check_test`], or a model's.

mod check;
mod file;
mod hearing;
mod writing;

use quell_core::constraint::{ConstraintKind, Outcome, Reason, ReasonCode};
use quell_core::gate::Verdict;
use quell_core::runner::{RunError, Runner};
use quell_extract::{Breakage, Target};

pub use check::CheckOptions;
pub(crate) use file::{AuthoredFile, path_beside};
pub(super) use writing::write;

use super::candidates::Examiner;
use super::verdicts::{Decided, evidence, label, unjudged};
use crate::model::{Brief, Chat};
use crate::suite::Hunt;
use hearing::{Hearing, hear};

/// The search for an author's test of each constraint of one source file.
pub(super) struct Authors<'a> {
    examiner: &'a Examiner<'a>,
    /// The paths of the files accepted so far.
    taken: Vec<String>,
}

impl<'a> Authors<'a> {
    pub(super) fn new(examiner: &'a Examiner<'a>) -> Self {
        Self { examiner, taken: Vec::new() }
    }

    /// Tries the caller's test, or else the model on what the search left open.
    /// `breakages` are the violations in the constraint's evidence.
    pub(super) fn improve(
        &mut self,
        target: &Target,
        mut breakages: Vec<Breakage>,
        decided: &mut Decided,
        runner: &mut dyn Runner,
    ) -> Result<(), RunError> {
        let (grounds, job) = (self.examiner.grounds, self.examiner.job);
        let code = decided.judged.reason.as_ref().map(|reason| reason.code);
        let is_open = matches!(
            code,
            Some(ReasonCode::NoWitness | ReasonCode::GateFailed | ReasonCode::OneSidePinned)
        );
        if job.supplied.is_none() && !(is_open && grounds.project.model.is_some()) {
            return Ok(());
        }
        if breakages.is_empty() {
            breakages.extend(quell_extract::swallowing(grounds.codebase, target));
            decided.judged.evidence.extend(
                breakages.iter().map(|breakage| evidence(grounds.codebase, breakage, None)),
            );
        }
        let open = open_seats(decided);
        // A caller is told what its test catches even when other tests catch it all already.
        let seats = if open.is_empty() { (0..breakages.len()).collect() } else { open };
        let wanted: Vec<Breakage> = seats.iter().map(|&seat| breakages[seat].clone()).collect();
        match &job.supplied {
            Some(code) => {
                let hearing = self.hear(target, code, &wanted, runner)?;
                self.settle(target, hearing, &seats, decided);
            }
            None if wanted.is_empty() => {}
            None => match self.ask(target, &wanted, decided, runner)? {
                Ok(hearing) => self.settle(target, hearing, &seats, decided),
                Err(why) => decided.judged.reason.iter_mut().for_each(|reason| {
                    reason.message += &format!("; the model did not help: {why}")
                }),
            },
        }
        Ok(())
    }

    /// A documented rule that fits no kind. Only a test that names it can count as its test.
    pub(super) fn judge_custom(
        &mut self,
        target: &Target,
        runner: &mut dyn Runner,
    ) -> Result<Decided, RunError> {
        let (grounds, job) = (self.examiner.grounds, self.examiner.job);
        let reason =
            Reason::new(ReasonCode::NoWitness, "only a person or a model can read this rule");
        let mut decided =
            Decided { judged: unjudged(target, Some(reason)), proofs: Vec::new(), best_call: None };
        let breakages: Vec<Breakage> =
            target.checks.iter().filter_map(|check| check.breakage.clone()).collect();
        let names_it = |test: &u32| {
            let text = grounds.project.files().read(&grounds.suite.id(*test).file);
            text.is_some_and(|text| text.contains(&label(&target.constraint)))
        };
        let suspects: Vec<u32> =
            grounds.suite.hitting(&breakages[0].triggers).into_iter().filter(names_it).collect();
        let mut hunts: Vec<Hunt> = breakages
            .iter()
            .map(|breakage| Hunt::new(breakage.clone(), suspects.clone()))
            .collect();
        grounds.suite.hunt(grounds.codebase, &mut hunts, runner)?;
        decided.judged.evidence = hunts
            .into_iter()
            .map(|hunt| evidence(grounds.codebase, &hunt.breakage, hunt.caught_by))
            .collect();
        if open_seats(&decided).len() < breakages.len() && job.supplied.is_none() {
            decided.judged.reason = None;
            decided.cover();
        } else {
            self.improve(target, breakages, &mut decided, runner)?;
        }
        // The other changes to the function may have nothing to do with the rule.
        decided.judged.evidence.retain(|evidence| evidence.caught_by.is_some());
        Ok(decided)
    }

    fn hear(
        &self,
        target: &Target,
        code: &str,
        wanted: &[Breakage],
        runner: &mut dyn Runner,
    ) -> Result<Hearing, RunError> {
        let mut code = format!("{}\n", code.trim_end());
        if target.constraint.kind == ConstraintKind::Custom
            && !code.contains(&label(&target.constraint))
        {
            let comment = self.examiner.grounds.codebase.language.line_comment();
            code += &format!("\n{comment} Tests a documented rule {}\n", label(&target.constraint));
        }
        hear(self.examiner, target, &code, wanted, &self.taken, runner)
    }

    /// A hearing that the model's test passed, or why there is none.
    fn ask(
        &self,
        target: &Target,
        wanted: &[Breakage],
        decided: &Decided,
        runner: &mut dyn Runner,
    ) -> Result<Result<Hearing, String>, RunError> {
        let (grounds, job) = (self.examiner.grounds, self.examiner.job);
        let project = grounds.project;
        let Some(model) = &project.model else { return Ok(Err("none is set".to_owned())) };
        let mut task = format!(
            "Write a test of this rule that passes on the code as it is: {}",
            target.constraint.description
        );
        for breakage in wanted.iter().filter(|_| target.constraint.kind != ConstraintKind::Custom) {
            let diff = evidence(grounds.codebase, breakage, None).diff;
            task += &format!("\nIt has to fail when {}:\n```\n{diff}\n```", breakage.summary);
        }
        let brief = Brief {
            codebase: grounds.codebase,
            function: target.function,
            test_file: &job.test_file,
            call: decided.best_call.as_ref(),
            task,
        };
        let mut chat = Chat::new(model, &project.options.cancel, &brief, project.files());
        let mut refusal = String::new();
        for _ in 0..project.settings().max_verification_attempts {
            let code = match chat.next() {
                Ok(code) => code,
                Err(why) => {
                    return Ok(Err(if refusal.is_empty() {
                        why
                    } else {
                        format!("{refusal}, and then {why}")
                    }));
                }
            };
            let hearing = self.hear(target, &code, wanted, runner)?;
            refusal = match (hearing.objection(), &hearing.effect) {
                (_, Some(effect)) => format!("its test attempted an effect ({effect})"),
                (Some(gate), None) => {
                    format!("its test stopped at {}: {}", gate.gate, gate.verdict.evidence())
                }
                (None, None) => return Ok(Ok(hearing)),
            };
            chat.refuse(&refusal);
        }
        Ok(Err(refusal))
    }

    fn settle(
        &mut self,
        target: &Target,
        hearing: Hearing,
        seats: &[usize],
        decided: &mut Decided,
    ) {
        let refusal = match (&hearing.effect, hearing.objection()) {
            (Some(effect), _) => Some(Reason::new(
                ReasonCode::SideEffect,
                format!("the test attempts an effect ({effect}); fake it"),
            )),
            (None, Some(gate)) => {
                let code = if matches!(gate.verdict, Verdict::Fail(_)) {
                    ReasonCode::GateFailed
                } else {
                    ReasonCode::Inconclusive
                };
                Some(Reason::new(code, format!("{}: {}", gate.gate, gate.verdict.evidence())))
            }
            (None, None) => None,
        };
        let is_accepted = refusal.is_none();
        for (&seat, test) in
            seats.iter().zip(hearing.catches).filter(|(_, test)| is_accepted && test.is_some())
        {
            let evidence = &mut decided.judged.evidence[seat];
            (evidence.caught_by, evidence.test_code) =
                (test, Some(hearing.authored.file.text.to_string()));
        }
        let unpinned = open_seats(decided)
            .first()
            .filter(|_| target.constraint.kind != ConstraintKind::Custom)
            .map(|&seat| {
                Reason::new(
                    ReasonCode::OneSidePinned,
                    format!("no test notices when {}", decided.judged.evidence[seat].violation),
                )
            });
        let judged = &mut decided.judged;
        judged.reason = refusal.or(unpinned);
        judged.outcome =
            judged.reason.as_ref().map_or(Outcome::Proven, |reason| reason.code.outcome());
        judged.gates = hearing.gates;
        judged.tests = if is_accepted { hearing.authored.tests.clone() } else { Vec::new() };
        if is_accepted {
            self.taken.push(hearing.authored.file.path);
        }
    }
}

/// The positions in the evidence that no test catches, old or new.
fn open_seats(decided: &Decided) -> Vec<usize> {
    let is_open = |seat: &usize| {
        decided.judged.evidence[*seat].caught_by.is_none()
            && decided.proofs.iter().all(|(proven, _)| proven != seat)
    };
    (0..decided.judged.evidence.len()).filter(is_open).collect()
}
