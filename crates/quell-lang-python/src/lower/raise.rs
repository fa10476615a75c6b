//! Raises and assertions.

use std::sync::LazyLock;

use quell_core::source::{Block, Flow, Raise};
use quell_core::watch::{Point, WatchKind};
use quell_core::{Edit, Symbol, Value};
use regex::Regex;

use super::scope::Scope;
use crate::project::Evaluate;
use crate::syntax::{Node, strings};

/// Errors that belong to a protocol, and refuse nothing.
const SIGNALS: [&str; 3] = ["NotImplementedError", "StopIteration", "StopAsyncIteration"];

static PERCENT_HOLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"%(\([^)]*\))?[-+ #0-9.*]*[a-zA-Z%]").expect("a valid pattern"));
static BRACE_HOLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{|\}\}|\{[^}]*\}").expect("a valid pattern"));

/// Stands in a message for whatever is only known when it is raised.
const HOLE: &str = "\0";

/// Puts `text` in place of a statement, and keeps the lines after it where they are.
pub fn replacement(statement: Node, text: &str) -> Edit {
    Edit::new(
        statement.span(),
        format!("{text}{}", "\n".repeat(statement.text().matches('\n').count())),
    )
}

impl<'p> Scope<'_, 'p> {
    pub fn raise(&self, node: Node<'p>) -> Option<Raise> {
        let thrown = node.first().filter(|thrown| thrown.role() != "cause")?;
        if SIGNALS.contains(&thrown.bare().last_name()) {
            return None;
        }
        let made = match thrown.bare() {
            variable if variable.is("identifier") && !is_caught(variable) => {
                self.last_assigned(variable).unwrap_or(variable)
            }
            made => made,
        };
        let error = self.meaning(made.callee()).filter(|meaning| {
            meaning.members.is_empty()
                && meaning.definition.map_or_else(
                    || meaning.symbol.name.starts_with(char::is_uppercase),
                    |node| node.is("class_definition"),
                )
        });
        let message = made
            .positional_arguments()
            .next()
            .or_else(|| ["message", "msg", "detail"].iter().find_map(|name| made.keyword(name)));
        // Pydantic's own error takes a code first, and then a template.
        let message =
            match error.as_ref().filter(|error| error.symbol.name == "PydanticCustomError") {
                Some(_) => made
                    .positional_arguments()
                    .nth(1)
                    .map(|node| BRACE_HOLE.replace_all(&self.template(node, 0), HOLE).into_owned()),
                None => message.filter(|_| error.is_some()).map(|node| self.template(node, 0)),
            };
        let point = Point { span: thrown.span(), kind: WatchKind::Error };
        Some(self.refusal(node, point, error.map(|meaning| meaning.symbol), message))
    }

    pub fn assertion(&self, node: Node<'p>) -> Option<Flow> {
        // Watching puts it inside a `with`, which has to start the line.
        node.margin()?;
        let point = Point { span: node.span(), kind: WatchKind::Attempt };
        let message = node.parts().nth(1).map(|message| self.template(message, 0));
        let raise = self.refusal(node, point, Some(Symbol::builtin("AssertionError")), message);
        Some(Flow::If {
            condition: self.condition(node.first()?).negated(),
            then: Block { entry: None, flow: vec![Flow::Raise(raise)] },
            otherwise: Block::default(),
        })
    }

    fn refusal(
        &self,
        node: Node,
        point: Point,
        error: Option<Symbol>,
        message: Option<String>,
    ) -> Raise {
        let pieces = message.iter().flat_map(|message| message.split(HOLE));
        Raise {
            line: node.line(),
            span: node.span(),
            point,
            error,
            message: pieces.filter(|piece| !piece.is_empty()).map(str::to_owned).collect(),
            removal: replacement(node, "pass"),
            escape: Some(replacement(node, self.empty_return())),
        }
    }

    /// A message's text, with holes.
    fn template(&self, node: Node<'p>, depth: usize) -> String {
        let node = node.bare();
        let inner = |part: Option<Node<'p>>| match part {
            Some(part) if depth < 8 => self.template(part, depth + 1),
            _ => HOLE.to_owned(),
        };
        match (node.kind(), node.field_text("operator")) {
            ("string" | "concatenated_string", _) => strings::pieces(node)
                .into_iter()
                .map(|piece| piece.unwrap_or_else(|_| HOLE.to_owned()))
                .collect(),
            ("binary_operator", "+") => inner(node.field("left")) + &inner(node.field("right")),
            ("binary_operator", "%") => {
                PERCENT_HOLE.replace_all(&inner(node.field("left")), HOLE).into_owned()
            }
            ("call", _) if node.last_name() == "format" => {
                BRACE_HOLE.replace_all(&inner(node.callee().field("object")), HOLE).into_owned()
            }
            _ => match self.value(node) {
                Some(Value::Str(text)) => text,
                _ => inner(self.last_assigned(node).filter(|value| is_on_the_way(*value, node))),
            },
        }
    }
}

/// Whether an `except` clause around this variable binds it.
fn is_caught(variable: Node) -> bool {
    let mut clauses = variable.ancestors().filter(|node| node.is("except_clause"));
    clauses.any(|clause| {
        clause.field("value").is_some_and(|caught| caught.field_text("alias") == variable.text())
    })
}

/// Whether `earlier` always runs before `later`, being in one of the blocks around it.
fn is_on_the_way(earlier: Node, later: Node) -> bool {
    earlier
        .ancestors()
        .find(|node| node.is("block"))
        .is_some_and(|block| block.span().contains(later.span()))
}
