//! The mutants that survived mutmut, Stryker or `quell verify`, placed in the code as it is now.

mod mutmut;
mod own;
mod stryker;

use std::collections::BTreeSet;

use quell_core::{Edit, LineIndex, Span};
use quell_extract::{Breakage, Codebase, FunctionId};
use serde::{Deserialize, Serialize};

pub(crate) use own::store;

use crate::{Notice, Project};

/// A mutant as a tool left it. Texts have `\n` line endings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Survivor {
    pub tool: String,
    pub file: String,
    /// The outermost function around it, as reports name it.
    pub function: String,
    /// Where it was, if the tool says.
    pub line: Option<u32>,
    /// The text of that function, or its end from the parameters on.
    before: String,
    after: String,
}

/// A survivor whose function has not changed.
pub(crate) struct Placed {
    pub function: FunctionId,
    pub breakage: Breakage,
    pub line: u32,
}

impl Project {
    /// What every tool has recorded about the files of a codebase.
    pub(crate) fn survivors(
        &self,
        codebase: &Codebase,
        notices: &mut Vec<Notice>,
    ) -> Vec<Survivor> {
        let language = codebase.language;
        let paths = codebase.files.iter().map(|file| &file.text.path);
        let packages: BTreeSet<String> =
            paths.map(|path| language.package_of(path, self.files())).collect();
        let mut survivors = own::load(self, notices);
        survivors.retain(|survivor| language.is_written_in(&survivor.file));
        for package in &packages {
            survivors.extend(mutmut::read(self, codebase, package, notices));
            survivors.extend(stryker::read(self, language, package, notices));
        }
        survivors
    }
}

impl Survivor {
    /// `None` when it is stale.
    pub(crate) fn place(&self, codebase: &Codebase) -> Option<Placed> {
        let file = codebase.files.iter().position(|file| file.text.path == self.file)?;
        let text = &*codebase.files[file].text.text;
        let in_function = |id: FunctionId| {
            let span = codebase.function(id).span;
            let code = span.text(text).trim_end();
            let newline = quell_core::newline_of(code);
            let (before, after) =
                (self.before.replace('\n', newline), self.after.replace('\n', newline));
            let start = span.start + code.strip_suffix(&before)?.len();
            let Edit { span, text } = difference(&before, &after);
            Some(Edit::new(Span::new(start + span.start, start + span.end), text))
        };
        let namesakes =
            codebase.functions_of(file).filter(|&id| codebase.display_name(id) == self.function);
        let lines = LineIndex::new(text);
        let distance =
            |edit: &Edit| self.line.map(|line| line.abs_diff(lines.line(edit.span.start)));
        let edit = namesakes.filter_map(in_function).min_by_key(distance)?;
        let function = codebase.functions_around(file, edit.span).pop()?;
        let triggers = codebase.entry_hit(function).into_iter().collect();
        let line = lines.line(edit.span.start);
        let breakage = Breakage {
            file,
            edits: vec![edit],
            summary: self.change(),
            triggers,
            if_it_hangs: None,
        };
        Some(Placed { function, breakage, line })
    }

    /// Such as "`weight > 10` becomes `weight >= 10`".
    pub(crate) fn change(&self) -> String {
        let Edit { span, text } = difference(&self.before, &self.after);
        let start = self.before[..span.start].rfind('\n').map_or(0, |at| at + 1);
        let end = self.before[span.end..].find('\n').map_or(self.before.len(), |at| span.end + at);
        let new = [&self.before[start..span.start], &text, &self.before[span.end..end]].concat();
        match (shortened(&self.before[start..end]), shortened(&new)) {
            (old, new) if new.is_empty() => format!("`{old}` is removed"),
            (old, new) => format!("`{old}` becomes `{new}`"),
        }
    }
}

fn shortened(code: &str) -> String {
    const MOST_CHARS: usize = 80;
    let line = code.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = line.trim_end_matches([' ', '{', ':', ';']);
    let cut: String = line.chars().take(MOST_CHARS).collect();
    if cut.len() < line.len() { cut + "…" } else { cut }
}

/// The one edit that turns `before` into `after`.
fn difference(before: &str, after: &str) -> Edit {
    fn shared(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
        one.zip(other).take_while(|(one, other)| one == other).map(|(one, _)| one.len_utf8()).sum()
    }
    let start = shared(before.chars(), after.chars());
    let end = shared(before[start..].chars().rev(), after[start..].chars().rev());
    Edit::new(Span::new(start, before.len() - end), &after[start..after.len() - end])
}

/// The survivor that `edits` make of a file, unless they lie outside every function.
fn of_edits(tool: &str, codebase: &Codebase, file: usize, edits: &[Edit]) -> Option<Survivor> {
    let source = &codebase.files[file].text;
    let extent = quell_extract::extent(edits);
    let id = *codebase.functions_around(file, extent).first()?;
    let span = codebase.function(id).span;
    let (before, after) = (span.text(&source.text), span.edited(&source.text, edits));
    Some(Survivor {
        tool: tool.to_owned(),
        file: source.path.clone(),
        function: codebase.display_name(id),
        line: Some(1 + source.text[..extent.start].matches('\n').count() as u32),
        before: before.trim_end().replace("\r\n", "\n"),
        after: after.trim_end().replace("\r\n", "\n"),
    })
}
