//! A source file, lowered to the shared model.

mod access;
mod class;
mod condition;
mod fields;
mod flow;
mod function;
mod mentions;
mod patterns;
mod raise;
mod rules;
mod scope;
mod types;
mod usage;

use quell_core::Symbol;
use quell_core::source::Module;

use crate::project::{Constants, Project};
use crate::syntax::{Binding, Node, Source};

pub use types::Types;

pub fn lower<'p>(project: &'p Project<'p>, source: &'p Source) -> Module {
    let lowering =
        Lowering { project, constants: Constants::new(project), types: Types::new(project) };
    let mut module = Module { path: source.path.clone(), ..Module::default() };
    for node in source.root().descendants() {
        match node.kind() {
            "function_definition" => module.functions.extend(lowering.function(node)),
            "class_definition" => lowering.class(node, &mut module),
            "call" => module
                .patterns
                .extend(lowering.pattern(node).filter(|found| !module.patterns.contains(found))),
            _ => {}
        }
    }
    module.constants.splice(0..0, lowering.module_constants(source));
    let ignores =
        source.comments.iter().filter(|span| span.text(&source.text).contains("quell-ignore"));
    module.ignore_comments = ignores
        .map(|span| (source.lines.line(span.start), span.text(&source.text).trim_end().to_owned()))
        .collect();
    module.unread_lines = source.errors.iter().map(|span| source.lines.line(span.start)).collect();
    module.unread_lines.dedup();
    module
}

struct Lowering<'p> {
    project: &'p Project<'p>,
    constants: Constants<'p>,
    types: Types<'p>,
}

impl<'p> Lowering<'p> {
    fn module_constants(&self, source: &'p Source) -> Vec<(String, quell_core::Value)> {
        let mut defined: Vec<(u32, &String)> = (source.bindings.names.iter())
            .filter_map(|(name, binding)| match binding {
                Binding::Defined(index) if !name.starts_with("__") => Some((*index, name)),
                _ => None,
            })
            .collect();
        defined.sort();
        let valued = |(index, name): (u32, &String)| {
            Some((name.clone(), self.constants.definition(source.node(index))?))
        };
        defined.into_iter().filter_map(valued).collect()
    }
}

/// A class by the name that reaches it from its module: `Outer.Inner`.
fn class_symbol(class: Node) -> Symbol {
    let around = std::iter::successors(Some(class), |node| node.enclosing());
    let mut names: Vec<&str> =
        around.take_while(|node| node.is("class_definition")).map(Node::name).collect();
    names.reverse();
    Symbol::new(&class.source.module, names.join("."))
}

fn push_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
