use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};
use quell_core::observation::Ending;
use quell_core::{Language, Symbol, Value};
use quell_lang_js::JavaScript;

use crate::support::{Project, call, files, probe, raises, symbol};

fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(any::<char>(), 0..8).prop_map(String::from_iter)
}

fn data() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        prop::sample::select(vec![
            Value::Null,
            Value::Undefined,
            Value::Bool(true),
            Value::float(f64::INFINITY),
            Value::float(-0.0)
        ]),
        any::<i32>().prop_map(|number| Value::Int(number.into())),
        any::<f64>()
            .prop_filter("whole numbers come back as such", |it| it.fract() != 0.0
                || it.abs() > 1e16)
            .prop_map(Value::float),
        text().prop_map(Value::Str),
    ];
    // Keys that are numbers would be put in order.
    let key = || prop_oneof![Just("__proto__".to_owned()), text().prop_map(|key| key + "k")];
    scalar.prop_recursive(2, 12, 3, move |part| {
        prop_oneof![
            prop::collection::vec(part.clone(), 0..3).prop_map(Value::List),
            prop::collection::btree_map(key(), part, 0..3).prop_map(|it| Value::Map(
                it.into_iter().map(|(key, value)| (Value::Str(key), value)).collect()
            )),
        ]
    })
}

#[test]
fn node_evaluates_a_printed_value_to_that_value() {
    let mut random = TestRunner::new(seeded());
    let values: Vec<Value> =
        (0..1000).map(|_| data().new_tree(&mut random).unwrap().current()).collect();
    let project = Project::new(&[("package.json", r#"{"scripts": {"test": "node --test"}}"#)]);
    let mut runner = project.toolchain().start(0, &[]).unwrap();
    for (value, seen) in values.iter().zip(probe(&mut *runner, "a.js", "a.test.js", &values, None))
    {
        let Ending::Returned(seen) = seen.ending else { panic!("{value:?}: {seen:?}") };
        assert_eq!(seen.literal.as_ref(), Some(value));
    }
}

const LINES: [&str; 9] = [
    "'use strict';",
    "// naïve",
    "const { refund } = require('../pay') // note",
    "import { a, } from \"vitest\"; let charge",
    "describe('charge', () => {\n\tit('says a', () => {})\n})",
    "describe('charge', () => { it('b', () => {}) });",
    "test(`c`, () => {});",
    "/* test('d') */",
    "",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn inserting_a_test_keeps_every_other_byte(
        lines in prop::sample::subsequence(&LINES[..], 0..LINES.len()),
        newline in prop::sample::select(vec!["\n", "\r\n"]),
        has_mark in any::<bool>(),
        message in text(),
    ) {
        let existing = format!("{}{}", if has_mark { "\u{feff}" } else { "" }, lines.join("\n").replace('\n', newline));
        let project = files(&[("pay.js", "exports.charge = () => {}; exports.refund = () => {};")]);
        let plan = raises("charge", &call(symbol("pay.js", "charge"), []), Symbol::builtin("TypeError"), &message);
        let printed = JavaScript.print_tests("test/pay.test.js", Some(&existing), &[plan], &project);

        let mut around = printed.text.clone();
        printed.tests.iter().rev().for_each(|test| around.replace_range(test.span.range(), ""));
        let mut rest = around.bytes();
        prop_assert!(existing.bytes().all(|byte| rest.any(|it| it == byte)), "{}", printed.text);
        prop_assert_eq!(printed.text.starts_with('\u{feff}'), has_mark);
        if existing.contains('\r') {
            prop_assert!(!printed.text.replace("\r\n", "").contains(['\r', '\n']), "{:?}", printed.text);
        }
        let inspect = |text: &str| JavaScript.inspect("test/pay.test.js", text, &project);
        let (before, after) = (inspect(&existing), inspect(&printed.text));
        prop_assert!(after.syntax_errors.is_empty(), "{}", printed.text);
        let mut others: Vec<_> = after.tests.iter().map(|test| &test.name).collect();
        others.retain(|name| **name != printed.tests[0].name);
        prop_assert_eq!(after.tests.len(), before.tests.len() + 1, "{}", printed.text);
        prop_assert_eq!(others, before.tests.iter().map(|test| &test.name).collect::<Vec<_>>());
    }

    #[test]
    fn any_text_can_be_read(pieces in prop::collection::vec(prop::sample::select(PIECES.split(' ').collect::<Vec<_>>()), 0..40)) {
        let text = format!("import {{ z }} from 'zod'; {}", pieces.join(" "));
        let project = files(&[("a.ts", &text)]);
        let module = JavaScript.lower("a.ts", &text, &project).unwrap();
        prop_assert!(module.functions.iter().all(|function| text.get(function.span.range()).is_some()));
        JavaScript.samples("a.ts", &text, &project);
        JavaScript.inspect("a.ts", &text, &project);
    }
}

const PIECES: &str = "export default const a = a.prototype.b module.exports z.object({ z.string().min( function f( class extends ( ) ) \
    { } } [ ] , ; : => throw new if switch case return try catch 'é' `${ 1 ? ... this. /**@param{é*/ /**@example*/ <T> interface enum * from './a'";
