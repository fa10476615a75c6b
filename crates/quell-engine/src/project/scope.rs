//! Which files, and which lines of them, a command is about.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use globset::GlobSet;
use quell_core::paths::below;
use similar::{DiffTag, TextDiff};

use super::Project;
use super::disk::relative;
use crate::Error;

pub(crate) struct Scope {
    /// Files and folders, relative to the root. The empty one is the whole project.
    prefixes: Vec<String>,
    excluded: GlobSet,
    /// Under `--diff`, the lines that changed in each file.
    changed: Option<BTreeMap<String, Vec<RangeInclusive<u32>>>>,
}

impl Scope {
    pub(crate) fn new(
        project: &Project,
        paths: &[PathBuf],
        diff: Option<&str>,
    ) -> Result<Self, Error> {
        let inside = |path: &PathBuf| {
            let advice = "Name a file or folder of the project, or none for all of it.";
            let real = project.root().join(path).canonicalize();
            let real = real
                .map_err(|_| Error::usage(format!("{} does not exist", path.display()), advice))?;
            let outside = || {
                Error::usage(
                    format!(
                        "{} is outside the project at {}",
                        path.display(),
                        project.root().display()
                    ),
                    advice,
                )
            };
            relative(project.root(), &real).ok_or_else(outside)
        };
        let prefixes = if paths.is_empty() {
            vec![String::new()]
        } else {
            paths.iter().map(inside).collect::<Result<_, _>>()?
        };
        let changed = diff.map(|reference| changed_lines(project, reference)).transpose()?;
        Ok(Self {
            prefixes,
            excluded: project.settings().exclusions().unwrap_or_default(),
            changed,
        })
    }

    pub(crate) fn prefixes(&self) -> &[String] {
        &self.prefixes
    }

    pub(crate) fn has_file(&self, path: &str) -> bool {
        self.prefixes.iter().any(|prefix| below(path, prefix).is_some())
            && !self.excluded.is_match(path)
            && self.changed.as_ref().is_none_or(|changed| changed.contains_key(path))
    }

    /// Whether any of these lines of a file in scope is.
    pub(crate) fn has_lines(&self, path: &str, lines: RangeInclusive<u32>) -> bool {
        let meets = |changed: &RangeInclusive<u32>| {
            changed.start() <= lines.end() && lines.start() <= changed.end()
        };
        self.changed
            .as_ref()
            .is_none_or(|changed| changed.get(path).is_some_and(|ranges| ranges.iter().any(meets)))
    }

    /// The first named path under which no file is of interest.
    pub(crate) fn barren_path<'a>(
        &self,
        paths: impl Iterator<Item = &'a String> + Clone,
    ) -> Option<&str> {
        let is_barren = |prefix: &&String| {
            !prefix.is_empty() && !paths.clone().any(|path| below(path, prefix).is_some())
        };
        self.prefixes.iter().find(is_barren).map(String::as_str)
    }
}

fn changed_lines(
    project: &Project,
    reference: &str,
) -> Result<BTreeMap<String, Vec<RangeInclusive<u32>>>, Error> {
    let mut changed = BTreeMap::new();
    for file in quell_gate_diff::changed_files(project.root(), reference)? {
        let Some(text) = project.files().read(&file.path) else { continue };
        let base = file.base_text.unwrap_or_default();
        let (old, new): (Vec<&str>, Vec<&str>) = (base.lines().collect(), text.lines().collect());
        let diff = TextDiff::from_slices(&old, &new);
        let edits = diff
            .ops()
            .iter()
            .filter(|edit| edit.tag() != DiffTag::Equal)
            .map(|edit| edit.new_range());
        // A deletion counts as a change to the line before it.
        changed.insert(
            file.path,
            edits.map(|lines| (lines.start + 1).min(lines.end) as u32..=lines.end as u32).collect(),
        );
    }
    Ok(changed)
}
