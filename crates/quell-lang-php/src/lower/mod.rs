//! PHP source, lowered to the shared model.

mod assertion;
mod class;
mod condition;
mod doc_type;
mod flow;
mod form_request;
mod function;
mod link;
mod pattern;
mod raise;
mod swallow;
mod usage;

use quell_core::Value;
use quell_core::source::Module;
use quell_core::syntax::{NodeExt, ParseError, error_lines, walk};
use tree_sitter::Node;

pub(crate) use link::link;
pub(crate) use swallow::swallow;

use crate::syntax::{Evaluator, File, is_closure, parse};

pub(crate) fn lower(path: &str, text: &str) -> Result<Module, ParseError> {
    let tree = parse(text)?;
    let file = File::new(&tree, text);
    let mut module = Module {
        path: path.to_owned(),
        classes: file.classes.iter().map(|class| class::lower(&file, class)).collect(),
        constants: constants(&file),
        unread_lines: error_lines(file.root, text),
        ..Module::default()
    };
    walk(file.root, |node| {
        match node.kind() {
            "comment" if file.text(node).contains("quell-ignore") => {
                let comment = file.text(node).trim_end_matches("*/").trim_end();
                module.ignore_comments.push((node.line(), comment.to_owned()));
            }
            "string" | "encapsed_string" | "nowdoc" | "heredoc" | "binary_expression" => {
                module.patterns.extend(pattern::at(&file, node));
            }
            kind if is_closure(node)
                || matches!(
                    kind,
                    "function_definition" | "method_declaration" | "property_hook"
                ) =>
            {
                let function = function::lower(&file, node, &module.functions);
                module.functions.extend(function);
                module.functions.extend(form_request::lower(&file, node));
            }
            _ => {}
        }
        true
    });
    module.patterns.dedup();
    Ok(module)
}

/// The constants, and the static properties that serve as tables.
fn constants(file: &File) -> Vec<(String, Value)> {
    let in_classes = file
        .classes
        .iter()
        .flat_map(|class| class.constants.iter().copied().chain(class::static_tables(file, class)));
    let read = |(name, node): (&str, Node)| {
        let value = Evaluator::new(file).value(node).filter(Value::is_literal)?;
        Some((name.to_owned(), value))
    };
    file.constants.iter().copied().chain(in_classes).filter_map(read).collect()
}
