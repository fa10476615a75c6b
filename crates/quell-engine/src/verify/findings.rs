//! The words of `verify`'s findings.

use quell_core::finding::{Evidence, Finding, Rule};
use quell_extract::Mutant;

use super::causality::Uncaused;
use super::declared::Group;
use super::idleness::Idle;
use super::{JudgedMutant, MutantVerdict, rules};

fn about(group: &Group, rule: &'static Rule, message: String) -> Finding {
    Finding::new(rule, &group.file.text.path, group.line(), message).in_test(&group.name)
}

pub(super) fn idle(idle: &Idle) -> Finding {
    let rule = if idle.is_doubtful { &rules::TEST_UNPROVEN } else { &rules::CATCHES_NOTHING };
    let message = match (idle.passed, idle.is_doubtful) {
        (0, true) => "no mutant could be tried against it",
        (_, true) => "it caught no mutant, but may check something that mutants do not change",
        (0, false) => "it catches nothing: it runs none of the project's code",
        (_, false) => "it catches nothing: it passes on every mutant of the code that it runs",
    };
    about(idle.group, rule, message.to_owned())
}

pub(super) fn uncaused(uncaused: &Uncaused) -> Finding {
    let Uncaused { group, act, line, guards_against_change } = uncaused;
    let rule =
        if *guards_against_change { &rules::ONLY_NO_CHANGE } else { &rules::FAILS_CAUSALITY };
    Finding {
        attack: Some(format!("remove `{act}`")),
        evidence: vec![Evidence {
            file: group.file.text.path.clone(),
            line: *line,
            text: act.clone(),
        }],
        ..about(group, rule, "it still passes with its Act removed".to_owned())
    }
}

pub(super) fn survivor(mutant: &Mutant, judged: &JudgedMutant) -> Option<Finding> {
    (judged.verdict == MutantVerdict::Survived).then(|| {
        let message =
            format!("no test notices when, in `{}`, {}", judged.function, judged.description);
        let nearest = judged
            .test
            .as_ref()
            .map(|test| format!(" The nearest test is {} in {}.", test.name, test.file));
        Finding {
            attack: Some(judged.diff.clone()),
            help: format!("{}{}", mutant.advice, nearest.unwrap_or_default()),
            ..Finding::new(rules::of(mutant.attack), &judged.file, judged.line, message)
        }
    })
}
