//! Declared types, as far as they help to make up a value.

use serde::{Deserialize, Serialize};

use super::Param;
use crate::{Symbol, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Type {
    #[default]
    Unknown,
    Null,
    Bool,
    Int,
    /// Also JavaScript's `number`.
    Float,
    Str,
    Bytes,
    /// Any sequence or iterable.
    List(Box<Type>),
    /// With no items, a tuple of any shape.
    Tuple(Vec<Type>),
    Set(Box<Type>),
    Map(Box<Type>, Box<Type>),
    /// A map with known keys: an interface, a typed dict, a destructured parameter.
    Record(Vec<Param>),
    Callable,
    /// A class or alias, of the project or not.
    Named(Symbol),
    /// A union of literals.
    OneOf(Vec<Value>),
    Union(Vec<Type>),
}

impl Type {
    /// The members of a union, or the type itself.
    pub fn alternatives(&self) -> Vec<&Type> {
        match self {
            Self::Union(members) => members.iter().flat_map(Self::alternatives).collect(),
            other => vec![other],
        }
    }

    /// The type that `value` evidently has.
    pub fn of(value: &Value) -> Self {
        let first = |items: &[Value]| Box::new(items.first().map(Self::of).unwrap_or_default());
        match value {
            Value::Null | Value::Undefined => Self::Null,
            Value::Bool(_) => Self::Bool,
            Value::Int(_) => Self::Int,
            Value::Float(_) => Self::Float,
            Value::Str(_) | Value::TempPath(_) => Self::Str,
            Value::Bytes(_) => Self::Bytes,
            Value::List(items) => Self::List(first(items)),
            Value::Set(items) => Self::Set(first(items)),
            Value::Tuple(items) => Self::Tuple(items.iter().map(Self::of).collect()),
            Value::Map(_) => Self::Map(Box::default(), Box::default()),
            Value::Callback(_) => Self::Callable,
            Value::New { class, .. } => Self::Named(class.clone()),
            Value::Prepared { object, .. } => Self::of(object),
            _ => Self::Unknown,
        }
    }
}
