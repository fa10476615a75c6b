//! TypeScript's types. JSDoc's are read with the same grammar.

use std::sync::LazyLock;

use quell_core::source::{Param, Type};
use quell_core::syntax::NodeExt;
use quell_core::{Symbol, Value};
use regex::Regex;
use tree_sitter::Node;

use crate::literal::literal;
use crate::names::File;
use crate::syntax::{self, first_part, has_token, key_name};

/// `text` is the one that `node` was parsed from.
pub fn read(file: &File, node: Node, text: &str) -> Type {
    let part = |node: Option<Node>| node.map_or(Type::Unknown, |node| read(file, node, text));
    let parts = || node.parts().into_iter().map(|it| read(file, it, text)).collect::<Vec<_>>();
    match node.kind() {
        "type_annotation" | "parenthesized_type" | "readonly_type" | "optional_type"
        | "constraint" => part(first_part(node)),
        "required_parameter" | "optional_parameter" => part(node.field("type")),
        "type_identifier" if let Some(declared) = type_parameter(node, text) => {
            part(declared.field("constraint").filter(|bound| !bound.span().contains(node.span())))
        }
        "predefined_type" | "type_identifier" | "nested_type_identifier" => {
            named(file, node.text(text), Vec::new())
        }
        "generic_type" => {
            let arguments = node.field("type_arguments").map(|it| it.parts()).unwrap_or_default();
            let arguments = arguments.into_iter().map(|it| read(file, it, text)).collect();
            named(file, node.field("name").map_or("", |name| name.text(text)), arguments)
        }
        "literal_type" => match first_part(node).and_then(|it| literal(it, text, &|_| None)) {
            Some(Value::Null | Value::Undefined) | None => Type::Null,
            Some(value) => Type::OneOf(vec![value]),
        },
        "type_query" => match first_part(node).map(|name| name.text(text)) {
            Some(name) if node.parent().is_some_and(|it| it.kind() == "type_arguments") => {
                Type::Named(file.class(&[name]))
            }
            _ => Type::Unknown,
        },
        "template_literal_type" => Type::Str,
        "type_predicate_annotation" => Type::Bool,
        "array_type" => Type::List(Box::new(part(first_part(node)))),
        "tuple_type" => Type::Tuple(parts()),
        "function_type" | "constructor_type" => Type::Callable,
        "union_type" => union(parts()),
        "intersection_type" => intersection(parts()),
        "object_type" | "interface_body" => record(file, node, text),
        "lookup_type" => first_part(node)
            .and_then(|it| constant_of(file, it, text))
            .map_or(Type::Unknown, |it| members(it, false)),
        "index_type_query" => first_part(node)
            .and_then(|it| constant_of(file, it, text))
            .map_or(Type::Str, |it| members(it, true)),
        _ => Type::Unknown,
    }
}

pub fn from_jsdoc(file: &File, text: &str) -> Type {
    static CLOSURE_FORMS: LazyLock<[(Regex, &str); 5]> = LazyLock::new(|| {
        let forms = [
            (r"^[.?!]+|=$|!|import\([^)]*\)\.", ""),
            (r"\.<", "<"),
            (r"\*", "any"),
            (r"^function\b.*", "Function"),
            (r"\?$", ""),
        ];
        forms.map(|(form, plain)| (Regex::new(form).expect("the pattern is valid"), plain))
    });
    if text.is_empty() || syntax::is_identifier(text) {
        return named(file, text, Vec::new());
    }
    let plain = CLOSURE_FORMS
        .iter()
        .fold(text.to_owned(), |text, (form, plain)| form.replace_all(&text, *plain).into_owned());
    let code = format!("type T = {plain}");
    let Ok(tree) = syntax::parse("type.ts", &code) else { return Type::Unknown };
    let value = first_part(tree.root_node()).and_then(|alias| alias.field("value"));
    value.map_or(Type::Unknown, |value| read(file, value, &code))
}

/// An interface or type alias. What it extends stays a name, for `link` to fill in.
pub fn alias(file: &File, declaration: Node) -> Option<(String, Type)> {
    let name = file.declared(file.source(declaration.field("name")?)).name;
    let own = read(file, declaration.field("value").or(declaration.field("body"))?, file.text);
    let clauses = declaration.parts().into_iter().filter(|it| it.kind() == "extends_type_clause");
    let bases = clauses.flat_map(|clause| clause.parts()).map(|base| read(file, base, file.text));
    let ty = intersection(bases.chain([own]).collect());
    // `type User = z.infer<typeof User>` adds nothing to the schema of that name.
    (!matches!(&ty, Type::Named(other) if other.name == name)).then_some((name, ty))
}

/// A record holds the named types that it takes more fields from as fields with no name.
fn intersection(mut parts: Vec<Type>) -> Type {
    if parts.len() == 1 || !matches!(parts[0], Type::Record(_) | Type::Named(_)) {
        return parts.swap_remove(0);
    }
    let fields = parts.into_iter().flat_map(|part| match part {
        Type::Record(fields) => fields,
        ty => vec![Param { ty, ..Param::default() }],
    });
    Type::Record(fields.collect())
}

pub fn union(members: Vec<Type>) -> Type {
    let mut literals = Vec::new();
    let mut others = Vec::new();
    for member in members.iter().flat_map(Type::alternatives) {
        match member {
            Type::OneOf(values) => literals.extend(values.iter().cloned()),
            other if !others.contains(other) => others.push(other.clone()),
            _ => {}
        }
    }
    if !literals.is_empty() {
        others.insert(0, Type::OneOf(literals));
    }
    if others.len() > 1 { Type::Union(others) } else { others.pop().unwrap_or_default() }
}

pub fn any_object() -> Type {
    Type::Map(Box::new(Type::Str), Box::default())
}

/// A type by its name, as TypeScript, JSDoc or `typeof` spells it.
pub fn named(file: &File, name: &str, arguments: Vec<Type>) -> Type {
    let mut arguments = arguments.into_iter();
    let mut next = || Box::new(arguments.next().unwrap_or_default());
    match name {
        "" | "any" | "unknown" | "never" | "mixed" | "Mixed" | "this" => Type::Unknown,
        "string" | "String" => Type::Str,
        "number" | "Number" | "float" => Type::Float,
        "int" | "integer" | "Integer" => Type::Int,
        "boolean" | "Boolean" | "bool" => Type::Bool,
        "void" | "null" | "undefined" => Type::Null,
        "bigint" => Type::Named(Symbol::builtin("BigInt")),
        "symbol" => Type::Named(Symbol::builtin("Symbol")),
        "object" | "Object" => any_object(),
        "function" | "Function" => Type::Callable,
        "Buffer" | "Uint8Array" => Type::Bytes,
        "Array" | "array" | "ReadonlyArray" | "Iterable" | "ArrayLike" | "AsyncIterable" => {
            Type::List(next())
        }
        "Set" | "ReadonlySet" => Type::Set(next()),
        "Record" => Type::Map(next(), next()),
        "z.infer" | "z.input" | "z.output" => *next(),
        "ReadonlyMap" => Type::Named(Symbol::builtin("Map")),
        "Promise" | "PromiseLike" | "Readonly" | "Partial" | "Required" | "Omit" | "Pick"
        | "NonNullable" | "Exclude" | "Awaited" => *next(),
        _ => Type::Named(file.class(&name.split('.').collect::<Vec<_>>())),
    }
}

fn record(file: &File, body: Node, text: &str) -> Type {
    let mut fields = Vec::new();
    for member in body.parts() {
        let ty = match (member.kind(), member.field("type")) {
            ("call_signature", _) => return Type::Callable,
            ("method_signature", _) => Type::Callable,
            (_, annotation) => annotation.map_or(Type::Unknown, |it| read(file, it, text)),
        };
        if member.kind() == "index_signature" && fields.is_empty() {
            return Type::Map(Box::new(Type::Str), Box::new(ty));
        }
        let name = member.field("name").filter(|_| member.kind() != "index_signature");
        if let Some(name) = name.and_then(|name| key_name(name, text)) {
            fields.push(Param {
                name,
                ty,
                is_optional: has_token(member, "?"),
                ..Param::default()
            });
        }
    }
    Type::Record(fields)
}

/// The declaration of `T`, where that is a type parameter of something around it.
fn type_parameter<'t>(name: Node<'t>, text: &str) -> Option<Node<'t>> {
    let outward = std::iter::successors(name.parent(), Node::parent);
    let declared = outward.filter_map(|it| it.field("type_parameters")).flat_map(|it| it.parts());
    // Only earlier ones count, so that two bounds cannot lead to each other.
    let mut earlier = declared.filter(|it| it.start_byte() < name.start_byte());
    earlier.find(|it| it.field("name").is_some_and(|own| own.text(text) == name.text(text)))
}

/// The constant in `typeof CONSTANT`.
fn constant_of<'a>(file: &'a File, node: Node, text: &str) -> Option<&'a Value> {
    let name = node.text(text).trim_matches(['(', ')']).strip_prefix("typeof ")?;
    file.outline.constants.get(name)
}

fn members(constant: &Value, wants_keys: bool) -> Type {
    Type::OneOf(match constant {
        Value::Map(entries) => entries
            .iter()
            .map(|(key, value)| if wants_keys { key } else { value })
            .cloned()
            .collect(),
        other => other.items().unwrap_or_default().to_vec(),
    })
}
