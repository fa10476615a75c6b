//! The way of one file's constraints: existing tests first, then a search, then the gates.

use std::collections::VecDeque;

use quell_core::constraint::{ConstraintKind, Outcome, Reason, ReasonCode};
use quell_core::gate::{FAILS_ON_VIOLATED, GateResult, Verdict};
use quell_core::plan::{Script, TestPlan};
use quell_core::runner::{RunError, Runner, TestId};
use quell_extract::{Breakage, Check, Search, Target};

use super::Job;
use super::authored::Authors;
use super::candidates::{Candidate, Examiner};
use super::package::Grounds;
use super::verdicts::{Decided, FileVerdicts, evidence, unjudged};
use crate::suite::Hunt;

/// One check on its way.
struct Case<'a> {
    target: &'a Target,
    check: &'a Check,
    breakage: Option<Breakage>,
    standing: Standing,
    untried: VecDeque<TestPlan>,
    tried: Vec<TestPlan>,
    gates: Vec<GateResult>,
    best_call: Option<Script>,
}

enum Standing {
    Open(Option<Reason>),
    Caught(TestId),
    /// By the plan at this position.
    Proven(usize),
}

impl Case<'_> {
    fn is_open(&self) -> bool {
        matches!(self.standing, Standing::Open(_))
    }

    fn reason(&self) -> Option<&Reason> {
        if let Standing::Open(reason) = &self.standing { reason.as_ref() } else { None }
    }
}

pub(super) fn judge(
    grounds: &Grounds,
    job: &Job,
    runner: &mut dyn Runner,
) -> Result<FileVerdicts, RunError> {
    let (custom, read): (Vec<&Target>, Vec<&Target>) =
        job.targets.iter().partition(|target| target.constraint.kind == ConstraintKind::Custom);
    let checks =
        read.into_iter().flat_map(|target| target.checks.iter().map(move |check| (target, check)));
    let mut cases: Vec<Case> = checks
        .map(|(target, check)| {
            let breakage = check.breakage.clone();
            let (untried, tried, gates) = (VecDeque::new(), Vec::new(), Vec::new());
            Case {
                target,
                check,
                breakage,
                standing: Standing::Open(None),
                untried,
                tried,
                gates,
                best_call: None,
            }
        })
        .collect();
    let suspects = grounds.suspects_at_load(job, runner)?;
    try_existing_tests(grounds, cases.iter_mut().collect(), &suspects, runner)?;
    let needs_search =
        |case: &&mut Case| case.is_open() && (job.supplied.is_none() || case.breakage.is_none());
    search(grounds, job, cases.iter_mut().filter(needs_search).collect(), false, runner)?;
    // A promise of the docs has a violation only now. One that a guard of its own function keeps is that guard.
    let guards: Vec<_> = cases
        .iter()
        .filter_map(|case| {
            Some((case.target.function, case.check.breakage.as_ref()?.edits.clone()))
        })
        .collect();
    cases.retain(|case| {
        let is_a_guard = case.check.breakage.is_none()
            && case.breakage.as_ref().is_some_and(|breakage| {
                guards.contains(&(case.target.function, breakage.edits.clone()))
            });
        case.reason().is_some_and(|reason| reason.code == ReasonCode::ContradictsDocs)
            || !(is_a_guard || case.target.is_restatement)
    });
    try_existing_tests(
        grounds,
        cases.iter_mut().filter(|case| case.check.breakage.is_none()).collect(),
        &suspects,
        runner,
    )?;

    let mut plans = Vec::new();
    let examiner = Examiner::new(grounds, job);
    let attempts = if job.supplied.is_some() {
        0
    } else {
        grounds.project.settings().max_verification_attempts
    };
    let mut was_wary = vec![false; cases.len()];
    for attempt in 1..=attempts {
        let proved_nothing = |case: &Case| {
            case.gates.last().is_some_and(|last| {
                last.gate == FAILS_ON_VIOLATED && matches!(last.verdict, Verdict::Fail(_))
            })
        };
        let doubtful = cases.iter_mut().zip(&mut was_wary).filter(|(case, was_wary)| {
            !**was_wary
                && proved_nothing(case)
                && case.check.breakage.is_some()
                && (attempt == attempts || case.untried.is_empty())
        });
        let doubtful = doubtful.map(|(case, was_wary)| {
            *was_wary = true;
            case
        });
        search(grounds, job, doubtful.collect(), true, runner)?;
        try_candidates(&examiner, &mut cases, &mut plans, runner)?;
    }
    let mut authors = Authors::new(&examiner);
    let mut constraints = Vec::new();
    for cases in cases.chunk_by(|one, other| std::ptr::eq(one.target, other.target)) {
        let mut decided = decide(grounds, cases);
        let breakages = cases.iter().filter_map(|case| case.breakage.clone()).collect();
        authors.improve(cases[0].target, breakages, &mut decided, runner)?;
        constraints.push(decided);
    }
    for target in custom {
        constraints.push(authors.judge_custom(target, runner)?);
    }
    Ok(FileVerdicts { constraints, plans })
}

fn try_existing_tests(
    grounds: &Grounds,
    mut cases: Vec<&mut Case>,
    suspects_at_load: &[u32],
    runner: &mut dyn Runner,
) -> Result<(), RunError> {
    cases.retain(|case| case.breakage.is_some());
    let hunt_for = |breakage: Breakage| {
        let suspects = if breakage.triggers.is_empty() {
            suspects_at_load.to_vec()
        } else {
            grounds.suite.hitting(&breakage.triggers)
        };
        Hunt::new(breakage, suspects)
    };
    let mut hunts: Vec<Hunt> =
        cases.iter().filter_map(|case| case.breakage.clone()).map(hunt_for).collect();
    grounds.suite.hunt(grounds.codebase, &mut hunts, runner)?;
    for (case, hunt) in cases.into_iter().zip(hunts) {
        if let Some(test) = hunt.caught_by {
            (case.standing, case.breakage) = (Standing::Caught(test), Some(hunt.breakage));
        }
    }
    Ok(())
}

fn search(
    grounds: &Grounds,
    job: &Job,
    cases: Vec<&mut Case>,
    is_wary: bool,
    runner: &mut dyn Runner,
) -> Result<(), RunError> {
    if cases.is_empty() {
        return Ok(());
    }
    let search = Search {
        codebase: grounds.codebase,
        samples: &grounds.samples,
        file: job.file,
        test_file: &job.test_file,
        is_wary,
    };
    let answers = search
        .run(&cases.iter().map(|case| (case.target, case.check)).collect::<Vec<_>>(), runner)?;
    for (case, answer) in cases.into_iter().zip(answers) {
        let fresh = answer.plans.into_iter().filter(|plan| !case.tried.contains(plan));
        case.untried = fresh.chain(case.untried.drain(..)).collect();
        if !is_wary {
            (case.standing, case.breakage, case.best_call) =
                (Standing::Open(answer.reason), answer.breakage, answer.best_call);
        }
    }
    Ok(())
}

/// Takes the next plan of each open case through the gates. Cases with the same plan share one test.
fn try_candidates(
    examiner: &Examiner,
    cases: &mut [Case],
    plans: &mut Vec<TestPlan>,
    runner: &mut dyn Runner,
) -> Result<(), RunError> {
    let is_same_test = |one: &TestPlan, other: &TestPlan| {
        one.script == other.script && one.expectation == other.expectation
    };
    let mut candidates: Vec<Candidate> = Vec::new();
    let mut seats = Vec::new();
    for (position, case) in cases.iter_mut().enumerate().filter(|(_, case)| case.is_open()) {
        let (Some(plan), Some(breakage)) = (case.untried.pop_front(), case.breakage.clone()) else {
            continue;
        };
        case.tried.push(plan.clone());
        let candidate = candidates
            .iter()
            .position(|known| is_same_test(&known.plan, &plan))
            .unwrap_or_else(|| {
                candidates.push(Candidate::new(plan));
                candidates.len() - 1
            });
        seats.push((position, candidate, candidates[candidate].add(breakage, &case.target.limits)));
    }
    examiner.examine(&mut candidates, runner)?;
    for (position, candidate, seat) in seats {
        let (case, candidate) = (&mut cases[position], &candidates[candidate]);
        (case.gates, case.breakage) =
            (candidate.gates_for(seat), Some(candidate.breakage(seat).clone()));
        case.best_call = Some(candidate.plan.script.clone());
        case.standing = match (
            candidate.effect.as_ref(),
            case.gates.iter().find(|result| !result.verdict.is_pass()),
        ) {
            (Some(effect), _) => {
                case.untried.clear();
                let message = format!(
                    "a test of it would attempt an effect ({effect}) on the day the guard breaks; write one with that effect faked"
                );
                Standing::Open(Some(Reason::new(ReasonCode::SideEffect, message)))
            }
            (None, Some(GateResult { gate, verdict })) => {
                let code = if matches!(verdict, Verdict::Fail(_)) {
                    ReasonCode::GateFailed
                } else {
                    ReasonCode::Inconclusive
                };
                Standing::Open(Some(Reason::new(code, format!("{gate}: {}", verdict.evidence()))))
            }
            (None, None) => Standing::Proven(
                plans.iter().position(|known| is_same_test(known, &candidate.plan)).unwrap_or_else(
                    || {
                        plans.push(candidate.plan.clone());
                        plans.len() - 1
                    },
                ),
            ),
        };
    }
    Ok(())
}

/// A constraint's outcome, from the cases of all its checks.
fn decide(grounds: &Grounds, cases: &[Case]) -> Decided {
    let open = cases.iter().find(|case| case.is_open());
    let reason = open.map(|case| {
        let reason = case.reason().cloned().unwrap_or_else(|| {
            Reason::new(ReasonCode::NoWitness, "no call was found that shows it")
        });
        match &case.breakage {
            Some(breakage)
                if !cases[0].is_open() && reason.code.outcome() == Outcome::Scaffolded =>
            {
                Reason::new(
                    ReasonCode::OneSidePinned,
                    format!("no test notices when {}: {}", breakage.summary, reason.message),
                )
            }
            _ => reason,
        }
    });
    let mut decided = Decided {
        judged: unjudged(cases[0].target, reason),
        proofs: Vec::new(),
        best_call: open.and_then(|case| case.best_call.clone()),
    };
    let judged = &mut decided.judged;
    for case in cases {
        let caught_by =
            if let Standing::Caught(test) = &case.standing { Some(test.clone()) } else { None };
        if let Standing::Proven(plan) = case.standing {
            decided.proofs.push((judged.evidence.len(), plan));
        }
        judged.evidence.extend(
            case.breakage.as_ref().map(|breakage| evidence(grounds.codebase, breakage, caught_by)),
        );
    }
    let telling = open.or(cases.iter().find(|case| matches!(case.standing, Standing::Proven(_))));
    match telling {
        Some(case) => {
            judged.gates = case.gates.clone();
            judged.outcome = if open.is_none() { Outcome::Proven } else { judged.outcome };
        }
        None => decided.cover(),
    }
    decided
}
