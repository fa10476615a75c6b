//! `quell find` on JavaScript and TypeScript, with the real runners.

mod hazards;
mod runners;

use serde_json::Value as Json;

use crate::support::Project;

const JEST: (&str, &str) = ("package.json", r#"{"scripts": {"test": "jest"}}"#);
const VITEST: (&str, &str) =
    ("package.json", r#"{"type": "module", "scripts": {"test": "vitest run"}}"#);

const GREET: &str = "function greet(name) {
  if (name === 'nobody') throw new TypeError('name somebody');
  return `hello ${name}`;
}
";

fn commonjs() -> String {
    format!("{GREET}module.exports = {{ greet }};\n")
}

fn es_module() -> String {
    format!("export {GREET}")
}

fn project(files: &[(&str, &str)]) -> Project {
    Project::new(files).with_node_modules()
}

#[track_caller]
fn find(project: &Project, flags: &[&str]) -> Json {
    project.quell(&[&["find", "--format", "json"], flags].concat()).exits(0).json()
}

#[track_caller]
fn assert_outcomes(report: &Json, expected: &[&str]) {
    let outcomes = report["constraints"].as_array().unwrap().iter().map(|it| &it["outcome"]);
    assert_eq!(outcomes.collect::<Vec<_>>(), expected, "{report:#}");
}
