//! Calls that are known to make sense, from tests, sources and docs.

mod collector;
mod provider;
mod stock;

use std::collections::HashSet;

use quell_core::syntax::walk;
use quell_core::{FileRole, Files, Symbol, Value};

pub(crate) use stock::{stock_values, stub_of};

use crate::project::{self, namespace_in, stem};
use crate::syntax::{File, GLOBAL, parse};

pub(crate) fn samples(path: &str, text: &str, files: &dyn Files) -> Vec<Value> {
    let mut found = match path.ends_with(".md") {
        true => from_prose(text, files),
        false => from_code(path, text, files).unwrap_or_default(),
    };
    let mut seen = HashSet::new();
    found.retain(|sample| seen.insert(sample.clone()));
    found
}

fn from_code(path: &str, text: &str, files: &dyn Files) -> Option<Vec<Value>> {
    let tree = parse(text).ok()?;
    let file = File::new(&tree, text);
    let is_test = project::role(path) == Some(FileRole::Test);
    let mut found = collector::collect(&file, is_test);
    if is_test {
        // Only the class that a file is named after can be autoloaded.
        let inner = file.classes.iter().map(|it| &it.symbol).filter(|it| it.name != stem(path));
        let inner: Vec<&Symbol> = inner.collect();
        found.retain(|it| !it.any(&|part| symbol_of(part).is_some_and(|it| inner.contains(&it))));
    }
    walk(file.root, |node| {
        let comment = file.text(node);
        if node.kind() == "comment" && (comment.contains("```") || comment.contains("<code>")) {
            let lines = comment.lines().map(|line| line.trim_start().trim_start_matches('*'));
            let prose = lines.collect::<Vec<_>>().join("\n");
            found.extend(from_prose(
                &prose.replace("<code>", "```").replace("</code>", "```"),
                files,
            ));
        }
        node.kind() != "compound_statement"
    });
    Some(found)
}

/// Reads the fenced PHP of a text as one script, since a block often goes on from the last.
fn from_prose(text: &str, files: &dyn Files) -> Vec<Value> {
    let blocks = text.split("```").skip(1).step_by(2).filter_map(|block| {
        let (language, code) = block.split_once('\n')?;
        let code = code.trim_start().trim_start_matches("<?php").replace("?>", "");
        let is_php = match language.trim().to_lowercase().as_str() {
            "" => code.contains(';') && (code.contains('$') || code.contains("::")),
            language => language == "php",
        };
        let is_script = is_php && namespace_in(&code).is_empty();
        let script = format!("<?php\n{code}\n;");
        (is_script && !parse(&script).ok()?.root_node().has_error()).then(|| code + "\n;")
    });
    let script = format!("<?php\n{}", blocks.collect::<String>());
    let Ok(tree) = parse(&script) else { return Vec::new() };
    let mut found = collector::collect(&File::new(&tree, &script), false);
    found.iter_mut().for_each(|sample| supply_namespaces(sample, files));
    found
}

/// Docs often leave out the `use` line of a class that the project has only one of.
fn supply_namespaces(value: &mut Value, files: &dyn Files) {
    if let Value::Symbol(symbol) | Value::New { class: symbol, .. } = value
        && symbol.module == GLOBAL
    {
        let mut named = files.named(&format!("{}.php", symbol.name)).into_iter();
        let text = named.next().filter(|_| named.next().is_none()).and_then(|it| files.read(it));
        if let Some(namespace) = text.as_deref().map(namespace_in).filter(|it| !it.is_empty()) {
            namespace.clone_into(&mut symbol.module);
        }
    }
    value.children_mut().into_iter().for_each(|part| supply_namespaces(part, files));
}

fn symbol_of(value: &Value) -> Option<&Symbol> {
    match value {
        Value::Symbol(symbol) | Value::New { class: symbol, .. } => Some(symbol),
        _ => None,
    }
}
