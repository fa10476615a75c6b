//! What a source file says, in any language. Whatever is not understood is opaque, never guessed.

mod condition;
pub mod doc_tags;
mod docs;
mod flow;
mod function;
mod types;

pub use condition::{Atom, Comparison, Condition, Operand, Relation, Term, Test};
pub use docs::{Docs, Example, ParamDoc, RaiseDoc, ReturnDoc};
pub use flow::{Block, Flow, Handler, Raise};
pub use function::{Access, FieldRule, Function, Param, Passing, Requirement, Visibility};
pub use types::Type;

use crate::{Symbol, Value};

/// One source file.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub path: String,
    /// Every function, method and schema, nested and private ones too, in text order.
    pub functions: Vec<Function>,
    pub classes: Vec<Class>,
    /// Names for types: aliases, interfaces and typed dicts.
    pub aliases: Vec<(String, Type)>,
    /// The literal values of module and class constants, with their names.
    pub constants: Vec<(String, Value)>,
    /// Public constants that hold an object, each with the name of the class or factory that made it.
    pub objects: Vec<(String, Value)>,
    /// Every regular expression in the file, without delimiters and with its flags inline: `(?ix)…`.
    pub patterns: Vec<String>,
    /// Comments that hold `quell-ignore`, with their lines.
    pub ignore_comments: Vec<(u32, String)>,
    /// The first line of each region that could not be parsed.
    pub unread_lines: Vec<u32>,
}

/// A class, enum, interface or trait.
#[derive(Clone, Debug, Default)]
pub struct Class {
    pub symbol: Symbol,
    /// Parents, interfaces and traits, nearest first.
    pub bases: Vec<Symbol>,
    pub visibility: Visibility,
    /// It cannot be instantiated itself.
    pub is_abstract: bool,
    /// An enum's cases, by name, with their values where those are literal.
    pub cases: Vec<(String, Option<Value>)>,
    /// Public properties that a caller may assign.
    pub fields: Vec<String>,
}
