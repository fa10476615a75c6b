//! A doc comment, split into its sections. The prose is read later, once for all languages.

use super::Type;
use crate::Value;

/// Texts have their lines joined by spaces. Lines are those of the file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Docs {
    /// The prose outside any section, and the line it starts on.
    pub prose: String,
    pub line: u32,
    pub params: Vec<ParamDoc>,
    pub raises: Vec<RaiseDoc>,
    pub returns: Option<ReturnDoc>,
    pub examples: Vec<Example>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ParamDoc {
    pub name: String,
    pub ty: Type,
    pub text: String,
    pub line: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RaiseDoc {
    /// The error's own name, without a module or namespace.
    pub error: String,
    pub text: String,
    pub line: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReturnDoc {
    /// The type that the docs name, not the signature.
    pub ty: Type,
    pub text: String,
    pub line: u32,
}

/// A call that the docs show with its literal result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    pub call: Value,
    pub result: Value,
    pub line: u32,
}
