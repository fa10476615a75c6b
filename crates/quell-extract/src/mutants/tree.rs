//! Reading a syntax tree in the terms that every language shares.

use quell_core::mutation::{Construct, MutationSyntax};
use quell_core::syntax::{NodeExt, walk};
use quell_core::{Edit, Span, Value};
use tree_sitter::Node;

use super::words;
use crate::{Codebase, FunctionId};

/// Code that is quoted in a sentence is cut to this many characters.
const QUOTED_CHARS: usize = 60;

pub(super) struct Source<'a> {
    pub codebase: &'a Codebase,
    pub syntax: &'static MutationSyntax,
    file: usize,
    text: &'a str,
}

pub(super) struct Call<'a, 't> {
    pub name: &'a str,
    /// The object of a method call.
    pub receiver: Option<Node<'t>>,
    /// The text of that object, or of the class of a static call.
    pub owner: &'a str,
    pub arguments: Vec<Node<'t>>,
}

impl<'a> Source<'a> {
    pub fn new(codebase: &'a Codebase, file: usize) -> Self {
        let (syntax, text) = (codebase.language.mutation_syntax(), &codebase.files[file].text.text);
        Self { codebase, syntax, file, text }
    }

    pub fn kind(&self, node: Node) -> Construct {
        (self.syntax.construct)(node)
    }

    pub fn text(&self, node: Node) -> &'a str {
        node.text(self.text)
    }

    /// On one line, short, and in backticks.
    pub fn quote(&self, node: Node) -> String {
        let line = self.text(node).split_whitespace().collect::<Vec<_>>().join(" ");
        let line = line.trim_end_matches(';');
        let cut: String = line.chars().take(QUOTED_CHARS).collect();
        format!("`{cut}{}`", if cut.len() < line.len() { "…" } else { "" })
    }

    pub fn print(&self, value: &Value) -> String {
        self.codebase.language.print_value(value)
    }

    pub fn function_at(&self, span: Span) -> Option<FunctionId> {
        self.codebase.functions_around(self.file, span).pop()
    }

    /// Visits every function under `root` and the code inside it, in text order.
    pub fn visit_all<'t>(&self, root: Node<'t>, mut visit: impl FnMut(Node<'t>)) {
        let mut function_end = 0;
        walk(root, |node| {
            let kind = self.kind(node);
            if kind == Construct::Fixed || (node.has_error() && kind == Construct::Function) {
                return false;
            }
            if kind == Construct::Function {
                function_end = function_end.max(node.end_byte());
            }
            if node.start_byte() < function_end {
                visit(node);
            }
            kind != Construct::Text
        });
    }

    /// The same, less the wording of errors and logs, which tests are right not to pin.
    pub fn visit<'t>(&self, root: Node<'t>, mut visit: impl FnMut(Node<'t>)) {
        let mut quiet_end = 0;
        self.visit_all(root, |node| {
            if self.kind(node) == Construct::Throw || self.is_log(node) {
                quiet_end = quiet_end.max(node.end_byte());
            }
            if node.start_byte() >= quiet_end {
                visit(node);
            }
        });
    }

    /// The nodes of a function that are not in another function inside it.
    pub fn own_nodes<'t>(&self, function: Node<'t>) -> Vec<Node<'t>> {
        let mut nodes = Vec::new();
        walk(function, |node| {
            let is_own = node == function
                || !matches!(self.kind(node), Construct::Function | Construct::Fixed);
            nodes.extend(is_own.then_some(node));
            is_own
        });
        nodes
    }

    /// The nodes around `node` up to its function, which is the last.
    pub fn ancestors<'t>(&self, node: Node<'t>) -> Vec<Node<'t>> {
        let is_inside = |node: &Node| self.kind(*node) != Construct::Function;
        std::iter::successors(node.parent(), |it| it.parent().filter(|_| is_inside(it))).collect()
    }

    pub fn bare<'t>(&self, node: Node<'t>) -> Node<'t> {
        match node.parts().last() {
            Some(&inner) if self.kind(node) == Construct::Wrapper => self.bare(inner),
            _ => node,
        }
    }

    /// Without the parentheses that the statement needs.
    pub fn condition<'t>(&self, node: Node<'t>) -> Option<Node<'t>> {
        let condition = (self.syntax.condition)(node)?;
        let is_enclosed =
            self.kind(condition) == Construct::Wrapper && self.text(condition).starts_with('(');
        if is_enclosed { condition.parts().pop() } else { Some(condition) }
    }

    /// The statements that an `if` runs when its condition holds.
    pub fn consequence<'t>(&self, node: Node<'t>) -> Vec<Node<'t>> {
        match node.field("consequence").or(node.field("body")) {
            Some(block) if self.kind(block) == Construct::Block => block.parts(),
            only => only.into_iter().collect(),
        }
    }

    /// What a statement does: its expression if it is one, and else itself.
    pub fn action<'t>(&self, statement: Node<'t>) -> Node<'t> {
        match statement.parts().first() {
            Some(&inner) if self.kind(statement) == Construct::Statement => self.bare(inner),
            _ => statement,
        }
    }

    pub fn call<'t>(&self, node: Node<'t>) -> Option<Call<'a, 't>> {
        if self.kind(node) != Construct::Call {
            return None;
        }
        let callee = node.field("function").unwrap_or(node);
        let name = ["attribute", "property", "name"].iter().find_map(|field| callee.field(field));
        let receiver = callee.field("object");
        Some(Call {
            name: self.text(name.unwrap_or(callee)).trim_start_matches('\\'),
            receiver,
            owner: receiver.or(callee.field("scope")).map_or("", |owner| self.text(owner)),
            arguments: node.field("arguments").map(|list| list.parts()).unwrap_or_default(),
        })
    }

    /// The target and the value of an assignment or update.
    pub fn sides<'t>(&self, node: Node<'t>) -> Option<(Node<'t>, Option<Node<'t>>)> {
        matches!(self.kind(node), Construct::Assignment | Construct::Update).then_some(())?;
        let target = ["left", "name", "argument"].iter().find_map(|field| node.field(field))?;
        Some((target, node.field("right").or(node.field("value"))))
    }

    /// The values that a function gives to a variable, in text order.
    pub fn values_of<'t>(&self, name: &str, function: Node<'t>) -> Vec<Node<'t>> {
        let assignments = self
            .own_nodes(function)
            .into_iter()
            .filter(|it| self.kind(*it) == Construct::Assignment);
        let sides = assignments.filter_map(|node| self.sides(node));
        sides.filter(|(target, _)| self.text(*target) == name).filter_map(|it| it.1).collect()
    }

    /// The variable that a chain such as `a.b[0].c()` starts from.
    pub fn root(&self, node: Node) -> &'a str {
        let mut node = self.bare(node);
        while let (Construct::Member | Construct::Call, Some(inner)) =
            (self.kind(node), node.named_child(0))
        {
            node = self.bare(inner);
        }
        self.text(node)
    }

    pub fn removal(&self, statement: Node) -> Edit {
        // Where semicolons are left out, the one that opens the next line belongs to this statement.
        let owns_its_end = self
            .text(statement)
            .strip_suffix(';')
            .is_some_and(|it| !it.ends_with(char::is_whitespace));
        let has_siblings = statement
            .parent()
            .is_some_and(|block| self.kind(block) == Construct::Block && block.parts().len() > 1);
        Edit::new(
            statement.span(),
            if has_siblings && owns_its_end { "" } else { self.syntax.no_op },
        )
    }

    pub fn replacement(&self, node: Node, value: &Value) -> Edit {
        Edit::new(node.span(), self.print(value))
    }

    fn is_log(&self, node: Node) -> bool {
        self.call(self.action(node)).is_some_and(|call| words::is_log(call.owner, call.name))
    }
}
