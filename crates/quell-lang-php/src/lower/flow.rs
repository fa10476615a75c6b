//! The branches and exits of a function body.

use quell_core::Span;
use quell_core::source::{Block, Condition, Flow, Handler};
use quell_core::syntax::NodeExt;
use quell_core::watch::{Point, WatchKind};
use tree_sitter::Node;

use super::{assertion, condition};
use crate::syntax::{File, bare, child, is_closure};

pub(super) struct FlowReader<'f, 't> {
    pub file: &'f File<'t>,
    /// The statement that leaves the function with no value.
    pub null_return: Option<&'static str>,
}

impl<'t> FlowReader<'_, 't> {
    pub fn function_body(&self, body: Node<'t>) -> Block {
        if body.kind() == "compound_statement" {
            return self.entered_at(body.start_byte() + 1, [body]);
        }
        self.entered_expression(body)
    }

    fn block(&self, nodes: impl IntoIterator<Item = Node<'t>>) -> Block {
        let mut flow = Vec::new();
        nodes.into_iter().for_each(|node| self.read(node, &mut flow));
        Block { entry: None, flow }
    }

    fn entered_at(&self, offset: usize, nodes: impl IntoIterator<Item = Node<'t>>) -> Block {
        let entry = Point { span: Span::at(offset), kind: WatchKind::Statement };
        Block { entry: Some(entry), ..self.block(nodes) }
    }

    fn entered_expression(&self, node: Node<'t>) -> Block {
        let entry = Point { span: node.span(), kind: WatchKind::Expression };
        Block { entry: Some(entry), ..self.block([node]) }
    }

    fn read(&self, node: Node<'t>, flow: &mut Vec<Flow>) {
        match node.kind() {
            "if_statement" => {
                let arms = node.children_by_field_name("alternative", &mut node.walk()).collect();
                flow.extend(self.if_chain(node, arms));
            }
            "switch_statement" => flow.extend(self.switch(node).unwrap_or_default()),
            "match_expression" => flow.extend(self.match_arms(node).unwrap_or_default()),
            "while_statement" | "for_statement" => flow.push(Flow::Loop {
                condition: node.field("condition").and_then(|test| self.loop_condition(test)),
                body: self.block(node.children_by_field_name("body", &mut node.walk())),
            }),
            "foreach_statement" | "do_statement" => {
                flow.push(Flow::Loop { condition: None, body: self.block(node.parts()) });
            }
            "try_statement" => self.try_statement(node, flow),
            "return_statement" | "break_statement" | "continue_statement" | "exit_statement"
            | "goto_statement" => {
                self.read_parts(node, flow);
                flow.push(Flow::Leave);
            }
            "expression_statement" => match assertion::lower(self, node) {
                Some(guard) => flow.push(guard),
                None => self.read_parts(node, flow),
            },
            "throw_expression" => flow.extend(self.throw(node).map(Flow::Raise)),
            "conditional_expression" => flow.extend(node.field("condition").map(|test| Flow::If {
                condition: condition::read(self.file, test),
                then: self.block(node.field("body")),
                otherwise: self.block(node.field("alternative")),
            })),
            "binary_expression" => match self.short_circuit(node) {
                Some(branch) => flow.push(branch),
                None => self.read_parts(node, flow),
            },
            // These hold other functions, or constant expressions that cannot be watched.
            "function_definition" | "declaration_list" | "function_static_declaration" => {}
            _ if is_closure(node) => {}
            _ => self.read_parts(node, flow),
        }
    }

    fn read_parts(&self, node: Node<'t>, flow: &mut Vec<Flow>) {
        node.parts().into_iter().for_each(|part| self.read(part, flow));
    }

    fn loop_condition(&self, test: Node<'t>) -> Option<Condition> {
        (test.kind() != "sequence_expression").then(|| condition::read(self.file, test))
    }

    fn if_chain(&self, first: Node<'t>, rest: Vec<Node<'t>>) -> Vec<Flow> {
        let mut otherwise = Block::default();
        for arm in std::iter::once(first).chain(rest).rev() {
            let then = self.block(arm.field("body"));
            otherwise = match arm.field("condition") {
                Some(test) => {
                    let mut flow = self.throws_within(test);
                    flow.push(Flow::If {
                        condition: condition::read(self.file, test),
                        then,
                        otherwise,
                    });
                    Block { entry: None, flow }
                }
                None => then,
            };
        }
        otherwise.flow
    }

    /// The guards inside a condition, whose other branches are watched as its atoms.
    fn throws_within(&self, test: Node<'t>) -> Vec<Flow> {
        let mut flow = Vec::new();
        quell_core::syntax::walk(test, |node| {
            if node.kind() == "throw_expression" {
                let then = self.block([node]);
                let condition = condition::opaque(node.span());
                flow.push(Flow::If { condition, then, otherwise: Block::default() });
            }
            !is_closure(node) && node.kind() != "throw_expression"
        });
        flow
    }

    fn switch(&self, node: Node<'t>) -> Option<Vec<Flow>> {
        let (mut arms, mut default, mut labels) = (Vec::new(), Block::default(), Vec::new());
        for case in node.field("body")?.parts() {
            let label = case.field("value");
            labels.extend(label);
            let mut statements = case.parts().split_off(usize::from(label.is_some()));
            if let [only] = statements[..]
                && only.kind() == "compound_statement"
            {
                statements = only.parts();
            }
            let Some(start) = statements.first().map(Node::start_byte) else { continue };
            // The closing `break` leads to what follows the switch, as the end of an arm does.
            statements.pop_if(|last| last.kind() == "break_statement");
            let (body, labels) = (self.entered_at(start, statements), std::mem::take(&mut labels));
            match label {
                Some(_) => arms.push((labels, body)),
                None => default = body,
            }
        }
        Some(self.arms(node.field("condition")?, arms, default))
    }

    fn match_arms(&self, node: Node<'t>) -> Option<Vec<Flow>> {
        let (mut arms, mut default) = (Vec::new(), Block::default());
        for arm in node.field("body")?.parts() {
            let body = self.entered_expression(arm.field("return_expression")?);
            match arm.field("conditional_expressions") {
                Some(labels) => arms.push((labels.parts(), body)),
                None => default = body,
            }
        }
        Some(self.arms(node.field("condition")?, arms, default))
    }

    fn arms(
        &self,
        subject: Node<'t>,
        arms: Vec<(Vec<Node<'t>>, Block)>,
        default: Block,
    ) -> Vec<Flow> {
        let chain = arms.into_iter().rev().fold(default, |otherwise, (labels, then)| {
            let tests = labels.into_iter().map(|it| condition::label(self.file, bare(subject), it));
            let mut tests: Vec<Condition> = tests.collect();
            let condition = if tests.len() == 1 { tests.remove(0) } else { Condition::Any(tests) };
            Block { entry: None, flow: vec![Flow::If { condition, then, otherwise }] }
        });
        chain.flow
    }

    fn try_statement(&self, node: Node<'t>, flow: &mut Vec<Flow>) {
        let handler = |clause: Node<'t>| {
            let classes = clause.field("type")?.parts().into_iter();
            let classes = classes.filter_map(|ty| self.file.class(ty.named_child(0)?));
            let mut catches: Vec<String> = classes.map(|class| class.name).collect();
            if catches.iter().any(|name| name == "Throwable") {
                catches.clear();
            }
            let body = clause.field("body")?;
            Some(Handler { catches, body: self.entered_at(body.start_byte() + 1, [body]) })
        };
        let handlers = node.parts().into_iter().filter_map(handler).collect();
        flow.push(Flow::Try { body: self.block(node.field("body")), handlers });
        flow.extend(self.block(child(node, "finally_clause")).flow);
    }

    /// `a ?? throw …`, `a or throw …`, and conditions that are computed as a value.
    fn short_circuit(&self, node: Node<'t>) -> Option<Flow> {
        let (left, right) = (node.field("left")?, node.field("right")?);
        let operator = self.file.operator(node);
        let throws = || self.file.text(right).contains("throw");
        let (condition, then) = match operator.as_str() {
            "??" => (condition::is_null(self.file, left), Some(right)),
            "||" | "or" if throws() => (condition::read(self.file, left).negated(), Some(right)),
            "&&" | "and" if throws() => (condition::read(self.file, left), Some(right)),
            other if condition::is_test(other) && !self.file.text(node).contains("throw ") => {
                (condition::read(self.file, node), None)
            }
            _ => return None,
        };
        let mut then = self.block(then);
        if operator == "??" {
            then.flow.splice(..0, self.throws_within(left));
            then.flow.first()?;
        }
        Some(Flow::If { condition, then, otherwise: Block::default() })
    }
}
