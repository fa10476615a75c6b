use super::{JEST, VITEST, assert_outcomes, commonjs, es_module, find, project};
use crate::support::Project;

/// Writes a test, then checks it by the runner's own command, with the guard and without.
fn writes_a_test_that_notices(manifest: (&str, &str), source: &str, command: &[&str]) {
    let project = project(&[manifest, ("src/greet.js", source)]);
    assert_outcomes(&find(&project, &["--fix"]), &["written"]);
    project.run("node", command).exits(0);
    assert_outcomes(&find(&project, &["--fix"]), &["covered"]);
    project.write("src/greet.js", source.replace("throw ", ""));
    project.run("node", command).exits(1);
}

#[test]
fn jest() {
    writes_a_test_that_notices(JEST, &commonjs(), &["node_modules/.bin/jest"]);
}

#[test]
fn vitest() {
    writes_a_test_that_notices(
        VITEST,
        &es_module(),
        &["node_modules/.bin/vitest", "run", "--no-cache"],
    );
}

#[test]
fn mocha() {
    let manifest = ("package.json", r#"{"scripts": {"test": "mocha"}}"#);
    writes_a_test_that_notices(manifest, &commonjs(), &["node_modules/.bin/mocha"]);
}

#[test]
fn node_test() {
    let manifest = ("package.json", r#"{"type": "module", "scripts": {"test": "node --test"}}"#);
    writes_a_test_that_notices(manifest, &es_module(), &["--test"]);
}

#[test]
fn the_example_is_pinned_and_still_type_checks() {
    let project = Project::copy_of("examples/javascript").with_node_modules();
    let report = find(&project, &["--fix"]);
    assert_eq!(report["summary"]["prs"], 100, "{report:#}");
    assert!(project.read("test/booking.test.ts").contains("@ts-expect-error"));
    project.run("node", &["node_modules/.bin/tsc"]).exits(0);
}

#[test]
fn a_missing_runner_is_named_with_its_install_command() {
    let project = Project::new(&[JEST, ("src/greet.js", &commonjs())]);
    project.quell(&["find"]).exits(2).complains("npm install --save-dev jest");
}
