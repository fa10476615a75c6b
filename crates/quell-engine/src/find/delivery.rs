//! Giving proven tests their final names, and with `--fix`, their places on the disk.

use std::collections::BTreeMap;

use quell_core::constraint::{Outcome, Reason, ReasonCode};

use super::company::Company;
use super::package::{Package, SuiteState};
use super::parcel::{Fate, Parcel};
use super::verdicts::FileVerdicts;
use super::{FindReport, Mode, authored, scaffolds};
use crate::Error;
use crate::suite::Workers;

pub(super) struct Delivery<'a> {
    pub package: &'a Package<'a>,
    pub workers: &'a Workers,
    /// The suite before anything was written.
    pub suite: &'a SuiteState,
    pub mode: Mode,
}

impl Delivery<'_> {
    pub(super) fn deliver(
        &self,
        verdicts: &mut [FileVerdicts],
        report: &mut FindReport,
    ) -> Result<(), Error> {
        let (project, toolchain) = (self.package.project, &*self.workers.toolchain);
        let mut company = Company::new(toolchain, &self.suite.files, &self.suite.red);
        let mut parcels = self.parcels(verdicts);
        if self.mode == Mode::Fix {
            self.write_and_confirm(&mut parcels, &mut company)?;
        } else {
            for parcel in &mut parcels {
                parcel.print(self.package, project.files().read(&parcel.path).as_deref());
            }
        }
        let mut fates: Vec<Vec<Fate>> = verdicts.iter().map(|_| Vec::new()).collect();
        for parcel in parcels {
            report.files_written.extend(parcel.is_written().then(|| parcel.path.clone()));
            report.runner_errors.extend(parcel.write_error);
            parcel.items.into_iter().for_each(|item| fates[item.job].push(item.fate));
        }
        for ((job, verdicts), fates) in self.package.jobs.iter().zip(verdicts).zip(fates) {
            for decided in verdicts.constraints.iter_mut().filter(|_| self.mode == Mode::Fix) {
                authored::write(project, toolchain, &mut company, &mut decided.judged, report)?;
            }
            self.settle(verdicts, &fates);
            if self.mode == Mode::Fix && job.supplied.is_none() {
                scaffolds::write(self.package, job, &mut verdicts.constraints, report);
            }
        }
        Ok(())
    }

    fn parcels(&self, verdicts: &[FileVerdicts]) -> Vec<Parcel> {
        let mut by_path = BTreeMap::<&str, Vec<_>>::new();
        for (position, (job, verdicts)) in self.package.jobs.iter().zip(verdicts).enumerate() {
            for plan in &verdicts.plans {
                by_path.entry(&job.test_file).or_default().push((position, plan.clone()));
            }
        }
        by_path.into_iter().map(|(path, plans)| Parcel::new(path, plans)).collect()
    }

    fn settle(&self, verdicts: &mut FileVerdicts, fates: &[Fate]) {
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
}
