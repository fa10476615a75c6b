//! `verify`: wrong code, run against the tests that a project has.

mod arena;
mod causality;
mod declared;
mod findings;
mod idleness;
mod judging;
mod origins;
mod prove;
mod report;
mod rules;
mod selection;
mod trials;

use std::path::PathBuf;

use quell_core::finding::Finding;
use quell_core::runner::{RunError, Status, SurveyedTest};
use quell_extract::{Attack, Codebase, Mutant, Places};

pub use prove::Proof;
pub use report::{JudgedMutant, MutantVerdict, VerifyReport};
pub use rules::VERIFY_RULES;

use crate::find::Progress;
use crate::languages::LANGUAGES;
use crate::{Error, Event, Notice, Project, Stage, survivors};
use arena::Arena;
use origins::Site;
use selection::{Selection, TestPackage};

#[derive(Clone, Debug, Default)]
pub struct VerifyOptions {
    /// Test files or folders, absolute or relative to the project's root. With none, every test.
    pub paths: Vec<PathBuf>,
    /// Only the tests that are new or changed since the merge-base with this git ref.
    pub diff: Option<String>,
}

impl Project {
    /// Runs wrong versions of the code that the chosen tests reach, and says what they miss.
    pub fn verify(
        &self,
        options: &VerifyOptions,
        progress: &(dyn Fn(Event) + Sync),
    ) -> Result<VerifyReport, Error> {
        let report = self.verify_at(options, None, progress)?;
        if let Err(error) = self.store_origins(options, &report) {
            progress(Event::Detail(format!("The findings were not stored: {error}")));
        }
        Ok(report)
    }

    /// With a `site`, only the mutants there are judged, and no test is.
    fn verify_at(
        &self,
        options: &VerifyOptions,
        site: Option<&Site>,
        progress: Progress,
    ) -> Result<VerifyReport, Error> {
        self.in_parallel(|| {
            progress(Event::Started { stage: Stage::Reading, steps: None });
            let selection = Selection::new(self, options)?;
            let mut report = VerifyReport::default();
            for &language in LANGUAGES {
                let packages = selection.packages(language);
                if packages.is_empty() {
                    continue;
                }
                let codebase =
                    self.read_codebase(language, &selection.sources, &mut report.notices);
                let places = Places::new(&codebase, |_| true);
                for package in &packages {
                    let code = (&codebase, &places);
                    match self.verify_package(
                        code,
                        &selection,
                        package,
                        site,
                        progress,
                        &mut report,
                    ) {
                        Err(RunError::Cancelled) => return Err(RunError::Cancelled.into()),
                        Err(error) => report.runner_errors.push(error.to_string()),
                        Ok(()) => {}
                    }
                }
            }
            // A change may touch no test, or only tests of things that no mutant changes.
            let has_work = !report.mutants.is_empty()
                || report.lacks_verdicts
                || (options.diff.is_none() && report.tests == 0);
            let is_rejected = report.findings.iter().any(|finding| finding.fails(false));
            report.lacks_verdicts = has_work && report.score().is_none() && !is_rejected;
            Finding::assign_ids(&mut report.findings);
            Ok(report)
        })
    }

    fn verify_package(
        &self,
        (codebase, places): (&Codebase, &Places),
        selection: &Selection,
        package: &TestPackage,
        site: Option<&Site>,
        progress: Progress,
        report: &mut VerifyReport,
    ) -> Result<(), RunError> {
        let workers =
            self.workers_for(codebase, &package.folder, places.watched.clone(), progress)?;
        progress(Event::Started { stage: Stage::RunningSuite, steps: None });
        let files = if selection.is_everything() { &[] } else { package.files.as_slice() };
        let mut survey = workers.with(|runner| runner.survey(files))?;
        let declared = selection.narrow(codebase.language, &mut survey);
        let is_red =
            |test: &SurveyedTest| !matches!(test.result.status, Status::Passed | Status::NotRun);
        report.lacks_verdicts |= !survey.broken_files.is_empty() || survey.tests.iter().any(is_red);
        let arena = Arena::new(codebase, places, &workers, survey, progress);
        report.notices.extend(arena.suite.notices.iter().cloned());

        let is_scored = |mutant: &Mutant| {
            mutant.attack != Attack::DoNothing
                && selection.sources.has_file(&codebase.files[mutant.breakage.file].text.path)
        };
        let (mut mutants, unscored): (Vec<_>, Vec<_>) =
            arena.mutants(&declared.texts()).into_iter().partition(is_scored);
        if mutants.is_empty() && unscored.is_empty() && !arena.suite.all().is_empty() {
            let message = "The tests run none of the project's functions. Do they load built output or an installed copy?";
            report.notices.push(Notice { file: None, message: message.to_owned() });
            report.lacks_verdicts |= !selection.is_of_a_change();
        }
        mutants.retain(|mutant| site.is_none_or(|site| site.holds(mutant, codebase)));
        let endings = judging::judge(&arena, &mut mutants)?;
        report.tests += arena.suite.all().len();
        for (mutant, ending) in mutants.iter().zip(&endings) {
            let judged = arena.describe(mutant, ending);
            report.findings.extend(findings::survivor(mutant, &judged));
            report.mutants.push(judged);
        }
        if site.is_some() {
            return Ok(());
        }

        let groups = declared.groups(&arena.suite);
        let idle = idleness::idle_groups(&arena, &groups, &mutants, &endings, &unscored)?;
        let others =
            groups.iter().filter(|group| !idle.iter().any(|it| it.group.tests == group.tests));
        let caught = mutants
            .iter()
            .zip(&endings)
            .filter(|(_, ending)| ending.verdict == MutantVerdict::Caught);
        let catchable: Vec<&Mutant> = caught.map(|(mutant, _)| mutant).chain(&unscored).collect();
        let uncaused = causality::check(&arena, &others.collect::<Vec<_>>(), &catchable)?;

        report.findings.extend(idle.iter().map(findings::idle));
        report.findings.extend(uncaused.iter().map(findings::uncaused));
        let survived = endings.iter().map(|ending| ending.verdict == MutantVerdict::Survived);
        if let Err(error) = survivors::store(self, codebase, mutants.iter().zip(survived)) {
            progress(Event::Detail(format!("The survivors were not stored: {error}")));
        }
        Ok(())
    }
}
