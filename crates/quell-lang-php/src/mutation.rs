//! PHP's grammar, as mutation sees it.

use quell_core::mutation::{Construct, MutationSyntax};
use quell_core::syntax::NodeExt;
use quell_core::watch::{Mark, WatchKind};
use tree_sitter::Node;

use crate::{print, syntax};

pub(crate) static SYNTAX: MutationSyntax = MutationSyntax {
    parse: |_, text| syntax::parse(text),
    construct,
    condition: |node| node.field("condition"),
    watch,
    no_op: ";",
    enforces_types: true,
};

fn construct(node: Node) -> Construct {
    match node.kind() {
        _ if !node.is_named() => Construct::Fixed,
        "function_definition" | "method_declaration" | "anonymous_function" | "arrow_function" => {
            Construct::Function
        }
        "compound_statement" | "colon_block" | "case_statement" | "default_statement" => {
            Construct::Block
        }
        "expression_statement" => Construct::Statement,
        "return_statement" => Construct::Return,
        "continue_statement" => Construct::Continue,
        "break_statement" => Construct::Break,
        "throw_expression" => Construct::Throw,
        "yield_expression" => Construct::Yield,
        "conditional_expression" if node.field("body").is_none() => Construct::Other,
        "if_statement" | "else_if_clause" | "conditional_expression" => Construct::If,
        "while_statement" | "do_statement" | "for_statement" => Construct::While,
        "foreach_statement" => Construct::Each,
        "binary_expression" => Construct::Binary,
        "unary_op_expression" if node.child(0).is_some_and(|sign| sign.kind() == "!") => {
            Construct::Not
        }
        "assignment_expression" => Construct::Assignment,
        "augmented_assignment_expression" | "update_expression" => Construct::Update,
        kind if kind.ends_with("_call_expression") => Construct::Call,
        kind if kind.ends_with("_access_expression") => Construct::Member,
        "subscript_expression" => Construct::Member,
        "parenthesized_expression" | "argument" => Construct::Wrapper,
        "variable_name" => Construct::Name,
        "integer" | "float" => Construct::Number,
        "boolean" => Construct::Boolean,
        "null" => Construct::Null,
        "string" | "encapsed_string" => Construct::Text,
        "array_creation_expression" if node.parts().iter().any(|item| item.parts().len() == 2) => {
            Construct::Map
        }
        "array_creation_expression" => Construct::List,
        "formal_parameters"
        | "attribute_list"
        | "heredoc"
        | "nowdoc"
        | "declare_statement"
        | "function_static_declaration"
        | "property_declaration"
        | "const_declaration" => Construct::Fixed,
        _ => Construct::Other,
    }
}

fn watch(node: Node, mark: Mark) -> Option<(String, String)> {
    let (parent, kind) = (node.parent()?, node.kind());
    let is_body = parent.field("body") == Some(node);
    if parent.kind() == "arrow_function" && is_body {
        return Some(print::watch(WatchKind::Expression, mark));
    }
    if !kind.ends_with("_statement") || construct(node) == Construct::Block {
        return None;
    }
    let hit = print::watch(WatchKind::Statement, mark).0;
    if construct(parent) == Construct::Block {
        return Some((hit, String::new()));
    }
    // A closing tag can end a statement too, and no brace may follow that.
    let has_semicolon = node.children(&mut node.walk()).last().is_some_and(|it| it.kind() == ";");
    (is_body && (has_semicolon || kind == "if_statement"))
        .then(|| (format!("{{{hit}"), "}".to_owned()))
}
