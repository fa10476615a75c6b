//! Classes in all their forms: declared, built on prototypes, made by a factory; and enums.

use quell_core::source::{Access, Class, Function, Module, Type, Visibility};
use quell_core::syntax::{NodeExt, walk};
use quell_core::{Symbol, Value};
use tree_sitter::Node;

use super::place::Places;
use crate::names::{DEFAULT, File, top_level};
use crate::syntax::{self, arguments, bare, has_token};

pub fn lower(file: &File, root: Node, places: &Places, module: &mut Module) {
    let mut parents = Vec::new();
    walk(root, |node| {
        match node.kind() {
            _ if syntax::is_class(node) => {
                let class = places.class_name(node).map(|name| declared(file, &name, node));
                module.classes.extend(class);
            }
            "enum_declaration" => module.classes.extend(enumeration(file, node)),
            "call_expression" | "assignment_expression" => parents.extend(inheritance(file, node)),
            _ => {}
        }
        true
    });
    let owners: Vec<Symbol> = module.functions.iter().filter_map(|it| it.owner.clone()).collect();
    for owner in owners {
        if module.classes.iter().all(|class| class.symbol != owner) {
            let bases = parents.iter().filter(|(child, _)| *child == owner);
            let bases = bases.map(|(_, base)| base.clone()).collect();
            let visibility = undeclared_visibility(&owner, &mut module.functions);
            module.classes.push(Class { symbol: owner, bases, visibility, ..Class::default() });
        }
    }
}

/// `export const cache = makeCache()` and `module.exports = new Cache()`.
pub fn objects(file: &File, root: Node) -> Vec<(String, Value)> {
    let object = |holder: Node| {
        let (name, value) = match holder.kind() {
            "variable_declarator" => (file.source(holder.field("name")?), holder.field("value")?),
            "export_statement" => (DEFAULT, holder.field("value")?),
            _ => match file.dotted(holder.field("left")?)?[..] {
                ["module", "exports"] => (DEFAULT, holder.field("right")?),
                ["module", "exports", name] | ["exports", name] => (name, holder.field("right")?),
                _ => return None,
            },
        };
        let maker = bare(value).field("function").or(bare(value).field("constructor"))?;
        Some((file.source(maker).to_owned(), file.outline.exported(file.path, name)?))
    };
    let mut objects = Vec::new();
    for statement in top_level(root) {
        walk(statement, |node| {
            objects.extend(object(node));
            node.kind().ends_with("_statement")
                || matches!(node.kind(), "lexical_declaration" | "variable_declaration")
        });
    }
    objects
}

/// A class with no declaration is a constructor function, or what a factory of its name returns.
fn undeclared_visibility(class: &Symbol, functions: &mut [Function]) -> Visibility {
    for function in functions {
        match function.access {
            Access::Constructor if function.owner.as_ref() == Some(class) => {
                return function.visibility;
            }
            Access::Path(_) if function.name == class.name => {
                function.returns = Type::Named(class.clone());
            }
            _ => {}
        }
    }
    Visibility::Hidden
}

fn named(file: &File, name: &str) -> Class {
    let is_exported = file.outline.symbol(file.path, name).is_some();
    let visibility = if is_exported { Visibility::Public } else { Visibility::Hidden };
    Class { symbol: file.declared(name), visibility, ..Class::default() }
}

fn declared(file: &File, name: &str, class: Node) -> Class {
    let mut bases = Vec::new();
    for heritage in class.parts().into_iter().filter(|part| part.kind() == "class_heritage") {
        walk(heritage, |node| {
            let names = file.dotted(node);
            bases.extend(names.as_ref().map(|names| file.class(names)));
            names.is_none() && !matches!(node.kind(), "type_arguments" | "call_expression")
        });
    }
    let members = class.field("body").map(|body| body.parts()).unwrap_or_default();
    let is_open = |member: &Node| {
        member.kind().ends_with("field_definition")
            && !["static", "readonly"].iter().any(|token| has_token(*member, token))
            && !["private ", "protected "].iter().any(|it| file.source(*member).starts_with(it))
            && !member.field("value").is_some_and(syntax::is_function)
    };
    let names = members
        .into_iter()
        .filter(is_open)
        .filter_map(|it| it.field("name").or(it.field("property")));
    let fields = names.map(|name| file.source(name).to_owned());
    Class {
        bases,
        is_abstract: class.kind() == "abstract_class_declaration",
        fields: fields.filter(|name| name.starts_with(char::is_alphabetic)).collect(),
        ..named(file, name)
    }
}

fn enumeration(file: &File, declaration: Node) -> Option<Class> {
    let name = file.source(declaration.field("name")?);
    let Value::Map(entries) = file.outline.constants.get(name)? else { return None };
    let case = |(key, value): &(Value, Value)| match key {
        Value::Str(key) => Some((key.clone(), Some(value.clone()))),
        _ => None,
    };
    Some(Class { cases: entries.iter().filter_map(case).collect(), ..named(file, name) })
}

/// The child and parent in `inherits(A, B)`, `A.prototype = Object.create(B.prototype)` and their kin.
fn inheritance(file: &File, node: Node) -> Option<(Symbol, Symbol)> {
    let (child, parent) = match (node.field("left"), node.field("right").map(bare)) {
        (Some(left), Some(right)) if file.source(left).ends_with(".prototype") => {
            (left, right.field("constructor").or(arguments(right).first().copied())?)
        }
        _ => {
            let callee = file.dotted(node.field("function")?)?.last()?.to_lowercase();
            let links =
                ["inherit", "extend", "setprototypeof"].iter().any(|it| callee.contains(it));
            let [child, parent] = arguments(node)[..] else { return None };
            links.then_some((child, parent))?
        }
    };
    let class = |node: Node| {
        let names = file.dotted(node)?;
        Some(file.class(names.strip_suffix(&["prototype"]).unwrap_or(&names)))
    };
    Some((class(child)?, class(parent)?))
}
