//! Findings about whole files.

use quell_core::LineIndex;
use quell_core::finding::Finding;
use rustc_hash::FxHashSet;

use crate::rules;
use crate::versions::{FilePair, Versions};

/// A region that the change touched and that cannot be read.
pub(super) fn unparsed(file: &FilePair) -> Option<Finding> {
    if let Some(refusal) = &file.refusal {
        return Some(Finding::new(
            &rules::UNPARSED,
            file.path,
            1,
            format!("this file was not judged: {refusal}"),
        ));
    }
    let lines = (!file.new.unparsed.is_empty() && !file.is_added)
        .then(|| LineIndex::new(&file.new_text))?;
    let is_changed = |span: &&quell_core::Span| {
        let start = lines.start_of(lines.line(span.start)).unwrap_or(0);
        let end = lines.start_of(lines.line(span.end) + 1).unwrap_or(file.new_text.len());
        file.old.unparsed.is_empty() || !file.old_text.contains(&file.new_text[start..end])
    };
    let line = lines.line(file.new.unparsed.iter().find(is_changed)?.start);
    Some(Finding::new(
        &rules::UNPARSED,
        file.path,
        line,
        "a changed region cannot be parsed, so it was not judged",
    ))
}

/// Snapshot files that lost or changed a line. New snapshots are no finding.
pub(super) fn snapshots(versions: &Versions) -> Vec<Finding> {
    let is_snapshot = |path: &&&str| {
        path.contains("__snapshots__/")
            || [".snap", ".snapshot", ".ambr"].iter().any(|ending| path.ends_with(ending))
    };
    let edits: Vec<_> = versions
        .touched
        .iter()
        .filter(is_snapshot)
        .filter_map(|path| Some((*path, versions.edit(path)?)))
        .collect();
    let finding = |(path, (old, new)): &(&str, (Option<String>, Option<String>))| {
        let old = old.as_ref()?;
        let Some(new) = new else {
            let has_moved = edits.iter().any(|(_, (_, other))| other.as_ref() == Some(old));
            return (!has_moved).then(|| {
                Finding::new(&rules::SNAPSHOT_CHANGED, *path, 1, "snapshot file deleted")
            });
        };
        let mut rest = new.lines();
        let lost = old.lines().find(|line| !rest.any(|kept| kept == *line))?;
        let known: FxHashSet<&str> = old.lines().collect();
        let (at, now) = new
            .lines()
            .enumerate()
            .find(|(_, line)| !known.contains(line))
            .unwrap_or((0, "nothing"));
        let show = |line: &str| line.trim().chars().take(60).collect::<String>();
        Some(Finding::new(
            &rules::SNAPSHOT_CHANGED,
            *path,
            at as u32 + 1,
            format!("snapshot rewritten: {} -> {}", show(lost), show(now)),
        ))
    };
    edits.iter().filter_map(finding).collect()
}
