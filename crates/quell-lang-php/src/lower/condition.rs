//! Conditions and their terms.

use quell_core::source::{Atom, Comparison, Condition, Operand, Relation, Term, Test, Type};
use quell_core::syntax::NodeExt;
use quell_core::{Span, Symbol, Value};
use tree_sitter::Node;

use super::{doc_type, pattern};
use crate::syntax::{Evaluator, File, arguments, bare};

pub(super) fn read<'t>(file: &File<'t>, node: Node<'t>) -> Condition {
    let node = bare(node);
    let sides = || node.parts().into_iter().map(|side| read(file, side)).collect();
    match (file.operator(node).as_str(), node.field("argument")) {
        ("!", Some(inner)) => read(file, inner).negated(),
        ("&&" | "and", _) => Condition::All(sides()),
        ("||" | "or", _) => Condition::Any(sides()),
        _ => {
            let test = test(file, node).unwrap_or(Test::Opaque);
            Condition::Atom(Atom { span: node.span(), is_watchable: true, test })
        }
    }
}

/// Whether a binary operator gives a truth value.
pub(super) fn is_test(operator: &str) -> bool {
    matches!(operator, "&&" | "||" | "and" | "or" | "instanceof")
        || Relation::from_operator(operator).is_some()
}

/// A test that the text implies without spelling it out.
pub(super) fn implied(span: Span, test: Test) -> Condition {
    Condition::Atom(Atom { span, is_watchable: false, test })
}

pub(super) fn opaque(span: Span) -> Condition {
    implied(span, Test::Opaque)
}

pub(super) fn is_null<'t>(file: &File<'t>, node: Node<'t>) -> Condition {
    implied(node.span(), Test::IsNull(term(file, node)))
}

/// That a label of a switch or match is taken.
pub(super) fn label<'t>(file: &File<'t>, subject: Node<'t>, label: Node<'t>) -> Condition {
    if file.text(subject).eq_ignore_ascii_case("true") {
        return read(file, label);
    }
    implied(label.span(), compare(operand(file, subject), Relation::Equal, operand(file, label)))
}

pub(super) fn compare(left: Operand, relation: Relation, right: Operand) -> Test {
    Test::Compare(vec![Comparison { left, relation, operator_span: None, right }])
}

pub(super) fn operand<'t>(file: &File<'t>, node: Node<'t>) -> Operand {
    Operand { span: node.span(), term: term(file, node) }
}

/// The type that `is_string` and its kin test for, by what follows `is_`.
pub(super) fn tested_type(name: &str) -> Option<Type> {
    Some(match name {
        "string" => Type::Str,
        "int" | "integer" => Type::Int,
        "float" | "double" => Type::Float,
        "numeric" => Type::Union(vec![Type::Int, Type::Float]),
        "scalar" => Type::Union(vec![Type::Str, Type::Int, Type::Float, Type::Bool]),
        "bool" | "boolean" => Type::Bool,
        "array" | "iterable" | "countable" => doc_type::any_array(),
        "callable" => Type::Callable,
        "object" => Type::Named(Symbol::builtin("stdClass")),
        "resource" => Type::Named(Symbol::builtin("resource")),
        _ => return None,
    })
}

fn test<'t>(file: &File<'t>, node: Node<'t>) -> Option<Test> {
    match node.kind() {
        "binary_expression" => binary(file, node),
        "function_call_expression" => call(file, node),
        _ => Some(term(file, node)).filter(|term| *term != Term::Opaque).map(Test::Truthy),
    }
}

fn binary<'t>(file: &File<'t>, node: Node<'t>) -> Option<Test> {
    let (left, right) = (node.field("left")?, node.field("right")?);
    let operator = file.operator(node);
    if operator == "instanceof" {
        return Some(Test::HasType(term(file, left), Type::Named(file.class(right)?)));
    }
    let relation = Relation::from_operator(&operator)?;
    let (left, right) = (operand(file, left), operand(file, right));
    let compared_with_null = match (&left.term, &right.term) {
        (Term::Constant(Value::Null), other) | (other, Term::Constant(Value::Null)) => Some(other),
        _ => None,
    };
    Some(match (compared_with_null, relation) {
        (Some(term), Relation::Equal) => Test::IsNull(term.clone()),
        (Some(term), Relation::NotEqual) => Test::IsNotNull(term.clone()),
        _ => {
            let operator_span = node.field("operator").map(|operator| operator.span());
            Test::Compare(vec![Comparison { left, relation, operator_span, right }])
        }
    })
}

fn call<'t>(file: &File<'t>, node: Node<'t>) -> Option<Test> {
    let operand = |node: &Node<'t>| operand(file, *node);
    let is_plain = |node: &Node| !node.kind().starts_with("variadic");
    let arguments = Some(arguments(node)).filter(|all| all.iter().all(is_plain))?;
    Some(match (file.called_function(node)?.as_str(), &arguments[..]) {
        ("is_null", [value]) => Test::IsNull(term(file, *value)),
        ("isset", [value]) if term(file, *value) != Term::Opaque => {
            Test::IsNotNull(term(file, *value))
        }
        ("in_array" | "array_key_exists", [item, all, ..]) => {
            let mut all = operand(all);
            if let Term::Constant(Value::Map(entries)) = &all.term {
                let by_key = file.called_function(node)? == "array_key_exists";
                let pick = |(key, value): &(Value, Value)| if by_key { key } else { value }.clone();
                all.term = Term::Constant(Value::List(entries.iter().map(pick).collect()));
            }
            compare(operand(item), Relation::In, all)
        }
        ("preg_match", [regex, text, ..]) => {
            Test::Matches(term(file, *text), pattern::at(file, *regex)?)
        }
        (name, [value]) => {
            Test::HasType(term(file, *value), tested_type(name.strip_prefix("is_")?)?)
        }
        _ => return None,
    })
}

/// A constant of another class stays a member until the files are linked.
pub(super) fn term<'t>(file: &File<'t>, node: Node<'t>) -> Term {
    let node = bare(node);
    if let Some(name) = file.variable(node) {
        return Term::Variable(name.to_owned());
    }
    if let Some(name) = file.own_property(node) {
        return Term::Field(name.to_owned());
    }
    if let Some(function) = file.called_function(node) {
        return match (function.as_str(), arguments(node).first()) {
            ("count" | "sizeof" | "strlen" | "mb_strlen" | "iconv_strlen", Some(measured)) => {
                Term::Length(Box::new(term(file, *measured)))
            }
            _ => Term::Opaque,
        };
    }
    let is_constant = |value: &Value| {
        let is_named = |item: &Value| item.is_literal() || class_constant(item).is_some();
        is_named(value) || value.items().is_some_and(|items| items.iter().all(is_named))
    };
    Evaluator::new(file).value(node).filter(is_constant).map_or(Term::Opaque, Term::Constant)
}

/// The class and the name in `Class::NAME`.
pub(super) fn class_constant(value: &Value) -> Option<(&Symbol, &str)> {
    match value {
        Value::Member { object, name } => match &**object {
            Value::Symbol(class) => Some((class, name)),
            _ => None,
        },
        _ => None,
    }
}
