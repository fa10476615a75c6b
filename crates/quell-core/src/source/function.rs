//! Functions, and how a test can call them.

use serde::{Deserialize, Serialize};

use super::{Block, Docs, Relation, Type};
use crate::{Edit, Operator, Span, Symbol, Value};

/// A function, method, constructor, accessor or schema.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// As declared. An anonymous function has the name of the function around it.
    pub name: String,
    /// The class that declares it, or whose method it is nested in.
    pub owner: Option<Symbol>,
    pub line: u32,
    /// The whole declaration, decorators included.
    pub span: Span,
    pub access: Access,
    pub visibility: Visibility,
    /// Without the receiver. A schema's parameters are its fields, inherited ones too.
    pub params: Vec<Param>,
    pub returns: Type,
    pub is_async: bool,
    pub is_generator: bool,
    pub docs: Docs,
    pub body: Block,
    /// Makes it return null before it does anything.
    pub early_return: Option<Edit>,
    /// The last name of everything it calls, constructs, reads as a property or mentions as a
    /// constant. A constructor lists the hooks that it runs, such as validators.
    pub mentions: Vec<String>,
    /// The strings and numbers in its body, less error messages and docs.
    pub literals: Vec<Value>,
    /// What a schema demands of the fields that it declares itself.
    pub rules: Vec<FieldRule>,
}

/// How a function is called.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Access {
    /// By this name or member path: a free function, a static method, a method of an exported object.
    Path(Value),
    /// By constructing the owner.
    Constructor,
    /// On an instance of the owner.
    Method,
    Getter,
    Setter,
    /// Through syntax, on an instance of the owner. The parameters are the other operands.
    Operator(Operator),
    /// By passing an instance of the owner to this built-in, as `len` calls `__len__`.
    Builtin(Symbol),
    /// By calling an instance of the owner.
    Invoke,
    /// By iterating over an instance of the owner.
    Iterate,
    /// By entering the owner as a context manager.
    Enter,
    /// By [`Value::Validate`] with a map of the parameters.
    Schema(Symbol),
    /// By [`Value::Validate`] with the one parameter itself.
    ValueSchema(Symbol),
    /// Only through other code: a nested function or a hook.
    #[default]
    Indirect,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    #[default]
    Public,
    /// Private by convention: a test can name it, but should go through a public caller.
    Internal,
    /// A test cannot name it.
    Hidden,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Param {
    /// Without a sigil. For a schema's field, the key that the input uses.
    pub name: String,
    pub ty: Type,
    pub passing: Passing,
    pub is_optional: bool,
    pub default: Option<Value>,
    /// What the body treats it as: called, iterated, added to a number, given string methods.
    pub used_as: Vec<Type>,
    /// The properties and methods that the body reads on it, and the string keys that it looks up.
    pub members: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passing {
    #[default]
    ByPosition,
    Either,
    ByName,
    /// Takes the remaining positional arguments.
    Rest,
    /// Takes the remaining named arguments.
    NamedRest,
}

/// One declared demand on a schema's field. It acts when the file is loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldRule {
    pub field: String,
    pub line: u32,
    pub requirement: Requirement,
    /// Drops this demand alone.
    pub removal: Vec<Edit>,
    /// For a bound, the text of its limit, which can be replaced by another number.
    pub limit_span: Option<Span>,
}

/// What a valid value satisfies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Requirement {
    /// `value RELATION limit`.
    Bound(Relation, Value),
    /// `length(value) RELATION limit`.
    Length(Relation, i64),
    Pattern(String),
    OneOf(Vec<Value>),
    NoneOf(Vec<Value>),
    /// It is given, and not null.
    NotNull,
}
