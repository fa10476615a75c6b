//! Verdicts, remembered under a hash of everything that they could depend on.
//!
//! Each record has two keys. One stands for the whole project: while it holds, nothing need run. The other
//! stands for one source file, the tests that run it, what those load, and every file that is not code.

use std::collections::BTreeSet;
use std::fs;

use blake3::Hash;
use quell_core::constraint::{Outcome, ReasonCode};
use quell_core::{FileRole, stable_id};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Job;
use super::fingerprints::{Fingerprints, joined};
use super::package::{Package, SuiteState};
use super::verdicts::FileVerdicts;
use crate::Project;
use crate::languages::LANGUAGES;
use crate::project::DiskFiles;
use crate::suite::Suite;

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    name: String,
    /// Stands for Quell, the runner, the settings and the constraints asked about.
    setting: String,
    project_key: String,
    file_key: String,
    content: Content,
}

#[derive(Serialize, Deserialize)]
enum Content {
    Suite(SuiteState),
    File(FileVerdicts),
}

pub(super) struct Cache<'a> {
    package: &'a Package<'a>,
    is_on: bool,
    environment: String,
    project_key: String,
}

impl<'a> Cache<'a> {
    pub(super) fn new(package: &'a Package<'a>, runner: &str) -> Self {
        let project = package.project;
        let build = std::env::current_exe()
            .and_then(fs::metadata)
            .map(|program| (program.len(), program.modified().ok()))
            .ok();
        let facts = format!(
            "{build:?} {:?} {:?} {}",
            project.root(),
            project.settings(),
            project.options.no_sandbox
        );
        Self {
            package,
            // What an embedder's gate, a model or a caller's test decides cannot be hashed.
            is_on: !project.options.no_cache
                && project.options.gates.is_empty()
                && project.model.is_none()
                && package.jobs.iter().all(|job| job.supplied.is_none()),
            environment: stable_id(&[env!("CARGO_PKG_VERSION"), runner, &facts]),
            project_key: package.fingerprints.of_all(),
        }
    }

    fn record(&self, job: Option<&Job>, file_key: String, content: Content) -> Record {
        let (name, setting) = self.address(job);
        Record { name, setting, project_key: self.project_key.clone(), file_key, content }
    }

    fn address(&self, job: Option<&Job>) -> (String, String) {
        let codebase = self.package.codebase;
        let subject = job.map_or(&self.package.folder, |job| &codebase.files[job.file].text.path);
        let ids =
            job.iter().flat_map(|job| &job.targets).map(|target| target.constraint.id.as_str());
        // A look at part of a file does not displace the verdicts on all of it.
        let kind = format!("{:?}", (codebase.language.id(), job.map(|job| job.is_whole_file)));
        let name = format!("cache/{}.json", stable_id(&[&kind, subject]));
        (name, stable_id(&ids.chain([self.environment.as_str()]).collect::<Vec<_>>()))
    }

    fn load(&self, job: Option<&Job>) -> Option<Record> {
        let (name, setting) = self.address(job);
        self.is_on
            .then(|| self.package.project.load_state::<Record>(&name))?
            .filter(|record| record.setting == setting)
    }

    /// Every verdict of the package, if no file at all has changed.
    pub(super) fn whole_run(&self) -> Option<(SuiteState, Vec<FileVerdicts>)> {
        let current = |job| {
            self.load(job)
                .filter(|record| record.project_key == self.project_key)
                .map(|record| record.content)
        };
        let Content::Suite(state) = current(None)? else { return None };
        let of_job = |job| {
            if let Content::File(verdicts) = current(Some(job))? { Some(verdicts) } else { None }
        };
        Some((state, self.package.jobs.par_iter().map(of_job).collect::<Option<_>>()?))
    }

    /// The key of each job's file, in the order of the jobs.
    pub(super) fn file_keys(&self, suite: &Suite) -> Vec<String> {
        let Package { project, codebase, fingerprints, jobs, .. } = self.package;
        if !self.is_on {
            return vec![String::new(); jobs.len()];
        }
        let loaded = fingerprints.with_imports(project.files());
        let source = |file: usize| loaded(&codebase.files[file].text.path);
        let of_test = |test: u32| {
            let id = suite.id(test);
            let sources = suite.files_run_by(test).iter().filter_map(|&file| source(file));
            let name = blake3::hash(format!("{}\0{}", id.file, id.name).as_bytes());
            joined(sources.chain(loaded(&id.file)).chain([name]))
        };
        let tests: Vec<Hash> = suite.all().into_par_iter().map(of_test).collect();
        let (all_tests, common) = (joined(tests.iter().copied()), self.common_key(suite));
        let of_job = |job: &Job| {
            let tests = match job.breakages_at_load()[..] {
                [] => joined(suite.running(job.file).iter().map(|&test| tests[test as usize])),
                _ => all_tests,
            };
            let callers = job.targets.iter().flat_map(|it| codebase.files_calling(it.function));
            let sources = callers.chain([job.file]).filter_map(source);
            let all = joined(sources.chain(loaded(&job.test_file)).chain([tests, common]));
            stable_id(&[&all.to_string(), &job.test_file])
        };
        jobs.par_iter().map(of_job).collect()
    }

    /// Stands for what any test may depend on without naming it.
    fn common_key(&self, suite: &Suite) -> Hash {
        let Package { project, codebase, fingerprints, .. } = self.package;
        let test_files: BTreeSet<&str> =
            suite.all().into_iter().map(|test| suite.id(test).file.as_str()).collect();
        let is_helper = |path: &&String| {
            codebase.language.role(path) == Some(FileRole::Test) && !test_files.contains(&***path)
        };
        let is_loaded_by_name = |path: &str| {
            let mut roles = LANGUAGES.iter().filter_map(|language| language.role(path));
            test_files.contains(path) || roles.any(|role| role != FileRole::Example)
        };
        let loaded = fingerprints.with_imports(project.files());
        let helpers = project.files().paths().iter().filter(is_helper).filter_map(|it| loaded(it));
        joined(helpers.chain([fingerprints.of_some(|path| !is_loaded_by_name(path))]))
    }

    pub(super) fn recall(&self, job: &Job, key: &str) -> Option<FileVerdicts> {
        match self.load(Some(job)).filter(|record| record.file_key == key)?.content {
            Content::File(verdicts) => Some(verdicts),
            Content::Suite(_) => None,
        }
    }

    pub(super) fn store_suite(&self, state: &SuiteState) {
        if self.is_on {
            save(
                self.package.project,
                &self.record(None, String::new(), Content::Suite(state.clone())),
            );
        }
    }

    pub(super) fn store(&self, job: &Job, key: String, verdicts: &FileVerdicts) {
        if self.is_on && is_settled(verdicts) {
            save(
                self.package.project,
                &self.record(Some(job), key, Content::File(verdicts.clone())),
            );
        }
    }

    /// The records as they stand once the written tests are part of the suite.
    pub(super) fn after_delivery(
        &self,
        state: SuiteState,
        verdicts: Vec<FileVerdicts>,
    ) -> Vec<Record> {
        let of_job = |(job, mut verdicts): (&Job, FileVerdicts)| {
            verdicts.plans.clear();
            for decided in &mut verdicts.constraints {
                decided.proofs.clear();
                decided.judged.tests.clear();
                decided.judged.evidence.iter_mut().for_each(|evidence| evidence.test_code = None);
                if matches!(decided.judged.outcome, Outcome::Written | Outcome::Covered) {
                    decided.cover();
                }
            }
            is_settled(&verdicts)
                .then(|| self.record(Some(job), String::new(), Content::File(verdicts)))
        };
        let suite = self.record(None, String::new(), Content::Suite(state));
        self.package
            .jobs
            .iter()
            .zip(verdicts)
            .filter_map(of_job)
            .chain([suite])
            .filter(|_| self.is_on)
            .collect()
    }
}

/// What a passing fault may have caused is not remembered.
fn is_settled(verdicts: &FileVerdicts) -> bool {
    let mut reasons =
        verdicts.constraints.iter().filter_map(|decided| decided.judged.reason.as_ref());
    !reasons.any(|reason| matches!(reason.code, ReasonCode::Inconclusive | ReasonCode::NotWritten))
}

/// A cache that cannot be written only costs time.
fn save(project: &Project, record: &Record) {
    let _ = project.store_state(&record.name, record);
}

/// Keeps the verdicts of a `--fix` for the project that it leaves behind, provided that nothing else changed.
pub(super) fn carry_over(
    project: &Project,
    before: &Fingerprints,
    written: &[String],
    records: Vec<Record>,
) {
    let after = Fingerprints::of_files(&DiskFiles::list(project.root().to_owned()));
    let written: BTreeSet<&str> = written.iter().map(String::as_str).collect();
    let untouched =
        |fingerprints: &Fingerprints| fingerprints.of_some(|path| !written.contains(path));
    if untouched(before) == untouched(&after) {
        let project_key = after.of_all();
        records.into_iter().for_each(|record| {
            save(project, &Record { project_key: project_key.clone(), ..record })
        });
    }
}
