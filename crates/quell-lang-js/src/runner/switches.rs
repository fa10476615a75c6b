//! Many violations of a file in one text, each behind a switch.
//!
//! Transforming a file costs far more than running a test. With every violation in one text it is
//! transformed once, and a trial only turns its switch on.

use std::collections::HashMap;

use quell_core::runner::{ViolatedFile, Violation};
use quell_core::source::Flow;
use quell_core::syntax::{NodeExt, error_spans};
use quell_core::{Edit, FileText, MemoryFiles, Span, apply_edits};
use tree_sitter::Node;

use crate::{lower, syntax};

/// Past this many switches a file starts afresh, so that its text stays small.
const MAX_SWITCHES: usize = 600;

#[derive(Default)]
pub struct Switchboard {
    boards: HashMap<String, Board>,
    next_number: u32,
}

struct Board {
    original: FileText,
    switches: Vec<Switch>,
    /// With every switch in it.
    text: FileText,
}

struct Switch {
    number: u32,
    edits: Vec<Edit>,
    /// `None` where the edits cannot stand beside the original.
    site: Option<Site>,
}

/// The code that is there twice, wrong and right.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Site {
    span: Span,
    form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    /// What lies between the braces of a function.
    Body,
    Statement,
    Expression,
}

impl Switchboard {
    /// Each violation as the worker takes it: a text that reports being loaded, and one edit that
    /// changes nothing and holds the number of the switch.
    pub fn switch(&mut self, violations: &[&Violation]) -> Vec<Violation> {
        let mut by_path: HashMap<&str, Vec<&ViolatedFile>> = HashMap::new();
        for file in violations.iter().flat_map(|violation| &violation.files) {
            by_path.entry(&file.original.path).or_default().push(file);
        }
        by_path.values().for_each(|files| self.prepare(files));
        let switched = |violation: &&Violation| Violation {
            files: violation
                .files
                .iter()
                .map(|file| self.boards[&file.original.path].serve(file))
                .collect(),
            acts_at_load: violation.acts_at_load,
        };
        violations.iter().map(switched).collect()
    }

    fn prepare(&mut self, files: &[&ViolatedFile]) {
        let original = &files[0].original;
        let known = self.boards.remove(&original.path);
        let known = known
            .filter(|board| board.original == *original && board.switches.len() < MAX_SWITCHES);
        // Nearly every guard is removed sooner or later, so those switches are put in from the start.
        let expected = if known.is_none() { removals(original) } else { Vec::new() };
        let mut board = known.unwrap_or_else(|| Board {
            original: original.clone(),
            switches: Vec::new(),
            text: original.clone(),
        });
        let old_count = board.switches.len();
        for edits in expected.into_iter().chain(files.iter().map(|file| file.edits.clone())) {
            if board.switches.iter().all(|switch| switch.edits != edits) {
                self.next_number += 1;
                board.switches.push(Switch { number: self.next_number, edits, site: None });
            }
        }
        if board.switches.len() > old_count {
            board.place(old_count);
        }
        self.boards.insert(original.path.clone(), board);
    }
}

impl Board {
    /// Finds sites for the switches from `first` on. One that would break the syntax for all gets none.
    fn place(&mut self, first: usize) {
        let FileText { path, text } = self.original.clone();
        let Ok(tree) = syntax::parse(&path, &text) else { return };
        let error_count =
            |text: &str| syntax::parse(&path, text).map(|it| error_spans(it.root_node()).len());
        let allowed = error_spans(tree.root_node()).len();
        let is_sound = |text: &str| error_count(text).is_ok_and(|count| count <= allowed);
        for switch in &mut self.switches[first..] {
            switch.site = site(tree.root_node(), &switch.edits, &text);
        }
        let mut rendered = self.render();
        if !is_sound(&rendered) {
            for switch in &mut self.switches[first..] {
                switch.site = switch.site.filter(|_| is_sound(&apply_edits(&text, &switch.edits)));
            }
            rendered = self.render();
        }
        self.text = FileText::new(path, rendered);
    }

    fn render(&self) -> String {
        let text = &*self.original.text;
        let mut placed: Vec<(Site, &Switch)> =
            self.switches.iter().filter_map(|it| Some((it.site?, it))).collect();
        placed.sort_by_key(|(site, _)| {
            (site.span.start, std::cmp::Reverse(site.span.end), site.form)
        });
        let (mut edits, mut open) = (Vec::new(), Vec::<Edit>::new());
        for (Site { span, form }, switch) in &placed {
            while let Some(closing) = open.pop_if(|closing| closing.span.start <= span.start) {
                edits.push(closing);
            }
            let wrong = span.edited(text, &switch.edits);
            let is_on = format!("__quell.on({})", switch.number);
            let (before, after) = match form {
                Form::Body => (format!("if({is_on}){{{wrong}\n;return}}"), ""),
                Form::Statement => (format!("if({is_on}){{{wrong}\n}}else{{"), "}"),
                Form::Expression => (format!("({is_on}?({wrong}):("), "))"),
            };
            edits.push(Edit::insert(span.start, before));
            open.push(Edit::insert(span.end, after));
        }
        edits.extend(open.into_iter().rev());
        announcing(apply_edits(text, &edits), placed.iter().map(|(_, switch)| switch.number))
    }

    fn serve(&self, file: &ViolatedFile) -> ViolatedFile {
        let switch = self
            .switches
            .iter()
            .find(|switch| switch.edits == file.edits)
            .expect("it was prepared");
        let original = match switch.site {
            Some(_) => self.text.clone(),
            None => FileText::new(&file.original.path, announcing(file.text(), [switch.number])),
        };
        let number = switch.number.to_string();
        let at = original.text.rfind(&number).expect("the text announces its switches");
        let edits = vec![Edit::new(Span::new(at, at + number.len()), number)];
        ViolatedFile { original, edits, function: None }
    }
}

fn announcing(text: String, numbers: impl IntoIterator<Item = u32>) -> String {
    format!("{text}\n;__quell.loaded({:?});\n", Vec::from_iter(numbers))
}

/// The smallest piece of code around the edits that may be written twice.
fn site(root: Node, edits: &[Edit], text: &str) -> Option<Site> {
    let start = edits.iter().map(|edit| edit.span.start).min()?;
    let whole = Span::new(start, edits.iter().map(|edit| edit.span.end).max()?);
    let mut outward =
        std::iter::successors(root.descendant_for_byte_range(whole.start, whole.end), Node::parent);
    let site = outward.find_map(|node| {
        let parent = node.parent().filter(|_| node.is_named() && !node.has_error())?;
        let is = |field| parent.field(field) == Some(node);
        let form = match (node.kind(), parent.kind()) {
            ("statement_block", _) if syntax::is_function(parent) => {
                let inside = Span::new(node.start_byte() + 1, node.end_byte() - 1);
                return inside.contains(whole).then_some(Site { span: inside, form: Form::Body });
            }
            (
                "throw_statement" | "return_statement" | "expression_statement" | "if_statement",
                _,
            ) => Form::Statement,
            ("spread_element" | "comment", _) => return None,
            _ if syntax::is_function(node) || syntax::is_class(node) => return None,
            (_, "arguments" | "parenthesized_expression") => Form::Expression,
            (_, "variable_declarator" | "pair") if is("value") => Form::Expression,
            (_, "arrow_function") if is("body") && !edits[0].text.starts_with('{') => {
                Form::Expression
            }
            _ => return None,
        };
        Some(Site { span: node.span(), form })
    })?;
    // Compilers want a constructor's `super` call and a file's imports and exports where they are.
    let code = site.span.text(text);
    (!code.contains("super(") && !code.contains("exports")).then_some(site)
}

fn removals(file: &FileText) -> Vec<Vec<Edit>> {
    let module = lower::lower(&file.path, &file.text, &MemoryFiles::default()).unwrap_or_default();
    let mut found = Vec::new();
    module.functions.iter().for_each(|function| {
        function.body.visit(&mut |flow| {
            if let Flow::Raise(raise) = flow {
                found.push(vec![raise.removal.clone()]);
            }
        })
    });
    found
}
