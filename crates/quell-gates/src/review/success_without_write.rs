//! Report success, and store nothing.

use quell_core::finding::{Rule, Severity};

use super::{Intent, Operation, Weakness};
use crate::ActKind;

pub static RULE: Rule = Rule {
    id: "success-without-write",
    command: "review",
    severity: Severity::Review,
    summary: "Code that reports success without writing anything would pass.",
    explanation: "The test makes a write and trusts the answer. Nothing in its file reads the data back, queries the \
        database or checks what a mocked store received.",
    help: "Read the data back by another route, and compare it with what was sent.",
};

#[rustfmt::skip]
const WRITES: &[&str] = &[
    "create", "save", "store", "persist", "persistence", "insert", "update", "delete", "remove", "register",
    "upload", "write", "record", "edit", "rename", "submit", "add to", "add a", "add an", "add new", "add item",
    "sign up", "signup", "upsert", "archive", "cancel",
];
#[rustfmt::skip]
const READS_BACK: &[&str] = &[
    "read back", "read it back", "read them back", "retrieve", "retrievable", "round trip", "roundtrip", "then get",
    "and get", "then fetch", "and fetch", "be fetch", "then read", "and read", "be read", "findable", "be found",
    "then find", "appear in", "show up", "reload", "survive", "no longer", "afterwards", "subsequent", "later get",
];

pub(super) fn on_description(intent: &Intent, all: &[Intent]) -> Option<Weakness> {
    let writes = intent.method().map_or_else(|| intent.has(WRITES), |method| method != "GET");
    (writes && !intent.is_about_refusal() && !intent.or_kin_has(all, READS_BACK)).then(|| {
        Weakness::new(
            "trusts the answer, and nothing confirms the write",
            "Report success without writing anything.",
            "After the write, read the data back by another route and compare it with what was sent.",
        )
    })
}

pub(super) fn on_test(write: &Operation, kin: &[Operation]) -> Option<Weakness> {
    let confirms = |it: &Operation| {
        !it.is_refused()
            && (it.has_effect_checked() || it.is_checked_out_of_sight() || it.is_relied_on())
    };
    if !write.stores()
        || write.is_refused()
        || write.intent().is_about_refusal()
        || kin.iter().any(confirms)
    {
        return None;
    }
    // A component renders again after its action, from what is then stored.
    if write.act.kind == ActKind::Component
        && write.data_checks().any(|check| check.claim.subject.name() == "content")
    {
        return None;
    }
    let (label, words) = (write.label(), write.own_words());
    let fix = match words.has(&["delete", "remove", "destroy"]) {
        true => "Look the data up afterwards, and assert that it is gone.",
        false => {
            "Read the data back, by a request or from the database, and compare it with what was sent."
        }
    };
    Some(Weakness::new(
        format!("trusts the answer of {label}, and nothing confirms the write"),
        format!("Make {label} report success without writing anything."),
        fix,
    ))
}
