//! Sending calls to a worker.

use quell_core::Value;
use quell_core::observation::Observation;
use quell_core::plan::Script;
use quell_core::runner::{Probe, ProbeBatch, RunError, Runner, Violation};
use quell_core::watch::Mark;

use super::weight::abbreviated;
use crate::Codebase;

pub(crate) struct Prober<'a> {
    pub codebase: &'a Codebase,
    pub file: usize,
    pub test_file: &'a str,
    pub runner: &'a mut dyn Runner,
}

/// A call as a test would write it.
pub(crate) fn script_of(mut call: Value) -> Script {
    fn abbreviate(value: &mut Value) {
        match abbreviated(value) {
            Some(short) => *value = short,
            None => value.children_mut().into_iter().for_each(abbreviate),
        }
    }
    abbreviate(&mut call);
    Script::of(&call)
}

impl Prober<'_> {
    pub(crate) fn probe_of(&self, script: &Script, seed: u32) -> Probe {
        let mut fixtures = Vec::new();
        for value in script.values() {
            value.visit(&mut |part| match part {
                Value::Fixture(name) if !fixtures.contains(name) => fixtures.push(name.clone()),
                _ => {}
            });
        }
        Probe { code: self.codebase.language.print_probe(script), fixtures, seed }
    }

    pub(crate) fn explore(
        &mut self,
        probes: &[Probe],
        operands: &[Mark],
    ) -> Result<Vec<Observation>, RunError> {
        self.send(probes, operands, false, None)
    }

    pub(crate) fn examine(
        &mut self,
        probes: &[Probe],
        violation: Option<&Violation>,
    ) -> Result<Vec<Observation>, RunError> {
        self.send(probes, &[], true, violation)
    }

    fn send(
        &mut self,
        probes: &[Probe],
        operands: &[Mark],
        in_detail: bool,
        violation: Option<&Violation>,
    ) -> Result<Vec<Observation>, RunError> {
        if probes.is_empty() {
            return Ok(Vec::new());
        }
        let source = &self.codebase.files[self.file].text.path;
        let mut observations = self.runner.probe(&ProbeBatch {
            source,
            test_file: self.test_file,
            probes,
            operands,
            in_detail,
            violation,
        })?;
        observations.iter_mut().for_each(|observation| observation.hits.sort_unstable());
        Ok(observations)
    }
}
