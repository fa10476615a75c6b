//! What pytest, unittest and Python's built-ins mean in a test.

use quell_core::LanguageId;
use quell_core::test_model::{
    Definition, Dialect, Effect, Expr, Kind, Mark, Meaning, Role, StopKind, folder_of,
    folders_above, join_path,
};

use super::assertions;

pub(super) struct PythonTests;

impl Dialect for PythonTests {
    fn language(&self) -> LanguageId {
        LanguageId::Python
    }

    fn meaning(&self, expr: &Expr, _is_statement: bool) -> Meaning {
        if !expr.is(Kind::Call) {
            return member(expr).map_or(Meaning::Ordinary, Meaning::Value);
        }
        let found = assertions::meaning(expr)
            .or_else(|| control(expr))
            .or_else(|| mock_target(expr).map(Meaning::Mocks));
        found.or_else(|| value(expr).map(Meaning::Value)).unwrap_or(Meaning::Ordinary)
    }

    fn role(&self, definition: &Definition) -> Role {
        let name = definition.name;
        let is_named = |effect: Effect, default: &str| {
            let patterns = definition.settings.iter().filter(|setting| setting.effect == effect);
            patterns
                .map(|pattern| matches_name(&pattern.value, name))
                .reduce(|a, b| a || b)
                .unwrap_or(name.starts_with(default))
        };
        if definition.is_class {
            let is_case = definition.ancestors.iter().any(|base| base.ends_with("TestCase"));
            // A base class from outside the tests may well be a TestCase.
            let may_be_case = name.contains("Test")
                && definition
                    .ancestors
                    .iter()
                    .any(|base| base.contains("Test") && !base.starts_with("Test"));
            let is_plain =
                is_named(Effect::SuiteNames, "Test") && !definition.methods.contains(&"__init__");
            return if is_case || may_be_case || is_plain { Role::Suite } else { Role::Helper };
        }
        match name {
            _ if let Some(fixture) = definition.decorator("fixture") => {
                if fixture.keyword("autouse").is_some_and(|on| on.truth() != Some(false)) {
                    Role::Before
                } else {
                    Role::Helper
                }
            }
            "setUp" | "asyncSetUp" | "setUpClass" | "setUpTestData" | "setUpModule"
            | "setup_method" | "setup_class" | "setup_function" | "setup_module" => Role::Before,
            "tearDown" | "asyncTearDown" | "teardown_method" | "teardown_function" => Role::After,
            _ if is_named(Effect::TestNames, "test") => Role::Test,
            _ => Role::Helper,
        }
    }

    fn marks(&self, decorator: &Expr) -> Vec<Mark> {
        if decorator.is(Kind::Named) {
            let value = &decorator.parts()[0];
            return match decorator.text() {
                "pytestmark" | "marks" => {
                    value.items().iter().flat_map(|mark| self.marks(mark)).collect()
                }
                "__test__" if value.truth() == Some(false) => {
                    vec![Mark::Stop(StopKind::Undiscovered, None)]
                }
                "__unittest_skip__" => vec![Mark::stop_if(StopKind::Skipped, Some(value))],
                _ => Vec::new(),
            };
        }
        let condition = decorator.argument(0, "condition").map(condition);
        let is_mark = decorator.names().contains(&"mark");
        let mark = match decorator.name() {
            "skip" => Mark::SKIP,
            "skipif" | "skipIf" => Mark::Stop(StopKind::Skipped, condition),
            "skipUnless" => {
                Mark::Stop(StopKind::Skipped, condition.map(|condition| condition.negated()))
            }
            "xfail" => Mark::Stop(StopKind::ExpectedToFail, condition),
            "expectedFailure" => Mark::Stop(StopKind::ExpectedToFail, None),
            "parametrize" if let Some(table) = table(decorator) => table,
            "expand" if let Some(rows) = decorator.argument(0, "input") => {
                Mark::Table { names: Vec::new(), rows: rows.clone() }
            }
            "param" => {
                return decorator
                    .arguments()
                    .iter()
                    .filter(|one| one.is(Kind::Named))
                    .flat_map(|one| self.marks(one))
                    .collect();
            }
            "fixture" => Mark::Fixture { params: decorator.keyword("params").cloned() },
            "usefixtures" => {
                return decorator
                    .arguments()
                    .iter()
                    .map(|name| Mark::Uses(name.text().to_owned()))
                    .collect();
            }
            "tag" => {
                return decorator
                    .arguments()
                    .iter()
                    .map(|name| Mark::Group(name.text().to_owned()))
                    .collect();
            }
            _ if let Some(target) = mock_target(decorator) => Mark::Mocks(target),
            name if is_mark => Mark::Group(name.to_owned()),
            _ => return Vec::new(),
        };
        vec![mark]
    }

    fn catches_failures(&self, error_type: &Expr) -> bool {
        matches!(
            error_type.name(),
            "AssertionError" | "Exception" | "BaseException" | "failureException"
        )
    }

    fn locate(&self, module: &str, _name: &str, from: &str) -> Vec<String> {
        let relative = module.trim_start_matches('.').replace('.', "/");
        let folders: Vec<String> = match module.len() - module.trim_start_matches('.').len() {
            0 => folders_above(from).map(str::to_owned).collect(),
            dots => vec![join_path(folder_of(from), &"../".repeat(dots - 1))],
        };
        let stems = folders.iter().map(|folder| join_path(folder, &relative));
        stems.flat_map(|stem| [format!("{stem}.py"), join_path(&stem, "__init__.py")]).collect()
    }

    fn ambient_files(&self, path: &str) -> Vec<String> {
        folders_above(path).map(|folder| join_path(folder, "conftest.py")).collect()
    }

    fn base_of_error(&self, name: &str) -> Option<&'static str> {
        Some(match name {
            "BaseException" => return None,
            "Exception" | "SystemExit" | "KeyboardInterrupt" => "BaseException",
            "KeyError" | "IndexError" => "LookupError",
            "ZeroDivisionError" | "OverflowError" | "FloatingPointError" => "ArithmeticError",
            "FileNotFoundError" | "FileExistsError" | "PermissionError" | "TimeoutError"
            | "ConnectionError" | "IsADirectoryError" | "NotADirectoryError" => "OSError",
            "ConnectionRefusedError" | "ConnectionResetError" | "BrokenPipeError" => {
                "ConnectionError"
            }
            "UnicodeDecodeError" | "UnicodeEncodeError" => "UnicodeError",
            "UnicodeError" | "JSONDecodeError" => "ValueError",
            "NotImplementedError" | "RecursionError" => "RuntimeError",
            "ModuleNotFoundError" => "ImportError",
            _ if name.ends_with("Warning") && name != "Warning" => "Warning",
            _ => "Exception",
        })
    }
}

/// pytest takes a name pattern as a prefix, or as a glob if it has a star.
fn matches_name(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((prefix, rest)) if rest.ends_with('*') => {
            name.starts_with(prefix) && name.contains(rest.trim_end_matches('*'))
        }
        Some((prefix, suffix)) => name.starts_with(prefix) && name.ends_with(suffix),
        None => name.starts_with(pattern),
    }
}

fn table(decorator: &Expr) -> Option<Mark> {
    let written =
        decorator.argument(0, "argnames")?.items().iter().flat_map(|names| names.text().split(','));
    let names =
        written.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect();
    Some(Mark::Table { names, rows: decorator.argument(1, "argvalues")?.clone() })
}

/// A skip's condition, with what is the same on every supported Python worked out.
fn condition(written: &Expr) -> Expr {
    match (written.kind(), written.parts()) {
        (Kind::Text, _) if written.text() != "True" => Expr::leaf(Kind::Other, written.text()),
        (Kind::Binary, [left, bound]) if left.names().contains(&"version_info") => {
            let numbers: Vec<f64> = bound.items().iter().filter_map(Expr::as_number).collect();
            let is_minor = left.name() == "minor"
                || left.is(Kind::Index) && left.parts()[1].as_number() == Some(1.0);
            let is_older = numbers.as_slice() < [3.0, 6.0].as_slice();
            match written.text() {
                _ if numbers.is_empty() || is_minor => written.clone(),
                ">" | ">=" if is_older => Expr::boolean(true),
                "<" | "<=" if numbers[0] > 3.0 => Expr::boolean(true),
                _ => written.clone(),
            }
        }
        (Kind::Import, _) if matches!(written.name(), "platform" | "version_info" | "version") => {
            Expr::boolean(true)
        }
        _ => written.clone(),
    }
}

/// Calls that steer the run.
fn control(call: &Expr) -> Option<Meaning> {
    let is_pytest = call.module() == Some("pytest");
    let stop = |kind, condition| Some(Meaning::Marks(vec![Mark::Stop(kind, condition)]));
    match call.name() {
        "skip" | "xfail" | "skipif" if call.names().contains(&"mark") => Some(Meaning::Plumbing),
        "skip" | "exit" if is_pytest => stop(StopKind::Skipped, None),
        "skipTest" | "SkipTest" => stop(StopKind::Skipped, None),
        "xfail" if is_pytest => stop(StopKind::ExpectedToFail, None),
        "importorskip" => stop(StopKind::Skipped, Some(call.clone().wrapped(Kind::Not))),
        "applymarker" | "add_marker" => {
            Some(Meaning::Marks(PythonTests.marks(call.arguments().first()?)))
        }
        "suppress" if call.arguments().iter().any(|error| PythonTests.catches_failures(error)) => {
            Some(Meaning::Swallows)
        }
        "subTest" | "print" | "addCleanup" => Some(Meaning::Plumbing),
        _ => None,
    }
}

fn mock_target(call: &Expr) -> Option<Expr> {
    let names = call.is(Kind::Call).then(|| call.names())?;
    let first = call.argument(0, "target");
    let is_mock_library =
        call.module().is_some_and(|module| module.contains("mock") || module == "unittest")
            || names.contains(&"mocker");
    match names.as_slice() {
        _ if call.keyword("wraps").is_some() => None,
        [.., "patch"] if is_mock_library => first.cloned(),
        [.., "patch", "object"] | [.., "monkeypatch", "setattr"] => {
            match (first?, call.argument(1, "attribute")) {
                (owner, Some(name)) if !owner.is(Kind::Text) => Some(owner.member(name.text())),
                (path, _) => Some(path.clone()),
            }
        }
        [.., "Mock" | "MagicMock" | "AsyncMock" | "NonCallableMock" | "create_autospec"] => Some(
            call.argument(0, "spec")
                .or(call.keyword("spec_set"))
                .cloned()
                .unwrap_or_else(Expr::absent),
        ),
        _ => None,
    }
}

fn member(expr: &Expr) -> Option<Expr> {
    if expr.name() == "ANY" {
        return Some(Expr::of(Kind::Anything, []));
    }
    let object = expr.receiver()?;
    let calls = || object.member("calls").wrapped(Kind::Length);
    match expr.name() {
        "value" | "exception" if object.is(Kind::Thrown) => Some(object.clone()),
        "call_count" | "await_count" | "called" => Some(calls()),
        // `pay.charge` after `from shop import pay` is the `charge` of `from shop.pay import charge`.
        name if is_project_module(object) && !name.starts_with("assert") => {
            let package = object.module()?;
            let dot = if package.ends_with('.') { "" } else { "." };
            Some(Expr::import(name, &format!("{package}{dot}{}", object.text())))
        }
        _ => None,
    }
}

/// Built-ins that the model has its own way to say.
fn value(call: &Expr) -> Option<Expr> {
    let callee = &call.parts()[0];
    let relation =
        |operator, left: &Expr, right: &Expr| Expr::binary(operator, left.clone(), right.clone());
    let list = |items: Vec<Expr>| Expr::of(Kind::List, items);
    Some(match (call.name(), call.receiver(), call.arguments()) {
        ("len", None, [collection]) => {
            Expr::new(Kind::Length, "", vec![collection.clone()], call.span())
        }
        ("isinstance", None, [value, types]) => relation("instanceof", value, types),
        ("bool", None, [value]) => value.wrapped(Kind::Not).wrapped(Kind::Not),
        ("str", None, [error]) if error.is(Kind::Thrown) => error.member("message"),
        ("list" | "tuple", None, [items]) if items.is(Kind::List) => items.clone(),
        ("dict", None, entries) if entries.iter().all(|entry| entry.is(Kind::Named)) => {
            let pair = |entry: &Expr| {
                Expr::of(Kind::Pair, [Expr::string(entry.text()), entry.parts()[0].clone()])
            };
            Expr::new(Kind::Map, "", entries.iter().map(pair).collect(), call.span())
        }
        ("items", Some(map), []) if map.is(Kind::Map) => list(map.parts().to_vec()),
        ("range", None, [count]) if count.as_number() == Some(0.0) => list(Vec::new()),
        (operator @ ("startswith" | "endswith"), Some(text), [affix]) => {
            relation(operator, text, affix)
        }
        ("search", None, [pattern, text]) if callee.module() == Some("re") => {
            relation("matches", text, pattern)
        }
        ("escape", None, [text]) if callee.module() == Some("re") => assertions::escaped(text),
        ("compile", None, [pattern]) if callee.module() == Some("re") => pattern.clone(),
        ("run", None, [result]) if callee.module() == Some("asyncio") => result.clone().awaited(),
        ("snapshot", None, [value]) => value.clone(),
        ("approx", None, [value, ..]) => {
            let (absolute, relative) = (call.argument(2, "abs"), call.argument(1, "rel"));
            value.near(absolute, relative.or(absolute.is_none().then_some(&Expr::number(1e-6))))
        }
        ("isclose", _, [subject, value, ..]) => {
            let relative = call
                .keyword("rel_tol")
                .or(call.keyword("rtol"))
                .cloned()
                .unwrap_or_else(|| Expr::number(1e-9));
            relation(
                "==",
                subject,
                &value.near(call.keyword("abs_tol").or(call.keyword("atol")), Some(&relative)),
            )
        }
        _ => return None,
    })
}

fn is_project_module(object: &Expr) -> bool {
    let is_library = |module: &str| {
        ["pytest", "unittest", "mock", "sys", "os"]
            .contains(&module.split('.').next().unwrap_or(module))
    };
    object.is(Kind::Import)
        && object.text().starts_with(char::is_lowercase)
        && object.module().is_some_and(|module| !is_library(module))
}
