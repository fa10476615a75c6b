//! `quell find` on PHP projects, with the real PHPUnit.

mod hazards;
mod laravel;
mod writing;

use serde_json::{Value, json};

use crate::support::Project;

const CONFIG: &str = r#"<phpunit bootstrap="vendor/autoload.php" failOnRisky="true" failOnWarning="true"
    beStrictAboutOutputDuringTests="true" convertDeprecationsToExceptions="true">
    <testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites>
</phpunit>"#;

const CART: &str = "<?php
namespace Shop;

class Cart
{
    public function add(string $name): string
    {
        if ($name === '') {
            throw new \\InvalidArgumentException('A name is needed.');
        }
        return $name;
    }
}
";

/// A strict project with `Shop\` in `src/`, whose Composer autoloader also loads `eager`.
fn project_loading(eager: &[&str], files: &[(&str, &str)]) -> Project {
    let manifest = json!({
        "autoload": { "psr-4": { "Shop\\": "src/" }, "files": eager },
        "autoload-dev": { "psr-4": { "Tests\\": "tests/" } },
    });
    let manifest = manifest.to_string();
    let own = [("composer.json", manifest.as_str()), ("phpunit.xml", CONFIG)];
    installed(Project::new(&[&own, files].concat()))
}

fn project(files: &[(&str, &str)]) -> Project {
    project_loading(&[], files)
}

fn installed(project: Project) -> Project {
    project.run("composer", &["dump-autoload", "--dev", "--no-interaction"]).exits(0);
    project
}

fn find(project: &Project, flags: &[&str]) -> Vec<Value> {
    let report = project.quell(&[&["find", "--format", "json"], flags].concat()).exits(0).json();
    report["constraints"].as_array().unwrap().clone()
}

#[track_caller]
fn assert_all(constraints: &[Value], count: usize, outcome: &str) {
    let outcomes: Vec<_> = constraints.iter().map(|it| it["outcome"].as_str().unwrap()).collect();
    assert_eq!(outcomes, vec![outcome; count], "{constraints:#?}");
}

fn phpunit(project: &Project) -> crate::support::Run {
    project.run("phpunit", &["--do-not-cache-result"])
}

/// Edits a file on the disk, and checks that a plain run of PHPUnit notices.
#[track_caller]
fn assert_caught(project: &Project, path: &str, old: &str, new: &str) {
    let text = project.read(path);
    assert!(text.contains(old));
    project.write(path, text.replacen(old, new, 1));
    let output = phpunit(project).stdout;
    assert!(output.contains("FAILURES!") || output.contains("ERRORS!"), "{output}");
    project.write(path, text);
}
