//! The tools. The doc comments on their arguments are what the agent reads.

mod constraints;
mod findings;

use anyhow::{Result, anyhow};
use rmcp::model::{self, JsonObject, ToolAnnotations};
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::call::Call;

pub static ALL: &[Tool] = &[
    tool::<constraints::Find>("find"),
    tool::<constraints::CheckTest>("check_test"),
    tool::<constraints::Reproduce>("reproduce"),
    tool::<findings::Gate>("gate"),
    tool::<findings::Verify>("verify"),
    tool::<findings::Audit>("audit"),
    tool::<findings::Review>("review"),
];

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
