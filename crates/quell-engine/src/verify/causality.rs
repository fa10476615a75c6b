//! Tests that still pass with their Act removed.
//!
//! An Act whose result or error is asserted on matters by construction. Any other is replaced by null.

use std::sync::LazyLock;

use heck::ToSnakeCase;
use quell_core::runner::{RunError, Status, Trial, TrialResult};
use quell_core::test_model::{Call, Expr, Kind, Run};
use quell_core::{Edit, FileText, Span, Value, apply_edits};
use quell_extract::Mutant;
use regex::Regex;

use super::arena::Arena;
use super::declared::Group;
use super::trials::{Bout, Sighting};

/// Calls that act through a framework.
const REQUESTS: &[&str] = &[
    "post",
    "put",
    "patch",
    "delete",
    "postJson",
    "putJson",
    "patchJson",
    "deleteJson",
    "artisan",
];
/// How a test says, in its code, name or comments, that not failing is what it checks.
static EXPECTS_NO_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let denials = "not|notto|wont|doesnt|no|without|never";
    let harms = "rais|throw|reject|crash|fail|break|error|exception|warn|performassertions";
    Regex::new(&format!("({denials})({harms})|nullcontext|addtoassertioncount"))
        .expect("the pattern is valid")
});
/// How many mutants are tried at a time in a test's defence.
const DEFENCE_BATCH: usize = 16;

pub(super) struct Uncaused<'a> {
    pub group: &'a Group<'a>,
    pub act: String,
    pub line: u32,
    /// It checks that its Act changes nothing: an assertion fails when the Act is wrong.
    pub guards_against_change: bool,
}

pub(super) fn check<'a>(
    arena: &Arena,
    groups: &[&'a Group<'a>],
    catchable: &[&Mutant],
) -> Result<Vec<Uncaused<'a>>, RunError> {
    let null = arena.codebase.language.print_value(&Value::Null);
    let mut uncaused = Vec::new();
    for neighbours in groups.chunk_by(|one, other| std::ptr::eq(one.file, other.file)) {
        let original = &neighbours[0].file.text;
        let acts: Vec<(&Group, Vec<&Call>)> =
            neighbours.iter().filter_map(|&group| Some((group, act_of(arena, group)?))).collect();
        let mut spans: Vec<Span> = acts
            .iter()
            .flat_map(|(_, calls)| calls)
            .map(|call| awaited(call, &original.text))
            .collect();
        spans.sort_unstable();
        spans.dedup_by(|later, earlier| later.overlaps(*earlier));
        if spans.is_empty() {
            continue;
        }
        let edits: Vec<Edit> = spans.into_iter().map(|span| Edit::new(span, &null)).collect();
        let actless = FileText::new(&original.path, apply_edits(&original.text, &edits));
        let trials: Vec<Trial> =
            acts.iter().map(|(group, _)| trial(arena, group, &actless, None)).collect();
        let results = arena.workers.with(|runner| runner.run(&trials))?;
        for ((group, calls), _) in acts.iter().zip(results).filter(|(_, result)| passes(result)) {
            let place = &calls[0].origin.place;
            uncaused.push(Uncaused {
                group,
                act: place
                    .span
                    .text(&original.text)
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" "),
                line: place.line,
                guards_against_change: needs_its_act(arena, group, &actless, catchable)?,
            });
        }
    }
    Ok(uncaused)
}

fn trial(arena: &Arena, group: &Group, actless: &FileText, mutant: Option<&Mutant>) -> Trial {
    Trial { candidate_file: Some(actless.clone()), ..arena.trial(&group.tests, mutant, true) }
}

fn passes(result: &TrialResult) -> bool {
    result.tests.iter().all(|test| test.status == Status::Passed)
}

/// The span of a call, with the `await` before it.
fn awaited(call: &Call, text: &str) -> Span {
    let span = call.origin.place.span;
    text[..span.start]
        .strip_suffix("await ")
        .map_or(span, |before| Span::new(before.len(), span.end))
}

/// The calls that make up a test's Act, where no assertion takes their result.
fn act_of<'a>(arena: &Arena, group: &Group<'a>) -> Option<Vec<&'a Call>> {
    let case = group.case?;
    let letters =
        group.file.code_of(case)?.replace(|it: char| !it.is_alphabetic(), "").to_lowercase();
    let run = case.body();
    let effective = || run.assertions.iter().filter(|it| it.is_effective());
    if (effective().next().is_none() && EXPECTS_NO_ERROR.is_match(&letters))
        || effective().any(|it| it.claim.is_about_error())
    {
        return None;
    }
    let is_production = |link: &Expr| {
        link.is_call()
            && (arena.runs_function(&group.tests, link.name())
                || (REQUESTS.contains(&link.name())
                    && link.arguments().first().is_some_and(|it| it.is(Kind::Text))))
    };
    let is_own = |call: &&Call| {
        let place = &call.origin.place;
        place.file == case.place.file
            && case.place.span.contains(place.span)
            && call.expr.spine().any(is_production)
    };
    // What follows the last assertion is cleaning up.
    let count = effective().map(|it| it.calls_before).max().unwrap_or(run.calls.len());
    let calls: Vec<&Call> = run.calls.iter().take(count).filter(is_own).collect();
    let (observed, unobserved): (Vec<&Call>, Vec<&Call>) =
        calls.into_iter().partition(|call| effective().any(|it| it.observes(call)));
    let unused: Vec<&Call> = unobserved.into_iter().filter(|call| !is_used(run, call)).collect();

    let title = format!("_{}_", case.name.to_snake_case());
    let is_in_title =
        |call: &Call| title.contains(&format!("_{}", call.expr.name().to_snake_case()));
    // An observed call that gives the test its name, or else takes an input, is the Act itself.
    let observed =
        || observed.iter().filter(|call| !call.expr.is(Kind::New) && !is_constructor(arena, call));
    if observed().any(|call| is_in_title(call) && !call.expr.arguments().is_empty()) {
        return None;
    }
    let act = unused.iter().rfind(|call| is_in_title(call)).or_else(|| {
        let is_act = |call: &&Call| is_in_title(call) || !call.expr.arguments().is_empty();
        unused.last().filter(|_| !observed().any(is_act))
    })?;
    Some(unused.iter().copied().filter(|call| call.expr.name() == act.expr.name()).collect())
}

fn is_constructor(arena: &Arena, call: &Call) -> bool {
    let named = arena.codebase.named(call.expr.name());
    named.iter().any(|&id| arena.codebase.function(id).name != call.expr.name())
}

/// Whether later code takes its result, or it holds assertions of its own.
fn is_used(run: &Run, call: &Call) -> bool {
    let (expr, place) = (&call.expr, &call.origin.place);
    run.calls.iter().any(|other| other.expr != *expr && other.expr.contains(expr))
        || run.writes.iter().any(|write| write.target.contains(expr) || write.value.contains(expr))
        || run.assertions.iter().any(|it| {
            (it.origin.place.file == place.file && place.span.contains(it.origin.place.span))
                || it.guards.iter().any(|guard| guard.condition.contains(expr))
        })
}

/// Whether some mutant fails an assertion of the test, and does so only through the Act.
fn needs_its_act(
    arena: &Arena,
    group: &Group,
    actless: &FileText,
    catchable: &[&Mutant],
) -> Result<bool, RunError> {
    if !group.case.is_some_and(|case| case.body().assertions.iter().any(|it| it.is_effective())) {
        return Ok(false);
    }
    let is_expectation = |seen: &Sighting| {
        let message = seen.message.to_lowercase();
        seen.is_catch() && (message.contains("assert") || message.contains("expect"))
    };
    let mut reached: Vec<(usize, &Mutant)> = catchable
        .iter()
        .map(|&mutant| (arena.suspects(mutant), mutant))
        .filter(|(suspects, _)| suspects.iter().any(|test| group.tests.contains(test)))
        .map(|(suspects, mutant)| (suspects.len(), mutant))
        .collect();
    reached.sort_by_key(|(suspects, _)| *suspects);
    for batch in reached.chunks(DEFENCE_BATCH) {
        let bout =
            |&(_, mutant)| Bout { mutant, tests: group.tests.clone(), stop_at_failure: true };
        let bouts: Vec<Bout> = batch.iter().map(bout).collect();
        let telling = bouts
            .iter()
            .zip(arena.fight_all(&bouts)?)
            .filter(|(_, result)| result.tests.iter().any(is_expectation));
        let trials: Vec<Trial> =
            telling.map(|(bout, _)| trial(arena, group, actless, Some(bout.mutant))).collect();
        if !trials.is_empty()
            && arena.workers.with(|runner| runner.run(&trials))?.iter().any(passes)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
