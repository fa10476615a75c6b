//! Finds the subject and the matcher in each style of assertion.

use quell_core::test_model::{Claim, Expr, Kind, Matcher, Meaning, Timing};

use super::matchers;

pub(super) fn meaning(expr: &Expr, is_statement: bool) -> Option<Meaning> {
    if !expr.is(Kind::Call) {
        return (is_statement && expr.is(Kind::Member)).then(|| chain(expr)).flatten();
    }
    chain(expr).or_else(|| assert_function(expr)).or_else(|| match expr.name() {
        "should" | "and" if expr.root().name() == "cy" => cypress(expr),
        "expect" => supertest(expr),
        _ => None,
    })
}

pub(super) fn is_expect(call: &Expr) -> bool {
    let on_expect = || {
        call.receiver().is_some_and(|receiver| !receiver.is_call() && receiver.name() == "expect")
    };
    call.is(Kind::Call)
        && match call.name() {
            "expect" | "expectAsync" => call
                .receiver()
                .is_none_or(|receiver| matches!(receiver.kind(), Kind::Name | Kind::Import)),
            "soft" | "poll" => on_expect(),
            _ => false,
        }
}

/// `expect(subject).some.words.matcher(..)` and `subject.should.some.words.matcher`.
fn chain(expr: &Expr) -> Option<Meaning> {
    let (mut link, mut words) = (expr.receiver()?, vec![expr.name()]);
    while link.is(Kind::Member) && link.text() != "should" || link.is(Kind::Length) {
        words.push(link.text());
        link = &link.parts()[0];
    }
    let subject = if link.is(Kind::Member) {
        link.receiver()?
    } else {
        link.arguments().first().filter(|_| is_expect(link))?
    };
    let is_jest = words[0].starts_with("to") && words[0].len() > 2;
    let is_chai_property = matchers::of_chai(words[0]).is_some()
        || matches!(words[0], "NaN" | "finite" | "frozen" | "calledTwice");
    if (!expr.is_call() && !is_chai_property) || matches!(words[0], "then" | "catch" | "finally") {
        return None;
    }
    let mut claims = claims(subject, &words, expr.arguments(), is_jest);
    let mut next = subject.clone();
    if let ("property", [key]) = (words[0], expr.arguments()) {
        next = subject.member(key.text());
    }
    let is_promised = |word: &&str| {
        matches!(
            *word,
            "resolves" | "rejects" | "eventually" | "rejected" | "rejectedWith" | "fulfilled"
        )
    };
    let is_about_page = link.module().is_some_and(|module| module.contains("playwright"))
        || subject.names().contains(&"page");
    let polls =
        is_about_page && is_web_first(words[0]) || matches!(link.name(), "poll" | "expectAsync");
    let timing =
        if polls || words.iter().any(is_promised) { Timing::WhenAwaited } else { Timing::Now };
    claims.dedup();
    Some(Meaning::Checks {
        claims,
        value: Expr::new(Kind::Call, "", vec![Expr::leaf(Kind::Name, "expect"), next], expr.span()),
        timing,
    })
}

fn is_web_first(matcher: &str) -> bool {
    let is_generic =
        matcher.starts_with("toHaveBeen") || matches!(matcher, "toHaveLength" | "toHaveProperty");
    matches!(matcher, "toContainText" | "toBeVisible" | "toBeAttached")
        || (matcher.starts_with("toHave") && !is_generic)
        || matchers::of_expect(matcher).is_none() && matcher != "toBeNaN"
}

/// `words` are the matcher and then the words before it.
fn claims(subject: &Expr, words: &[&str], arguments: &[Expr], is_jest: bool) -> Vec<Claim> {
    let (name, has) = (words[0], |word: &str| words[1..].contains(&word));
    let error = act_of(subject).wrapped(Kind::Thrown);
    if name.starts_with("toThrowErrorMatching") {
        return [
            Matcher::Throws.apply(subject, &[]),
            Matcher::Snapshot.apply(&error.member("message"), arguments),
        ]
        .concat();
    }
    let first = arguments.first();
    let is_text = first.is_some_and(|first| matches!(first.kind(), Kind::Text | Kind::Template));
    let known = match if is_jest { matchers::of_expect(name) } else { matchers::of_chai(name) } {
        Some(_) if name == "toMatch" && is_text => Some(Matcher::Contains),
        Some(Matcher::Contains) if !is_jest && first.is_some_and(|first| first.is(Kind::Map)) => {
            Some(Matcher::Subset)
        }
        Some(_) if name == "members" && (has("include") || has("contain")) => Some(Matcher::Subset),
        Some(_) if name == "text" && (has("include") || has("contain")) => {
            Some(Matcher::On("text", &Matcher::Contains))
        }
        known => known,
    };
    let arguments = match known {
        Some(Matcher::Snapshot) if name != "toMatchInlineSnapshot" => &[],
        Some(Matcher::Snapshot) => &arguments[arguments.len().saturating_sub(1)..],
        _ => arguments,
    };
    let about_error = has("rejects") && !matches!(known, Some(Matcher::Throws));
    let measured = subject.wrapped(Kind::Length);
    let about = if about_error {
        &error
    } else if has("") || has("lengthOf") || has("length") {
        &measured
    } else {
        subject
    };
    let mut claims = match known {
        Some(matcher) => apply(matcher, about, arguments),
        None => vec![Claim::unknown(name, about, arguments)],
    };
    if has("not") {
        claims = match known {
            Some(Matcher::Both(..)) if name == "exist" => Matcher::FALSY.apply(about, &[]),
            _ => Claim::negate_all(claims),
        };
    }
    if about_error { [Matcher::Throws.apply(subject, &[]), claims].concat() } else { claims }
}

/// Applies a matcher, reading `typeof x` compared with a string as a claim about the type of `x`.
fn apply(matcher: Matcher, subject: &Expr, arguments: &[Expr]) -> Vec<Claim> {
    match (matcher, subject.kind(), subject.text()) {
        (Matcher::Equals(_), Kind::Other, "typeof") => {
            Matcher::TYPE.apply(&subject.parts()[0], arguments)
        }
        _ => matcher.apply(subject, arguments),
    }
}

fn act_of(subject: &Expr) -> &Expr {
    if subject.is(Kind::Callback) { &subject.parts()[0] } else { subject }
}

/// `assert(..)`, `assert.equal(..)`, `t.assert.equal(..)` and `t.equal(..)`.
fn assert_function(call: &Expr) -> Option<Meaning> {
    let callee = &call.parts()[0];
    let module = callee.module().unwrap_or_default().trim_start_matches("node:");
    let from_assert = matches!(module, "assert" | "assert/strict");
    let owner = callee.receiver().filter(|owner| !owner.is_call()).map_or("", Expr::name);
    let is_context = owner == "t" || (module == "tap" && callee.is(Kind::Import));
    let name = callee.name();
    if !(from_assert
        || is_context
        || matches!(owner, "assert" | "strict")
        || name == "assert"
        || (name == "fail" && matches!(owner, "" | "expect" | "done")))
        || owner == "console"
    {
        return None;
    }
    let is_strict = module == "assert/strict"
        || owner == "strict"
        || module == "chai" && name == "deepEqual"
        || is_context && name == "equal";
    let (subject, rest) = call
        .arguments()
        .split_first()
        .map_or((Expr::absent(), &[][..]), |(first, rest)| (first.clone(), rest));
    let claims = match matchers::of_assert(name, is_strict) {
        Some(_)
            if name == "match"
                && is_context
                && rest.first().is_some_and(|wanted| !wanted.is(Kind::Pattern)) =>
        {
            Matcher::Subset.apply(&subject, rest)
        }
        // Node takes a string after the act as the message to show on failure.
        Some(Matcher::Throws) if module != "chai" => Matcher::Throws.apply(
            &subject,
            rest.get(..1).filter(|rest| !rest[0].is(Kind::Text)).unwrap_or_default(),
        ),
        Some(matcher @ (Matcher::Not(Matcher::Throws) | Matcher::Snapshot)) => {
            matcher.apply(&subject, &[])
        }
        Some(matcher) => apply(matcher, &subject, rest),
        None if is_context || matches!(name, "plan" | "register" | "CallTracker") => return None,
        None => vec![Claim::unknown(name, &subject, rest.get(..1).unwrap_or_default())],
    };
    let is_promised =
        matches!(name, "rejects" | "doesNotReject" | "throwsAsync" | "isRejected") && !is_context;
    let timing = if is_promised { Timing::WhenAwaited } else { Timing::Now };
    let throws = matches!(name, "throws" | "throwsAsync");
    Some(Meaning::Checks {
        claims,
        value: if throws { act_of(&subject).wrapped(Kind::Thrown) } else { Expr::absent() },
        timing,
    })
}

/// `cy.get(..).should("have.length", 3)`.
fn cypress(call: &Expr) -> Option<Meaning> {
    let (subject, (chainer, arguments)) = (call.receiver()?, call.arguments().split_first()?);
    let words: Vec<&str> = chainer.as_text()?.rsplit('.').collect();
    Some(Meaning::checks(claims(subject, &words, arguments, false), subject))
}

/// `request(app).get(..).expect(200, body)`.
fn supertest(call: &Expr) -> Option<Meaning> {
    let response = call.receiver().filter(|receiver| receiver.is_call())?;
    let values: Vec<&Expr> = call
        .arguments()
        .iter()
        .filter(|one| !one.is_function() && !matches!(one.name(), "t" | "done"))
        .collect();
    let check = |subject: Expr, value: &Expr| {
        let matcher = if value.is(Kind::Pattern) { Matcher::MATCHES } else { Matcher::STRICT };
        matcher.apply(&subject, std::slice::from_ref(value))
    };
    let claims = match values.as_slice() {
        [header, value] if header.is(Kind::Text) => {
            check(response.member("headers").member(&header.text().to_lowercase()), value)
        }
        values => (values.iter())
            .flat_map(|value| match value.kind() {
                Kind::Number => check(response.member("status"), value),
                _ => Matcher::STRICT.apply(&response.member("body"), std::slice::from_ref(*value)),
            })
            .collect(),
    };
    Some(Meaning::Checks { claims, value: response.clone(), timing: Timing::BeforeDone })
}
