//! The calls that declare tests, suites and hooks.

use quell_core::test_model::{Declaration, Expr, Kind, Mark, Role, StopKind};

const RUNNERS: [&str; 10] = [
    "vitest",
    "@jest/globals",
    "node:test",
    "mocha",
    "@playwright/test",
    "bun:test",
    "tap",
    "ava",
    "tape",
    "test",
];

pub(super) fn declaration(call: &Expr) -> Option<Declaration> {
    let callee = call.parts().first().filter(|_| call.is(Kind::Call))?;
    let arguments = call.arguments();
    let has_function =
        |one: &Expr| one.is(Kind::Closure) || one.arguments().iter().any(Expr::is_function);
    let body = arguments.iter().rfind(|one| has_function(one));
    let is_titled =
        arguments.first().is_some_and(|first| matches!(first.kind(), Kind::Text | Kind::Template));
    if body.is_none() && !is_titled {
        return None;
    }
    let (role, mut marks) = declarer(callee)?;
    if let Role::Before | Role::After = role {
        return Some(Declaration { role, name: None, body: body.cloned(), marks });
    }
    // `test.skip(({ browserName }) => ..)` is Playwright's conditional skip.
    if arguments.first().is_some_and(Expr::is_function) && !marks.is_empty() {
        return None;
    }
    let body = body.or(arguments.get(1).filter(|other| {
        matches!(other.kind(), Kind::Import | Kind::Call | Kind::Member | Kind::Name)
    }));
    if body.is_none() {
        // `t.skip("why")` is about the running test.
        if callee.root().name() == "t" {
            return None;
        }
        marks.push(Mark::Stop(StopKind::Todo, None));
    }
    for (key, value) in arguments.iter().flat_map(Expr::entries) {
        match key.text() {
            "only" if value.truth() != Some(false) => marks.push(Mark::Only),
            "tag" | "tags" => marks.extend(
                value
                    .items()
                    .iter()
                    .map(|tag| Mark::Group(tag.text().trim_start_matches('@').to_owned())),
            ),
            option => marks.extend(stop_kind(option).map(|kind| Mark::stop_if(kind, Some(value)))),
        }
    }
    Some(Declaration { role, name: arguments.first().cloned(), body: body.cloned(), marks })
}

pub(super) fn stop_kind(word: &str) -> Option<StopKind> {
    match word {
        "skip" | "fixme" => Some(StopKind::Skipped),
        "todo" => Some(StopKind::Todo),
        "fails" | "failing" | "fail" | "expectFailure" => Some(StopKind::ExpectedToFail),
        _ => None,
    }
}

/// What calling `callee` declares, as in `describe.skip.each(rows)`.
pub(super) fn declarer(callee: &Expr) -> Option<(Role, Vec<Mark>)> {
    let is_runner = callee.module().is_some_and(|module| RUNNERS.contains(&module));
    match (callee.kind(), callee.parts()) {
        (Kind::Import, _) if is_runner && callee.text() == "*" => Some((Role::Test, Vec::new())),
        (Kind::Import, _) if is_runner && let Some(mark) = modifier(callee.text()) => {
            Some((Role::Test, vec![mark]))
        }
        // A project's own `fit` or `before` is not the runner's, but its `test` is one that it extended.
        (Kind::Import, _) if !is_runner && !matches!(callee.text(), "test" | "it" | "describe") => {
            None
        }
        (Kind::Name | Kind::Import, _) => word(callee.text()),
        (Kind::Member, [object]) if object.is(Kind::Name) && object.text() == "t" => {
            word(callee.text())
        }
        (Kind::Member, [object]) => {
            let (role, mut marks) = declarer(object)?;
            match (callee.text(), word(callee.text())) {
                (_, Some((role, _))) => return Some((role, marks)),
                ("concurrent" | "sequential" | "serial" | "parallel" | "shuffle", _) => {}
                (other, _) => marks.push(modifier(other)?),
            }
            Some((role, marks))
        }
        (Kind::Call, [_, arguments @ ..]) => {
            let (role, mut marks) = declarer(callee.receiver()?)?;
            let first = arguments.first()?;
            marks.extend(match callee.name() {
                "each" => Some(Mark::Table { names: Vec::new(), rows: first.clone() }),
                "for" => Some(Mark::Table { names: Vec::new(), rows: unspread(first) }),
                "skipIf" => Some(Mark::stop_if(StopKind::Skipped, Some(first))),
                "runIf" | "if" => Some(Mark::stop_if(StopKind::Skipped, Some(&first.negated()))),
                "extend" => None,
                _ => return None,
            });
            Some((role, marks))
        }
        (Kind::If, [condition, then, otherwise]) => {
            let ((role, when_true), (_, when_false)) = (declarer(then)?, declarer(otherwise)?);
            let only_if = |condition: Expr| {
                move |mark| {
                    if let Mark::Stop(kind, _) = mark {
                        Mark::stop_if(kind, Some(&condition))
                    } else {
                        mark
                    }
                }
            };
            let marks = when_true.into_iter().map(only_if(condition.clone()));
            Some((
                role,
                marks.chain(when_false.into_iter().map(only_if(condition.negated()))).collect(),
            ))
        }
        _ => None,
    }
}

fn word(name: &str) -> Option<(Role, Vec<Mark>)> {
    Some(match name {
        "test" | "it" | "specify" => (Role::Test, Vec::new()),
        "xtest" | "xit" | "xspecify" => (Role::Test, vec![Mark::SKIP]),
        "fit" => (Role::Test, vec![Mark::Only]),
        "describe" | "context" | "suite" => (Role::Suite, Vec::new()),
        "xdescribe" | "xcontext" => (Role::Suite, vec![Mark::SKIP]),
        "fdescribe" => (Role::Suite, vec![Mark::Only]),
        "before" | "beforeEach" | "beforeAll" => (Role::Before, Vec::new()),
        "after" | "afterEach" | "afterAll" => (Role::After, Vec::new()),
        _ => return None,
    })
}

fn modifier(name: &str) -> Option<Mark> {
    if name == "only" {
        Some(Mark::Only)
    } else {
        stop_kind(name).map(|kind| Mark::Stop(kind, None))
    }
}

/// Rows that are each one argument, even when they are arrays.
fn unspread(rows: &Expr) -> Expr {
    if rows.is(Kind::List) {
        rows.with_parts(rows.parts().iter().map(|row| row.wrapped(Kind::List)).collect())
    } else {
        rows.clone()
    }
}
