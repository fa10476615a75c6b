//! Conditions.

use quell_core::Value;
use quell_core::source::{Atom, Comparison, Condition, Operand, Relation, Term, Test, Type};
use quell_core::syntax::NodeExt;
use tree_sitter::Node;

use super::function::Scope;
use super::types;
use crate::literal::pattern_of;
use crate::syntax::{arguments, bare, method_call, operator};

pub fn lower(scope: &Scope, node: Node) -> Condition {
    let node = bare(node);
    let sides = || ["left", "right"].into_iter().filter_map(|side| node.field(side));
    match (node.kind(), operator(node), node.field("argument")) {
        // The TypeScript grammar reads `!f<T>(x)` as a call of `!f`, which stays one opaque atom.
        ("unary_expression", "!", Some(argument)) => lower(scope, argument).negated(),
        ("binary_expression", "&&", _) => Condition::All(flatten(scope, sides(), true)),
        ("binary_expression", "||", _) => Condition::Any(flatten(scope, sides(), false)),
        _ => {
            let test = test(scope, node).unwrap_or_else(|| match term(scope, node) {
                Term::Opaque => Test::Opaque,
                term => Test::Truthy(term),
            });
            Condition::Atom(Atom { span: node.span(), is_watchable: true, test })
        }
    }
}

fn flatten<'t>(
    scope: &Scope,
    sides: impl Iterator<Item = Node<'t>>,
    is_all: bool,
) -> Vec<Condition> {
    let parts = sides.flat_map(|side| match lower(scope, side) {
        Condition::All(parts) if is_all => parts,
        Condition::Any(parts) if !is_all => parts,
        other => vec![other],
    });
    parts.collect()
}

/// A comparison that is not written with an operator, such as a case label. It cannot be watched.
pub fn implied(scope: &Scope, left: Node, relation: Relation, right: Node) -> Condition {
    let test = type_check(scope, left, relation, right)
        .unwrap_or_else(|| compare(scope, left, relation, None, right));
    Condition::Atom(Atom { span: right.span(), is_watchable: false, test })
}

fn test(scope: &Scope, node: Node) -> Option<Test> {
    if node.kind() == "call_expression" {
        return call(scope, node);
    }
    let (left, right) = (bare(node.field("left")?), bare(node.field("right")?));
    if operator(node) == "instanceof" {
        let class = types::named(scope.file, scope.file.source(right), Vec::new());
        return Some(Test::HasType(term(scope, left), class));
    }
    let relation =
        Relation::from_operator(operator(node)).filter(|_| !left.kind().starts_with("private"))?;
    let special = |subject: Node, other: Node| {
        type_check(scope, subject, relation, other)
            .or_else(|| null_check(scope, subject, relation, other))
    };
    let found = special(left, right).or_else(|| special(right, left));
    let found = found.or_else(|| index_check(scope, left, relation, right));
    Some(found.unwrap_or_else(|| compare(scope, left, relation, node.field("operator"), right)))
}

fn compare(scope: &Scope, left: Node, relation: Relation, sign: Option<Node>, right: Node) -> Test {
    let operand = |node: Node| Operand { span: node.span(), term: term(scope, node) };
    let operator_span = sign.map(|sign| sign.span());
    Test::Compare(vec![Comparison {
        left: operand(left),
        relation,
        operator_span,
        right: operand(right),
    }])
}

fn type_check(scope: &Scope, subject: Node, relation: Relation, name: Node) -> Option<Test> {
    let subject = subject.field("argument").filter(|_| operator(subject) == "typeof")?;
    let Value::Str(name) = scope.constant(name)? else { return None };
    let subject = term(scope, subject);
    Some(match (types::named(scope.file, &name, Vec::new()), relation) {
        (Type::Null, Relation::Equal) => Test::IsNull(subject),
        (Type::Null, _) => Test::IsNotNull(subject),
        (ty, Relation::Equal) => Test::HasType(subject, ty),
        (ty, _) => Test::LacksType(subject, ty),
    })
}

fn null_check(scope: &Scope, subject: Node, relation: Relation, null: Node) -> Option<Test> {
    let is_null = matches!(null.kind(), "null" | "undefined") || operator(null) == "void";
    match relation {
        Relation::Equal if is_null => Some(Test::IsNull(term(scope, subject))),
        Relation::NotEqual if is_null => Some(Test::IsNotNull(term(scope, subject))),
        _ => None,
    }
}

/// `list.indexOf(item) < 0` asks for membership, and is no bound.
fn index_check(scope: &Scope, search: Node, relation: Relation, limit: Node) -> Option<Test> {
    let (list, "indexOf") = method_call(search, scope.file.text)? else { return None };
    let limit = scope.constant(limit)?.as_number()?;
    let relation = match [-1.0, 0.0, 1.0].map(|index| relation.holds(index, limit)) {
        [true, false, false] => Relation::NotIn,
        [false, true, true] => Relation::In,
        _ => return None,
    };
    Some(membership(scope, *arguments(search).first()?, relation, list).unwrap_or(Test::Opaque))
}

fn membership(scope: &Scope, item: Node, relation: Relation, collection: Node) -> Option<Test> {
    // Wrapping part of an optional chain would end the chain early.
    let can_be_wrapped = !scope.file.source(collection).contains("?.")
        && collection.kind() != "super"
        && item.kind() != "spread_element";
    can_be_wrapped.then(|| compare(scope, item, relation, None, collection))
}

fn call(scope: &Scope, call: Node) -> Option<Test> {
    let (receiver, method) = method_call(call, scope.file.text)?;
    let argument = *arguments(call).first()?;
    let has_type = |ty| Some(Test::HasType(term(scope, argument), ty));
    let pattern = |node| scope.constant(node).as_ref().and_then(pattern_of);
    match method {
        "isArray" => has_type(Type::List(Box::default())),
        "isInteger" | "isSafeInteger" => has_type(Type::Int),
        "isFinite" => has_type(Type::Float),
        "isBuffer" => has_type(Type::Bytes),
        "test" | "exec" => Some(Test::Matches(term(scope, argument), pattern(receiver)?)),
        "match" => Some(Test::Matches(term(scope, receiver), pattern(argument)?)),
        "includes" | "has" => membership(scope, argument, Relation::In, receiver),
        _ => None,
    }
}

fn term(scope: &Scope, node: Node) -> Term {
    let node = bare(node);
    if let Some(constant) = scope.constant(node).filter(Value::is_literal) {
        return Term::Constant(constant);
    }
    let name = |node| scope.file.source(node).trim_start_matches('#').to_owned();
    match (node.kind(), node.field("object"), node.field("property")) {
        ("identifier", ..) => Term::Variable(name(node)),
        (_, Some(object), Some(property)) if object.kind() == "this" => Term::Field(name(property)),
        (_, Some(object), Some(property)) if matches!(&*name(property), "length" | "size") => {
            Term::Length(Box::new(term(scope, object)))
        }
        _ => Term::Opaque,
    }
}
