//! Gate 3, mock discipline: only outside services are mocked.

use quell_core::LanguageId;
use quell_core::finding::{Finding, Rule, Severity};
use quell_core::test_model::{Expr, Kind};

use super::{Gate, Trial};
use crate::anatomy::{Double, Owner, Style, is_facade};

pub static RULE: Rule = Rule {
    id: "FORBIDDEN_MOCK_TARGET",
    command: "audit",
    severity: Severity::Error,
    summary: "The test mocks the code that it should exercise.",
    explanation: "In any project, a test is rejected when all that it checks is a call that it has mocked itself. \
        In Laravel, and elsewhere with `mock_discipline = true` under `[audit]`, so is any mock of the project's \
        own code, of `Illuminate\\` or of `PHPUnit\\`, by any mocking API. The project's namespaces are those \
        under `autoload` in `composer.json`. Fakes and expectations on core facades are allowed, and so are \
        mocks of the classes that `external_wrappers` lists.",
    help: "Use the real object, and mock only the outside service behind it. If this class is that boundary, \
        list it in `external_wrappers` under `[audit]`.",
};

const FRAMEWORKS: [&str; 2] = ["Illuminate\\", "PHPUnit\\"];

pub(super) fn check(trial: &Trial) -> Gate {
    let own: Vec<_> = forbidden(trial)
        .filter(|(double, _)| !trial.site.is_shared_setup(&double.origin))
        .collect();
    let Some((_, what)) = own.first() else { return Ok(()) };
    Err(Box::new(trial.finding(&RULE, what.clone(), own.iter().map(|(double, _)| &double.origin))))
}

pub(super) fn in_shared_setup(trial: &Trial) -> Vec<Finding> {
    let shared = forbidden(trial).filter(|(double, _)| trial.site.is_shared_setup(&double.origin));
    shared.map(|(double, what)| trial.shared_finding(&RULE, &what, &double.origin)).collect()
}

/// Each double that is not allowed, and what it does.
fn forbidden(trial: &Trial) -> impl Iterator<Item = (Double, String)> {
    let runs = trial.runs.iter().filter(|_| trial.site.is_laravel || trial.policy.mock_discipline);
    runs.flat_map(|anatomy| anatomy.doubles()).filter_map(|double| {
        if double.style == Style::Fake
            || (double.style == Style::Facade && is_facade(&double.target))
        {
            return None;
        }
        let (name, owner) = target_of(trial, &double)?;
        let whose = match FRAMEWORKS.iter().any(|prefix| name.starts_with(prefix)) {
            true => "part of the framework",
            false if owner == Owner::Production && !is_wrapper(trial, &name) => {
                "the project's own code"
            }
            false => return None,
        };
        Some((double, format!("mocks `{name}`, which is {whose}")))
    })
}

fn target_of(trial: &Trial, double: &Double) -> Option<(String, Owner)> {
    let (site, target) = (trial.site, &double.target);
    if site.language == LanguageId::Php {
        let class = double.class()?;
        let owner = site.owner_of_class(&class);
        return Some((class, owner));
    }
    let Some(path) = target.as_text() else {
        let module = target.module()?;
        let names = target.names().into_iter().skip(usize::from(target.root().text() == "*"));
        return Some((
            [module].into_iter().chain(names).collect::<Vec<_>>().join("."),
            site.owner(target),
        ));
    };
    // `patch("shop.pay.requests.post")` replaces a library as the project's module sees it.
    let is_defined = site.application.defines(path);
    is_defined.then(|| {
        (
            path.to_owned(),
            site.owner(&Expr::new(Kind::Import, "*", vec![target.clone()], target.span())),
        )
    })
}

fn is_wrapper(trial: &Trial, name: &str) -> bool {
    let name = name.trim_start_matches(['.', '/', '@', '~']);
    trial.policy.external_wrappers.iter().any(|listed| {
        let listed = listed.trim_matches(['\\', '*', '/', '.']);
        name.strip_prefix(listed)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['\\', '.', '/']))
    })
}
