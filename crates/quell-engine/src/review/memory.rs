//! What earlier reviews found, kept in `.quell/review.json`.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::ReviewReport;
use crate::Project;

const FILE: &str = "review.json";
/// Raise it when the layout changes, or how ids are made. Another version is taken as no memory.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Memory {
    version: u32,
    findings: Vec<Remembered>,
}

/// A finding of an earlier review.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remembered {
    pub id: String,
    pub rule: String,
    /// Empty for a description.
    pub file: String,
    pub test: String,
    pub message: String,
}

impl Project {
    pub(super) fn remembered(&self) -> Vec<Remembered> {
        let memory = self.load_state::<Memory>(FILE).filter(|memory| memory.version == VERSION);
        memory.map(|memory| memory.findings).unwrap_or_default()
    }

    /// Fills in what is new and what is fixed. Findings on what was not reviewed this time are kept.
    pub(super) fn remember(
        &self,
        report: &mut ReviewReport,
        was_reviewed: impl Fn(&Remembered) -> bool,
    ) {
        let before = self.remembered();
        let now: Vec<_> = (report.findings.iter())
            .map(|finding| Remembered {
                id: finding.id.clone(),
                rule: finding.rule.id.to_owned(),
                file: finding.file.clone(),
                test: finding.test.clone().unwrap_or_default(),
                message: finding.message.clone(),
            })
            .collect();
        let ids = |findings: &[Remembered]| {
            findings.iter().map(|it| it.id.clone()).collect::<FxHashSet<_>>()
        };
        let (old_ids, current_ids) = (ids(&before), ids(&now));
        report.new =
            now.iter().map(|it| it.id.clone()).filter(|id| !old_ids.contains(id)).collect();
        let absent = before.into_iter().filter(|old| !current_ids.contains(&old.id));
        let (fixed, mut findings): (Vec<_>, Vec<_>) = absent.partition(was_reviewed);
        report.fixed = fixed;
        if report.new.is_empty() && report.fixed.is_empty() {
            return;
        }
        findings.extend(now);
        if let Err(error) = self.store_state(FILE, &Memory { version: VERSION, findings }) {
            report.notes.push(format!("These findings cannot be remembered in .quell/: {error}"));
        }
    }
}
