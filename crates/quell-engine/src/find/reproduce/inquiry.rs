//! Makes a test of a bug in a known function, and takes it through the gates.

use quell_core::constraint::{
    Constraint, ConstraintKind, Evidence, Judged, Outcome, Reason, ReasonCode,
};
use quell_core::gate::{self, FAILS_ON_VIOLATED, GateResult, PASSES_ON_CORRECT, Verdict};
use quell_core::plan::TestPlan;
use quell_core::runner::{RunError, Runner, Status, TestId};
use quell_core::{FileText, stable_id};
use quell_extract::{Codebase, FunctionId, Reproduction, Search};

use crate::find::authored::{AuthoredFile, path_beside};
use crate::find::candidates::{TIMEOUT_ON_CORRECT, on_correct, reading_gates, result};
use crate::find::fingerprints::Fingerprints;
use crate::find::{FindReport, Mode};
use crate::model::{Brief, Chat};
use crate::project::StoredText;
use crate::{Error, Event, Project, Stage};

const MAX_DESCRIPTION_CHARS: usize = 160;

/// How a test fails when it is wrong itself, whatever the code does.
const ACCIDENTS: [&str; 12] = [
    "NameError",
    "ReferenceError",
    "ImportError",
    "ModuleNotFoundError",
    "has no attribute",
    "positional argument",
    "unexpected keyword",
    "is not a function",
    "is not a constructor",
    "Call to undefined",
    "Too few arguments",
    "not found",
];

/// A test of the bug on its way through the gates.
struct Attempt {
    authored: AuthoredFile,
    code: String,
    gates: Vec<GateResult>,
    /// What the test file held. None for a new one.
    stored: Option<StoredText>,
    /// The file has this very test already.
    is_present: bool,
}

impl Attempt {
    fn objection(&self) -> Option<String> {
        let gate = self.gates.iter().find(|gate| !gate.verdict.is_pass())?;
        Some(format!("{}: {}", gate.gate, gate.verdict.evidence()))
    }
}

pub(super) struct Inquiry<'a> {
    pub project: &'a Project,
    pub codebase: &'a Codebase,
    pub function: FunctionId,
    pub report: &'a str,
    pub test_file: String,
}

impl Inquiry<'_> {
    pub fn run(
        &self,
        report: &mut FindReport,
        progress: &(dyn Fn(Event) + Sync),
    ) -> Result<(), Error> {
        let Self { project, codebase, function, test_file, .. } = self;
        let (language, constraint) = (codebase.language, self.constraint());
        let folder = language.package_of(&constraint.file, project.files());
        let toolchain =
            language.toolchain(&folder, &project.run_context(language.id()), project.files())?;
        progress(Event::Detail(toolchain.describe()));
        let watched = codebase.watched_text(function.file).into_iter().collect();
        let workers =
            project.workers(Fingerprints::of(project).of_all(), &folder, toolchain, watched);
        let samples = project.read_samples(codebase);

        progress(Event::Started { stage: Stage::Proving, steps: None });
        let search =
            Search { codebase, samples: &samples, file: function.file, test_file, is_wary: false };
        let found = workers.with(|runner| {
            match search.reproduce(*function, &constraint, self.report, runner)? {
                Reproduction::Found(plan, today) => {
                    Ok(Ok((self.print(*plan, &today, runner)?, today)))
                }
                Reproduction::NotSeen(account) => Ok(Err(account)),
                Reproduction::NotUnderstood(lack) => {
                    self.ask_model(format!("the description was not understood: {lack}"), runner)
                }
            }
        })?;
        let mut judged = Judged {
            constraint,
            outcome: Outcome::Proven,
            tests: Vec::new(),
            gates: Vec::new(),
            reason: None,
            evidence: Vec::new(),
        };
        let refusal = match found {
            Err(account) => Some(Reason::new(ReasonCode::NoWitness, account)),
            Ok((attempt, today)) => {
                judged.gates.clone_from(&attempt.gates);
                match attempt.objection() {
                    Some(objection) => Some(Reason::new(
                        ReasonCode::GateFailed,
                        format!("{today}, but its test stopped at {objection}"),
                    )),
                    None => {
                        judged.tests.clone_from(&attempt.authored.tests);
                        let caught_by = judged.tests.first().cloned();
                        judged.evidence.push(Evidence {
                            violation: today,
                            diff: String::new(),
                            caught_by,
                            test_code: Some(attempt.code.clone()),
                        });
                        judged.outcome = if report.mode == Mode::Fix {
                            Outcome::Written
                        } else {
                            Outcome::Proven
                        };
                        self.write(&attempt, &*workers.toolchain, report)?
                            .err()
                            .map(|why| Reason::new(ReasonCode::NotWritten, why))
                    }
                }
            }
        };
        if refusal.is_some() {
            (judged.outcome, judged.reason, judged.tests) = (Outcome::Flagged, refusal, Vec::new());
        }
        report.constraints.push(judged);
        Ok(())
    }

    fn constraint(&self) -> Constraint {
        let (codebase, id) = (self.codebase, self.function);
        let (file, function) =
            (codebase.files[id.file].text.path.clone(), codebase.display_name(id));
        // Of a traceback, only the words and the error are kept, since its paths are someone's own.
        let words = self.report.lines().filter(|line| {
            !line.starts_with([' ', '\t', '#'])
                && !line.starts_with("Traceback")
                && !line.starts_with("Stack trace")
        });
        let description = words
            .map(|line| line.split(" in /").next().unwrap_or(line))
            .collect::<Vec<_>>()
            .join(" ");
        Constraint {
            id: stable_id(&[&file, &function, &description]),
            kind: ConstraintKind::BugRepro,
            language: codebase.language.id(),
            line: codebase.function(id).line,
            description: description.trim().chars().take(MAX_DESCRIPTION_CHARS).collect(),
            file,
            function,
        }
    }

    /// Adds the plan to the source's test file, and takes it through the gates.
    fn print(
        &self,
        plan: TestPlan,
        today: &str,
        runner: &mut dyn Runner,
    ) -> Result<Attempt, RunError> {
        let (project, language, path) = (self.project, self.codebase.language, &self.test_file);
        let stored = StoredText::read(&project.root().join(path)).ok();
        let old = stored.as_ref().map(|stored| stored.text.as_str());
        let printed = language.print_tests(path, old, &[plan], project.files());
        let (test, file) = (&printed.tests[0], FileText::new(path, printed.text.as_str()));
        let inspection = language.inspect(path, &file.text, project.files());
        let candidate = gate::Candidate {
            language,
            file: &file,
            inspection: &inspection,
            name: &test.name,
            spans: &[test.span],
            existing: &[],
            limits: &[],
        };
        let gates = reading_gates(project, &candidate);
        let (own, earlier): (Vec<_>, Vec<_>) =
            inspection.tests.iter().partition(|other| other.span.overlaps(test.span));
        let twin = earlier
            .into_iter()
            .find(|other| own.first().is_some_and(|own| own.tokens == other.tokens));
        let name = twin.map_or(&test.name, |twin| &twin.name).clone();
        let code = twin.map_or(test.span, |twin| twin.span).text(&file.text).to_owned();
        let is_sound = gates.iter().all(|gate| gate.verdict.is_pass());
        let file = if is_sound { runner.adapt(file, &[test.span])? } else { file };
        let authored = AuthoredFile { file, tests: vec![TestId { file: path.clone(), name }] };
        self.try_out(
            Attempt { authored, code, gates, stored, is_present: twin.is_some() },
            today,
            runner,
        )
    }

    /// The gates that run. The fourth is inverted, and the code as it is stands for the fifth's violation.
    /// `symptom` is what the code is known to do, which is no accident of the test.
    fn try_out(
        &self,
        mut attempt: Attempt,
        symptom: &str,
        runner: &mut dyn Runner,
    ) -> Result<Attempt, RunError> {
        for (gate, passed) in [
            (PASSES_ON_CORRECT, "inverted for a bug: it fails on the code as it is"),
            (FAILS_ON_VIOLATED, "the bug is the violation, and it fails a second time"),
        ] {
            if attempt.objection().is_some() {
                break;
            }
            let outcome = runner.run(&[attempt.authored.trial(TIMEOUT_ON_CORRECT)])?.remove(0);
            let test = outcome
                .tests
                .iter()
                .find(|test| test.status != Status::Failed)
                .unwrap_or(&outcome.tests[0]);
            let is_accident = ACCIDENTS
                .iter()
                .any(|words| test.message.contains(words) && !symptom.contains(words));
            let verdict = match (outcome.effects.first(), test.status) {
                (Some(effect), _) => Verdict::Fail(format!("it attempts an effect ({effect})")),
                (None, Status::Failed) if is_accident => {
                    Verdict::Fail(format!("it fails for another reason: {}", test.message))
                }
                (None, Status::Failed) => Verdict::Pass(format!("{passed}: {}", test.message)),
                (None, Status::Passed) => {
                    Verdict::Fail("it passes on the code as it is, and so shows no bug".to_owned())
                }
                (None, _) => on_correct(test),
            };
            attempt.gates.push(result(gate, verdict));
        }
        Ok(attempt)
    }

    /// A model's test of a report that rules could not read, or else `lack` with how the model fared.
    fn ask_model(
        &self,
        lack: String,
        runner: &mut dyn Runner,
    ) -> Result<Result<(Attempt, String), String>, RunError> {
        let Self { project, codebase, function, test_file, .. } = self;
        let Some(model) = &project.model else { return Ok(Err(lack)) };
        let task = format!(
            "This bug was reported:\n\n{}\n\nWrite a test that asserts the right behaviour, so that it fails now and passes once the bug is fixed.",
            self.report
        );
        let brief = Brief { codebase, function: *function, test_file, call: None, task };
        let mut chat = Chat::new(model, &project.options.cancel, &brief, project.files());
        let name = codebase.display_name(*function);
        let is_taken =
            |path: &str| path == test_file || project.root().join(path).symlink_metadata().is_ok();
        let mut refusal = String::new();
        for _ in 0..project.settings().max_verification_attempts {
            let code = match chat.next() {
                Ok(code) => code,
                Err(why) => return Ok(Err(format!("{lack}\nthe model did not help: {why}"))),
            };
            let path = path_beside(test_file, &name, &code, is_taken);
            let (authored, gates) =
                AuthoredFile::read(project, codebase.language, path, &code, &[], &[]);
            let attempt = self.try_out(
                Attempt { authored, code, gates, stored: None, is_present: false },
                self.report,
                runner,
            )?;
            let own_name = name.rsplit('.').next().unwrap_or(&name);
            refusal = match attempt.objection() {
                Some(objection) => format!("its test stopped at {objection}"),
                None if !attempt.code.contains(&format!("{own_name}(")) => {
                    format!("its test does not call {name}")
                }
                None => {
                    return Ok(Ok((
                        attempt,
                        "a model read the description; check that its test says what you meant"
                            .to_owned(),
                    )));
                }
            };
            chat.refuse(&refusal);
        }
        Ok(Err(format!("{lack}\nthe model did not help: {refusal}")))
    }

    fn write(
        &self,
        attempt: &Attempt,
        toolchain: &dyn quell_core::runner::Toolchain,
        report: &mut FindReport,
    ) -> Result<Result<(), String>, Error> {
        if report.mode != Mode::Fix || attempt.is_present {
            return Ok(Ok(()));
        }
        let FileText { path, text } = &attempt.authored.file;
        let bytes = StoredText::bytes_for(attempt.stored.as_ref(), text)
            .map_err(Error::io("write", path))?;
        let before = attempt.stored.as_ref().map(|stored| stored.bytes.as_slice());
        let written = self.project.write_confirmed(
            toolchain,
            &attempt.authored,
            before,
            &bytes,
            Status::Failed,
        )?;
        report.files_written.extend(written.is_ok().then(|| path.clone()));
        Ok(written)
    }
}
