use quell_core::plan::{Expectation, TestPlan};
use quell_core::{Language, Symbol, Value};
use quell_lang_js::JavaScript;

use crate::support::{call, files, raises, symbol};

const SOURCE: &str =
    "class PayError extends Error {}\nmodule.exports = { charge() {}, refund() {}, PayError };";

fn print(script: &str, existing: Option<&str>, plans: &[TestPlan]) -> String {
    let manifest = format!(r#"{{"scripts": {{"test": "{script}"}}}}"#);
    let project = files(&[("package.json", &manifest), ("src/pay.js", SOURCE)]);
    let printed = JavaScript.print_tests("test/pay.test.js", existing, plans, &project);
    let inspection = JavaScript.inspect("test/pay.test.js", &printed.text, &project);
    assert_eq!((inspection.syntax_errors, inspection.unresolved_imports), (vec![], vec![]));
    for test in &printed.tests {
        assert!(
            inspection.tests.iter().any(|it| it.name == test.name && test.span.contains(it.span)),
            "{test:?}"
        );
    }
    printed.text
}

fn plans() -> [TestPlan; 2] {
    let charge = call(symbol("src/pay.js", "charge"), [Value::Int(0)]);
    let refund =
        Value::Await(Box::new(call(symbol("src/pay.js", "refund"), [Value::TempPath("a".into())])));
    [
        raises("charge", &charge, symbol("src/pay.js", "PayError"), "no (zero)"),
        raises("refund", &refund, Symbol::builtin("Error"), "can't"),
    ]
}

#[test]
fn a_new_file_asserts_as_its_runner_does() {
    insta::assert_snapshot!(print("jest", None, &plans()));
    insta::assert_snapshot!(print("node --test", None, &plans()[..1]));
}

#[test]
fn an_existing_file_keeps_its_style_groups_and_names() {
    let existing = r#""use strict"
const { expect } = require("chai")
const { charge } = require("../src/pay") // under test

describe("pay", () => {
    describe("charge", () => {
        it("says no (zero)", () => {})
    })
})"#;
    insta::assert_snapshot!(print("mocha", Some(existing), &plans()));
}

#[test]
fn a_scaffold_is_skipped_and_its_notes_stay_comments() {
    let [plan, _] = plans();
    let scaffold = TestPlan {
        notes: vec!["a\u{2028}b */\rc".into()],
        expectation: Expectation::Todo("no witness".into()),
        ..plan
    };
    insta::assert_snapshot!(print("vitest", None, &[scaffold]));
}

#[test]
fn forbidden_names_are_seen_through_aliases() {
    let text = "import { rm as tidy } from 'node:fs/promises'; const cp = require('child_process');
        test('a', () => { tidy('x'); cp['exec']('y'); globalThis.process.env.A; require('net').connect(); });";
    let inspection = JavaScript.inspect("a.test.js", text, &files(&[]));
    let inside =
        inspection.references.iter().filter(|(span, _)| inspection.tests[0].span.contains(*span));
    let names: Vec<&str> = inside.map(|(_, name)| &**name).collect();
    assert_eq!(
        names,
        ["test", "fs.promises.rm", "child_process.exec", "process.env.A", "net.connect"]
    );
}

#[test]
fn an_import_of_nothing_is_unresolved() {
    let project = files(&[("a.js", "export const a = 1; const b = 2;")]);
    let inspection = JavaScript.inspect(
        "a.test.js",
        "import { a, b } from './a.js'; import c from './c.js';",
        &project,
    );
    let names: Vec<&str> = inspection.unresolved_imports.iter().map(|(_, name)| &**name).collect();
    assert_eq!(names, ["b from ./a.js", "./c.js"]);
}
