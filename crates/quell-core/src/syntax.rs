//! Helpers over tree-sitter syntax trees.

use std::borrow::Cow;
use std::cell::RefCell;

use tree_sitter::{Node, Parser, Tree};

use crate::Span;

/// The largest file that Quell reads.
pub const MAX_FILE_BYTES: usize = 4 << 20;

/// The deepest syntax tree that Quell reads. Recursion this deep fits in [`STACK_BYTES`].
pub const MAX_DEPTH: usize = 1000;

/// The stack size for a thread that lowers syntax trees.
pub const STACK_BYTES: usize = 64 << 20;

/// Why a file was not read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    #[error("it is larger than {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("it nests more than {MAX_DEPTH} levels deep")]
    TooDeep,
}

/// Parses `text`. Syntax errors stay in the tree; see [`error_spans`].
pub fn parse(grammar: &tree_sitter::Language, text: &str) -> Result<Tree, ParseError> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    if text.len() > MAX_FILE_BYTES {
        return Err(ParseError::TooLarge);
    }
    let text = thin_comments(text, if grammar.name() == Some("python") { "#" } else { "//" });
    let tree = PARSER.with_borrow_mut(|parser| {
        parser.set_language(grammar).expect("the grammars are built for this tree-sitter");
        parser.parse(&*text, None).expect("a parser with a grammar and no deadline gives a tree")
    });
    if too_deep(tree.root_node()) { Err(ParseError::TooDeep) } else { Ok(tree) }
}

/// Blanks the middle of each very long run of comment lines, keeping every offset. From each comment,
/// the grammars look ahead over all those that follow, which takes quadratic time.
fn thin_comments<'a>(text: &'a str, marker: &str) -> Cow<'a, [u8]> {
    const KEPT_AT_EACH_END: usize = 100;
    // A line that speaks to Quell, or that may end a string or a block that the run is part of.
    const TELLING: [&str; 6] = ["quell", "\"\"\"", "'''", "`", "*/", "?>"];
    let mut thinned = Cow::Borrowed(text.as_bytes());
    let (mut run, mut end) = (Vec::<Span>::new(), 0);
    for line in text.split_inclusive('\n').chain(["the end"]) {
        let start = end;
        end += line.len();
        if line.trim_ascii_start().starts_with(marker) {
            run.push(Span::new(start, start + line.trim_ascii_end().len()));
        } else if !line.trim_ascii().is_empty() {
            let middle = run.iter().skip(KEPT_AT_EACH_END).rev().skip(KEPT_AT_EACH_END);
            for line in middle.filter(|line| !TELLING.iter().any(|it| line.text(text).contains(it)))
            {
                thinned.to_mut()[line.range()].fill(b' ');
            }
            run.clear();
        }
    }
    thinned
}

fn too_deep(root: Node) -> bool {
    let mut pending = vec![(root, 0)];
    while let Some((node, depth)) = pending.pop() {
        if depth > MAX_DEPTH {
            return true;
        }
        // A subtree is never deeper than it is large, so most need no visit.
        if depth + node.descendant_count() > MAX_DEPTH {
            pending.extend(node.children(&mut node.walk()).map(|child| (child, depth + 1)));
        }
    }
    false
}

/// Visits `root` and its descendants in text order. `visit` says whether to enter a node.
pub fn walk<'tree>(root: Node<'tree>, mut visit: impl FnMut(Node<'tree>) -> bool) {
    let mut cursor = root.walk();
    loop {
        if visit(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

/// The regions that the grammar could not read.
pub fn error_spans(root: Node) -> Vec<Span> {
    let mut spans = Vec::new();
    walk(root, |node| {
        let broken = node.is_error() || node.is_missing();
        if broken {
            spans.push(node.span());
        }
        !broken && node.has_error()
    });
    spans
}

/// The first line of each region that the grammar could not read.
pub fn error_lines(root: Node, text: &str) -> Vec<u32> {
    if !root.has_error() {
        return Vec::new();
    }
    let index = crate::LineIndex::new(text);
    let mut lines: Vec<u32> = error_spans(root).iter().map(|span| index.line(span.start)).collect();
    lines.dedup();
    lines
}

/// Shorthands for reading a node.
pub trait NodeExt<'tree> {
    fn span(&self) -> Span;
    fn text<'source>(&self, source: &'source str) -> &'source str;
    /// The line the node starts on, from 1.
    fn line(&self) -> u32;
    fn field(&self, name: &str) -> Option<Node<'tree>>;
    /// The named children, less comments.
    fn parts(&self) -> Vec<Node<'tree>>;
}

impl<'tree> NodeExt<'tree> for Node<'tree> {
    fn span(&self) -> Span {
        Span::new(self.start_byte(), self.end_byte())
    }

    fn text<'source>(&self, source: &'source str) -> &'source str {
        &source[self.byte_range()]
    }

    fn line(&self) -> u32 {
        self.start_position().row as u32 + 1
    }

    fn field(&self, name: &str) -> Option<Node<'tree>> {
        self.child_by_field_name(name)
    }

    fn parts(&self) -> Vec<Node<'tree>> {
        self.named_children(&mut self.walk()).filter(|child| !child.is_extra()).collect()
    }
}
