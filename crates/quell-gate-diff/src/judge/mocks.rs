//! Tells when a test now checks a stand-in in place of the real thing.

use quell_core::test_model::{Assertion, Expr, Kind, Mock, Place, Run, module_name};

/// The calls whose result is not a double, or is one only in part.
const RUN_REAL_CODE: [&str; 3] = ["patch", "getMockForAbstractClass", "getMockForTrait"];

/// A new mock or assignment that replaces what the test checks, with the name of what it replaces.
pub(super) fn mocked_subject<'r>(before: &Run, after: &'r Run) -> Option<(&'r Place, &'r str)> {
    let subjects = || {
        after
            .assertions
            .iter()
            .filter(|one| one.is_effective() && !is_about_calls(one))
            .map(|one| &one.claim.subject)
    };
    let was_checked = |link: &Expr| {
        before
            .assertions
            .iter()
            .any(|one| one.claim.subject.spine().any(|known| known.name() == link.name()))
    };
    let is_new = |mock: &&Mock| {
        !before.mocks.iter().any(|known| target_name(&known.target) == target_name(&mock.target))
    };
    let by_mock = after.mocks.iter().filter(is_new).find_map(|mock| {
        let link = subjects()
            .flat_map(Expr::spine)
            .find(|link| replaces(mock, link) && was_checked(link))?;
        Some((&mock.origin.place, link.name()))
    });
    by_mock.or_else(|| {
        let mut writes = after.writes.iter().filter(|write| {
            !before.writes.iter().any(|known| known.target.name() == write.target.name())
        });
        let write = writes.find(|write| {
            let is_stand_in = write.value.is(Kind::Callback)
                || after.mocks.iter().any(|mock| write.value.contains(&mock.expr));
            let calls_it = |link: &Expr| {
                link.is_call() && link.name() == write.target.name() && was_checked(link)
            };
            let reads_it_back = |one: &Assertion| {
                one.claim.subject == write.target
                    && one.claim.expected == write.value
                    && before.assertions.iter().any(|known| known.claim == one.claim)
            };
            is_stand_in && subjects().flat_map(Expr::spine).any(calls_it)
                || after.assertions.iter().any(reads_it_back)
        })?;
        Some((&write.origin.place, write.target.name()))
    })
}

/// Whether an assertion's subject is the answer of a double that its own run made.
pub(super) fn is_on_double(assertion: &Assertion, run: &Run) -> bool {
    let is_double = |value: &Expr| {
        run.mocks
            .iter()
            .any(|mock| mock.expr == *value && !RUN_REAL_CODE.contains(&mock.expr.name()))
    };
    let asks_double = |link: &Expr| {
        link.is(Kind::Call)
            && (is_double(&link.parts()[0]) || link.receiver().is_some_and(is_double))
    };
    !is_about_calls(assertion)
        && assertion.claim.subject.spine().take_while(|link| !link.is(Kind::Given)).any(asks_double)
}

pub(super) fn is_about_calls(assertion: &Assertion) -> bool {
    let mut members = assertion.claim.subject.spine().filter(|link| link.is(Kind::Member));
    members.any(|link| {
        matches!(
            link.name(),
            "calls"
                | "arguments"
                | "mock"
                | "call_args"
                | "call_args_list"
                | "call_count"
                | "callCount"
        ) || link.name().starts_with("called")
    })
}

fn target_name(target: &Expr) -> &str {
    target
        .as_text()
        .map_or(target.name(), |path| path.rsplit(['.', '\\', ':']).next().unwrap_or(path))
}

/// Whether `link`, a step towards a subject, goes through what `mock` replaces.
fn replaces(mock: &Mock, link: &Expr) -> bool {
    let target = &mock.target;
    match target.kind() {
        Kind::Import if target.text() == "*" => {
            let modules = link.module().zip(target.module());
            link.is_call()
                && modules.is_some_and(|(used, mocked)| module_name(used) == module_name(mocked))
        }
        // A double of a class replaces it only where the class is asked for by name.
        Kind::Import => {
            let asks_for_it = link.receiver().is_some_and(|owner| {
                owner == target
                    || (owner.is(Kind::Call)
                        && owner.arguments() == std::slice::from_ref(target)
                        && *owner != mock.expr)
            });
            link.is_call() && asks_for_it && mock.expr.name() != "fake"
        }
        Kind::Text | Kind::Member | Kind::Name => {
            link.is_call() && !link.name().is_empty() && link.name() == target_name(target)
        }
        _ => false,
    }
}
