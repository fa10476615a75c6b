//! The gate's own settings. They come from the base commit, so that a change cannot excuse itself.

use globset::{Glob, GlobSet, GlobSetBuilder};
use quell_core::Files;
use quell_core::finding::Finding;
use serde::Deserialize;

use crate::{Error, rules};

const FILES: [&str; 2] = ["quell.toml", "pyproject.toml"];

#[derive(Default)]
pub(crate) struct Settings {
    pub strict: bool,
    pub ignore: GlobSet,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    strict: bool,
    ignore: Vec<String>,
}

impl Settings {
    pub fn read(base: &dyn Files) -> Result<Self, Error> {
        let Some((file, table)) =
            FILES.into_iter().find_map(|file| Some((file, table(base, file)?)))
        else {
            return Ok(Self::default());
        };
        let wrong =
            |cause: &dyn std::fmt::Display| Error::Settings { file, cause: cause.to_string() };
        let gate = table.map_err(|cause| wrong(&cause))?.remove("gate");
        let written: Written = gate
            .map_or(Ok(Written::default()), toml::Value::try_into)
            .map_err(|cause| wrong(&cause))?;
        let mut ignore = GlobSetBuilder::new();
        for glob in written.ignore.iter().map(|glob| glob.trim_end_matches('/')) {
            for pattern in [glob, &format!("{glob}/**")] {
                ignore.add(Glob::new(pattern).map_err(|cause| wrong(&cause))?);
            }
        }
        Ok(Self { strict: written.strict, ignore: ignore.build().map_err(|cause| wrong(&cause))? })
    }
}

/// Quell's table in `file`, if it has one.
fn table(files: &dyn Files, file: &str) -> Option<Result<toml::Table, toml::de::Error>> {
    let text = files.read(file).filter(|text| file == FILES[0] || text.contains("quell"))?;
    match text.parse::<toml::Table>() {
        Ok(whole) if file != FILES[0] => {
            whole.get("tool")?.get("quell")?.as_table().cloned().map(Ok)
        }
        parsed => Some(parsed),
    }
}

pub(crate) fn edits(before: &dyn Files, after: &dyn Files, touched: &[&str]) -> Vec<Finding> {
    let is_edited = |file: &&str| {
        touched.contains(file)
            && table(before, file).map(Result::ok) != table(after, file).map(Result::ok)
    };
    let finding = |file| {
        let line = after.read(file).and_then(|text| {
            text.lines().position(|line| line.contains("tool.quell") || line.contains("[gate]"))
        });
        let message = "Quell's settings changed; this run used those of the base commit";
        Finding::new(&rules::SETTINGS_CHANGED, file, line.unwrap_or(0) as u32 + 1, message)
    };
    FILES.into_iter().filter(is_edited).map(finding).collect()
}
