//! The habits of a test file, or of the project when the file is new.

use std::sync::LazyLock;

use quell_core::paths::{ancestors, join, split};
use regex::Regex;

use super::literal::Quoting;
use crate::project::Project;
use crate::syntax::{Node, Source};

const DEFAULT_WIDTH: usize = 88;

static WIDTH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?:max-)?line[-_]length *= *([0-9]+)").expect("a valid pattern")
});

pub struct Style {
    pub newline: &'static str,
    pub indent: String,
    pub width: usize,
    pub quoting: Quoting,
    /// Tests are declared with `-> None`.
    pub is_annotated: bool,
    /// Tests are methods of `unittest.TestCase`.
    pub is_unittest: bool,
}

impl Style {
    /// `model` shows the habits that `file` is too empty to show.
    pub fn of<'p>(project: &'p Project<'p>, file: &'p Source, model: Option<&'p Source>) -> Self {
        let sample = model
            .filter(|_| !file.root().descendants().any(|node| node.is("block")))
            .unwrap_or(file);
        let nodes = || sample.root().descendants();
        let quotes = |quote: char| {
            nodes()
                .filter(|node| {
                    node.is("string_end")
                        && node.text().len() == 1
                        && node.text().starts_with(quote)
                })
                .count()
        };
        let tests = || {
            nodes().filter(|node| node.is("function_definition") && node.name().starts_with("test"))
        };
        let mostly = |holds: &dyn Fn(Node<'p>) -> bool| {
            2 * tests().filter(|test| holds(*test)).count() > tests().count()
        };
        let is_case = |class: Node<'p>| {
            project.outside_bases(class).iter().any(|base| base.name.ends_with("TestCase"))
        };
        let declares_encoding = file.text.lines().take(2).any(|line| {
            line.starts_with('#') && line.contains("coding") && !line.to_lowercase().contains("utf")
        });
        Self {
            newline: quell_core::newline_of(&file.text),
            indent: indent(sample).unwrap_or("    ").to_owned(),
            width: width(project, &file.path).unwrap_or(DEFAULT_WIDTH),
            quoting: Quoting {
                quote: if quotes('\'') > quotes('"') { '\'' } else { '"' },
                is_ascii: declares_encoding,
            },
            is_annotated: mostly(&|test| test.field("return_type").is_some()),
            is_unittest: mostly(&|test| test.enclosing().is_some_and(is_case)),
        }
    }
}

fn indent(source: &Source) -> Option<&str> {
    let bodies =
        source.root().parts().filter_map(|statement| statement.undecorated().statements().next());
    bodies.filter_map(Node::margin).find(|margin| !margin.is_empty())
}

fn width(project: &Project, path: &str) -> Option<usize> {
    let names = ["pyproject.toml", "ruff.toml", ".ruff.toml", "setup.cfg", ".flake8", "tox.ini"];
    let mut settings = ancestors(split(path).0)
        .flat_map(|folder| names.map(|name| join(folder, name)))
        .filter(|path| project.files.contains(path));
    let width: usize =
        settings.find_map(|path| WIDTH.captures(&project.files.read(&path)?)?[1].parse().ok())?;
    Some(width.clamp(72, 120))
}
