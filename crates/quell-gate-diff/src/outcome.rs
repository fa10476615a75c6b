//! Judges a whole change: its tests, its runner settings, and its waivers.

use std::num::NonZeroUsize;

use quell_core::Files;
use quell_core::finding::Finding;
use quell_core::syntax::STACK_BYTES;
use quell_core::test_model::TestReader;

use crate::settings::{self, Settings};
use crate::versions::Versions;
use crate::{Error, judge, runner, waivers};

/// What the gate found.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Errors, then review items, then what was waived.
    pub findings: Vec<Finding>,
    /// How many files of test code the change adds, edits or removes.
    pub test_files: usize,
    pub new_waivers: Vec<NewWaiver>,
    /// Whether the project's settings make review items fail.
    pub strict: bool,
}

/// A waiver that the change itself adds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewWaiver {
    pub file: String,
    pub line: u32,
    pub reason: String,
}

/// Judges the change from one set of files to another.
pub fn compare(
    before: &dyn Files,
    after: &dyn Files,
    readers: &[&dyn TestReader],
) -> Result<Outcome, Error> {
    let mut paths: Vec<&str> =
        before.paths().iter().chain(after.paths()).map(String::as_str).collect();
    paths.sort_unstable();
    paths.dedup();
    judge_paths(before, after, &paths, readers, None)
}

/// `touched` holds every path that differs, and may hold others.
pub(crate) fn judge_paths(
    before: &dyn Files,
    after: &dyn Files,
    touched: &[&str],
    readers: &[&dyn TestReader],
    threads: Option<NonZeroUsize>,
) -> Result<Outcome, Error> {
    let settings = Settings::read(before)?;
    let is_ignored = |path: &str| is_dependency(path) || settings.ignore.is_match(path);
    let judged: Vec<&str> = touched.iter().copied().filter(|path| !is_ignored(path)).collect();
    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.map_or(0, usize::from))
        .stack_size(STACK_BYTES)
        .build()
        .map_err(|cause| Error::Threads(cause.to_string()))?;
    Ok(threads.install(|| {
        let versions = Versions::new(before, after, &judged, readers);
        let files = versions.read_test_files(&is_ignored);
        let mut findings = judge::findings(&versions, &files);
        findings.extend(runner::findings(&versions));
        let new_waivers = waivers::apply(&versions, &files, &mut findings);
        let mut findings = judge::without_repeats(findings);
        findings.extend(settings::edits(before, after, touched));
        Finding::assign_ids(&mut findings);
        let test_files = files.iter().filter(|file| file.is_changed).count();
        // Freeing every model takes a tenth of a large run, and need not hold up the answer.
        let models: Vec<_> = files.into_iter().map(|file| (file.old, file.new)).collect();
        rayon::spawn(move || drop(models));
        Outcome { findings, test_files, new_waivers, strict: settings.strict }
    }))
}

/// An installed package, which git shows when nothing tells it to ignore one.
fn is_dependency(path: &str) -> bool {
    path.starts_with("vendor/")
        || path.split('/').any(|folder| matches!(folder, "site-packages" | "node_modules"))
}
