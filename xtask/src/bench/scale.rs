//! Time and memory at 1,000 and at 10,000 source files, and what the cache saves there.
//!
//! Each file has a guard and a class, and loads the first file of its folder. One in `tested` has a test
//! and is judged; a comment leaves the other guards out. Then every file gets a test, for the commands
//! that only read. Judging so few makes the first run cheap, so the cache is also timed on a small
//! project in which every file is judged.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::usage::{Usage, usage_of};
use crate::shell::{self, Checked};

const SIZES: [usize; 2] = [1_000, 10_000];
const ALL_JUDGED: usize = 200;
const FILES_PER_FOLDER: usize = 100;
const IGNORE: &str = "quell-ignore: not sampled";

/// In a template, `@F` is the folder's number, `@N` the file's, `@1` that of the folder's first file, and
/// `@I` a comment's text.
#[derive(Clone, Copy)]
struct Shape {
    tested: usize,
    manifests: &'static [(&'static str, &'static str)],
    source: (&'static str, &'static str),
    test: (&'static str, &'static str),
}

const PYTHON: Shape = Shape {
    tested: 50,
    manifests: &[("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = [\"src\"]\n")],
    source: (
        "src/shop/area@F/fee@N.py",
        "import shop.area@F.fee@1\n\n\nclass Fee@N:\n    def charge(self, amount: int) -> int:\n        \
         if amount > 100:\n            raise ValueError(\"amount is over 100\")  # @I\n        \
         return amount * 2\n",
    ),
    test: (
        "tests/area@F/test_fee@N.py",
        "from shop.area@F.fee@N import Fee@N\n\n\ndef test_charge():\n    assert Fee@N().charge(1) == 2\n",
    ),
};

const JAVASCRIPT: Shape = Shape {
    tested: 250,
    manifests: &[("package.json", r#"{"scripts": {"test": "node --test"}}"#)],
    source: (
        "src/area@F/fee@N.js",
        "require('./fee@1');\n\nclass Fee@N {\n  /** @param {number} amount */\n  charge(amount) {\n    \
         if (amount > 100) throw new RangeError('amount is over 100'); // @I\n    \
         return amount * 2;\n  }\n}\n\nmodule.exports = { Fee@N };\n",
    ),
    test: (
        "test/area@F/fee@N.test.js",
        "const assert = require('node:assert');\nconst { test } = require('node:test');\n\
         const { Fee@N } = require('../../src/area@F/fee@N');\n\n\
         test('charge', () => {\n  assert.strictEqual(new Fee@N().charge(1), 2);\n});\n",
    ),
};

const PHP: Shape = Shape {
    tested: 50,
    manifests: &[
        ("composer.json", r#"{"autoload": {"psr-4": {"Shop\\": "src/"}}}"#),
        (
            "phpunit.xml",
            "<phpunit bootstrap=\"vendor/autoload.php\"><testsuites><testsuite name=\"all\">\
             <directory>tests</directory></testsuite></testsuites></phpunit>",
        ),
    ],
    source: (
        "src/Area@F/Fee@N.php",
        "<?php\nnamespace Shop\\Area@F;\n\nclass Fee@N\n{\n    public const BASE = Fee@1::class;\n\n    \
         public function charge(int $amount): int\n    {\n        if ($amount > 100) {\n            \
         throw new \\RangeException('amount is over 100'); // @I\n        }\n        \
         return $amount * 2;\n    }\n}\n",
    ),
    test: (
        "tests/Area@F/Fee@NTest.php",
        "<?php\nnamespace Tests\\Area@F;\n\nuse Shop\\Area@F\\Fee@N;\n\n\
         class Fee@NTest extends \\PHPUnit\\Framework\\TestCase\n{\n    \
         public function testCharge(): void\n    {\n        \
         $this->assertSame(2, (new Fee@N())->charge(1));\n    }\n}\n",
    ),
};

pub fn python(quell: &Path, scratch: &Path) -> Result<()> {
    compare(&PYTHON, quell, scratch)
}

pub fn javascript(quell: &Path, scratch: &Path) -> Result<()> {
    compare(&JAVASCRIPT, quell, scratch)
}

pub fn php(quell: &Path, scratch: &Path) -> Result<()> {
    compare(&PHP, quell, scratch)
}

fn compare(shape: &Shape, quell: &Path, scratch: &Path) -> Result<()> {
    let [small, large] = SIZES.map(|files| measure(shape, files, quell, scratch));
    let (small, large) = (small?, large?);
    let cells =
        |it: &Usage| format!("{:.2?} | {:.2?} | {:.0} MB", it.wall, it.cpu, it.peak_megabytes);
    println!(
        "| Run | 1,000 files: wall | own CPU | own peak | 10,000: wall | own CPU | own peak |"
    );
    for ((name, small), (_, large)) in small.iter().zip(&large) {
        println!("| {name} | {} | {} |", cells(small), cells(large));
    }
    let whole = measure(&Shape { tested: 1, ..*shape }, ALL_JUDGED, quell, scratch)?;
    for (what, runs) in [("1,000 files", small), ("10,000", large), ("all files judged", whole)] {
        let [unchanged, edited] = [1, 2].map(|at| runs[at].1.wall.div_duration_f64(runs[0].1.wall));
        println!("Of the first run, {what}: unchanged {unchanged:.3}, one file edited {edited:.3}");
    }
    println!("The target for an unchanged rerun is at most 0.05");
    Ok(())
}

fn measure(
    shape: &Shape,
    files: usize,
    quell: &Path,
    scratch: &Path,
) -> Result<Vec<(&'static str, Usage)>> {
    let (project, report) = (scratch.join(files.to_string()), scratch.join("report.json"));
    let is_tested = |file: &usize| file % shape.tested == shape.tested - 1;
    let write = |(path, text): (&str, &str), file: usize| {
        let fill = |template: &str| {
            (template.replace("@F", &(file / FILES_PER_FOLDER).to_string()))
                .replace("@N", &file.to_string())
                .replace("@1", &(file - file % FILES_PER_FOLDER).to_string())
                .replace("@I", if is_tested(&file) { "sampled" } else { IGNORE })
        };
        let path = project.join(fill(path));
        fs::create_dir_all(path.parent().unwrap_or(&project))?;
        fs::write(path, fill(text))
    };
    shape.manifests.iter().try_for_each(|&manifest| write(manifest, 0))?;
    (0..files).try_for_each(|file| write(shape.source, file))?;
    (0..files).filter(is_tested).try_for_each(|file| write(shape.test, file))?;
    if project.join("composer.json").exists() {
        Command::new("composer").args(["dump-autoload", "--quiet"]).current_dir(&project).run()?;
    }

    let mut runs = Vec::new();
    let mut run = |name, args: &[&str], (field, expected): (&str, usize)| {
        let mut command = shell::command(quell);
        command.args(args).args(["--format", "json"]).current_dir(&project);
        // Plugins would slow the first run, and flatter the cache.
        command.env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1").stdout(File::create(&report)?);
        runs.push((name, usage_of(&mut command)?));
        let summary = &serde_json::from_slice::<Value>(&fs::read(&report)?)?["summary"];
        ensure!(summary[field] == expected, "{name}: {field} is not {expected} in {summary}");
        Ok(())
    };
    let proven = ("proven", files / shape.tested);
    run("find", &["find"], proven)?;
    run("find, unchanged", &["find"], proven)?;
    write((shape.source.0, &shape.source.1.replace("over", "above")), files - 1)?;
    run("find, one file edited", &["find"], proven)?;
    (0..files).try_for_each(|file| write(shape.test, file))?;
    // Only a shard's static run also works out where each test would go.
    run("find --static", &["find", "--static", "--shard", "1/1"], ("unchecked", proven.1))?;
    run("audit", &["audit"], ("admitted", files))?;
    run("review", &["review"], ("reviewed", files))?;
    Ok(runs)
}
