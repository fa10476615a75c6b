//! Turns conditions into claims, and gives each claim one spelling.

use super::{Claim, Equality, Expr, Kind, Predicate};

/// What holds when `condition` is true.
pub fn claims_of(condition: &Expr) -> Vec<Claim> {
    claims(condition, true)
}

fn claims(condition: &Expr, holds: bool) -> Vec<Claim> {
    let claim = match (condition.kind(), condition.text(), condition.parts()) {
        (Kind::Not, _, [operand]) => return claims(operand, !holds),
        (Kind::Binary, operator @ ("&&" | "||"), [left, right]) if (operator == "&&") == holds => {
            return [claims(left, holds), claims(right, holds)].concat();
        }
        (Kind::Binary, operator, [left, right]) => relation(operator, left, right),
        _ => None,
    };
    let claim = claim.unwrap_or_else(|| Claim::bare(condition, Predicate::Truthy));
    normalise(if holds { claim } else { claim.negate() })
}

fn relation(operator: &str, left: &Expr, right: &Expr) -> Option<Claim> {
    let ordered = |forward, backward| match left.is_constant() && !right.is_constant() {
        true => Claim::new(right, backward, left),
        false => Claim::new(left, forward, right),
    };
    Some(match operator {
        "~=" => Claim::equals(left, Equality::Loose, right),
        "==" => Claim::equals(left, Equality::Value, right),
        "===" => Claim::equals(left, Equality::Strict, right),
        ">" => ordered(Predicate::Above, Predicate::Below),
        ">=" => ordered(Predicate::AtLeast, Predicate::AtMost),
        "<" => ordered(Predicate::Below, Predicate::Above),
        "<=" => ordered(Predicate::AtMost, Predicate::AtLeast),
        "in" if right.is(Kind::List) && !left.is_constant() => {
            Claim::new(left, Predicate::OneOf, right)
        }
        "in" => Claim::new(right, Predicate::Contains, left),
        "instanceof" => Claim::new(left, Predicate::HasType, right),
        "matches" => Claim::new(left, Predicate::Matches, right),
        "startswith" => Claim::new(left, Predicate::StartsWith, right),
        "endswith" => Claim::new(left, Predicate::EndsWith, right),
        _ => return None,
    })
}

/// Rewrites a claim to the form that other ways of saying the same thing also reach.
pub(super) fn normalise(claim: Claim) -> Vec<Claim> {
    let Claim { subject, predicate, expected, negated } = &claim;
    let signed = |claim: Claim| if *negated { claim.negate() } else { claim };
    let zero = || Expr::number(0.0);
    let rewritten = match (predicate, subject.kind()) {
        (Predicate::Equals(_), _)
            if matches!(expected.kind(), Kind::True | Kind::False) && is_boolean(subject) =>
        {
            return claims(subject, expected.is(Kind::True) != *negated);
        }
        (Predicate::Truthy, Kind::Thrown) => {
            signed(Claim::bare(&subject.parts()[0], Predicate::Throws))
        }
        (Predicate::Truthy, Kind::Length) if *negated => {
            Claim::equals(subject, Equality::Value, &zero())
        }
        (Predicate::Truthy, Kind::Length) => Claim::new(subject, Predicate::Above, &zero()),
        (Predicate::Equals(_), Kind::Length) if *negated && expected.as_number() == Some(0.0) => {
            Claim::new(subject, Predicate::Above, &zero())
        }
        (Predicate::Equals(_), Kind::Length) => {
            signed(Claim::equals(subject, Equality::Value, expected))
        }
        (Predicate::AtLeast, Kind::Length) if let Some(bound) = expected.as_number() => {
            Claim::new(subject, Predicate::Above, &Expr::number(bound - 1.0))
        }
        (Predicate::Equals(_), _)
            if expected.is(Kind::Anything) && !expected.parts().is_empty() =>
        {
            signed(Claim::new(subject, Predicate::HasType, &expected.parts()[0]))
        }
        (Predicate::Below | Predicate::AtMost, Kind::Call)
            if let Some(near) = distance(subject, expected) =>
        {
            near
        }
        (Predicate::Matches, _) if let Some(literal) = literal_match(subject, expected) => {
            signed(literal)
        }
        _ => claim,
    };
    vec![rewritten]
}

fn is_boolean(expr: &Expr) -> bool {
    match expr.kind() {
        Kind::Not => true,
        Kind::Binary if matches!(expr.text(), "&&" | "||") => expr.parts().iter().all(is_boolean),
        Kind::Binary => relation(expr.text(), &expr.parts()[0], &expr.parts()[1]).is_some(),
        _ => false,
    }
}

/// `abs(a - b) < tolerance`.
fn distance(call: &Expr, tolerance: &Expr) -> Option<Claim> {
    let [difference] = call.arguments() else { return None };
    let [left, right] = difference.parts() else { return None };
    let (subject, value) = if left.is_constant() { (right, left) } else { (left, right) };
    (call.name() == "abs" && difference.is(Kind::Binary) && difference.text() == "-")
        .then(|| Claim::equals(subject, Equality::Value, &value.near(Some(tolerance), None)))
}

/// A pattern that is plain text between optional anchors. A bare dot nearly always means a dot.
fn literal_match(subject: &Expr, pattern: &Expr) -> Option<Claim> {
    let source = matches!(pattern.kind(), Kind::Pattern | Kind::Text).then(|| pattern.text())?;
    let source = source.trim_start_matches(".*").trim_end_matches(".*");
    let (from_start, source) =
        source.strip_prefix('^').map_or((false, source), |rest| (true, rest));
    let (mut text, mut to_end, mut chars) = (String::new(), false, source.chars().peekable());
    while let Some(next) = chars.next() {
        match next {
            '\\' => text.push(chars.next().filter(|escaped| !escaped.is_alphanumeric())?),
            '$' if chars.peek().is_none() => to_end = true,
            '*' | '+' | '?' | '(' | ')' | '[' | '{' | '|' | '^' | '$' => return None,
            _ => text.push(next),
        }
    }
    let predicate = match (from_start, to_end) {
        (true, true) => Predicate::Equals(Equality::Value),
        (true, false) => Predicate::StartsWith,
        (false, true) => Predicate::EndsWith,
        (false, false) => Predicate::Contains,
    };
    (text != ".").then(|| Claim::new(subject, predicate, &Expr::string(&text)))
}
