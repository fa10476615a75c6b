//! Docstrings in Google, NumPy and Sphinx style.

pub mod doctest;
mod sections;

use quell_core::source::{Docs, Function, ParamDoc, RaiseDoc, ReturnDoc};

use crate::lower::Types;
use crate::project::Project;
use crate::samples;
use crate::syntax::Node;
use crate::vocabulary::{is_among, is_identifier, tail};
use sections::{Entry, Section};

/// One line of a docstring.
#[derive(Clone, Copy)]
pub struct Line<'t> {
    pub number: u32,
    pub indent: usize,
    pub text: &'t str,
}

pub fn lines(text: &str, first_number: u32) -> Vec<Line<'_>> {
    let line = |(raw, number): (_, u32)| {
        let text = str::trim_start(raw);
        let indent = raw[..raw.len() - text.len()]
            .chars()
            .map(|space| if space == '\t' { 8 } else { 1 })
            .sum();
        Line { number, indent, text: text.trim_end() }
    };
    text.lines().zip(first_number..).map(line).collect()
}

/// The lines of a docstring as they are written.
pub fn docstring_lines(string: Node<'_>) -> Vec<Line<'_>> {
    let Some(content) = string.parts().find(|part| part.is("string_content")) else {
        return Vec::new();
    };
    let mut lines = lines(content.text(), content.line());
    let before = &string.source.text[..string.span().start];
    let margin = before.rsplit('\n').next().unwrap_or_default();
    if let Some(first) = lines.first_mut() {
        first.indent = margin.chars().map(|space| if space == '\t' { 8 } else { 1 }).sum();
    }
    lines
}

/// The docs of a function or class.
pub fn read<'p>(project: &'p Project<'p>, definition: Node<'p>) -> Docs {
    let Some(string) = definition.docstring() else { return Docs::default() };
    let lines = docstring_lines(string);
    let types = Types::new(project);
    let written = |text: &str| types.written(text, string.source);
    let (prose, entries) = sections::split(&lines);
    let mut docs = Docs {
        prose: prose.iter().map(|line| line.text).collect::<Vec<_>>().join(" "),
        line: prose.first().map_or(string.line(), |first| first.number),
        examples: samples::examples(project, string, &lines),
        ..Docs::default()
    };
    let returned =
        entries.iter().filter(|entry| entry.section == Section::Returns && !entry.text.is_empty());
    // Several entries describe the items of a tuple.
    let returns_one = returned.count() <= 1;
    for Entry { section, names, ty, text, line } in entries {
        let names = names.split([',', ' ', '|']).map(|name| {
            name.trim_matches(|letter: char| !letter.is_alphanumeric() && letter != '_')
        });
        match section {
            Section::Params => {
                for name in names.filter(|name| is_identifier(name)) {
                    match docs.params.iter_mut().find(|param| param.name == name) {
                        Some(param) if text.is_empty() => param.ty = written(ty),
                        Some(param) => (param.text, param.line) = (text.clone(), line),
                        None => docs.params.push(ParamDoc {
                            name: name.to_owned(),
                            ty: written(ty),
                            text: text.clone(),
                            line,
                        }),
                    }
                }
            }
            Section::Raises => {
                let errors = names
                    .map(|name| tail(name.rsplit('`').next().unwrap_or(name)))
                    .filter(|name| is_error_name(name));
                docs.raises.extend(errors.map(|error| RaiseDoc {
                    error: error.to_owned(),
                    text: text.clone(),
                    line,
                }));
            }
            Section::Returns if returns_one => {
                let returns =
                    docs.returns.get_or_insert(ReturnDoc { line, ..ReturnDoc::default() });
                if !ty.is_empty() {
                    returns.ty = written(ty);
                }
                returns.text.push_str(&text);
            }
            Section::Returns | Section::Other => {}
        }
    }
    docs
}

/// A capitalised word that does not merely open a sentence.
fn is_error_name(name: &str) -> bool {
    const OPENERS: &str = "An Any If In It No Not Nothing On Raised Raises Same See The This Various When Whatever Will";
    is_identifier(name)
        && name.starts_with(char::is_uppercase)
        && name.contains(char::is_lowercase)
        && !is_among!(name, OPENERS)
}

/// A class's docstring often describes its constructor.
pub fn add_class_docs(constructor: &mut Function, class: Docs) {
    let docs = &mut constructor.docs;
    if docs.params.is_empty() {
        docs.params = class.params;
        docs.params.retain(|documented| {
            constructor.params.iter().any(|param| param.name == documented.name)
        });
    }
    if docs.raises.is_empty() {
        docs.raises = class.raises;
    }
}
