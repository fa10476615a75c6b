//! Expressions that every language can print.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

/// A top-level name that a test can import.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Symbol {
    /// Where it is imported from: a dotted module, a PHP namespace, a package or a project file.
    /// Empty for a built-in name.
    pub module: String,
    pub name: String,
}

impl Symbol {
    pub fn new(module: impl Into<String>, name: impl Into<String>) -> Self {
        Self { module: module.into(), name: name.into() }
    }

    pub fn builtin(name: impl Into<String>) -> Self {
        Self::new("", name)
    }
}

/// A float that compares by its bits, so that values can be hashed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(into = "u64", from = "u64")]
pub struct Float(pub f64);

impl From<u64> for Float {
    fn from(bits: u64) -> Self {
        Self(f64::from_bits(bits))
    }
}

impl From<Float> for u64 {
    fn from(float: Float) -> Self {
        float.0.to_bits()
    }
}

impl PartialEq for Float {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for Float {}

impl Hash for Float {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

/// An argument, passed by name when it has one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Arg {
    pub name: Option<String>,
    pub value: Value,
}

impl Arg {
    pub fn positional(value: Value) -> Self {
        Self { name: None, value }
    }

    pub fn named(name: impl Into<String>, value: Value) -> Self {
        Self { name: Some(name.into()), value }
    }
}

/// Syntax that calls a method without naming it. The object is the first operand.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operator {
    /// `object[key]`
    Index,
    /// `object[key] = value`
    SetIndex,
    /// Removes `object[key]`.
    DeleteIndex,
    /// Removes the property of this name.
    DeleteMember(String),
    /// Whether the object holds the second operand.
    Contains,
    /// `object + other`, `object < other` and the like, by their spelling.
    Infix(String),
    /// Any number of strings, joined.
    Concat,
}

/// A function made up to be passed as an argument. It takes any arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Callback {
    Returns(Box<Value>),
    /// Returns its first argument.
    Identity,
    Raises,
}

/// A self-contained expression. A language prints what it lacks as its nearest kin: a tuple as a list.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    Null,
    /// JavaScript's `undefined`, and null elsewhere.
    Undefined,
    Bool(bool),
    Int(i64),
    Float(Float),
    Str(String),
    Bytes(Vec<u8>),
    List(Vec<Value>),
    Tuple(Vec<Value>),
    Set(Vec<Value>),
    /// A dict, an object literal or a keyed array.
    Map(Vec<(Value, Value)>),
    /// A string or list, `times` over: `"a" * 300`.
    Repeated {
        unit: Box<Value>,
        times: usize,
    },
    /// An object with no traits: `object()`, `{}`, `new stdClass()`.
    Object,
    Callback(Callback),
    /// A path of this name, not yet made, inside a temp folder that is the test's own. A string.
    /// With an empty name, the folder itself.
    TempPath(String),
    /// A fixture that the runner passes to the test.
    Fixture(String),
    /// A class, function or constant.
    Symbol(Symbol),
    /// A property, or with a [`Value::Symbol`] as the object, a static member or an enum case.
    Member {
        object: Box<Value>,
        name: String,
    },
    /// A call. On a [`Value::Member`], a method call.
    Call {
        callee: Box<Value>,
        args: Vec<Arg>,
    },
    New {
        class: Symbol,
        args: Vec<Arg>,
    },
    /// Checks `input` against a declarative schema, which raises when it does not fit.
    Validate {
        schema: Symbol,
        input: Box<Value>,
    },
    Operation {
        operator: Operator,
        operands: Vec<Value>,
    },
    /// Sets a property. Only ever a step or the act.
    Assign {
        object: Box<Value>,
        name: String,
        value: Box<Value>,
    },
    /// The items of an iterable, as a list.
    Drain(Box<Value>),
    /// The items of an asynchronous iterable, as a list.
    DrainAsync(Box<Value>),
    Await(Box<Value>),
    /// Enters and leaves a context manager. Only ever the act.
    Enter(Box<Value>),
    /// `object` after `steps` have run on it. The steps call it [`Value::Subject`].
    /// Printers never meet either: a [`crate::plan::Script`] turns them into statements.
    Prepared {
        object: Box<Value>,
        steps: Vec<Value>,
    },
    Subject,
    /// A variable that a script binds.
    Local(String),
}

macro_rules! children {
    ($value:expr, $iter:ident, $($reference:tt)+) => {
        match $value {
            Value::List(items) | Value::Tuple(items) | Value::Set(items) => items.$iter().collect(),
            Value::Operation { operands, .. } => operands.$iter().collect(),
            Value::Map(entries) => entries.$iter().flat_map(|(key, value)| [key, value]).collect(),
            Value::Callback(Callback::Returns(inner))
            | Value::Member { object: inner, .. }
            | Value::Validate { input: inner, .. }
            | Value::Drain(inner)
            | Value::DrainAsync(inner)
            | Value::Await(inner)
            | Value::Enter(inner) => vec![$($reference)+ **inner],
            Value::Call { callee, args } => {
                std::iter::once($($reference)+ **callee).chain(args.$iter().map(|arg| $($reference)+ arg.value)).collect()
            }
            Value::New { args, .. } => args.$iter().map(|arg| $($reference)+ arg.value).collect(),
            Value::Assign { object, value, .. } => vec![$($reference)+ **object, $($reference)+ **value],
            Value::Prepared { object, steps } => std::iter::once($($reference)+ **object).chain(steps.$iter()).collect(),
            _ => Vec::new(),
        }
    };
}

impl Value {
    pub fn str(text: impl Into<String>) -> Self {
        Self::Str(text.into())
    }

    pub fn float(number: f64) -> Self {
        Self::Float(Float(number))
    }

    pub fn member(self, name: impl Into<String>) -> Self {
        Self::Member { object: Box::new(self), name: name.into() }
    }

    pub fn call(self, args: Vec<Arg>) -> Self {
        Self::Call { callee: Box::new(self), args }
    }

    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(*number as f64),
            Self::Float(number) => Some(number.0),
            _ => None,
        }
    }

    /// The items of a list, tuple or set.
    pub fn items(&self) -> Option<&[Value]> {
        match self {
            Self::List(items) | Self::Tuple(items) | Self::Set(items) => Some(items),
            _ => None,
        }
    }

    /// The length of a string or collection.
    pub fn length(&self) -> Option<usize> {
        match self {
            Self::Str(text) => Some(text.chars().count()),
            Self::Bytes(bytes) => Some(bytes.len()),
            Self::Map(entries) => Some(entries.len()),
            _ => self.items().map(<[Value]>::len),
        }
    }

    /// Whether this is plain data, which runs no code.
    pub fn is_literal(&self) -> bool {
        !self.any(&|value| {
            !matches!(
                value,
                Self::Null | Self::Undefined | Self::Bool(_) | Self::Int(_) | Self::Float(_)
            ) && value.length().is_none()
        })
    }

    /// Whether it uses a [`Value::Subject`] that no prepared object within it stands for.
    pub fn has_subject(&self) -> bool {
        match self {
            Self::Subject => true,
            Self::Prepared { object, .. } => object.has_subject(),
            _ => self.children().into_iter().any(Self::has_subject),
        }
    }

    /// Whether `test` holds for this value or any part of it.
    pub fn any(&self, test: &impl Fn(&Value) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.any(test))
    }

    /// Visits this value, then its parts.
    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Value)) {
        visitor(self);
        self.children().into_iter().for_each(|child| child.visit(visitor));
    }

    /// The direct parts, in the order they are evaluated.
    pub fn children(&self) -> Vec<&Value> {
        children!(self, iter, &)
    }

    pub fn children_mut(&mut self) -> Vec<&mut Value> {
        children!(self, iter_mut, &mut)
    }
}
