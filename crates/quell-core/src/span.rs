//! Places in a text, and changes to them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A range of bytes in a file's text.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// The empty span at `offset`, where text can be inserted.
    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn text(self, source: &str) -> &str {
        &source[self.range()]
    }

    /// Its text after `edits`, which lie inside it. See [`apply_edits`].
    pub fn edited<'a>(self, source: &str, edits: impl IntoIterator<Item = &'a Edit>) -> String {
        let mut edits: Vec<&Edit> = edits.into_iter().collect();
        edits.sort_by_key(|edit| edit.span);
        let mut edited = String::with_capacity(self.range().len());
        let mut copied = self.start;
        for edit in edits {
            edited.push_str(&source[copied..edit.span.start]);
            edited.push_str(&edit.text);
            copied = edit.span.end;
        }
        edited + &source[copied..self.end]
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn overlaps(self, other: Span) -> bool {
        self.start < other.end && other.start < self.end
    }
}

/// New text for a span.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::new(Span::at(offset), text)
    }
}

/// Applies edits that do not overlap. Insertions at one offset keep their order.
pub fn apply_edits<'a>(source: &str, edits: impl IntoIterator<Item = &'a Edit>) -> String {
    Span::new(0, source.len()).edited(source, edits)
}

/// What ends the lines of `text`.
pub fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Turns byte offsets into line numbers, which start at 1.
#[derive(Clone, Debug)]
pub struct LineIndex {
    starts: Vec<usize>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        Self {
            starts: std::iter::once(0)
                .chain(text.match_indices('\n').map(|(at, _)| at + 1))
                .collect(),
        }
    }

    pub fn line(&self, offset: usize) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    pub fn start_of(&self, line: u32) -> Option<usize> {
        self.starts.get((line as usize).checked_sub(1)?).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_apply_in_text_order_and_insertions_keep_theirs() {
        let edits = [Edit::new(Span::new(4, 5), "y"), Edit::insert(0, "("), Edit::insert(0, "[")];
        assert_eq!(apply_edits("a < b;", &edits), "([a < y;");
    }

    #[test]
    fn a_newline_belongs_to_the_line_it_ends() {
        let lines = LineIndex::new("a\nb\n");
        assert_eq!([0, 1, 2, 4].map(|offset| lines.line(offset)), [1, 1, 2, 3]);
    }
}
