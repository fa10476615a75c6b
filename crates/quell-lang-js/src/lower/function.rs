//! One function, method or accessor.

use quell_core::source::{Access, Function, Type, Visibility};
use quell_core::syntax::{NodeExt, walk};
use quell_core::{Edit, Value};
use tree_sitter::Node;

use super::place::Place;
use super::{docs, flow, params, types};
use crate::names::File;
use crate::syntax::{self, bound_names, has_token};

/// A function's body, with the names that hide the file's constants there.
pub struct Scope<'a> {
    pub file: &'a File<'a>,
    pub locals: Vec<&'a str>,
}

impl Scope<'_> {
    pub fn constant(&self, node: Node) -> Option<Value> {
        self.file.constant(node, &self.locals)
    }
}

pub fn lower(file: &File, node: Node, place: Place) -> Option<Function> {
    let body = node.field("body")?;
    let scope = Scope { file, locals: locals(file, node, body) };
    let comment = docs::comment_before(file, node);
    let docs = comment.as_ref().map(|comment| docs::read(file, comment)).unwrap_or_default();
    let is_internal = comment.as_ref().is_some_and(docs::marks_internal);
    let returns = match node.field("return_type") {
        Some(annotation) => types::read(file, annotation, file.text),
        None => docs.returns.as_ref().map_or(Type::Unknown, |returns| returns.ty.clone()),
    };
    let (mentions, literals) = contents(&scope, node);
    Some(Function {
        line: node.line(),
        span: node.span(),
        visibility: place.visibility.max(if is_internal {
            Visibility::Internal
        } else {
            Visibility::Public
        }),
        params: params::lower(&scope, node, comment.as_ref()),
        returns,
        is_async: has_token(node, "async"),
        is_generator: has_token(node, "*"),
        docs,
        body: flow::function_body(&scope, body),
        early_return: (place.access != Access::Constructor).then(|| early_return(body)),
        mentions,
        literals,
        rules: Vec::new(),
        name: place.name,
        owner: place.owner,
        access: place.access,
    })
}

fn early_return(body: Node) -> Edit {
    match body.kind() {
        "statement_block" => Edit::insert(body.start_byte() + 1, " return null;"),
        _ => Edit::new(body.span(), "null"),
    }
}

fn locals<'a>(file: &File<'a>, function: Node, body: Node) -> Vec<&'a str> {
    let parameters = syntax::parameters(function).into_iter();
    let mut names: Vec<&str> = parameters.flat_map(|it| bound_names(it, file.text)).collect();
    walk(body, |node| {
        if let ("variable_declarator", Some(name)) = (node.kind(), node.field("name")) {
            names.extend(bound_names(name, file.text));
        }
        !syntax::is_function(node)
    });
    names
}

/// The names that a piece of code mentions and its literals, those of nested functions included.
pub fn contents(scope: &Scope, code: Node) -> (Vec<String>, Vec<Value>) {
    let file = scope.file;
    let mut mentions = Vec::new();
    let mut literals = Vec::new();
    let mut message_end = 0;
    let own_name = code.field("name");
    walk(code, |node| {
        let is_in_message = node.start_byte() < message_end;
        match node.kind() {
            "type_annotation" | "type_arguments" => return false,
            _ if Some(node) == own_name => return false,
            "throw_statement" => message_end = node.end_byte(),
            "property_identifier" | "private_property_identifier" => {
                mentions.push(file.source(node).to_owned());
            }
            "super" => mentions.push("constructor".to_owned()),
            "identifier" | "shorthand_property_identifier" => {
                let name = file.source(node);
                mentions.push(name.to_owned());
                if !scope.locals.contains(&name) && file.outline.imports.contains_key(name) {
                    if let Some(Value::Symbol(symbol)) = file.reach(&[name]) {
                        mentions.push(symbol.name);
                    }
                    literals.extend(scope.constant(node).filter(is_scalar));
                }
            }
            "string" | "number" | "template_string" if !is_in_message => {
                let is_type_name =
                    node.prev_named_sibling().is_some_and(|it| syntax::operator(it) == "typeof");
                literals.extend(scope.constant(node).filter(|it| is_scalar(it) && !is_type_name));
            }
            _ => {}
        }
        true
    });
    mentions.sort_unstable();
    mentions.dedup();
    let mut seen = std::collections::HashSet::new();
    literals.retain(|literal| seen.insert(literal.clone()));
    (mentions, literals)
}

fn is_scalar(value: &Value) -> bool {
    matches!(value, Value::Str(_) | Value::Int(_) | Value::Float(_))
}
