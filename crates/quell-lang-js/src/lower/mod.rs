//! JavaScript and TypeScript source, lowered to the source model.

mod classes;
mod condition;
mod docs;
mod flow;
mod function;
mod link;
mod params;
mod place;
mod raise;
mod schema;
mod types;
mod usage;

use quell_core::Files;
use quell_core::source::Module;
use quell_core::syntax::{NodeExt, ParseError, error_lines, walk};

pub use link::link;

use crate::literal::pattern_of;
use crate::names::{File, Resolver};
use crate::syntax::{self, arguments};

pub fn lower(path: &str, text: &str, files: &dyn Files) -> Result<Module, ParseError> {
    let tree = syntax::parse(path, text)?;
    let root = tree.root_node();
    let resolver = Resolver::new(files);
    let file = File::new(path, text, root, &resolver);
    let places = place::Places::new(&file, root);

    let mut module = Module { path: path.to_owned(), ..Module::default() };
    walk(root, |node| {
        match node.kind() {
            _ if syntax::is_function(node) => {
                module.functions.extend(function::lower(&file, node, places.of(node)));
            }
            "regex" => {
                module.patterns.extend(file.constant(node, &[]).as_ref().and_then(pattern_of))
            }
            "new_expression"
                if node.field("constructor").is_some_and(|it| file.source(it) == "RegExp") =>
            {
                let source = arguments(node).first().and_then(|it| file.constant(*it, &[]));
                if let Some(quell_core::Value::Str(source)) = source {
                    module.patterns.push(source);
                }
            }
            "interface_declaration" | "type_alias_declaration" => {
                module.aliases.extend(types::alias(&file, node));
            }
            "comment" => {
                let comment = file.source(node);
                module.aliases.extend(docs::typedef(&file, comment));
                let lines = comment.lines().zip(node.line()..);
                let ignores = lines.filter(|(text, _)| text.contains("quell-ignore"));
                module.ignore_comments.extend(ignores.map(|(text, line)| (line, text.to_owned())));
            }
            _ => {}
        }
        true
    });
    schema::lower(&file, root, &mut module);
    module.functions.sort_by_key(|function| function.span.start);
    classes::lower(&file, root, &places, &mut module);

    let constants = file.outline.constants.iter().filter(|(_, value)| value.is_literal());
    module.constants = constants.map(|(name, value)| (name.clone(), value.clone())).collect();
    module.objects = classes::objects(&file, root);
    module.unread_lines = error_lines(root, text);
    Ok(module)
}
