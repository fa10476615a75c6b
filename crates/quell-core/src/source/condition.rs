//! Conditions, as far as they can be read.

use super::Type;
use crate::{Span, Value};

#[derive(Clone, Debug)]
pub enum Condition {
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Atom(Atom),
}

/// A condition with no `not`, `and` or `or` at its top.
#[derive(Clone, Debug)]
pub struct Atom {
    pub span: Span,
    /// The span is an expression whose truth alone is used, and the operands' spans are expressions
    /// that can be passed through a function. Not so for a case label.
    pub is_watchable: bool,
    pub test: Test,
}

#[derive(Clone, Debug)]
pub enum Test {
    /// All hold. There are several in a chain such as `0 < x < 1`.
    Compare(Vec<Comparison>),
    IsNull(Term),
    IsNotNull(Term),
    Truthy(Term),
    HasType(Term, Type),
    LacksType(Term, Type),
    Matches(Term, String),
    Opaque,
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub left: Operand,
    pub relation: Relation,
    /// The operator, where it is written between the operands.
    pub operator_span: Option<Span>,
    pub right: Operand,
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub span: Span,
    pub term: Term,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    /// A parameter or local variable, without a sigil.
    Variable(String),
    /// A property of the receiver.
    Field(String),
    Length(Box<Term>),
    /// A literal, or a module or class constant that holds one.
    Constant(Value),
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    NotIn,
}

impl Relation {
    /// Reads an operator of any of the languages.
    pub fn from_operator(operator: &str) -> Option<Self> {
        Some(match operator {
            "==" | "===" | "is" => Self::Equal,
            "!=" | "!==" | "<>" | "is not" => Self::NotEqual,
            "<" => Self::Less,
            "<=" => Self::AtMost,
            ">" => Self::Greater,
            ">=" => Self::AtLeast,
            "in" => Self::In,
            "not in" => Self::NotIn,
            _ => return None,
        })
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
            Self::In => Self::NotIn,
            Self::NotIn => Self::In,
        }
    }

    /// The same relation with its operands swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            other => other,
        }
    }

    pub fn is_ordering(self) -> bool {
        matches!(self, Self::Less | Self::AtMost | Self::Greater | Self::AtLeast)
    }

    /// Whether it holds between two numbers. Membership never does.
    pub fn holds(self, left: f64, right: f64) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual | Self::NotIn => left != right,
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Greater => left > right,
            Self::AtLeast => left >= right,
            Self::In => false,
        }
    }
}

impl Condition {
    pub fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    /// Each atom, with the truth it should have to help this condition come out as `wanted`.
    pub fn atoms(&self, wanted: bool) -> Vec<(&Atom, bool)> {
        match self {
            Self::Not(inner) => inner.atoms(!wanted),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().flat_map(|part| part.atoms(wanted)).collect()
            }
            Self::Atom(atom) => vec![(atom, wanted)],
        }
    }
}
