//! Numbers for the places worth watching, and the text that watches them.

use std::cmp::Reverse;

use quell_core::source::{Atom, Block, Comparison, Condition, Flow, Test};
use quell_core::watch::{Hit, Mark, Point, WatchKind};
use quell_core::{Edit, FileText, Span, apply_edits};

use super::{Codebase, FunctionId, SourceFile};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    span: Span,
    kind: WatchKind,
    /// For a comparison, its right operand.
    right: Option<Span>,
}

impl Place {
    fn point(point: Point) -> Self {
        Self { span: point.span, kind: point.kind, right: None }
    }

    fn branch(atom: &Atom) -> Self {
        Self { span: atom.span, kind: WatchKind::Branch, right: None }
    }

    fn comparison(comparison: &Comparison) -> Self {
        Self {
            span: comparison.left.span,
            kind: WatchKind::Left,
            right: Some(comparison.right.span),
        }
    }
}

pub(super) struct FileMarks {
    first: Mark,
    /// Sorted, so that a place's mark is `first` plus its position.
    places: Vec<Place>,
}

impl FileMarks {
    pub(super) fn of_all(files: &[SourceFile]) -> Vec<Self> {
        let mut next = 0;
        let of_file = |file: &SourceFile| {
            let mut places = Vec::new();
            file.module
                .functions
                .iter()
                .for_each(|function| add_block(&function.body, &mut places));
            places.sort();
            places.dedup();
            let first = next;
            next += places.len() as Mark;
            Self { first, places }
        };
        files.iter().map(of_file).collect()
    }

    fn mark(&self, place: Place) -> Option<Mark> {
        self.places.binary_search(&place).ok().map(|position| self.first + position as Mark)
    }
}

fn add_block(block: &Block, places: &mut Vec<Place>) {
    places.extend(block.entry.map(Place::point));
    block.visit(&mut |flow| {
        places.extend(flow.blocks().into_iter().filter_map(|inner| inner.entry).map(Place::point));
        flow.condition().into_iter().for_each(|condition| add_condition(condition, places));
        if let Flow::Raise(raise) = flow {
            places.push(Place::point(raise.point));
        }
    });
}

fn add_condition(condition: &Condition, places: &mut Vec<Place>) {
    for (atom, _) in condition.atoms(true).into_iter().filter(|(atom, _)| atom.is_watchable) {
        places.push(Place::branch(atom));
        if let Test::Compare(comparisons) = &atom.test {
            places.extend(comparisons.iter().map(Place::comparison));
        }
    }
}

impl Codebase {
    pub(crate) fn point_mark(&self, file: usize, point: Point) -> Option<Mark> {
        self.marks[file].mark(Place::point(point))
    }

    pub(crate) fn branch_mark(&self, file: usize, atom: &Atom) -> Option<Mark> {
        self.marks[file].mark(Place::branch(atom))
    }

    pub(crate) fn comparison_mark(&self, file: usize, comparison: &Comparison) -> Option<Mark> {
        self.marks[file].mark(Place::comparison(comparison))
    }

    /// What is hit whenever the function runs.
    pub fn entry_hit(&self, id: FunctionId) -> Option<Hit> {
        Some(Hit::new(self.point_mark(id.file, self.function(id).body.entry?)?, true))
    }

    /// The file and span that a mark watches.
    pub fn place_of(&self, mark: Mark) -> Option<(usize, Span)> {
        let file = self.marks.partition_point(|marks| marks.first <= mark).checked_sub(1)?;
        let marks = &self.marks[file];
        Some((file, marks.places.get((mark - marks.first) as usize)?.span))
    }

    /// The marks of the comparisons inside a function.
    pub(crate) fn comparisons_in(&self, id: FunctionId) -> impl Iterator<Item = Mark> {
        let (marks, span) = (&self.marks[id.file], self.function(id).span);
        let inside = move |place: &Place| place.right.is_some() && span.contains(place.span);
        (marks.first..)
            .zip(&marks.places)
            .filter(move |(_, place)| inside(place))
            .map(|(mark, _)| mark)
    }

    /// The file with every place watched, or `None` when it has none.
    pub fn watched_text(&self, file: usize) -> Option<FileText> {
        let (marks, original) = (&self.marks[file], &self.files[file].text);
        let mut wraps: Vec<(Span, WatchKind, Mark)> = Vec::new();
        for (mark, place) in (marks.first..).zip(&marks.places) {
            wraps.push((place.span, place.kind, mark));
            wraps.extend(place.right.map(|span| (span, WatchKind::Right, mark)));
        }
        // Outermost first. An empty span stands before whatever starts there.
        wraps.sort_by_key(|&(span, kind, _)| {
            (span.start, span.end > span.start, Reverse(span.end), kind)
        });
        let mut edits = Vec::new();
        let mut open: Vec<Edit> = Vec::new();
        for (span, kind, mark) in wraps {
            while let Some(closing) = open.pop_if(|closing| closing.span.start <= span.start) {
                edits.push(closing);
            }
            let (before, after) = self.language.watch(kind, mark);
            edits.push(Edit::insert(span.start, before));
            open.push(Edit::insert(span.end, after));
        }
        edits.extend(open.into_iter().rev());
        (!edits.is_empty())
            .then(|| FileText::new(&original.path, apply_edits(&original.text, &edits)))
    }
}
