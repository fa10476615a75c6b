//! Tests that catch nothing.
//!
//! A mutant's trial ends at the first failure, so a test that never came first may still be good.
//! Each of those is run against the mutants that it reaches until it catches one.

use std::collections::BTreeMap;

use quell_core::runner::{RunError, Status};
use quell_core::test_model::{Assertion, Expr, Kind, TestCase};
use quell_extract::{Attack, Mutant};
use rustc_hash::FxHashSet;

use super::MutantVerdict;
use super::arena::Arena;
use super::declared::Group;
use super::judging::Ending;
use super::trials::Bout;
use crate::{Event, Stage};

pub(super) struct Idle<'a> {
    pub group: &'a Group<'a>,
    /// How many mutants it passed on.
    pub passed: usize,
    /// It may be about something that no mutant changes, such as a constant or another process.
    pub is_doubtful: bool,
}

struct Accused<'a> {
    group: &'a Group<'a>,
    /// Positions among the mutants, the likeliest to be caught last.
    untried: Vec<usize>,
    passed: usize,
    is_unsettled: bool,
    is_cleared: bool,
}

pub(super) fn idle_groups<'a>(
    arena: &Arena,
    groups: &'a [Group<'a>],
    mutants: &[Mutant],
    endings: &[Ending],
    unscored: &[Mutant],
) -> Result<Vec<Idle<'a>>, RunError> {
    let is_caught = |ending: &&Ending| ending.verdict == MutantVerdict::Caught;
    let catchers: FxHashSet<u32> =
        endings.iter().filter(is_caught).filter_map(|it| it.test).collect();
    let accuse = |group| Accused {
        group,
        untried: Vec::new(),
        passed: 0,
        is_unsettled: false,
        is_cleared: false,
    };
    let mut accused: Vec<Accused> = groups
        .iter()
        .filter(|group| !group.tests.iter().any(|it| catchers.contains(it)))
        .map(accuse)
        .collect();
    (arena.progress)(Event::Started { stage: Stage::CheckingTests, steps: None });

    let all: Vec<&Mutant> = mutants.iter().chain(unscored).collect();
    let suspects: Vec<Vec<u32>> = all.iter().map(|mutant| arena.suspects(mutant)).collect();
    let mut seats = vec![None; arena.suite.all().len()];
    for (seat, one) in accused.iter().enumerate() {
        one.group.tests.iter().for_each(|&test| seats[test as usize] = Some(seat));
    }
    for (at, tests) in suspects.iter().enumerate() {
        let reaching: FxHashSet<usize> =
            tests.iter().filter_map(|&test| seats[test as usize]).collect();
        for one in reaching {
            match endings.get(at).map(|ending| ending.verdict) {
                Some(MutantVerdict::Survived) => accused[one].passed += 1,
                Some(MutantVerdict::TimedOut | MutantVerdict::Crashed) => {}
                _ => accused[one].untried.push(at),
            }
        }
    }
    for one in &mut accused {
        // A cache that an earlier test filled hides the function from the survey.
        let called: Vec<&str> = body_calls(one.group).map(Expr::name).collect();
        let is_called =
            |at: &usize| called.contains(&arena.codebase.function(all[*at].function).name.as_str());
        let unseen: Vec<usize> = (mutants.len()..all.len())
            .filter(|&at| all[at].attack == Attack::DoNothing)
            .filter(is_called)
            .filter(|at| !one.untried.contains(at))
            .collect();
        one.untried.extend(unseen);
        one.untried.sort_by_key(|&at| {
            let is_blunt = all[at].attack == Attack::DoNothing;
            (!arena.acts_at_load(all[at]), is_called(&at), is_blunt, suspects[at].len())
        });
    }

    let mut count = 1;
    while accused.iter().any(|one| !one.untried.is_empty()) {
        let mut tests_by_mutant = BTreeMap::<usize, Vec<u32>>::new();
        for one in &mut accused {
            for at in one.untried.split_off(one.untried.len().saturating_sub(count)) {
                tests_by_mutant.entry(at).or_default().extend(&one.group.tests);
            }
        }
        let bout = |(at, tests): (usize, Vec<u32>)| Bout {
            mutant: all[at],
            tests,
            stop_at_failure: false,
        };
        let bouts: Vec<Bout> = tests_by_mutant.into_iter().map(bout).collect();
        for result in arena.fight_all(&bouts)? {
            let seat_of = |test: u32| seats[test as usize].expect("only the accused are run");
            for rows in result.tests.chunk_by(|one, other| seat_of(one.test) == seat_of(other.test))
            {
                let one = &mut accused[seat_of(rows[0].test)];
                one.is_cleared |= rows.iter().any(|seen| seen.is_catch());
                one.is_unsettled |= result.unloaded.as_ref().is_some_and(|other| !other.is_empty())
                    || rows.iter().any(|seen| {
                        seen.is_unreliable
                            || !matches!(seen.status, Status::Passed | Status::Errored)
                    });
                let has_passed = rows.iter().all(|seen| seen.status == Status::Passed);
                one.passed += usize::from(has_passed && result.unloaded.is_none());
            }
        }
        accused.iter_mut().filter(|one| one.is_cleared).for_each(|one| one.untried.clear());
        count *= 2;
    }
    let idle = accused.into_iter().filter(|one| !one.is_cleared).map(|one| Idle {
        is_doubtful: !asserts_only_constants(one.group)
            && (one.is_unsettled || looks_elsewhere(arena, &one)),
        group: one.group,
        passed: one.passed,
    });
    Ok(idle.collect())
}

fn body_calls<'a>(group: &Group<'a>) -> impl Iterator<Item = &'a Expr> {
    let calls = group.case.into_iter().flat_map(|case| &case.body().calls);
    calls.filter(|call| !call.origin.in_setup).map(|call| &call.expr)
}

fn asserts_only_constants(group: &Group) -> bool {
    let is_constant = |it: &Assertion| {
        it.claim.subject.is_constant()
            && (it.claim.expected.is_constant() || it.claim.expected.is(Kind::Absent))
    };
    group
        .case
        .map(TestCase::body)
        .is_some_and(|run| !run.assertions.is_empty() && run.assertions.iter().all(is_constant))
}

/// Whether it checks something real that comes from no function that was mutated.
fn looks_elsewhere(arena: &Arena, accused: &Accused) -> bool {
    let Some(case) = accused.group.case else { return true };
    let (run, tests) = (case.body(), &accused.group.tests);
    let is_outside = |expr: &Expr| {
        expr.any(&|part| {
            matches!(part.kind(), Kind::Import | Kind::Instance | Kind::Given)
                || (part.is(Kind::Name) && !expr.is_call())
        })
    };
    let is_mock = |expr: &Expr| run.mocks.iter().any(|mock| expr.contains(&mock.expr));
    let asserts_outside = run.assertions.iter().filter(|it| it.is_effective()).any(|it| {
        [&it.claim.subject, &it.claim.expected]
            .into_iter()
            .any(|side| is_outside(side) && !is_mock(side))
    });
    let runs = |call: &Expr| arena.runs_function(tests, call.name());
    let is_mocked =
        |call: &Expr| !run.mocks.is_empty() && !arena.codebase.named(call.name()).is_empty();
    let acts = body_calls(accused.group)
        .any(|call| if runs(call) { accused.passed > 0 } else { is_mocked(call) });
    // A command that must succeed needs no assertion.
    let runs_outside = run.assertions.is_empty()
        && body_calls(accused.group).any(|call| call.module().is_some() && !is_mock(call));
    (asserts_outside || runs_outside) && !acts
}
