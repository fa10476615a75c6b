//! What a proven PHP test costs, beside the two cold PHPUnit runs that would otherwise prove it.
//!
//! The whole of `quell find` is timed, start-up and search included, so gates 4 and 5 cost less.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::median_time;
use crate::shell::{self, Checked};

const GUARDS: usize = 50;
const RUNS: usize = 3;

const TEST: &str = "<?php class ChecksTest extends PHPUnit\\Framework\\TestCase {
    public function testAccepts(): void { $this->assertNull(Ledger\\Checks::check0('good')); }
}";

pub fn run(quell: &Path, project: &Path) -> Result<()> {
    for file in ["composer.json", "phpunit.xml"] {
        fs::copy(shell::root().join("examples/php").join(file), project.join(file))?;
    }
    let methods: String = (0..GUARDS).map(method).collect();
    let source = format!("<?php\nnamespace Ledger;\nclass Checks {{\n{methods}}}\n");
    for (folder, file, text) in [("src", "Checks.php", &*source), ("tests", "ChecksTest.php", TEST)]
    {
        fs::create_dir(project.join(folder))?;
        fs::write(project.join(folder).join(file), text)?;
    }
    shell::command("composer").args(["dump-autoload", "--quiet"]).current_dir(project).run()?;

    let mut find = Command::new(quell);
    find.args(["find", "-j1", "--no-cache", "--format", "json"]).current_dir(project);
    let report: serde_json::Value = serde_json::from_str(&find.read()?)?;
    ensure!(report["summary"]["proven"] == GUARDS, "not all were proven: {}", report["summary"]);
    let each = median_time(&mut find, 0, RUNS)? / GUARDS as u32;

    let cold = 2 * median_time(Command::new("phpunit").current_dir(project), 0, RUNS)?;
    println!("Two cold PHPUnit runs: {cold:.1?}");
    println!("All of `find` with one worker, for each of {GUARDS} proven tests: {each:.1?}");
    println!("Share: {:.3} (the target is at most 0.5)", each.div_duration_f64(cold));
    Ok(())
}

fn method(number: usize) -> String {
    format!(
        "public static function check{number}(string $code): void {{\n    \
         if ($code === 'bad{number}') throw new \\RangeException('refused {number}');\n}}\n"
    )
}
