//! `quell audit`: is a test admissible as evidence? Five gates, in order; the first that fails rejects it.

mod act_once;
mod cannot_fail;
mod discovery;
mod facade_gravity;
mod forbidden_mock;
mod independent_confirmation;
mod mocked_subject;
mod observable_outcome;
mod psr4;
mod purity;
mod trial;
mod unasserted_fake;
mod undetermined;
mod verdict;

use quell_core::finding::{Finding, Rule};
use quell_core::test_model::{TestCase, TestFile, TestProject, TestReader};

use self::trial::Trial;
pub use self::verdict::{Admitted, Audit, Observed, Performed, Tally};
use crate::anatomy::{Anatomy, Application, Site, with_bodies};

/// Every rule, in the order of the gates.
pub static RULES: &[&Rule] = &[
    &psr4::RULE,
    &discovery::RULE,
    &purity::CONFIG_SET,
    &purity::PUTENV,
    &purity::INI_SET,
    &purity::TIMEZONE,
    &purity::SUPERGLOBALS,
    &purity::SUPERGLOBALS_UNSET,
    &forbidden_mock::RULE,
    &facade_gravity::RULE,
    &unasserted_fake::RULE,
    &act_once::RULE,
    &observable_outcome::RULE,
    &cannot_fail::RULE,
    &independent_confirmation::RULE,
    &undetermined::RULE,
];

/// What a project asks of its tests beyond the rules that always apply.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// A write must be confirmed from two angles.
    pub strict: bool,
    /// The rules that are on for Laravel, for other projects too.
    pub psr4: bool,
    pub mock_discipline: bool,
    pub act_once: bool,
    /// Classes, namespaces and modules of the project that wrap outside services.
    pub external_wrappers: Vec<String>,
}

/// Audits the test files of one project. One value can serve many threads.
pub struct Auditor<'a> {
    pub application: &'a Application<'a>,
    pub tests: &'a TestProject<'a>,
    pub policy: &'a Policy,
}

impl Auditor<'_> {
    pub fn audit(&self, reader: &dyn TestReader, path: &str, text: &str) -> Audit {
        let mut audit = Audit::default();
        let readable = with_bodies(reader, path, text);
        let site = Site { written: text, ..self.application.site(reader, path, &readable) };
        match self.tests.read(reader, path, &readable) {
            Ok(file) => self.audit_file(site, reader, &file, &mut audit),
            Err(error) => {
                audit.findings.push(undetermined::unreadable(site, 1, &error.to_string()))
            }
        }
        audit
    }

    fn audit_file(&self, site: Site, reader: &dyn TestReader, file: &TestFile, audit: &mut Audit) {
        let collection = discovery::Collection::of(site, reader, self.tests, file);
        if collection == discovery::Collection::Support {
            return;
        }
        for helper in discovery::lost_tests(site, file) {
            match is_out_of_scope(site.path, helper) {
                true => audit.tally.out_of_scope += 1,
                false => audit.record(discovery::lost(site, file, helper)),
            }
        }
        let focus = discovery::focus(site, file);
        for test in &file.tests {
            let is_left_out = focus.is_some() && test.focus.is_none();
            if is_out_of_scope(site.path, test) {
                audit.tally.out_of_scope += 1;
            } else if is_left_out || test.runs.iter().all(discovery::is_switched_off) {
                audit.tally.skipped += 1;
            } else {
                let runs = test.runs.iter().filter(|run| !discovery::is_switched_off(run));
                let runs = runs.take(trial::MAX_RUNS).map(|run| Anatomy::of(site, run)).collect();
                let trial = Trial { site, policy: self.policy, file, collection, test, runs };
                trial.hold(audit);
            }
        }
        audit.findings.extend(focus.filter(|_| audit.tally.out_of_scope < file.tests.len()));
        audit.findings.extend(undetermined::unparsed_between_tests(site, file));
    }
}

/// Whether a test is in a `non-learning` or `e2e` group or folder, however that is spelled.
fn is_out_of_scope(path: &str, test: &TestCase) -> bool {
    let folders = path.split(['/', '.']).rev().skip(1);
    folders.chain(test.groups.iter().map(String::as_str)).any(|name| {
        let letters: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
        ["nonlearning", "e2e"].iter().any(|known| letters.eq_ignore_ascii_case(known))
    })
}

/// A gate's answer: `Err` holds a rejection, or says why there is no verdict.
type Gate = Result<(), Box<Finding>>;
