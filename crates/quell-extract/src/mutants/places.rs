//! A mark for every statement, so that only the tests that reach a mutant are run against it.

use quell_core::syntax::NodeExt;
use quell_core::watch::{Hit, Mark};
use quell_core::{Edit, FileText, Span, apply_edits};

use super::tree::Source;
use crate::Codebase;

/// The watched statements of a codebase. Their marks are apart from the codebase's own.
pub struct Places {
    /// For each file, its first mark and its spans, each before those inside it.
    files: Vec<(Mark, Vec<Span>)>,
    /// The files that have any, with every place watched.
    pub watched: Vec<FileText>,
}

impl Places {
    /// Watches the files that `is_wanted`.
    pub fn new(codebase: &Codebase, is_wanted: impl Fn(&str) -> bool) -> Self {
        let syntax = codebase.language.mutation_syntax();
        let mut places = Self { files: Vec::new(), watched: Vec::new() };
        let mut first: Mark = 0;
        for (file, source) in codebase.files.iter().enumerate() {
            let FileText { path, text } = &source.text;
            let (mut spans, mut edits, mut open) = (Vec::new(), Vec::new(), Vec::<Edit>::new());
            if is_wanted(path)
                && let Ok(tree) = (syntax.parse)(path, text)
            {
                Source::new(codebase, file).visit_all(tree.root_node(), |node| {
                    let Some((before, after)) = (syntax.watch)(node, first + spans.len() as Mark)
                    else {
                        return;
                    };
                    let span = node.span();
                    while let Some(closing) = open.pop_if(|it| it.span.start <= span.start) {
                        edits.push(closing);
                    }
                    edits.push(Edit::insert(span.start, before));
                    open.push(Edit::insert(span.end, after));
                    spans.push(span);
                });
            }
            edits.extend(open.into_iter().rev());
            if !edits.is_empty() {
                places.watched.push(FileText::new(path, apply_edits(text, &edits)));
            }
            let count = spans.len() as Mark;
            places.files.push((first, spans));
            first += count;
        }
        places
    }

    fn of(&self, file: usize) -> impl DoubleEndedIterator<Item = (Hit, Span)> {
        let (first, spans) = &self.files[file];
        spans.iter().enumerate().map(move |(at, &span)| (Hit::new(first + at as Mark, true), span))
    }

    pub fn inside(&self, file: usize, span: Span) -> impl Iterator<Item = Hit> {
        self.of(file).filter(move |(_, place)| span.contains(*place)).map(|(hit, _)| hit)
    }

    /// The innermost place around each edit, unless some edit has none.
    pub(super) fn around(&self, file: usize, edits: &[Edit]) -> Option<Vec<Hit>> {
        let around = |edit: &Edit| self.of(file).rfind(|(_, place)| place.contains(edit.span));
        edits.iter().map(|edit| Some(around(edit)?.0)).collect()
    }
}
