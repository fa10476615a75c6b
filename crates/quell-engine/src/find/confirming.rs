//! Writing proven tests, and keeping those that ordinary runs confirm.

use quell_core::runner::{Status, TestId, TestResult};

use super::company::Company;
use super::delivery::Delivery;
use super::parcel::Parcel;
use crate::{Error, Event, Stage};

/// Each round drops the tests that the cold run did not confirm, and confirms the rest again.
const MAX_ROUNDS: usize = 3;

impl Delivery<'_> {
    /// After an error, every file is as it was.
    pub(super) fn write_and_confirm(
        &self,
        parcels: &mut [Parcel],
        company: &mut Company,
    ) -> Result<(), Error> {
        if parcels.is_empty() {
            return Ok(());
        }
        (self.package.progress)(Event::Started { stage: Stage::Writing, steps: None });
        let confirmed =
            self.confirm_each(parcels).and_then(|()| self.confirm_together(parcels, company));
        if confirmed.is_err() {
            parcels.iter_mut().try_for_each(|parcel| parcel.take_back(self.package.project))?;
        }
        confirmed
    }

    fn confirm_each(&self, parcels: &mut [Parcel]) -> Result<(), Error> {
        let toolchain = &self.workers.toolchain;
        let mut pending: Vec<&mut Parcel> = parcels.iter_mut().collect();
        let mut red = self.suite.red.clone();
        for round in 1..=MAX_ROUNDS {
            pending.iter_mut().try_for_each(|parcel| parcel.write(self.package, self.workers))?;
            pending.retain(|parcel| parcel.is_written());
            if pending.is_empty() {
                break;
            }
            let paths: Vec<String> = pending.iter().map(|parcel| parcel.path.clone()).collect();
            let results = toolchain.run_cold(&paths)?;
            let mut again = Vec::new();
            for (parcel, path) in pending.into_iter().zip(paths) {
                let own: Vec<&TestResult> =
                    results.iter().filter(|it| it.test.file == path).collect();
                let (has_failures, new_tests) = strike_unconfirmed(parcel, &own);
                let failing =
                    own.iter().filter(|it| !matches!(it.status, Status::Passed | Status::NotRun));
                let harmed: Vec<&TestId> = failing
                    .map(|result| &result.test)
                    .filter(|test| {
                        !test.name.is_empty() && !new_tests.contains(test) && !red.contains(test)
                    })
                    .collect();
                if !has_failures && harmed.is_empty() {
                    continue;
                }
                parcel.take_back(self.package.project)?;
                if !harmed.is_empty() {
                    let without = toolchain.run_cold(std::slice::from_ref(&path))?.into_iter();
                    red.extend(without.filter(|it| it.status != Status::Passed).map(|it| it.test));
                    if let Some(broken) = harmed.iter().find(|test| !red.contains(test)) {
                        parcel.give_up(&format!(
                            "with the new tests in {path}, {} fails",
                            broken.name
                        ));
                    }
                }
                if round == MAX_ROUNDS {
                    parcel.give_up(&format!(
                        "ordinary runs of {path} kept failing with the new tests in it"
                    ));
                }
                again.push(parcel);
            }
            pending = again;
        }
        Ok(())
    }

    fn confirm_together(&self, parcels: &mut [Parcel], company: &mut Company) -> Result<(), Error> {
        if !parcels.iter().any(Parcel::is_written) {
            return Ok(());
        }
        let count = parcels.iter().map(|parcel| parcel.items.len()).sum();
        let refused = company.sift(count, &mut |wanted| self.arrange(parcels, wanted))?;
        let mut items: Vec<_> = parcels.iter_mut().flat_map(|parcel| &mut parcel.items).collect();
        for (number, why) in refused {
            items[number].fate = items[number].fate.clone().and(Err(why));
        }
        Ok(())
    }

    /// Items are numbered through all the parcels.
    fn arrange(
        &self,
        parcels: &mut [Parcel],
        wanted: &[usize],
    ) -> Result<Vec<(usize, TestId)>, Error> {
        let (mut first, mut new_tests) = (0, Vec::new());
        for parcel in parcels {
            let mut has_changed = false;
            for (item, number) in parcel.items.iter_mut().zip(first..) {
                has_changed |= item.is_held_back == wanted.contains(&number);
                item.is_held_back = !wanted.contains(&number);
            }
            if has_changed {
                parcel.take_back(self.package.project)?;
                parcel.write(self.package, self.workers)?;
            }
            let live = parcel.items.iter().zip(first..).filter(|(item, _)| !item.is_held_back);
            new_tests.extend(
                live.filter_map(|(item, number)| Some((number, item.fate.clone().ok()?.0))),
            );
            first += parcel.items.len();
        }
        Ok(new_tests)
    }
}

/// Gives up the new tests that did not pass. Says whether there were any, and names all the new tests.
fn strike_unconfirmed(parcel: &mut Parcel, results: &[&TestResult]) -> (bool, Vec<TestId>) {
    let (mut has_failures, mut new_tests) = (false, Vec::new());
    for item in parcel.live() {
        let Ok((test, _)) = item.fate.clone() else { continue };
        if let Some(doubt) = doubt_about(&test, Status::Passed, results.iter().copied()) {
            (item.fate, has_failures) = (Err(doubt), true);
        }
        new_tests.push(test);
    }
    (has_failures, new_tests)
}

/// Why the results of a cold run of its file do not show `test` ending as `wanted`.
pub(super) fn doubt_about<'a>(
    test: &TestId,
    wanted: Status,
    mut results: impl Iterator<Item = &'a TestResult> + Clone,
) -> Option<String> {
    let own = results.clone().find(|result| result.test == *test);
    if own.is_some_and(|result| result.status == wanted) {
        return None;
    }
    let telling = own.or_else(|| results.find(|result| result.test.name.is_empty()));
    let why = telling.map_or("it was not run", |result| &result.message);
    Some(format!("an ordinary run of {} did not confirm {}: {why}", test.file, test.name))
}
