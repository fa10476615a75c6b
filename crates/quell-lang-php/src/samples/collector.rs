//! A walk through code that keeps track of variables and notes each call that stands alone.

use quell_core::Value;
use quell_core::syntax::NodeExt;
use tree_sitter::Node;

use super::{provider, symbol_of};
use crate::syntax::{
    ClassNode, Evaluator, File, GLOBAL, arguments, is_closure, members, parameters,
};

/// How many earlier calls on an object are kept as the way to its state.
const MAX_STEPS: usize = 4;
const ITEMS_PER_LOOP: usize = 3;
const MAX_SAMPLES: usize = 5000;

/// Methods that start like this are taken to change nothing.
const QUERIES: [&str; 6] = ["get", "is", "has", "to", "count", "should"];

pub(super) fn collect(file: &File, is_test: bool) -> Vec<Value> {
    let mut evaluator = Evaluator::new(file);
    evaluator.inlines_helpers = is_test;
    let mut collector = Collector { file, found: Vec::new(), loops: 0 };
    collector.read(file.root, &mut evaluator.clone());
    for class in &file.classes {
        collector.class(class, evaluator.clone());
    }
    collector.found
}

struct Collector<'f, 't> {
    file: &'f File<'t>,
    found: Vec<Value>,
    /// How many unrolled loops are open.
    loops: usize,
}

impl<'f, 't> Collector<'f, 't> {
    fn class(&mut self, class: &ClassNode<'t>, mut state: Evaluator<'f, 't>) {
        let fixtures = ["setupbeforeclass", "setup"].iter().filter_map(|it| class.methods.get(*it));
        for body in fixtures.filter_map(|method| method.field("body")) {
            self.read(body, &mut state);
        }
        for method in members(class.node).into_iter().filter(|it| it.kind() == "method_declaration")
        {
            for row in provider::rows(&state, class, method) {
                if let (Some(body), Some(mut inner)) =
                    (method.field("body"), state.enter(method, &row))
                {
                    self.read(body, &mut inner);
                }
            }
        }
    }

    fn read(&mut self, node: Node<'t>, state: &mut Evaluator<'f, 't>) {
        match node.kind() {
            _ if self.found.len() >= MAX_SAMPLES => {}
            "declaration_list" | "enum_declaration_list" | "throw_expression" => {}
            "assignment_expression" => self.assignment(node, state),
            "augmented_assignment_expression" => {
                node.field("left").into_iter().for_each(|target| state.assign(target, None));
                self.read_parts(node, state);
            }
            "expression_statement" => {
                self.read_parts(node, state);
                node.named_child(0).and_then(|call| self.prepare(call, state));
            }
            "foreach_statement" if self.unroll(node, state).is_some() => {}
            kind if is_closure(node) || kind == "function_definition" => {
                let mut inner = state.clone();
                for name in parameters(node).into_iter().filter_map(|it| it.field("name")) {
                    inner.assign(name, None);
                }
                node.field("body").into_iter().for_each(|body| self.read(body, &mut inner));
            }
            kind if kind.ends_with("call_expression") || kind == "object_creation_expression" => {
                let Some(sample) = state.value(node).filter(is_sample) else {
                    return self.read_parts(node, state);
                };
                self.found.push(sample);
                // What a callback does is not part of the value that stands for it.
                let closures = arguments(node).into_iter().filter(|it| is_closure(*it));
                closures.for_each(|closure| self.read(closure, state));
            }
            _ => self.read_parts(node, state),
        }
    }

    fn read_parts(&mut self, node: Node<'t>, state: &mut Evaluator<'f, 't>) {
        node.parts().into_iter().for_each(|part| self.read(part, state));
    }

    fn assignment(&mut self, node: Node<'t>, state: &mut Evaluator<'f, 't>) {
        let (Some(target), Some(source)) = (node.field("left"), node.field("right")) else {
            return;
        };
        self.read(source, state);
        let value = state.value(source);
        state.assign(target, value);
    }

    /// Keeps `$object->change(…);` as a step on the way to the object's later state.
    fn prepare(&self, call: Node<'t>, state: &mut Evaluator<'f, 't>) -> Option<()> {
        let holder = call.field("object").filter(|_| call.kind() == "member_call_expression")?;
        let current = state.variables.get(self.file.text(holder))?.clone();
        let Value::Call { callee, args } = state.value(call)? else { return None };
        let Value::Member { name, .. } = *callee else { return None };
        let (object, mut steps) = match current {
            Value::Prepared { object, steps } => (object, steps),
            object => (Box::new(object), Vec::new()),
        };
        if steps.len() < MAX_STEPS && !QUERIES.iter().any(|prefix| name.starts_with(prefix)) {
            steps.push(Value::Subject.member(name).call(args));
            state.assign(holder, Some(Value::Prepared { object, steps }));
        }
        Some(())
    }

    /// Reads the body of a loop over a known list once for each of its first items.
    fn unroll(&mut self, node: Node<'t>, state: &mut Evaluator<'f, 't>) -> Option<()> {
        let [items, target, body] = node.parts()[..] else { return None };
        let items = state.value(items).filter(|_| self.loops < 2)?;
        let items = items.items().filter(|items| !items.is_empty())?;
        let target = if target.kind() == "pair" { target.parts().pop()? } else { target };
        self.loops += 1;
        for item in items.iter().take(ITEMS_PER_LOOP) {
            state.assign(target, Some(item.clone()));
            self.read(body, state);
        }
        self.loops -= 1;
        Some(())
    }
}

/// A call of something that may be the project's. A global function around one, such as `count` or
/// Pest's `expect`, only hides it.
fn is_sample(value: &Value) -> bool {
    match value {
        Value::New { .. } => true,
        Value::Call { callee, args } => match &**callee {
            Value::Symbol(function) if function.module.is_empty() => false,
            Value::Symbol(function) if function.module == GLOBAL => {
                !matches!(function.name.as_str(), "expect" | "it" | "test" | "describe")
                    && args.iter().all(|arg| arg.value.is_literal())
            }
            Value::Symbol(_) => true,
            Value::Member { object, .. } => match (&**object, symbol_of(object)) {
                (_, Some(class)) => !class.module.starts_with("PHPUnit") && class.name != "Mockery",
                (Value::Call { .. }, _) => is_sample(object),
                _ => true,
            },
            _ => true,
        },
        _ => false,
    }
}
