//! Taking candidate tests through the five gates.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::time::Duration;

use quell_core::gate::{self, FAILS_ON_VIOLATED, Gate, GateResult, PASSES_ON_CORRECT, Verdict};
use quell_core::inspection::InspectedTest;
use quell_core::plan::{PrintedTests, TestPlan};
use quell_core::runner::{RunError, Runner, Status, TestId, TestResult, Trial, TrialResult};
use quell_core::{FileText, Span, Value};
use quell_extract::Breakage;
use rustc_hash::FxHashSet;

use super::Job;
use super::package::Grounds;
use crate::Project;

pub(super) const TIMEOUT_ON_CORRECT: Duration = Duration::from_secs(10);
pub(super) const TIMEOUT_ON_VIOLATED: Duration = Duration::from_secs(2);
/// How many of the test files that run a source file are searched for a duplicate.
const MAX_RELATED_FILES: usize = 8;

/// A test, and the violations that it is meant to catch.
pub(super) struct Candidate {
    pub plan: TestPlan,
    /// What it attempted, on the real code or a violated one.
    pub effect: Option<String>,
    limits: Vec<Value>,
    /// The gates up to `passes-on-correct`.
    gates: Vec<GateResult>,
    violations: Vec<(Breakage, Option<Verdict>)>,
}

impl Candidate {
    pub(super) fn new(plan: TestPlan) -> Self {
        Self { plan, effect: None, limits: Vec::new(), gates: Vec::new(), violations: Vec::new() }
    }

    /// Adds a violation to catch, and gives its seat.
    pub(super) fn add(&mut self, breakage: Breakage, limits: &[Value]) -> usize {
        self.limits.extend_from_slice(limits);
        self.violations.push((breakage, None));
        self.violations.len() - 1
    }

    pub(super) fn breakage(&self, seat: usize) -> &Breakage {
        &self.violations[seat].0
    }

    pub(super) fn gates_for(&self, seat: usize) -> Vec<GateResult> {
        let last = self.violations[seat].1.clone().filter(|_| self.is_sound());
        self.gates
            .iter()
            .cloned()
            .chain(last.map(|verdict| result(FAILS_ON_VIOLATED, verdict)))
            .collect()
    }

    fn is_sound(&self) -> bool {
        self.gates.iter().all(|result| result.verdict.is_pass())
    }
}

pub(super) fn result(gate: &str, verdict: Verdict) -> GateResult {
    GateResult { gate: gate.to_owned(), verdict }
}

pub(super) struct Examiner<'a> {
    pub grounds: &'a Grounds<'a>,
    pub job: &'a Job,
    existing_text: Option<String>,
    existing_tests: OnceCell<Vec<(TestId, InspectedTest)>>,
}

/// Candidates in one served file, with the name of each.
struct Sitting {
    file: FileText,
    tests: Vec<TestId>,
}

impl Sitting {
    fn trial(&self, tests: impl IntoIterator<Item = usize>, timeout: Duration) -> Trial {
        let tests = tests.into_iter().map(|test| self.tests[test].clone()).collect();
        Trial {
            tests,
            candidate_file: Some(self.file.clone()),
            violation: None,
            stop_at_failure: false,
            timeout,
        }
    }
}

impl<'a> Examiner<'a> {
    pub(super) fn new(grounds: &'a Grounds<'a>, job: &'a Job) -> Self {
        Self {
            grounds,
            job,
            existing_text: grounds.project.files().read(&job.test_file),
            existing_tests: OnceCell::new(),
        }
    }

    pub(super) fn examine(
        &self,
        candidates: &mut [Candidate],
        runner: &mut dyn Runner,
    ) -> Result<(), RunError> {
        let mut all: Vec<&mut Candidate> = candidates.iter_mut().collect();
        self.read(&mut all);
        // The candidates share their imports, so one bad import would condemn them all.
        if all.len() > 1 {
            all.iter_mut()
                .filter(|candidate| !candidate.is_sound())
                .for_each(|candidate| self.read(&mut [&mut **candidate]));
        }
        all.retain(|candidate| candidate.is_sound());
        self.run(&mut all, runner)
    }

    fn print(&self, candidates: &[&mut Candidate]) -> PrintedTests {
        let plans: Vec<TestPlan> =
            candidates.iter().map(|candidate| candidate.plan.clone()).collect();
        self.grounds.codebase.language.print_tests(
            &self.job.test_file,
            self.existing_text.as_deref(),
            &plans,
            self.grounds.project.files(),
        )
    }

    /// The gates that only read.
    fn read(&self, candidates: &mut [&mut Candidate]) {
        if candidates.is_empty() {
            return;
        }
        let (project, language) = (self.grounds.project, self.grounds.codebase.language);
        let printed = self.print(candidates);
        let shared = self.shared_additions(&printed);
        let file = FileText::new(&self.job.test_file, printed.text);
        let inspection = language.inspect(&file.path, &file.text, project.files());
        let existing = self.existing_tests();
        for (candidate, test) in candidates.iter_mut().zip(&printed.tests) {
            let spans = [&[test.span], shared.as_slice()].concat();
            let subject = gate::Candidate {
                language,
                file: &file,
                inspection: &inspection,
                name: &test.name,
                spans: &spans,
                existing,
                limits: &candidate.limits,
            };
            candidate.gates = reading_gates(project, &subject);
        }
    }

    pub(super) fn existing_tests(&self) -> &[(TestId, InspectedTest)] {
        self.existing_tests.get_or_init(|| self.related_tests())
    }

    /// The new lines that belong to no one test, such as imports.
    fn shared_additions(&self, printed: &PrintedTests) -> Vec<Span> {
        let old: FxHashSet<&str> =
            self.existing_text.iter().flat_map(|text| text.lines()).collect();
        let mut end = 0;
        let lines = printed.text.split_inclusive('\n').map(|line| {
            end += line.len();
            (Span::new(end - line.len(), end), line.trim_end_matches(['\r', '\n']))
        });
        let is_shared = |(span, line): &(Span, &str)| {
            !line.is_empty()
                && !old.contains(line)
                && !printed.tests.iter().any(|test| test.span.overlaps(*span))
        };
        lines.filter(is_shared).map(|(span, _)| span).collect()
    }

    /// The passing tests that a candidate could duplicate: those that run its source file.
    fn related_tests(&self) -> Vec<(TestId, InspectedTest)> {
        let Grounds { project, codebase, suite, .. } = self.grounds;
        let running: BTreeSet<&TestId> =
            suite.running(self.job.file).iter().map(|&test| suite.id(test)).collect();
        let mut files: Vec<&str> = running.iter().map(|test| test.file.as_str()).collect();
        files.dedup();
        files.sort_by_key(|file| *file != self.job.test_file);
        let tests_in = |file: &str| {
            let text = project.files().read(file).unwrap_or_default();
            let tests = codebase.language.inspect(file, &text, project.files()).tests;
            tests
                .into_iter()
                .map(|test| (TestId { file: file.to_owned(), name: test.name.clone() }, test))
                .collect::<Vec<_>>()
        };
        files
            .into_iter()
            .take(MAX_RELATED_FILES)
            .flat_map(tests_in)
            .filter(|(id, _)| running.contains(id))
            .collect()
    }

    /// The gates that run: pass, fail, and pass again.
    fn run(
        &self,
        candidates: &mut [&mut Candidate],
        runner: &mut dyn Runner,
    ) -> Result<(), RunError> {
        if candidates.is_empty() {
            return Ok(());
        }
        let printed = self.print(candidates);
        let spans: Vec<Span> = printed.tests.iter().map(|test| test.span).collect();
        let sitting = Sitting {
            file: runner.adapt(FileText::new(&self.job.test_file, printed.text), &spans)?,
            tests: printed
                .tests
                .into_iter()
                .map(|test| TestId { file: self.job.test_file.clone(), name: test.name })
                .collect(),
        };
        let alone: Vec<Trial> =
            (0..candidates.len()).map(|test| sitting.trial([test], TIMEOUT_ON_CORRECT)).collect();
        let results = runner.run(&alone)?;
        // A file that does not load may be the fault of one test in it.
        if candidates.len() > 1
            && results.iter().all(|result| result.tests[0].status == Status::Errored)
        {
            let (first, second) = candidates.split_at_mut(candidates.len() / 2);
            return self.run(first, runner).and_then(|()| self.run(second, runner));
        }
        for (candidate, outcome) in candidates.iter_mut().zip(&results) {
            candidate.effect = outcome.effects.first().cloned();
            candidate.gates.push(result(PASSES_ON_CORRECT, on_correct(&outcome.tests[0])));
        }
        self.run_violated(&sitting, candidates, runner)?;

        // Together and in reverse, which also shows whether they leave state behind for one another.
        let has_caught = |test: &usize| {
            candidates[*test]
                .violations
                .iter()
                .any(|(_, verdict)| verdict.as_ref().is_some_and(Verdict::is_pass))
        };
        let survivors: Vec<usize> = (0..candidates.len()).rev().filter(has_caught).collect();
        if !survivors.is_empty() {
            let again =
                runner.run(&[sitting.trial(survivors.iter().copied(), TIMEOUT_ON_CORRECT)])?;
            for (&test, outcome) in survivors
                .iter()
                .zip(&again[0].tests)
                .filter(|(_, outcome)| outcome.status != Status::Passed)
            {
                let verdict = Verdict::Inconclusive(format!(
                    "it passed once and then did not: {}",
                    outcome.message
                ));
                candidates[test].gates.pop();
                candidates[test].gates.push(result(PASSES_ON_CORRECT, verdict));
            }
        }
        Ok(())
    }

    fn run_violated(
        &self,
        sitting: &Sitting,
        candidates: &mut [&mut Candidate],
        runner: &mut dyn Runner,
    ) -> Result<(), RunError> {
        let Grounds { codebase, suite, .. } = self.grounds;
        loop {
            let running = candidates
                .iter()
                .enumerate()
                .filter(|(_, candidate)| candidate.is_sound() && candidate.effect.is_none());
            let seats = running.flat_map(|(test, candidate)| {
                (0..candidate.violations.len()).map(move |seat| (test, seat))
            });
            let pending: Vec<(usize, usize)> = seats
                .filter(|&(test, seat)| candidates[test].violations[seat].1.is_none())
                .collect();
            if pending.is_empty() {
                return Ok(());
            }
            let trial = |&(test, seat): &(usize, usize)| Trial {
                violation: Some(suite.violation(codebase, candidates[test].breakage(seat))),
                ..sitting.trial([test], TIMEOUT_ON_VIOLATED)
            };
            let outcomes = runner.run(&pending.iter().map(trial).collect::<Vec<_>>())?;
            for ((test, seat), outcome) in pending.into_iter().zip(outcomes) {
                let candidate = &mut *candidates[test];
                let (breakage, verdict) = &mut candidate.violations[seat];
                match breakage
                    .without_hang()
                    .filter(|_| outcome.tests[0].status == Status::TimedOut)
                {
                    Some(other) => *breakage = other,
                    None => *verdict = Some(on_violated(breakage, &outcome)),
                }
                candidate.effect = candidate.effect.take().or(outcome.effects.into_iter().next());
            }
        }
    }
}

/// The gates that only read, up to the first that does not pass.
pub(super) fn reading_gates(project: &Project, candidate: &gate::Candidate) -> Vec<GateResult> {
    let own_gates = quell_gates::candidate_gates();
    let added = project.options.gates.iter().map(|gate| &**gate);
    let mut results: Vec<GateResult> = Vec::new();
    for gate in own_gates.iter().map(Box::<dyn Gate>::as_ref).chain(added) {
        if results.iter().all(|result| result.verdict.is_pass()) {
            results.push(result(gate.name(), gate.check(candidate)));
        }
    }
    results
}

pub(super) fn on_correct(test: &TestResult) -> Verdict {
    match test.status {
        Status::Passed => Verdict::Pass("it passes on the code as it is".to_owned()),
        Status::Failed => Verdict::Fail(format!("it fails on the code as it is: {}", test.message)),
        _ => Verdict::Inconclusive(no_verdict(test)),
    }
}

pub(super) fn on_violated(breakage: &Breakage, outcome: &TrialResult) -> Verdict {
    let test = &outcome.tests[0];
    match test.status {
        Status::Passed | Status::Failed if !outcome.violation_loaded => {
            let instead = outcome
                .loaded_instead
                .as_ref()
                .map(|other| format!("; the test loads {other}"))
                .unwrap_or_default();
            Verdict::Inconclusive(format!("the violated file was never loaded{instead}"))
        }
        Status::Failed => {
            Verdict::Pass(format!("it fails when {}: {}", breakage.summary, test.message))
        }
        Status::Passed => Verdict::Fail(format!("it still passes when {}", breakage.summary)),
        _ => Verdict::Inconclusive(format!("when {}, {}", breakage.summary, no_verdict(test))),
    }
}

fn no_verdict(test: &TestResult) -> String {
    let what = match test.status {
        Status::TimedOut => "it ran out of time",
        Status::Crashed => "its process ended",
        Status::NotRun => "it was not run",
        _ => "it could not be loaded or set up",
    };
    if test.message.is_empty() { what.to_owned() } else { format!("{what}: {}", test.message) }
}
