//! A whole test file that someone else wrote: its path, the gates that read it, and its trials.

use std::time::Duration;

use heck::ToSnakeCase;
use quell_core::gate::{self, GateResult, SYNTAX, Verdict};
use quell_core::inspection::InspectedTest;
use quell_core::runner::{TestId, Trial};
use quell_core::{FileText, Language, Span, Value};

use crate::Project;
use crate::find::candidates::{reading_gates, result};

const MAX_TESTS: usize = 12;
const MAX_BYTES: usize = 64 << 10;

#[derive(Clone, Debug)]
pub(crate) struct AuthoredFile {
    pub file: FileText,
    pub tests: Vec<TestId>,
}

impl AuthoredFile {
    /// Takes `code` as a new file beside `test_file`, through the gates that only read.
    pub(crate) fn read(
        project: &Project,
        language: &dyn Language,
        path: String,
        code: &str,
        existing: &[(TestId, InspectedTest)],
        limits: &[Value],
    ) -> (Self, Vec<GateResult>) {
        let file = FileText::new(path, code);
        let inspection = language.inspect(&file.path, code, project.files());
        let id = |test: &InspectedTest| TestId { file: file.path.clone(), name: test.name.clone() };
        let tests: Vec<TestId> = inspection.tests.iter().map(id).collect();
        let judge = |name: &str| {
            let spans = [Span::new(0, code.len())];
            reading_gates(
                project,
                &gate::Candidate {
                    language,
                    file: &file,
                    inspection: &inspection,
                    name,
                    spans: &spans,
                    existing,
                    limits,
                },
            )
        };
        let gates = if tests.len() > MAX_TESTS || code.len() > MAX_BYTES {
            let limit = format!("it has more than {MAX_TESTS} tests or {} KiB", MAX_BYTES >> 10);
            vec![result(SYNTAX, Verdict::Fail(limit))]
        } else {
            // The test that is stopped soonest speaks for the file.
            let passed = |gates: &Vec<GateResult>| {
                gates.iter().filter(|gate| gate.verdict.is_pass()).count()
            };
            tests
                .iter()
                .map(|test| judge(&test.name))
                .min_by_key(passed)
                .unwrap_or_else(|| judge(""))
        };
        (Self { file, tests }, gates)
    }

    pub(crate) fn trial(&self, timeout: Duration) -> Trial {
        Trial {
            tests: self.tests.as_slice().into(),
            candidate_file: Some(self.file.clone()),
            violation: None,
            stop_at_failure: false,
            timeout,
        }
    }
}

/// A free path beside `test_file` for `code`, which tests `subject`: `test_pay_charge.py`, `pay.charge.test.js`.
pub(crate) fn path_beside(
    test_file: &str,
    subject: &str,
    code: &str,
    is_taken: impl Fn(&str) -> bool,
) -> String {
    let (folder, name) = test_file.split_at(test_file.rfind('/').map_or(0, |slash| slash + 1));
    let subject =
        subject.to_snake_case().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    // PHPUnit finds a class by its file's name, so there the code chooses, and a clash is the author's to mend.
    if name.ends_with(".php") {
        let declared =
            code.lines().find_map(|line| line.trim_start_matches("final ").strip_prefix("class "));
        let class = declared.and_then(|rest| {
            rest.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next()
        });
        return format!("{folder}{}.php", class.unwrap_or("UnnamedTest"));
    }
    let (cut, joint) = match name.rfind("_test.py") {
        Some(cut) => (cut, '_'),
        None => {
            (name.find('.').unwrap_or(name.len()), if name.ends_with(".py") { '_' } else { '.' })
        }
    };
    let path = |count: usize| {
        let number = if count > 1 { format!("_{count}") } else { String::new() };
        format!("{folder}{}{joint}{subject}{number}{}", &name[..cut], &name[cut..])
    };
    (1..).map(path).find(|path| !is_taken(path)).expect("the names never run out")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_new_file_is_named_so_that_the_runner_finds_it() {
        let path = |beside| {
            path_beside(beside, "Cart.add", "<?php\nfinal class CartAddTest extends X", |path| {
                path == "t/test_a_cart_add.py"
            })
        };
        assert_eq!(path("t/test_a.py"), "t/test_a_cart_add_2.py");
        assert_eq!(path("a_test.py"), "a_cart_add_test.py");
        assert_eq!(path("v1.0/a.spec.ts"), "v1.0/a.cart_add.spec.ts");
        assert_eq!(path("tests/CartTest.php"), "tests/CartAddTest.php");
    }
}
