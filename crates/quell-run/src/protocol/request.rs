//! What a worker is sent.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use quell_core::runner::{
    PROBE_HIT_LIMIT, Probe, ProbeBatch, TestId, Trial, ViolatedFile, Violation,
};
use quell_core::{FileText, Span};
use serde::Serialize;
use serde_json::{Value as Json, json};

pub(crate) fn line(request: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(request).expect("requests are plain data");
    line.push(b'\n');
    line
}

pub(crate) fn start(
    root: &Path,
    temp: &Path,
    worker: usize,
    watched: &[FileText],
    settings: Json,
) -> Vec<u8> {
    let watched = watched.iter().map(|file| json!({ "path": file.path, "text": &*file.text }));
    line(&json!({
        "op": "start",
        "root": root.to_string_lossy(),
        "temp": temp.to_string_lossy(),
        "worker": worker,
        "hit_limit": PROBE_HIT_LIMIT,
        "watched": watched.collect::<Json>(),
        "settings": settings,
    }))
}

pub(crate) fn survey(files: &[String], skip: &[TestId], timeout: Duration) -> Vec<u8> {
    line(
        &json!({ "op": "survey", "files": files, "skip": skip, "timeout_ms": timeout.as_millis() }),
    )
}

/// Asks for `probes`, which are what is left of the batch.
pub(crate) fn probe(batch: &ProbeBatch, probes: &[Probe]) -> Vec<u8> {
    let mut texts = Texts::default();
    let probes = probes
        .iter()
        .map(|probe| json!({ "code": probe.code, "fixtures": probe.fixtures, "seed": probe.seed }));
    let violation = batch.violation.map(|violation| texts.violation(violation));
    line(&json!({
        "op": "probe",
        "source": batch.source,
        "test_file": batch.test_file,
        "probes": probes.collect::<Json>(),
        "operands": batch.operands,
        "in_detail": batch.in_detail,
        "violation": violation,
        "texts": texts.all(),
    }))
}

pub(crate) fn run(trials: &[Trial]) -> Vec<u8> {
    let mut texts = Texts::default();
    let trials: Json = trials.iter().map(|trial| texts.trial(trial)).collect();
    line(&json!({ "op": "run", "trials": trials, "texts": texts.all() }))
}

/// The distinct texts of one request.
#[derive(Default)]
struct Texts(Vec<Arc<str>>);

impl Texts {
    fn all(&self) -> Vec<&str> {
        self.0.iter().map(|text| &**text).collect()
    }

    fn index(&mut self, text: &Arc<str>) -> usize {
        self.0.iter().position(|known| known == text).unwrap_or_else(|| {
            self.0.push(text.clone());
            self.0.len() - 1
        })
    }

    fn trial(&mut self, trial: &Trial) -> Json {
        let candidate = trial.candidate_file.as_ref();
        json!({
            "tests": &*trial.tests,
            "candidate_file":
                candidate.map(|file| json!({ "path": file.path, "text": self.index(&file.text) })),
            "violation": trial.violation.as_ref().map(|violation| self.violation(violation)),
            "stop_at_failure": trial.stop_at_failure,
            "timeout_ms": trial.timeout.as_millis(),
        })
    }

    fn violation(&mut self, violation: &Violation) -> Json {
        let files: Json = violation.files.iter().map(|file| self.violated_file(file)).collect();
        json!({ "acts_at_load": violation.acts_at_load, "files": files })
    }

    fn violated_file(&mut self, file: &ViolatedFile) -> Json {
        let text = file.text();
        let function = file.function.and_then(|Span { start, end }| {
            let end = (end + text.len()).checked_sub(file.original.text.len())?;
            let first_line = text.get(..start)?.matches('\n').count() + 1;
            let last_line = first_line + text.get(start..end)?.trim_end().matches('\n').count();
            Some(json!({ "start": start, "end": end, "first_line": first_line, "last_line": last_line }))
        });
        json!({
            "path": file.original.path,
            "original": self.index(&file.original.text),
            "text": self.index(&text.into()),
            "edits": file.edits,
            "function": function,
        })
    }
}
