//! The calls that a project's tests, docs and code show.

mod expressions;
mod findings;
mod fixtures;
mod reader;
mod snippets;

use quell_core::Value;

use crate::docs::{docstring_lines, lines};
use crate::project::Project;
use crate::syntax::Node;
use findings::Findings;
use reader::Reader;

pub use snippets::examples;

pub fn samples<'p>(project: &'p Project<'p>, path: &str, text: &str) -> Vec<Value> {
    let findings = Findings::default();
    if !path.ends_with(".py") {
        snippets::read(project, None, &lines(text, 1), &findings);
        return findings.into_calls();
    }
    let Ok(source) = project.parse(path, text) else { return Vec::new() };
    let root = source.root();
    Reader::new(project, &findings).block(root);
    let definitions = root
        .descendants_outside(|node| node.is("function_definition"))
        .filter(|node| node.is_definition());
    for node in [root].into_iter().chain(definitions) {
        if node.is("function_definition") {
            Reader::new(project, &findings).entry_point(node);
        }
        if let Some(lines) = Node::docstring(node).map(docstring_lines) {
            snippets::read(project, Some(&source), &lines, &findings);
        }
    }
    findings.into_calls()
}
