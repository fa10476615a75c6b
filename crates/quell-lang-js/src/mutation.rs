//! The JavaScript and TypeScript grammars, as mutation sees them.

use quell_core::mutation::{Construct, MutationSyntax};
use quell_core::syntax::NodeExt;
use quell_core::watch::{Mark, WatchKind};
use tree_sitter::Node;

use crate::syntax::{self, first_part};

pub static SYNTAX: MutationSyntax = MutationSyntax {
    parse: syntax::parse,
    construct,
    condition: |node| node.field("condition"),
    watch,
    no_op: ";",
    enforces_types: false,
};

fn construct(node: Node) -> Construct {
    match node.kind() {
        _ if !node.is_named() || is_directive(node) || is_import(node) => Construct::Fixed,
        _ if syntax::is_function(node) => Construct::Function,
        "statement_block" | "switch_case" | "switch_default" => Construct::Block,
        "expression_statement" => Construct::Statement,
        "return_statement" => Construct::Return,
        "continue_statement" => Construct::Continue,
        "break_statement" => Construct::Break,
        "throw_statement" => Construct::Throw,
        "yield_expression" => Construct::Yield,
        "if_statement" | "ternary_expression" => Construct::If,
        "while_statement" | "do_statement" | "for_statement" => Construct::While,
        "for_in_statement" => Construct::Each,
        "binary_expression" => Construct::Binary,
        "unary_expression" if syntax::operator(node) == "!" => Construct::Not,
        "assignment_expression" | "variable_declarator" => Construct::Assignment,
        "augmented_assignment_expression" | "update_expression" => Construct::Update,
        "call_expression" => Construct::Call,
        "member_expression" | "subscript_expression" => Construct::Member,
        "parenthesized_expression" | "await_expression" => Construct::Wrapper,
        "identifier" | "shorthand_property_identifier" => Construct::Name,
        "number" => Construct::Number,
        "true" | "false" => Construct::Boolean,
        "null" | "undefined" => Construct::Null,
        "template_string" if node.parent().is_some_and(|it| it.kind() == "call_expression") => {
            Construct::Fixed
        }
        "string" | "template_string" => Construct::Text,
        "array" => Construct::List,
        "object" => Construct::Map,
        "formal_parameters"
        | "decorator"
        | "jsx_attribute"
        | "type_annotation"
        | "type_arguments"
        | "type_parameters"
        | "type_alias_declaration"
        | "interface_declaration"
        | "enum_declaration" => Construct::Fixed,
        kind if kind.ends_with("_type") => Construct::Fixed,
        _ => Construct::Other,
    }
}

fn is_directive(node: Node) -> bool {
    node.kind() == "expression_statement"
        && first_part(node).is_some_and(|it| it.kind() == "string")
}

/// A bundler resolves `import("…")` even where it does not run.
fn is_import(node: Node) -> bool {
    node.kind() == "call_expression"
        && node.field("function").is_some_and(|it| it.kind() == "import")
}

fn watch(node: Node, mark: Mark) -> Option<(String, String)> {
    let (parent, kind) = (node.parent()?, node.kind());
    let is = |field| parent.field(field) == Some(node);
    if parent.kind() == "arrow_function" && is("body") && kind != "statement_block" {
        return Some((format!("(__quell.reach({mark}),("), "))".to_owned()));
    }
    if !(kind.ends_with("_statement")
        || matches!(kind, "lexical_declaration" | "variable_declaration"))
    {
        return None;
    }
    let hit = || crate::watch::watch(WatchKind::Statement, mark).0;
    match parent.kind() {
        "statement_block" | "switch_case" | "switch_default" => Some((hit(), String::new())),
        // A label has to stay next to its loop.
        "labeled_statement" => None,
        "else_clause" => Some((format!("{{{}", hit()), "}".to_owned())),
        _ => (is("consequence") || is("body")).then(|| (format!("{{{}", hit()), "}".to_owned())),
    }
}
