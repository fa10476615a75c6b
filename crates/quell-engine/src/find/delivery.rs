//! Giving proven tests their final names, and with `--fix`, writing and confirming them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fs, io};

use quell_core::constraint::{Outcome, Reason, ReasonCode};
use quell_core::plan::TestPlan;
use quell_core::runner::{RunError, Runner, Status, TestId, TestResult};
use quell_core::{FileText, Span};

use super::package::Package;
use super::verdicts::FileVerdicts;
use super::{FindReport, Mode, authored, scaffolds};
use crate::project::StoredText;
use crate::suite::Workers;
use crate::{Error, Event, Project, Stage};

/// Each round drops the tests that the cold run did not confirm, and confirms the rest again.
const MAX_ROUNDS: usize = 3;

pub(super) struct Delivery<'a> {
    pub package: &'a Package<'a>,
    pub workers: &'a Workers,
    /// The tests that failed before anything was written.
    pub red: &'a [TestId],
    pub mode: Mode,
}

/// One test file and the tests that go into it.
struct Parcel {
    path: String,
    items: Vec<Item>,
    /// What the file held just before it was written, and what was written.
    on_disk: Option<(Option<Vec<u8>>, Vec<u8>)>,
}

struct Item {
    job: usize,
    plan: TestPlan,
    /// Its name and text, or why it was given up.
    fate: Result<(TestId, String), String>,
}

impl Parcel {
    fn live(&mut self) -> Vec<&mut Item> {
        self.items.iter_mut().filter(|item| item.fate.is_ok()).collect()
    }

    fn give_up(&mut self, why: &str) {
        self.live().into_iter().for_each(|item| item.fate = Err(why.to_owned()));
    }

    /// Puts the file back as it was, unless someone has edited it since.
    fn take_back(&mut self, project: &Project) -> Result<(), Error> {
        let Some((before, written)) = self.on_disk.take() else { return Ok(()) };
        if fs::read(project.root().join(&self.path)).is_ok_and(|now| now == written) {
            match before {
                Some(before) => project.replace_file(&self.path, &before),
                None => project.remove_file(&self.path),
            }
            .map_err(Error::io("restore", &self.path))?;
        }
        Ok(())
    }
}

impl Delivery<'_> {
    pub(super) fn deliver(
        &self,
        verdicts: &mut [FileVerdicts],
        report: &mut FindReport,
    ) -> Result<(), Error> {
        let mut by_path = BTreeMap::<&str, Vec<Item>>::new();
        for (position, (job, verdicts)) in self.package.jobs.iter().zip(&*verdicts).enumerate() {
            for plan in &verdicts.plans {
                let unnamed =
                    (TestId { file: job.test_file.clone(), name: String::new() }, String::new());
                by_path.entry(&job.test_file).or_default().push(Item {
                    job: position,
                    plan: plan.clone(),
                    fate: Ok(unnamed),
                });
            }
        }
        let mut parcels: Vec<Parcel> = by_path
            .into_iter()
            .map(|(path, items)| Parcel { path: path.to_owned(), items, on_disk: None })
            .collect();
        if self.mode == Mode::Fix {
            if let Err(error) = self.write_and_confirm(&mut parcels) {
                parcels.iter_mut().try_for_each(|parcel| parcel.take_back(self.package.project))?;
                return Err(error);
            }
            report.files_written.extend(
                parcels
                    .iter()
                    .filter(|parcel| parcel.on_disk.is_some())
                    .map(|parcel| parcel.path.clone()),
            );
        } else {
            for parcel in &mut parcels {
                self.print(parcel, self.package.project.files().read(&parcel.path).as_deref());
            }
        }
        let mut fates: Vec<Vec<_>> = verdicts.iter().map(|_| Vec::new()).collect();
        parcels
            .into_iter()
            .flat_map(|parcel| parcel.items)
            .for_each(|item| fates[item.job].push(item.fate));
        for ((job, verdicts), fates) in self.package.jobs.iter().zip(verdicts).zip(fates) {
            for decided in verdicts.constraints.iter_mut().filter(|_| self.mode == Mode::Fix) {
                authored::write(
                    self.package.project,
                    &*self.workers.toolchain,
                    &mut decided.judged,
                    report,
                )?;
            }
            self.settle(verdicts, &fates);
            if self.mode == Mode::Fix && job.supplied.is_none() {
                scaffolds::write(self.package, job, &mut verdicts.constraints, report);
            }
        }
        Ok(())
    }

    fn settle(&self, verdicts: &mut FileVerdicts, fates: &[Result<(TestId, String), String>]) {
        let printed: Vec<_> = fates.iter().map(|fate| fate.clone().ok()).collect();
        for decided in &mut verdicts.constraints {
            decided.name_tests(&printed);
            let judged = &mut decided.judged;
            match decided.proofs.iter().find_map(|&(_, plan)| fates[plan].as_ref().err()) {
                Some(why) => {
                    (judged.outcome, judged.reason) =
                        (Outcome::Flagged, Some(Reason::new(ReasonCode::NotWritten, why)))
                }
                None if self.mode == Mode::Fix && judged.outcome == Outcome::Proven => {
                    judged.outcome = Outcome::Written
                }
                None => {}
            }
        }
    }

    /// The file with its live tests in it, and where those are.
    fn print(&self, parcel: &mut Parcel, existing: Option<&str>) -> (String, Vec<Span>) {
        let Package { project, codebase, .. } = self.package;
        let path = parcel.path.clone();
        let plans: Vec<TestPlan> =
            parcel.live().into_iter().map(|item| item.plan.clone()).collect();
        let printed = codebase.language.print_tests(&path, existing, &plans, project.files());
        for (item, test) in parcel.live().into_iter().zip(&printed.tests) {
            item.fate = Ok((
                TestId { file: path.clone(), name: test.name.clone() },
                test.span.text(&printed.text).to_owned(),
            ));
        }
        (printed.text, printed.tests.iter().map(|test| test.span).collect())
    }

    fn write_and_confirm(&self, parcels: &mut [Parcel]) -> Result<(), Error> {
        let project = self.package.project;
        let mut pending: Vec<&mut Parcel> = parcels.iter_mut().collect();
        let mut already_red = self.red.to_vec();
        if !pending.is_empty() {
            (self.package.progress)(Event::Started { stage: Stage::Writing, steps: None });
        }
        for round in 1..=MAX_ROUNDS {
            for parcel in &mut pending {
                self.write(parcel)?;
            }
            pending.retain(|parcel| parcel.on_disk.is_some());
            if pending.is_empty() {
                break;
            }
            let results = self
                .workers
                .toolchain
                .run_cold(&pending.iter().map(|parcel| parcel.path.clone()).collect::<Vec<_>>())?;
            let mut again = Vec::new();
            for parcel in pending {
                let own: Vec<&TestResult> =
                    results.iter().filter(|result| result.test.file == parcel.path).collect();
                let (has_failures, new_tests) = Self::strike_unconfirmed(parcel, &own);
                let is_red = |result: &&&TestResult| {
                    !matches!(result.status, Status::Passed | Status::NotRun)
                        && !result.test.name.is_empty()
                };
                let harmed: Vec<_> = own
                    .iter()
                    .filter(is_red)
                    .filter(|result| {
                        !new_tests.contains(&result.test) && !already_red.contains(&result.test)
                    })
                    .collect();
                if !has_failures && harmed.is_empty() {
                    continue;
                }
                parcel.take_back(project)?;
                if !harmed.is_empty() {
                    let without =
                        self.workers.toolchain.run_cold(std::slice::from_ref(&parcel.path))?;
                    already_red.extend(
                        without
                            .into_iter()
                            .filter(|result| result.status != Status::Passed)
                            .map(|result| result.test),
                    );
                    if let Some(broken) =
                        harmed.iter().find(|result| !already_red.contains(&result.test))
                    {
                        parcel.give_up(&format!(
                            "with the new tests in {}, {} fails",
                            parcel.path, broken.test.name
                        ));
                    }
                }
                if round == MAX_ROUNDS {
                    parcel.give_up(&format!(
                        "ordinary runs of {} kept failing with the new tests in it",
                        parcel.path
                    ));
                }
                again.push(parcel);
            }
            pending = again;
        }
        Ok(())
    }

    /// Gives up the new tests that did not pass. Says whether there were any, and names all the new tests.
    fn strike_unconfirmed(parcel: &mut Parcel, results: &[&TestResult]) -> (bool, Vec<TestId>) {
        let (mut has_failures, mut new_tests) = (false, Vec::new());
        for item in parcel.live() {
            let Ok((test, _)) = item.fate.clone() else { continue };
            let own = results
                .iter()
                .find(|result| result.test == test)
                .or(results.iter().find(|result| result.test.name.is_empty()));
            if own.is_none_or(|result| result.status != Status::Passed) {
                let why = own.map_or("it was not run", |result| &result.message);
                item.fate = Err(format!(
                    "an ordinary run of {} did not confirm the test: {why}",
                    test.file
                ));
                has_failures = true;
            }
            new_tests.push(test);
        }
        (has_failures, new_tests)
    }

    /// Adds the live tests to what the file holds at this moment, so that an edit made during the run survives.
    fn write(&self, parcel: &mut Parcel) -> Result<(), Error> {
        let project = self.package.project;
        let path: PathBuf = project.root().join(&parcel.path);
        if project.options.cancel.is_cancelled() {
            return Err(RunError::Cancelled.into());
        }
        if parcel.live().is_empty() {
            return Ok(());
        }
        let stored = match StoredText::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            stored => Some(stored.map_err(Error::io("read", &parcel.path))?),
        };
        let (text, spans) = self.print(parcel, stored.as_ref().map(|stored| &*stored.text));
        let adapt =
            |runner: &mut dyn Runner| runner.adapt(FileText::new(&parcel.path, text), &spans);
        let text = self.workers.with(adapt)?.text;
        let Some(bytes) = stored
            .as_ref()
            .map_or_else(|| Some(text.as_bytes().to_vec()), |stored| stored.encode(&text))
        else {
            parcel.give_up(&format!("{} is in an encoding that Quell cannot write without changing it; save it as UTF-8", parcel.path));
            return Ok(());
        };
        let before = stored.map(|stored| stored.bytes);
        if fs::read(&path).ok() != before {
            return self.write(parcel);
        }
        match project.replace_file(&parcel.path, &bytes) {
            Ok(()) => parcel.on_disk = Some((before, bytes)),
            Err(error) => parcel.give_up(&format!("cannot write {}: {error}", parcel.path)),
        }
        Ok(())
    }
}
