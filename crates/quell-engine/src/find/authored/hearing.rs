//! The five gates, for a test file that someone else wrote.

use quell_core::gate::{FAILS_ON_VIOLATED, GateResult, PASSES_ON_CORRECT, SYNTAX, Verdict};
use quell_core::runner::{RunError, Runner, Status, TestId, Trial, TrialResult};
use quell_extract::{Breakage, Target};

use super::file::{AuthoredFile, path_beside};
use crate::find::candidates::{
    Examiner, TIMEOUT_ON_CORRECT, TIMEOUT_ON_VIOLATED, on_correct, on_violated, result,
};

pub(super) struct Hearing {
    pub authored: AuthoredFile,
    pub gates: Vec<GateResult>,
    /// For each violation, the test that caught it.
    pub catches: Vec<Option<TestId>>,
    pub effect: Option<String>,
}

impl Hearing {
    pub(super) fn objection(&self) -> Option<&GateResult> {
        self.gates.iter().find(|gate| !gate.verdict.is_pass())
    }
}

/// The fifth gate passes when the file catches any of `breakages`. `taken` are the paths of other new files.
pub(super) fn hear(
    examiner: &Examiner,
    target: &Target,
    code: &str,
    breakages: &[Breakage],
    taken: &[String],
    runner: &mut dyn Runner,
) -> Result<Hearing, RunError> {
    let (project, codebase) = (examiner.grounds.project, examiner.grounds.codebase);
    let is_taken = |path: &str| {
        path == examiner.job.test_file
            || taken.iter().any(|other| other == path)
            || project.root().join(path).symlink_metadata().is_ok()
    };
    let path = path_beside(&examiner.job.test_file, &target.constraint.function, code, is_taken);
    let (authored, mut gates) = AuthoredFile::read(
        project,
        codebase.language,
        path,
        code,
        examiner.existing_tests(),
        &target.limits,
    );
    if is_taken(&authored.file.path) {
        gates = vec![result(
            SYNTAX,
            Verdict::Fail(format!("{} is taken; give the class another name", authored.file.path)),
        )];
    }
    let mut hearing =
        Hearing { authored, gates, catches: vec![None; breakages.len()], effect: None };
    if hearing.objection().is_some() {
        return Ok(hearing);
    }
    let clean = hearing.authored.trial(TIMEOUT_ON_CORRECT);
    let first = hearing.run(runner, &clean)?;
    hearing.gates.push(result(PASSES_ON_CORRECT, on_all_correct(&first)));
    if hearing.objection().is_some() {
        return Ok(hearing);
    }

    let mut verdicts = Vec::new();
    for (seat, breakage) in breakages.iter().enumerate() {
        let mut outcome = TrialResult::default();
        for breakage in [Some(breakage.clone()), breakage.without_hang()].into_iter().flatten() {
            let violation = Some(examiner.grounds.suite.violation(codebase, &breakage));
            outcome = hearing
                .run(runner, &Trial { violation, ..hearing.authored.trial(TIMEOUT_ON_VIOLATED) })?;
            if outcome.tests.iter().all(|test| test.status != Status::TimedOut) {
                break;
            }
        }
        outcome
            .tests
            .sort_by_key(|test| (test.status != Status::Failed, test.status == Status::Passed));
        let verdict = on_violated(breakage, &outcome);
        hearing.catches[seat] = verdict.is_pass().then(|| outcome.tests[0].test.clone());
        verdicts.push(verdict);
    }
    let unknown = || Verdict::Inconclusive("Quell knows no way to break this rule".to_owned());
    let verdict = verdicts
        .iter()
        .find(|verdict| verdict.is_pass())
        .or(verdicts.first())
        .cloned()
        .unwrap_or_else(unknown);
    match on_all_correct(&hearing.run(runner, &clean)?) {
        Verdict::Pass(_) => hearing.gates.push(result(FAILS_ON_VIOLATED, verdict)),
        again => {
            hearing.gates.pop();
            let flaky = format!("it passed once and then did not: {}", again.evidence());
            hearing.gates.push(result(PASSES_ON_CORRECT, Verdict::Inconclusive(flaky)));
        }
    }
    Ok(hearing)
}

impl Hearing {
    fn run(&mut self, runner: &mut dyn Runner, trial: &Trial) -> Result<TrialResult, RunError> {
        let outcome = runner.run(std::slice::from_ref(trial))?.remove(0);
        self.effect = self.effect.take().or_else(|| outcome.effects.first().cloned());
        Ok(outcome)
    }
}

fn on_all_correct(outcome: &TrialResult) -> Verdict {
    match outcome.tests.iter().find(|test| test.status != Status::Passed) {
        Some(test) if test.status == Status::NotRun => Verdict::Inconclusive(format!(
            "{} was not run; it has to be a plain test, neither skipped nor a table",
            test.test.name
        )),
        other => on_correct(other.unwrap_or(&outcome.tests[0])),
    }
}
