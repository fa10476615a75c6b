//! Do the main job, and skip the mail, event or log.

use quell_core::finding::{Rule, Severity};

use super::{Intent, Operation, Weakness};
use crate::anatomy::Angle;

pub static RULE: Rule = Rule {
    id: "drop-side-effect",
    command: "review",
    severity: Severity::Review,
    summary: "Code that drops the side effect would pass.",
    explanation: "The test is named for a mail, notification, event, job or log entry, or fakes the facade that would carry \
        one, and no test of the same operation in its file looks for it.",
    help: "Capture the effect with a fake or a mock, and assert on it.",
};

const SENDING: [&str; 7] = ["send", "sent", "publish", "fire", "trigger", "queue", "write"];
#[rustfmt::skip]
const MESSAGES: &[&str] = &[
    "email", "mail", "notification", "sms", "webhook", "invite", "invitation", "receipt", "alert", "reminder",
    "confirmation", "event", "job", "audit", "log",
];
const EFFECTS: [&str; 7] =
    ["notify", "dispatch", "enqueue", "emit", "broadcast", "side effect", "invalidate"];
const OBSERVED: [&str; 6] =
    ["outbox", "inbox", "receive", "exactly one", "exactly once", "capture"];
const FIX: &str = "Capture the effect with a fake or a mock, and require it once, with its recipient and content.";

fn promises_effect(intent: &Intent) -> bool {
    let has_effect = intent.has(&EFFECTS)
        || (intent.has(&SENDING) && intent.has(MESSAGES))
        || intent.has(&["email the", "log the", "log a", "log an"]);
    has_effect && !intent.is_negated() && !intent.is_about_refusal()
}

pub(super) fn on_description(intent: &Intent, all: &[Intent]) -> Option<Weakness> {
    (promises_effect(intent) && !intent.or_kin_has(all, &OBSERVED)).then(|| {
        Weakness::new(
            "does not say how the side effect is seen",
            "Give the right answer, and drop the side effect.",
            FIX,
        )
    })
}

pub(super) fn on_test(operation: &Operation, kin: &[Operation]) -> Option<Weakness> {
    let fakes = operation.specimen.anatomy.unasserted_fakes();
    let hides_effect = !operation.is_refused()
        && !operation.intent().is_negated()
        && fakes.iter().any(|it| {
            matches!(it.target.text(), "Mail" | "Notification" | "Queue" | "Bus" | "Event")
        });
    let sees_effect = |it: &Operation| {
        it.is_checked_out_of_sight()
            || it.observations().any(|(angle, check)| {
                let words = Intent::new(&check.text);
                let is_absence = words.has(&["nothing", "not"]);
                let names_effect = words.has(&EFFECTS)
                    || words.has(&OBSERVED)
                    || (words.has(&MESSAGES[2..]) || words.has(&["sent", "message"]))
                        && !matches!(angle, Angle::Response | Angle::ReturnValue);
                (matches!(angle, Angle::SideEffect | Angle::Interaction | Angle::State)
                    && !(angle == Angle::SideEffect && is_absence))
                    || names_effect && !is_absence
            })
    };
    if !(promises_effect(operation.intent()) || hides_effect)
        || operation.is_refused()
        || kin.iter().any(sees_effect)
    {
        return None;
    }
    let label = operation.label();
    Some(Weakness::new(
        format!("no test in this file looks for the side effect of {label}"),
        format!("Make {label} give the right answer and drop the side effect."),
        FIX,
    ))
}
