//! Classes, interfaces, traits and enums.

use quell_core::source::{Class, Visibility};
use quell_core::syntax::NodeExt;
use quell_core::{Symbol, Value};
use tree_sitter::Node;

use crate::syntax::{ClassNode, Evaluator, File, child, members, parameter_variable, parameters};

pub(super) fn lower<'t>(file: &File<'t>, class: &ClassNode<'t>) -> Class {
    let node = class.node;
    let cases = members(node).into_iter().filter(|member| member.kind() == "enum_case");
    let case = |case: Node<'t>| {
        let value = case.field("value").and_then(|value| Evaluator::new(file).value(value));
        Some((file.name_of(case)?.to_owned(), value.filter(Value::is_literal)))
    };
    Class {
        symbol: class.symbol.clone(),
        bases: bases(file, node),
        visibility: documented_visibility(file, node),
        is_abstract: node.kind() != "class_declaration"
            || child(node, "abstract_modifier").is_some(),
        cases: cases.filter_map(case).collect(),
        fields: assignable_fields(file, class),
    }
}

pub(super) fn documented_visibility<'t>(file: &File<'t>, declaration: Node<'t>) -> Visibility {
    match file.docblock(declaration) {
        Some(docs) if file.text(docs).contains("@internal") => Visibility::Internal,
        _ => Visibility::Public,
    }
}

/// Traits come first, since their methods win over those of the parent.
fn bases(file: &File, class: Node) -> Vec<Symbol> {
    let traits = members(class).into_iter().filter(|member| member.kind() == "use_declaration");
    let clauses = ["base_clause", "class_interface_clause"].map(|kind| child(class, kind));
    let lists = traits.chain(clauses.into_iter().flatten());
    lists.flat_map(|list| list.parts()).filter_map(|name| file.class(name)).collect()
}

fn assignable_fields(file: &File, class: &ClassNode) -> Vec<String> {
    let is_assignable = |node: &Node| {
        let is_fixed = [child(*node, "readonly_modifier"), child(*node, "static_modifier")];
        file.is_public(*node)
            && is_fixed.iter().all(Option::is_none)
            && child(class.node, "readonly_modifier").is_none()
    };
    let declared = properties(class).filter(is_assignable).flat_map(|node| node.parts());
    let constructor = class.methods.get("__construct").into_iter();
    let promoted = constructor
        .flat_map(|method| parameters(*method))
        .filter(|node| node.kind() == "property_promotion_parameter" && is_assignable(node));
    let variables = declared.chain(promoted).filter_map(parameter_variable);
    variables.filter_map(|variable| file.variable(variable)).map(str::to_owned).collect()
}

/// The static properties that start as an array, with their names.
pub(super) fn static_tables<'t>(
    file: &File<'t>,
    class: &ClassNode<'t>,
) -> Vec<(&'t str, Node<'t>)> {
    let statics = properties(class).filter(|node| child(*node, "static_modifier").is_some());
    let table = |element: Node<'t>| {
        let value = element.field("default_value")?;
        let is_table = value.kind() == "array_creation_expression" && !value.parts().is_empty();
        is_table.then_some((file.variable(element.field("name")?)?, value))
    };
    statics.flat_map(|node| node.parts()).filter_map(table).collect()
}

fn properties<'t>(class: &ClassNode<'t>) -> impl Iterator<Item = Node<'t>> + use<'t> {
    members(class.node).into_iter().filter(|member| member.kind() == "property_declaration")
}
