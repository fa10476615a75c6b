//! Small changes to one operator, condition, literal or statement.

use quell_core::mutation::Construct;
use quell_core::syntax::NodeExt;
use quell_core::{Edit, Value};
use tree_sitter::Node;

use super::results::dummy_text;
use super::tree::Source;
use super::{Attack, Draft};

/// Each of a pair becomes the other.
const BOUNDS: &[(&str, &str)] = &[("<", "<="), (">", ">=")];
const OPPOSITES: &[(&str, &str)] =
    &[("==", "!="), ("===", "!=="), ("is", "is not"), ("in", "not in")];
const CONNECTIVES: &[(&str, &str)] = &[("and", "or"), ("&&", "||")];
const ARITHMETIC: &[(&str, &str)] = &[
    ("+", "-"),
    ("*", "/"),
    ("%", "*"),
    ("//", "*"),
    ("**", "*"),
    ("+=", "-="),
    ("*=", "/="),
    ("++", "--"),
];

pub(super) fn drafts(source: &Source, node: Node) -> Vec<Draft> {
    match source.kind(node) {
        Construct::Binary | Construct::Update => {
            let mut cursor = node.walk();
            let tokens = node.children(&mut cursor).filter(|child| !child.is_named());
            tokens.filter_map(|operator| swapped(source, node, operator)).collect()
        }
        Construct::If => forced(source, node),
        Construct::Not => unnegated(source, node).into_iter().collect(),
        Construct::Number | Construct::Boolean | Construct::Text => {
            literal(source, node).into_iter().collect()
        }
        Construct::Statement | Construct::Continue => removed(source, node).into_iter().collect(),
        _ => Vec::new(),
    }
}

fn mutation(edit: Edit, summary: String, advice: String) -> Draft {
    Draft::new(Attack::Mutation, edit, summary, advice)
}

fn swapped(source: &Source, node: Node, operator: Node) -> Option<Draft> {
    let (old, parts, whole) = (operator.kind(), node.parts(), source.quote(node));
    let other = |pairs: &[(&'static str, &'static str)]| {
        pairs
            .iter()
            .find_map(|&(one, two)| (old == one).then_some(two).or((old == two).then_some(one)))
    };
    let (new, advice) = if let Some(new) = other(BOUNDS) {
        let (left, right) = (operator.prev_named_sibling()?, operator.next_named_sibling()?);
        (
            new,
            format!(
                "Assert what FUNCTION does when {} equals {}.",
                source.quote(left),
                source.quote(right)
            ),
        )
    } else if steers_loop(source, node) {
        return None;
    } else if let Some(new) = other(OPPOSITES) {
        // Only Python has `not in`, and forcing a whole condition both ways says more than negating it.
        if (old == "in" && node.field("operators").is_none()) || is_whole_condition(source, node) {
            return None;
        }
        (new, format!("Assert what FUNCTION does both when {whole} holds and when it does not."))
    } else if let Some(new) = other(CONNECTIVES) {
        (new, format!("Assert what FUNCTION does when only one side of {whole} holds."))
    } else {
        let is_text = parts.iter().any(|part| joins_text(source, *part));
        let advice = format!(
            "Assert an exact result of FUNCTION that depends on {whole}, with operands other than 0 and 1."
        );
        (other(ARITHMETIC).filter(|_| !is_text)?, advice)
    };
    Some(mutation(
        Edit::new(operator.span(), new),
        format!("`{old}` becomes `{new}` in {whole}"),
        advice,
    ))
}

fn joins_text(source: &Source, node: Node) -> bool {
    match source.kind(node) {
        Construct::Text | Construct::List => true,
        Construct::Binary | Construct::Wrapper => {
            node.parts().into_iter().any(|part| joins_text(source, part))
        }
        _ => false,
    }
}

fn is_whole_condition(source: &Source, node: Node) -> bool {
    let ancestors = source.ancestors(node);
    ancestors
        .iter()
        .take(2)
        .any(|&it| source.kind(it) == Construct::If && source.condition(it) == Some(node))
}

/// Whether it is in the condition of a loop around it, or moves a variable of that condition.
/// Changing it mostly hangs, which takes long and says nothing about the tests.
fn steers_loop(source: &Source, node: Node) -> bool {
    let target = source.sides(source.action(node)).map(|(target, _)| source.text(target));
    let loops =
        source.ancestors(node).into_iter().filter(|it| source.kind(*it) == Construct::While);
    loops.filter_map(|it| source.condition(it)).any(|condition| {
        let names = || source.own_nodes(condition).into_iter().map(|part| source.text(part));
        condition.span().contains(node.span())
            || target.is_some_and(|it| names().any(|name| name == it))
    })
}

fn forced(source: &Source, node: Node) -> Vec<Draft> {
    let Some(condition) = source.condition(node) else { return Vec::new() };
    let body = source.consequence(node);
    let last = body.last().map(|&statement| source.kind(source.action(statement)));
    let is_endless = |it: &Node| source.kind(*it) == Construct::While;
    let ends_loop = matches!(last, Some(Construct::Break | Construct::Return))
        && source.ancestors(node).iter().any(is_endless);
    let quoted = source.quote(condition);
    let force = |truth: bool| {
        let advice = format!("Assert what FUNCTION does when {quoted} is {}.", !truth);
        mutation(
            source.replacement(condition, &Value::Bool(truth)),
            format!("{quoted} is always {truth}"),
            advice,
        )
    };
    match last {
        // Never refusing is the guard's own violation.
        Some(Construct::Throw) => vec![Draft {
            attack: Attack::RejectEverything,
            summary: "it rejects everything".to_owned(),
            advice: format!("Assert that FUNCTION accepts an input for which {quoted} is false."),
            ..force(true)
        }],
        _ if ends_loop => vec![force(true)],
        _ => vec![force(true), force(false)],
    }
}

fn unnegated(source: &Source, node: Node) -> Option<Draft> {
    let (operand, whole) = (node.parts().pop()?, source.quote(node));
    (!is_whole_condition(source, node) && !steers_loop(source, node)).then(|| {
        mutation(
            Edit::new(node.span(), format!("({})", source.text(operand))),
            format!("{whole} loses its negation"),
            format!("Assert what FUNCTION does both when {whole} holds and when it does not."),
        )
    })
}

fn literal(source: &Source, node: Node) -> Option<Draft> {
    let (text, parent) = (source.text(node), node.parent()?);
    let is_key = source.kind(parent) == Construct::Member
        || node.next_sibling().is_some_and(|sign| sign.kind() == "=>")
        || parent.field("key") == Some(node);
    let new = match source.kind(node) {
        _ if steers_loop(source, node) || steers_loop(source, parent) => return None,
        Construct::Boolean => Value::Bool(!text.eq_ignore_ascii_case("true")),
        Construct::Number => match text.replace('_', "") {
            digits if digits.len() > 1 && digits.starts_with('0') && !digits.starts_with("0.") => {
                return None;
            }
            digits => match digits.parse::<i64>() {
                Ok(whole) => Value::Int(whole.checked_add(1)?),
                Err(_) => Value::float(digits.parse::<f64>().ok()? + 1.0),
            },
        },
        _ if is_key || text.starts_with(['b', 'B']) || is_message(source, node) => return None,
        _ => dummy_text(),
    };
    let (edit, old) = (source.replacement(node, &new), source.quote(node));
    let is_telling = |it: &Node| !matches!(source.kind(*it), Construct::Other | Construct::Wrapper);
    let context = source.ancestors(node).into_iter().find(is_telling)?;
    let summary = format!("{old} becomes `{}` in {}", edit.text, source.quote(context));
    Some(mutation(
        edit,
        summary,
        format!("Assert an exact result of FUNCTION that depends on this {old}."),
    ))
}

/// Whether a text goes into an error that is made in one statement and raised in another.
fn is_message(source: &Source, node: Node) -> bool {
    source.ancestors(node).into_iter().take(4).any(|around| {
        let named = around
            .field("function")
            .or(around.field("constructor"))
            .or(source.sides(around).map(|it| it.0));
        let name = named.map_or("", |it| source.text(it)).to_ascii_lowercase();
        ["error", "exception", "msg", "warn"].iter().any(|word| name.ends_with(word))
    })
}

fn removed(source: &Source, statement: Node) -> Option<Draft> {
    let action = source.action(statement);
    let is_removable = match (source.kind(action), source.sides(action)) {
        // Without its first value a variable is undefined, which any test would notice.
        (Construct::Assignment, Some((target, value)))
            if source.kind(target) != Construct::Member =>
        {
            let (name, function) = (source.text(target), source.ancestors(statement).pop()?);
            let is_earlier =
                |it: &Node| it.end_byte() <= statement.start_byte() && source.text(*it) == name;
            let parameters = function.field("parameters").map_or("", |list| source.text(list));
            value.is_some()
                && (source.own_nodes(function).iter().any(is_earlier)
                    || parameters
                        .split([',', ' ', '(', ')', ':', '=', '\n'])
                        .any(|word| word == name))
        }
        (Construct::Call, _) => source.call(action)?.name != "super",
        (kind, _) => {
            matches!(kind, Construct::Assignment | Construct::Update | Construct::Continue)
        }
    };
    let quoted = source.quote(statement);
    (is_removable && !steers_loop(source, statement)).then(|| {
        let advice = format!("After calling FUNCTION, assert the effect of {quoted}.");
        mutation(source.removal(statement), format!("{quoted} is removed"), advice)
    })
}
