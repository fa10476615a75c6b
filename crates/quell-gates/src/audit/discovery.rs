//! Gate 1, identity: the runner finds the test.

use quell_core::LanguageId;
use quell_core::finding::{Finding, Rule, Severity};
use quell_core::test_model::{
    Run, StopKind, TestCase, TestFile, TestProject, TestReader, file_name_of, folders_above,
    join_path,
};

use super::{Gate, Trial, undetermined};
use crate::anatomy::{Anatomy, Site, words};

pub static RULE: Rule = Rule {
    id: "TEST_NOT_DISCOVERED",
    command: "audit",
    severity: Severity::Error,
    summary: "The runner will never find this test.",
    explanation: "Its file, class or function has a name that the runner does not collect, it lies outside every \
        PHPUnit test suite, it is not public, its pytest class has an `__init__`, or a later definition has the \
        same name. A function counts as a lost test when it acts and asserts, and no test code refers to it. \
        Base classes, mixins and shared suites that other files use are not lost. Tests that an `.only` keeps \
        from running are counted as skipped, and the `.only` is a review item.",
    help: "Give the test, its class and its file names that the runner collects and that nothing else uses.",
};

/// Folders of data, where what looks like a test is not meant to run.
const DATA_FOLDERS: [&str; 8] = [
    "fixtures",
    "fixture",
    "__fixtures__",
    "testdata",
    "stubs",
    "templates",
    "__mocks__",
    "_files",
];

/// Marks in the names of type tests and benchmarks, which other tools take.
const NEVER_RUN: [&str; 4] = [".test-d.", ".spec-d.", ".tst.", ".bench."];
const MANIFESTS: [&str; 3] = ["package.json", "pyproject.toml", "setup.py"];

/// What the runner makes of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Collection {
    Collected,
    /// Its name is not that of a test file.
    Misnamed,
    /// It is named like a test file, and the runner's settings leave it out.
    LeftOut,
    /// It is data, or other files draw on it.
    Support,
}

impl Collection {
    pub fn of(site: Site, reader: &dyn TestReader, tests: &TestProject, file: &TestFile) -> Self {
        let name = file_name_of(site.path);
        let is_unittest = name.starts_with("test")
            && site.language == LanguageId::Python
            && site.text.contains("TestCase")
            && tests.settings(reader, site.path).is_empty();
        let is_data = site
            .path
            .split('/')
            .any(|folder| DATA_FOLDERS.iter().any(|it| it.eq_ignore_ascii_case(folder)));
        let is_drawn_on = || match site.language {
            LanguageId::JavaScript => {
                site.application.is_imported(name.rsplit_once('.').map_or(name, |it| it.0))
            }
            _ => file.tests.iter().all(|test| {
                site.application.is_referred_to(test.suite.first().unwrap_or(&test.name))
            }),
        };
        // A package with no settings of its own is not run by those of the folder above it.
        let is_own_package = || {
            let has_manifest = |folder: &str| {
                !folder.is_empty()
                    && MANIFESTS
                        .iter()
                        .any(|it| site.application.files.contains(&join_path(folder, it)))
            };
            reader.collects_by_default(None, name)
                && folders_above(site.path).any(has_manifest)
                && site.language != LanguageId::Php
        };
        if NEVER_RUN.iter().any(|infix| name.contains(infix)) {
            Self::Support
        } else if is_unittest || tests.collects(reader, site.path) || (!is_data && is_own_package())
        {
            Self::Collected
        } else if is_data || name == "conftest.py" || file.tests.is_empty() {
            Self::Support
        } else if reader.collects_by_default(None, name) {
            Self::LeftOut
        } else if is_drawn_on() {
            Self::Support
        } else {
            Self::Misnamed
        }
    }
}

pub(super) fn check(trial: &Trial) -> Gate {
    let site = trial.site;
    let stop =
        trial.test.body().stops.iter().find(|stop| hides(stop.kind) && stop.condition.is_none());
    let message = match (trial.collection, stop.map(|stop| stop.kind)) {
        (Collection::Misnamed, _) => {
            format!("the runner does not collect a file named {}", file_name_of(site.path))
        }
        (Collection::LeftOut, _)
            if site.language == LanguageId::Php && !has_other_phpunit_settings(site) =>
        {
            "no test suite in the PHPUnit settings includes this file".to_owned()
        }
        (Collection::LeftOut, _) => {
            let why =
                "the runner's settings leave this file out, and only another command would run it";
            return Err(Box::new(trial.finding(&undetermined::RULE, why.to_owned(), [])));
        }
        (_, Some(StopKind::Shadowed)) => {
            "a later definition of the same name replaces it".to_owned()
        }
        _ if has_constructor(trial) => {
            "pytest does not collect a class that has an `__init__`".to_owned()
        }
        _ => return Ok(()),
    };
    Err(Box::new(trial.finding(&RULE, message, [])))
}

fn hides(kind: StopKind) -> bool {
    kind == StopKind::Shadowed
}

/// Whether a run is skipped, to do or expected to fail on purpose.
pub(super) fn is_switched_off(run: &Run) -> bool {
    run.stops.iter().any(|stop| stop.condition.is_none() && !hides(stop.kind))
}

/// Dusk and the like have settings of their own.
fn has_other_phpunit_settings(site: Site) -> bool {
    let is_other = |name: &str| {
        name.starts_with("phpunit")
            && name.contains(".xml")
            && name.split('.').any(|part| !matches!(part, "phpunit" | "xml" | "dist"))
    };
    site.path.contains("/Browser/")
        || site.application.files.paths().iter().any(|path| is_other(file_name_of(path)))
}

fn has_constructor(trial: &Trial) -> bool {
    let class = trial.file.classes.iter().find(|it| trial.test.suite.last() == Some(&it.name));
    class.is_some_and(|class| class.bases.iter().all(|base| base.name() == "object"))
        && trial
            .file
            .helpers
            .iter()
            .any(|it| it.name == "__init__" && it.suite.last() == trial.test.suite.last())
}

/// The functions that are written as tests, and that neither the runner nor anything else calls.
pub(super) fn lost_tests<'f>(
    site: Site<'f>,
    file: &'f TestFile,
) -> impl Iterator<Item = &'f TestCase> {
    let is_lost = move |helper: &&TestCase| {
        let head = site.text.get(helper.place.span.range()).unwrap_or_default();
        let (before, after) = head.split_once(&format!("{}(", helper.name)).unwrap_or_default();
        let is_named = words::starts_with(&helper.name, &["test", "it", "should"]);
        let takes_nothing = matches!(after.split(')').next().map(str::trim), Some("" | "self"));
        let is_plain = !helper.name.starts_with(['_', '$'])
            && !words::starts_with(
                &helper.name,
                &["assert", "setup", "set", "tear", "teardown", "pytest", "main", "run"],
            )
            && !["private ", "protected ", "static "].iter().any(|it| before.contains(it));
        let class = helper.suite.last();
        let is_suite = file.tests.iter().any(|test| test.suite.last() == class);
        let is_test_class = class.is_none_or(|name| is_suite || name.contains("Test") || is_named);
        !helper.used
            && (is_named || (takes_nothing && is_plain))
            && is_test_class
            && !before.contains("fixture")
            && !before.contains("abstract ")
            && !is_switched_off(helper.body())
            && (site.language != LanguageId::Php || class.is_some())
            && {
                let anatomy = Anatomy::of(site, helper.body());
                anatomy.checks().next().is_some() && (is_named || !anatomy.acts.is_empty())
            }
            && !site.application.is_referred_to(&helper.name)
            && (is_suite || class.is_none_or(|name| !site.application.is_referred_to(name)))
    };
    file.helpers.iter().filter(move |_| site.language != LanguageId::JavaScript).filter(is_lost)
}

pub(super) fn lost(site: Site, file: &TestFile, helper: &TestCase) -> Finding {
    let in_suite = file.tests.iter().any(|test| test.suite.last() == helper.suite.last());
    let is_named = helper.name.starts_with("test");
    let message = match (site.language, helper.suite.last()) {
        (LanguageId::Php, _) if is_named && in_suite => {
            "PHPUnit runs only public methods".to_owned()
        }
        (LanguageId::Php, _) if !is_named => {
            "it has no `test` prefix, `#[Test]` attribute or `@test` tag, and nothing calls it"
                .to_owned()
        }
        (_, Some(class)) if is_named => {
            format!("the runner does not take `{class}` for a test class, and nothing extends it")
        }
        _ => "its name is not one that the runner collects, and nothing calls it".to_owned(),
    };
    let finding =
        Finding::new(&RULE, site.path, helper.place.line, message).in_test(helper.full_name());
    Finding { evidence: vec![site.declaration(helper)], ..finding }
}

/// The review item for an `.only` that keeps other tests of the file from running.
pub(super) fn focus(site: Site, file: &TestFile) -> Option<Finding> {
    let place = file.tests.iter().find_map(|test| test.focus.as_ref())?;
    file.tests.iter().any(|test| test.focus.is_none()).then(|| Finding {
        severity: Severity::Review,
        help: "Remove the `only`.".to_owned(),
        evidence: vec![site.evidence(&place.file, place.line)],
        ..Finding::new(
            &RULE,
            site.path,
            place.line,
            "`only` keeps the file's other tests from running",
        )
    })
}
