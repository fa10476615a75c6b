//! What a proven JavaScript test costs, beside the two cold runs that would otherwise prove it.
//!
//! The whole of `quell find` is timed, start-up and search included, so gates 4 and 5 cost less.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::median_time;
use crate::shell::{self, Checked};

const GUARDS: usize = 100;
const RUNS: usize = 3;

pub fn run(quell: &Path, scratch: &Path) -> Result<()> {
    println!(
        "| Runner | Cold run | `find`, per proven test | Share of two cold runs |\n|---|---|---|---|"
    );
    for (runner, arguments) in [("jest", &[][..]), ("vitest", &["run", "--no-cache"])] {
        let folder = scratch.join(runner);
        write_project(&folder, runner)?;
        let in_project = |program: &Path| {
            let mut command = shell::command(program);
            command.current_dir(&folder);
            command
        };
        let mut find = in_project(quell);
        find.args(["find", "-j", "1", "--no-cache", "--format", "json"]);
        let report: serde_json::Value = serde_json::from_str(&find.read()?)?;
        ensure!(
            report["summary"]["proven"] == GUARDS,
            "not every guard was proven: {}",
            report["summary"]
        );
        let each = median_time(&mut find, 0, RUNS)? / GUARDS as u32;

        write_test(&folder, runner)?;
        let script = folder.join("node_modules/.bin").join(runner);
        let cold = median_time(in_project(&script).args(arguments), 0, RUNS)?;
        let share = 100.0 * each.div_duration_f64(2 * cold);
        println!("| {runner} | {cold:.0?} | {each:.1?} | {share:.1}% |");
    }
    Ok(())
}

fn write_project(folder: &Path, runner: &str) -> Result<()> {
    let mut source = String::new();
    for number in 0..GUARDS {
        let head = if runner == "jest" { "exports." } else { "export const " };
        writeln!(source, "{head}check{number} = (code) => {{")?;
        writeln!(
            source,
            "  if (code === 'bad{number}') throw new RangeError('refused {number}');\n}};"
        )?;
    }
    fs::create_dir_all(folder.join("src"))?;
    fs::write(folder.join("src/checks.js"), source)?;
    fs::write(folder.join("package.json"), format!(r#"{{"scripts": {{"test": "{runner}"}}}}"#))?;
    shell::command("ln").arg("-s").arg(shell::tools().join("node/node_modules")).arg(folder).run()
}

fn write_test(folder: &Path, runner: &str) -> Result<()> {
    let imports = match runner {
        "jest" => "const { check0 } = require('./checks');",
        _ => "import { expect, test } from 'vitest';\nimport { check0 } from './checks';",
    };
    let test = "test('refuses', () => expect(() => check0('bad0')).toThrow(RangeError));";
    Ok(fs::write(folder.join("src/checks.test.js"), format!("{imports}\n{test}\n"))?)
}
