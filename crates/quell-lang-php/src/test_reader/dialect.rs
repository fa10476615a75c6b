//! What PHPUnit, Pest, Mockery and PHP's built-ins mean in a test.

use quell_core::LanguageId;
use quell_core::test_model::{
    Declaration, Definition, Dialect, Expr, Kind, Mark, Matcher, Meaning, Role, StopKind,
    file_name_of, folder_of, folders_above, join_path,
};

use super::assertions;

pub(super) struct PhpTests;

impl Dialect for PhpTests {
    fn language(&self) -> LanguageId {
        LanguageId::Php
    }

    fn meaning(&self, expr: &Expr, _is_statement: bool) -> Meaning {
        if !expr.is(Kind::Call) {
            return Meaning::Ordinary;
        }
        let found = mock_target(expr)
            .map(Meaning::Mocks)
            .or_else(|| assertions::meaning(expr))
            .or_else(|| control(expr));
        found.or_else(|| value(expr).map(Meaning::Value)).unwrap_or(Meaning::Ordinary)
    }

    fn declaration(&self, call: &Expr) -> Option<Declaration> {
        let callee = call.parts().first().filter(|callee| callee.is(Kind::Name))?;
        let body = call.arguments().iter().find(|argument| argument.is_function()).cloned();
        let title = call.arguments().first().filter(|title| !title.is_function());
        let (role, name) = match callee.text() {
            "test" | "todo" => (Role::Test, Some(title?.clone())),
            "it" => {
                (Role::Test, Some(Expr::of(Kind::Template, [Expr::string("it "), title?.clone()])))
            }
            "describe" => (Role::Suite, Some(title?.clone())),
            "beforeEach" | "beforeAll" => (Role::Before, None),
            "afterEach" | "afterAll" => (Role::After, None),
            _ => return None,
        };
        let marks = if callee.text() == "todo" {
            vec![Mark::Stop(StopKind::Todo, None)]
        } else {
            Vec::new()
        };
        Some(Declaration { role, name, body, marks })
    }

    fn role(&self, definition: &Definition) -> Role {
        let has = |attribute| definition.decorator(attribute).is_some();
        let is_public =
            !definition.has_modifier("private") && !definition.has_modifier("protected");
        match definition.name {
            _ if definition.is_class => {
                let is_case = definition
                    .ancestors
                    .iter()
                    .any(|base| base.contains("Test") || base.ends_with("Case"));
                if is_case && !definition.has_modifier("abstract") {
                    Role::Suite
                } else {
                    Role::Helper
                }
            }
            _ if !definition.in_class => Role::Helper,
            name if matches!(name, "setUp" | "setUpBeforeClass") || has("Before") => Role::Before,
            name if name == "tearDown" || has("After") => Role::After,
            name if is_public && (name.starts_with("test") || has("Test")) => Role::Test,
            _ => Role::Helper,
        }
    }

    fn marks(&self, decorator: &Expr) -> Vec<Mark> {
        let arguments = decorator.arguments();
        let table = |rows: Expr| Mark::Table { names: Vec::new(), rows };
        let mark = match (decorator.name(), arguments.first()) {
            ("DataProvider" | "with", Some(rows)) => table(rows.clone()),
            ("DataProviderExternal", Some(class)) if let Some(method) = arguments.get(1) => {
                table(class.member(method.text()))
            }
            ("TestWith", Some(row)) => table(row.wrapped(Kind::List)),
            ("Group" | "group", _) => {
                return arguments.iter().map(|name| Mark::Group(name.text().to_owned())).collect();
            }
            ("skip", condition) => {
                let condition = condition.filter(|condition| !condition.is(Kind::Text));
                Mark::stop_if(
                    StopKind::Skipped,
                    condition.map(|one| if one.is(Kind::Callback) { &one.parts()[0] } else { one }),
                )
            }
            ("todo" | "wip", _) => Mark::Stop(StopKind::Todo, None),
            ("fails", _) => Mark::Stop(StopKind::ExpectedToFail, None),
            ("only", _) => Mark::Only,
            ("throws", _) => Mark::Checks(Matcher::Throws.apply(&Expr::coming_act(), arguments)),
            ("throwsIf" | "throwsUnless", Some(_)) => {
                Mark::Checks(Matcher::Throws.apply(&Expr::coming_act(), &arguments[1..]))
            }
            (name @ ("DoesNotPerformAssertions" | "throwsNoExceptions"), _) => {
                Mark::Checks(assertions::expected_error(name, &[]).unwrap_or_default())
            }
            ("ExpectedExceptionMessage", _) => Mark::Checks(
                assertions::expected_error("expectExceptionMessage", arguments).unwrap_or_default(),
            ),
            ("ExpectedException", _) => Mark::Checks(
                assertions::expected_error("expectException", arguments).unwrap_or_default(),
            ),
            ("Requires" | "RequiresPhp", Some(version)) if needs_unreleased_php(version.text()) => {
                Mark::SKIP
            }
            (name, _)
                if ["Requires", "skipOn", "onlyOn", "skipLocally"]
                    .iter()
                    .any(|start| name.starts_with(start)) =>
            {
                Mark::Stop(
                    StopKind::Skipped,
                    Some(Expr::new(Kind::Other, name, arguments.to_vec(), decorator.span())),
                )
            }
            // A Pest test with no body is a chain of calls on the test case.
            (name, _)
                if name.starts_with("assert")
                    && let Meaning::Checks { claims, .. } = self.meaning(decorator, true) =>
            {
                Mark::Checks(claims)
            }
            _ => return Vec::new(),
        };
        vec![mark]
    }

    fn catches_failures(&self, error_type: &Expr) -> bool {
        matches!(
            error_type.name(),
            "Throwable" | "Exception" | "AssertionFailedError" | "ExpectationFailedException"
        )
    }

    /// Follows PSR-4 without reading `composer.json`: a test namespace ends like the path of its folder.
    fn locate(&self, namespace: &str, name: &str, from: &str) -> Vec<String> {
        let segments: Vec<&str> = namespace.split('\\').collect();
        let mut paths = vec![from.to_owned()];
        if segments.iter().any(|segment| segment.contains("Test")) {
            for start in 1..=segments.len() {
                let file = join_path(&segments[start..].join("/"), &format!("{name}.php"));
                let is_its_folder = |folder: &&str| {
                    file_name_of(folder).to_lowercase().trim_end_matches('s')
                        == segments[start - 1].to_lowercase().trim_end_matches('s')
                };
                paths.extend(
                    folders_above(from)
                        .filter(is_its_folder)
                        .map(|folder| join_path(folder, &file)),
                );
            }
        } else if name.contains("Test") || name.contains("Assert") {
            paths.push(join_path(folder_of(from), &format!("{name}.php")));
        }
        paths
    }

    fn ambient_files(&self, path: &str) -> Vec<String> {
        let tests = folders_above(path).filter(|folder| file_name_of(folder) == "tests");
        tests
            .flat_map(|folder| {
                ["Pest.php", "Helpers.php", "Datasets.php"].map(|name| join_path(folder, name))
            })
            .collect()
    }

    fn base_of_error(&self, name: &str) -> Option<&'static str> {
        Some(match name {
            "Throwable" => return None,
            "Exception" | "Error" => "Throwable",
            "InvalidArgumentException"
            | "DomainException"
            | "LengthException"
            | "OutOfRangeException"
            | "BadFunctionCallException" => "LogicException",
            "BadMethodCallException" => "BadFunctionCallException",
            "OutOfBoundsException"
            | "RangeException"
            | "OverflowException"
            | "UnderflowException"
            | "UnexpectedValueException" => "RuntimeException",
            "DivisionByZeroError" => "ArithmeticError",
            "ArgumentCountError" => "TypeError",
            "TypeError" | "ValueError" | "ArithmeticError" => "Error",
            _ => "Exception",
        })
    }
}

/// Calls that steer the run.
fn control(call: &Expr) -> Option<Meaning> {
    if call.root().is(Kind::Name) && matches!(call.root().text(), "uses" | "pest") {
        return Some(Meaning::Marks(vec![pest_setup(call)]));
    }
    let is_own = call
        .receiver()
        .is_none_or(|receiver| receiver.is(Kind::Instance) || receiver.name() == "test");
    match call.name() {
        "markTestSkipped" => Some(Meaning::Marks(vec![Mark::SKIP])),
        "markTestIncomplete" => Some(Meaning::Marks(vec![Mark::Stop(StopKind::Todo, None)])),
        "expect" | "once" | "never" | "exactly" | "any" | "atLeastOnce" | "setUp" | "tearDown"
            if is_own =>
        {
            Some(Meaning::Plumbing)
        }
        _ => None,
    }
}

fn mock_target(call: &Expr) -> Option<Expr> {
    let receiver = call.receiver();
    let is_own =
        receiver.is_none_or(|receiver| receiver.is(Kind::Instance) || receiver.name() == "Mockery");
    match call.name() {
        "mock"
        | "spy"
        | "partialMock"
        | "createMock"
        | "createStub"
        | "createPartialMock"
        | "createConfiguredMock"
        | "createConfiguredStub"
        | "getMockBuilder"
        | "getMockForAbstractClass"
        | "prophesize"
            if is_own =>
        {
            Some(call.arguments().first().cloned().unwrap_or_else(Expr::absent))
        }
        "fake" | "spy" | "partialMock" | "shouldReceive" | "swap" => {
            receiver.filter(|facade| facade.is(Kind::Import)).cloned()
        }
        _ => None,
    }
}

/// Built-ins and constraints that the model has its own way to say.
fn value(call: &Expr) -> Option<Expr> {
    let relation =
        |operator, left: &Expr, right: &Expr| Expr::binary(operator, left.clone(), right.clone());
    Some(match (call.name(), call.receiver(), call.arguments()) {
        ("count" | "strlen", None, [collection]) | ("count", Some(collection), [])
            if !collection.is(Kind::Import) =>
        {
            Expr::new(Kind::Length, "", vec![collection.clone()], call.span())
        }
        ("empty", None, [value]) | ("isEmpty", Some(value), []) => value.wrapped(Kind::Not),
        ("is_null", None, [value]) => relation("===", value, &Expr::leaf(Kind::Null, "null")),
        (
            name @ ("is_array" | "is_string" | "is_int" | "is_bool" | "is_float" | "is_numeric"
            | "is_object"),
            None,
            [value],
        ) => relation("instanceof", value, &Expr::string(&name[3..])),
        ("in_array" | "array_key_exists", None, [item, whole, ..])
        | ("str_contains", None, [whole, item]) => relation("in", item, whole),
        ("str_starts_with", None, [text, affix]) => relation("startswith", text, affix),
        ("str_ends_with", None, [text, affix]) => relation("endswith", text, affix),
        ("getMessage", Some(error), []) if error.is(Kind::Thrown) => error.member("message"),
        ("getCode", Some(error), []) if error.is(Kind::Thrown) => error.member("code"),
        ("getStatusCode" | "status", Some(response), []) => response.member("status"),
        ("json", Some(response), []) => response.member("json"),
        ("anything", Some(_), []) => Expr::of(Kind::Anything, []),
        ("any", Some(owner), []) if owner.name() == "Mockery" => Expr::of(Kind::Anything, []),
        ("isInstanceOf" | "type", Some(owner), [class])
            if owner.is(Kind::Instance) || owner.name() == "Mockery" =>
        {
            class.wrapped(Kind::Anything)
        }
        ("equalTo" | "identicalTo", Some(owner), [value]) if owner.is(Kind::Instance) => {
            value.clone()
        }
        _ => return None,
    })
}

/// `uses(TestCase::class)->group("slow")->in("Feature")`, as far as the chain has come.
fn pest_setup(chain: &Expr) -> Mark {
    let given = |names: &[&str]| -> Vec<Expr> {
        let links = chain.spine().filter(|link| link.is_call() && names.contains(&link.name()));
        links.flat_map(Expr::arguments).cloned().collect()
    };
    let texts = |names| {
        given(names).iter().map(|value| value.as_text().unwrap_or_default().to_owned()).collect()
    };
    Mark::Extends {
        bases: given(&["uses", "use", "extend", "extends"]),
        groups: texts(&["group"]),
        folders: texts(&["in"]),
    }
}

fn needs_unreleased_php(requirement: &str) -> bool {
    let version = requirement.trim_start_matches("PHP ").trim_start_matches(['>', '=', '^', ' ']);
    version
        .split('.')
        .next()
        .and_then(|major| major.parse::<u32>().ok())
        .is_some_and(|major| major >= 10)
}
