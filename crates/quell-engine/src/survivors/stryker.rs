//! The survivors in Stryker's JSON report, which holds each source file as it was.

use std::collections::BTreeMap;

use quell_core::test_model::join_path;
use quell_core::{Edit, FileText, Language, LanguageId, LineIndex, Span};
use quell_extract::{Codebase, SourceFile};
use serde::Deserialize;

use super::{Survivor, of_edits};
use crate::{Notice, Project};

const DEFAULT_REPORT: &str = "reports/mutation/mutation.json";
const CONFIGS: [&str; 4] =
    ["stryker.config.json", "stryker.conf.json", ".stryker.config.json", ".stryker.conf.json"];

#[derive(Deserialize)]
struct Report {
    files: BTreeMap<String, ReportedFile>,
}

#[derive(Deserialize)]
struct ReportedFile {
    source: String,
    mutants: Vec<ReportedMutant>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReportedMutant {
    status: String,
    mutator_name: String,
    replacement: Option<String>,
    location: Location,
}

#[derive(Deserialize)]
struct Location {
    start: Position,
    end: Position,
}

/// Both count from 1, the column in UTF-16 units.
#[derive(Deserialize)]
struct Position {
    line: u32,
    column: usize,
}

pub(super) fn read(
    project: &Project,
    language: &'static dyn Language,
    package: &str,
    notices: &mut Vec<Notice>,
) -> Vec<Survivor> {
    if language.id() != LanguageId::JavaScript {
        return Vec::new();
    }
    let path = join_path(
        package,
        &configured_report(project, package).unwrap_or(DEFAULT_REPORT.to_owned()),
    );
    let report = match project.files().read(&path).map(|text| serde_json::from_str::<Report>(&text))
    {
        Some(Ok(report)) => report,
        Some(Err(error)) => {
            notices.push(Notice::about(&path, format!("is not a report of Stryker: {error}")));
            return Vec::new();
        }
        None => return Vec::new(),
    };
    let (mut survivors, mut unplaced) = (Vec::new(), 0);
    for (name, file) in report.files {
        let source = join_path(package, &name.replace('\\', "/"));
        let lines = LineIndex::new(&file.source);
        let survived = file.mutants.iter().filter(|mutant| mutant.status == "Survived");
        let edits: Vec<Option<Edit>> =
            survived.map(|mutant| mutant.edit(&file.source, &lines)).collect();
        let module = language.lower(&source, &file.source, project.files()).unwrap_or_default();
        let then = Codebase::new(
            language,
            vec![SourceFile { text: FileText::new(source, file.source), module }],
        );
        for edit in edits {
            match edit.and_then(|edit| of_edits("Stryker", &then, 0, &[edit])) {
                Some(survivor) => survivors.push(survivor),
                None => unplaced += 1,
            }
        }
    }
    if unplaced > 0 {
        notices.push(Notice::about(
            &path,
            format!("has {unplaced} survivor(s) outside any function, which are left out"),
        ));
    }
    survivors
}

fn configured_report(project: &Project, package: &str) -> Option<String> {
    let config = CONFIGS.iter().find_map(|name| project.files().read(&join_path(package, name)))?;
    let config: serde_json::Value = serde_json::from_str(&config).ok()?;
    Some(config["jsonReporter"]["fileName"].as_str()?.to_owned())
}

impl ReportedMutant {
    fn edit(&self, source: &str, lines: &LineIndex) -> Option<Edit> {
        let offset = |position: &Position| {
            let start = lines.start_of(position.line)?;
            let mut column = 1;
            let before = source[start..].chars().take_while(|next| {
                column += next.len_utf16();
                column <= position.column
            });
            Some(start + before.map(char::len_utf8).sum::<usize>())
        };
        let span = Span::new(offset(&self.location.start)?, offset(&self.location.end)?);
        let replacement = self.replacement.as_ref().filter(|_| span.start <= span.end)?;
        // Stryker replaces a node of the tree, and `||` binds less tightly than the `&&` that it replaces.
        let is_looser = self.mutator_name == "LogicalOperator";
        Some(Edit::new(
            span,
            if is_looser { format!("({replacement})") } else { replacement.clone() },
        ))
    }
}
