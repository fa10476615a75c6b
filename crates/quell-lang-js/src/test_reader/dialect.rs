//! What the JavaScript test libraries and built-ins mean in a test.

use quell_core::LanguageId;
use quell_core::test_model::{
    Claim, Declaration, Dialect, Expr, Kind, Mark, Matcher, Meaning, Role, StopKind, folder_of,
    join_path,
};

use super::{ENDINGS, assertions, declarations};

pub(super) struct JavaScriptTests;

impl Dialect for JavaScriptTests {
    fn language(&self) -> LanguageId {
        LanguageId::JavaScript
    }

    fn meaning(&self, expr: &Expr, is_statement: bool) -> Meaning {
        if let Some(meaning) = assertions::meaning(expr, is_statement) {
            return meaning;
        }
        if !expr.is(Kind::Call) {
            let is_mock_record = expr.name() == "calls"
                && expr.receiver().is_some_and(|owner| owner.name() == "mock");
            let mock = expr.receiver().and_then(Expr::receiver).filter(|_| is_mock_record);
            return mock.map_or(Meaning::Ordinary, |mock| Meaning::Value(mock.member("calls")));
        }
        let found =
            control(expr).or_else(|| mock(expr)).or_else(|| value(expr).map(Meaning::Value));
        found.or_else(|| named_check(expr).filter(|_| is_statement)).unwrap_or(Meaning::Ordinary)
    }

    fn declaration(&self, call: &Expr) -> Option<Declaration> {
        declarations::declaration(call)
    }

    fn marks(&self, _decorator: &Expr) -> Vec<Mark> {
        Vec::new()
    }

    fn catches_failures(&self, error_type: &Expr) -> bool {
        matches!(error_type.name(), "Error" | "AssertionError")
    }

    fn locate(&self, module: &str, _name: &str, from: &str) -> Vec<String> {
        if !module.starts_with('.') {
            return Vec::new();
        }
        let path = join_path(folder_of(from), module);
        // TypeScript imports `./helper.js` for `./helper.ts`.
        let stem = path
            .rsplit_once('.')
            .filter(|(_, ending)| ENDINGS.contains(ending))
            .map_or(path.as_str(), |(stem, _)| stem);
        let files = ENDINGS.iter().map(|ending| format!("{stem}.{ending}"));
        [path.clone()]
            .into_iter()
            .chain(files)
            .chain(["js", "ts"].map(|ending| format!("{stem}/index.{ending}")))
            .collect()
    }

    fn base_of_error(&self, name: &str) -> Option<&'static str> {
        (name != "Error").then_some("Error")
    }
}

/// Calls that steer the run.
fn control(call: &Expr) -> Option<Meaning> {
    let owner = call.receiver();
    let is_context = owner.is_some_and(|owner| {
        owner.is(Kind::Instance)
            || (owner.is(Kind::Name) && owner.text() == "t")
            || owner.name() == "testInfo"
    });
    let is_runner =
        || owner.and_then(declarations::declarer).is_some_and(|(role, _)| role == Role::Test);
    match (owner.map_or("", Expr::name), call.name()) {
        ("expect", "assertions" | "hasAssertions") | ("t", "plan") => Some(Meaning::Plan),
        ("", "pending") if call.parts()[0].is(Kind::Name) => Some(Meaning::Marks(vec![Mark::SKIP])),
        ("process", "exit") if call.arguments().iter().all(|code| code.truth() == Some(false)) => {
            Some(Meaning::Marks(vec![Mark::SKIP]))
        }
        (_, "pass") if is_context => {
            Some(Meaning::checks(Matcher::Truthy.apply(&Expr::boolean(true), &[]), call))
        }
        (_, name)
            if let Some(kind) =
                declarations::stop_kind(name).filter(|_| is_context || is_runner()) =>
        {
            let condition = call
                .arguments()
                .first()
                .filter(|first| !matches!(first.kind(), Kind::Text | Kind::Template));
            let condition = condition.map(|condition| {
                if condition.is(Kind::Callback) { &condition.parts()[0] } else { condition }
            });
            Some(Meaning::Marks(vec![Mark::stop_if(kind, condition)]))
        }
        ("t", "runOnly") => {
            Some(Meaning::Marks(vec![Mark::stop_if(StopKind::Skipped, call.arguments().first())]))
        }
        ("console", _) | ("t", "end" | "after" | "teardown" | "diagnostic") => {
            Some(Meaning::Plumbing)
        }
        _ => assertions::is_expect(call).then_some(Meaning::Plumbing),
    }
}

fn mock(call: &Expr) -> Option<Meaning> {
    let spied = |spy: &Expr| Some(spy.arguments().first()?.member(spy.arguments().get(1)?.text()));
    let owner = call.receiver().map_or(call.module().unwrap_or_default(), Expr::name);
    let target = match (owner, call.name(), call.arguments()) {
        // A factory that keeps the real module replaces only what it lists.
        ("jest" | "vi", "mock" | "doMock", [_, factory]) if keeps_original(factory) => {
            let listed = factory.parts()[0]
                .entries()
                .map(|(name, _)| Mark::Mocks(Expr::leaf(Kind::Name, name.text())));
            return Some(Meaning::Marks(listed.collect()));
        }
        ("jest" | "vi", "mock" | "doMock", [_, options]) if options.get("spy").is_some() => {
            return None;
        }
        ("jest" | "vi", "mock" | "doMock" | "unstable_mockModule", [module, ..])
        | ("mock", "module", [module, ..]) => {
            Expr::import("*", module.module().unwrap_or(module.text()))
        }
        ("jest" | "vi" | "mock", "fn", _) | ("sinon", "stub" | "fake", []) => Expr::absent(),
        ("sinon" | "cy" | "createSandbox", "stub" | "replace", [_, _, ..])
        | ("mock", "method", [_, _, _, ..])
        | ("jest", "replaceProperty", _) => spied(call)?,
        (_, name, _)
            if ["mockReturn", "mockResolved", "mockRejected", "mockImplementation"]
                .iter()
                .any(|start| name.starts_with(start)) =>
        {
            spied(call.spine().find(|link| link.is_call() && link.name() == "spyOn")?)?
        }
        _ => return None,
    };
    Some(Meaning::Mocks(target))
}

fn keeps_original(factory: &Expr) -> bool {
    factory.is(Kind::Callback)
        && factory.parts()[0].is(Kind::Map)
        && factory.parts()[0].parts().iter().any(|entry| entry.is(Kind::Spread))
}

/// Built-ins and asymmetric matchers that the model has its own way to say.
fn value(call: &Expr) -> Option<Expr> {
    let owner = call.receiver()?;
    let relation =
        |operator, left: &Expr, right: &Expr| Expr::binary(operator, left.clone(), right.clone());
    Some(match (if owner.is_call() { "" } else { owner.name() }, call.name(), call.arguments()) {
        ("expect", "anything" | "any", types) => {
            Expr::new(Kind::Anything, "", types.to_vec(), call.span())
        }
        (
            "expect",
            "objectContaining" | "arrayContaining" | "stringContaining" | "stringMatching",
            [part],
        ) => part.wrapped(Kind::Partial),
        ("expect", "closeTo", [value, rest @ ..]) => value.near(
            Some(&Expr::number(
                10_f64.powf(-rest.first().and_then(Expr::as_number).unwrap_or(2.0)) / 2.0,
            )),
            None,
        ),
        ("Array", "isArray", [value]) => relation("instanceof", value, owner),
        ("Object", "entries", [map]) if map.is(Kind::Map) => Expr::of(Kind::List, map.parts()),
        ("Object", "freeze", [value]) | ("Promise", "resolve", [value]) => value.clone(),
        (_, "toUpperCase", []) => Expr::string(&owner.as_text()?.to_uppercase()),
        (_, "toLowerCase", []) => Expr::string(&owner.as_text()?.to_lowercase()),
        (_, "includes", [item]) => relation("in", item, owner),
        (_, "startsWith", [affix]) => relation("startswith", owner, affix),
        (_, "endsWith", [affix]) => relation("endswith", owner, affix),
        (_, "test", [text]) if owner.is(Kind::Pattern) => relation("matches", text, owner),
        _ => return None,
    })
}

/// A call that cannot be read, and whose name says that it asserts.
fn named_check(call: &Expr) -> Option<Meaning> {
    let name = call.name();
    // Testing Library's queries throw when they find nothing. Playwright's of the same names do not.
    if ["getBy", "getAllBy", "findBy", "findAllBy"].iter().any(|start| name.starts_with(start))
        && !call.names().contains(&"page")
    {
        let found = Matcher::Both(&Matcher::Truthy, &Matcher::TypeNamed("in the document"));
        return Some(Meaning::checks(found.apply(call, &[]), call));
    }
    let bare = name.trim_start_matches(['$', '_']);
    let rest = bare.strip_prefix("assert").or(bare.strip_prefix("expect"))?;
    let is_about_types = rest.starts_with("Type")
        || matches!(rest, "Assignable" | "NotAssignable" | "Error" | "Deprecated");
    let (subject, arguments) = call
        .arguments()
        .split_first()
        .filter(|_| rest.starts_with(char::is_uppercase) && !is_about_types)?;
    Some(Meaning::checks(vec![Claim::unknown(name, subject, arguments)], call))
}
