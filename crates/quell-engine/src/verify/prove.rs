//! `gate --prove`: the base's version of each changed test, run on the new code.

use std::collections::{BTreeMap, BTreeSet};

use globset::{Glob, GlobSet};
use quell_core::finding::{Finding, Severity};
use quell_core::runner::{RunError, Survey};
use quell_core::test_model::{TestProject, folder_of};
use quell_core::{FileRole, FileText, Language};
use quell_extract::{Attack, Codebase, Mutant, Places};
use quell_gate_diff::{Change, Outcome};

use super::arena::Arena;
use super::declared::{Declared, DeclaredFile};
use super::selection::changed_files;
use super::{MutantVerdict, judging, rules};
use crate::find::Progress;
use crate::languages::LANGUAGES;
use crate::project::Scope;
use crate::{Error, Event, Notice, Project, Stage};

/// A deleted test loses many mutants, and a few make the point.
const SHOWN_PER_TEST: usize = 3;

/// What running the base's tests showed.
#[derive(Clone, Debug, Default)]
pub struct Proof {
    findings: Vec<Finding>,
    /// How many changed or deleted tests pass on the new code in the base's version.
    pub tests: usize,
    /// How many mutants those caught.
    pub caught: usize,
    /// How many of them now survive. Only the first few of each test become findings.
    pub lost: usize,
    pub notices: Vec<Notice>,
}

/// The base's text of a test file.
struct OldFile {
    path: String,
    /// Under its own path, or, as a runner collects only what is on disk, under a neighbour's.
    served: FileText,
}

struct Prover<'a> {
    project: &'a Project,
    tests: TestProject<'a>,
    codebase: &'a Codebase,
    places: &'a Places,
    progress: Progress<'a>,
}

impl Project {
    /// Adds to the gate's `outcome` the mutants that a test caught before a change of the working
    /// tree, and that the suite now misses.
    pub fn prove(
        &self,
        change: &Change,
        outcome: &mut Outcome,
        progress: &(dyn Fn(Event) + Sync),
    ) -> Result<Proof, Error> {
        let mut proof = self.run_old_tests(&change.base_commit(), progress)?;
        let depth = change.root().canonicalize().map_or(0, |root| root.iter().count());
        let prefix: String =
            self.root().iter().skip(depth).map(|part| format!("{}/", part.display())).collect();
        for mut finding in std::mem::take(&mut proof.findings) {
            finding.file.insert_str(0, &prefix);
            let is_about_it = |other: &&Finding| {
                other.file == finding.file && (other.test.is_none() || other.test == finding.test)
            };
            let waived = outcome
                .findings
                .iter()
                .filter(is_about_it)
                .filter(|other| other.rule.severity == Severity::Error);
            if let Some(reason) = waived.filter_map(|other| other.waiver.as_ref()).next() {
                finding.waive(reason);
            }
            outcome.findings.push(finding);
        }
        Finding::assign_ids(&mut outcome.findings);
        Ok(proof)
    }

    fn run_old_tests(&self, base: &str, progress: Progress) -> Result<Proof, Error> {
        self.in_parallel(|| {
            progress(Event::Started { stage: Stage::Reading, steps: None });
            let (changed, sources) = (changed_files(self, base)?, Scope::new(self, &[], None)?);
            let mut proof = Proof::default();
            for &language in LANGUAGES {
                let tests = TestProject::new(self.files());
                let rounds = self.rounds(language, &tests, &changed, &mut proof.notices);
                if rounds.is_empty() {
                    continue;
                }
                let codebase = self.read_codebase(language, &sources, &mut proof.notices);
                let places = Places::new(&codebase, |_| true);
                let prover =
                    Prover { project: self, tests, codebase: &codebase, places: &places, progress };
                for (package, rounds) in &rounds {
                    prover.prove_package(package, rounds, &mut proof)?;
                }
            }
            Ok(proof)
        })
    }

    /// The old files of each package, in rounds within which no two are served under one path.
    fn rounds(
        &self,
        language: &dyn Language,
        tests: &TestProject,
        changed: &BTreeMap<String, Option<String>>,
        notices: &mut Vec<Notice>,
    ) -> BTreeMap<String, Vec<Vec<OldFile>>> {
        let ignored = self.settings().gate.ignore.iter().filter_map(|glob| Glob::new(glob).ok());
        let ignored = GlobSet::new(ignored).unwrap_or_default();
        let is_test = |path: &str| {
            !ignored.is_match(path)
                && language.role(path) == Some(FileRole::Test)
                && language.is_written_in(path)
                && tests.collects(language, path)
        };
        let mut packages = BTreeMap::<String, Vec<Vec<OldFile>>>::new();
        for (path, text) in changed.iter().filter(|(path, _)| is_test(path)) {
            let Some(text) = text else { continue };
            let is_host = |other: &&String| {
                folder_of(other) == folder_of(path)
                    && other.rsplit('.').next() == path.rsplit('.').next()
                    && is_test(other)
            };
            let hosts = self.files().paths().iter().filter(is_host);
            let Some(host) = hosts.min_by_key(|host| *host != path) else {
                notices.push(Notice::about(
                    path,
                    "was not run: no test file is left in its folder".to_owned(),
                ));
                continue;
            };
            // PHPUnit wants a test class to be named after its file.
            let stem = |path: &str| {
                path.rsplit('/')
                    .next()
                    .and_then(|name| name.split('.').next())
                    .map(|stem| format!("class {stem}"))
            };
            let text = stem(path)
                .zip(stem(host))
                .map_or_else(|| text.clone(), |(old, new)| text.replacen(&old, &new, 1));
            let old = OldFile { path: path.clone(), served: FileText::new(host, text) };
            let rounds = packages.entry(language.package_of(host, self.files())).or_default();
            match rounds.iter_mut().find(|round| round.iter().all(|it| it.served.path != *host)) {
                Some(round) => round.push(old),
                None => rounds.push(vec![old]),
            }
        }
        packages
    }
}

impl Prover<'_> {
    fn prove_package(
        &self,
        package: &str,
        rounds: &[Vec<OldFile>],
        proof: &mut Proof,
    ) -> Result<(), RunError> {
        let mut caught: Vec<(Mutant, Finding)> = Vec::new();
        for round in rounds {
            caught.extend(self.caught_before(package, round, proof)?);
        }
        proof.caught += caught.len();
        caught.sort_by_key(|(mutant, _)| (mutant.breakage.file, mutant.attack));
        if caught.is_empty() {
            return Ok(());
        }
        let workers = self.project.workers_for(
            self.codebase,
            package,
            self.places.watched.clone(),
            self.progress,
        )?;
        (self.progress)(Event::Started { stage: Stage::RunningSuite, steps: None });
        let survey = workers.with(|runner| runner.survey(&[]))?;
        let arena = Arena::new(self.codebase, self.places, &workers, survey, self.progress);
        proof.notices.extend(arena.suite.notices.iter().cloned());
        let (mut mutants, findings): (Vec<Mutant>, Vec<Finding>) = caught.into_iter().unzip();
        let endings = judging::judge(&arena, &mut mutants)?;
        let judged = || findings.iter().zip(&endings);
        let lost = judged().filter(|(_, ending)| ending.verdict == MutantVerdict::Survived);
        let mut shown = BTreeMap::<_, usize>::new();
        for (finding, _) in lost {
            let count = shown.entry((&finding.file, &finding.test)).or_default();
            proof.findings.extend((*count < SHOWN_PER_TEST).then(|| finding.clone()));
            *count += 1;
            proof.lost += 1;
        }
        for (finding, ending) in
            judged().filter(|(_, it)| it.verdict == MutantVerdict::Inconclusive)
        {
            let why = ending.reason.as_deref().unwrap_or_default();
            proof
                .notices
                .push(Notice::about(&finding.file, format!("has a mutant with no verdict: {why}")));
        }
        proof.notices.dedup();
        Ok(())
    }

    /// The mutants that the changed tests of `round` caught, each with what to say if it now survives.
    fn caught_before(
        &self,
        package: &str,
        round: &[OldFile],
        proof: &mut Proof,
    ) -> Result<Vec<(Mutant, Finding)>, RunError> {
        let served: Vec<FileText> = round.iter().map(|old| old.served.clone()).collect();
        let watched = [self.places.watched.as_slice(), &served].concat();
        let workers = self.project.workers_for(self.codebase, package, watched, self.progress)?;
        (self.progress)(Event::Started { stage: Stage::RunningSuite, steps: None });
        let paths: Vec<String> = served.iter().map(|file| file.path.clone()).collect();
        let mut survey = workers.with(|runner| runner.survey(&paths))?;
        let old_file = |host: &str| round.iter().find(|old| old.served.path == host);
        let text_of = |host: &str| old_file(host).map(|old| old.served.text.to_string());
        let declared = Declared::read(&self.tests, self.codebase.language, &survey, text_of);
        let present: Vec<DeclaredFile> = round.iter().map(|old| self.present(old)).collect();
        keep_changed(&mut survey, &declared, round, &present);

        let mut arena = Arena::new(self.codebase, self.places, &workers, survey, self.progress);
        arena.stand_ins = served;
        proof.tests += arena.suite.all().len();
        proof.notices.extend(arena.suite.notices.iter().map(|notice| Notice {
            file: notice.file.as_deref().and_then(old_file).map(|old| old.path.clone()),
            message: format!(
                "at the base: {}",
                notice.message.replace("already fails", "fails on the new code")
            ),
        }));
        let mut mutants = arena.mutants(&declared.texts());
        mutants.retain(|mutant| mutant.attack != Attack::DoNothing);
        let endings = judging::judge(&arena, &mut mutants)?;
        let caught = mutants.into_iter().zip(endings).filter_map(|(mutant, ending)| {
            let judged = arena.describe(&mutant, &ending);
            let test = judged.test.filter(|_| ending.verdict == MutantVerdict::Caught)?;
            let at = round.iter().position(|old| old.served.path == test.file)?;
            let old_case = declared.file(&test.file)?.case_of(&test.name);
            let new_case = present[at].case_of(&test.name);
            let line = new_case.or(old_case).map_or(1, |case| case.place.line);
            let waiver = new_case.and_then(|case| present[at].waiver_of(case));
            let message = format!(
                "it used to fail when, in {} of {}, {}; now no test does",
                judged.function, judged.file, judged.description
            );
            let finding = Finding {
                attack: Some(judged.diff),
                severity: if waiver.is_some() { Severity::Waived } else { Severity::Error },
                waiver,
                test: Some(old_case.map_or(test.name, |case| case.full_name())),
                ..Finding::new(&rules::PROOF_LOST, &round[at].path, line, message)
            };
            Some((mutant, finding))
        });
        Ok(caught.collect())
    }

    fn present(&self, old: &OldFile) -> DeclaredFile {
        let text = self.project.files().read(&old.path).unwrap_or_default();
        DeclaredFile::read(&self.tests, self.codebase.language, &old.path, text)
    }
}

/// Leaves out the tests that are still there as they were, unless code between the tests changed.
fn keep_changed(
    survey: &mut Survey,
    declared: &Declared,
    round: &[OldFile],
    present: &[DeclaredFile],
) {
    for (old, new) in round.iter().zip(present) {
        let Some(base) = declared.file(&old.served.path) else { continue };
        let surroundings: BTreeSet<&str> = new.lines_between_tests().collect();
        if base.lines_between_tests().all(|line| surroundings.contains(line)) {
            survey.tests.retain(|surveyed| {
                let test = &surveyed.result.test;
                test.file != old.served.path
                    || !base.case_of(&test.name).is_some_and(|case| new.has_the_same(base, case))
            });
        }
    }
}
