//! The reference pages, which are made from what the binary says of itself.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::shell::{self, Checked, command};

const NOTE: &str = "<!-- Made by `cargo xtask docs`. Edit the source, not this page. -->";

/// Write the reference pages and the settings schema
#[derive(clap::Args)]
pub struct Args {
    /// Write nothing, and fail if any is out of date
    #[arg(long)]
    check: bool,
    /// Ask this binary, and build none
    #[arg(long, value_name = "PATH")]
    quell: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let quell =
        args.quell.map_or_else(|| shell::build_quell("dev"), |path| Ok(path.canonicalize()?))?;
    let schema = command(&quell).arg("schema").read()?;
    let rules = command(&quell).args(["explain", "--format", "markdown"]).read()?;
    let pages = [
        ("docs/commands.md", format!("{NOTE}\n{}", commands(&quell)?)),
        ("docs/rules.md", format!("{NOTE}\n{rules}")),
        ("docs/settings.md", format!("{NOTE}\n{}", settings(&serde_json::from_str(&schema)?)?)),
        ("quell.schema.json", schema),
    ];
    let mut stale = Vec::new();
    for (name, text) in pages {
        let path = shell::root().join(name);
        if !args.check {
            fs::write(path, text)?;
        } else if !fs::read_to_string(path).is_ok_and(|saved| saved == text) {
            stale.push(name);
        }
    }
    ensure!(stale.is_empty(), "out of date: {}\nRun `cargo xtask docs`.", stale.join(", "));
    Ok(())
}

fn commands(quell: &Path) -> Result<String> {
    let overview = command(quell).arg("--help").read()?;
    let mut page = format!("# Commands\n\n```text\n{overview}```\n");
    let is_shared = |part: &str| {
        ["Global options:", "Language model"].iter().any(|heading| part.starts_with(heading))
    };
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next());
    for name in names.filter(|name| *name != "help") {
        let help = command(quell).args([name, "-h"]).read()?;
        let parts = help.split("\n\n").filter(|part| !is_shared(part));
        let own = parts.map(str::trim_end).collect::<Vec<_>>().join("\n\n");
        page += &format!("\n## quell {name}\n\n```text\n{own}\n```\n");
    }
    Ok(page)
}

fn settings(schema: &Value) -> Result<String> {
    let mut page = "# Settings\n\n\
        An ordinary project needs none. They live in `quell.toml` or, where there is none, under `[tool.quell]` in \
        `pyproject.toml`, and an unknown key is an error. `quell schema` prints their JSON schema \
        for an editor; [quell.schema.json](../quell.schema.json) is a copy.\n\n\
        | Key | Type | Default | Meaning |\n|---|---|---|---|\n"
        .to_owned();
    add_rows(&mut page, schema, schema, "")?;
    Ok(page)
}

fn add_rows(page: &mut String, schema: &Value, table: &Value, prefix: &str) -> Result<()> {
    for (key, setting) in table["properties"].as_object().context("the schema has no keys")? {
        let pointer = setting["$ref"].as_str().and_then(|target| target.strip_prefix('#'));
        let shape = pointer.and_then(|pointer| schema.pointer(pointer)).unwrap_or(setting);
        if shape.get("properties").is_some() {
            add_rows(page, schema, shape, &format!("{prefix}{key}."))?;
            continue;
        }
        let meaning = setting["description"].as_str();
        let meaning = meaning.with_context(|| format!("the setting `{key}` has no doc comment"))?;
        let default = match &setting["default"] {
            Value::Null => String::new(),
            value => format!("`{value}`"),
        };
        let meaning = meaning.replace('\n', " ").replace('|', r"\|");
        *page += &format!("| `{prefix}{key}` | {} | {default} | {meaning} |\n", type_of(shape));
    }
    Ok(())
}

fn type_of(shape: &Value) -> String {
    // An optional setting has its own type first, and then null.
    match shape["type"].as_str().or(shape["type"][0].as_str()) {
        Some("array") => format!("list of {}s", type_of(&shape["items"])),
        Some("object") => "table".to_owned(),
        name => name.unwrap_or("string").to_owned(),
    }
}
