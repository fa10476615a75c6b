//! What a language supplies so that its tests can be read.

use tree_sitter::{Node, Tree};

use super::{Dialect, Expr, Kind, Setting, Waiver};
use crate::Span;
use crate::syntax::{NodeExt, ParseError, error_spans};

/// The comment that allows a test to be weakened.
pub const WAIVER_MARK: &str = "quell-allow-weaken";

/// Reads one language's test files and runner settings. [`super::TestProject`] drives it.
pub trait TestReader: Sync {
    /// The endings of this language's files, without the dot.
    fn file_endings(&self) -> &'static [&'static str];

    /// Whether a file holds tests, or code that only tests use.
    fn holds_test_code(&self, path: &str) -> bool;

    fn lower_test_code(&self, path: &str, text: &str) -> Result<Syntax, ParseError>;

    /// What tells a test from the others in its file, if `line` starts one. `decorators` come just before it.
    /// A guess from the text alone, which lets the untouched tests of a changed file go unread.
    fn opens_test<'t>(&self, decorators: &str, line: &'t str) -> Option<&'t str>;

    fn dialect(&self) -> &'static dyn Dialect;

    /// The names of the files in which this language's runners look for settings.
    fn runner_config_names(&self) -> &'static [&'static str];

    fn read_runner_config(&self, path: &str, text: &str) -> Vec<Setting>;

    /// The settings on a command line run in `folder`, if it starts one of this language's runners.
    fn read_runner_command(&self, words: &[String], folder: &str) -> Option<Vec<Setting>>;

    /// Whether `runner`, or any runner if none is known, collects `path` when nothing is configured.
    fn collects_by_default(&self, runner: Option<&str>, path: &str) -> bool;

    fn is_written_in(&self, path: &str) -> bool {
        path.rsplit_once('.').is_some_and(|(_, ending)| self.file_endings().contains(&ending))
    }
}

/// A file as written, before any name is resolved.
#[derive(Clone, Debug)]
pub struct Syntax {
    pub program: Expr,
    pub namespace: String,
    pub waivers: Vec<Waiver>,
    pub unparsed: Vec<Span>,
}

impl Syntax {
    pub fn new(program: Expr, tree: &Tree, text: &str) -> Self {
        let root = tree.root_node();
        let waivers = text.match_indices(WAIVER_MARK).filter_map(|(at, _)| {
            let comment = root
                .descendant_for_byte_range(at, at + 1)
                .filter(|node| node.kind() == "comment")?;
            let line = comment.line() + text[comment.start_byte()..at].matches('\n').count() as u32;
            Waiver::read(&text[at..comment.end_byte()], line)
        });
        Self {
            program,
            namespace: String::new(),
            waivers: waivers.collect(),
            unparsed: error_spans(root),
        }
    }
}

impl Waiver {
    /// The waiver in a comment's text, if it has one.
    pub fn read(comment: &str, line: u32) -> Option<Self> {
        let rest = comment.split_once(WAIVER_MARK)?.1.lines().next().unwrap_or_default();
        if rest.starts_with(|next: char| next.is_alphanumeric() || next == '-') {
            return None;
        }
        let rest = rest.split("*/").next().unwrap_or_default().trim_end().trim_end_matches("-->");
        let reason = rest.trim().trim_start_matches(':').trim();
        let reason = if reason.contains(char::is_alphanumeric) { reason } else { "" };
        Some(Self { line, reason: reason.to_owned() })
    }
}

/// What every language's lowering does with a syntax node.
pub trait Lowering {
    fn source(&self) -> &str;

    fn lower(&mut self, node: Node) -> Expr;

    /// A field of `node`, or an absent part.
    fn lower_field(&mut self, node: Node, field: &str) -> Expr {
        node.field(field).map_or_else(Expr::absent, |child| self.lower(child))
    }

    fn lower_parts(&mut self, node: Node) -> Vec<Expr> {
        // A cursor costs an allocation, and pays for it only over many children.
        match node.named_child_count() as u32 {
            few @ 0..4 => (0..few)
                .filter_map(|at| node.named_child(at))
                .filter(|part| !part.is_extra())
                .map(|part| self.lower(part))
                .collect(),
            _ => node.parts().into_iter().map(|part| self.lower(part)).collect(),
        }
    }

    fn lower_first(&mut self, node: Node) -> Expr {
        let first = (0..node.named_child_count() as u32)
            .filter_map(|at| node.named_child(at))
            .find(|child| !child.is_extra());
        first.map_or_else(Expr::absent, |first| self.lower(first))
    }

    /// A node of `kind` with these fields as its parts.
    fn with_fields(&mut self, kind: Kind, node: Node, fields: &[&str]) -> Expr {
        let parts = fields.iter().map(|field| self.lower_field(node, field)).collect();
        Expr::new(kind, "", parts, node.span())
    }

    /// A node of `kind` with all the named children as its parts.
    fn with_children(&mut self, kind: Kind, node: Node) -> Expr {
        Expr::new(kind, "", self.lower_parts(node), node.span())
    }

    fn with_first(&mut self, kind: Kind, node: Node) -> Expr {
        Expr::new(kind, "", vec![self.lower_first(node)], node.span())
    }

    /// A node of `kind` with its source as its text.
    fn with_text(&self, kind: Kind, node: Node) -> Expr {
        Expr::new(kind, node.text(self.source()), Vec::new(), node.span())
    }

    fn field_text(&self, node: Node, field: &str) -> &str {
        node.field(field).map_or("", |child| child.text(self.source()))
    }

    /// A construct with no kind of its own. What is inside it is still followed.
    fn opaque(&mut self, node: Node) -> Expr {
        match self.lower_parts(node) {
            parts if parts.is_empty() => self.with_text(Kind::Other, node),
            parts => Expr::new(Kind::Other, node.kind(), parts, node.span()),
        }
    }

    /// A sign or another prefix on `operand`, where `-` makes a number negative.
    fn prefixed(&self, operator: &str, operand: Expr, node: Node) -> Expr {
        match operator {
            "!" | "not" => Expr::new(Kind::Not, "", vec![operand], node.span()),
            "-" if operand.is(Kind::Number) => {
                Expr::new(Kind::Number, &format!("-{}", operand.text()), Vec::new(), node.span())
            }
            _ => Expr::new(Kind::Other, operator, vec![operand], node.span()),
        }
    }

    /// `left operator right`, where a leading `!` negates the relation that follows it.
    fn infix(&self, operator: &str, left: Expr, right: Expr, node: Node) -> Expr {
        let relation = Expr::new(
            Kind::Binary,
            operator.trim_start_matches('!'),
            vec![left, right],
            node.span(),
        );
        if operator.starts_with('!') { relation.wrapped(Kind::Not) } else { relation }
    }
}

/// The value of a string literal's body, given the backslash escapes that the languages share.
pub fn unescape(body: &str) -> String {
    let mut value = String::with_capacity(body.len());
    let mut chars = body.chars().filter(|&next| next != '\r');
    while let Some(next) = chars.next() {
        if next != '\\' {
            value.push(next);
            continue;
        }
        match chars.next() {
            Some('n') => value.push('\n'),
            Some('t') => value.push('\t'),
            Some('r') => value.push('\r'),
            Some('\n') => {}
            Some(quoted @ ('\\' | '\'' | '"' | '`')) => value.push(quoted),
            other => value.extend(['\\'].into_iter().chain(other)),
        }
    }
    value
}
