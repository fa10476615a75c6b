//! A parsed file, and what can be read from it without any other.

mod bindings;
mod node;
mod shapes;
pub mod strings;

use std::sync::LazyLock;

use quell_core::syntax::{ParseError, error_spans, parse};
use quell_core::{LineIndex, Span};
use tree_sitter::{Language, Tree};

pub use bindings::{Binding, Bindings, imports_of};
pub use node::Node;
pub use shapes::Parameter;

static GRAMMAR: LazyLock<Language> = LazyLock::new(|| tree_sitter_python::LANGUAGE.into());

static KINDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    (0..GRAMMAR.node_kind_count() as u16)
        .map(|id| GRAMMAR.node_kind_for_id(id).unwrap_or(""))
        .collect()
});

static FIELDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    (0..=GRAMMAR.field_count() as u16)
        .map(|id| GRAMMAR.field_name_for_id(id).unwrap_or(""))
        .collect()
});

/// A file's syntax tree, copied into one flat list, which is many times quicker to walk.
pub struct Source {
    pub path: String,
    /// Its dotted name.
    pub module: String,
    pub text: String,
    pub comments: Vec<Span>,
    pub errors: Vec<Span>,
    pub bindings: Bindings,
    pub lines: LineIndex,
    /// In text order, each node before its descendants.
    nodes: Vec<Entry>,
}

struct Entry {
    start: u32,
    end: u32,
    parent: u32,
    /// The index after its last descendant.
    after: u32,
    kind: u16,
    field: u8,
    is_named: bool,
}

impl Source {
    pub fn parse(path: &str, module: String, text: String) -> Result<Self, ParseError> {
        let tree = parse(&GRAMMAR, &text)?;
        let (nodes, comments) = flatten(&tree);
        let mut source = Self {
            path: path.to_owned(),
            module,
            comments,
            errors: error_spans(tree.root_node()),
            bindings: Bindings::default(),
            lines: LineIndex::new(&text),
            text,
            nodes,
        };
        source.bindings = Bindings::of(&source);
        Ok(source)
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn node(&self, index: u32) -> Node<'_> {
        Node { source: self, index }
    }

    /// The package that relative imports start from.
    pub fn package(&self) -> &str {
        if self.path.ends_with("__init__.py") {
            &self.module
        } else {
            self.module.rsplit_once('.').map_or("", |(package, _)| package)
        }
    }
}

fn flatten(tree: &Tree) -> (Vec<Entry>, Vec<Span>) {
    let mut nodes: Vec<Entry> = Vec::with_capacity(tree.root_node().descendant_count());
    let mut comments = Vec::new();
    let mut cursor = tree.walk();
    let mut parent = 0;
    loop {
        let node = cursor.node();
        let (index, range) = (nodes.len() as u32, node.byte_range());
        let kind = KINDS.get(usize::from(node.kind_id())).copied();
        if kind == Some("comment") {
            comments.push(Span::new(range.start, range.end));
        } else if kind != Some("line_continuation") {
            nodes.push(Entry {
                start: range.start as u32,
                end: range.end as u32,
                parent,
                after: index + 1,
                kind: node.kind_id(),
                field: cursor.field_id().map_or(0, |id| id.get() as u8),
                is_named: node.is_named(),
            });
            if kind != Some("string_content") && cursor.goto_first_child() {
                parent = index;
                continue;
            }
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return (nodes, comments);
            }
            let after = nodes.len() as u32;
            let closed = &mut nodes[parent as usize];
            closed.after = after;
            parent = closed.parent;
        }
    }
}
