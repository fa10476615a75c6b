//! The generic worker, with what JavaScript adds to it.

use std::collections::HashMap;
use std::sync::Arc;

use quell_core::observation::Observation;
use quell_core::runner::{ProbeBatch, RunError, Runner, Survey, Trial, TrialResult};
use quell_core::{Edit, FileText, LineIndex, Span, apply_edits};
use quell_run::Worker;
use serde_json::json;

use super::classes::{Classes, Products};
use super::switches::Switchboard;
use super::together::Together;

const WAIVER: &str = "// @ts-expect-error -- deliberately outside the declared types";

pub struct JsWorker {
    worker: Worker,
    classes: Arc<Classes>,
    switchboard: Switchboard,
    together: Together,
    watched: Vec<FileText>,
    /// By source file, for those that have been probed.
    products: HashMap<String, Products>,
}

impl JsWorker {
    pub fn new(worker: Worker, classes: Arc<Classes>, watched: &[FileText]) -> Self {
        Self {
            worker,
            classes,
            switchboard: Switchboard::default(),
            together: Together::default(),
            watched: watched.to_vec(),
            products: HashMap::new(),
        }
    }

    fn switched(&mut self, trials: &[Trial]) -> Vec<Trial> {
        let violations: Vec<_> =
            trials.iter().filter_map(|trial| trial.violation.as_ref()).collect();
        let mut switched = self.switchboard.switch(&violations).into_iter();
        let trials = trials.iter().map(|trial| Trial {
            violation: trial.violation.as_ref().and_then(|_| switched.next()),
            ..trial.clone()
        });
        trials.collect()
    }
}

impl Runner for JsWorker {
    fn survey(&mut self, test_files: &[String]) -> Result<Survey, RunError> {
        self.worker.survey(test_files)
    }

    fn probe(&mut self, batch: &ProbeBatch) -> Result<Vec<Observation>, RunError> {
        let violation = self.switchboard.switch(&Vec::from_iter(batch.violation)).pop();
        let mut observations =
            self.worker.probe(&ProbeBatch { violation: violation.as_ref(), ..*batch })?;
        let products = self.products.entry(batch.source.to_owned()).or_insert_with(|| {
            self.watched
                .iter()
                .find(|file| file.path == batch.source)
                .map(Products::of)
                .unwrap_or_default()
        });
        for observation in &mut observations {
            self.classes.identify(observation, batch.source);
            products.identify(observation);
        }
        Ok(observations)
    }

    fn run(&mut self, trials: &[Trial]) -> Result<Vec<TrialResult>, RunError> {
        let trials = self.switched(trials);
        self.worker.run(&trials)
    }

    fn run_many(&mut self, trials: &[Trial]) -> Result<Vec<TrialResult>, RunError> {
        let trials = self.switched(trials);
        self.together.run(&mut self.worker, &trials)
    }

    fn adapt(&mut self, file: FileText, new_tests: &[Span]) -> Result<FileText, RunError> {
        let request = json!({ "op": "typeErrors", "path": file.path, "text": &*file.text });
        let mut lines: Vec<u32> = self.worker.ask(&request)?;
        lines.sort_unstable();
        lines.dedup();
        let index = LineIndex::new(&file.text);
        let newline = quell_core::newline_of(&file.text);
        let starts = lines.into_iter().filter_map(|line| index.start_of(line));
        let inside = starts
            .filter(|&start| new_tests.iter().any(|test| test.start < start && start < test.end));
        let waivers = inside.map(|start| {
            let line = &file.text[start..];
            let indent = &line[..line.len() - line.trim_start().len()];
            Edit::insert(start, format!("{indent}{WAIVER}{newline}"))
        });
        let text = apply_edits(&file.text, &waivers.collect::<Vec<_>>());
        Ok(FileText::new(file.path, text))
    }
}
