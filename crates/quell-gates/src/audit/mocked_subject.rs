//! Gate 3, mock discipline, in every project: a test does not check a stand-in in place of its subject.

use quell_core::LanguageId;
use quell_core::test_model::{Call, Expr, Kind, Mock, folder_of, join_path};

use super::{Gate, Trial, forbidden_mock};
use crate::anatomy::{Anatomy, Double, Owner, Style};

pub(super) fn check(trial: &Trial) -> Gate {
    let anatomy = &trial.runs[0];
    let doubles = anatomy.doubles();
    let stand_in = |call: &Call| {
        doubles.iter().find(|double| double.style == Style::Mock && answers(anatomy, double, call))
    };
    let calls = anatomy
        .body_calls()
        .map(|(_, call)| call)
        .filter(|call| !call.origin.in_callback && !anatomy.is_double_setup(&call.expr));
    // A call on a Python double looks like the making of another.
    let is_call_on_double = |it: &&Mock| {
        it.expr.is(Kind::Call) && doubles.iter().any(|double| double.expr == it.expr.parts()[0])
    };
    let as_call = |it: &Mock| Call {
        expr: it.expr.clone(),
        bound_to: None,
        is_statement: false,
        origin: it.origin.clone(),
    };
    let on_doubles: Vec<Call> =
        anatomy.run.mocks.iter().filter(is_call_on_double).map(as_call).collect();
    let mocked: Vec<(&Call, &Double)> =
        calls.clone().chain(&on_doubles).filter_map(|call| Some((call, stand_in(call)?))).collect();
    let Some((call, double)) = mocked.last() else { return Ok(()) };
    let is_from_mock =
        |value: &Expr| value.spine().any(|link| mocked.iter().any(|(call, _)| call.expr == *link));
    // Real code that the test hands anything to may be what calls the mock.
    let runs_real_code = || {
        calls.clone().any(|call| {
            let is_own =
                |it: &Expr| it.is(Kind::Import) && anatomy.site.owner(it) == Owner::Production;
            let is_input = mocked.iter().any(|(mocked, _)| mocked.expr.contains(&call.expr));
            !is_input
                && !is_from_mock(&call.expr)
                && anatomy.double_behind(&call.expr).is_none()
                && call.expr.any(&is_own)
        })
    };
    let is_record = |value: &Expr| {
        value
            .spine()
            .any(|link| link.is(Kind::Member) && matches!(link.text(), "calls" | "arguments"))
    };
    let mut checks = anatomy.checks().map(|check| &check.claim).peekable();
    let only_sees_mocks = checks.peek().is_some()
        && checks.all(|claim| {
            let is_answer = mocked.iter().any(|(call, _)| call.expr == claim.subject);
            let is_about_mock = is_from_mock(&claim.subject) || is_record(&claim.subject);
            (is_answer || (is_about_mock && !runs_real_code()))
                && !claim.expected.any(&|it| anatomy.is_production_call(it) && !is_from_mock(it))
        });
    if !only_sees_mocks {
        return Ok(());
    }
    let name = Some(call.expr.name())
        .filter(|name| !name.is_empty())
        .map_or("the call".to_owned(), |name| format!("`{name}`"));
    let message =
        format!("mocks {name} and then checks only the mock, so the real code never runs");
    let mut finding = trial.finding(&forbidden_mock::RULE, message, [&double.origin, &call.origin]);
    finding.help = "Call the real code, and mock only what it depends on.".to_owned();
    Err(Box::new(finding))
}

/// Whether `double`, and not the real code, answers a call that the test makes.
fn answers(anatomy: &Anatomy, double: &Double, call: &Call) -> bool {
    let (site, target, callee) = (anatomy.site, &double.target, &call.expr.parts()[0]);
    if !call.expr.is(Kind::Call) {
        return false;
    }
    if site.language == LanguageId::Php {
        let is_told = || {
            let names_it = |it: &Expr| it.as_text() == Some(call.expr.name());
            double.expr.any(&names_it)
                || anatomy.run.calls.iter().any(|it| {
                    anatomy.double_behind(&it.expr) == Some(&double.expr)
                        && anatomy.is_double_setup(&it.expr)
                        && it.expr.any(&names_it)
                })
        };
        let is_direct = call
            .expr
            .receiver()
            .is_some_and(|it| *it == double.expr || anatomy.is_double_setup(it));
        return is_direct
            && anatomy.double_behind(&call.expr) == Some(&double.expr)
            && (!anatomy.is_partial(&double.expr) || is_told());
    }
    let is_the_double = callee
        .spine()
        .take_while(|link| !link.is_call() || **link == double.expr)
        .any(|link| *link == double.expr && link.is_call());
    let configures = matches!(
        call.expr.name(),
        "start"
            | "stop"
            | "reset_mock"
            | "configure_mock"
            | "restore"
            | "returns"
            | "resolves"
            | "mocked"
    );
    if is_the_double || configures {
        return !configures && !double.expr.any(&Expr::is_function);
    }
    // Patching a module leaves alone a function that was imported from it before.
    let is_looked_up = || {
        let written = site.text.get(call.origin.place.span.range()).unwrap_or_default();
        site.language != LanguageId::Python
            || written.split('(').next().is_some_and(|name| name.contains('.'))
            || callee.is(Kind::Member)
    };
    match target.kind() {
        Kind::Text => dotted(callee).is_some_and(|path| path == target.text()) && is_looked_up(),
        Kind::Import if target.text() == "*" && site.language == LanguageId::JavaScript => {
            let file = |it: &Expr| {
                it.module().map(|module| {
                    join_path(
                        folder_of(site.path),
                        module.trim_end_matches(".js").trim_end_matches(".ts"),
                    )
                })
            };
            let keeps_original = site.text.contains("requireActual")
                || site.text.contains("importActual")
                || site.text.contains("importOriginal");
            site.owner(target) == Owner::Production
                && file(target) == file(callee)
                && !keeps_original
        }
        Kind::Member => {
            let (owner, is_same_name) = (&target.parts()[0], target.text() == callee.name());
            let is_on_owner = callee.receiver().is_some_and(|it| {
                it == owner
                    || (it.is_call()
                        && (it.parts()[0] == *owner
                            || owner.receiver() == Some(&it.parts()[0])
                                && owner.text() == "prototype"))
            });
            let is_of_module = callee.is(Kind::Import)
                && owner.is(Kind::Import)
                && owner.text() == "*"
                && callee.module() == owner.module()
                && is_looked_up();
            is_same_name && (is_on_owner || is_of_module) && site.owner(owner) == Owner::Production
        }
        _ => false,
    }
}

/// `shop.pay.Gateway.charge` for a method of an imported class or of an instance of it.
fn dotted(callee: &Expr) -> Option<String> {
    let module = callee.module()?;
    Some([module].into_iter().chain(callee.names()).collect::<Vec<_>>().join("."))
}
