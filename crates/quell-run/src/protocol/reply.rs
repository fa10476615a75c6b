//! What a worker sends.

use quell_core::Symbol;
use quell_core::observation::{Ending, Laziness, Observation, Operands, Raised, Seen};
use quell_core::runner::{Status, TestId};
use quell_core::watch::{Hit, Mark};
use serde::Deserialize;

use super::literal::Literal;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Reply {
    Begin(TestId),
    Test(TestReply),
    Trial(TrialReply),
    Load(Vec<Hit>),
    Broken { file: String, message: String },
    Blocked(String),
    Observation(Box<ObservationReply>),
    Environment(Vec<String>),
    Read(Vec<std::path::PathBuf>),
    Alive(u64),
    Answer(serde_json::Value),
    Setup { problem: String, advice: String },
    Error(String),
    Done,
}

#[derive(Debug, Deserialize)]
pub(crate) struct TestReply {
    pub file: String,
    pub name: String,
    pub status: Status,
    #[serde(default)]
    pub message: String,
    #[serde(default)]
    pub micros: u64,
    #[serde(default)]
    pub hits: Vec<Hit>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct TrialReply {
    pub violation_loaded: bool,
    pub loaded_instead: Option<String>,
    pub effects: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct ObservationReply {
    returned: Option<Returned>,
    raised: Option<RaisedReply>,
    reached_act: bool,
    hits: Vec<Hit>,
    operands: Vec<OperandsReply>,
    effects: Vec<String>,
    warned: bool,
    is_volatile: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Returned {
    class: Class,
    literal: Literal,
    length: Option<usize>,
    laziness: Option<Lazy>,
    lineage: Vec<String>,
    properties: Vec<(String, Literal)>,
    keys: Vec<String>,
    text: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct RaisedReply {
    class: Class,
    lineage: Vec<String>,
    message: String,
    origin: Option<Mark>,
    place: u32,
    fields: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct OperandsReply {
    mark: Mark,
    left: Literal,
    right: Literal,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Class {
    module: String,
    name: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Lazy {
    Iterator,
    AsyncIterator,
    Awaitable,
    Callable,
    ContextManager,
}

impl From<ObservationReply> for Observation {
    fn from(reply: ObservationReply) -> Self {
        let operands = reply.operands.into_iter();
        Self {
            ending: match (reply.raised, reply.returned) {
                (Some(raised), _) => Ending::Raised(raised.into()),
                (None, Some(returned)) => Ending::Returned(returned.into()),
                (None, None) => Ending::Stopped,
            },
            reached_act: reply.reached_act,
            hits: reply.hits,
            operands: operands
                .map(|it| Operands { mark: it.mark, left: it.left.0, right: it.right.0 })
                .collect(),
            effects: reply.effects,
            warned: reply.warned,
            is_volatile: reply.is_volatile,
        }
    }
}

impl From<Returned> for Seen {
    fn from(reply: Returned) -> Self {
        let properties = reply.properties.into_iter();
        Self {
            class: Symbol::new(reply.class.module, reply.class.name),
            literal: reply.literal.0,
            length: reply.length,
            laziness: match reply.laziness {
                None => Laziness::Done,
                Some(Lazy::Iterator) => Laziness::Iterator,
                Some(Lazy::AsyncIterator) => Laziness::AsyncIterator,
                Some(Lazy::Awaitable) => Laziness::Awaitable,
                Some(Lazy::Callable) => Laziness::Callable,
                Some(Lazy::ContextManager) => Laziness::ContextManager,
            },
            lineage: reply.lineage,
            properties: properties.filter_map(|(name, value)| Some((name, value.0?))).collect(),
            keys: reply.keys,
            text: reply.text,
        }
    }
}

impl From<RaisedReply> for Raised {
    fn from(reply: RaisedReply) -> Self {
        Self {
            class: Symbol::new(reply.class.module, reply.class.name),
            lineage: reply.lineage,
            message: reply.message,
            origin: reply.origin,
            place: reply.place,
            fields: reply.fields,
        }
    }
}
