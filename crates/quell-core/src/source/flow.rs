//! The control flow of a function body. Statements that neither branch nor leave are left out.

use super::Condition;
use crate::watch::Point;
use crate::{Edit, Span, Symbol};

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// Where to note that the block ran. Given for function bodies, handlers and the arms of a
    /// switch; the arms of an `if` are known from its condition.
    pub entry: Option<Point>,
    pub flow: Vec<Flow>,
}

#[derive(Clone, Debug)]
pub enum Flow {
    /// Also `else if`, each arm of a switch or match, and a conditional expression.
    /// An assertion is an `If` on the negated condition, around a [`Raise`].
    If {
        condition: Condition,
        then: Block,
        otherwise: Block,
    },
    Loop {
        condition: Option<Condition>,
        body: Block,
    },
    /// `else` and `finally` parts follow as plain flow.
    Try {
        body: Block,
        handlers: Vec<Handler>,
    },
    Raise(Raise),
    /// Any other way out of the block: return, break, continue, a bare re-raise, "not implemented".
    Leave,
}

impl Block {
    /// Visits its flow in text order, each part before the blocks inside it.
    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Flow)) {
        for flow in &self.flow {
            visitor(flow);
            flow.blocks().into_iter().for_each(|block| block.visit(visitor));
        }
    }
}

impl Flow {
    pub fn condition(&self) -> Option<&Condition> {
        match self {
            Self::If { condition, .. } => Some(condition),
            Self::Loop { condition, .. } => condition.as_ref(),
            _ => None,
        }
    }

    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::If { then, otherwise, .. } => vec![then, otherwise],
            Self::Loop { body, .. } => vec![body],
            Self::Try { body, handlers } => {
                [body].into_iter().chain(handlers.iter().map(|handler| &handler.body)).collect()
            }
            Self::Raise(_) | Self::Leave => Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Handler {
    /// The names of the errors it takes; none for all.
    pub catches: Vec<String>,
    pub body: Block,
}

/// A place where the code refuses: a raise, throw, rejection or assertion.
#[derive(Clone, Debug)]
pub struct Raise {
    pub line: u32,
    pub span: Span,
    /// Of kind `Error` or `Attempt`.
    pub point: Point,
    /// The class, where the text names it.
    pub error: Option<Symbol>,
    /// The fixed pieces of the message, in order.
    pub message: Vec<String>,
    /// Makes it do nothing.
    pub removal: Edit,
    /// Makes it return null instead, for when doing nothing loops for ever.
    pub escape: Option<Edit>,
}
