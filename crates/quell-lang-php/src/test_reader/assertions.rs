//! Finds the subject and the matcher in each style of assertion.

use quell_core::test_model::{Claim, Expr, Kind, Matcher, Meaning};

use super::matchers;

pub(super) fn meaning(call: &Expr) -> Option<Meaning> {
    let name = call.name();
    let receiver = call.receiver().filter(|receiver| !is_test_case(receiver));
    let claims = match (name.strip_prefix("assert"), receiver) {
        (Some(rest), None) => own_assertion(call, rest),
        (Some(rest), Some(subject)) => {
            return Some(Meaning::checks(assertion_on(subject, call, rest), subject));
        }
        (None, None) if name == "fail" => Matcher::Fails.apply_to(&[]),
        (None, None) => expected_error(name, call.arguments())?,
        (None, Some(_)) => return pest(call).or_else(|| mock_expectation(call)),
    };
    Some(Meaning::checks(claims, call.receiver().unwrap_or(call)))
}

fn is_test_case(receiver: &Expr) -> bool {
    receiver.is(Kind::Instance)
        || (receiver.is(Kind::Import)
            && matches!(receiver.name(), "Assert" | "TestCase" | "PHPUnit"))
}

fn own_assertion(call: &Expr, name: &str) -> Vec<Claim> {
    let mut arguments: Vec<Expr> = call
        .arguments()
        .iter()
        .filter(|one| one.text() != "message" || !one.is(Kind::Named))
        .cloned()
        .collect();
    arguments.sort_by_key(|argument| argument.is(Kind::Named) && argument.text() != "expected");
    let table = || {
        Expr::leaf(Kind::Name, "database")
            .member(arguments.first().map_or("", |table| table.as_text().unwrap_or(table.name())))
    };
    let rest = arguments.get(1..).unwrap_or_default();
    match (name, matchers::of_phpunit(name)) {
        ("", _) => Matcher::Truthy.apply_to(&arguments),
        ("InternalType", _)
            if let Some(matcher) =
                arguments.first().and_then(|it| matchers::of_type_name(it.text())) =>
        {
            matcher.apply_to(rest)
        }
        ("True", _) if let Some(claims) = arguments.first().and_then(type_check) => claims,
        // Older versions take a tolerance after the message.
        ("Equals", _) if let [expected, actual, _, delta, ..] = &arguments[..] => {
            Matcher::Delta.apply(actual, &[expected.clone(), delta.clone()])
        }
        ("DatabaseHas", _) => Matcher::Subset.apply(&table(), rest),
        ("DatabaseMissing", _) => Matcher::Not(&Matcher::Subset).apply(&table(), rest),
        ("DatabaseCount", _) => Matcher::Length.apply(&table(), rest),
        ("MatchesRegularExpression" | "RegExp", Some(matcher)) if !arguments.is_empty() => {
            matcher.apply(&pattern(&arguments[0]), rest)
        }
        (_, Some(matcher)) => matcher.apply_to(&arguments),
        (_, None) => {
            vec![Claim::unknown(call.name(), arguments.first().unwrap_or(&Expr::absent()), rest)]
        }
    }
}

/// An assertion on a response, a component or a faked facade.
fn assertion_on(subject: &Expr, call: &Expr, name: &str) -> Vec<Claim> {
    let arguments = call.arguments();
    let has_callback = arguments.iter().any(Expr::is_function);
    match (name, matchers::of_response(name)) {
        ("JsonCount", _) => {
            let path =
                arguments.get(1).map_or("", Expr::text).split('.').filter(|key| !key.is_empty());
            Matcher::Length.apply(
                &path.fold(subject.member("json"), |object, key| object.member(key)),
                arguments,
            )
        }
        (_, Some(matcher)) if !has_callback => matcher.apply(subject, arguments),
        _ if subject.is(Kind::Import) && !arguments.is_empty() => {
            vec![Claim::unknown(
                call.name(),
                &Expr::of(Kind::Index, [subject.clone(), arguments[0].clone()]),
                &arguments[1..],
            )]
        }
        _ => vec![Claim::unknown(call.name(), subject, arguments)],
    }
}

/// What `is_string($x)` and its kin say.
fn type_check(call: &Expr) -> Option<Vec<Claim>> {
    let name =
        call.name().strip_prefix("is_").filter(|_| call.is_call() && call.receiver().is_none())?;
    Some(matchers::of_type_name(name)?.apply_to(call.arguments()))
}

/// `expectException` and its kin, which are about whatever the test does last.
pub(super) fn expected_error(name: &str, arguments: &[Expr]) -> Option<Vec<Claim>> {
    let act = Expr::coming_act();
    let about = |member: &str| act.wrapped(Kind::Thrown).member(member);
    let detail = match name {
        "expectException" => {
            return Some(Matcher::Throws.apply(&act, &[class(arguments.first()?)]));
        }
        "expectNotToPerformAssertions"
        | "addToAssertionCount"
        | "DoesNotPerformAssertions"
        | "throwsNoExceptions" => Matcher::Not(&Matcher::Throws).apply(&act, &[]),
        "expectExceptionObject" => return Some(Matcher::Throws.apply(&act, arguments)),
        "expectExceptionMessage" => Matcher::Contains.apply(&about("message"), arguments),
        "expectExceptionMessageMatches" => {
            Matcher::MATCHES.apply(&about("message"), &[pattern(arguments.first()?)])
        }
        "expectExceptionCode" => Matcher::EQUAL.apply(&about("code"), arguments),
        "expectOutputString" => {
            return Some(Matcher::EQUAL.apply(&Expr::leaf(Kind::Name, "output"), arguments));
        }
        "expectOutputRegex" => {
            return Some(
                Matcher::MATCHES
                    .apply(&Expr::leaf(Kind::Name, "output"), &[pattern(arguments.first()?)]),
            );
        }
        _ => return None,
    };
    Some(detail)
}

/// A class, which may be given as a string.
fn class(written: &Expr) -> Expr {
    let named = written.as_text().map(|full| full.rsplit_once('\\').unwrap_or(("", full)));
    named.map_or_else(|| written.clone(), |(namespace, name)| Expr::import(name, namespace))
}

/// A regular expression without its delimiters and flags.
pub(super) fn pattern(written: &Expr) -> Expr {
    let inner = written.as_text().and_then(|text| text.get(1..text.rfind(text.chars().next()?)?));
    inner.map_or_else(|| written.clone(), |inner| Expr::leaf(Kind::Pattern, inner))
}

/// `expect($subject)->not->toBe(1)->and($other)->name->toBe("x")`.
fn pest(call: &Expr) -> Option<Meaning> {
    let name = call.name();
    let expect = |subject: &Expr| {
        Expr::new(
            Kind::Call,
            "",
            vec![Expr::leaf(Kind::Name, "expect"), subject.clone()],
            call.span(),
        )
    };
    if !call.root().is(Kind::Name) || call.root().text() != "expect" {
        return None;
    }
    if name == "and" {
        return Some(Meaning::Value(expect(call.arguments().first()?)));
    }
    if !name.strip_prefix("to").is_some_and(|rest| rest.starts_with(char::is_uppercase))
        || name == "toArray"
    {
        return Some(Meaning::Plumbing);
    }
    let (origin, subject, negated) = pest_subject(call.receiver()?)?;
    let arguments = call.arguments();
    let claims = match matchers::of_pest(name) {
        Some(Matcher::Contains) => arguments
            .iter()
            .flat_map(|one| Matcher::Contains.apply(&subject, std::slice::from_ref(one)))
            .collect(),
        Some(matcher) if name == "toMatch" => {
            matcher.apply(&subject, &[pattern(arguments.first()?)])
        }
        Some(matcher) => matcher.apply(&subject, arguments),
        None => vec![Claim::unknown(name, &subject, arguments)],
    };
    Some(Meaning::checks(if negated { Claim::negate_all(claims) } else { claims }, &expect(origin)))
}

/// The value given to `expect`, the part of it that the chain has reached, and whether `not` was passed.
fn pest_subject(link: &Expr) -> Option<(&Expr, Expr, bool)> {
    let Some(before) = link.receiver() else {
        return link.arguments().first().map(|origin| (origin, origin.clone(), false));
    };
    let (origin, subject, negated) = pest_subject(before)?;
    Some(match link.name() {
        "not" => (origin, subject, true),
        "each" => (origin, Expr::new(Kind::Given, "item", vec![subject], link.span()), negated),
        name if link.is_call() => {
            (origin, link.with_parts([&[subject.member(name)], link.arguments()].concat()), negated)
        }
        name => (origin, subject.member(name), negated),
    })
}

/// What a Mockery or PHPUnit double is told to expect. Its chain is given back, and so stays whole.
fn mock_expectation(call: &Expr) -> Option<Meaning> {
    let is_start = |link: &&Expr| {
        link.is_call()
            && matches!(
                link.name(),
                "shouldReceive"
                    | "shouldNotReceive"
                    | "shouldHaveReceived"
                    | "shouldNotHaveReceived"
                    | "expects"
                    | "allows"
            )
    };
    let start = call.spine().find(is_start)?;
    let (double, first) = (start.receiver()?, start.arguments().first());
    let named = call
        .spine()
        .find(|link| link.is_call() && link.name() == "method")
        .and_then(|method| method.arguments().first());
    let method = double.member(named.or(first).map_or("", Expr::text));
    let times = |count: f64| Matcher::CalledTimes.apply(&method, &[Expr::number(count)]);
    let count = |name: &str, arguments: &[Expr]| match name {
        "once" => times(1.0),
        "twice" => times(2.0),
        "never" | "shouldNotReceive" | "shouldNotHaveReceived" => times(0.0),
        "times" | "exactly" => Matcher::CalledTimes.apply(&method, arguments),
        "atLeastOnce" | "shouldHaveReceived" => Matcher::Called.apply(&method, &[]),
        _ => Vec::new(),
    };
    let is_bound = call.spine().any(|link| matches!(link.name(), "atLeast" | "atMost"));
    let claims = match call.name() {
        "expects" if first.is_some_and(|first| first.is(Kind::Text)) => times(1.0),
        "method" => first.map(|rule| count(rule.name(), rule.arguments())).unwrap_or_default(),
        "with" | "withArgs" => Matcher::On("arguments", &Matcher::EQUAL)
            .apply(&method, &[Expr::of(Kind::List, call.arguments())]),
        _ if is_bound && !count(call.name(), call.arguments()).is_empty() => {
            Matcher::Called.apply(&method, &[])
        }
        name => count(name, call.arguments()),
    };
    Some(Meaning::checks(claims, call))
}
