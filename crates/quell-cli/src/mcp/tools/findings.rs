//! The tools that judge existing tests.

use std::path::PathBuf;

use anyhow::Result;
use quell_engine::{AuditOptions, ReviewOptions, VerifyOptions};
use quell_gate_diff::Change;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::Arguments;
use crate::commands;
use crate::mcp::brief;
use crate::mcp::call::Call;

/// Check that the current change has not deleted, skipped or weakened any test. Instant; call it
/// before finishing. When `ok` is false, restore the tests and fix the code.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Gate {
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

/// Run wrong versions of the code against tests. Gives each that survives as a diff, with the
/// assertion that would stop it, and each test that catches nothing. Slow on a whole suite, so
/// name the tests or give `diff`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Verify {
    /// Test files or folders, relative to the project's root. With none, every test.
    paths: Vec<PathBuf>,
    /// Only the tests that are new or changed since this git ref, such as "HEAD".
    diff: Option<String>,
    /// The `next_offset` of an earlier result.
    offset: usize,
}

impl Arguments for Verify {
    fn run(self, call: &Call) -> Result<Value> {
        let options = VerifyOptions { paths: call.paths(&self.paths)?, diff: self.diff };
        let verified = call.project()?.verify(&options, &call.progress())?;
        let mut result = brief::findings(&commands::verify::report(&verified, None), self.offset);
        result["runner_errors"] = verified.runner_errors.into();
        Ok(result)
    }
}

/// Reject tests that cannot serve as evidence: ones that assert nothing, never run, or mock their
/// own subject. Runs nothing.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Audit {
    /// Test files or folders, relative to the project's root. With none, every test.
    paths: Vec<PathBuf>,
    /// Also fail tests that cannot be judged, and writes that are confirmed from one angle only.
    strict: bool,
    /// The `next_offset` of an earlier result.
    offset: usize,
}

impl Arguments for Audit {
    fn run(self, call: &Call) -> Result<Value> {
        let options = AuditOptions { paths: call.paths(&self.paths)?, strict: self.strict };
        let audited = call.project()?.audit(&options)?;
        Ok(brief::findings(&commands::audit::report(&audited), self.offset))
    }
}

/// Say what bad code would pass some tests, and how to stop it. Runs nothing, and also works on
/// descriptions of tests before any code exists.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    /// Test files or folders, relative to the project's root.
    paths: Vec<PathBuf>,
    /// Descriptions of tests, such as "POST /orders returns id".
    gates: Vec<String>,
    /// The `next_offset` of an earlier result.
    offset: usize,
}

impl Arguments for Review {
    fn run(self, call: &Call) -> Result<Value> {
        let options = ReviewOptions { paths: call.paths(&self.paths)?, gates: self.gates };
        let reviewed = call.project()?.review(&options)?;
        Ok(brief::findings(&commands::review::report(&reviewed, None), self.offset))
    }
}
