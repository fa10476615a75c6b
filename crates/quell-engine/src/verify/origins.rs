//! Where the findings of `verify` came from, kept in `.quell/`, so that one can be judged again alone.

use std::collections::BTreeMap;
use std::path::PathBuf;

use quell_core::finding::Finding;
use quell_extract::{Codebase, Mutant};
use serde::{Deserialize, Serialize};

use super::{VerifyOptions, VerifyReport};
use crate::{Error, Event, Project};

const FILE: &str = "verify-findings.json";

#[derive(Serialize, Deserialize)]
struct Origin {
    paths: Vec<PathBuf>,
    diff: Option<String>,
    /// None for a finding about a test.
    site: Option<Site>,
}

/// The function that a surviving mutant is in.
#[derive(Serialize, Deserialize)]
pub(super) struct Site {
    file: String,
    function: String,
}

impl Site {
    pub(super) fn holds(&self, mutant: &Mutant, codebase: &Codebase) -> bool {
        codebase.files[mutant.breakage.file].text.path == self.file
            && codebase.display_name(mutant.function) == self.function
    }
}

impl Project {
    /// Runs again what gave the finding with this id in an earlier [`Project::verify`]: the mutants of one
    /// function, or the tests of one file. The report holds that finding alone, or none if it is fixed.
    pub fn verify_finding(
        &self,
        id: &str,
        progress: &(dyn Fn(Event) + Sync),
    ) -> Result<Option<VerifyReport>, Error> {
        let Some(Origin { paths, diff, site }) = self.origins().remove(id) else { return Ok(None) };
        let mut report = self.verify_at(&VerifyOptions { paths, diff }, site.as_ref(), progress)?;
        report.findings.retain(|finding| finding.id == id);
        Ok(Some(report))
    }

    fn origins(&self) -> BTreeMap<String, Origin> {
        self.load_state(FILE).unwrap_or_default()
    }

    /// A run of every test replaces what was known, and any other adds to it.
    pub(super) fn store_origins(
        &self,
        options: &VerifyOptions,
        report: &VerifyReport,
    ) -> std::io::Result<()> {
        let is_whole = options.paths.is_empty() && options.diff.is_none();
        let mut origins = if is_whole { BTreeMap::new() } else { self.origins() };
        let functions: BTreeMap<_, _> = report
            .mutants
            .iter()
            .map(|it| ((&it.file, it.line, Some(&it.diff)), &it.function))
            .collect();
        let relative = |path: &PathBuf| path.strip_prefix(self.root()).unwrap_or(path).to_owned();
        for Finding { id, file, line, attack, .. } in &report.findings {
            let site = (functions.get(&(file, *line, attack.as_ref())))
                .map(|&function| Site { file: file.clone(), function: function.clone() });
            let paths = match site {
                Some(_) => options.paths.iter().map(relative).collect(),
                None => vec![file.into()],
            };
            origins.insert(id.clone(), Origin { paths, diff: options.diff.clone(), site });
        }
        self.store_state(FILE, &origins)
    }
}
