//! Python's grammar, as mutation sees it.

use quell_core::mutation::{Construct, MutationSyntax};
use quell_core::syntax::{self, NodeExt};
use quell_core::watch::{Mark, WatchKind};
use tree_sitter::Node;

pub static SYNTAX: MutationSyntax = MutationSyntax {
    parse: |_, text| syntax::parse(&tree_sitter_python::LANGUAGE.into(), text),
    construct,
    condition,
    watch,
    no_op: "pass",
    enforces_types: false,
};

fn construct(node: Node) -> Construct {
    match node.kind() {
        _ if !node.is_named() || is_docstring(node) => Construct::Fixed,
        "function_definition" | "lambda" => Construct::Function,
        "block" => Construct::Block,
        "expression_statement" => Construct::Statement,
        "return_statement" => Construct::Return,
        "continue_statement" => Construct::Continue,
        "break_statement" => Construct::Break,
        "raise_statement" | "assert_statement" => Construct::Throw,
        "yield" => Construct::Yield,
        "if_statement" | "elif_clause" | "conditional_expression" => Construct::If,
        "if_clause" => Construct::Filter,
        "while_statement" => Construct::While,
        "for_statement" => Construct::Each,
        "binary_operator" | "boolean_operator" | "comparison_operator" => Construct::Binary,
        "not_operator" => Construct::Not,
        "assignment" => Construct::Assignment,
        "augmented_assignment" => Construct::Update,
        "call" => Construct::Call,
        "attribute" | "subscript" => Construct::Member,
        "parenthesized_expression" | "await" => Construct::Wrapper,
        "identifier" => Construct::Name,
        "integer" | "float" => Construct::Number,
        "true" | "false" => Construct::Boolean,
        "none" => Construct::Null,
        "string" | "concatenated_string" => Construct::Text,
        "list" | "list_comprehension" => Construct::List,
        "dictionary" | "dictionary_comprehension" => Construct::Map,
        "type" | "parameters" | "lambda_parameters" | "decorator" | "case_pattern" => {
            Construct::Fixed
        }
        _ => Construct::Other,
    }
}

fn is_docstring(node: Node) -> bool {
    node.kind() == "expression_statement"
        && node.named_child(0).is_some_and(|only| only.kind().ends_with("string"))
}

fn condition(node: Node) -> Option<Node> {
    match node.kind() {
        "conditional_expression" => node.parts().get(1).copied(),
        "if_clause" => node.parts().first().copied(),
        _ => node.field("condition"),
    }
}

/// Nothing can share a line with a compound statement, so the expression in its header is watched.
fn watch(node: Node, mark: Mark) -> Option<(String, String)> {
    let parent = node.parent()?;
    let header = match parent.kind() {
        "block" => {
            let is_simple = node.kind().ends_with("_statement")
                && node.parts().iter().all(|part| part.kind() != "block");
            return is_simple.then(|| crate::runner::watch(WatchKind::Statement, mark));
        }
        "if_statement" | "elif_clause" | "while_statement" => parent.field("condition"),
        "for_statement" => parent.field("right"),
        "match_statement" => parent.field("subject"),
        "lambda" => parent.field("body"),
        "with_item" => parent.field("value").filter(|value| value.kind() == "call"),
        "as_pattern" if parent.parent()?.kind() == "with_item" => parent.named_child(0),
        _ => None,
    };
    (header == Some(node)).then(|| (format!("(_quell_hit({mark}) or ("), "))".to_owned()))
}
