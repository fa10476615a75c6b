//! One package's tests, and the mutants that they reach.

use std::sync::Arc;

use quell_core::FileText;
use quell_core::runner::{RunError, Survey};
use quell_core::watch::Hit;
use quell_extract::{Attack, Codebase, FunctionId, Mutant, Places};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::judging::Ending;
use super::{JudgedMutant, rules};
use crate::find::{Fingerprints, Progress, diff_of};
use crate::suite::{Suite, Workers};
use crate::{Event, Project};

pub(super) struct Arena<'a> {
    pub codebase: &'a Codebase,
    pub workers: &'a Workers,
    pub suite: Suite,
    pub progress: Progress<'a>,
    /// The base's text of a test file, which then stands in for the one on disk.
    pub stand_ins: Vec<FileText>,
    places: &'a Places,
    hits: FxHashSet<Hit>,
}

impl Project {
    pub(super) fn workers_for(
        &self,
        codebase: &Codebase,
        package: &str,
        watched: Vec<FileText>,
        progress: Progress,
    ) -> Result<Arc<Workers>, RunError> {
        let language = codebase.language;
        let toolchain =
            language.toolchain(package, &self.run_context(language.id()), self.files())?;
        progress(Event::Detail(toolchain.describe()));
        Ok(self.workers(Fingerprints::of(self).of_all(), package, toolchain, watched))
    }
}

impl<'a> Arena<'a> {
    pub fn new(
        codebase: &'a Codebase,
        places: &'a Places,
        workers: &'a Workers,
        survey: Survey,
        progress: Progress<'a>,
    ) -> Self {
        let hits = survey.tests.iter().flat_map(|test| &test.hits).copied().collect();
        let suite = Suite::new(codebase, survey);
        Self { codebase, workers, suite, progress, stand_ins: Vec::new(), places, hits }
    }

    /// The mutants of the code that the tests run, and of the schemas that `test_texts` name.
    pub fn mutants(&self, test_texts: &[&str]) -> Vec<Mutant> {
        let is_named = |id: FunctionId| {
            let name = self.codebase.display_name(id);
            test_texts.iter().any(|text| text.contains(&name))
        };
        let of_file = |file: usize| {
            let functions = || self.codebase.functions_of(file);
            let is_run = functions().any(|id| self.is_run(id));
            let is_schema = |id: &FunctionId| !self.codebase.function(*id).rules.is_empty();
            if !is_run && !functions().filter(is_schema).any(is_named) {
                return Vec::new();
            }
            let mut mutants = quell_extract::mutants(self.codebase, self.places, file);
            mutants.retain(|mutant| match mutant.attack {
                _ if mutant.places.is_empty() => is_run || is_named(mutant.function),
                Attack::Violation => self.is_run(mutant.function),
                _ => mutant.places.iter().any(|hit| self.is_hit(mutant.function, *hit)),
            });
            mutants
        };
        if self.suite.all().is_empty() {
            return Vec::new();
        }
        (0..self.codebase.files.len()).into_par_iter().flat_map_iter(of_file).collect()
    }

    /// Code that runs on load counts where a test runs some of its file, or a shared fixture alone does.
    fn is_hit(&self, function: FunctionId, hit: Hit) -> bool {
        let whole = quell_core::Span::new(0, self.codebase.files[function.file].text.text.len());
        self.hits.contains(&hit)
            || (self.suite.acts_at_load(&[hit])
                && (self.hits.is_empty()
                    || self.places.inside(function.file, whole).any(|it| self.hits.contains(&it))))
    }

    fn places_in(&self, id: FunctionId) -> impl Iterator<Item = Hit> {
        self.places.inside(id.file, self.codebase.function(id).span)
    }

    fn is_run(&self, id: FunctionId) -> bool {
        self.places_in(id).any(|hit| self.is_hit(id, hit))
    }

    /// Whether any of `tests` runs a function that callers know by `name`.
    pub fn runs_function(&self, tests: &[u32], name: &str) -> bool {
        let mut places = self.codebase.named(name).iter().flat_map(|&id| self.places_in(id));
        places.any(|hit| self.suite.hitting(&[hit]).iter().any(|test| tests.contains(test)))
    }

    pub fn acts_at_load(&self, mutant: &Mutant) -> bool {
        mutant.places.is_empty() || mutant.places.iter().any(|hit| self.suite.acts_at_load(&[*hit]))
    }

    /// The tests that could notice a mutant, the cheapest first. What ran on load may matter to any.
    pub fn suspects(&self, mutant: &Mutant) -> Vec<u32> {
        let mut tests: Vec<u32> =
            mutant.places.iter().flat_map(|hit| self.suite.hitting(&[*hit])).collect();
        tests.sort_unstable();
        tests.dedup();
        if self.acts_at_load(mutant) {
            let mut others = self.suite.all();
            others.retain(|test| tests.binary_search(test).is_err());
            tests.extend(others);
        }
        tests
    }

    pub fn describe(&self, mutant: &Mutant, ending: &Ending) -> JudgedMutant {
        let (breakage, source) =
            (&mutant.breakage, &self.codebase.files[mutant.breakage.file].text);
        JudgedMutant {
            file: source.path.clone(),
            line: mutant.line,
            function: self.codebase.display_name(mutant.function),
            rule: rules::of(mutant.attack).id,
            description: breakage.summary.clone(),
            diff: diff_of(&source.text, &breakage.edits),
            edits: breakage.edits.clone(),
            verdict: ending.verdict,
            reached_by: self.suspects(mutant).len(),
            test: ending.test.map(|test| self.suite.id(test).clone()),
            reason: ending.reason.clone(),
        }
    }
}
