//! The tools. The doc comments on their arguments are what the agent reads.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use quell_engine::{FindOptions, Mode};
use quell_gate_diff::Change;
use quell_report::find::Report;
use rmcp::model::{self, JsonObject, ToolAnnotations};
use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::brief;
use super::call::Call;
use crate::commands;

pub static ALL: &[Tool] = &[tool::<Find>("find"), tool::<Gate>("gate")];

pub struct Tool {
    pub name: &'static str,
    pub run: fn(JsonObject, &Call) -> Result<Value>,
    schema: fn() -> Schema,
}

trait Arguments: DeserializeOwned + JsonSchema {
    fn run(self, call: &Call) -> Result<Value>;
}

const fn tool<A: Arguments>(name: &'static str) -> Tool {
    let run = |arguments: JsonObject, call: &Call| {
        let arguments = serde_json::from_value::<A>(arguments.into());
        arguments.map_err(|error| anyhow!("bad arguments: {error}"))?.run(call)
    };
    Tool { name, run, schema: || schemars::schema_for!(A) }
}

impl Tool {
    pub fn describe(&self) -> model::Tool {
        let mut schema = (self.schema)().ensure_object().clone();
        schema.remove("title");
        let description = schema.remove("description").unwrap_or_default();
        let description = description.as_str().unwrap_or_default().replace('\n', " ");
        let can_write =
            ["fix", "write"].iter().any(|flag| schema["properties"].get(flag).is_some());
        let hints = ToolAnnotations::new().read_only(!can_write).destructive(false);
        model::Tool::new(self.name, description, schema).with_annotations(hints)
    }
}

/// Find the rules of the code (guards, bounds, documented promises) that no test would notice
/// breaking, and prove tests for them. Lists what is not yet covered, with broken doc promises
/// first. `proven` has a test that `fix` writes; for `scaffolded`, write one and use `check_test`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Find {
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

/// Check that the current change has not deleted, skipped or weakened any test. Instant; call it
/// before finishing. When `ok` is false, restore the tests and fix the code.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Gate {
    /// The git ref to compare with. By default, the default branch.
    diff: Option<String>,
    /// Fail on review items too.
    strict: bool,
    /// The `next_offset` of an earlier result.
    offset: usize,
}

impl Arguments for Gate {
    fn run(self, call: &Call) -> Result<Value> {
        let change = Change::open(call.root(), self.diff.as_deref(), None)?;
        let outcome = change.judge(&quell_engine::test_readers(), None)?;
        Ok(brief::findings(&commands::gate::report(&change, &outcome, self.strict), self.offset))
    }
}
