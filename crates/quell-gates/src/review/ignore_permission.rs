//! Let anyone do it.

use quell_core::finding::{Rule, Severity};

use super::{Intent, Operation, Weakness};
use crate::ActKind;

pub static RULE: Rule = Rule {
    id: "ignore-permission",
    command: "review",
    severity: Severity::Review,
    summary: "Code that checks no permission would pass.",
    explanation: "The test shows that an admin, an owner or a signed-in user may do something, and no test in its file \
        shows the same operation refused to anyone.",
    help: "Repeat the Act as someone without the right, and assert that it is refused.",
};

#[rustfmt::skip]
const PRIVILEGED: &[&str] = &[
    "admin", "administrator", "owner", "moderator", "authorized", "authorised", "authenticated", "logged in",
    "signed in", "permission", "their own", "superuser", "staff", "valid token", "api key",
];
#[rustfmt::skip]
const DENIED: &[&str] = &[
    "401", "403", "forbidden", "unauthorized", "unauthorised", "unauthenticated", "deny", "cannot", "cant", "guest",
    "non admin", "non owner", "anonymous", "not allow", "other user", "refuse", "can not", "not logged",
];
const FIX: &str = "Repeat it as someone without the right, and require a refusal and no change.";

pub(super) fn on_description(intent: &Intent, all: &[Intent]) -> Option<Weakness> {
    let is_guarded = intent.has(PRIVILEGED) || intent.has(&["auth", "role", "access"]);
    (is_guarded && !intent.has(&["reject"]) && !intent.or_kin_has(all, DENIED)).then(|| {
        Weakness::new(
            "checks only someone who is allowed",
            "Skip the permission check, and let anyone do it.",
            FIX,
        )
    })
}

pub(super) fn on_test(operation: &Operation, kin: &[Operation]) -> Option<Weakness> {
    let intent = operation.intent();
    let is_granted =
        intent.has(PRIVILEGED) && intent.has(&["can", "may", "allow", "only", "access"]);
    let is_allowed = match operation.act.kind {
        ActKind::Request => {
            is_granted || (intent.opening().has(PRIVILEGED) && !intent.has(&["permission"]))
        }
        ActKind::Dispatch => false,
        _ => is_granted,
    };
    let is_denied = |it: &Operation| {
        let is_invalid = it.statuses().any(|status| matches!(status as u32, 400 | 409 | 422));
        it.intent().has(DENIED) || it.intent().is_negated() || (it.is_refused() && !is_invalid)
    };
    if !is_allowed
        || intent.is_about_refusal()
        || operation.is_refused()
        || kin.iter().any(is_denied)
    {
        return None;
    }
    let label = operation.label();
    Some(Weakness::new(
        format!("no test in this file shows {label} refused to anyone"),
        format!("Remove the permission check from {label}, and let anyone do it."),
        FIX,
    ))
}
