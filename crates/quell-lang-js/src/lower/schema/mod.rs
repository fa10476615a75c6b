//! Schemas of zod 3 and 4. Each top-level one becomes a function whose parameters are its fields.

mod checks;
mod shape;

use std::collections::HashMap;

use quell_core::source::{
    Access, FieldRule, Function, Module, Param, Requirement, Type, Visibility,
};
use quell_core::syntax::NodeExt;
use quell_core::{Edit, Symbol};
use tree_sitter::Node;

use self::shape::{Reader, Shape};
use super::function::{Scope, contents};
use crate::names::{DEFAULT, File, top_level};

/// The parameter of a schema that has no fields.
const VALUE: &str = "value";

pub fn lower(file: &File, root: Node, module: &mut Module) {
    if !file.outline.imports_zod() {
        return;
    }
    let scope = Scope { file, locals: Vec::new() };
    let mut reader = Reader { scope: &scope, known: HashMap::new() };
    let statements = top_level(root).into_iter().map(|it| it.field("declaration").unwrap_or(it));
    let mut declared = Vec::new();
    for declarator in statements.flat_map(|statement| statement.parts()) {
        if let Some((name, value)) = named_value(file, declarator)
            && let Some(shape) = reader.shape(value)
        {
            reader.known.insert(name, shape);
            declared.push((name, declarator));
        }
    }
    for (name, declarator) in declared {
        let mut shape = reader.known.remove(name).unwrap_or_default();
        let symbol = file.declared(name);
        let is_exported = file.outline.symbol(file.path, name).is_some();
        let (mentions, literals) = contents(&scope, declarator);
        let base = Function {
            name: symbol.name.clone(),
            line: declarator.line(),
            span: declarator.span(),
            visibility: if is_exported { Visibility::Public } else { Visibility::Hidden },
            mentions,
            literals,
            ..Function::default()
        };
        for callback in module.functions.iter_mut().filter(|it| base.span.contains(it.span)) {
            callback.name.clone_from(&base.name);
        }
        module.aliases.push((symbol.name.clone(), shape.ty.clone()));
        for (way, part) in std::mem::take(&mut shape.parts) {
            let symbol = Symbol::new(&symbol.module, format!("{}{way}", symbol.name));
            module.functions.push(schema(
                Function { name: symbol.name.clone(), ..base.clone() },
                symbol,
                part,
            ));
        }
        module.functions.push(schema(base, symbol, shape));
    }
}

/// The two sides of `const name = value`, `exports.name = value` or `export default value`.
fn named_value<'a, 't>(file: &File<'a>, node: Node<'t>) -> Option<(&'a str, Node<'t>)> {
    match node.kind() {
        "variable_declarator" => Some((file.source(node.field("name")?), node.field("value")?)),
        "call_expression" if node.parent()?.kind() == "export_statement" => Some((DEFAULT, node)),
        _ => match file.dotted(node.field("left")?)?[..] {
            ["module", "exports"] => Some((DEFAULT, node.field("right")?)),
            [.., "exports", name] => Some((name, node.field("right")?)),
            _ => None,
        },
    }
}

fn schema(base: Function, symbol: Symbol, shape: Shape) -> Function {
    let own = shape.rules.into_iter().map(|rule| FieldRule { field: VALUE.to_owned(), ..rule });
    match shape.ty {
        Type::Record(params) => {
            Function { access: Access::Schema(symbol), params, rules: shape.field_rules, ..base }
        }
        ty => {
            let params = vec![Param { name: VALUE.to_owned(), ty, ..Param::default() }];
            Function { access: Access::ValueSchema(symbol), params, rules: own.collect(), ..base }
        }
    }
}

fn rule(at: Node, requirement: Requirement, removal: Edit) -> FieldRule {
    FieldRule {
        field: String::new(),
        line: at.line(),
        requirement,
        removal: vec![removal],
        limit_span: None,
    }
}
