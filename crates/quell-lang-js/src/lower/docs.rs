//! JSDoc comments.

use quell_core::source::doc_tags::{DocComment, TypeStyle};
use quell_core::source::{Docs, Param, Type};
use quell_core::syntax::NodeExt;
use tree_sitter::Node;

use super::types;
use crate::names::File;
use crate::samples;

/// The doc comment above a function, or above the statement that stores it.
pub fn comment_before(file: &File, function: Node) -> Option<DocComment> {
    let holds_it = |parent: &Node| {
        parent.kind().ends_with("field_definition")
            || matches!(
                parent.kind(),
                "export_statement"
                    | "variable_declarator"
                    | "lexical_declaration"
                    | "variable_declaration"
                    | "assignment_expression"
                    | "expression_statement"
                    | "pair"
            )
    };
    let mut holders = std::iter::successors(Some(function), |node| node.parent().filter(holds_it));
    let comment = holders.find_map(|holder| {
        let before = std::iter::successors(holder.prev_sibling(), Node::prev_sibling);
        let mut trivia = before.take_while(|node| is_skipped(*node));
        trivia.find(|node| file.source(*node).starts_with("/**"))
    })?;
    let parsed = DocComment::parse(file.source(comment), comment.line());
    let is_about_a_type = parsed.tags_named(&["typedef", "callback"]).next().is_some();
    (!is_about_a_type).then_some(parsed)
}

/// What may stand between a doc comment and its function. Overloads do.
fn is_skipped(node: Node) -> bool {
    let node = node.field("declaration").unwrap_or(node);
    matches!(node.kind(), "comment" | "decorator" | "function_signature" | "method_signature")
}

pub fn read(file: &File, comment: &DocComment) -> Docs {
    let mut docs = comment.docs(TypeStyle::Braced, |text| types::from_jsdoc(file, text));
    // In docs, `Object` is as often a way to say "anything".
    if let Some(returns) = docs.returns.as_mut().filter(|it| it.ty == types::any_object()) {
        returns.ty = Type::Unknown;
    }
    docs.examples = samples::examples_with_results(file, comment);
    docs
}

pub fn marks_internal(comment: &DocComment) -> bool {
    comment.tags.iter().any(|tag| {
        matches!(tag.name.as_str(), "private" | "protected" | "internal")
            || tag.name == "api" && tag.body.starts_with("private")
    })
}

/// The variables that the tags of these names describe.
pub fn variables(file: &File, comment: &DocComment, tags: &[&str]) -> Vec<Param> {
    let described = comment.tags_named(tags).filter_map(|tag| tag.variable(TypeStyle::Braced));
    let params = described.map(|variable| Param {
        name: variable.name.to_owned(),
        ty: types::from_jsdoc(file, variable.type_text),
        is_optional: variable.is_optional || variable.type_text.ends_with('='),
        ..Param::default()
    });
    params.collect()
}

/// The type that a `@typedef` or `@callback` names.
pub fn typedef(file: &File, comment: &str) -> Option<(String, Type)> {
    if !comment.contains("@typedef") && !comment.contains("@callback") {
        return None;
    }
    let comment = DocComment::parse(comment, 1);
    if let Some(callback) = variables(file, &comment, &["callback"]).pop() {
        return Some((callback.name, Type::Callable));
    }
    let alias = variables(file, &comment, &["typedef"]).into_iter().next()?;
    let fields = variables(file, &comment, &["property", "prop"]);
    Some((alias.name, if fields.is_empty() { alias.ty } else { Type::Record(fields) }))
}
