use insta::assert_snapshot;
use quell_core::source::{Block, Flow, Module, Raise};
use quell_core::{Language, apply_edits};
use quell_lang_python::Python;

use crate::outline::{flow, signature, ty};
use crate::support::{lower, project, run_python, show};

const GUARDS: &str = r#"
import re
from .limits import MAX
from .errors import Refused as Oops
CODE = re.compile(r"[A-Z]{3}", re.I)
SIZES = frozenset({"s", "m"})

def chain(n):
    if n is None:
        raise TypeError
    elif not 0 < n <= MAX * 2:
        raise Oops(f"{n} is over {MAX}, sorry")
    else:
        raise ValueError("%d of %s" % (n, n))

def joined(size, code):
    if size not in SIZES or len(code) > 3 and not CODE.fullmatch(code):
        msg = "bad {!r} size".format(size)
        raise ValueError(
            msg
        )

def handled(text):
    try:
        return int(text)
    except (ValueError, Oops) as error:
        raise TypeError("not a number: " + text) from error
    except OSError:
        raise

def matched(kind):
    match kind:
        case "a" | "b":
            return 1
        case -1:
            raise NotImplementedError
        case int() if kind > 5:
            raise Oops()
        case _:
            raise KeyError(kind)

async def asserted(items):
    assert isinstance(items, (list, str)), "items must be a list"
    async with items as opened:
        for item in opened:
            if type(item) is not int: raise TypeError("ints only")
            yield 1 if item else 0

class Tank:
    LIMIT = 10
    def fill(self, MAX):
        while self.level >= self.LIMIT or MAX == 1:
            raise self.error("full")
"#;

fn guards(text: &str) -> Module {
    lower(&[
        ("shop/pay.py", text),
        ("shop/__init__.py", ""),
        ("shop/limits.py", "MAX = 250"),
        ("shop/errors.py", "class Refused(Exception): ..."),
    ])
}

fn flows(module: &Module) -> String {
    module
        .functions
        .iter()
        .map(|function| format!("{}: {}\n", function.name, flow(&function.body)))
        .collect()
}

fn raises<'a>(block: &'a Block) -> Vec<&'a Raise> {
    let inside = |step: &'a Flow| match step {
        Flow::Raise(raise) => vec![raise],
        Flow::If { then, otherwise, .. } => [raises(then), raises(otherwise)].concat(),
        Flow::Loop { body, .. } => raises(body),
        Flow::Try { handlers, .. } => {
            handlers.iter().flat_map(|handler| raises(&handler.body)).collect()
        }
        Flow::Leave => Vec::new(),
    };
    block.flow.iter().flat_map(inside).collect()
}

#[test]
fn every_form_of_guard_is_read() {
    assert_snapshot!(flows(&guards(GUARDS)));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let saved =
        format!("\u{feff}{}", GUARDS.trim_end().replace("    ", "\t").replace('\n', "\r\n"));
    assert_eq!(flows(&guards(&saved)), flows(&guards(GUARDS)));
}

#[test]
fn every_violation_compiles_and_keeps_the_lines() {
    let module = guards(GUARDS);
    let mut texts = Vec::new();
    for function in &module.functions {
        let edits = raises(&function.body)
            .into_iter()
            .flat_map(|raise| [Some(&raise.removal), raise.escape.as_ref()]);
        for edit in edits.chain([function.early_return.as_ref()]) {
            let text = apply_edits(GUARDS, [edit.unwrap()]);
            assert_eq!(text.lines().count(), GUARDS.lines().count());
            texts.push(text);
        }
    }
    let files = texts.into_iter().enumerate().map(|(index, text)| (format!("v{index}.py"), text));
    run_python(&files.collect(), &["-m", "compileall", "-q", "."]);
}

#[test]
fn a_swallowing_function_hides_one_error_and_keeps_its_strings() {
    let text = "def pick(key):\n\t'''Docs.'''\n\tif key == 1:\n\t\treturn '''a\n\tb'''\n\treturn {}[key] if key else 1 / 0";
    let edits =
        Python.swallow(text, &lower(&[("m.py", text)]).functions[0], "LookupError").unwrap();
    let check =
        "\nprint(repr(pick(1)), pick(2))\ntry: pick(0)\nexcept ZeroDivisionError: print('raised')";
    let script = apply_edits(text, &edits) + check;
    assert_eq!(run_python(&project(&[("m.py", &script)]), &["m.py"]), "'a\\n\\tb' None\nraised\n");
}

#[test]
fn functions_say_how_they_are_called() {
    let text = r#"
from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Literal, Optional, overload
import attrs, datetime
Amount = int | float

@overload
def pay(amount: int): ...
def pay(amount: Amount, /, to: "Optional[list[Card]]" = None, *notes: str, mode: Literal["a", "b"] = "a", **more):
    def inner(): pass

try:
    def _fast(when: Annotated[datetime.date, "day"], limit: int = None): pass
except ImportError:
    pass

class Card:
    def __new__(cls, number): pass
    @classmethod
    def parse(cls, text): pass
    @property
    def pin(self): pass
    @pin.setter
    def pin(self, digits): pass
    def __getitem__(self, key): pass
    def __lt__(self, other): pass
    def __len__(self): pass
    def __secret(self): pass
    class Chip:
        @staticmethod
        def read(slot): pass

@dataclass
class Base:
    sku: str
    KIND: ClassVar[str] = "x"

@dataclass(kw_only=True)
class Line(Base):
    count: int = 1
    tags: set[str] = field(default_factory=set)
    total: int = field(init=False)
    def __post_init__(self): pass

@attrs.define
class Point:
    _x: float
"#;
    let module = lower(&[("src/shop/pay.py", text)]);
    assert_snapshot!(module.functions.iter().map(signature).collect::<Vec<_>>().join("\n"));
    let line = module.functions.iter().find(|function| function.params.len() == 3).unwrap();
    assert_eq!(line.mentions, ["__post_init__"]);
}

#[test]
fn a_body_shows_what_its_parameters_are_for() {
    let text = r#"
def run(name, rows, key, options, count):
    for a, b in rows:
        key(helper(a), name.strip(), options["depth"], count - 1.5, "mode")
    raise ValueError("a message")
def helper(x): pass
"#;
    let run = &lower(&[("m.py", text)]).functions[0];
    let used: Vec<String> = run
        .params
        .iter()
        .map(|param| format!("{} {:?}", ty(&param.used_as[0]), param.members))
        .collect();
    assert_eq!(
        used,
        [
            r#"Str ["strip"]"#,
            "List[Tuple[?, ?]] []",
            "Callable []",
            r#"Map[?, ?] ["depth"]"#,
            "Float []"
        ]
    );
    assert_eq!(
        run.literals.iter().map(show).collect::<Vec<_>>(),
        [r#""depth""#, "1.5", r#""mode""#]
    );
    assert_eq!(run.mentions, ["helper", "strip"]);
}

#[test]
fn functions_reached_through_tables_defaults_and_computed_names_are_mentioned() {
    let text = "def _csv(): pass\ndef _trim(): pass\nREADERS = {'csv': _csv}\nclass Bus:\n def on_stop(self): pass\n \
        def send(self, kind, clean=_trim):\n  READERS[kind]()\n  getattr(self, f'on_{kind}')(self[0])";
    let send = lower(&[("m.py", text)]).functions.pop().unwrap();
    assert_eq!(send.mentions, ["_trim", "READERS", "_csv", "on_stop", "__getitem__"]);
}

#[test]
fn modules_are_named_as_the_project_imports_them() {
    let cases: [(_, &[(&str, &str)], _); 6] = [
        ("src/shop/pay.py", &[("src/shop/__init__.py", "")], "shop.pay"),
        ("src/acme/shop/pay.py", &[("src/acme/shop/__init__.py", "")], "acme.shop.pay"),
        ("src/pay.py", &[("tests/test_pay.py", "from src.pay import f")], "src.pay"),
        ("backend/app/pay.py", &[("backend/app/__init__.py", "from app.pay import f")], "app.pay"),
        ("libs/billing/shop/pay.py", &[("libs/billing/pyproject.toml", "")], "shop.pay"),
        ("pay.py", &[], "pay"),
    ];
    for (path, others, name) in cases {
        let files = [&[(path, "class A: pass")], others].concat();
        assert_eq!(lower(&files).classes[0].symbol.module, name, "{path}");
    }
}

#[test]
fn a_broken_region_is_named_and_the_rest_is_read() {
    let module = lower(&[(
        "m.py",
        "def a(x):\n    x = = 1\n\ndef b(x):  # quell-ignore: why\n    raise KeyError\n",
    )]);
    assert_eq!(module.unread_lines, [2]);
    assert_eq!(flow(&module.functions[1].body), "KeyError[]");
    assert_eq!(module.ignore_comments, [(4, "# quell-ignore: why".to_owned())]);
}

#[test]
fn names_that_lead_in_circles_come_to_an_end() {
    let text = "from b import *\nA = B\nB = A\nT = list['T'] | dict[T, T]\nclass C(D): pass\nclass D(C): pass\n\
        def f(x: T):\n    if x > A or x > Z: raise C";
    assert_eq!(
        flows(&lower(&[("a.py", text), ("b.py", "from a import *")])),
        "f: if (x Greater ? or x Greater ?) {C[]}\n"
    );
}
