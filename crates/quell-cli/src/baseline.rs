//! `--baseline`, which changes a command's exit code and none of its results.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use quell_core::finding::Finding;
use quell_report::baseline::{Baseline, Entry};
use quell_report::findings::Report;
use quell_report::style::count;

use crate::output;

#[derive(clap::Args, Clone, Debug)]
#[group(id = "baseline_flags")]
pub struct Flags {
    /// Fail only on what this file does not list
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Make the baseline list what is found now
    #[arg(long, requires = "baseline")]
    update_baseline: bool,
}

pub struct Loaded {
    path: PathBuf,
    command: &'static str,
    baseline: Baseline,
    is_updating: bool,
}

impl Flags {
    /// Reads the file before any work is done, so that a bad one costs no time.
    pub fn load(&self, command: &'static str) -> Result<Option<Loaded>> {
        let Some(path) = self.baseline.clone() else { return Ok(None) };
        let shown = path.display();
        let baseline = match fs::read_to_string(&path) {
            Ok(json) => Baseline::parse(&json).map_err(|cause| {
                anyhow!("cannot use {shown}: {cause}\nRestore it, or delete it and make it again with --update-baseline.")
            })?,
            Err(error) if error.kind() != ErrorKind::NotFound => bail!("cannot read {shown}: {error}"),
            Err(_) if self.update_baseline => Baseline::default(),
            Err(_) => bail!("there is no baseline at {shown}\nAdd --update-baseline to make it."),
        };
        Ok(Some(Loaded { path, command, baseline, is_updating: self.update_baseline }))
    }
}

impl Loaded {
    /// Saves `found` if an update was asked for. What it knew of files outside `scope` is kept.
    pub fn update(&mut self, found: &[Entry], scope: &Scope) -> Result<()> {
        if !self.is_updating {
            return Ok(());
        }
        self.baseline.update(self.command, found, |file| scope.holds(file));
        let shown = self.path.display();
        quell_engine::write_whole(&self.path, self.baseline.json().as_bytes())
            .map_err(|error| anyhow!("cannot write {shown}: {error}"))?;
        output::note(&format!("Recorded {} in {shown}.", count(found.len(), "finding")));
        Ok(())
    }

    /// Updates if asked to, then names and counts those of `findings` that are not listed.
    pub fn count_new<'a>(
        mut self,
        findings: impl Iterator<Item = &'a Finding>,
        scope: &Scope,
    ) -> Result<usize> {
        let mut entries: Vec<_> = findings.map(Entry::from).collect();
        self.update(&entries, scope)?;
        entries.retain(|entry| !self.knows(entry));
        name_new(&entries);
        Ok(entries.len())
    }

    pub fn has_new_failures(self, report: &Report, scope: &Scope) -> Result<bool> {
        let failing = report.findings.iter().filter(|finding| finding.fails(report.is_strict));
        Ok(self.count_new(failing, scope)? > 0)
    }

    pub fn knows(&self, entry: &Entry) -> bool {
        self.baseline.knows(self.command, entry)
    }
}

pub fn name_new(entries: &[Entry]) {
    if entries.is_empty() {
        return output::note("Nothing is new since the baseline.");
    }
    output::note(&format!("{} not in the baseline:", count(entries.len(), "finding")));
    for Entry { file, id, summary } in entries {
        output::note(&format!("  {file}  {summary}  [{id}]"));
    }
}

/// The files that a run judged in full.
pub enum Scope {
    Everything,
    /// These files and folders, from the project's root.
    Under(Vec<PathBuf>),
    /// A diff or a shard may leave out part of any file.
    Parts,
}

impl Scope {
    pub fn of(root: &Path, paths: &[PathBuf]) -> Self {
        let relative =
            |path: &PathBuf| Some(path.canonicalize().ok()?.strip_prefix(root).ok()?.into());
        match paths {
            [] => Self::Everything,
            _ => Self::Under(paths.iter().filter_map(relative).collect()),
        }
    }

    fn holds(&self, file: &str) -> bool {
        match self {
            // A description is in no file, and is judged only when it is given.
            Self::Everything => !file.is_empty(),
            Self::Under(paths) => paths.iter().any(|path| Path::new(file).starts_with(path)),
            Self::Parts => false,
        }
    }
}
