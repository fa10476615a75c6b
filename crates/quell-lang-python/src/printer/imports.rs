//! Merging new imports into the top of a file, in the order that isort keeps.

use std::collections::BTreeSet;

use quell_core::Edit;

use super::style::Style;
use crate::project::Project;
use crate::syntax::{Node, Source};
use crate::vocabulary::{head, is_standard_module};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Future,
    Standard,
    Library,
    Project,
    Relative,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    group: Group,
    is_from: bool,
    pub module: String,
    pub name: Option<String>,
    alias: Option<String>,
}

impl Import {
    pub fn new(project: &Project, module: &str, name: Option<&str>, alias: Option<String>) -> Self {
        let group = match head(module) {
            "" => Group::Relative,
            "__future__" => Group::Future,
            package if is_standard_module(package) => Group::Standard,
            package if project.has_module(package) => Group::Project,
            _ => Group::Library,
        };
        Self {
            group,
            is_from: name.is_some(),
            module: module.to_owned(),
            name: name.map(str::to_owned),
            alias,
        }
    }

    pub fn bound(&self) -> &str {
        self.alias.as_ref().or(self.name.as_ref()).unwrap_or(&self.module)
    }

    fn place(&self) -> (Group, bool, &str) {
        (self.group, self.is_from, &self.module)
    }
}

/// Constants, then classes, then functions.
fn name_order(name: &str) -> (bool, bool, String) {
    (
        name.contains(char::is_lowercase) || name.len() == 1,
        !name.trim_start_matches('_').starts_with(char::is_uppercase),
        name.to_lowercase(),
    )
}

/// The imports that share a statement, each statement in its order.
fn statements(imports: &BTreeSet<Import>) -> Vec<Vec<&Import>> {
    let mut sorted: Vec<&Import> = imports.iter().collect();
    sorted
        .sort_by_key(|import| (import.place(), import.alias.is_some(), name_order(import.bound())));
    sorted
        .chunk_by(|one, next| one.place() == next.place() && next.alias.is_none())
        .map(<[_]>::to_vec)
        .collect()
}

fn statement_lines(imports: &[&Import], style: &Style) -> Vec<String> {
    let Import { module, name, alias, .. } = imports[0];
    let Some(name) = name else { return vec![format!("import {module}")] };
    let names = match alias {
        Some(alias) => format!("{name} as {alias}"),
        None => imports.iter().map(|import| import.bound()).collect::<Vec<_>>().join(", "),
    };
    let line = format!("from {module} import {names}");
    if style.fits(0, &line) {
        return vec![line];
    }
    let listed = names.split(", ").map(|name| format!("{}{name},", style.indent));
    [format!("from {module} import (")].into_iter().chain(listed).chain([")".to_owned()]).collect()
}

pub fn import_lines(imports: &BTreeSet<Import>, style: &Style) -> Vec<String> {
    statements(imports).iter().flat_map(|statement| statement_lines(statement, style)).collect()
}

/// Where the line that `node` ends on ends, before its line break.
pub fn line_end(node: Node) -> usize {
    let rest = &node.source.text[node.span().end..];
    node.span().end + rest.find(['\r', '\n']).unwrap_or(rest.len())
}

pub fn import_edits(
    project: &Project,
    file: &Source,
    imports: &BTreeSet<Import>,
    style: &Style,
) -> Vec<Edit> {
    let leading =
        file.root().parts().take_while(|statement| !statement.undecorated().is_definition());
    let existing: Vec<(Import, Node)> = leading
        .filter_map(|statement| Some((read_import(project, statement)?, statement)))
        .collect();
    // Code between the imports may be what makes the later ones work.
    let last_code = file
        .root()
        .parts()
        .filter(|statement| {
            statement.text().contains("sys.path") && !statement.undecorated().is_definition()
        })
        .last();
    let mut edits = Vec::new();
    let mut previous: Option<(usize, Group)> = None;
    for statement in statements(imports) {
        let first = statement[0];
        let same = existing
            .iter()
            .find(|(import, _)| import.place() == first.place() && first.alias.is_none());
        if let Some(merged) = same.and_then(|(_, node)| merge(*node, &statement, style)) {
            edits.extend(merged);
            continue;
        }
        let text = statement_lines(&statement, style).join(style.newline);
        let before = existing
            .iter()
            .rfind(|(import, _)| import.place() <= first.place())
            .map(|(import, node)| (line_end(*node), import.group));
        let setup = last_code
            .filter(|_| first.group == Group::Project)
            .map(|code| (line_end(code), Group::Future));
        let newline = style.newline;
        let next = existing.iter().find(|(import, _)| import.place() > first.place());
        let joins_next = next.filter(|(import, _)| {
            import.group == first.group
                && setup.is_none()
                && before.is_none_or(|(_, group)| group != first.group)
        });
        match (joins_next, before.max(setup)) {
            (Some((_, node)), _) => {
                edits.push(Edit::insert(node.span().start, format!("{text}{newline}")))
            }
            (None, Some((end, group))) => {
                let group = previous.filter(|(at, _)| *at == end).map_or(group, |(_, group)| group);
                edits.push(Edit::insert(
                    end,
                    newline.repeat(1 + usize::from(group != first.group)) + &text,
                ));
                previous = Some((end, first.group));
            }
            (None, None) => {
                let start = next.map_or_else(|| first_code(file), |(_, node)| node.span().start);
                if previous == Some((start, first.group)) {
                    edits.last_mut().into_iter().for_each(|edit: &mut Edit| {
                        edit.text.truncate(edit.text.len() - newline.len())
                    });
                }
                edits.push(Edit::insert(start, format!("{text}{newline}{newline}")));
                previous = Some((start, first.group));
            }
        }
    }
    edits
}

/// Where the first statement after the docstring starts, or the end of a file without one.
pub fn first_code(file: &Source) -> usize {
    let root = file.root();
    root.parts()
        .nth(usize::from(root.docstring().is_some()))
        .map_or(file.text.len(), start_with_comments)
}

/// Where a statement starts, with the comments directly above it, but never above a file's first two lines.
pub fn start_with_comments(statement: Node) -> usize {
    let source = statement.source;
    let starts = (3..statement.line()).rev().filter_map(|line| source.lines.start_of(line));
    starts
        .take_while(|start| source.comments.iter().any(|comment| comment.start == *start))
        .last()
        .unwrap_or(statement.span().start)
}

fn read_import(project: &Project, statement: Node) -> Option<Import> {
    match statement.kind() {
        "future_import_statement" => Some(Import::new(project, "__future__", Some(""), None)),
        "import_from_statement" => {
            Some(Import::new(project, statement.field_text("module_name"), Some(""), None))
        }
        "import_statement" => {
            Some(Import::new(project, statement.name().split(' ').next()?, None, None))
        }
        _ => None,
    }
}

/// Adds names to a `from` import, where its layout has room for them.
fn merge(statement: Node, imports: &[&Import], style: &Style) -> Option<Vec<Edit>> {
    let present: Vec<Node> = statement.fields("name").filter(|_| imports[0].is_from).collect();
    let last = *present.last()?;
    let own_lines = present.iter().all(|name| name.margin().is_some())
        && statement.source.text[last.span().end..].starts_with(',');
    let added: String = imports.iter().map(|import| format!(", {}", import.bound())).collect();
    let lines = statement.text().lines();
    if !own_lines && !lines.into_iter().all(|line| style.fits(0, &format!("{line}{added}"))) {
        return None;
    }
    let gap = last
        .margin()
        .filter(|_| own_lines)
        .map_or_else(|| " ".to_owned(), |margin| format!("{}{margin}", style.newline));
    let edit = |import: &&Import| {
        let name = import.bound();
        match present.iter().find(|other| name_order(other.text()) > name_order(name)) {
            Some(next) => Edit::insert(next.span().start, format!("{name},{gap}")),
            None if own_lines
                && last.line() < statement.source.lines.line(statement.span().end) =>
            {
                Edit::insert(line_end(last), format!("{gap}{name},"))
            }
            None => Edit::insert(last.span().end, format!(",{gap}{name}")),
        }
    };
    Some(imports.iter().map(edit).collect())
}
