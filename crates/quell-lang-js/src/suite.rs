//! The groups and tests that a test file declares.

use quell_core::syntax::{NodeExt, walk};
use tree_sitter::Node;

use crate::syntax::{self, arguments, bare, dotted, string_value};

/// Between the names of a test's groups and its own.
pub const SEPARATOR: &str = " > ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Group,
    Test,
}

pub struct Block<'t> {
    pub kind: Kind,
    /// With the names of the groups around it.
    pub name: String,
    /// The function that declares it, with no `.only` or `.each`.
    pub word: &'t str,
    pub is_plain: bool,
    pub call: Node<'t>,
    /// Its function, or the whole call where it has none.
    pub body: Node<'t>,
}

pub fn blocks<'t>(root: Node<'t>, text: &'t str) -> Vec<Block<'t>> {
    let mut blocks: Vec<Block> = Vec::new();
    walk(root, |node| {
        let Some(mut block) = read(node, text) else { return true };
        let around = blocks.iter().rfind(|outer| outer.call.span().contains(node.span()));
        if let Some(group) = around {
            block.name = format!("{}{SEPARATOR}{}", group.name, block.name);
            block.is_plain &= group.is_plain;
        }
        let is_group = block.kind == Kind::Group;
        blocks.push(block);
        is_group
    });
    blocks
}

fn read<'t>(call: Node<'t>, text: &'t str) -> Option<Block<'t>> {
    let callee = bare(call.field("function").filter(|_| call.kind() == "call_expression")?);
    let word = *dotted(callee.field("function").unwrap_or(callee), text)?.first()?;
    let kind = match word {
        "describe" | "suite" | "context" | "xdescribe" => Kind::Group,
        "test" | "it" | "specify" | "xit" | "xtest" => Kind::Test,
        _ => return None,
    };
    let given = arguments(call);
    let title = *given.first()?;
    let function = given.iter().copied().rfind(|it| syntax::is_function(*it));
    let name = string_value(title, text).or(function.map(|_| title.text(text).to_owned()))?;
    let is_plain = callee.kind() == "identifier" && !word.starts_with('x');
    Some(Block { kind, name, word, is_plain, call, body: function.unwrap_or(call) })
}
