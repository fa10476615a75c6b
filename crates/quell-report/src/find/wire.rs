//! The JSON of a run. Every other format is rendered from it, so a merged report has them all.

use quell_core::constraint::{self, ConstraintKind, Judged, Outcome, Reason, ReasonCode};
use quell_core::runner::TestId;
use quell_core::{LanguageId, gate};
use quell_engine::{FindReport, Mode, Totals};
use serde::{Deserialize, Serialize};

use crate::baseline::Entry;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub schema: u32,
    #[serde(with = "ModeName")]
    pub mode: Mode,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    pub constraints: Vec<Constraint>,
    pub summary: Summary,
    pub files_read: usize,
    pub files_written: Vec<String>,
    pub notices: Vec<Notice>,
    pub runner_errors: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Mode", rename_all = "kebab-case")]
enum ModeName {
    Static,
    DryRun,
    Fix,
}

/// Which part of a run a report holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
    /// A hash of the code, settings and options, which the shards of one run share.
    pub inputs: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constraint {
    pub id: String,
    pub kind: ConstraintKind,
    pub language: LanguageId,
    pub file: String,
    pub line: u32,
    pub function: String,
    pub description: String,
    pub outcome: Outcome,
    pub tests: Vec<TestId>,
    pub gates: Vec<GateResult>,
    pub reason: Option<Reason>,
    pub evidence: Vec<Evidence>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GateResult {
    pub gate: String,
    pub verdict: Verdict,
    pub evidence: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    Inconclusive,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub violation: String,
    pub diff: String,
    pub caught_by: Option<TestId>,
    pub test_code: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Notice {
    pub file: Option<String>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub covered: usize,
    pub proven: usize,
    pub written: usize,
    pub scaffolded: usize,
    pub flagged: usize,
    pub ignored: usize,
    pub unchecked: usize,
    pub prs: Option<usize>,
    pub prs_after_fix: Option<usize>,
}

impl Report {
    pub fn new(report: FindReport) -> Self {
        let constraints: Vec<_> = report.constraints.into_iter().map(Constraint::from).collect();
        let notices = report.notices.into_iter();
        let mut report = Self {
            schema: crate::SCHEMA,
            mode: report.mode,
            shard: None,
            summary: Summary::of(&constraints),
            constraints,
            files_read: report.files_read,
            files_written: report.files_written,
            notices: notices.map(|it| Notice { file: it.file, message: it.message }).collect(),
            runner_errors: report.runner_errors,
        };
        report.settle();
        report
    }

    /// Puts every list in an order that does not depend on how the work was divided.
    pub(super) fn settle(&mut self) {
        fn sort_and_dedup<T: Ord>(list: &mut Vec<T>) {
            list.sort();
            list.dedup();
        }
        self.constraints.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        sort_and_dedup(&mut self.files_written);
        sort_and_dedup(&mut self.notices);
        sort_and_dedup(&mut self.runner_errors);
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report is plain data") + "\n"
    }

    /// There was work to do, and nothing was learned about any of it.
    pub fn lacks_verdicts(&self) -> bool {
        use ReasonCode::{Inconclusive, NoRunner, Unreachable};
        let mut work =
            self.constraints.iter().filter(|it| it.outcome != Outcome::Ignored).peekable();
        work.peek().is_some()
            && work.all(|it| matches!(it.code(), Some(Inconclusive | NoRunner | Unreachable)))
    }
}

impl Summary {
    pub fn of<'a>(constraints: impl IntoIterator<Item = &'a Constraint>) -> Self {
        let totals = Totals::of(constraints.into_iter().map(|constraint| constraint.outcome));
        let Totals { covered, proven, written, scaffolded, flagged, ignored, unchecked } = totals;
        let (prs, prs_after_fix) = (totals.prs(), totals.prs_after_fix());
        Self {
            covered,
            proven,
            written,
            scaffolded,
            flagged,
            ignored,
            unchecked,
            prs,
            prs_after_fix,
        }
    }

    /// How many constraints no test on the disk pins.
    pub fn gaps(&self) -> usize {
        self.proven + self.scaffolded + self.flagged
    }
}

impl Constraint {
    pub fn is_gap(&self) -> bool {
        matches!(self.outcome, Outcome::Proven | Outcome::Scaffolded | Outcome::Flagged)
    }

    /// What a baseline records of it, if it is a gap.
    pub fn baseline_entry(&self) -> Option<Entry> {
        let (file, id) = (self.file.clone(), self.id.clone());
        self.is_gap().then(|| Entry { file, id, summary: super::words::rule(self) })
    }

    pub fn contradicts_docs(&self) -> bool {
        self.code() == Some(ReasonCode::ContradictsDocs)
    }

    pub(super) fn code(&self) -> Option<ReasonCode> {
        self.reason.as_ref().map(|reason| reason.code)
    }
}

impl From<Judged> for Constraint {
    fn from(judged: Judged) -> Self {
        let constraint::Constraint { id, kind, language, file, line, function, description } =
            judged.constraint;
        Self {
            id,
            kind,
            language,
            file,
            line,
            function,
            description,
            outcome: judged.outcome,
            tests: judged.tests,
            gates: judged.gates.into_iter().map(GateResult::from).collect(),
            reason: judged.reason,
            evidence: judged.evidence.into_iter().map(Evidence::from).collect(),
        }
    }
}

impl From<gate::GateResult> for GateResult {
    fn from(result: gate::GateResult) -> Self {
        let (verdict, evidence) = match result.verdict {
            gate::Verdict::Pass(evidence) => (Verdict::Pass, evidence),
            gate::Verdict::Fail(evidence) => (Verdict::Fail, evidence),
            gate::Verdict::Inconclusive(evidence) => (Verdict::Inconclusive, evidence),
        };
        Self { gate: result.gate, verdict, evidence }
    }
}

impl From<constraint::Evidence> for Evidence {
    fn from(it: constraint::Evidence) -> Self {
        Self {
            violation: it.violation,
            diff: it.diff,
            caught_by: it.caught_by,
            test_code: it.test_code,
        }
    }
}
