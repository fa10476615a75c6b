//! The tools that prove new tests.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use quell_engine::FindOptions;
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
