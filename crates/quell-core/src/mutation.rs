//! What mutation needs to know about a language's grammar. The mutations themselves are shared.

use tree_sitter::{Node, Tree};

use crate::syntax::ParseError;
use crate::watch::Mark;

/// What a syntax node is. Its parts are found by the field names that the grammars have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    Function,
    /// A list of statements.
    Block,
    /// An expression that stands as a statement.
    Statement,
    Return,
    Continue,
    Break,
    /// Raises, throws or asserts. Its message is not mutated.
    Throw,
    Yield,
    /// A statement or an expression that chooses by a condition.
    If,
    /// The condition of a comprehension.
    Filter,
    /// A loop that runs while a condition holds.
    While,
    /// A loop over items.
    Each,
    Binary,
    Not,
    /// Also the declaration of a variable.
    Assignment,
    /// `+=`, `++` and their like.
    Update,
    Call,
    /// A property or an element.
    Member,
    /// Parentheses or `await` around one expression.
    Wrapper,
    Name,
    Number,
    Boolean,
    Null,
    Text,
    List,
    Map,
    /// Types, parameters, decorators, imports: nothing inside is mutated.
    Fixed,
    Other,
}

pub struct MutationSyntax {
    pub parse: fn(path: &str, text: &str) -> Result<Tree, ParseError>,
    pub construct: fn(Node) -> Construct,
    /// The condition of an `If`, a `Filter` or a `While`.
    pub condition: fn(Node) -> Option<Node>,
    /// The text before and after a node that hits `mark` before any of the node runs. It is given for
    /// enough statements and expressions to hold all the code of a function.
    pub watch: fn(Node, Mark) -> Option<(String, String)>,
    /// A statement that does nothing.
    pub no_op: &'static str,
    /// A result of another type than the declared one is an error, which any test would notice.
    pub enforces_types: bool,
}
