//! Helpers that throw: Webmozart-style assertions, and Laravel's `throw_if` and `abort_if`.

use quell_core::Value;
use quell_core::source::{Block, Condition, Flow, Operand, Raise, Relation, Term, Test, Type};
use quell_core::syntax::NodeExt;
use quell_core::watch::{Point, WatchKind};
use tree_sitter::Node;

use super::condition::{self, compare, implied, operand, term, tested_type};
use super::flow::FlowReader;
use super::pattern;
use super::raise::{format_pieces, message};
use crate::syntax::{File, arguments, literal};

/// The guard that a statement amounts to, if it calls such a helper.
pub(super) fn lower<'t>(reader: &FlowReader<'_, 't>, statement: Node<'t>) -> Option<Flow> {
    let call = statement.named_child(0)?;
    let point = Point { span: statement.span(), kind: WatchKind::Attempt };
    let raise = || reader.refusal(statement, point);
    let (condition, raise) = match call.kind() {
        "function_call_expression" => laravel_helper(reader, call, raise())?,
        "scoped_call_expression" | "member_call_expression" => {
            assertion(reader.file, call, raise())?
        }
        _ => return None,
    };
    let Some(condition) = condition else { return Some(Flow::Raise(raise)) };
    let then = Block { entry: None, flow: vec![Flow::Raise(raise)] };
    Some(Flow::If { condition, then, otherwise: Block::default() })
}

fn laravel_helper<'t>(
    reader: &FlowReader<'_, 't>,
    call: Node<'t>,
    mut raise: Raise,
) -> Option<(Option<Condition>, Raise)> {
    let file = reader.file;
    let (name, arguments) = (file.called_function(call)?, arguments(call));
    let (condition, rest) = match (name.as_str(), &arguments[..]) {
        ("abort", rest) => (None, rest),
        ("throw_if" | "abort_if", [test, rest @ ..]) => (Some(condition::read(file, *test)), rest),
        ("throw_unless" | "abort_unless", [test, rest @ ..]) => {
            (Some(condition::read(file, *test).negated()), rest)
        }
        _ => return None,
    };
    match rest {
        [class, ..] if name.starts_with("throw") && file.text(*class).ends_with("::class") => {
            raise.error = class.named_child(0).and_then(|name| file.class(name));
        }
        [error] => reader.describe_error(*error, &mut raise),
        _ => {}
    }
    raise.message.extend(rest.get(1).map(|text| message(file, *text)).unwrap_or_default());
    Some((condition, raise))
}

fn assertion<'t>(
    file: &File<'t>,
    call: Node<'t>,
    mut raise: Raise,
) -> Option<(Option<Condition>, Raise)> {
    let first_call = std::iter::successors(Some(call), |call| call.field("object")).last()?;
    let scope = first_call.field("scope").filter(|scope| scope.kind() != "relative_scope")?;
    let class = file.class(scope)?;
    let is_helper = ["Assert", "Assertion"].iter().any(|name| class.name.ends_with(name));
    if !is_helper || class.module.starts_with("PHPUnit") {
        return None;
    }
    let (name, arguments) = (file.name_of(call)?, arguments(call));
    let demand = (first_call == call).then(|| demand(file, call, name, &arguments)).flatten();
    if let Some((_, operands)) = demand {
        let text = arguments.get(operands).map(|text| message(file, *text));
        raise.message = format_pieces(&text.unwrap_or_default());
    }
    let holds = demand.map_or_else(|| condition::opaque(call.span()), |(holds, _)| holds);
    Some((Some(holds.negated()), raise))
}

/// What an assertion demands, and how many arguments come before its message.
fn demand<'t>(
    file: &File<'t>,
    call: Node<'t>,
    name: &str,
    arguments: &[Node<'t>],
) -> Option<(Condition, usize)> {
    let value = *arguments.first()?;
    if let Some(rest) = name.strip_prefix("nullOr") {
        let (holds, operands) = demand(file, call, rest, arguments)?;
        return Some((Condition::Any(vec![condition::is_null(file, value), holds]), operands));
    }
    let name = name.to_ascii_lowercase();
    let subject = term(file, value);
    let is_length = name.contains("length") || name.contains("count");
    let measured =
        if is_length { Term::Length(Box::new(subject.clone())) } else { subject.clone() };
    let left = Operand { span: value.span(), term: measured };
    let against = |relation, index: usize| {
        let limit = *arguments.get(index)?;
        Some(implied(limit.span(), compare(left.clone(), relation, operand(file, limit))))
    };
    let against_value = |relation, value| {
        let right = Operand { span: call.span(), term: Term::Constant(value) };
        implied(call.span(), compare(left.clone(), relation, right))
    };
    let that = |test| implied(call.span(), test);
    Some(match name.as_str() {
        "true" => (condition::read(file, value), 1),
        "false" => (condition::read(file, value).negated(), 1),
        "null" => (that(Test::IsNull(subject)), 1),
        "notnull" => (that(Test::IsNotNull(subject)), 1),
        "notempty" => (that(Test::Truthy(subject)), 1),
        "stringnotempty" | "notblank" => (against_value(Relation::NotEqual, Value::str("")), 1),
        "positiveinteger" => (against_value(Relation::Greater, Value::Int(0)), 1),
        "natural" => (against_value(Relation::AtLeast, Value::Int(0)), 1),
        "range" | "between" | "lengthbetween" | "betweenlength" | "countbetween" => {
            (Condition::All(vec![against(Relation::AtLeast, 1)?, against(Relation::AtMost, 2)?]), 3)
        }
        "regex" => (that(Test::Matches(subject, pattern::at(file, *arguments.get(1)?)?)), 2),
        "isinstanceof" => {
            let class = file.class(arguments.get(1)?.named_child(0)?)?;
            (that(Test::HasType(subject, Type::Named(class))), 2)
        }
        name => match (relation(name), tested_type(name.trim_start_matches("is"))) {
            (Some(relation), _) => (against(relation, 1)?, 2),
            (_, Some(ty)) => (that(Test::HasType(subject, ty)), 1),
            // What else is known of an assertion: a sentence at its end is the message.
            _ => {
                let last = literal(*arguments.last()?, file.text);
                let is_message =
                    matches!(last, Some(Value::Str(text)) if text.trim().contains(' '));
                (that(Test::Opaque), arguments.len() - usize::from(is_message))
            }
        },
    })
}

fn relation(assertion: &str) -> Option<Relation> {
    Some(match assertion {
        "eq" | "same" | "length" | "count" => Relation::Equal,
        "noteq" | "notsame" => Relation::NotEqual,
        "greaterthan" => Relation::Greater,
        "lessthan" => Relation::Less,
        "greaterthaneq" | "greaterorequalthan" | "min" | "minlength" | "mincount" => {
            Relation::AtLeast
        }
        "lessthaneq" | "lessorequalthan" | "max" | "maxlength" | "maxcount" => Relation::AtMost,
        "oneof" | "inarray" | "choice" => Relation::In,
        "notinarray" | "notoneof" => Relation::NotIn,
        _ => return None,
    })
}
