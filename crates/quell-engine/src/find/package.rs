//! `find` for the files of one language that share a test runner.

use std::cmp::Reverse;
use std::sync::{Mutex, OnceLock};

use quell_core::constraint::{Reason, ReasonCode};
use quell_core::runner::{RunError, Runner, TestId};
use quell_extract::{Breakage, Codebase, Samples};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::{Cache, Record};
use super::delivery::Delivery;
use super::fingerprints::Fingerprints;
use super::judging::judge;
use super::verdicts::{FileVerdicts, unjudged};
use super::{FindReport, Job, Mode, Notice, Progress};
use crate::project::Scope;
use crate::suite::{Metered, Suite, Workers};
use crate::{Error, Event, Project, Stage};

pub(super) struct Package<'a> {
    pub project: &'a Project,
    pub codebase: &'a Codebase,
    pub scope: &'a Scope,
    pub folder: String,
    pub jobs: Vec<Job>,
    pub fingerprints: &'a Fingerprints,
    pub progress: Progress<'a>,
}

/// What the jobs of a package share while they run.
pub(super) struct Grounds<'a> {
    pub project: &'a Project,
    pub codebase: &'a Codebase,
    pub samples: Samples,
    pub suite: Suite,
    jobs: &'a [Job],
    suspects_at_load: OnceLock<Result<Vec<u32>, RunError>>,
}

/// What the run of the existing tests showed, apart from any verdict.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct SuiteState {
    pub notices: Vec<Notice>,
    pub red: Vec<TestId>,
    /// The files that have passing tests.
    #[serde(default)]
    pub files: Vec<String>,
}

impl Package<'_> {
    /// Judges every job, writes what `mode` asks for, and adds it all to `report`.
    pub(super) fn run(&self, mode: Mode, report: &mut FindReport) -> Result<Vec<Record>, Error> {
        let (project, codebase) = (self.project, self.codebase);
        let language = codebase.language;
        let toolchain = language.toolchain(
            &self.folder,
            &project.run_context(language.id()),
            project.files(),
        )?;
        let runner = toolchain.describe();
        let cache = Cache::new(self, &format!("{runner} {}", toolchain.installed()));
        (self.progress)(Event::Detail(runner));
        let remembered = cache.whole_run();
        let is_watched = |&file: &usize| {
            remembered.is_none() && self.scope.has_file(&codebase.files[file].text.path)
        };
        let watched = (0..codebase.files.len())
            .into_par_iter()
            .filter(is_watched)
            .filter_map(|file| codebase.watched_text(file));
        let workers =
            project.workers(self.fingerprints.of_all(), &self.folder, toolchain, watched.collect());
        let (state, mut verdicts) =
            remembered.map_or_else(|| self.judge_all(&workers, &cache), Ok)?;
        report.notices.extend(state.notices.iter().cloned());
        Delivery { package: self, workers: &workers, suite: &state, mode }
            .deliver(&mut verdicts, report)?;
        report.constraints.extend(
            verdicts
                .iter()
                .flat_map(|file| &file.constraints)
                .map(|decided| decided.judged.clone()),
        );
        Ok(cache.after_delivery(state, verdicts))
    }

    fn judge_all(
        &self,
        workers: &Workers,
        cache: &Cache,
    ) -> Result<(SuiteState, Vec<FileVerdicts>), RunError> {
        let (project, codebase) = (self.project, self.codebase);
        (self.progress)(Event::Started { stage: Stage::RunningSuite, steps: None });
        let (survey, samples) = rayon::join(
            || workers.with(|runner| runner.survey(&[])),
            || project.read_samples(codebase),
        );
        let suite = Suite::new(codebase, survey?);
        let state = SuiteState {
            notices: suite.notices.clone(),
            red: suite.red.clone(),
            files: suite.files(),
        };
        cache.store_suite(&state);
        let grounds = Grounds {
            project,
            codebase,
            samples,
            suite,
            jobs: &self.jobs,
            suspects_at_load: OnceLock::new(),
        };

        (self.progress)(Event::Started {
            stage: Stage::Proving,
            steps: Some(self.jobs.iter().map(|job| job.targets.len()).sum()),
        });
        let mut largest_first: Vec<(usize, &Job)> = self.jobs.iter().enumerate().collect();
        largest_first.sort_by_key(|(_, job)| Reverse(job.targets.len()));
        let setup_errors = Mutex::new(Vec::new());
        let keys = cache.file_keys(&grounds.suite);
        let run_job = |(position, job): (usize, &Job)| {
            let key = keys[position].clone();
            let verdicts = match cache.recall(job, &key) {
                Some(verdicts) => verdicts,
                None => match workers.with(|runner| self.judge_metered(&grounds, job, runner)) {
                    Err(RunError::Worker(failure)) => inconclusive(job, &failure),
                    Err(error @ RunError::Setup { .. }) => {
                        let verdicts = inconclusive(job, &error.to_string().replace('\n', " "));
                        setup_errors.lock().expect("no holder panics").push(error);
                        verdicts
                    }
                    judged => judged?,
                },
            };
            cache.store(job, key, &verdicts);
            (self.progress)(Event::Advanced { steps: job.targets.len() });
            Ok((position, verdicts))
        };
        let mut verdicts: Vec<_> =
            largest_first.into_iter().par_bridge().map(run_job).collect::<Result<_, RunError>>()?;
        // One file that upsets the runner is that file's trouble. If all do, it is the runner's.
        let mut setup_errors = setup_errors.into_inner().expect("no holder panics");
        if setup_errors.len() == self.jobs.len()
            && let Some(error) = setup_errors.pop()
        {
            return Err(error);
        }
        verdicts.sort_by_key(|(position, _)| *position);
        Ok((state, verdicts.into_iter().map(|(_, verdicts)| verdicts).collect()))
    }

    fn judge_metered(
        &self,
        grounds: &Grounds,
        job: &Job,
        runner: &mut dyn Runner,
    ) -> Result<FileVerdicts, RunError> {
        let mut runner = Metered::new(runner);
        let verdicts = judge(grounds, job, &mut runner)?;
        (self.progress)(Event::Detail(format!(
            "{}: {runner}",
            self.codebase.files[job.file].text.path
        )));
        Ok(verdicts)
    }

    /// Flags every constraint, since the package's runner cannot be used.
    pub(super) fn give_up(&self, error: &RunError, report: &mut FindReport) {
        let reason =
            Reason::new(ReasonCode::NoRunner, error.to_string().lines().next().unwrap_or_default());
        let targets =
            self.jobs.iter().flat_map(|job| &job.targets).filter(|target| !target.is_restatement);
        report.constraints.extend(targets.map(|target| unjudged(target, Some(reason.clone()))));
        report.runner_errors.push(error.to_string());
    }
}

fn inconclusive(job: &Job, failure: &str) -> FileVerdicts {
    let reason =
        Reason::new(ReasonCode::Inconclusive, format!("the test worker failed: {failure}"));
    let decided = |target| super::verdicts::Decided {
        judged: unjudged(target, Some(reason.clone())),
        proofs: Vec::new(),
        best_call: None,
    };
    FileVerdicts {
        constraints: job
            .targets
            .iter()
            .filter(|target| !target.is_restatement)
            .map(decided)
            .collect(),
        plans: Vec::new(),
    }
}

impl Grounds<'_> {
    /// The existing tests that might catch a violation in `job` that acts on load.
    pub(super) fn suspects_at_load(
        &self,
        job: &Job,
        runner: &mut dyn Runner,
    ) -> Result<Vec<u32>, RunError> {
        let own = job.breakages_at_load();
        if own.is_empty() {
            return Ok(Vec::new());
        }
        let all: Vec<&Breakage> = self.jobs.iter().flat_map(Job::breakages_at_load).collect();
        let of_package = self
            .suspects_at_load
            .get_or_init(|| self.suite.narrow(self.codebase, &all, &self.suite.all(), runner))
            .clone()?;
        if own.len() == all.len() {
            Ok(of_package)
        } else {
            self.suite.narrow(self.codebase, &own, &of_package, runner)
        }
    }
}

impl Job {
    pub(super) fn breakages_at_load(&self) -> Vec<&Breakage> {
        let breakages = self
            .targets
            .iter()
            .flat_map(|target| &target.checks)
            .filter_map(|check| check.breakage.as_ref());
        breakages.filter(|breakage| breakage.triggers.is_empty()).collect()
    }
}
