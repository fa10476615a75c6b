//! Parameters, with their types from the signature, the docs or their defaults.

use quell_core::source::doc_tags::DocComment;
use quell_core::source::{Param, Passing, Type};
use quell_core::syntax::NodeExt;
use tree_sitter::Node;

use super::function::Scope;
use super::{docs, types, usage};
use crate::syntax::{self, first_part, key_name};

pub fn lower(scope: &Scope, function: Node, comment: Option<&DocComment>) -> Vec<Param> {
    let described =
        comment.map(|it| docs::variables(scope.file, it, &["param", "arg", "argument"]));
    let (fields, described): (Vec<Param>, Vec<Param>) =
        described.unwrap_or_default().into_iter().partition(|param| param.name.contains('.'));
    let lower_one = |(at, node): (usize, Node)| {
        let mut param = from_pattern(scope, function, node);
        let by_place = || described.get(at).filter(|_| matches!(param.ty, Type::Record(_)));
        if let Some(doc) = described.iter().find(|doc| doc.name == param.name).or_else(by_place) {
            param.is_optional |= doc.is_optional;
            let documented = documented_type(doc, &fields);
            if node.field("type").is_none()
                && documented != Type::Unknown
                && param.ty == Type::Unknown
            {
                param.ty = documented;
            }
        }
        if let (Passing::Rest, Type::List(item)) = (param.passing, &param.ty) {
            param.ty = (**item).clone();
        }
        param
    };
    syntax::parameters(function).into_iter().enumerate().map(lower_one).collect()
}

/// `@param options.size` makes a record of `options`.
fn documented_type(doc: &Param, fields: &[Param]) -> Type {
    let own = fields.iter().filter_map(|field| {
        let name = field.name.strip_prefix(&doc.name)?.strip_prefix('.')?;
        (!name.contains('.')).then(|| Param { name: name.to_owned(), ..field.clone() })
    });
    let own: Vec<Param> = own.collect();
    if own.is_empty() { doc.ty.clone() } else { Type::Record(own) }
}

fn from_pattern(scope: &Scope, function: Node, node: Node) -> Param {
    let file = scope.file;
    let inner =
        |part: Option<Node>| part.map(|it| from_pattern(scope, function, it)).unwrap_or_default();
    let with_default = |param: Param, default: Option<Node>| Param {
        is_optional: default.is_some() || node.kind() == "optional_parameter",
        default: default.and_then(|it| scope.constant(it)),
        ..param
    };
    let named = |name: &str| Param { name: name.to_owned(), ..Param::default() };
    match node.kind() {
        "required_parameter" | "optional_parameter" => {
            let mut param = with_default(inner(node.field("pattern")), node.field("value"));
            if let Some(annotation) = node.field("type") {
                param.ty = types::read(file, annotation, file.text);
            }
            param
        }
        "assignment_pattern" | "object_assignment_pattern" => {
            with_default(inner(node.field("left")), node.field("right"))
        }
        "rest_pattern" => Param { passing: Passing::Rest, ..inner(first_part(node)) },
        "pair_pattern" => {
            let key = node.field("key").and_then(|key| key_name(key, file.text));
            Param { name: key.unwrap_or_default(), ..inner(node.field("value")) }
        }
        "object_pattern" => {
            let fields = node.parts().into_iter().map(|part| inner(Some(part)));
            let fields: Vec<Param> =
                fields.filter(|field| field.passing != Passing::Rest).collect();
            let members = fields.iter().map(|field| field.name.clone()).collect();
            Param { ty: Type::Record(fields), members, ..named("options") }
        }
        "array_pattern" => {
            let items = node.parts().into_iter().map(|part| inner(Some(part)).ty);
            Param { ty: Type::Tuple(items.collect()), ..named("items") }
        }
        _ => {
            let usage::Usage { used_as, members } = usage::of(scope, function, file.source(node));
            Param { used_as, members, ..named(file.source(node)) }
        }
    }
}
