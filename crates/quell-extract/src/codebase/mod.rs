//! The source files of one language, indexed.

mod callers;
mod classes;
mod marks;
mod samples;

use quell_core::runner::{ViolatedFile, Violation};
use quell_core::source::{Access, Function, Module, Type};
use quell_core::{FileText, Language, Span, Value};
use rustc_hash::FxHashMap;

pub(crate) use callers::Entry;
pub(crate) use classes::ClassId;
pub use samples::Samples;
pub(crate) use samples::called_name;

use crate::Breakage;
use classes::Hierarchy;
use marks::FileMarks;

pub struct SourceFile {
    pub text: FileText,
    pub module: Module,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId {
    pub file: usize,
    pub index: usize,
}

pub struct Codebase {
    pub language: &'static dyn Language,
    pub files: Vec<SourceFile>,
    marks: Vec<FileMarks>,
    hierarchy: Hierarchy,
    by_name: FxHashMap<String, Vec<FunctionId>>,
    by_mention: FxHashMap<String, Vec<FunctionId>>,
    by_return_type: FxHashMap<String, Vec<FunctionId>>,
    aliases: FxHashMap<String, Type>,
    stock: Vec<(&'static str, Value)>,
}

impl Codebase {
    pub fn new(language: &'static dyn Language, files: Vec<SourceFile>) -> Self {
        let mut by_name: FxHashMap<String, Vec<FunctionId>> = FxHashMap::default();
        let mut by_mention: FxHashMap<String, Vec<FunctionId>> = FxHashMap::default();
        let mut by_return_type: FxHashMap<String, Vec<FunctionId>> = FxHashMap::default();
        for (file, source) in files.iter().enumerate() {
            for (index, function) in source.module.functions.iter().enumerate() {
                let id = FunctionId { file, index };
                by_name.entry(public_name(function).to_owned()).or_default().push(id);
                for ty in function.returns.alternatives() {
                    if let Type::Named(symbol) = ty {
                        by_return_type.entry(symbol.name.clone()).or_default().push(id);
                    }
                }
                for name in &function.mentions {
                    by_mention.entry(name.clone()).or_default().push(id);
                }
            }
        }
        Self {
            language,
            marks: FileMarks::of_all(&files),
            hierarchy: Hierarchy::new(&files),
            aliases: files.iter().flat_map(|file| file.module.aliases.iter().cloned()).collect(),
            stock: language.stock_values(),
            by_name,
            by_mention,
            by_return_type,
            files,
        }
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.files[id.file].module.functions[id.index]
    }

    pub fn functions_of(&self, file: usize) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.files[file].module.functions.len()).map(move |index| FunctionId { file, index })
    }

    /// The functions that callers know by `name`; for a constructor, that is its class's.
    pub fn named(&self, name: &str) -> &[FunctionId] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn mentioning(&self, name: &str) -> &[FunctionId] {
        self.by_mention.get(name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn returning(&self, class: &str) -> &[FunctionId] {
        self.by_return_type.get(class).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn alias(&self, name: &str) -> Option<&Type> {
        self.aliases.get(name)
    }

    pub(crate) fn stock(&self) -> &[(&'static str, Value)] {
        &self.stock
    }

    /// The name that reports give a function: `charge`, `Cart.add`, or `Cart` for its constructor.
    pub fn display_name(&self, id: FunctionId) -> String {
        let function = self.function(id);
        match (&function.owner, &function.access) {
            (_, Access::Constructor | Access::Schema(_) | Access::ValueSchema(_)) | (None, _) => {
                public_name(function).to_owned()
            }
            (Some(owner), _) => format!("{}.{}", owner.name, function.name),
        }
    }

    /// The functions around `span`, outermost first.
    pub fn functions_around(&self, file: usize, span: Span) -> Vec<FunctionId> {
        let mut around: Vec<_> =
            self.functions_of(file).filter(|&id| self.function(id).span.contains(span)).collect();
        around.sort_by_key(|&id| std::cmp::Reverse(self.function(id).span.range().len()));
        around
    }

    /// The wrong code that results from all of `breakages`, whose edits must not overlap.
    pub fn violation<'a>(
        &self,
        breakages: impl IntoIterator<Item = &'a Breakage>,
        acts_at_load: bool,
    ) -> Violation {
        let mut edits = std::collections::BTreeMap::<usize, Vec<_>>::new();
        for breakage in breakages {
            edits.entry(breakage.file).or_default().extend(breakage.edits.iter().cloned());
        }
        let files: Vec<ViolatedFile> = edits
            .into_iter()
            .map(|(file, edits)| {
                let start = edits.iter().map(|edit| edit.span.start).min().unwrap_or_default();
                let end = edits.iter().map(|edit| edit.span.end).max().unwrap_or_default();
                let around = self
                    .functions_around(file, Span::new(start, end))
                    .into_iter()
                    .map(|id| self.function(id));
                // A constructor or schema made from fields spans its class, and has no body to patch.
                let function = around
                    .filter(|function| function.body.entry.is_some())
                    .map(|function| function.span)
                    .next();
                ViolatedFile { original: self.files[file].text.clone(), edits, function }
            })
            .collect();
        let acts_at_load = acts_at_load || files.iter().any(|file| file.function.is_none());
        Violation { files, acts_at_load }
    }
}

pub(crate) fn public_name(function: &Function) -> &str {
    match (&function.access, &function.owner) {
        (Access::Constructor, Some(owner))
        | (Access::Schema(owner) | Access::ValueSchema(owner), _) => &owner.name,
        _ => &function.name,
    }
}
