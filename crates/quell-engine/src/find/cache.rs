//! Verdicts, remembered under a hash of everything that they could depend on.
//!
//! Each record has two keys. One stands for the whole project: while it holds, nothing need run. The other
//! stands for one source file, the tests that run it, what those load, and every file that is not code.

use std::collections::BTreeSet;
use std::fs;
use std::sync::OnceLock;

use quell_core::constraint::{Outcome, ReasonCode};
use quell_core::{FileRole, Files, stable_id};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Job;
use super::imports::{Imports, is_code};
use super::package::{Package, SuiteState};
use super::verdicts::FileVerdicts;
use crate::Project;
use crate::project::DiskFiles;
use crate::suite::Suite;

/// The content hash of each file of the project, in the order of its paths.
pub(crate) struct Fingerprints {
    files: Vec<(String, blake3::Hash)>,
}

impl Fingerprints {
    pub(crate) fn of(project: &Project) -> Self {
        Self::of_files(&project.disk)
    }

    fn of_files(disk: &DiskFiles) -> Self {
        let hash = |path: &String| {
            let mut hasher = blake3::Hasher::new();
            // A file that cannot be read counts as empty, to Quell as to its tests.
            let _ = fs::File::open(disk.root().join(path))
                .and_then(|file| hasher.update_reader(file).map(drop));
            (path.clone(), hasher.finalize())
        };
        Self { files: disk.paths().par_iter().map(hash).collect() }
    }

    fn digest(&self, positions: impl IntoIterator<Item = usize>) -> String {
        let mut hasher = blake3::Hasher::new();
        for (path, hash) in positions.into_iter().map(|position| &self.files[position]) {
            hasher.update(path.as_bytes()).update(hash.as_bytes());
        }
        hasher.finalize().to_hex().to_string()
    }

    fn matching(&self, test: impl Fn(&str) -> bool) -> Vec<usize> {
        (0..self.files.len()).filter(|&position| test(&self.files[position].0)).collect()
    }

    fn position(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|(known, _)| known.as_str().cmp(path)).ok()
    }

    /// Leaves out other files, since the machines of one run may each hold reports and logs of their own.
    pub(super) fn of_code(&self) -> String {
        stable_id(&[env!("CARGO_PKG_VERSION"), &self.digest(self.matching(is_code))])
    }

    /// Leaves out empty files: a report that is being redirected into the project is one.
    pub(crate) fn of_all(&self) -> String {
        let empty = blake3::hash(b"");
        self.digest((0..self.files.len()).filter(|&position| {
            self.files[position].1 != empty || is_code(&self.files[position].0)
        }))
    }
}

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
    /// How files load one another, and the digest of what any test may depend on.
    common: OnceLock<(Imports, String)>,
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
            common: OnceLock::new(),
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
        let name = format!(
            "cache/{}.json",
            stable_id(&[&format!("{:?}", codebase.language.id()), subject])
        );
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

    pub(super) fn key_of(&self, job: &Job, suite: &Suite) -> String {
        if !self.is_on {
            return String::new();
        }
        let Package { project, codebase, fingerprints, .. } = self.package;
        let (imports, common) = self.common.get_or_init(|| {
            let imports = Imports::of(project);
            let test_files: BTreeSet<&str> =
                suite.all().into_iter().map(|test| suite.id(test).file.as_str()).collect();
            let is_own_case = |path: &str| {
                test_files.contains(path) || codebase.language.role(path) == Some(FileRole::Source)
            };
            let is_loaded_for_tests = |path: &str| {
                !is_own_case(path) && codebase.language.role(path) == Some(FileRole::Test)
            };
            let mut common = imports.closure(fingerprints.matching(is_loaded_for_tests));
            common.extend(fingerprints.matching(|path| !is_own_case(path)));
            let digest = fingerprints.digest(common);
            (imports, digest)
        });
        let tests = if job.breakages_at_load().is_empty() {
            suite.running(job.file).to_vec()
        } else {
            suite.all()
        };
        let callers = job.targets.iter().flat_map(|target| codebase.files_calling(target.function));
        let sources: BTreeSet<usize> = tests
            .iter()
            .flat_map(|&test| suite.files_run_by(test).iter().copied())
            .chain(callers)
            .chain([job.file])
            .collect();
        let paths = sources.into_iter().map(|file| codebase.files[file].text.path.as_str());
        let paths: BTreeSet<&str> = paths
            .chain(tests.iter().map(|&test| suite.id(test).file.as_str()))
            .chain([&*job.test_file])
            .collect();
        let loaded = fingerprints.digest(
            imports.closure(paths.into_iter().filter_map(|path| fingerprints.position(path))),
        );
        let names: BTreeSet<&str> =
            tests.iter().map(|&test| suite.id(test).name.as_str()).collect();
        stable_id(&[common, &loaded, &job.test_file, &stable_id(&Vec::from_iter(names))])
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
    let untouched = |fingerprints: &Fingerprints| {
        fingerprints.digest(fingerprints.matching(|path| !written.iter().any(|own| own == path)))
    };
    if untouched(before) == untouched(&after) {
        let project_key = after.of_all();
        records.into_iter().for_each(|record| {
            save(project, &Record { project_key: project_key.clone(), ..record })
        });
    }
}
