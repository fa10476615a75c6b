//! A violation of a documented `@throws`: the error is caught and dropped.

use quell_core::Edit;
use quell_core::source::Function;
use quell_core::syntax::NodeExt;

use super::function::null_return;
use crate::syntax::{File, parse};

pub(crate) fn swallow(text: &str, function: &Function, error: &str) -> Option<Vec<Edit>> {
    let tree = parse(text).ok()?;
    let file = File::new(&tree, text);
    let node = file.root.named_descendant_for_byte_range(function.span.start, function.span.end)?;
    let body = node.field("body").filter(|body| body.kind() == "compound_statement")?;
    let leave = null_return(&file, node, &function.name)?;
    let name = error.replace(|c: char| !c.is_alphanumeric() && c != '_', "");
    let lineage = "[$e::class] + \\class_parents($e) + \\class_implements($e)";
    let handler = format!(
        "}} catch (\\Throwable $e) {{ \
         if (\\preg_grep('/\\b{name}$/', {lineage})) {{ {leave} }} throw $e; }} "
    );
    Some(vec![
        Edit::insert(body.start_byte() + 1, " try {"),
        Edit::insert(body.end_byte() - 1, handler),
    ])
}
