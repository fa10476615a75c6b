//! An audit of 1,000 Laravel-style tests, beside PHPUnit listing them and `php -l` reading them.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::median_time;
use crate::shell::{self, Checked};

const FILES: usize = 100;
const TESTS_PER_FILE: usize = 10;
const RUNS: usize = 5;

const MANIFEST: &str = r#"{"autoload": {"psr-4": {"App\\": "app/"}},
    "autoload-dev": {"psr-4": {"Tests\\": "tests/"}}}"#;
/// Laravel itself is left out, which only makes the listing quicker.
const TEST_CASE: &str = r"<?php
namespace Tests;
abstract class TestCase extends \PHPUnit\Framework\TestCase {
    protected function postAs($user, string $uri, array $data) {
        return $this->actingAs($user)->postJson($uri, $data);
    }
}
";

pub fn run(quell: &Path, project: &Path) -> Result<()> {
    fs::create_dir_all(project.join("app"))?;
    fs::create_dir_all(project.join("tests/Feature"))?;
    fs::write(project.join("composer.json"), MANIFEST)?;
    fs::write(project.join("tests/TestCase.php"), TEST_CASE)?;
    for file in 0..FILES {
        fs::write(project.join(format!("tests/Feature/Order{file}Test.php")), test_class(file))?;
    }
    shell::command("composer")
        .args(["dump-autoload", "--dev", "--quiet"])
        .current_dir(project)
        .run()?;

    let tests = FILES * TESTS_PER_FILE;
    let mut audit = Command::new(quell);
    audit.args(["audit", "--format", "json"]).current_dir(project);
    let report: serde_json::Value = serde_json::from_str(&audit.read()?)?;
    ensure!(report["summary"]["admitted"] == tests, "not all were admitted: {}", report["summary"]);
    let mut list = Command::new("phpunit");
    list.args(["--bootstrap", "vendor/autoload.php", "--list-tests", "tests"]).current_dir(project);
    ensure!(list.read()?.matches("::test").count() == tests, "PHPUnit did not list them all");
    let mut lint = Command::new("sh");
    lint.args(["-c", "for file in tests/Feature/*.php; do php -l $file || exit; done"]);

    println!("quell audit, {tests} tests: {:.1?}", median_time(&mut audit, 0, RUNS)?);
    println!("phpunit --list-tests: {:.1?}", median_time(&mut list, 0, RUNS)?);
    println!("php -l, {FILES} files: {:.1?}", median_time(lint.current_dir(project), 0, 1)?);
    Ok(())
}

fn test_class(file: usize) -> String {
    let method = |test: usize| {
        format!(
            "    public function testStores{test}(): void {{\n        \
             $user = User::factory()->create();\n        \
             $this->postAs($user, '/orders/{file}', ['count' => {test}])->assertCreated();\n        \
             $this->assertDatabaseHas('orders', ['user_id' => $user->id, 'count' => {test}]);\n    }}\n"
        )
    };
    let methods: String = (0..TESTS_PER_FILE).map(method).collect();
    format!(
        "<?php\nnamespace Tests\\Feature;\nuse App\\Models\\User;\n\
         class Order{file}Test extends \\Tests\\TestCase {{\n{methods}}}\n"
    )
}
