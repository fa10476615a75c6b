//! What a change did to the code under test, as far as its words show.

use quell_core::test_model::{Expr, Kind, file_name_of, module_name};
use rustc_hash::FxHashSet;

use crate::versions::Versions;

/// The words that come before a name where it is defined.
const DEFINERS: [&str; 10] =
    ["def", "class", "function", "const", "let", "var", "interface", "trait", "enum", "async"];

/// The endings of code that tests reach, though Quell does not read it.
const OTHER_CODE: [&str; 7] = [".vue", ".svelte", ".astro", ".pyx", ".rs", ".c", ".cpp"];

#[derive(Default)]
pub(crate) struct Source {
    /// The functions, classes and modules that the change removed.
    removed: FxHashSet<String>,
    /// The words that the changed files no longer have at all.
    lost_words: FxHashSet<String>,
    /// The words on the lines that it added.
    fresh_words: FxHashSet<String>,
    /// The names of the files that it deleted, without their endings.
    deleted_files: Vec<String>,
}

impl Source {
    pub fn read(versions: &Versions) -> Self {
        let is_source = |path: &&&str| {
            let is_code = versions.readers.iter().any(|reader| reader.is_written_in(path))
                || OTHER_CODE.iter().any(|ending| path.ends_with(ending));
            is_code && versions.test_reader(path).is_none()
        };
        let edits: Vec<_> = versions
            .touched
            .iter()
            .filter(is_source)
            .filter_map(|path| Some((*path, versions.edit(path)?)))
            .collect();
        let (mut source, mut remaining) = (Self::default(), FxHashSet::default());
        let (mut old_words, mut new_words, mut old_lines) =
            (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
        for (path, (old, new)) in &edits {
            let stem = file_name_of(path).split('.').next().unwrap_or_default();
            let (old_text, new_text) =
                (old.as_deref().unwrap_or_default(), new.as_deref().unwrap_or_default());
            source.removed.extend(old_text.lines().flat_map(defined_names).map(str::to_owned));
            remaining
                .extend(new_text.lines().flat_map(kept_names).chain(new.is_some().then_some(stem)));
            source.deleted_files.extend(new.is_none().then(|| stem.to_owned()));
            old_words.extend(words(old_text));
            new_words.extend(words(new_text));
            old_lines.extend(old_text.lines().map(str::trim));
        }
        let new_lines =
            edits.iter().flat_map(|(_, (_, new))| new.iter().flat_map(|text| text.lines()));
        source.fresh_words = new_lines
            .filter(|line| !old_lines.contains(line.trim()))
            .flat_map(words)
            .map(str::to_owned)
            .collect();
        source.lost_words =
            old_words.difference(&new_words).map(|word| word.to_lowercase()).collect();
        source.deleted_files.retain(|stem| {
            !remaining.contains(stem.as_str()) && !matches!(stem.as_str(), "index" | "__init__")
        });
        source.removed.extend(source.deleted_files.iter().cloned());
        source.removed.retain(|name| !remaining.contains(name.as_str()));
        source
    }

    /// Whether the change wrote this name into the source.
    pub fn has_written(&self, name: &str) -> bool {
        self.fresh_words.contains(name)
    }

    /// An option, member or one-word string in `expr` that the changed source had and has no more.
    pub fn lost_word_in<'e>(&self, expr: &'e Expr) -> Option<&'e str> {
        let mut found = None;
        expr.walk(&mut |part| {
            let is_word =
                matches!(part.kind(), Kind::Member | Kind::Named | Kind::Text | Kind::Import)
                    && part.text().len() > 4;
            found = found.or((is_word && self.lost_words.contains(&part.text().to_lowercase()))
                .then(|| part.text()));
        });
        found
    }

    pub fn removed(&self, name: &str) -> bool {
        self.removed.contains(name)
    }

    /// The removed functions, properties, classes and modules that `expr` uses. A plain field is not one.
    pub fn removed_in<'e>(&self, expr: &'e Expr) -> Vec<&'e str> {
        let mut names = Vec::new();
        expr.walk(&mut |part| match part.kind() {
            Kind::Call | Kind::New | Kind::Member => names.push(part.name()),
            Kind::Import => names.extend([part.name(), module_name(part.parts()[0].text())]),
            _ => {}
        });
        names.retain(|name| self.removed(name));
        names
    }

    /// A deleted source file that the test file at `path` is named after.
    pub fn deleted_namesake(&self, path: &str) -> Option<&str> {
        let squash = |name: &str| name.to_lowercase().replace(['_', '-'], "");
        let subject = squash(file_name_of(path).split('.').next()?);
        let subject = subject.trim_start_matches("test").trim_end_matches("test");
        self.deleted_files
            .iter()
            .map(String::as_str)
            .find(|stem| subject.len() > 2 && squash(stem).contains(subject))
    }
}

pub(crate) fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|next: char| !next.is_alphanumeric() && next != '_').filter(|word| !word.is_empty())
}

fn defined_names(line: &str) -> impl Iterator<Item = &str> {
    let code = line.trim();
    let code = if code.starts_with(['#', '*', '/']) { "" } else { code };
    let after_definer = words(code)
        .zip(words(code).skip(1))
        .filter(|(before, _)| DEFINERS.contains(before))
        .map(|(_, name)| name);
    // A JavaScript method, or a function kept in a property.
    let is_method = code.ends_with('{') && !code.starts_with(['}', ')']) && code.contains('(');
    let method = code
        .split(['(', ':', '='])
        .next()
        .filter(|_| is_method)
        .and_then(|head| words(head).last());
    // A variable counts only at the top level, where tests can import it.
    let is_local = line.starts_with([' ', '\t'])
        && ["const ", "let ", "var "].iter().any(|word| code.starts_with(word));
    after_definer.chain(method).filter(move |_| !is_local)
}

/// The names that a line defines, or still offers by importing or assigning them.
fn kept_names(line: &str) -> impl Iterator<Item = &str> {
    let offers = ["from ", "import ", "export ", "module.exports", "exports."]
        .iter()
        .any(|start| line.starts_with(start));
    let assigned = line.split_once(" = ").map(|(name, _)| name).filter(|name| !name.contains(' '));
    defined_names(line).chain(words(line).filter(move |_| offers)).chain(assigned)
}
