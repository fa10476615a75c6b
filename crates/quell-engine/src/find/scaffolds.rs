//! Skipped tests that hand a constraint over to a person.

use quell_core::constraint::{Outcome, ReasonCode};
use quell_core::plan::{Expectation, Script, TestPlan};
use quell_core::runner::TestId;
use quell_core::{Value, stable_id};

use super::package::Package;
use super::verdicts::{Decided, LABEL_START, label};
use super::{FindReport, Job};
use crate::Error;
use crate::project::StoredText;

/// Starts the last line of a scaffold file. The hash after it shows whether a person has edited the file.
const SEAL: &str = "quell-scaffold:";
const NOTE_WIDTH: usize = 80;

/// Brings a source file's scaffolds up to date. A file that a person has edited is only ever added to.
pub(super) fn write(
    package: &Package,
    job: &Job,
    constraints: &mut [Decided],
    report: &mut FindReport,
) {
    let (project, language) = (package.project, package.codebase.language);
    let folder = [&package.folder, &project.settings().scaffold_dir]
        .into_iter()
        .flat_map(|path| path.split('/'));
    let folder = folder.filter(|part| !["", "."].contains(part)).collect::<Vec<_>>().join("/");
    let path = language.scaffold_file_for(
        &package.codebase.files[job.file].module,
        &folder,
        project.files(),
    );
    let stored = StoredText::read(&project.root().join(&path)).ok();
    let old = stored.as_ref().map(|stored| stored.text.as_str());
    let unedited = old.and_then(unsealed);

    let mut wanted: Vec<&mut Decided> = constraints
        .iter_mut()
        .filter(|decided| decided.judged.outcome == Outcome::Scaffolded)
        .collect();
    let print = |existing: Option<&str>, wanted: &[&mut Decided]| {
        language.print_tests(
            &path,
            existing,
            &wanted.iter().map(|decided| plan(decided)).collect::<Vec<_>>(),
            project.files(),
        )
    };
    let afresh = print(None, &wanted);
    for (decided, test) in wanted.iter_mut().zip(&afresh.tests) {
        decided.judged.tests.push(TestId { file: path.clone(), name: test.name.clone() });
    }
    let count = wanted.len();
    wanted
        .retain(|decided| old.is_none_or(|old| !old.contains(&label(&decided.judged.constraint))));
    let has_stale_ones = unedited.is_some_and(|text| {
        job.is_whole_file && text.matches(LABEL_START).count() != count - wanted.len()
    });
    let seal =
        |text: String| format!("{text}\n{} {SEAL} {}\n", language.line_comment(), hash(&text));
    let text = match (old, unedited) {
        _ if wanted.is_empty() && !has_stale_ones => return,
        (Some(old), None) => Some(print(Some(old), &wanted).text),
        (_, Some(text)) if !job.is_whole_file => Some(seal(print(Some(text), &wanted).text)),
        _ => (count > 0).then(|| seal(afresh.text)),
    };
    let done = match text {
        Some(text) => StoredText::bytes_for(stored.as_ref(), &text)
            .and_then(|bytes| project.replace_file(&path, &bytes))
            .map(|()| report.files_written.push(path.clone())),
        None => project.remove_file(&path),
    };
    report
        .runner_errors
        .extend(done.err().map(|error| Error::io("write", path)(error).to_string()));
}

/// The text above the seal, if it is still as Quell wrote it.
fn unsealed(text: &str) -> Option<&str> {
    let (before, seal) = text.rsplit_once(SEAL)?;
    let body = before[..before.rfind('\n')?].trim_end_matches('\r');
    (seal.trim() == hash(body)).then_some(body)
}

/// Git may convert the newlines, which is no edit.
fn hash(text: &str) -> String {
    stable_id(&text.trim_end().lines().collect::<Vec<_>>())
}

/// Breaks a note between words. The label with the id is one word, since it is searched for.
fn wrapped(note: &str) -> Vec<String> {
    let (text, label) =
        note.find(LABEL_START).map_or((note, None), |at| (&note[..at], Some(&note[at..])));
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace().chain(label) {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < NOTE_WIDTH => line.extend([" ", word]),
            Some(_) => lines.push(format!("  {word}")),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

fn plan(decided: &Decided) -> TestPlan {
    let judged = &decided.judged;
    let constraint = &judged.constraint;
    let passed: Vec<&str> = judged
        .gates
        .iter()
        .filter(|result| result.verdict.is_pass())
        .map(|result| &*result.gate)
        .collect();
    let stopped_at = judged
        .gates
        .iter()
        .find(|result| !result.verdict.is_pass())
        .map_or("the search for a call", |result| &result.gate);
    let why = judged
        .reason
        .as_ref()
        .map_or("", |reason| reason.message.strip_prefix(stopped_at).unwrap_or(&reason.message));
    let todo = match judged.reason.as_ref().map(|reason| reason.code) {
        Some(ReasonCode::ContradictsDocs) => {
            "make the code and its docs agree, then test what they say"
        }
        Some(ReasonCode::OneSidePinned) => "test a value right at the bound, and remove the skip",
        _ => "make a call that reaches it, assert the outcome, and remove the skip",
    };
    let notes = [
        format!("Constraint: {}", constraint.description),
        format!(
            "In {}, {} {}",
            constraint.file,
            constraint.function,
            label(&decided.judged.constraint)
        ),
        format!(
            "Gates passed: {}",
            if passed.is_empty() { "none".to_owned() } else { passed.join(", ") }
        ),
        format!("Stopped at {stopped_at}: {}", why.trim_start_matches([':', ' '])),
        format!("TODO: {todo}."),
    ];
    let words = constraint
        .description
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty());
    TestPlan {
        subject: constraint.function.clone(),
        behaviour: words.take(8).collect::<Vec<_>>().join(" "),
        notes: notes.iter().flat_map(|note| wrapped(note)).collect(),
        script: decided.best_call.clone().unwrap_or(Script { steps: Vec::new(), act: Value::Null }),
        expectation: Expectation::Todo(format!("scaffold: {}", constraint.description)),
    }
}
