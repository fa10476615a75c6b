//! `quell review`: what bad code would pass? Each attack is tried on a description, or on the tests of a file.

pub mod always_empty;
pub mod any_error;
pub mod drop_side_effect;
pub mod dummy_data;
mod gate_calls;
pub mod ignore_filter;
pub mod ignore_order;
pub mod ignore_permission;
mod intent;
mod operation;
pub mod reject_everything;
pub mod success_without_write;

use quell_core::finding::{Finding, Rule};
use quell_core::syntax::ParseError;
use quell_core::test_model::{TestCase, TestProject, TestReader};

pub use self::gate_calls::has_gate_calls;
use self::intent::Intent;
use self::operation::{Operation, Specimen};
use crate::anatomy::{Application, Site, with_bodies};

/// One kind of bad code.
struct Attack {
    rule: &'static Rule,
    /// Judges a description, given all those that came with it.
    on_description: fn(&Intent, &[Intent]) -> Option<Weakness>,
    /// Judges a test's Act, given every use that the file makes of the same operation.
    on_test: fn(&Operation, &[Operation]) -> Option<Weakness>,
}

struct Weakness {
    weakness: String,
    attack: String,
    fix: String,
}

impl Weakness {
    fn new(weakness: impl Into<String>, attack: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { weakness: weakness.into(), attack: attack.into(), fix: fix.into() }
    }

    fn into_finding(self, rule: &'static Rule, file: &str, line: u32, name: &str) -> Finding {
        let finding = Finding::new(rule, file, line, self.weakness).in_test(name);
        Finding { attack: Some(self.attack), help: self.fix, ..finding }
    }
}

macro_rules! attacks {
    ($($module:ident),*) => {
        pub static RULES: &[&Rule] = &[$(&$module::RULE),*];
        static ATTACKS: &[Attack] = &[$(Attack {
            rule: &$module::RULE,
            on_description: $module::on_description,
            on_test: $module::on_test,
        }),*];
    };
}

attacks!(
    success_without_write,
    dummy_data,
    reject_everything,
    always_empty,
    ignore_filter,
    ignore_order,
    ignore_permission,
    drop_side_effect,
    any_error
);

/// What a review of some tests or descriptions found.
#[derive(Clone, Debug, Default)]
pub struct Review {
    pub findings: Vec<Finding>,
    /// How many tests and descriptions were reviewed.
    pub reviewed: usize,
    /// Whether part of the file could not be parsed.
    pub is_partial: bool,
}

/// Reviews descriptions of tests that need not exist yet. One may close a gap that another leaves.
pub fn review_descriptions(descriptions: &[String]) -> Review {
    let intents: Vec<_> = descriptions.iter().map(|text| Intent::new(text)).collect();
    let findings = intents.iter().flat_map(|intent| described(intent, &intents, "", 1));
    Review { findings: findings.collect(), reviewed: descriptions.len(), is_partial: false }
}

fn described(intent: &Intent, all: &[Intent], file: &str, line: u32) -> Vec<Finding> {
    let finding = |attack: &Attack| {
        Some((attack.on_description)(intent, all)?.into_finding(
            attack.rule,
            file,
            line,
            &intent.text,
        ))
    };
    ATTACKS.iter().filter_map(finding).collect()
}

/// Reviews the test files of one project. One value can serve many threads.
pub struct Reviewer<'a> {
    pub application: &'a Application<'a>,
    pub tests: &'a TestProject<'a>,
}

impl Reviewer<'_> {
    pub fn review(
        &self,
        reader: &dyn TestReader,
        path: &str,
        text: &str,
    ) -> Result<Review, ParseError> {
        let gates = gate_calls::read(reader, path, &with_bodies(reader, path, text))?;
        let file = self.tests.read(reader, path, &gates.as_tests)?;
        let site = self.application.site(reader, path, text);
        let mut specimens = Vec::new();
        let mut bodiless = Vec::new();
        for gate in &gates.calls {
            let found =
                gate.body_in(&file).map(|test| Specimen::of(site, test, Some(&gate.description)));
            match found.filter(|runs| runs.iter().any(Specimen::has_act)) {
                Some(runs) => specimens.extend(runs),
                None => bodiless.push(gate),
            }
        }
        let is_gate = |test: &TestCase| gates.calls.iter().any(|gate| gate.declares(test));
        specimens.extend(
            file.tests
                .iter()
                .filter(|test| !is_gate(test))
                .flat_map(|test| Specimen::of(site, test, None)),
        );
        let mut review = Review { is_partial: !file.unparsed.is_empty(), ..Review::default() };
        review.findings = tested(site, &specimens);
        review.reviewed = specimens.chunk_by(|a, b| a.name == b.name).count() + bodiless.len();
        let intents: Vec<_> =
            gates.calls.iter().map(|gate| Intent::new(&gate.description)).collect();
        for gate in bodiless {
            review.findings.extend(described(
                &Intent::new(&gate.description),
                &intents,
                path,
                gate.line,
            ));
        }
        Ok(review)
    }
}

fn tested(site: Site, specimens: &[Specimen]) -> Vec<Finding> {
    let operations = operation::by_key(specimens);
    let mut findings: Vec<Finding> = Vec::new();
    for specimen in specimens.iter().filter(|it| *it.test.place.file == *site.path) {
        for operation in specimen.acts() {
            let kin = operations.get(&operation.key()).map_or(&[][..], Vec::as_slice);
            for attack in ATTACKS {
                let mut own =
                    findings.iter().rev().take_while(|it| it.test.as_ref() == Some(&specimen.name));
                if !own.any(|it| it.rule == attack.rule)
                    && let Some(weakness) = (attack.on_test)(&operation, kin)
                {
                    let finding = weakness.into_finding(
                        attack.rule,
                        site.path,
                        specimen.test.place.line,
                        &specimen.name,
                    );
                    let evidence = vec![site.evidence(site.path, operation.act.origin.test_line)];
                    findings.push(Finding { evidence, ..finding });
                }
            }
        }
    }
    findings
}
