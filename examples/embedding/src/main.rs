//! Runs Quell from another program, with a house rule as a gate of its own.

use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;

use quell_core::gate::{Candidate, Gate, Verdict};
use quell_core::inspection::Token;
use quell_core::{MemoryFiles, Value};
use quell_engine::{Event, FindOptions, Options, Project};

/// Money is never a float here, not even in a test.
struct NoFloats;

impl Gate for NoFloats {
    fn name(&self) -> &str {
        "no-floats"
    }

    fn check(&self, candidate: &Candidate) -> Verdict {
        let tests = candidate.inspection.tests.iter().filter(|test| test.name == candidate.name);
        let mut tokens = tests.flat_map(|test| &test.tokens);
        if tokens.any(|token| matches!(token, Token::Literal(Value::Float(_)))) {
            Verdict::Fail("it holds a float".to_owned())
        } else {
            Verdict::Pass("it holds no float".to_owned())
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name a project's folder")?);
    let options = Options { gates: vec![Arc::new(NoFloats)], ..Options::default() };
    let project = Project::open(&folder, options)?;
    let report = project.find(&FindOptions::default(), &|event| {
        if let Event::Started { stage, .. } = event {
            eprintln!("{}", stage.label());
        }
    })?;
    for judged in &report.constraints {
        println!("{:?}: {}", judged.outcome, judged.constraint.description);
        for result in &judged.gates {
            println!("    {}: {}", result.gate, result.verdict.evidence());
        }
    }

    // The diff gate needs no git and no disk: any two sets of files will do.
    let version = |check: &str| {
        MemoryFiles::from_iter([("test_fee.py", format!("def test_fee():\n    assert {check}\n"))])
    };
    let (before, after) = (version("fee(100) == 3"), version("fee(100) > 0"));
    for finding in
        quell_gate_diff::compare(&before, &after, &quell_engine::test_readers())?.findings
    {
        println!("{}: {}", finding.rule.id, finding.message);
    }
    Ok(())
}
