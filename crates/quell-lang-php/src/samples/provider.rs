//! The rows of PHPUnit's data providers.

use std::sync::LazyLock;

use quell_core::Value;
use quell_core::syntax::{NodeExt, walk};
use regex::Regex;
use tree_sitter::Node;

use crate::syntax::{ClassNode, Evaluator, is_closure};

/// A longer table is sampled evenly.
const MAX_ROWS: usize = 16;

/// The arguments that a method is called with: one empty row where it has no provider.
pub(super) fn rows<'t>(
    state: &Evaluator<'_, 't>,
    class: &ClassNode<'t>,
    method: Node<'t>,
) -> Vec<Vec<Value>> {
    static PROVIDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:@dataProvider\s+|DataProvider\(['"])(\w+)"#).expect("the pattern is valid")
    });
    let metadata = state.file.metadata(method);
    let providers = PROVIDER.captures_iter(&metadata);
    let providers = providers.filter_map(|found| class.methods.get(&found[1].to_lowercase()));
    let nodes: Vec<Node> = providers.flat_map(|provider| row_nodes(*provider)).collect();
    let spread = nodes.iter().step_by(nodes.len() / MAX_ROWS + 1);
    let rows: Vec<Vec<Value>> = spread.map(|row| cells(state, *row)).collect();
    if rows.is_empty() { vec![Vec::new()] } else { rows }
}

/// The rows that a provider yields, or lists in an array.
fn row_nodes(provider: Node) -> Vec<Node> {
    let is_array = |node: &Node| node.kind() == "array_creation_expression";
    let mut rows = Vec::new();
    walk(provider, |node| {
        let elements = match node.kind() {
            "yield_expression" if !node.parts().iter().any(is_array) => node.parts(),
            _ if is_array(&node) => node.parts(),
            _ => return !is_closure(node),
        };
        rows.extend(elements.iter().filter_map(|element| element.parts().pop()).filter(is_array));
        false
    });
    rows
}

/// The leading cells whose values are known. Those that follow are mostly expected results.
fn cells<'t>(state: &Evaluator<'_, 't>, row: Node<'t>) -> Vec<Value> {
    row.parts().into_iter().map_while(|cell| state.value(cell.parts().pop()?)).collect()
}
