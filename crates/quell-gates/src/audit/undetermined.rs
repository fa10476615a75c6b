//! What reading cannot settle.

use quell_core::finding::{Finding, Rule, Severity};
use quell_core::test_model::{Call, TestFile};
use quell_core::{LineIndex, Span};

use super::{Gate, Trial};
use crate::anatomy::Site;

pub static RULE: Rule = Rule {
    id: "UNDETERMINED",
    command: "audit",
    severity: Severity::Review,
    summary: "The test cannot be judged by reading it.",
    explanation: "The verdict depends on a call whose code is not among the project's tests, on a part of the file \
        that cannot be parsed, or on a command that runs files which the runner's settings leave out. The test is \
        neither admitted nor rejected, and fails only under `--strict`.",
    help: "Write the Act and an assertion in the test, or in a helper that the project's test code defines.",
};

/// `verb` is what the call might do.
pub(super) fn unresolved(trial: &Trial, call: &Call, verb: &str) -> Box<Finding> {
    let name = call.expr.names().last().map_or("a call".to_owned(), |name| format!("`{name}`"));
    Box::new(trial.finding(
        &RULE,
        format!("undetermined: {name} cannot be resolved, and may {verb}"),
        [&call.origin],
    ))
}

pub(super) fn unreadable(site: Site, line: u32, why: &str) -> Finding {
    Finding {
        help: "Correct the syntax, or report it if the file is valid.".to_owned(),
        evidence: vec![site.evidence(site.path, line)],
        ..Finding::new(&RULE, site.path, line, format!("undetermined: {why}"))
    }
}

pub(super) fn check_syntax(trial: &Trial) -> Gate {
    let place = &trial.test.place;
    let inside = trial.file.unparsed.iter().find(|span| {
        *place.file == *trial.site.path
            && touches(place.span, **span)
            && !is_valid_typescript(trial.site, **span)
    });
    let Some(span) = inside else { return Ok(()) };
    let line = LineIndex::new(trial.site.text).line(span.start.max(place.span.start));
    Err(Box::new(
        unreadable(trial.site, line, "the test cannot be parsed").in_test(trial.test.full_name()),
    ))
}

/// Tests may hide in a part that cannot be parsed, so the file is never called clean.
pub(super) fn unparsed_between_tests(site: Site, file: &TestFile) -> Option<Finding> {
    let span = file.unparsed.iter().find(|span| {
        !file.tests.iter().any(|test| touches(test.place.span, **span))
            && !is_valid_typescript(site, **span)
    })?;
    Some(unreadable(
        site,
        LineIndex::new(site.text).line(span.start),
        "part of the file cannot be parsed",
    ))
}

/// The grammar stumbles on `f<typeof import("x")>()`, which hides no test and no assertion.
fn is_valid_typescript(site: Site, unparsed: Span) -> bool {
    let line = site.evidence(site.path, LineIndex::new(site.text).line(unparsed.start)).text;
    line.contains("<typeof import(") && !unparsed.text(site.text).contains('\n')
}

/// A missing token has an empty span.
fn touches(test: Span, unparsed: Span) -> bool {
    test.overlaps(unparsed) || test.contains(unparsed)
}
