//! The control flow of a function body.

use quell_core::Edit;
use quell_core::source::{Block, Condition, Flow, Handler};
use quell_core::watch::{Point, WatchKind};

use super::raise::replacement;
use super::scope::Scope;
use crate::syntax::Node;

impl<'p> Scope<'_, 'p> {
    pub fn watched_block(&self, block: Node<'p>) -> Block {
        Block { entry: entry(block), flow: self.block(Some(block)).flow }
    }

    /// None for a body that leaves its work to subclasses.
    pub fn early_return(&self, body: Node<'p>) -> Option<Edit> {
        let is_idle = |text: &str| {
            matches!(text, "pass" | "...") || text.starts_with("raise NotImplementedError")
        };
        if working_statements(body).all(|statement| is_idle(statement.text())) {
            return None;
        }
        let first = working_statements(body).find(|statement| {
            !matches!(statement.kind(), "global_statement" | "nonlocal_statement")
        })?;
        Some(if first.descendants().any(|node| node.is("block")) {
            // Nothing can share a line with a compound statement, so that one has to go.
            replacement(first, if self.is_generator { "return; yield" } else { "return None" })
        } else {
            Edit::insert(first.span().start, format!("{}; ", self.empty_return()))
        })
    }

    pub fn empty_return(&self) -> &'static str {
        if self.is_generator { "return" } else { "return None" }
    }

    fn block(&self, block: Option<Node<'p>>) -> Block {
        let mut flow = Vec::new();
        block
            .into_iter()
            .flat_map(Node::parts)
            .for_each(|statement| self.statement(statement, &mut flow));
        Block { entry: None, flow }
    }

    fn statement(&self, node: Node<'p>, flow: &mut Vec<Flow>) {
        match node.kind() {
            "if_statement" => flow.extend(self.branches(node, &mut node.fields("alternative"))),
            "while_statement" | "for_statement" => {
                flow.extend(node.field("right").into_iter().flat_map(|items| self.choices(items)));
                let condition = node
                    .field("condition")
                    .filter(|condition| !matches!(condition.text(), "True" | "1"));
                flow.push(Flow::Loop {
                    condition: condition.map(|node| self.condition(node)),
                    body: self.block(node.field("body")),
                });
                if let Some(otherwise) = node.field("alternative") {
                    flow.extend(self.block(otherwise.field("body")).flow);
                }
            }
            "try_statement" => self.attempt(node, flow),
            "with_statement" => flow.extend(self.block(node.field("body")).flow),
            "match_statement" => flow.extend(self.cases(node)),
            "raise_statement" => flow.push(self.raise(node).map_or(Flow::Leave, Flow::Raise)),
            "assert_statement" => flow.extend(self.assertion(node)),
            "return_statement" | "break_statement" | "continue_statement" => {
                flow.extend(self.choices(node));
                flow.push(Flow::Leave);
            }
            "expression_statement" => flow.extend(self.choices(node)),
            _ => {}
        }
    }

    fn branches(&self, node: Node<'p>, rest: &mut dyn Iterator<Item = Node<'p>>) -> Option<Flow> {
        let otherwise = match rest.next() {
            Some(last) if last.is("else_clause") => self.block(last.field("body")),
            Some(next) => {
                Block { entry: None, flow: self.branches(next, rest).into_iter().collect() }
            }
            None => Block::default(),
        };
        Some(Flow::If {
            condition: self.condition(node.field("condition")?),
            then: self.block(node.field("consequence")),
            otherwise,
        })
    }

    /// The conditional expressions and filters in an expression. They lead to no raise, but steer a search.
    fn choices(&self, node: Node<'p>) -> Vec<Flow> {
        let parts = node.descendants_outside(|part| part.is("string"));
        parts
            .filter_map(|part| match part.kind() {
                "conditional_expression" => part.parts().nth(1),
                "if_clause" => part.first(),
                _ => None,
            })
            .map(|condition| Flow::If {
                condition: self.condition(condition),
                then: Block::default(),
                otherwise: Block::default(),
            })
            .collect()
    }

    fn attempt(&self, node: Node<'p>, flow: &mut Vec<Flow>) {
        let block_of = |clause: Node<'p>| clause.parts().find(|part| part.is("block"));
        let handler = |clause: Node<'p>| {
            let caught = clause.fields("value").map(|value| {
                if value.is("as_pattern") { value.first().unwrap_or(value) } else { value }
            });
            let errors = caught.map(Node::bare).flat_map(|error| {
                if error.is("tuple") { error.parts().collect() } else { vec![error] }
            });
            let name = |error: Node<'p>| {
                self.meaning(error).map_or_else(
                    || error.last_name().to_owned(),
                    |meaning| meaning.last_name().to_owned(),
                )
            };
            Some(Handler {
                catches: errors.map(name).collect(),
                body: self.watched_block(block_of(clause)?),
            })
        };
        let handlers =
            node.parts().filter(|part| part.is("except_clause")).filter_map(handler).collect();
        flow.push(Flow::Try { body: self.block(node.field("body")), handlers });
        for clause in
            node.parts().filter(|part| matches!(part.kind(), "else_clause" | "finally_clause"))
        {
            flow.extend(self.block(block_of(clause)).flow);
        }
    }

    fn cases(&self, node: Node<'p>) -> Vec<Flow> {
        let subject = node.field("subject").filter(|_| node.fields("subject").count() == 1);
        let cases: Vec<Node> = node.statements().collect();
        let add = |otherwise: Block, case: &Node<'p>| {
            let then = case
                .field("consequence")
                .map(|block| self.watched_block(block))
                .unwrap_or_default();
            let guard =
                case.field("guard").and_then(Node::first).map(|guard| self.condition(guard));
            let condition = match (self.case_condition(subject, *case), guard) {
                (Some(pattern), Some(guard)) => Condition::All(vec![pattern, guard]),
                (Some(only), None) | (None, Some(only)) => only,
                (None, None) => return then,
            };
            Block { entry: None, flow: vec![Flow::If { condition, then, otherwise }] }
        };
        cases.iter().rev().fold(Block::default(), add).flow
    }
}

fn working_statements(block: Node) -> impl Iterator<Item = Node> {
    block.parts().skip(usize::from(block.docstring().is_some()))
}

/// The first place in a block that can be watched without adding a line.
fn entry(block: Node) -> Option<Point> {
    working_statements(block).find_map(|statement| {
        let first = match statement.kind() {
            "if_statement" | "while_statement" => statement.field("condition")?,
            "for_statement" => statement.field("right")?,
            "match_statement" => statement.field("subject")?,
            "with_statement" => statement.first()?.first()?.field("value")?,
            "assert_statement" => statement.first()?,
            "try_statement" => return entry(statement.field("body")?),
            kind if kind.ends_with("_statement") => {
                return Some(Point { span: statement.span(), kind: WatchKind::Statement });
            }
            _ => return None,
        };
        Some(Point { span: first_operand(first)?.span(), kind: WatchKind::Expression })
    })
}

/// The first part of a header that is an expression in its own right.
fn first_operand(node: Node) -> Option<Node> {
    let node = node.bare();
    match node.kind() {
        "as_pattern" | "expression_list" | "list_splat" => first_operand(node.first()?),
        "tuple" => node.first().map_or(Some(node), first_operand),
        _ => Some(node),
    }
}
