//! Parsing, and small readers for the nodes that JavaScript and TypeScript share.

use quell_core::syntax::{self, NodeExt, ParseError};
use tree_sitter::{Node, Tree};

use crate::paths;

pub fn parse(path: &str, text: &str) -> Result<Tree, ParseError> {
    let grammar = match paths::extension(path) {
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        "tsx" => tree_sitter_typescript::LANGUAGE_TSX,
        _ => tree_sitter_javascript::LANGUAGE,
    };
    syntax::parse(&grammar.into(), text)
}

pub fn is_function(node: Node) -> bool {
    matches!(
        node.kind(),
        "function_declaration"
            | "function_expression"
            | "generator_function_declaration"
            | "generator_function"
            | "arrow_function"
            | "method_definition"
    )
}

pub fn is_class(node: Node) -> bool {
    node.is_named()
        && matches!(node.kind(), "class" | "class_declaration" | "abstract_class_declaration")
}

/// Parentheses and TypeScript's casts, which leave a value as it is.
pub fn is_wrapper(node: Node) -> bool {
    matches!(
        node.kind(),
        "parenthesized_expression"
            | "as_expression"
            | "satisfies_expression"
            | "non_null_expression"
            | "type_assertion"
    )
}

/// The expression inside any wrappers.
pub fn bare(mut node: Node) -> Node {
    while is_wrapper(node) {
        let inner = node.parts().into_iter().find(|part| part.kind() != "type_arguments");
        let Some(inner) = inner else { break };
        node = inner;
    }
    node
}

pub fn first_part(node: Node) -> Option<Node> {
    node.named_children(&mut node.walk()).find(|child| !child.is_extra())
}

/// Whether a keyword or sign is among the node's own tokens.
pub fn has_token(node: Node, token: &str) -> bool {
    node.children(&mut node.walk()).any(|child| !child.is_named() && child.kind() == token)
}

pub fn operator<'tree>(node: Node<'tree>) -> &'tree str {
    node.field("operator").map_or("", |operator| operator.kind())
}

/// The arguments of a call or `new`.
pub fn arguments(call: Node) -> Vec<Node> {
    let list = call.field("arguments").filter(|list| list.kind() == "arguments");
    list.map(|list| list.parts()).unwrap_or_default()
}

/// The receiver and method name of `receiver.name(…)`.
pub fn method_call<'tree, 'text>(
    call: Node<'tree>,
    text: &'text str,
) -> Option<(Node<'tree>, &'text str)> {
    let callee = bare(call.field("function")?);
    Some((callee.field("object")?, callee.field("property")?.text(text)))
}

/// The names in `a.b.c`, where the node is nothing else.
pub fn dotted<'text>(node: Node, text: &'text str) -> Option<Vec<&'text str>> {
    let node = bare(node);
    match node.kind() {
        "identifier" | "this" | "type_identifier" | "shorthand_property_identifier" => {
            Some(vec![node.text(text)])
        }
        "member_expression" | "subscript_expression" => {
            let mut names = dotted(node.field("object")?, text)?;
            names.push(match node.field("property") {
                Some(property) => property.text(text),
                None => first_part(node.field("index").filter(|key| key.kind() == "string")?)?
                    .text(text),
            });
            Some(names)
        }
        _ => None,
    }
}

/// The name of a property, where it is not computed.
pub fn key_name(key: Node, text: &str) -> Option<String> {
    match key.kind() {
        "string" => string_value(key, text),
        "computed_property_name" => string_value(first_part(key)?, text),
        _ => Some(key.text(text).to_owned()),
    }
}

/// The value of a string, or of a template with no holes.
pub fn string_value(node: Node, text: &str) -> Option<String> {
    let mut pieces = string_pieces(node, text)?;
    pieces.pop().filter(|_| pieces.is_empty())
}

/// The texts around the holes of a string or template: one more than there are holes.
pub fn string_pieces(node: Node, text: &str) -> Option<Vec<String>> {
    if !node.is_named() || !matches!(node.kind(), "string" | "template_string") {
        return None;
    }
    let mut pieces = vec![Vec::new()];
    for part in node.parts() {
        let units = pieces.last_mut()?;
        match part.kind() {
            "template_substitution" => pieces.push(Vec::new()),
            "escape_sequence" => units.extend(unescape(&part.text(text)[1..])),
            _ => units.extend(part.text(text).replace("\r\n", "\n").encode_utf16()),
        }
    }
    Some(pieces.iter().map(|units| String::from_utf16_lossy(units)).collect())
}

fn unescape(escape: &str) -> Vec<u16> {
    let code = match escape.as_bytes() {
        [b'n'] => Some(0x0a),
        [b't'] => Some(0x09),
        [b'r'] => Some(0x0d),
        [b'b'] => Some(0x08),
        [b'f'] => Some(0x0c),
        [b'v'] => Some(0x0b),
        [b'\r' | b'\n', ..] => return Vec::new(),
        [b'0'..=b'7', ..] => u32::from_str_radix(escape, 8).ok(),
        [b'x' | b'u', _, ..] => u32::from_str_radix(escape[1..].trim_matches(['{', '}']), 16).ok(),
        _ => None,
    };
    match code.map(|code| (u16::try_from(code), char::from_u32(code))) {
        Some((Ok(unit), _)) => vec![unit],
        Some((_, Some(wide))) => wide.encode_utf16(&mut [0; 2]).to_vec(),
        _ => escape.encode_utf16().collect(),
    }
}

/// The variables that a binding pattern or parameter list declares.
pub fn bound_names<'text>(pattern: Node, text: &'text str) -> Vec<&'text str> {
    match pattern.kind() {
        "identifier" | "shorthand_property_identifier_pattern" => vec![pattern.text(text)],
        "formal_parameters" | "object_pattern" | "array_pattern" | "rest_pattern" => {
            pattern.parts().into_iter().flat_map(|part| bound_names(part, text)).collect()
        }
        _ => ["pattern", "left", "value"]
            .iter()
            .find_map(|field| pattern.field(field))
            .map(|inner| bound_names(inner, text))
            .unwrap_or_default(),
    }
}

/// The parameters of a function, without TypeScript's `this`.
pub fn parameters(function: Node) -> Vec<Node> {
    let listed = function.field("parameters").map(|list| list.parts()).unwrap_or_default();
    let is_receiver = |param: &Node| param.field("pattern").is_some_and(|it| it.kind() == "this");
    listed.into_iter().filter(|it| !is_receiver(it)).chain(function.field("parameter")).collect()
}

pub fn is_identifier(name: &str) -> bool {
    let is_start = |c: char| c.is_ascii_alphabetic() || matches!(c, '_' | '$');
    name.starts_with(is_start) && name.chars().all(|c| is_start(c) || c.is_ascii_digit())
}
