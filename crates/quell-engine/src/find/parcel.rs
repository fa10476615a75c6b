//! One test file, the new tests that go into it, and putting them there or taking them out.

use std::{fs, io};

use quell_core::plan::TestPlan;
use quell_core::runner::{RunError, Runner, TestId};
use quell_core::{FileText, Span};

use super::package::Package;
use crate::project::StoredText;
use crate::suite::Workers;
use crate::{Error, Project};

/// A new test's name and text, or why it was given up.
pub(super) type Fate = Result<(TestId, String), String>;

pub(super) struct Parcel {
    pub path: String,
    pub items: Vec<Item>,
    /// Why the file could not be written.
    pub write_error: Option<String>,
    /// What the file held just before it was written, and what was written.
    on_disk: Option<(Option<Vec<u8>>, Vec<u8>)>,
}

pub(super) struct Item {
    pub job: usize,
    pub plan: TestPlan,
    pub fate: Fate,
    /// It is left out for now, to see what changes.
    pub is_held_back: bool,
}

impl Parcel {
    pub(super) fn new(path: &str, plans: Vec<(usize, TestPlan)>) -> Self {
        let unnamed = (TestId { file: path.to_owned(), name: String::new() }, String::new());
        let item = |(job, plan)| Item { job, plan, fate: Ok(unnamed.clone()), is_held_back: false };
        let items = plans.into_iter().map(item).collect();
        Self { path: path.to_owned(), items, write_error: None, on_disk: None }
    }

    pub(super) fn is_written(&self) -> bool {
        self.on_disk.is_some()
    }

    pub(super) fn live(&mut self) -> Vec<&mut Item> {
        self.items.iter_mut().filter(|item| item.fate.is_ok() && !item.is_held_back).collect()
    }

    pub(super) fn give_up(&mut self, why: &str) {
        let left = self.items.iter_mut().filter(|item| item.fate.is_ok());
        left.for_each(|item| item.fate = Err(why.to_owned()));
    }

    /// The file with its live tests in it, and where those are.
    pub(super) fn print(
        &mut self,
        package: &Package,
        existing: Option<&str>,
    ) -> (String, Vec<Span>) {
        let (path, files) = (self.path.clone(), package.project.files());
        let plans: Vec<TestPlan> = self.live().into_iter().map(|item| item.plan.clone()).collect();
        let printed = package.codebase.language.print_tests(&path, existing, &plans, files);
        for (item, test) in self.live().into_iter().zip(&printed.tests) {
            let id = TestId { file: path.clone(), name: test.name.clone() };
            item.fate = Ok((id, test.span.text(&printed.text).to_owned()));
        }
        (printed.text, printed.tests.iter().map(|test| test.span).collect())
    }

    /// Adds the live tests to what the file holds at this moment, so that an edit made during the run survives.
    pub(super) fn write(&mut self, package: &Package, workers: &Workers) -> Result<(), Error> {
        let project = package.project;
        let path = project.root().join(&self.path);
        if project.options.cancel.is_cancelled() {
            return Err(RunError::Cancelled.into());
        }
        if self.live().is_empty() {
            return Ok(());
        }
        let stored = match StoredText::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            stored => Some(stored.map_err(Error::io("read", &self.path))?),
        };
        let (text, spans) = self.print(package, stored.as_ref().map(|stored| &*stored.text));
        let adapt = |runner: &mut dyn Runner| runner.adapt(FileText::new(&self.path, text), &spans);
        let bytes = StoredText::bytes_for(stored.as_ref(), &workers.with(adapt)?.text);
        let before = stored.map(|stored| stored.bytes);
        if fs::read(&path).ok() != before {
            return self.write(package, workers);
        }
        match bytes.and_then(|bytes| project.replace_file(&self.path, &bytes).map(|()| bytes)) {
            Ok(bytes) => self.on_disk = Some((before, bytes)),
            Err(error) => {
                let error = Error::io("write", &self.path)(error).to_string();
                self.give_up(&error);
                self.write_error = Some(error);
            }
        }
        Ok(())
    }

    /// Puts the file back as it was. One that someone has edited since is theirs, and is not touched again.
    pub(super) fn take_back(&mut self, project: &Project) -> Result<(), Error> {
        let Some((before, written)) = self.on_disk.take() else { return Ok(()) };
        if !project.take_back(&self.path, &written, before.as_deref())? {
            let path = &self.path;
            self.give_up(&format!(
                "{path} was edited while its new tests were being confirmed; check them"
            ));
        }
        Ok(())
    }
}
