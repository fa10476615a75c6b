//! The candidate parses, is a test, and imports only what exists.

use quell_core::gate::{Candidate, Gate, SYNTAX, Verdict};

use super::{is_judged, line_of, test_of};

pub struct Syntax;

impl Gate for Syntax {
    fn name(&self) -> &str {
        SYNTAX
    }

    fn check(&self, candidate: &Candidate) -> Verdict {
        let inspection = candidate.inspection;
        let mut errors = inspection.syntax_errors.iter();
        if let Some(&span) = errors.find(|&&span| is_judged(candidate, span)) {
            return Verdict::Fail(format!("line {} does not parse", line_of(candidate, span)));
        }
        let mut imports = inspection.unresolved_imports.iter();
        if let Some((_, name)) = imports.find(|(span, _)| is_judged(candidate, *span)) {
            return Verdict::Fail(format!("it imports `{name}`, which does not exist"));
        }
        if test_of(candidate).is_none() {
            return Verdict::Fail("it holds no test that the runner would find".to_owned());
        }
        Verdict::Pass("it parses, and its imports resolve".to_owned())
    }
}
