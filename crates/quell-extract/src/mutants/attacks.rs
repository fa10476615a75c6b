//! Code that skips a part of its job: a write, a side effect, a filter, an order or a check.

use quell_core::mutation::Construct;
use quell_core::source::Access;
use quell_core::syntax::NodeExt;
use quell_core::{Edit, Value};
use tree_sitter::Node;

use super::tree::Source;
use super::{Attack, Draft, words};

const ASSERT_FILTER: &str =
    "Give FUNCTION an item that it must leave out, and assert that the item is absent.";
const ASSERT_ORDER: &str =
    "Give FUNCTION three items out of order, and assert the exact order of the result.";
const ASSERT_REFUSAL: &str =
    "Call FUNCTION as someone who is not allowed to, and assert the refusal.";

pub(super) fn drafts(source: &Source, node: Node) -> Option<Draft> {
    match source.kind(node) {
        Construct::Function => without_writes(source, node),
        Construct::Statement => without_statement(source, node),
        Construct::Call => without_call(source, node),
        Construct::If => without_check(source, node),
        Construct::Filter => Some(unfiltered(source, source.condition(node)?, true)),
        _ => None,
    }
}

fn without_writes(source: &Source, function: Node) -> Option<Draft> {
    let is_write = |statement: &Node| {
        let action = source.action(*statement);
        // What a function builds for itself is no write.
        let is_shared = |target: Node| {
            let is_fresh =
                |value: &Node| !matches!(source.kind(source.bare(*value)), Construct::Member);
            !source.values_of(source.root(target), function).iter().any(is_fresh)
        };
        match (source.call(action), source.sides(action)) {
            (Some(call), _) => {
                words::stores(call.name)
                    || (words::changes(call.name)
                        && !call.owner.is_empty()
                        && call.receiver.is_none_or(is_shared))
            }
            (_, Some((target, _))) => source.kind(target) == Construct::Member && is_shared(target),
            _ => false,
        }
    };
    let statements = source.own_nodes(function).into_iter();
    let writes: Vec<Node> = statements
        .filter(|node| source.kind(*node) == Construct::Statement)
        .filter(is_write)
        .collect();
    let first = *writes.first()?;
    let id = source.function_at(first.span())?;
    (source.codebase.function(id).access != Access::Constructor).then(|| Draft {
        attack: Attack::SuccessWithoutWrite,
        edits: writes.iter().map(|&write| source.removal(write)).collect(),
        summary: "it reports success without writing anything".to_owned(),
        advice: format!(
            "After calling FUNCTION, read back what {} stores, and assert its value.",
            source.quote(first)
        ),
    })
}

fn without_statement(source: &Source, statement: Node) -> Option<Draft> {
    let action = source.action(statement);
    let (call, quoted) = (source.call(action)?, source.quote(action));
    let is_refusal =
        call.name.starts_with("abort") && words::is_about_permission(source.text(action));
    let (attack, advice) = if words::is_about_permission(call.name) || is_refusal {
        (Attack::IgnorePermission, ASSERT_REFUSAL.to_owned())
    } else if words::orders(call.name) {
        (Attack::IgnoreOrder, ASSERT_ORDER.to_owned())
    } else if words::signals(call.name) {
        (
            Attack::DropSideEffect,
            format!("Assert that FUNCTION makes the call {quoted}, and with what."),
        )
    } else {
        return None;
    };
    Some(Draft::new(attack, source.removal(statement), format!("{quoted} is dropped"), advice))
}

/// A call that narrows or sorts a collection gives way to the collection itself.
fn without_call(source: &Source, node: Node) -> Option<Draft> {
    let call = source.call(node)?;
    let (attack, summary, advice) = match call.name {
        _ if source.kind(node.parent()?) == Construct::Statement => return None,
        name if words::filters(name) => {
            (Attack::IgnoreFilter, "the filter is ignored", ASSERT_FILTER)
        }
        name if words::orders(name) => (Attack::IgnoreOrder, "the order is ignored", ASSERT_ORDER),
        _ => return None,
    };
    let argument = |at: usize| call.arguments.get(at).map(|node| source.text(*node));
    let is_own_method = ["self", "cls", "this", "$this"].contains(&call.owner);
    let whole = match (call.receiver, call.name) {
        (Some(receiver), _) if !is_own_method => source.text(receiver).to_owned(),
        // A lone generator stands in the place of the list of arguments.
        (None, "sorted" | "reversed")
            if call.arguments.iter().any(|it| it.kind().ends_with("clause")) =>
        {
            format!("list{}", source.text(node.field("arguments")?))
        }
        (None, "sorted") => format!("list({})", argument(0)?),
        (None, "reversed") => format!("iter({})", argument(0)?),
        (None, "filter") => argument(1).filter(|_| call.owner.is_empty())?.to_owned(),
        (None, "array_filter" | "array_reverse") => argument(0)?.to_owned(),
        _ => return None,
    };
    Some(Draft::new(attack, Edit::new(node.span(), whole), summary, advice))
}

fn without_check(source: &Source, node: Node) -> Option<Draft> {
    let (condition, body) = (source.condition(node)?, source.consequence(node));
    let last = source.action(*body.last()?);
    let is_in_loop =
        source.ancestors(node).get(1).is_some_and(|it| source.kind(*it) == Construct::Each);
    let collects = || {
        source.call(last).is_some_and(|call| ["append", "push", "add"].contains(&call.name))
            || source.sides(last).is_some_and(|(target, _)| source.text(target).ends_with("[]"))
            || source.kind(last) == Construct::Yield
    };
    let is_about_permission =
        [condition, last].iter().any(|it| words::is_about_permission(source.text(*it)));
    let refuses = source.kind(last) == Construct::Throw
        || (source.kind(last) == Construct::Return
            && words::is_about_permission(source.text(last)))
        || source.call(last).is_some_and(|call| call.name == "abort");
    if refuses && is_about_permission {
        let edit = source.replacement(condition, &Value::Bool(false));
        Some(Draft::new(
            Attack::IgnorePermission,
            edit,
            "the permission check is skipped",
            ASSERT_REFUSAL,
        ))
    } else if is_in_loop && body.len() == 1 && node.field("alternative").is_none() {
        let skips = source.kind(last) == Construct::Continue;
        (skips || collects()).then(|| unfiltered(source, condition, !skips))
    } else {
        None
    }
}

fn unfiltered(source: &Source, condition: Node, keeping: bool) -> Draft {
    let edit = source.replacement(condition, &Value::Bool(keeping));
    Draft::new(Attack::IgnoreFilter, edit, "the filter is ignored", ASSERT_FILTER)
}
