//! `quell audit`: admits or rejects existing tests by their shape. Nothing runs.

use std::path::PathBuf;

use quell_core::test_model::{TestProject, TestReader};
use quell_gates::Application;
use quell_gates::audit::{Audit, Auditor, Policy};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::project::Scope;
use crate::{Error, Project, test_readers};

#[derive(Clone, Debug, Default)]
pub struct AuditOptions {
    /// Test files and folders, absolute or from the root. None means the whole project.
    pub paths: Vec<PathBuf>,
    /// Ask for two confirmations of each write, and fail on review items.
    pub strict: bool,
}

#[derive(Clone, Debug)]
pub struct AuditReport {
    pub audit: Audit,
    pub is_strict: bool,
}

/// These add rules, or say where the project ends. None switches a rule off.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AuditSettings {
    /// Always audit as `--strict` does.
    pub strict: bool,
    /// The project's classes, namespaces and modules that wrap outside services, and so may be mocked.
    pub external_wrappers: Vec<String>,
    /// Outside Laravel too, require Composer's PSR-4 map to resolve each test class.
    pub psr4: bool,
    /// Outside Laravel too, reject every mock of the project's own code.
    pub mock_discipline: bool,
    /// Outside Laravel too, require exactly one Act, and an assertion that observes it.
    pub act_once: bool,
}

impl AuditReport {
    pub fn is_ok(&self) -> bool {
        !self.audit.findings.iter().any(|finding| finding.fails(self.is_strict))
    }
}

impl Project {
    pub fn audit(&self, options: &AuditOptions) -> Result<AuditReport, Error> {
        let (readers, settings) = (test_readers(), self.settings().audit.clone());
        let application = self.application(&readers)?;
        if let Some(root) = settings.external_wrappers.iter().find(|it| application.is_root(it)) {
            return Err(Error::usage(
                format!("`external_wrappers` lists `{root}`, which is all of the project's code"),
                "List only the classes, namespaces or modules that wrap outside services.",
            ));
        }
        let policy = Policy {
            strict: options.strict || settings.strict,
            psr4: settings.psr4,
            mock_discipline: settings.mock_discipline,
            act_once: settings.act_once,
            external_wrappers: settings.external_wrappers,
        };
        let scope = Scope::new(self, &options.paths, None)?;
        let tests = TestProject::new(self.files());
        let files = self.test_files(&scope, &readers, &may_hold_tests(&tests))?;
        let auditor = Auditor { application: &application, tests: &tests, policy: &policy };
        let audits: Vec<Audit> = self.in_parallel(|| {
            let audit = |&(reader, path): &(&dyn TestReader, &String)| {
                Ok(auditor.audit(reader, path, &self.text_of(path)?))
            };
            files.par_iter().map(audit).collect::<Result<_, Error>>()
        })?;
        Ok(AuditReport { audit: audits.into_iter().collect(), is_strict: policy.strict })
    }

    pub(crate) fn application<'a>(
        &'a self,
        readers: &'a [&'a dyn TestReader],
    ) -> Result<Application<'a>, Error> {
        Application::new(self.files(), readers).map_err(|problem| {
            Error::usage(problem, "Correct it: Quell reads the project's namespaces there.")
        })
    }

    /// The files in scope that are `wanted`, each with its reader. A named path must hold one.
    pub(crate) fn test_files<'a>(
        &'a self,
        scope: &Scope,
        readers: &[&'a dyn TestReader],
        wanted: &dyn Fn(&dyn TestReader, &str) -> bool,
    ) -> Result<Vec<(&'a dyn TestReader, &'a String)>, Error> {
        let with_reader = |path: &'a String| {
            let reader = *readers.iter().find(|reader| reader.is_written_in(path))?;
            wanted(reader, path).then_some((reader, path))
        };
        let paths = self.files().paths().iter().filter(|path| scope.has_file(path));
        let files: Vec<_> = paths.filter_map(with_reader).collect();
        match scope.barren_path(files.iter().map(|(_, path)| *path)) {
            Some(path) => Err(Error::usage(
                format!("{path} holds no tests in Python, JavaScript, TypeScript or PHP"),
                "Name a test file or folder that git does not ignore, or none for the whole project.",
            )),
            None => Ok(files),
        }
    }

    pub(crate) fn text_of(&self, path: &str) -> Result<String, Error> {
        if self.options.cancel.is_cancelled() {
            return Err(quell_core::runner::RunError::Cancelled.into());
        }
        Ok(crate::project::StoredText::read(&self.root().join(path))
            .map_err(Error::io("read", path))?
            .text)
    }
}

/// Tells test code by its usual places and names, and by the runner's own patterns.
pub(crate) fn may_hold_tests(tests: &TestProject) -> impl Fn(&dyn TestReader, &str) -> bool {
    move |reader, path| {
        let has_own_patterns = || {
            path.to_lowercase().contains("test")
                || path.to_lowercase().contains("spec")
                || path.contains("check")
        };
        reader.holds_test_code(path) || (has_own_patterns() && tests.collects(reader, path))
    }
}
