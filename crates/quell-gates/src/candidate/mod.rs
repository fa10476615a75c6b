//! The gates that a candidate test passes before any of it runs.

mod originality;
mod security;
mod syntax;

use quell_core::gate::{Candidate, Gate};
use quell_core::inspection::InspectedTest;
use quell_core::{LineIndex, Span};

/// Syntax, originality and security, in the order they apply.
pub fn candidate_gates() -> Vec<Box<dyn Gate>> {
    vec![Box::new(syntax::Syntax), Box::new(originality::Originality), Box::new(security::Security)]
}

/// Whether `span` is part of the candidate, and not of what the file already held.
fn is_judged(candidate: &Candidate, span: Span) -> bool {
    candidate.spans.iter().any(|judged| judged.overlaps(span) || judged.contains(span))
}

fn test_of<'a>(candidate: &Candidate<'a>) -> Option<&'a InspectedTest> {
    let judged =
        || candidate.inspection.tests.iter().filter(|test| is_judged(candidate, test.span));
    judged().find(|test| test.name == candidate.name).or_else(|| judged().next())
}

fn line_of(candidate: &Candidate, span: Span) -> u32 {
    LineIndex::new(&candidate.file.text).line(span.start)
}
