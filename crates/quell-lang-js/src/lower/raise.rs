//! The ways that code refuses: a throw, a rejected promise and an assertion.

use quell_core::source::{Condition, Raise, Relation};
use quell_core::syntax::NodeExt;
use quell_core::watch::{Point, WatchKind};
use quell_core::{Edit, Symbol, Value};
use tree_sitter::Node;

use super::condition;
use super::function::Scope;
use crate::syntax::{self, arguments, bare, first_part, operator, string_pieces};

const ASSERTIONS: [&str; 6] = ["assert", "invariant", "ok", "ensure", "assertTrue", "precondition"];

/// `None` for the stub of an abstract method.
pub fn thrown(scope: &Scope, statement: Node) -> Option<Raise> {
    let raise = Raise {
        escape: Some(Edit::new(statement.span(), "return null;")),
        ..of_error(scope, statement, first_part(statement)?, "{}")
    };
    let is_stub = raise.message.first().is_some_and(|message| {
        let message = message.to_lowercase();
        message.trim_end_matches(['.', '!']).ends_with("not implemented") && message.len() < 24
    });
    (!is_stub).then_some(raise)
}

/// `Promise.reject(error)`, or `reject(error)` inside `new Promise`.
pub fn rejection(scope: &Scope, call: Node) -> Option<Raise> {
    let callee = scope.file.source(call.field("function")?);
    let error = *arguments(call).first().filter(|it| it.kind() != "spread_element")?;
    if callee == "Promise.reject" {
        let returned = call.parent().filter(|parent| parent.kind() == "return_statement");
        let whole = returned.unwrap_or(call);
        let removal = if returned.is_some() { "{}" } else { "Promise.resolve()" };
        let escape = returned.map(|it| Edit::new(it.span(), "return Promise.resolve();"));
        return Some(Raise { escape, ..of_error(scope, whole, error, removal) });
    }
    if !callee.starts_with("rej") || bare(error).kind() == "identifier" {
        return None;
    }
    // With nothing in its place the promise would never settle.
    let mut outward = std::iter::successors(call.parent(), Node::parent);
    let resolve = outward.find_map(|function| match syntax::parameters(function)[..] {
        [resolve, reject] if syntax::bound_names(reject, scope.file.text) == [callee] => {
            syntax::bound_names(resolve, scope.file.text).pop()
        }
        _ => None,
    })?;
    Some(of_error(scope, call, error, &format!("{resolve}()")))
}

/// What a statement such as `assert(ok, message)` demands, and its refusal.
pub fn assertion(scope: &Scope, statement: Node) -> Option<(Condition, Raise)> {
    let call = first_part(statement).filter(|_| statement.kind() == "expression_statement")?;
    let callee = scope.file.dotted(call.field("function")?)?;
    let given = arguments(call);
    let first = *given.first().filter(|it| it.kind() != "spread_element")?;
    let compared = |relation| Some((condition::implied(scope, first, relation, *given.get(1)?), 2));
    let (condition, message_at) = match callee[..] {
        [name]
            if ASSERTIONS.contains(&name)
                && !scope.locals.contains(&name)
                && is_assertion(scope, name, first) =>
        {
            (condition::lower(scope, first), 1)
        }
        ["assert", "ok"] => (condition::lower(scope, first), 1),
        ["assert", "equal" | "strictEqual"] => compared(Relation::Equal)?,
        ["assert", "notEqual" | "notStrictEqual"] => compared(Relation::NotEqual)?,
        _ => return None,
    };
    let raise = Raise {
        line: statement.line(),
        span: statement.span(),
        point: Point { span: statement.span(), kind: WatchKind::Attempt },
        error: None,
        message: given.get(message_at).map(|it| message(scope, *it)).unwrap_or_default(),
        removal: Edit::new(statement.span(), "{}"),
        escape: Some(Edit::new(
            statement.span(),
            format!("if (!({})) return null;", scope.file.source(first)),
        ))
        .filter(|_| message_at == 1),
    };
    Some((condition, raise))
}

/// Names such as `ok` and `ensure` have other uses, so they count only on an evident condition.
fn is_assertion(scope: &Scope, name: &str, first: Node) -> bool {
    let import = scope.file.outline.imports.get(name);
    matches!(name, "assert" | "invariant")
        || import.is_some_and(|import| import.specifier.contains("assert"))
        || matches!(bare(first).kind(), "binary_expression" | "unary_expression")
}

fn of_error(scope: &Scope, whole: Node, error: Node, removal: &str) -> Raise {
    let made = bare(error);
    let message = match made.kind() {
        "new_expression" | "call_expression" => {
            let mut texts = arguments(made).into_iter().map(|it| message(scope, it));
            texts.find(|pieces| !pieces.is_empty()).unwrap_or_default()
        }
        _ => message(scope, made),
    };
    Raise {
        line: whole.line(),
        span: whole.span(),
        point: Point { span: error.span(), kind: WatchKind::Error },
        error: class_of(scope, made),
        message,
        removal: Edit::new(whole.span(), removal),
        escape: None,
    }
}

fn class_of(scope: &Scope, error: Node) -> Option<Symbol> {
    let constructed = error.field("constructor");
    let names = scope.file.dotted(constructed.or(error.field("function"))?)?;
    let class = scope.file.class(&names);
    (constructed.is_some() || class.module.is_empty()).then_some(class)
}

/// The fixed pieces of a text.
fn message(scope: &Scope, node: Node) -> Vec<String> {
    let node = bare(node);
    if let Some(Value::Str(whole)) = scope.constant(node) {
        return vec![whole];
    }
    let pieces = match operator(node) {
        "+" => node.parts().into_iter().flat_map(|side| message(scope, side)).collect(),
        _ => string_pieces(node, scope.file.text).unwrap_or_default(),
    };
    pieces.into_iter().filter(|piece| !piece.is_empty()).collect()
}
