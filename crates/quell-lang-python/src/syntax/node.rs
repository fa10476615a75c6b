//! Moving about a syntax tree.

use quell_core::Span;

use super::{Entry, FIELDS, KINDS, Source};

/// A node that knows its file, so that a name can be followed from one file to another.
#[derive(Clone, Copy)]
pub struct Node<'s> {
    pub source: &'s Source,
    pub index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.source, other.source)
    }
}

impl<'s> Node<'s> {
    fn entry(self) -> &'s Entry {
        &self.source.nodes[self.index as usize]
    }

    /// Keywords and punctuation have no kind, so that `await` or `lambda` always means the expression.
    pub fn kind(self) -> &'static str {
        let entry = self.entry();
        if entry.is_named { KINDS.get(usize::from(entry.kind)).unwrap_or(&"ERROR") } else { "" }
    }

    pub fn is(self, kind: &str) -> bool {
        self.kind() == kind
    }

    /// The field of its parent that it fills.
    pub fn role(self) -> &'static str {
        FIELDS[usize::from(self.entry().field)]
    }

    pub fn span(self) -> Span {
        Span::new(self.entry().start as usize, self.entry().end as usize)
    }

    pub fn text(self) -> &'s str {
        self.span().text(&self.source.text)
    }

    pub fn line(self) -> u32 {
        self.source.lines.line(self.span().start)
    }

    /// The white space before a node that starts its line.
    pub fn margin(self) -> Option<&'s str> {
        let before = &self.source.text[self.source.lines.start_of(self.line())?..self.span().start];
        before.trim().is_empty().then_some(before)
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.source.node(self.entry().parent))
    }

    /// Nearest first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// Keywords and punctuation too.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.steps(|child| child.entry().after)
    }

    pub fn parts(self) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(|child| child.entry().is_named)
    }

    pub fn first(self) -> Option<Self> {
        self.parts().next()
    }

    pub fn fields(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.role() == name)
    }

    pub fn field(self, name: &'static str) -> Option<Self> {
        self.fields(name).next()
    }

    /// Empty where the field is missing.
    pub fn field_text(self, name: &'static str) -> &'s str {
        self.field(name).map_or("", Self::text)
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.steps(|node| node.index + 1)
    }

    /// The descendants, less the insides of those that `is_closed` picks.
    pub fn descendants_outside(
        self,
        is_closed: impl Fn(Self) -> bool + Clone,
    ) -> impl Iterator<Item = Self> {
        self.steps(move |node| if is_closed(node) { node.entry().after } else { node.index + 1 })
    }

    fn steps(self, next: impl Fn(Self) -> u32 + Clone) -> impl Iterator<Item = Self> + Clone {
        let (mut index, after) = (self.index + 1, self.entry().after);
        std::iter::from_fn(move || {
            let node = (index < after).then(|| self.source.node(index))?;
            index = next(node);
            Some(node)
        })
    }
}
