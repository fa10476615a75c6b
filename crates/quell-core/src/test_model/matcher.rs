//! The vocabulary in which each language's table says what its matchers check.

use super::condition::{claims_of, normalise};
use super::{Claim, Equality, Expr, Kind, Predicate};

/// What a matcher says about its subject, given its other arguments.
#[derive(Clone, Copy, Debug)]
pub enum Matcher {
    Truthy,
    Equals(Equality),
    /// Is exactly this literal.
    Is(Kind),
    IsNumber(f64),
    /// Stands in this relation to the argument, spelled as in [`Kind::Binary`].
    Relation(&'static str),
    Contains,
    /// Has at least the entries or items of the argument.
    Subset,
    /// Has an entry at this dotted path, with the second argument's value if there is one.
    Property,
    Between,
    Within(f64, f64),
    /// Is within the second argument of the first.
    Delta,
    /// Equals the first argument to as many decimal places as the second says, or else this many.
    Places(f64),
    TypeNamed(&'static str),
    Length,
    Empty,
    /// Throws, with any of a type, a message, a pattern and properties among the arguments.
    Throws,
    Snapshot,
    Called,
    CalledTimes,
    CalledOnce,
    CalledWith,
    LastCalledWith,
    CalledOnceWith,
    Fails,
    Not(&'static Matcher),
    /// The same, about a member of the subject.
    On(&'static str, &'static Matcher),
    /// The same, with the subject and the first argument changing places.
    Flipped(&'static Matcher),
    Both(&'static Matcher, &'static Matcher),
}

impl Matcher {
    pub const FALSY: Matcher = Matcher::Not(&Matcher::Truthy);
    pub const NULL: Matcher = Matcher::Is(Kind::Null);
    pub const LOOSE: Matcher = Matcher::Equals(Equality::Loose);
    pub const EQUAL: Matcher = Matcher::Equals(Equality::Value);
    pub const STRICT: Matcher = Matcher::Equals(Equality::Strict);
    pub const TYPE: Matcher = Matcher::Relation("instanceof");
    pub const MATCHES: Matcher = Matcher::Relation("matches");

    /// The claims of an assertion function whose first argument is the subject.
    pub fn apply_to(self, arguments: &[Expr]) -> Vec<Claim> {
        match arguments.split_first() {
            Some((subject, rest)) => self.apply(&positional(subject), rest),
            None => self.apply(&Expr::absent(), &[]),
        }
    }

    pub fn apply(self, subject: &Expr, arguments: &[Expr]) -> Vec<Claim> {
        let first = arguments.first().map_or_else(Expr::absent, positional);
        let second = arguments.get(1).map(positional);
        let relation = |operator, left: &Expr, right: &Expr| {
            claims_of(&Expr::binary(operator, left.clone(), right.clone()))
        };
        let calls = || subject.member("calls");
        let given = || Expr::of(Kind::List, arguments);
        let equals = |subject: &Expr, value: &Expr| {
            normalise(Claim::equals(subject, Equality::Value, value))
        };
        match self {
            Self::Truthy => claims_of(subject),
            Self::Equals(equality) => normalise(Claim::equals(subject, equality, &first)),
            Self::Is(kind) => {
                let literal = Expr::leaf(kind, &format!("{kind:?}").to_lowercase());
                normalise(Claim::equals(subject, Equality::Strict, &literal))
            }
            Self::IsNumber(number) => equals(subject, &Expr::number(number)),
            Self::Relation(operator) => relation(operator, subject, &first),
            Self::Contains => normalise(Claim::new(subject, Predicate::Contains, &first)),
            Self::Subset => equals(subject, &first.wrapped(Kind::Partial)),
            Self::Property => property(subject, &first, second),
            Self::Between => [
                relation(">=", subject, &first),
                relation("<=", subject, &second.unwrap_or_else(Expr::absent)),
            ]
            .concat(),
            Self::Within(low, high) => {
                Self::Between.apply(subject, &[Expr::number(low), Expr::number(high)])
            }
            Self::Delta => equals(subject, &first.near(second.as_ref(), None)),
            Self::Places(default) => {
                let places = second.as_ref().map_or(Some(default), Expr::as_number);
                let tolerance =
                    places.map(|places| Expr::number(10_f64.powf(-places) / 2.0)).or(second);
                equals(subject, &first.near(tolerance.as_ref(), None))
            }
            Self::TypeNamed(name) => relation("instanceof", subject, &Expr::string(name)),
            Self::Length => equals(&subject.wrapped(Kind::Length), &first),
            Self::Empty => equals(&subject.wrapped(Kind::Length), &Expr::number(0.0)),
            Self::Throws => throws(subject, arguments),
            Self::Snapshot => vec![Claim::new(subject, Predicate::Snapshot, &first)],
            Self::Called => relation(">", &calls().wrapped(Kind::Length), &Expr::number(0.0)),
            Self::CalledTimes => Self::Length.apply(&calls(), arguments),
            Self::CalledOnce => Self::Length.apply(&calls(), &[Expr::number(1.0)]),
            Self::CalledWith => vec![Claim::new(&calls(), Predicate::Contains, &given())],
            Self::LastCalledWith => [
                Self::CalledWith.apply(subject, arguments),
                equals(&calls().member("last"), &given()),
            ]
            .concat(),
            Self::CalledOnceWith => {
                Self::Both(&Self::CalledOnce, &Self::LastCalledWith).apply(subject, arguments)
            }
            Self::Fails => vec![Claim::bare(&Expr::absent(), Predicate::Fails)],
            Self::Not(Self::Truthy) => claims_of(&subject.negated()),
            Self::Not(matcher) => Claim::negate_all(matcher.apply(subject, arguments)),
            Self::On(member, matcher) => matcher.apply(&subject.member(member), arguments),
            Self::Flipped(matcher) => {
                let rest = [std::slice::from_ref(subject), arguments.get(1..).unwrap_or_default()]
                    .concat();
                matcher.apply(&first, &rest)
            }
            Self::Both(one, other) => {
                [one.apply(subject, arguments), other.apply(subject, arguments)].concat()
            }
        }
    }
}

impl Claim {
    /// A claim by a matcher that no table lists. It is implied only by itself.
    pub fn unknown(name: &str, subject: &Expr, arguments: &[Expr]) -> Self {
        Self::new(subject, Predicate::Other(name.into()), &Expr::of(Kind::List, arguments))
    }

    /// The opposite of a matcher's claims. Of several, the last is the most specific and stands for all.
    pub fn negate_all(mut claims: Vec<Claim>) -> Vec<Claim> {
        claims.pop().map(|claim| normalise(claim.negate())).unwrap_or_default()
    }
}

fn positional(argument: &Expr) -> Expr {
    if argument.is(Kind::Named) { argument.parts()[0].clone() } else { argument.clone() }
}

fn property(subject: &Expr, path: &Expr, value: Option<Expr>) -> Vec<Claim> {
    let step = |object: Expr, key: &str| match key.parse::<u32>() {
        Ok(_) => Expr::of(Kind::Index, [object, Expr::leaf(Kind::Number, key)]),
        Err(_) => object.member(key),
    };
    match (value, path.as_text()) {
        (Some(value), Some(path)) => normalise(Claim::equals(
            &path.split('.').fold(subject.clone(), step),
            Equality::Value,
            &value,
        )),
        (Some(value), None) => {
            vec![Claim::equals(
                &Expr::of(Kind::Index, [subject.clone(), path.clone()]),
                Equality::Value,
                &value,
            )]
        }
        (None, _) => vec![Claim::new(subject, Predicate::Contains, path)],
    }
}

fn throws(subject: &Expr, arguments: &[Expr]) -> Vec<Claim> {
    let act = if subject.is(Kind::Callback) { &subject.parts()[0] } else { subject };
    let (error, mut claims) =
        (act.wrapped(Kind::Thrown), vec![Claim::bare(act, Predicate::Throws)]);
    let message = error.member("message");
    for argument in arguments.iter().map(positional) {
        claims.extend(match argument.kind() {
            Kind::Absent | Kind::Null | Kind::Undefined | Kind::Callback => Vec::new(),
            Kind::Text | Kind::Template => Matcher::Contains.apply(&message, &[argument]),
            Kind::Pattern => Matcher::MATCHES.apply(&message, &[argument]),
            Kind::Map => (argument.entries())
                .flat_map(|(key, value)| {
                    let matcher =
                        if value.is(Kind::Pattern) { Matcher::MATCHES } else { Matcher::STRICT };
                    matcher.apply(&error.member(key.text()), std::slice::from_ref(value))
                })
                .collect(),
            Kind::Partial => Matcher::EQUAL.apply(&error, &[argument]),
            Kind::New => {
                let text = argument
                    .arguments()
                    .first()
                    .map(|text| Claim::equals(&message, Equality::Value, text));
                Matcher::TYPE
                    .apply(&error, &argument.parts()[..1])
                    .into_iter()
                    .chain(text)
                    .collect()
            }
            _ => Matcher::TYPE.apply(&error, &[argument]),
        });
    }
    claims
}
