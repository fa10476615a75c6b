//! Which tests `verify` is about.

use std::collections::BTreeMap;

use quell_core::runner::Survey;
use quell_core::test_model::{TestCase, TestProject};
use quell_core::{FileRole, Language};

use super::VerifyOptions;
use super::declared::{Declared, DeclaredFile};
use crate::languages::LANGUAGES;
use crate::project::Scope;
use crate::{Error, Project};

pub(super) struct Selection<'a> {
    project: &'a Project,
    tests: TestProject<'a>,
    scope: Scope,
    /// The source files whose mutants count.
    pub sources: Scope,
    /// Under `--diff`, the files that changed, each with its text at the base.
    changed: Option<BTreeMap<String, Option<String>>>,
}

/// Test files that share a runner.
pub(super) struct TestPackage {
    pub folder: String,
    pub files: Vec<String>,
}

pub(super) fn changed_files(
    project: &Project,
    reference: &str,
) -> Result<BTreeMap<String, Option<String>>, Error> {
    let changed = quell_gate_diff::changed_files(project.root(), reference)?;
    Ok(changed.into_iter().map(|file| (file.path, file.base_text)).collect())
}

impl<'a> Selection<'a> {
    pub fn new(project: &'a Project, options: &VerifyOptions) -> Result<Self, Error> {
        let selection = Self {
            project,
            tests: TestProject::new(project.files()),
            scope: Scope::new(project, &options.paths, None)?,
            sources: Scope::new(project, &[], None)?,
            changed: options
                .diff
                .as_deref()
                .map(|base| changed_files(project, base))
                .transpose()?,
        };
        let is_test = |path: &&String| LANGUAGES.iter().any(|&it| selection.is_test_file(it, path));
        let mut files = project.files().paths().iter().filter(is_test);
        if let Some(path) = selection.scope.barren_path(files.clone()) {
            let advice = "Name test files or folders. Quell finds the code that they reach.";
            return Err(Error::usage(format!("{path} holds no tests"), advice));
        }
        if options.diff.is_none() && files.next().is_none() {
            let advice = "`quell find --fix` can write the first ones.";
            return Err(Error::usage("the project has no tests to verify", advice));
        }
        Ok(selection)
    }

    fn is_test_file(&self, language: &dyn Language, path: &str) -> bool {
        language.role(path) == Some(FileRole::Test)
            && language.is_written_in(path)
            && self.tests.collects(language, path)
    }

    pub fn is_of_a_change(&self) -> bool {
        self.changed.is_some()
    }

    pub fn is_everything(&self) -> bool {
        self.changed.is_none() && self.scope.prefixes().iter().any(String::is_empty)
    }

    pub fn packages(&self, language: &dyn Language) -> Vec<TestPackage> {
        let is_chosen = |path: &&String| {
            self.scope.has_file(path)
                && self.changed.as_ref().is_none_or(|changed| changed.contains_key(*path))
                && self.is_test_file(language, path)
        };
        let mut packages = BTreeMap::<String, Vec<String>>::new();
        for path in self.project.files().paths().iter().filter(is_chosen) {
            let folder = language.package_of(path, self.project.files());
            packages.entry(folder).or_default().push(path.clone());
        }
        packages.into_iter().map(|(folder, files)| TestPackage { folder, files }).collect()
    }

    /// Reads the files of a survey, and takes out of it the tests that the change left as they were.
    pub fn narrow(&self, language: &dyn Language, survey: &mut Survey) -> Declared {
        let declared =
            Declared::read(&self.tests, language, survey, |path| self.project.files().read(path));
        for (path, base_text) in self.changed.iter().flatten() {
            let (Some(new), Some(base_text)) = (declared.file(path), base_text) else { continue };
            let old = DeclaredFile::read(&self.tests, language, path, base_text.clone());
            let is_unchanged = |case: &TestCase| old.has_the_same(new, case);
            survey.tests.retain(|surveyed| {
                let test = &surveyed.result.test;
                test.file != *path || !new.case_of(&test.name).is_some_and(is_unchanged)
            });
        }
        declared
    }
}
