//! Takes one test through the gates.

use quell_core::finding::{Finding, Rule, Severity};
use quell_core::test_model::{Origin, TestCase, TestFile};

use super::discovery::{self, Collection};
use super::*;

/// How many rows of a table are judged. Rows differ in their data, and seldom in their shape.
pub(super) const MAX_RUNS: usize = 16;

pub(super) struct Trial<'a> {
    pub site: Site<'a>,
    pub policy: &'a Policy,
    pub file: &'a TestFile,
    pub collection: Collection,
    pub test: &'a TestCase,
    /// Never empty.
    pub runs: Vec<Anatomy<'a>>,
}

impl Trial<'_> {
    pub fn hold(&self, audit: &mut Audit) {
        audit.findings.extend(purity::in_shared_setup(self));
        audit.findings.extend(forbidden_mock::in_shared_setup(self));
        match self.pass_gates() {
            Ok(admitted) => {
                audit.tally.admitted += 1;
                audit.admitted.push(admitted);
                audit.findings.extend(unasserted_fake::check(self));
                audit.findings.extend(cannot_fail::check(self));
            }
            Err(finding) => audit.record(*finding),
        }
    }

    fn pass_gates(&self) -> Result<Admitted, Box<Finding>> {
        undetermined::check_syntax(self)?;
        psr4::check(self)?;
        discovery::check(self)?;
        purity::check(self)?;
        mocked_subject::check(self)?;
        forbidden_mock::check(self)?;
        facade_gravity::check(self)?;
        act_once::check(self)?;
        let (anatomy, outcomes) = observable_outcome::check(self)?;
        independent_confirmation::check(self, anatomy)?;
        let act = anatomy.acts.last().map(|act| Performed {
            kind: act.kind,
            line: self.line_of(&act.origin),
            text: act.label(),
        });
        Ok(Admitted {
            file: self.site.path.to_owned(),
            line: self.line(),
            test: self.test.full_name(),
            act,
            outcomes,
        })
    }

    /// Whether every Act must be singled out, and every outcome traced to it.
    pub fn has_act_contract(&self) -> bool {
        self.site.is_laravel || self.policy.act_once
    }

    /// The test's line or, for an inherited test, its class's.
    pub fn line(&self) -> u32 {
        if *self.test.place.file == *self.site.path {
            return self.test.place.line;
        }
        let class =
            self.file.classes.iter().find(|class| self.test.suite.last() == Some(&class.name));
        class.map_or(1, |class| class.line)
    }

    /// The line of the test's file that leads to something.
    pub fn line_of(&self, origin: &Origin) -> u32 {
        if *self.test.place.file == *self.site.path { origin.test_line } else { self.line() }
    }

    /// The source of the test's declaration, if it is in this file.
    pub fn source(&self) -> &str {
        let is_here = *self.test.place.file == *self.site.path;
        self.site.text.get(self.test.place.span.range()).filter(|_| is_here).unwrap_or_default()
    }

    /// A finding on the test, with the lines behind `origins` as its evidence.
    pub fn finding<'o>(
        &self,
        rule: &'static Rule,
        message: String,
        origins: impl IntoIterator<Item = &'o Origin>,
    ) -> Finding {
        const MAX_LINES: usize = 8;
        let mut finding =
            Finding::new(rule, self.site.path, self.line(), message).in_test(self.test.full_name());
        for line in origins
            .into_iter()
            .take(MAX_LINES)
            .flat_map(|origin| self.site.trail(&self.test.place.file, origin))
        {
            if !finding.evidence.contains(&line) {
                finding.evidence.push(line);
            }
        }
        if finding.evidence.is_empty() {
            finding.evidence.push(self.site.declaration(self.test));
        }
        finding
    }

    /// A review item on a hook that many tests share. It is the harness's fault, and no one test's.
    pub fn shared_finding(&self, rule: &'static Rule, what: &str, origin: &Origin) -> Finding {
        let place = &origin.place;
        Finding {
            severity: Severity::Review,
            evidence: vec![self.site.evidence(&place.file, place.line)],
            ..Finding::new(
                rule,
                &*place.file,
                place.line,
                format!("set-up that tests share {what}"),
            )
        }
    }
}
