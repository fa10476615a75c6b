//! The settings in `quell.toml`, or under `[tool.quell]` in `pyproject.toml`.

use std::path::{Component, Path};

use globset::{Glob, GlobSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::StoredText;
use crate::{AuditSettings, Error};

/// Settings for Quell. An ordinary project needs none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The folder for scaffolds, relative to the package that they belong to.
    pub scaffold_dir: String,
    /// How many candidate tests are tried for each violation.
    #[schemars(range(min = 1))]
    pub max_verification_attempts: usize,
    /// Make constraints of the mutants that survived mutmut, Stryker or `quell verify`.
    pub enable_mutations: bool,
    /// Source files and folders to leave out, as globs relative to the root.
    pub exclude: Vec<String>,
    /// The Python interpreter that has pytest, such as `".venv/bin/python"` or `["uv", "run", "python"]`.
    pub python: Option<Command>,
    /// The JavaScript test runner, with any arguments.
    pub js_runner: Option<Command>,
    /// The PHPUnit or Pest program, with any arguments.
    pub phpunit: Option<Command>,
    /// Files and folders that existing tests may write to, relative to the root.
    pub allow_write: Vec<String>,
    /// Let existing tests use the network, for a suite that needs a database server.
    pub allow_network: bool,
    /// Settings for `quell gate`, which reads them from the base of the change.
    pub gate: GateSettings,
    /// Settings for `quell audit`.
    pub audit: AuditSettings,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GateSettings {
    /// Fail on review items too.
    pub strict: bool,
    /// Globs of files that the gate does not judge, such as fixture projects.
    pub ignore: Vec<String>,
}

/// A program, or a list of a program and its arguments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a program, or a list of a program and its arguments")]
pub enum Command {
    Program(String),
    WithArguments(Vec<String>),
}

impl Command {
    pub(super) fn words(&self) -> Vec<String> {
        match self {
            Self::Program(program) => vec![program.clone()],
            Self::WithArguments(words) => words.clone(),
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            scaffold_dir: "tests/scaffold".to_owned(),
            max_verification_attempts: 3,
            enable_mutations: false,
            exclude: Vec::new(),
            python: None,
            js_runner: None,
            phpunit: None,
            allow_write: Vec::new(),
            allow_network: false,
            gate: GateSettings::default(),
            audit: AuditSettings::default(),
        }
    }
}

impl Settings {
    pub(super) fn load(root: &Path) -> Result<Self, Error> {
        let Some(name) =
            ["quell.toml", "pyproject.toml"].into_iter().find(|name| root.join(name).is_file())
        else {
            return Ok(Self::default());
        };
        let text = StoredText::read(&root.join(name)).map_err(Error::io("read", name))?.text;
        let invalid = |problem: String| {
            Error::usage(
                format!("{name}: {}", problem.trim_end()),
                "Correct the settings, or remove them to use the defaults.",
            )
        };
        let mut table: toml::Table =
            text.parse().map_err(|error: toml::de::Error| invalid(error.to_string()))?;
        if name == "pyproject.toml" {
            let own = table
                .get("tool")
                .and_then(|tool| tool.get("quell"))
                .and_then(toml::Value::as_table);
            table = own.cloned().unwrap_or_default();
        }
        if table.get("tool").is_some_and(|tool| tool.get("quell").is_some()) {
            let advice = "Remove `tool.quell` from its headings: only pyproject.toml needs that.";
            return Err(Error::usage(format!("{name}: unknown setting `tool`"), advice));
        }
        let schema = schemars::schema_for!(Settings);
        let known: Vec<&String> = schema
            .get("properties")
            .and_then(|keys| keys.as_object())
            .into_iter()
            .flat_map(|keys| keys.keys())
            .collect();
        if let Some(unknown) = table.keys().find(|key| !known.contains(key)) {
            let likeness = |key: &&&String| (1000.0 * strsim::jaro_winkler(unknown, key)) as u32;
            let advice =
                known.iter().max_by_key(likeness).map(|key| format!("Did you mean `{key}`?"));
            return Err(Error::usage(
                format!("{name}: unknown setting `{unknown}`"),
                advice.unwrap_or_default(),
            ));
        }
        let settings: Self = table
            .try_into()
            .map_err(|error: toml::de::Error| invalid(error.to_string().replace('\n', " ")))?;
        settings.validate().map_err(invalid)?;
        Ok(settings)
    }

    fn validate(&self) -> Result<(), String> {
        if self.max_verification_attempts == 0 {
            return Err("`max_verification_attempts` must be at least 1".to_owned());
        }
        // A repository's settings must not reach beyond the repository.
        let is_inside = |path: &String| {
            Path::new(path)
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        };
        for (key, paths) in [
            ("scaffold_dir", std::slice::from_ref(&self.scaffold_dir)),
            ("allow_write", &self.allow_write),
        ] {
            if let Some(outside) = paths.iter().find(|path| !is_inside(path)) {
                return Err(format!(
                    "`{key}` must stay inside the project, and `{outside}` does not"
                ));
            }
        }
        self.exclusions().map(drop).map_err(|error| format!("`exclude`: {error}"))
    }

    pub(super) fn exclusions(&self) -> Result<GlobSet, globset::Error> {
        let patterns = self.exclude.iter().map(|it| it.trim_start_matches("./").trim_matches('/'));
        let globs =
            patterns.flat_map(|pattern| [Glob::new(pattern), Glob::new(&format!("{pattern}/**"))]);
        GlobSet::new(globs.collect::<Result<Vec<_>, _>>()?)
    }
}
