//! The control flow of a function's body.

use quell_core::Span;
use quell_core::source::{Block, Condition, Flow, Handler, Relation};
use quell_core::syntax::{NodeExt, walk};
use quell_core::watch::{Point, WatchKind};
use tree_sitter::Node;

use super::function::Scope;
use super::{condition, raise};
use crate::syntax::{self, bare, first_part};

pub fn function_body(scope: &Scope, body: Node) -> Block {
    if body.kind() == "statement_block" {
        return entered(scope, body);
    }
    let mut flow = Vec::new();
    expression(scope, body, &mut flow);
    Block { entry: Some(Point { span: body.span(), kind: WatchKind::Expression }), flow }
}

/// A block that is watched after its brace, or after the directives that have to come first.
fn entered(scope: &Scope, block: Node) -> Block {
    let is_directive = |it: &Node| {
        it.kind() == "expression_statement"
            && first_part(*it).is_some_and(|it| it.kind() == "string")
    };
    let last_directive = block.parts().into_iter().take_while(is_directive).last();
    let offset = last_directive.map_or(block.start_byte() + 1, |it| it.end_byte());
    Block { entry: Some(before(offset)), ..plain(scope, Some(block)) }
}

fn before(offset: usize) -> Point {
    Point { span: Span::at(offset), kind: WatchKind::Statement }
}

fn plain<'t>(scope: &Scope, statements: impl IntoIterator<Item = Node<'t>>) -> Block {
    let mut flow = Vec::new();
    statements.into_iter().for_each(|node| statement(scope, node, &mut flow));
    Block { entry: None, flow }
}

fn statement(scope: &Scope, node: Node, flow: &mut Vec<Flow>) {
    let condition = || node.field("condition").map(|it| condition::lower(scope, it));
    match node.kind() {
        "statement_block" | "else_clause" | "labeled_statement" | "finally_clause" => {
            node.parts().into_iter().for_each(|part| statement(scope, part, flow));
        }
        "if_statement" => flow.extend(condition().map(|condition| Flow::If {
            condition,
            then: plain(scope, node.field("consequence")),
            otherwise: plain(scope, node.field("alternative")),
        })),
        "for_statement" | "for_in_statement" | "while_statement" | "do_statement" => {
            let test = node.field("condition").filter(|it| it.kind() != "empty_statement");
            let test = test.and_then(|it| {
                if it.kind() == "expression_statement" { first_part(it) } else { Some(it) }
            });
            let condition =
                test.filter(|it| bare(*it).kind() != "true").map(|it| condition::lower(scope, it));
            flow.push(Flow::Loop { condition, body: plain(scope, node.field("body")) });
        }
        "switch_statement" => flow.extend(switch(scope, node).into_iter().flatten()),
        "try_statement" => {
            let handler = node.field("handler").and_then(|handler| handler.field("body"));
            let handler =
                handler.map(|it| Handler { catches: Vec::new(), body: entered(scope, it) });
            let body = plain(scope, node.field("body"));
            flow.push(Flow::Try { body, handlers: handler.into_iter().collect() });
            flow.extend(plain(scope, node.field("finalizer")).flow);
        }
        "throw_statement" => flow.push(raise::thrown(scope, node).map_or(Flow::Leave, Flow::Raise)),
        "break_statement" | "continue_statement" => flow.push(Flow::Leave),
        "return_statement" => {
            expression(scope, node, flow);
            if !matches!(flow.last(), Some(Flow::Raise(raise)) if node.span().contains(raise.span))
            {
                flow.push(Flow::Leave);
            }
        }
        _ => match raise::assertion(scope, node) {
            Some((condition, raise)) => {
                let then = Block { entry: None, flow: vec![Flow::Raise(raise)] };
                flow.push(Flow::If {
                    condition: condition.negated(),
                    then,
                    otherwise: Block::default(),
                });
            }
            None => expression(scope, node, flow),
        },
    }
}

/// The conditional expressions and rejections inside a node.
fn expression(scope: &Scope, root: Node, flow: &mut Vec<Flow>) {
    walk(root, |node| match node.kind() {
        "ternary_expression" => {
            let arm = |field| {
                let mut block = Block::default();
                node.field(field).into_iter().for_each(|it| expression(scope, it, &mut block.flow));
                block
            };
            flow.extend(node.field("condition").map(|test| Flow::If {
                condition: condition::lower(scope, test),
                then: arm("consequence"),
                otherwise: arm("alternative"),
            }));
            false
        }
        "call_expression" if let Some(raise) = raise::rejection(scope, node) => {
            flow.push(Flow::Raise(raise));
            false
        }
        _ => !syntax::is_function(node) && !syntax::is_class(node),
    });
}

/// A chain of `If`s, with the default last.
fn switch(scope: &Scope, node: Node) -> Option<Vec<Flow>> {
    let subject = bare(node.field("value")?);
    let mut arms = Vec::new();
    let mut fallback = Block::default();
    let (mut labels, mut is_default) = (Vec::new(), false);
    for case in node.field("body")?.parts() {
        match case.field("value") {
            Some(label) if subject.kind() == "true" => labels.push(condition::lower(scope, label)),
            Some(label) => labels.push(condition::implied(scope, subject, Relation::Equal, label)),
            None => is_default = true,
        }
        let body: Vec<Node> = case.children_by_field_name("body", &mut case.walk()).collect();
        let Some(first) = body.first() else { continue };
        let entry = Some(before(first.start_byte()));
        // The `break` that ends an arm leaves only the switch.
        let kept = body.iter().copied().take_while(|it| it.kind() != "break_statement");
        let block = Block { entry, ..plain(scope, kept) };
        let mut own = std::mem::take(&mut labels);
        if std::mem::take(&mut is_default) {
            fallback = block;
        } else {
            arms.push((if own.len() == 1 { own.pop()? } else { Condition::Any(own) }, block));
        }
    }
    let chain = arms.into_iter().rfold(fallback, |otherwise, (condition, then)| Block {
        entry: None,
        flow: vec![Flow::If { condition, then, otherwise }],
    });
    Some(chain.flow)
}
