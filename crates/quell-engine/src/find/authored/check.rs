//! Judging a caller's own test of one constraint.

use crate::languages::LANGUAGES;
use crate::project::Scope;
use crate::{Error, Event, FindOptions, FindReport, Mode, Project};

#[derive(Clone, Debug, Default)]
pub struct CheckOptions {
    /// The constraint, as `find` reports it.
    pub id: String,
    /// A whole test file with its imports, as it would stand in the folder of the source's tests.
    pub code: String,
    /// Keep it as a new file there if it passes every gate.
    pub write: bool,
}

impl Project {
    /// Takes a test through the five gates. The report holds the one constraint, whose `gates` are the test's.
    pub fn check_test(
        &self,
        options: &CheckOptions,
        progress: &(dyn Fn(Event) + Sync),
    ) -> Result<FindReport, Error> {
        let file = self.in_parallel(|| self.file_of_constraint(&options.id))?;
        let request = FindOptions {
            paths: vec![file.into()],
            mode: if options.write { Mode::Fix } else { Mode::DryRun },
            only: Some(options.id.clone()),
            ..FindOptions::default()
        };
        self.find_with(&request, Some(&options.code), progress)
    }

    fn file_of_constraint(&self, id: &str) -> Result<String, Error> {
        let scope = Scope::new(self, &[], None)?;
        let found = LANGUAGES.iter().find_map(|&language| {
            let codebase = self.read_codebase(language, &scope, &mut Vec::new());
            let targets = (0..codebase.files.len()).flat_map(|file| {
                [
                    quell_extract::targets(&codebase, file),
                    quell_extract::custom_targets(&codebase, file),
                ]
            });
            targets.flatten().map(|target| target.constraint).find(|constraint| constraint.id == id)
        });
        found.map(|constraint| constraint.file).ok_or_else(|| {
            Error::usage(
                format!("no constraint has the id {id}"),
                "`find` lists the ids. An id changes when its guard does.",
            )
        })
    }
}
