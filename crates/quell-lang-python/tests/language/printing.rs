use insta::assert_snapshot;
use quell_core::plan::{Claim, Expectation, Predicate, RESULT, TestPlan};
use quell_core::source::Type;
use quell_core::{Arg, Language, Symbol, Value};
use quell_lang_python::Python;

use crate::support::{call, plan, project, raises, run_python};

const CORE: &str = r#"
import pydantic
def charge(amount, *more, **named):
    if amount == 0:
        raise ValueError("amount (in $) must be > 0.")
    if isinstance(amount, str) and "\n" in amount:
        raise ValueError(amount)
    return {"total": amount}
async def fetch(n): return n
async def stream():
    yield 1
def list(): return []
class Set:
    def __init__(self, name): self.name = name
    @property
    def size(self): raise KeyError("no size")
class Order(pydantic.BaseModel):
    count: int = pydantic.Field(gt=0)
"#;

const PACKAGE: [(&str, &str); 2] =
    [("shop/__init__.py", "from ._core import charge, Set"), ("shop/_core.py", CORE)];

fn charge(amount: Value) -> Value {
    call("shop._core", "charge", [amount])
}

fn zero() -> TestPlan {
    plan("rejects 0", &charge(Value::Int(0)), raises("ValueError", "amount (in $) must be > 0."))
}

fn plans() -> Vec<TestPlan> {
    let claim = |predicate| Claim { subject: Value::Local(RESULT.to_owned()), predicate };
    let holds = |predicate| Expectation::Holds(vec![claim(predicate)]);
    let set = Value::New {
        class: Symbol::new("shop._core", "Set"),
        args: vec![Arg::named("name", Value::TempPath("a b".into()))],
    };
    let order = Value::Validate {
        schema: Symbol::new("shop._core", "Order"),
        input: Box::new(Value::Map(vec![(Value::str("count"), Value::Int(0))])),
    };
    let invalid = Symbol::new("pydantic_core._pydantic_core", "ValidationError");
    let words = Value::List((0..9).map(|n| Value::str(format!("word number {n}"))).collect());
    let hostile = "\"\"\"'\\\n\u{1b}[31m\u{202e}# é";
    let mut noted = plan("keeps text", &charge(Value::str(hostile)), raises("ValueError", hostile));
    noted.notes = vec!["import os\rraise SystemExit\0".to_owned()];
    vec![
        zero(),
        zero(),
        plan(
            "accepts -1",
            &charge(Value::Int(-1)),
            Expectation::Holds(vec![
                claim(Predicate::HasType(Type::Map(Box::default(), Box::default()))),
                claim(Predicate::HasKeys(vec!["total".into()])),
            ]),
        ),
        plan(
            "accepts many",
            &call("shop._core", "charge", [words, Value::Null]),
            Expectation::DoesNotRaise,
        ),
        plan("has no size", &set.member("size"), raises("KeyError", "no size")),
        plan(
            "blames count",
            &order,
            Expectation::Raises { error: invalid, message: None, field: Some("count".into()) },
        ),
        plan(
            "awaits",
            &Value::Await(Box::new(call("shop._core", "fetch", [Value::Bool(true)]))),
            holds(Predicate::Equals(Value::Bool(true))),
        ),
        plan(
            "streams",
            &Value::DrainAsync(Box::new(call("shop._core", "stream", []))),
            holds(Predicate::HasLength(1)),
        ),
        plan(
            "lists",
            &Value::Drain(Box::new(call("shop._core", "list", []))),
            holds(Predicate::Equals(Value::List(Vec::new()))),
        ),
        noted,
    ]
}

fn print(existing: Option<&str>, plans: &[TestPlan]) -> String {
    Python.print_tests("tests/test_core.py", existing, plans, &project(&PACKAGE)).text
}

fn pytest(text: &str) -> String {
    let files = project(&[PACKAGE[0], PACKAGE[1], ("tests/test_core.py", text)]);
    run_python(&files, &["-m", "pytest", "-q", "-W", "error"])
}

#[test]
fn a_new_file_reads_well_and_passes() {
    let text = print(None, &plans());
    assert_snapshot!(text);
    assert!(pytest(&text).contains("10 passed"));
}

#[test]
fn a_unittest_file_gets_a_class_above_its_main_block() {
    let existing = "'''Tests.'''\nimport unittest\n\nimport shop\n\n\nclass OldTests(unittest.TestCase):\n\tdef test_old(self):\n\t\t\
        self.assertTrue(shop.charge('a'))\n\n\n# Run it.\nif __name__ == '__main__':\n\tunittest.main()\n";
    let text = print(Some(&print(Some(existing), &plans()[..6])), &plans()[6..]);
    assert_snapshot!(text);
    assert!(pytest(&text).contains("11 passed"));
}

#[test]
fn imports_join_those_that_are_there() {
    let cases = [
        ("import pytest\nfrom shop import Set\n", "import pytest\nfrom shop import Set, charge\n"),
        (
            "from shop import (\n    Set,  # kept\n)\n",
            "import pytest\n\nfrom shop import (\n    Set,  # kept\n    charge,\n)\n",
        ),
        ("import os\n", "import os\n\nimport pytest\n\nfrom shop import charge\n"),
        (
            "#!/usr/bin/env python\n\"Docs.\"\n",
            "#!/usr/bin/env python\n\"Docs.\"\n\nimport pytest\n\nfrom shop import charge\n",
        ),
        ("import pytest as pt\nfrom shop import *\n", "import pytest as pt\nfrom shop import *\n"),
        ("charge = 1\n", "import pytest\n\nfrom shop import charge as shop_charge\n\ncharge = 1\n"),
        (
            "import sys, pytest\nsys.path.append('.')\n",
            "import sys, pytest\nsys.path.append('.')\n\nfrom shop import charge\n",
        ),
    ];
    for (existing, header) in cases {
        let text = print(Some(existing), &[zero()]);
        assert_eq!(text.split_once("\n\ndef test_").unwrap().0, header);
    }
}

#[test]
fn a_plain_standard_value_stands_where_it_is_used() {
    let half = Value::New {
        class: Symbol::new("decimal", "Decimal"),
        args: vec![Arg::positional(Value::str("0.5"))],
    };
    let text = print(None, &[plan("takes a half", &charge(half), Expectation::DoesNotRaise)]);
    assert!(
        text.ends_with("():\n    with does_not_raise():\n        charge(Decimal(\"0.5\"))\n"),
        "{text}"
    );
}

#[test]
fn a_scaffold_is_skipped_and_imports_nothing_of_the_project() {
    let mut scaffold =
        plan("rejects 0", &charge(Value::Int(0)), Expectation::Todo("no call was found".into()));
    scaffold.notes = vec!["TODO: make this call reach the guard, ".repeat(3)];
    let text = print(None, &[scaffold]);
    assert_snapshot!(text);
    assert!(pytest(&text).contains("1 skipped"));
}
