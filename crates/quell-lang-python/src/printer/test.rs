//! One test: its name, signature and comments around its statements.

use heck::ToSnakeCase;
use quell_core::plan::{Expectation, TestPlan};
use quell_core::{Symbol, Value};

use super::body::Body;
use super::expression::Spelling;
use super::imports::import_lines;
use super::literal::{escape, is_visible};
use super::names::Names;
use super::style::Style;

const MAX_NAME_LENGTH: usize = 76;

/// Such as `test_cart_add_rejects_minus_1`.
pub fn test_name(plan: &TestPlan) -> String {
    let subject = plan.subject.trim_end_matches(".__init__").trim_end_matches(".__new__");
    // A long subject gives up its first words, so that the behaviour is not cut short.
    let subject = subject.to_snake_case();
    let room = MAX_NAME_LENGTH.saturating_sub(format!("test__{}", plan.behaviour).len());
    let mut subject = subject.as_str();
    while let Some((_, rest)) =
        subject.split_once('_').filter(|(_, rest)| subject.len() > room && rest.contains('_'))
    {
        subject = rest;
    }
    let letters: Vec<char> = format!("{subject} {}", plan.behaviour).chars().collect();
    let is_digit = |at: usize| letters.get(at).is_some_and(char::is_ascii_digit);
    let mut words = String::new();
    for (at, letter) in letters.iter().enumerate() {
        match letter {
            '-' if is_digit(at + 1) && !words.ends_with(char::is_alphanumeric) => {
                words.push_str(" minus ")
            }
            '\'' => {}
            _ => words.push(if letter.is_ascii_alphanumeric() { *letter } else { ' ' }),
        }
    }
    let mut name = format!("test_{}", words.to_snake_case());
    while let Some(cut) = name.rfind('_').filter(|cut| name.len() > MAX_NAME_LENGTH && *cut > 4) {
        name.truncate(cut);
    }
    name
}

pub struct TestPrinter<'s, 'p> {
    pub style: &'s Style,
    pub names: Names<'p>,
}

impl<'p> TestPrinter<'_, 'p> {
    /// A method has `level` 1.
    pub fn test(&mut self, name: &str, plan: &TestPlan, level: usize) -> Vec<String> {
        self.names.fixtures.clear();
        self.names.locals.clear();
        let statements = Body::print(&mut self.names, plan, level > 0);
        let mut lines = self.heading(name, plan, level);
        for (depth, code) in statements {
            if code.is_empty() {
                lines.push(code);
            } else {
                self.style.lay_out(level + 1 + depth, &code, &mut lines);
            }
        }
        lines
    }

    /// A skipped test. What it shows of the project is in comments, spelled by `aside`.
    pub fn scaffold(&mut self, name: &str, plan: &TestPlan, mut aside: Names<'p>) -> Vec<String> {
        let Expectation::Todo(reason) = &plan.expectation else { return Vec::new() };
        self.names.fixtures.clear();
        let mut lines = Vec::new();
        let [mark, fail] =
            ["mark", "fail"].map(|name| self.names.symbol(&Symbol::new("pytest", name)));
        self.style.lay_out(
            0,
            &format!("@{mark}.skip(reason={})", self.style.quoting.string(reason)),
            &mut lines,
        );
        lines.extend(self.heading(name, plan, 0));
        if plan.script.act != Value::Null {
            let statements = Body::print(&mut aside, plan, false);
            let mut shown = import_lines(&aside.imports, self.style);
            statements
                .iter()
                .for_each(|(depth, code)| self.style.lay_out(*depth, code, &mut shown));
            lines.push(format!("{}#", self.style.indent));
            lines.extend(shown.iter().map(|code| self.comment(1, &code.replace('\t', "    "))));
        }
        lines.push(format!(
            "{}{fail}({})",
            self.style.indent,
            self.style.quoting.string("This test is not written yet.")
        ));
        lines
    }

    fn heading(&mut self, name: &str, plan: &TestPlan, level: usize) -> Vec<String> {
        let mut parameters: Vec<String> = self.names.fixtures.iter().cloned().collect();
        if level > 0 {
            parameters.insert(0, "self".to_owned());
        }
        if let Some(folder) =
            parameters.iter_mut().find(|name| *name == "tmp_path" && self.style.is_annotated)
        {
            *folder = format!("tmp_path: {}", self.names.symbol(&Symbol::new("pathlib", "Path")));
        }
        let returns = if self.style.is_annotated { " -> None" } else { "" };
        let mut lines = Vec::new();
        self.style.lay_out(
            level,
            &format!("def {name}({}){returns}:", parameters.join(", ")),
            &mut lines,
        );
        for note in plan.notes.iter().flat_map(|note| note.lines()) {
            let mut rest = note;
            while let Some((cut, _)) = rest
                .match_indices(' ')
                .take_while(|(cut, _)| self.style.fits(level + 1, &format!("# {}", &rest[..*cut])))
                .last()
                .filter(|(cut, _)| *cut > 0 && !self.style.fits(level + 1, &format!("# {rest}")))
            {
                lines.push(self.comment(level + 1, &rest[..cut]));
                rest = &rest[cut + 1..];
            }
            lines.push(self.comment(level + 1, rest));
        }
        lines
    }

    fn comment(&self, level: usize, text: &str) -> String {
        let mut line = format!("{}# ", self.style.indent.repeat(level));
        for letter in text.chars() {
            if is_visible(letter) && (letter.is_ascii() || !self.style.quoting.is_ascii) {
                line.push(letter);
            } else {
                escape(letter, &mut line);
            }
        }
        line.trim_end().to_owned()
    }
}
