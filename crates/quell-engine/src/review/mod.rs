//! `quell review`: says what bad code would pass. Nothing runs.

mod memory;

use std::path::PathBuf;

use quell_core::finding::Finding;
use quell_core::test_model::{TestProject, TestReader};
use quell_gates::review::{Review, Reviewer, has_gate_calls, review_descriptions};
use rayon::prelude::*;

pub use self::memory::Remembered;
use crate::audit::may_hold_tests;
use crate::project::Scope;
use crate::{Error, Project, test_readers};

#[derive(Clone, Debug, Default)]
pub struct ReviewOptions {
    /// Files and folders of tests or `gate("…")` calls. With none, and no `gates`, all the project's tests.
    pub paths: Vec<PathBuf>,
    /// Descriptions of tests that need not exist yet.
    pub gates: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct ReviewReport {
    pub findings: Vec<Finding>,
    /// How many tests and descriptions were reviewed.
    pub reviewed: usize,
    /// The ids of the findings that the last review of the same tests did not have.
    pub new: Vec<String>,
    /// What it had, and this one has not.
    pub fixed: Vec<Remembered>,
    /// What could not be read or remembered.
    pub notes: Vec<String>,
}

impl Project {
    pub fn review(&self, options: &ReviewOptions) -> Result<ReviewReport, Error> {
        let (mut report, was_reviewed) = self.review_afresh(options)?;
        self.remember(&mut report, was_reviewed);
        Ok(report)
    }

    /// Reviews again, and gives the finding with this id. What the next review calls new is not changed.
    pub fn review_finding(&self, id: &str) -> Result<Option<Finding>, Error> {
        let options = match self.remembered().into_iter().find(|old| old.id == id) {
            Some(old) if old.file.is_empty() => {
                ReviewOptions { paths: Vec::new(), gates: vec![old.test] }
            }
            Some(old) if self.files().contains(&old.file) => {
                ReviewOptions { paths: vec![old.file.into()], gates: Vec::new() }
            }
            _ => ReviewOptions::default(),
        };
        Ok(self.review_afresh(&options)?.0.findings.into_iter().find(|finding| finding.id == id))
    }

    /// Also tells whether what an earlier finding was about has now been reviewed.
    fn review_afresh(
        &self,
        options: &ReviewOptions,
    ) -> Result<(ReviewReport, impl Fn(&Remembered) -> bool), Error> {
        if options.gates.iter().any(|gate| !gate.contains(char::is_alphanumeric)) {
            let advice = "Say what the test shows, such as \"POST /learn returns id\".";
            return Err(Error::usage("a description is empty", advice));
        }
        let described = review_descriptions(&options.gates);
        let mut report = ReviewReport {
            findings: described.findings,
            reviewed: described.reviewed,
            ..ReviewReport::default()
        };
        let has_files = !options.paths.is_empty() || options.gates.is_empty();
        let scope = has_files.then(|| Scope::new(self, &options.paths, None)).transpose()?;
        let mut unread = Vec::new();
        for (path, review) in
            scope.as_ref().map(|scope| self.review_files(scope)).transpose()?.unwrap_or_default()
        {
            if review.is_partial {
                report
                    .notes
                    .push(format!("{path} cannot be parsed whole, so tests in it may be missed."));
                unread.push(path);
            }
            report.reviewed += review.reviewed;
            report.findings.extend(review.findings);
        }
        Finding::assign_ids(&mut report.findings);
        let was_reviewed = move |old: &Remembered| match old.file.as_str() {
            "" => options.gates.contains(&old.test),
            file => {
                scope.as_ref().is_some_and(|scope| scope.has_file(file))
                    && !unread.iter().any(|it| it == file)
            }
        };
        Ok((report, was_reviewed))
    }

    fn review_files(&self, scope: &Scope) -> Result<Vec<(String, Review)>, Error> {
        let readers = test_readers();
        let (application, tests) = (self.application(&readers)?, TestProject::new(self.files()));
        let is_test_code = may_hold_tests(&tests);
        let files = self.test_files(scope, &readers, &|reader, path| {
            is_test_code(reader, path)
                || scope.prefixes().iter().any(|named| named == path)
                || self.files().read(path).is_some_and(|text| has_gate_calls(&text))
        })?;
        let reviewer = Reviewer { application: &application, tests: &tests };
        let review = |&(reader, path): &(&dyn TestReader, &String)| {
            let review = reviewer.review(reader, path, &self.text_of(path)?);
            Ok((
                path.clone(),
                review.unwrap_or_else(|_| Review { is_partial: true, ..Review::default() }),
            ))
        };
        self.in_parallel(|| files.par_iter().map(review).collect())
    }
}
