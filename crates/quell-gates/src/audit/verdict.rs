//! What an audit found.

use quell_core::finding::{Finding, Severity};
use serde::Serialize;

use crate::anatomy::{ActKind, Angle};

#[derive(Clone, Debug, Default)]
pub struct Audit {
    pub findings: Vec<Finding>,
    pub admitted: Vec<Admitted>,
    pub tally: Tally,
}

/// How many tests came to each end. Each test is counted once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub admitted: usize,
    pub rejected: usize,
    pub undetermined: usize,
    /// Skipped, to do or expected to fail, and so no evidence of anything.
    pub skipped: usize,
    pub out_of_scope: usize,
}

/// A test that passed every gate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Admitted {
    pub file: String,
    pub line: u32,
    pub test: String,
    /// `None` where the Act contract is off and no call could be traced to the project.
    pub act: Option<Performed>,
    pub outcomes: Vec<Observed>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Performed {
    pub kind: ActKind,
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Observed {
    pub kind: Angle,
    pub line: u32,
    pub text: String,
}

impl Tally {
    pub fn total(&self) -> usize {
        self.admitted + self.rejected + self.undetermined + self.skipped + self.out_of_scope
    }
}

impl Audit {
    /// Counts a test that was not admitted.
    pub(super) fn record(&mut self, finding: Finding) {
        match finding.severity {
            Severity::Error => self.tally.rejected += 1,
            _ => self.tally.undetermined += 1,
        }
        self.findings.push(finding);
    }
}

/// Joins the audits of several files, in report order.
impl FromIterator<Audit> for Audit {
    fn from_iter<I: IntoIterator<Item = Audit>>(audits: I) -> Self {
        let mut whole = Self::default();
        for Audit { findings, admitted, tally } in audits {
            whole.findings.extend(findings);
            whole.admitted.extend(admitted);
            whole.tally.admitted += tally.admitted;
            whole.tally.rejected += tally.rejected;
            whole.tally.undetermined += tally.undetermined;
            whole.tally.skipped += tally.skipped;
            whole.tally.out_of_scope += tally.out_of_scope;
        }
        // Many tests lead to one line of a shared hook.
        let mut seen = rustc_hash::FxHashSet::default();
        whole.findings.retain(|it| {
            it.test.is_some() || seen.insert((it.file.clone(), it.line, it.message.clone()))
        });
        Finding::assign_ids(&mut whole.findings);
        whole
    }
}
