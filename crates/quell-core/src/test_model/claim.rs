//! What an assertion says, in the same words for every assertion library.

use super::{Expr, Kind};

/// A statement about a subject.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Claim {
    /// With variables replaced by their values.
    pub subject: Expr,
    pub predicate: Predicate,
    /// Absent when the predicate takes no value.
    pub expected: Expr,
    pub negated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Predicate {
    Truthy,
    /// The expected value may hold [`Kind::Anything`], [`Kind::Partial`] and [`Kind::Near`].
    Equals(Equality),
    Above,
    AtLeast,
    Below,
    AtMost,
    /// Has an item, a key or a substring.
    Contains,
    OneOf,
    Matches,
    StartsWith,
    EndsWith,
    HasType,
    /// The subject is the act. The error's type and message are claims about its [`Kind::Thrown`].
    Throws,
    /// Equals a recorded value, which is the expected value when it is inline.
    Snapshot,
    /// This point is never reached.
    Fails,
    /// A matcher that Quell does not know. The expected value lists its arguments.
    Other(Box<str>),
}

/// How alike two values must be, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Equality {
    /// The same items in any order.
    Unordered,
    /// After type conversion.
    Loose,
    Value,
    /// In type too.
    Strict,
}

impl Claim {
    pub fn new(subject: &Expr, predicate: Predicate, expected: &Expr) -> Self {
        Self { subject: subject.clone(), predicate, expected: expected.clone(), negated: false }
    }

    pub fn bare(subject: &Expr, predicate: Predicate) -> Self {
        Self::new(subject, predicate, &Expr::absent())
    }

    /// An equality, with the expected value on the right whichever way it was written.
    pub fn equals(subject: &Expr, equality: Equality, expected: &Expr) -> Self {
        let is_value =
            |side: &Expr| side.is_constant() || matches!(side.kind(), Kind::Near | Kind::Anything);
        let swapped = is_value(subject) && !is_value(expected);
        let (subject, expected) = if swapped { (expected, subject) } else { (subject, expected) };
        Self::new(subject, Predicate::Equals(equality), expected)
    }

    pub fn negate(self) -> Self {
        let predicate = match self.predicate {
            Predicate::Above => Predicate::AtMost,
            Predicate::AtLeast => Predicate::Below,
            Predicate::Below => Predicate::AtLeast,
            Predicate::AtMost => Predicate::Above,
            _ => return Self { negated: !self.negated, ..self },
        };
        Self { predicate, ..self }
    }

    /// Whether it is about an error that the act throws.
    pub fn is_about_error(&self) -> bool {
        self.predicate == Predicate::Throws
            || self.subject.spine().any(|link| link.is(Kind::Thrown))
    }
}
