//! Judging a caller's own test of one constraint.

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
        let find = |paths, mode, progress: &(dyn Fn(Event) + Sync)| {
            let request = FindOptions {
                paths,
                mode,
                only: Some(options.id.clone()),
                ..FindOptions::default()
            };
            let report = self.find_with(&request, Some(&options.code), progress)?;
            if report.constraints.is_empty() {
                let advice = "`find` lists the ids. An id changes when its guard does.";
                return Err(Error::usage(
                    format!("no constraint has the id {}", options.id),
                    advice,
                ));
            }
            Ok(report)
        };
        // Knowing its file spares watching all the others.
        let file = find(Vec::new(), Mode::Static, &|_| {})?.constraints.remove(0).constraint.file;
        find(vec![file.into()], if options.write { Mode::Fix } else { Mode::DryRun }, progress)
    }
}
