use fastrand::Rng;
use quell_core::source::Access;
use quell_core::{Language, Value};
use quell_lang_python::Python;
use serde_json::json;

use crate::support::{call, lower, plan, project, raises, run_python};

fn text(rng: &mut Rng) -> String {
    let awkward = [
        '"', '\'', '\\', '\n', '\r', '\0', '{', '#', 'é', '\u{85}', '\u{2028}', '\u{feff}', '😀',
        'a', '(', ',',
    ];
    (0..rng.usize(..8))
        .map(|_| if rng.bool() { rng.choice(awkward).unwrap() } else { rng.char(..) })
        .collect()
}

/// A value, and its description in JSON, which Python can build without our printer.
fn value(rng: &mut Rng, depth: u32) -> (Value, serde_json::Value) {
    let items = |rng: &mut Rng| {
        (0..rng.usize(..4)).map(|_| value(rng, depth + 1)).unzip::<_, _, Vec<_>, Vec<_>>()
    };
    match rng.u8(..if depth < 3 { 9 } else { 6 }) {
        0 => (Value::Null, json!(["NoneType", null])),
        1 => Some(rng.bool()).map(|truth| (Value::Bool(truth), json!(["bool", truth]))).unwrap(),
        2 => Some(rng.i64(..) >> rng.u8(..64))
            .map(|number| (Value::Int(number), json!(["int", number])))
            .unwrap(),
        3 => {
            let number =
                [f64::from_bits(rng.u64(..) & !(1 << 52)), rng.f64(), -0.0, f64::NEG_INFINITY]
                    [rng.usize(..4)];
            (Value::float(number), json!(["float", number.to_be_bytes()]))
        }
        4 => Some(text(rng)).map(|text| (Value::str(&text), json!(["str", text]))).unwrap(),
        5 => Some(text(rng).into_bytes())
            .map(|bytes| (Value::Bytes(bytes.clone()), json!(["bytes", bytes])))
            .unwrap(),
        6 => Some(items(rng))
            .map(|(items, shown)| (Value::List(items), json!(["list", shown])))
            .unwrap(),
        7 => Some(items(rng))
            .map(|(items, shown)| (Value::Tuple(items), json!(["tuple", shown])))
            .unwrap(),
        _ => {
            let (key, (item, shown)) = (text(rng), value(rng, depth + 1));
            (Value::Map(vec![(Value::str(&key), item)]), json!(["dict", [[key, shown]]]))
        }
    }
}

const DESCRIBE: &str = r#"
import json, pathlib, struct
EXPECTED = iter(json.loads(pathlib.Path("expected.json").read_bytes()))
def describe(value):
    if isinstance(value, float): shown = list(struct.pack(">d", value))
    elif isinstance(value, bytes): shown = list(value)
    elif isinstance(value, (list, tuple)): shown = [describe(item) for item in value]
    elif isinstance(value, dict): shown = [[key, describe(item)] for key, item in value.items()]
    else: shown = value
    return [type(value).__name__, shown]
def charge(value):
    described, message = next(EXPECTED)
    assert describe(value) == described
    raise ValueError(message)
"#;

#[test]
fn python_reads_back_every_printed_value_and_message() {
    let mut rng = Rng::with_seed(1);
    let (mut plans, mut expected) = (Vec::new(), Vec::new());
    for _ in 0..300 {
        let ((value, described), message) = (value(&mut rng, 0), format!("<{}>", text(&mut rng)));
        plans.push(plan(
            "echoes",
            &call("echo", "charge", [value]),
            raises("ValueError", &message),
        ));
        expected.push(json!([described, message]));
    }
    let tests =
        Python.print_tests("test_echo.py", None, &plans, &project(&[("echo.py", DESCRIBE)])).text;
    let files = project(&[
        ("echo.py", DESCRIBE),
        ("test_echo.py", &tests),
        ("expected.json", &json!(expected).to_string()),
    ]);
    assert!(run_python(&files, &["-m", "pytest", "-qx", "-W", "error"]).contains("300 passed"));
}

#[test]
fn lowering_reads_back_every_printed_value() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..500 {
        let (value, _) = value(&mut rng, 0);
        let text = format!("def f(x={}): pass", Python.print_value(&value));
        let function = lower(&[("m.py", &text)]).functions.remove(0);
        assert!(matches!(function.access, Access::Path(_)));
        assert_eq!(function.params[0].default, Some(value), "{text}");
    }
}

const PIECES: [&str; 10] = [
    "# A comment.\n",
    "'''Docs.'''\n",
    "from __future__ import annotations\n",
    "import os  # why\n",
    "from shop import (\n    other,\n    zebra)\n",
    "from shop import Cart; x = 1\n",
    "\n\ndef test_charge_fails():\n    assert 'é'\n    # the end\n",
    "class TestOld(__import__('unittest').TestCase):\n    def test_old(self): pass\n",
    "if __name__ == '__main__':\n    pass\n",
    "\n   \n",
];

#[test]
fn inserting_tests_keeps_every_other_byte_and_compiles() {
    let mut rng = Rng::with_seed(3);
    let files = project(&[("shop.py", "def charge(): pass")]);
    let plans = [plan(
        "fails",
        &call("shop", "charge", [call("decimal", "Decimal", [])]),
        raises("ValueError", "no"),
    )];
    let mut printed = Vec::new();
    for index in 0..400 {
        let share = rng.f32();
        let mut existing: String = PIECES.into_iter().filter(|_| rng.f32() < share).collect();
        for (from, to) in [("    ", "\t"), ("\n", "\r\n")] {
            existing = if rng.bool() { existing.replace(from, to) } else { existing };
        }
        existing.truncate(if rng.bool() { existing.trim_end().len() } else { existing.len() });
        let mark = if rng.bool() { "\u{feff}" } else { "" };
        let existing = format!("{mark}{existing}");

        let result = Python.print_tests("test_shop.py", Some(&existing), &plans, &files);
        let mut around = result.text.clone();
        result.tests.iter().rev().for_each(|test| around.replace_range(test.span.range(), ""));
        let mut remaining = around.bytes();
        assert!(existing.bytes().all(|byte| remaining.any(|other| other == byte)), "{existing:?}");
        assert!(result.text.starts_with(mark));
        let mut lines = result.text.lines();
        for old in existing
            .lines()
            .filter(|line| !["import", "other", "zebra"].iter().any(|it| line.contains(it)))
        {
            let is_it = |new: &str| new.trim_start_matches(mark) == old.trim_start_matches(mark);
            assert!(lines.any(is_it), "{old:?} was changed in {:?}", result.text);
        }
        assert!(
            !existing.contains('\r') || !result.text.replace("\r\n", "").contains(['\r', '\n'])
        );
        let test = &result.tests[0];
        assert!(
            test.span.text(&result.text).starts_with(&format!("def {}(", test.name)),
            "{existing:?}"
        );
        assert_eq!(result.text.matches(&format!("def {}(", test.name)).count(), 1);
        assert!(result.text[..test.span.start].contains("import pytest"), "{existing:?}");
        printed.push((format!("t{index}.py"), result.text));
    }
    run_python(&printed.into_iter().collect(), &["-m", "compileall", "-q", "."]);
}

#[test]
fn no_mangled_text_makes_a_reader_panic() {
    let seeds =
        [include_str!("lowering.rs"), include_str!("schemas.rs"), include_str!("printing.rs")]
            .map(|test| test.split("r#\"").nth(1).unwrap().split("\"#").next().unwrap().to_owned());
    let docs = "def f(a):\n    '''é\n\n    Args:\n        a (list of {1, 2}): x\n    :raises A: b\n    Returns\n    ---\n    é : int\n    >>> f(1)\n    2\n    '''\n";
    let mut rng = Rng::with_seed(4);
    let rounds = std::env::var("QUELL_FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    for _ in 0..rounds {
        let mut letters: Vec<char> = docs.chars().chain(seeds[rng.usize(..3)].chars()).collect();
        for _ in 0..rng.usize(1..12) {
            let (at, from) = (rng.usize(..letters.len() - 20), rng.usize(..letters.len() - 20));
            let piece = letters[from..from + rng.usize(..20)].to_vec();
            letters.splice(at..at + rng.usize(..20), piece);
        }
        let text: String = letters.into_iter().collect();
        let files = project(&[("m.py", &text)]);
        let module = Python.lower("m.py", &text, &files).unwrap();
        assert!(module.functions.iter().all(|function| text.get(function.span.range()).is_some()));
        Python.samples("m.py", &text, &files);
        Python.samples("m.md", &text, &files);
        Python.inspect("m.py", &text, &files);
        Python.print_tests(
            "m.py",
            Some(&text),
            &[plan("fails", &call("m", "f", []), raises("E", "no"))],
            &files,
        );
    }
}
