//! `find`: from source files to proven tests.

mod authored;
mod cache;
mod candidates;
mod company;
mod confirming;
mod delivery;
mod fingerprints;
mod imports;
mod judging;
mod mutations;
mod options;
mod package;
mod parcel;
mod report;
mod reproduce;
mod scaffolds;
mod verdicts;

use std::collections::BTreeMap;

use quell_core::constraint::{Judged, Reason, ReasonCode};
use quell_core::runner::RunError;
use quell_core::{FileRole, LineIndex, stable_id};
use quell_extract::{Codebase, Target};
use rayon::prelude::*;

pub use authored::CheckOptions;
pub(crate) use fingerprints::Fingerprints;
pub use options::{FindOptions, Mode};
pub use report::{FindReport, Notice, Totals};
pub use reproduce::ReproduceOptions;
pub(crate) use verdicts::diff_of;

use crate::languages::LANGUAGES;
use crate::project::Scope;
use crate::{Error, Event, Project, Stage};
use package::Package;

pub(crate) type Progress<'a> = &'a (dyn Fn(Event) + Sync);

/// The constraints of one source file that a run is about.
struct Job {
    file: usize,
    targets: Vec<Target>,
    test_file: String,
    /// No constraint of the file was left out by `--diff` or an id.
    is_whole_file: bool,
    /// A caller's own test, which is judged in place of any that Quell would make.
    supplied: Option<String>,
}

impl Project {
    /// Finds the constraints that no test pins, and proves tests for them.
    pub fn find(
        &self,
        options: &FindOptions,
        progress: &(dyn Fn(Event) + Sync),
    ) -> Result<FindReport, Error> {
        self.find_with(options, None, progress)
    }

    fn find_with(
        &self,
        options: &FindOptions,
        supplied: Option<&str>,
        progress: Progress,
    ) -> Result<FindReport, Error> {
        self.in_parallel(|| {
            progress(Event::Started { stage: Stage::Reading, steps: None });
            let scope = Scope::new(self, &options.paths, options.diff.as_deref())?;
            self.check_has_sources(&scope)?;
            let mut report = FindReport { mode: options.mode, ..FindReport::default() };
            let fingerprints = (options.mode != Mode::Static || options.shard.is_some())
                .then(|| Fingerprints::of(self));
            if let Some(fingerprints) = &fingerprints {
                let request = format!(
                    "{:?}",
                    (options.mode, scope.prefixes(), &options.diff, self.settings())
                );
                report.inputs = stable_id(&[&fingerprints.of_code(), &request]);
            }
            let mut records = Vec::new();
            for &language in LANGUAGES {
                let codebase = self.read_codebase(language, &scope, &mut report.notices);
                report.files_read +=
                    codebase.files.iter().filter(|file| scope.has_file(&file.text.path)).count();
                let jobs = self.jobs_of(&codebase, &scope, options, supplied, &mut report);
                let Some(fingerprints) =
                    fingerprints.as_ref().filter(|_| options.mode != Mode::Static)
                else {
                    continue;
                };
                let mut packages = BTreeMap::<String, Vec<Job>>::new();
                for job in jobs {
                    packages
                        .entry(
                            language.package_of(&codebase.files[job.file].text.path, self.files()),
                        )
                        .or_default()
                        .push(job);
                }
                for (folder, jobs) in packages {
                    let package = Package {
                        project: self,
                        codebase: &codebase,
                        scope: &scope,
                        folder,
                        jobs,
                        fingerprints,
                        progress,
                    };
                    match package.run(options.mode, &mut report) {
                        Ok(finished) => records.extend(finished),
                        Err(Error::Run(error)) if error != RunError::Cancelled => {
                            package.give_up(&error, &mut report)
                        }
                        Err(error) => return Err(error),
                    }
                }
            }
            if let Some(before) = fingerprints.filter(|_| !report.files_written.is_empty()) {
                cache::carry_over(self, &before, &report.files_written, records);
            }
            report.constraints.sort_by(|one, other| {
                let place = |judged: &Judged| {
                    (
                        judged.constraint.file.clone(),
                        judged.constraint.line,
                        judged.constraint.id.clone(),
                    )
                };
                place(one).cmp(&place(other))
            });
            Ok(report)
        })
    }

    fn check_has_sources(&self, scope: &Scope) -> Result<(), Error> {
        let is_source = |path: &&String| {
            LANGUAGES.iter().any(|language| language.role(path) == Some(FileRole::Source))
        };
        match scope.barren_path(self.files().paths().iter().filter(is_source)) {
            Some(path) => Err(Error::usage(
                format!("{path} holds no Python, JavaScript, TypeScript or PHP source"),
                "Name the code under test. Tests, examples and files that git ignores are not searched for constraints.",
            )),
            None => Ok(()),
        }
    }

    /// The work to do, one job for each file. What needs no work goes straight into the report.
    fn jobs_of(
        &self,
        codebase: &Codebase,
        scope: &Scope,
        options: &FindOptions,
        supplied: Option<&str>,
        report: &mut FindReport,
    ) -> Vec<Job> {
        let mutations = self.mutation_targets(codebase, scope, options, report);
        let job_of = |file: usize| {
            let source = &codebase.files[file];
            let mut targets = if scope.has_file(&source.text.path) {
                quell_extract::targets(codebase, file)
            } else {
                return None;
            };
            targets.extend(mutations.iter().filter(|it| it.function.file == file).cloned());
            if self.model.is_some() || supplied.is_some() {
                targets.extend(quell_extract::custom_targets(codebase, file));
            }
            let is_whole_file = options.diff.is_none() && options.only.is_none();
            if !is_whole_file {
                let lines = LineIndex::new(&source.text.text);
                targets.retain(|target| {
                    let span = codebase.function(target.function).span;
                    scope
                        .has_lines(&source.text.path, lines.line(span.start)..=lines.line(span.end))
                        && options.only.as_ref().is_none_or(|id| *id == target.constraint.id)
                });
            }
            let needs_test_file =
                !targets.is_empty() && (options.mode != Mode::Static || options.shard.is_some());
            let test_file = if needs_test_file {
                codebase.language.test_file_for(&source.module, self.files())
            } else {
                String::new()
            };
            // Sources that share a test file stay in one shard, so that their tests get the same names.
            let share_of = |count: usize| {
                usize::from_str_radix(&stable_id(&[&test_file])[..7], 16).unwrap_or_default()
                    % count
                    + 1
            };
            options.shard.is_none_or(|(number, count)| share_of(count) == number).then_some(Job {
                file,
                targets,
                test_file,
                is_whole_file,
                supplied: supplied.map(str::to_owned),
            })
        };
        let mut jobs: Vec<Job> =
            (0..codebase.files.len()).into_par_iter().filter_map(job_of).collect();
        for job in &mut jobs {
            let settled = job
                .targets
                .extract_if(.., |target| options.mode == Mode::Static || target.ignored.is_some());
            report.constraints.extend(settled.filter(|target| !target.is_restatement).map(
                |target| {
                    verdicts::unjudged(
                        &target,
                        target
                            .ignored
                            .as_ref()
                            .map(|why| Reason::new(ReasonCode::IgnoredByComment, why)),
                    )
                },
            ));
        }
        jobs.retain(|job| !job.targets.is_empty());
        jobs
    }
}
