//! Gate 3, mock discipline: a fake is there to be asserted on.

use quell_core::finding::{Finding, Rule, Severity};

use super::Trial;

pub static RULE: Rule = Rule {
    id: "FAKE_WITHOUT_ASSERT",
    command: "audit",
    severity: Severity::Review,
    summary: "A facade is faked, and nothing is asserted about it.",
    explanation: "The fake swallows the jobs, events or mail, so the test passes whether or not they are sent. The \
        test is still admitted. A fake in a set-up hook, and `Http::fake` or `Process::fake` with canned answers, \
        are not reported.",
    help: "Assert what the fake received, such as `Event::assertDispatched(...)`, or remove it.",
};

pub(super) fn check(trial: &Trial) -> Vec<Finding> {
    let finding = |fake: crate::anatomy::Double| {
        let message = format!("`{}::fake()` has no matching assertion", fake.target.text());
        trial.finding(&RULE, message, [&fake.origin])
    };
    trial.runs[0].unasserted_fakes().into_iter().map(finding).collect()
}
