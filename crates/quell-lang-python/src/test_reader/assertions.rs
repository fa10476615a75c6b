//! The assertion functions of unittest, `unittest.mock`, pytest, Django and NumPy.

use quell_core::test_model::{Claim, Equality, Expr, Kind, Matcher, Meaning, claims_of};

pub(super) fn meaning(call: &Expr) -> Option<Meaning> {
    let (name, arguments) = (call.name(), call.arguments());
    let is_pytest = call.module().is_some_and(|module| module.starts_with("pytest"));
    let is_own = call.receiver().is_some_and(|receiver| receiver.is(Kind::Instance));
    let claims = match name {
        "raises" if is_pytest || call.parts()[0].is(Kind::Name) => {
            return Some(raises(call, call.keyword("match"), 1));
        }
        "assertRaises" => return Some(raises(call, None, 1)),
        "assertRaisesRegex" | "assertRaisesRegexp" => {
            return Some(raises(call, call.argument(1, "expected_regex"), 2));
        }
        "assertRaisesMessage" => {
            return Some(raises(
                call,
                call.argument(1, "expected_message").map(escaped).as_ref(),
                2,
            ));
        }
        "warns" if is_pytest => warns(call, call.keyword("match")),
        "deprecated_call" if is_pytest => warns(call, call.keyword("match")),
        "assertWarns" | "assertWarnsRegex" => warns(call, call.argument(1, "expected_regex")),
        "match"
            if let Some(error) = call.receiver().filter(|receiver| receiver.is(Kind::Thrown)) =>
        {
            return Some(Meaning::checks(
                matches(&error.member("message"), arguments.first()),
                &Expr::boolean(true),
            ));
        }
        "nullcontext" | "does_not_raise" if arguments.is_empty() => {
            Matcher::Not(&Matcher::Throws).apply(&Expr::coming_act(), &[])
        }
        "fail" if is_pytest || is_own => Matcher::Fails.apply_to(&[]),
        _ if !name.trim_start_matches('_').starts_with("assert") => return None,
        "assertAlmostEqual" | "assertAlmostEquals" | "assert_almost_equal" => {
            let [first, second, ..] = arguments else { return None };
            let (subject, value) =
                if first.is_constant() { (second, first) } else { (first, second) };
            let precision =
                call.keyword("delta").or(call.keyword("decimal")).or(call.argument(2, "places"));
            let matcher =
                if call.keyword("delta").is_some() { Matcher::Delta } else { Matcher::Places(7.0) };
            matcher
                .apply(subject, &[value].into_iter().chain(precision).cloned().collect::<Vec<_>>())
        }
        "assert_allclose" => {
            let [subject, value, ..] = arguments else { return None };
            let near = value.near(
                call.argument(3, "atol"),
                call.argument(2, "rtol").or(Some(&Expr::number(1e-7))),
            );
            Matcher::EQUAL.apply(subject, &[near])
        }
        _ if let Some((matcher, mock)) = of_mock(name).zip(call.receiver()) => {
            matcher.apply(mock, arguments)
        }
        _ if let Some(matcher) = of_test_case(name) => matcher.apply_to(arguments),
        _ => {
            let values: Vec<Expr> = arguments
                .iter()
                .filter(|one| !(one.is(Kind::Named) && one.text() == "msg"))
                .cloned()
                .collect();
            match (
                call.receiver().filter(|receiver| !is_own && !receiver.is(Kind::Import)),
                values.split_first(),
            ) {
                (Some(receiver), _) => vec![Claim::unknown(name, receiver, &values)],
                (None, Some((subject, rest))) => vec![Claim::unknown(name, subject, rest)],
                (None, None) => vec![Claim::unknown(name, &Expr::absent(), &[])],
            }
        }
    };
    Some(Meaning::checks(claims, call))
}

fn of_test_case(name: &str) -> Option<Matcher> {
    use Matcher::*;
    Some(match name {
        "assertEqual"
        | "assertEquals"
        | "assertListEqual"
        | "assertDictEqual"
        | "assertTupleEqual"
        | "assertSetEqual"
        | "assertSequenceEqual"
        | "assertMultiLineEqual"
        | "assert_equal"
        | "assert_array_equal" => Matcher::EQUAL,
        "assertNotEqual" | "assertNotEquals" => Not(&Matcher::EQUAL),
        "assertCountEqual" => Equals(Equality::Unordered),
        "assertTrue" | "assert_" => Truthy,
        "assertFalse" => Matcher::FALSY,
        "assertIs" => Matcher::STRICT,
        "assertIsNot" => Not(&Matcher::STRICT),
        "assertIsNone" => Matcher::NULL,
        "assertIsNotNone" => Not(&Matcher::NULL),
        "assertIn" => Relation("in"),
        "assertNotIn" => Not(&Relation("in")),
        "assertIsInstance" => Matcher::TYPE,
        "assertNotIsInstance" => Not(&Matcher::TYPE),
        "assertGreater" => Relation(">"),
        "assertGreaterEqual" => Relation(">="),
        "assertLess" => Relation("<"),
        "assertLessEqual" => Relation("<="),
        "assertRegex" | "assertRegexpMatches" => Matcher::MATCHES,
        "assertNotRegex" => Not(&Matcher::MATCHES),
        "assertStartsWith" => Relation("startswith"),
        "assertEndsWith" => Relation("endswith"),
        "assertDictContainsSubset" => Flipped(&Subset),
        "assertContains" => On("content", &Contains),
        "assertNotContains" => On("content", &Not(&Contains)),
        _ => return None,
    })
}

fn of_mock(name: &str) -> Option<Matcher> {
    use Matcher::*;
    Some(match name.replace("awaited", "called").as_str() {
        "assert_called" => Called,
        "assert_not_called" => On("calls", &Empty),
        "assert_called_once" => CalledOnce,
        "assert_called_with" => LastCalledWith,
        "assert_called_once_with" => CalledOnceWith,
        "assert_any_call" | "assert_any_await" => CalledWith,
        _ => return None,
    })
}

/// A context that expects an error or, with a function at `callable`, a call that does.
fn raises(call: &Expr, message: Option<&Expr>, callable: usize) -> Meaning {
    let called = call
        .arguments()
        .get(callable..)
        .filter(|rest| rest.first().is_some_and(|first| !first.is(Kind::Named)));
    let act = match called {
        Some([callback]) if callback.is(Kind::Callback) => callback.parts()[0].clone(),
        Some(parts) => Expr::new(Kind::Call, "", parts.to_vec(), call.span()),
        None => Expr::coming_act(),
    };
    let error = act.wrapped(Kind::Thrown);
    let mut claims = Matcher::Throws.apply(&act, &[]);
    claims.extend(
        call.argument(0, "expected_exception")
            .into_iter()
            .flat_map(|types| Matcher::TYPE.apply(&error, std::slice::from_ref(types))),
    );
    claims.extend(matches(&error.member("message"), message));
    if let Some(condition) = call
        .keyword("check")
        .filter(|check| check.is(Kind::Callback))
        .map(|check| &check.parts()[0])
    {
        let mut given = None;
        condition.walk(&mut |part| given = given.or(part.is(Kind::Given).then_some(part)));
        claims.extend(claims_of(
            &given.map_or_else(|| condition.clone(), |given| condition.replace(given, &error)),
        ));
    }
    Meaning::checks(claims, &error)
}

fn warns(call: &Expr, message: Option<&Expr>) -> Vec<Claim> {
    let warning = Expr::coming_act().member("warning");
    let category = call.argument(0, "expected_warning").cloned();
    // `warns(None)` only records warnings, and expects none in particular.
    if category.as_ref().is_some_and(|category| category.is(Kind::Null)) {
        return Vec::new();
    }
    let default = if call.name() == "deprecated_call" { "DeprecationWarning" } else { "Warning" };
    let category = category.unwrap_or_else(|| Expr::leaf(Kind::Name, default));
    [Matcher::TYPE.apply(&warning, &[category]), matches(&warning.member("message"), message)]
        .concat()
}

fn matches(subject: &Expr, pattern: Option<&Expr>) -> Vec<Claim> {
    let pattern = pattern.filter(|pattern| !pattern.is(Kind::Null));
    pattern
        .map(|pattern| Matcher::MATCHES.apply(subject, std::slice::from_ref(pattern)))
        .unwrap_or_default()
}

/// The pattern for literal text, as `re.escape` gives.
pub(super) fn escaped(text: &Expr) -> Expr {
    text.as_text().map_or_else(|| text.clone(), |text| Expr::string(&regex::escape(text)))
}
