use quell_core::source::Relation::{AtLeast, AtMost, Greater};
use quell_core::source::Requirement::{Bound, Length, NotNull, OneOf};

use super::*;

const PARAMS: [&str; 2] = ["amount", "currency"];

fn currencies() -> Requirement {
    OneOf(["USD", "EUR", "GBP"].map(Value::str).to_vec())
}

#[test]
fn reads_what_a_parameter_must_be() {
    let bound = |relation, limit| Bound(relation, Value::Int(limit));
    let cases = [
        ("Must be greater than 0.", vec![bound(Greater, 0)]),
        ("The price, which cannot exceed 1,500", vec![bound(AtMost, 1500)]),
        ("Must be positive and cannot exceed 500.", vec![bound(Greater, 0), bound(AtMost, 500)]),
        (
            "In cents. Must be between 1 and 9 (inclusive).",
            vec![bound(AtLeast, 1), bound(AtMost, 9)],
        ),
        ("must be at most 20 characters long", vec![Length(AtMost, 20)]),
        ("Must be in [0,1].", vec![bound(AtLeast, 0), bound(AtMost, 1)]),
        ("Must not be empty.", vec![Length(AtLeast, 1)]),
        ("Cannot be ``None``.", vec![NotNull]),
        ("One of USD, EUR, GBP.", vec![currencies()]),
        ("The code, must be one of 'USD', 'EUR' or 'GBP'", vec![currencies()]),
    ];
    for (text, rules) in cases {
        let expected: Vec<_> = rules.into_iter().map(|rule| (0, rule)).collect();
        assert_eq!(requirements(text, &PARAMS, Some(0)), expected, "{text}");
    }
}

#[test]
fn hedged_or_vague_prose_states_no_rule() {
    for text in [
        "If strict is set, must be positive.",
        "A list whose weights must be positive.",
        "Must be less than n.",
        "One of the nodes, or a list of them.",
        "Should usually be positive.",
    ] {
        assert_eq!(requirements(text, &PARAMS, Some(0)), [], "{text}");
    }
}

#[test]
fn reads_the_conditions_of_an_error() {
    let text = "If amount is zero or negative, or currency is not one of USD, EUR, GBP.";
    assert_eq!(
        raise_conditions(text, &PARAMS),
        [(0, Bound(Greater, Value::Int(0))), (1, currencies())]
    );
    assert_eq!(raise_conditions("if `amount` <= 0", &PARAMS), [(0, Bound(Greater, Value::Int(0)))]);
    assert_eq!(raise_conditions("If amount is negative and the account is frozen.", &PARAMS), []);
}

#[test]
fn reads_the_keys_of_a_result() {
    assert_eq!(
        result_keys("dict with transaction_id, status, amount."),
        ["transaction_id", "status", "amount"]
    );
    assert_eq!(result_keys("A mapping with the key 'id'"), ["id"]);
    assert!(result_keys("A dict with the results of the run.").is_empty());
}

proptest::proptest! {
    #![proptest_config(proptest::prelude::ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_prose_gives_rules_about_known_parameters_only(
        text in "((?i:if |must |be |not |one of |in |between |and |or |dict with |amount |İ|ß)|[0-9,.()\\[\\]'`≥ ]|\\PC){0,24}"
    ) {
        let rules = [requirements(&text, &PARAMS, Some(0)), raise_conditions(&text, &PARAMS)].concat();
        proptest::prop_assert!(rules.iter().all(|(param, _)| *param < PARAMS.len()));
        proptest::prop_assert!(result_keys(&text).iter().all(|key| plain(&text).contains(key)));
    }
}
