//! The rules of `verify` and `gate --prove`. A survivor of one of review's attacks has review's rule.

use quell_core::finding::{Rule, Severity};
use quell_extract::Attack;
use quell_gates::review;

pub static VERIFY_RULES: &[&Rule] = &[
    &PROOF_LOST,
    &CATCHES_NOTHING,
    &FAILS_CAUSALITY,
    &ONLY_NO_CHANGE,
    &TEST_UNPROVEN,
    &VIOLATION_SURVIVED,
    &MUTANT_SURVIVED,
];

pub(super) fn of(attack: Attack) -> &'static Rule {
    match attack {
        Attack::Violation => &VIOLATION_SURVIVED,
        Attack::SuccessWithoutWrite => &review::success_without_write::RULE,
        Attack::DropSideEffect => &review::drop_side_effect::RULE,
        Attack::IgnorePermission => &review::ignore_permission::RULE,
        Attack::IgnoreFilter => &review::ignore_filter::RULE,
        Attack::IgnoreOrder => &review::ignore_order::RULE,
        Attack::RejectEverything => &review::reject_everything::RULE,
        Attack::AlwaysEmpty => &review::always_empty::RULE,
        Attack::DummyData => &review::dummy_data::RULE,
        Attack::Mutation | Attack::DoNothing => &MUTANT_SURVIVED,
    }
}

pub(super) static PROOF_LOST: Rule = Rule {
    id: "proof-lost",
    command: "gate",
    severity: Severity::Error,
    summary: "Wrong code that the base's version of a test caught now passes the whole suite.",
    explanation: "Only `--prove` reports this. The base's version of each changed test is run on the new code. \
        Where it passes there and fails on a mutant, the new suite is run against that mutant too.",
    help: "Restore the check, or add one that fails on the code shown. If it should go, put \
        `quell-allow-weaken: REASON` in the test.",
};

pub(super) static CATCHES_NOTHING: Rule = Rule {
    id: "catches-nothing",
    command: "verify",
    severity: Severity::Error,
    summary: "A test passes however wrong the code is.",
    explanation: "It was run against every mutant that it reaches, including those that other tests catch first, \
        and failed on none. The rows of a table count as one test.",
    help: "Call the real code, and assert an exact result, error or change of state.",
};

pub(super) static FAILS_CAUSALITY: Rule = Rule {
    id: "fails-causality",
    command: "verify",
    severity: Severity::Error,
    summary: "A test still passes with its Act removed.",
    explanation: "The call under test was replaced by null, in memory, and the test passed. What it asserts \
        was true before the Act, or it asserts nothing. An explicit does-not-throw check is exempt.",
    help: "Assert something that only the Act makes true. If not failing is the point, say so with your \
        runner's does-not-throw check.",
};

pub(super) static ONLY_NO_CHANGE: Rule = Rule {
    id: "only-no-change",
    command: "verify",
    severity: Severity::Review,
    summary: "A test shows only that its Act changes nothing.",
    explanation: "It passes with its Act removed, but an assertion of it does fail when the Act's code is wrong.",
    help: "That is right for a test of something that must not happen. Otherwise assert what the Act changes.",
};

pub(super) static TEST_UNPROVEN: Rule = Rule {
    id: "test-unproven",
    command: "verify",
    severity: Severity::Review,
    summary: "A test caught no mutant, and Quell cannot tell whether it could.",
    explanation: "It checks something that mutants do not change, such as a constant, a class hierarchy, a file \
        or another process; or its trials hung, crashed or were unreliable.",
    help: "Check by hand that it can fail.",
};

static VIOLATION_SURVIVED: Rule = Rule {
    id: "violation-survived",
    command: "verify",
    severity: Severity::Review,
    summary: "A constraint was broken, and the tests passed.",
    explanation: "A guard was removed, a bound was moved by one, or a rule of a schema was dropped.",
    help: "Test the rule from both sides. `quell find --fix` may write those tests.",
};

static MUTANT_SURVIVED: Rule = Rule {
    id: "mutant-survived",
    command: "verify",
    severity: Severity::Review,
    summary: "An operator, a condition, a literal or a statement was changed, and the tests passed.",
    explanation: "Some such mutants behave just as the real code does, and no test can catch those.",
    help: "Assert a result that depends on the changed code.",
};
