//! The tools that prove new tests.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use quell_engine::{CheckOptions, FindOptions, ReproduceOptions};
use quell_report::find::Report;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::Arguments;
use crate::commands;
use crate::mcp::brief;
use crate::mcp::call::Call;

/// Find the rules of the code (guards, bounds, documented promises) that no test would notice
/// breaking, and prove tests for them. Lists what is not yet covered, with broken doc promises
/// first. `proven` has a test that `fix` writes; for `scaffolded`, write one and use `check_test`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Find {
    /// Source files or folders, relative to the project's root. With none, the whole project.
    paths: Vec<PathBuf>,
    /// Only the functions changed since this git ref, such as "HEAD" or "main".
    diff: Option<String>,
    /// Only the constraint with this id, with all of its evidence.
    id: Option<String>,
    /// Write the proven tests and the scaffolds.
    fix: bool,
    /// Only list the constraints, and run nothing.
    #[serde(rename = "static")]
    is_static: bool,
    /// The `next_offset` of an earlier result.
    offset: usize,
}

impl Arguments for Find {
    fn run(self, call: &Call) -> Result<Value> {
        ensure!(!(self.fix && self.is_static), "`fix` needs a run, so it cannot go with `static`");
        let options = FindOptions {
            paths: call.paths(&self.paths)?,
            mode: commands::find::mode(self.fix, self.is_static),
            diff: self.diff,
            shard: None,
            only: self.id,
        };
        let report = Report::new(call.project()?.find(&options, &call.progress())?);
        let Some(id) = options.only else { return Ok(brief::constraints(&report, self.offset)) };
        ensure!(!report.constraints.is_empty(), "no constraint has the id {id}");
        Ok(brief::whole(&report))
    }
}

/// Take a test that you wrote for one of `find`'s constraints through five gates: syntax,
/// originality, security, passes-on-correct and fails-on-violated. Gives each gate's evidence.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckTest {
    /// The constraint's id.
    id: String,
    /// A whole test file with its imports, as it would stand beside the source's other tests.
    code: String,
    /// Keep it as a new file if it passes every gate.
    #[serde(default)]
    write: bool,
}

impl Arguments for CheckTest {
    fn run(self, call: &Call) -> Result<Value> {
        let options = CheckOptions { id: self.id, code: self.code, write: self.write };
        Ok(brief::whole(&Report::new(call.project()?.check_test(&options, &call.progress())?)))
    }
}

/// Make a test that fails now because of a bug, and passes once it is fixed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reproduce {
    /// Such as "split_total(10, 4) returns 2 but should be 2.5", or a traceback.
    description: String,
    /// The source file that the bug is in.
    file: Option<PathBuf>,
    /// Add the test to the project.
    #[serde(default)]
    write: bool,
}

impl Arguments for Reproduce {
    fn run(self, call: &Call) -> Result<Value> {
        let file = self.file.map(|file| call.path(&file)).transpose()?;
        let options = ReproduceOptions { report: self.description, file, write: self.write };
        let report = Report::new(call.project()?.reproduce(&options, &call.progress())?);
        let mut result = brief::whole(&report);
        result["reproduced"] = report.reproduced().is_some().into();
        Ok(result)
    }
}
