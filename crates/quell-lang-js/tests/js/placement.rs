use quell_core::Language;
use quell_core::source::Module;
use quell_lang_js::JavaScript;

use crate::support::files;

#[track_caller]
fn check(manifest: &str, others: &[(&str, &str)], expected: &str) {
    let project = files(&[&[("package.json", manifest), ("src/pay/card.ts", "")], others].concat());
    let source = Module { path: "src/pay/card.ts".into(), ..Module::default() };
    assert_eq!(JavaScript.test_file_for(&source, &project), expected);
}

const JEST: &str = r#"{"scripts": {"test": "npm run lint && npm run unit", "unit": "jest"}}"#;

#[test]
fn with_no_tests_the_runner_decides() {
    check(JEST, &[], "tests/pay/card.test.ts");
    check(
        JEST,
        &[(
            "jest.config.js",
            "module.exports = { testRegex: [/\\.spec\\.ts$/], roots: ['<rootDir>/src'] }",
        )],
        "src/pay/card.spec.ts",
    );
    check(r#"{"scripts": {"test": "mocha"}}"#, &[], "test/pay-card.test.ts");
    check(r#"{"scripts": {"test": "node --test spec/*_test.ts"}}"#, &[], "spec/pay-card_test.ts");
    let settings = "export default { test: { include: ['test/unit/**/*.spec.ts'], coverage: { include: ['src'] } } }";
    check("{}", &[("vitest.config.ts", settings)], "test/unit/pay/card.spec.ts");
}

#[test]
fn the_habits_of_other_tests_are_followed() {
    check(JEST, &[("src/__tests__/cart.spec.ts", "")], "src/pay/__tests__/card.spec.ts");
    check(JEST, &[("src/cart.test.ts", "")], "src/pay/card.test.ts");
}

#[test]
fn a_namesake_keeps_its_own_test_file() {
    let test =
        |import: &str| format!("import {{ a }} from '../src/{import}'; test('a', () => {{}});");
    check(JEST, &[("test/card.test.ts", &test("pay/card"))], "test/card.test.ts");
    check(
        JEST,
        &[("test/card.test.ts", &test("card")), ("src/card.ts", "")],
        "test/pay/card.test.ts",
    );
}

#[test]
fn a_name_that_is_taken_does_not_turn_javascript_into_typescript() {
    let manifest = ("package.json", r#"{"scripts": {"test": "mocha"}}"#);
    let project = files(&[manifest, ("pay.js", ""), ("test/pay.js", "exports.helper = 1;")]);
    let source = Module { path: "pay.js".into(), ..Module::default() };
    assert_eq!(JavaScript.test_file_for(&source, &project), "test/pay.test.js");
}
