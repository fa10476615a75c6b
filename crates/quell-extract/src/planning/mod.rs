//! From witnesses to test plans.

mod examination;
mod expectation;
mod obstacles;
mod promises;

use quell_core::constraint::{Reason, ReasonCode};
use quell_core::observation::{Ending, Raised};
use quell_core::plan::{Expectation, TestPlan};
use quell_core::runner::RunError;
use quell_core::source::Access;
use quell_core::watch::Hit;

use crate::constraints::{from_message, raise_at, removal_of, words};
use crate::search::{Aim, Certainty, Explorer, Prober, raised, script_of};
use crate::target::Goal;
use crate::{Answer, Breakage, Codebase};
use examination::{Examined, examine_all};

pub(crate) fn answers(explorer: &Explorer, prober: &mut Prober) -> Result<Vec<Answer>, RunError> {
    let examined = examine_all(explorer, prober)?;
    let mut answers = Vec::new();
    for (aim, examined) in explorer.aims.iter().zip(examined) {
        answers.push(answer(explorer, aim, &examined, prober)?);
    }
    // One test at the edge also shows that the guard is there.
    for (index, aim) in explorer
        .aims
        .iter()
        .enumerate()
        .filter(|(_, aim)| matches!(aim.check.goal, Goal::Raise(_) | Goal::Input(_)))
    {
        let is_its_edge =
            |other: &Aim| std::ptr::eq(other.target, aim.target) && !other.check.is_accepting;
        let mut edges = (index + 1..answers.len())
            .filter(|&other| !aim.check.is_accepting && is_its_edge(&explorer.aims[other]));
        if let Some(plan) = edges.find_map(|edge| answers[edge].plans.first().cloned()) {
            answers[index].plans.retain(|own| own.script != plan.script);
            answers[index].plans.insert(0, plan);
            answers[index].reason = None;
        }
    }
    tell_names_apart(&mut answers);
    Ok(answers)
}

/// Tests that would share a name take theirs from their messages, where those differ.
fn tell_names_apart(answers: &mut [Answer]) {
    let firsts: Vec<TestPlan> =
        answers.iter().filter_map(|answer| answer.plans.first().cloned()).collect();
    for plan in answers.iter_mut().flat_map(|answer| &mut answer.plans) {
        let clashes = |other: &TestPlan| {
            (&other.subject, &other.behaviour) == (&plan.subject, &plan.behaviour)
                && other.expectation != plan.expectation
        };
        if let (true, Expectation::Raises { message: Some(message), .. }) =
            (firsts.iter().any(clashes), &plan.expectation)
        {
            plan.behaviour = from_message(message).unwrap_or_else(|| plan.behaviour.clone());
        }
    }
}

fn answer(
    explorer: &Explorer,
    aim: &Aim,
    examined: &[Examined],
    prober: &mut Prober,
) -> Result<Answer, RunError> {
    let codebase = prober.codebase;
    let best = aim
        .contradiction
        .as_ref()
        .map(|(call, _)| call)
        .or(aim.witnesses.first().map(|best| &best.call));
    let best =
        best.or(aim.nearest.as_ref().map(|(_, call)| call)).map(|call| call.to_value(codebase));
    let mut answer = Answer {
        breakage: aim.check.breakage.clone(),
        best_call: best.clone().map(script_of),
        ..Answer::default()
    };
    let contradiction = match (&aim.contradiction, &aim.check.goal) {
        (Some((_, what)), _) => {
            best.map(|call| format!("{} {what}", codebase.language.print_value(&call)))
        }
        (None, Goal::Returns(promise)) => promises::contradiction(codebase, promise, examined),
        _ => None,
    };
    if let Some(contradiction) = contradiction {
        answer.reason = Some(Reason::new(ReasonCode::ContradictsDocs, contradiction));
        return Ok(answer);
    }
    if let (None, Some(error)) =
        (&answer.breakage, examined.first().and_then(|first| raised(&first.observation)))
    {
        answer.breakage = breakage_of_promise(codebase, aim, error);
    }

    let doubtful: Vec<&Examined> =
        examined.iter().filter(|witness| witness.certainty != Certainty::Sure).collect();
    let violated = match &answer.breakage {
        Some(breakage) if !breakage.triggers.is_empty() && doubtful.len() == examined.len() => {
            let probes: Vec<_> =
                doubtful.iter().map(|witness| prober.probe_of(&witness.script, 0)).collect();
            prober.examine(&probes, Some(&codebase.violation([breakage], false)))?
        }
        _ => Vec::new(),
    };
    for (position, witness) in examined.iter().enumerate().filter(|_| answer.breakage.is_some()) {
        let expectation = match &aim.check.goal {
            Goal::Returns(promise) => promises::expectation(promise, witness),
            _ => expectation::of(
                codebase,
                aim,
                witness,
                violated.get(position).map(|observation| &observation.ending),
            ),
        };
        answer
            .plans
            .extend(expectation.map(|expectation| plan(codebase, aim, witness, expectation)));
    }
    if answer.plans.is_empty() {
        answer.reason = Some(obstacles::reason(explorer, aim, examined.len()));
    }
    Ok(answer)
}

fn plan(codebase: &Codebase, aim: &Aim, witness: &Examined, expectation: Expectation) -> TestPlan {
    let called = codebase.function(witness.entry.function);
    let class = witness.entry.class.map(|class| &codebase.class(class).symbol.name);
    let subject = match (class, &called.access) {
        (Some(class), Access::Constructor | Access::Invoke) => class.clone(),
        (Some(class), Access::Path(_) | Access::Method | Access::Getter | Access::Setter) => {
            format!("{class}.{}", called.name)
        }
        _ => codebase.display_name(witness.entry.function),
    };
    // A message that is built elsewhere names the test better than the error's class does.
    let by_message = match &expectation {
        Expectation::Raises { message: Some(message), .. }
            if aim.check.behaviour.ends_with(" error")
                || aim.check.behaviour.ends_with(" exception") =>
        {
            from_message(message)
        }
        _ => None,
    };
    let by_class = match (&aim.check.goal, &expectation) {
        (Goal::Error(_), Expectation::Raises { error, .. }) => {
            Some(format!("raises {}", words(&error.name)))
        }
        _ => None,
    };
    let mut behaviour = by_message.or(by_class).unwrap_or_else(|| aim.check.behaviour.clone());
    // The error is caught on its way out, and the test sees only what is returned instead.
    if let (Goal::Raise(_), Expectation::Holds(_)) = (&aim.check.goal, &expectation) {
        behaviour =
            format!("handles {}", behaviour.split_once(' ').map_or("error", |(_, what)| what));
    }
    let note = match (&aim.check.goal, &expectation) {
        (Goal::Differs(_), _) => {
            Some("Pins present behaviour, which no document promises: a mutant survived here.")
        }
        (_, Expectation::Raises { .. }) if aim.check.is_accepting => {
            Some("The value is within the bound: the error comes from a later check.")
        }
        _ => None,
    };
    TestPlan {
        subject,
        behaviour,
        notes: note.map(str::to_owned).into_iter().collect(),
        script: witness.script.clone(),
        expectation,
    }
}

/// Breaks whatever was seen to keep a promise of the docs: a guard, or else an error that passes through.
fn breakage_of_promise(codebase: &Codebase, aim: &Aim, error: &Raised) -> Option<Breakage> {
    let id = aim.target.function;
    let entered: Hit = codebase.entry_hit(id)?;
    let guard = error.origin.and_then(|mark| {
        raise_at(codebase, mark).map(|(file, raise)| removal_of(file, raise, mark))
    });
    if let Some(mut removal) = guard {
        removal.triggers.push(entered);
        return Some(removal);
    }
    let edits = codebase.language.swallow(
        &codebase.files[id.file].text.text,
        codebase.function(id),
        &error.class.name,
    )?;
    Some(Breakage::new(id.file, edits, format!("{} is swallowed", error.class.name), vec![entered]))
}

fn is_same_kind(one: &Ending, other: &Ending) -> bool {
    match (one, other) {
        (Ending::Raised(one), Ending::Raised(other)) => {
            one.class == other.class && one.origin == other.origin
        }
        (Ending::Returned(one), Ending::Returned(other)) => one.class == other.class,
        _ => false,
    }
}
