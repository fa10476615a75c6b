//! What a worker sees when it tries a call.

use crate::watch::{Hit, Mark};
use crate::{Symbol, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observation {
    pub ending: Ending,
    /// The steps before the act all ran.
    pub reached_act: bool,
    /// What the act hit, each once.
    pub hits: Vec<Hit>,
    /// The last operands of those requested comparisons that the act evaluated.
    pub operands: Vec<Operands>,
    /// What it attempted outside its temp folder, such as `subprocess` or `delete /etc/hosts`.
    pub effects: Vec<String>,
    /// It raised a warning or a deprecation, which a strict suite would fail on.
    pub warned: bool,
    /// It read the clock or drew a random number, as far as the worker can tell. Only in detail.
    pub is_volatile: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ending {
    Returned(Seen),
    Raised(Raised),
    /// It hit too many marks, ran out of time or memory, exited or crashed.
    #[default]
    Stopped,
}

/// A value that came out of the code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Seen {
    /// Its class, with an empty module for built-in types.
    pub class: Symbol,
    /// The value itself, where it is small plain data that compares equal to its literal.
    pub literal: Option<Value>,
    pub length: Option<usize>,
    pub laziness: Laziness,
    /// The rest are given only in detail. The names of its class and that class's ancestors.
    pub lineage: Vec<String>,
    /// Its public properties that hold small plain data.
    pub properties: Vec<(String, Value)>,
    /// Its string keys, for a map.
    pub keys: Vec<String>,
    /// Its string form, where its class defines one.
    pub text: Option<String>,
}

/// What a value needs before its work is done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Laziness {
    #[default]
    Done,
    Iterator,
    AsyncIterator,
    Awaitable,
    /// A function.
    Callable,
    ContextManager,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Raised {
    /// Its class, or the nearest ancestor that a test can import.
    pub class: Symbol,
    /// The names of its class and that class's ancestors.
    pub lineage: Vec<String>,
    pub message: String,
    /// The mark that this very error was last tagged with.
    pub origin: Option<Mark>,
    /// A number that tells apart the places in the project's code where errors pass, such as a line.
    pub place: u32,
    /// For a schema's error, the top-level field of each problem.
    pub fields: Vec<String>,
}

/// The operands of a comparison, each where it is small plain data.
#[derive(Clone, Debug, PartialEq)]
pub struct Operands {
    pub mark: Mark,
    pub left: Option<Value>,
    pub right: Option<Value>,
}
