use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};
use quell_core::plan::Expectation;
use quell_core::{Language, Value};
use quell_lang_php::Php;

use crate::probes::{CART, observe, returned};
use crate::support::{Project, cart_call, files, plan, raises};

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

fn text() -> impl Strategy<Value = String> {
    prop_oneof![r#"[a\\'"$\{\}?>*/\n\r\x00x0u]{0,8}"#, "(?s).{0,6}"]
}

fn value() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::Bool),
        prop_oneof![any::<i64>(), Just(i64::MIN), Just(i64::MAX)].prop_map(Value::Int),
        prop_oneof![any::<f64>(), Just(f64::INFINITY), Just(1.0)].prop_map(Value::float),
        text().prop_map(Value::Str),
        any::<[u8; 3]>().prop_map(|bytes| Value::Bytes([&[0xff], &bytes[..]].concat())),
    ];
    scalar.prop_recursive(2, 8, 3, |inner| {
        let entry = |(key, item)| Value::Map(vec![(Value::Str(format!("k{key}")), item)]);
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::List),
            (text(), inner).prop_map(entry),
        ]
    })
}

fn values(count: usize) -> Vec<Value> {
    let (strategy, mut runner) = (value(), TestRunner::new(config()));
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

#[test]
fn php_evaluates_a_printed_value_to_the_same_value() {
    let (project, values) = (Project::new(&[("src/Cart.php", CART)]), values(500));
    let calls: Vec<_> =
        values.iter().map(|it| cart_call("same", std::slice::from_ref(it))).collect();
    for (value, seen) in values.iter().zip(observe(&mut *project.start(&[]), &calls)) {
        assert_eq!(returned(&seen), Some(value), "{}", Php.print_value(value));
    }
}

#[test]
fn a_printed_value_is_read_back_as_the_same_value() {
    for value in values(500) {
        let text = format!("<?php new Box({});", Php.print_value(&value));
        let samples = Php.samples("tests/BoxTest.php", &text, &files(&[]));
        assert_eq!(samples.first().map(Value::children), Some(vec![&value]), "{text}");
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn inserting_tests_keeps_every_other_byte_and_users_text_stays_text(
        head in prop::sample::select(vec![
            "<?php\n", "<?php ", "<?php\nnamespace T;\n\nuse A\\{B, C};\nuse Z;\n",
            "<?php\n// é\nnamespace T;\nuse Other\\Cart;\n/** Docs. */\n",
        ]),
        members in prop::sample::select(vec![
            "", "\n", "\n\tpublic function testAddRejects() {}\n", " const A = 1; // end\n",
        ]),
        tail in prop::sample::select(vec!["", "\n", "\nclass Helper {}\n", "\n?>\n"]),
        newline in prop::sample::select(vec!["\n", "\r\n"]),
        value in value(),
        text in text(),
    ) {
        let old = format!("{head}class CartTest extends Base {{{members}}}{tail}").replace('\n', newline);
        let call = cart_call("add", &[value]);
        let mut plans = [
            plan("rejects", &call, raises("RangeException", &text)),
            plan(&text, &call, Expectation::Todo(text.clone())),
        ];
        plans[0].notes.push(text);
        let printed = Php.print_tests("tests/CartTest.php", Some(&old), &plans, &files(&[]));

        let mut around = printed.text.clone();
        printed.tests.iter().rev().for_each(|test| around.replace_range(test.span.range(), ""));
        let mut new = around.bytes();
        prop_assert!(old.bytes().all(|byte| new.any(|other| other == byte)));
        let inspection = Php.inspect("tests/CartTest.php", &printed.text, &files(&[]));
        prop_assert!(inspection.syntax_errors.is_empty(), "{}", printed.text);
        let found: Vec<_> = inspection.tests.iter().rev().take(2).map(|it| (&it.name, it.span)).collect();
        prop_assert_eq!(found, printed.tests.iter().rev().map(|it| (&it.name, it.span)).collect::<Vec<_>>());
        prop_assert!(!old.contains('\r') || !printed.text.replace("\r\n", "").contains('\n'));
    }
}
