//! Functions, methods, closures and property hooks.

use quell_core::source::doc_tags::{DocComment, TypeStyle};
use quell_core::source::{Access, Docs, Function, Param, Passing, Type, Visibility};
use quell_core::syntax::NodeExt;
use quell_core::{Edit, Operator, Symbol, Value};
use tree_sitter::Node;

use super::class::documented_visibility;
use super::flow::FlowReader;
use super::{doc_type, usage};
use crate::syntax::{Evaluator, File, child, is_closure, parameter_variable, parameters};

/// `earlier` holds the functions that start before this one. A method with no body gives nothing.
pub(super) fn lower<'t>(file: &File<'t>, node: Node<'t>, earlier: &[Function]) -> Option<Function> {
    let body = node.field("body")?;
    let around = earlier.iter().rfind(|function| function.span.contains(node.span()));
    let owner = file.class_at(node.start_byte()).map(|class| class.symbol.clone());
    let name = match around {
        Some(around) => &around.name,
        None if node.kind() == "property_hook" => hooked_property(file, node)?,
        None => file.name_of(node).unwrap_or("closure"),
    };
    let is_nested = around.is_some() || is_closure(node);
    let access =
        if is_nested { Access::Indirect } else { access(file, node, name, owner.as_ref()) };
    let visibility = if access == Access::Indirect || !file.is_public(node) {
        Visibility::Hidden
    } else {
        documented_visibility(file, node)
    };
    let mut docs = docs(file, node);
    let declared = declared_type(file, node.field("return_type"));
    let documented = docs.returns.as_ref().map(|returns| &returns.ty);
    let returns = refine(declared.clone(), documented);
    // PHP enforces a declared type, and a bare `@return` stands in for one. Neither is a promise to test.
    if let Some(doc) = &mut docs.returns {
        let is_annotation = node.field("return_type").is_some() || doc.text.is_empty();
        if doc.ty == Type::Null || is_annotation && !matches!(doc.ty, Type::Record(_)) {
            doc.ty = Type::Unknown;
        }
    }
    let null_return = null_return(file, node, name);
    let mut function = Function {
        name: name.to_owned(),
        owner,
        line: node.field("name").unwrap_or(node).line(),
        span: node.span(),
        params: params(file, node, &docs, &access),
        access,
        visibility,
        returns,
        docs,
        body: FlowReader { file, null_return }.function_body(body),
        early_return: null_return
            .filter(|_| body.kind() == "compound_statement")
            .map(|statement| Edit::insert(body.start_byte() + 1, format!(" {statement}"))),
        ..Function::default()
    };
    usage::describe(file, node, &mut function);
    Some(function)
}

fn hooked_property<'t>(file: &File<'t>, hook: Node<'t>) -> Option<&'t str> {
    let property = hook.parent()?.parent()?;
    file.variable(parameter_variable(child(property, "property_element").unwrap_or(property))?)
}

fn access(file: &File, node: Node, name: &str, owner: Option<&Symbol>) -> Access {
    if node.kind() == "function_definition" {
        return Access::Path(Value::Symbol(file.names.declared(name, node.start_byte())));
    }
    let Some(owner) = owner else { return Access::Indirect };
    if node.kind() == "property_hook" {
        let is_setter = child(node, "name").is_some_and(|hook| file.text(hook) == "set");
        return if is_setter { Access::Setter } else { Access::Getter };
    }
    match name {
        _ if child(node, "static_modifier").is_some() => {
            Access::Path(Value::Symbol(owner.clone()).member(name))
        }
        "__construct" => Access::Constructor,
        "__destruct" => Access::Indirect,
        "__invoke" => Access::Invoke,
        "__toString" => Access::Builtin(Symbol::builtin("strval")),
        "__clone" => Access::Builtin(Symbol::builtin("clone")),
        "offsetGet" => Access::Operator(Operator::Index),
        "offsetSet" => Access::Operator(Operator::SetIndex),
        "offsetUnset" => Access::Operator(Operator::DeleteIndex),
        "offsetExists" => Access::Operator(Operator::Contains),
        _ => Access::Method,
    }
}

fn docs<'t>(file: &File<'t>, node: Node<'t>) -> Docs {
    let Some(comment) = file.docblock(node) else { return Docs::default() };
    DocComment::parse(file.text(comment), comment.line())
        .docs(TypeStyle::Bare, |text| doc_type::read(text, file, node.start_byte()))
}

/// The statement that leaves this function with no value, where PHP would compile one.
pub(super) fn null_return(file: &File, node: Node, name: &str) -> Option<&'static str> {
    let declared = node.field("return_type").map(|ty| file.text(ty).to_ascii_lowercase());
    match declared.as_deref() {
        Some("never") => None,
        Some("void") => Some("return;"),
        None if name == "__construct" || node.kind() == "property_hook" => Some("return;"),
        _ => Some("return null;"),
    }
}

fn declared_type(file: &File, node: Option<Node>) -> Type {
    node.map(|ty| doc_type::read(file.text(ty), file, ty.start_byte())).unwrap_or_default()
}

/// A docblock says more than `array` or no type at all, and can narrow a scalar to some values.
fn refine(declared: Type, documented: Option<&Type>) -> Type {
    let is_vague = |ty: &&Type| matches!(ty, Type::Unknown | Type::List(_));
    match documented {
        Some(narrow @ Type::OneOf(_)) => narrow.clone(),
        Some(ty) if *ty != Type::Unknown && declared.alternatives().iter().any(is_vague) => {
            ty.clone()
        }
        _ => declared,
    }
}

fn params<'t>(file: &File<'t>, function: Node<'t>, docs: &Docs, access: &Access) -> Vec<Param> {
    let param = |node: Node<'t>| {
        let name = file.variable(parameter_variable(node)?)?;
        let documented = docs.params.iter().find(|doc| doc.name == name).map(|doc| &doc.ty);
        let default = node.field("default_value");
        let is_rest = node.kind() == "variadic_parameter";
        Some(Param {
            name: name.to_owned(),
            ty: refine(declared_type(file, node.field("type")), documented),
            passing: if is_rest { Passing::Rest } else { Passing::Either },
            is_optional: is_rest || default.is_some(),
            default: default.and_then(|default| Evaluator::new(file).value(default)),
            ..Param::default()
        })
    };
    let params: Vec<Param> = parameters(function).into_iter().filter_map(param).collect();
    if params.is_empty() && *access == Access::Setter {
        return vec![Param { name: "value".to_owned(), ..Param::default() }];
    }
    params
}
