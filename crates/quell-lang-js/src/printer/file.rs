//! Adding tests to a file, by insertion alone.

use std::collections::HashSet;

use quell_core::plan::{PrintedTest, PrintedTests, TestPlan};
use quell_core::syntax::NodeExt;
use quell_core::{Edit, Files, Span, apply_edits};
use tree_sitter::Node;

use super::expression::quoted;
use super::imports::Imports;
use super::style::{Layout, Style};
use super::test;
use crate::names::{File, Resolver, imports_in, origin};
use crate::suite::{self, Block, Kind, SEPARATOR};
use crate::syntax;

/// Text to insert, and the plan whose test it is.
struct Piece {
    edit: Edit,
    plan: Option<usize>,
}

/// The new tests of one subject, and where they go.
struct Group<'t> {
    title: Option<String>,
    /// The body of a group that the file already has.
    existing: Option<Node<'t>>,
    tests: Vec<(usize, Vec<String>)>,
}

pub fn print_tests(
    path: &str,
    existing: Option<&str>,
    plans: &[TestPlan],
    files: &dyn Files,
) -> PrintedTests {
    let text = existing.unwrap_or_default();
    // A file too large to parse is only appended to, and the syntax gate then refuses it.
    let tree = syntax::parse(path, text)
        .or_else(|_| syntax::parse(path, ""))
        .expect("nothing always parses");
    let root = tree.root_node();
    let resolver = Resolver::new(files);
    let file = File::new(path, text, root, &resolver);
    let style = Style::learn(path, existing, source_of(plans).as_deref(), &resolver);
    let mut imports = Imports::new(&file, root, &style);
    let blocks = suite::blocks(root, text);

    let mut taken: HashSet<String> = blocks.iter().map(|block| block.name.clone()).collect();
    let mut groups: Vec<Group> = Vec::new();
    let mut tests = Vec::new();
    for (at, plan) in plans.iter().enumerate() {
        let title = (style.test_word == "it").then(|| plan.subject.clone());
        let home = title.as_ref().and_then(|title| group_named(&blocks, title));
        let prefix =
            home.map(|it| &it.name).or(title.as_ref()).map(|name| format!("{name}{SEPARATOR}"));
        let wanted = if title.is_some() {
            plan.behaviour.clone()
        } else {
            format!("{} {}", plan.subject, plan.behaviour)
        };
        let full = |own: &str| format!("{}{own}", prefix.as_deref().unwrap_or_default());
        let mut titles = [wanted.clone()]
            .into_iter()
            .chain((2..).map(|count| format!("{wanted} (case {count})")));
        let own = titles.find(|own| taken.insert(full(own))).expect("the names never run out");
        tests.push(PrintedTest { name: full(&own), span: Span::default() });

        let printed = (at, test::lines(&mut imports, plan, &own));
        match groups.iter_mut().find(|group| group.title == title) {
            Some(group) => group.tests.push(printed),
            None => groups.push(Group {
                title,
                existing: home.and_then(|it| it.body.field("body")),
                tests: vec![printed],
            }),
        }
    }

    let needs_describe =
        groups.iter().any(|group| group.title.is_some() && group.existing.is_none());
    let describe = if needs_describe { imports.of_runner("describe") } else { String::new() };
    let (merges, statements) = imports.finish(root);
    let mut writer = Writer {
        text,
        layout: &style.layout,
        pieces: Vec::new(),
        has_content: !text.trim().is_empty(),
    };
    writer.pieces.extend(merges.into_iter().map(|edit| Piece { edit, plan: None }));
    writer.import(root, &statements);
    if writer.has_content && !text.is_empty() && !text.ends_with('\n') && !groups.is_empty() {
        writer.push(text.len(), "\n", None);
    }
    groups.iter().for_each(|group| writer.group(group, &describe));
    writer.finish(tests)
}

/// The file under test, which the acts name.
fn source_of(plans: &[TestPlan]) -> Option<String> {
    let mut symbols = plans.iter().flat_map(|plan| plan.script.symbols());
    symbols.find_map(|symbol| origin(symbol).file).map(str::to_owned)
}

/// A group of this title that runs, and whose closing brace is on a line of its own.
fn group_named<'a, 't>(blocks: &'a [Block<'t>], title: &str) -> Option<&'a Block<'t>> {
    blocks.iter().find(|block| {
        let body = block.body.field("body").filter(|body| body.kind() == "statement_block");
        let last = body.and_then(|body| body.named_children(&mut body.walk()).last());
        block.kind == Kind::Group
            && block.is_plain
            && block.name.rsplit(SEPARATOR).next() == Some(title)
            && last
                .zip(body)
                .is_some_and(|(last, body)| last.end_position().row < body.end_position().row)
    })
}

struct Writer<'a> {
    text: &'a str,
    layout: &'a Layout,
    pieces: Vec<Piece>,
    /// Something stands above the next test at the end of the file.
    has_content: bool,
}

impl Writer<'_> {
    fn push(&mut self, offset: usize, text: &str, plan: Option<usize>) {
        self.pieces.push(Piece {
            edit: Edit::insert(offset, text.replace('\n', self.layout.newline)),
            plan,
        });
    }

    /// After the imports and directives at the top, or else before the first statement.
    fn import(&mut self, root: Node, statements: &[String]) {
        if statements.is_empty() {
            return;
        }
        let is_heading = |node: &Node| {
            matches!(node.kind(), "import_statement" | "hash_bang_line")
                || !imports_in(*node, self.text).is_empty()
                || node.text(self.text).starts_with(['"', '\''])
        };
        let parts = root.parts();
        let lines = statements.join("\n");
        match (parts.iter().copied().take_while(is_heading).last(), parts.first()) {
            (Some(last), _) => {
                let note = last.next_sibling().filter(|it| {
                    it.kind() == "comment" && it.start_position().row == last.end_position().row
                });
                let end = self.text[..note.unwrap_or(last).end_byte()].trim_end_matches('\r').len();
                let is_line_shared = last.next_named_sibling().is_some_and(|it| {
                    note.is_none() && it.start_position().row == last.end_position().row
                });
                self.push(
                    end,
                    &format!("\n{lines}{}", if is_line_shared { "\n" } else { "" }),
                    None,
                );
            }
            (None, Some(first)) => self.push(first.start_byte(), &format!("{lines}\n\n"), None),
            (None, None) => {
                let gap = if self.has_content && !self.text.ends_with('\n') { "\n" } else { "" };
                self.push(self.text.len(), &format!("{gap}{lines}\n"), None);
            }
        }
        self.has_content = true;
    }

    fn group(&mut self, group: &Group, describe: &str) {
        let layout = self.layout;
        if let Some(body) = group.existing {
            let closing = body.end_byte() - 1;
            let line_start = self.text[..closing].rfind('\n').map_or(0, |at| at + 1);
            let indent = format!("{}{}", &self.text[line_start..closing], layout.indent);
            return self.tests(line_start, &indent, &group.tests, true);
        }
        let (end, needs_gap) = (self.text.len(), std::mem::replace(&mut self.has_content, true));
        let Some(title) = &group.title else { return self.tests(end, "", &group.tests, needs_gap) };
        let gap = if needs_gap { "\n" } else { "" };
        self.push(
            end,
            &format!("{gap}{describe}({}, () => {{\n", quoted(title, layout.quote)),
            None,
        );
        self.tests(end, &layout.indent, &group.tests, false);
        self.push(end, &format!("}}){}\n", layout.semicolon), None);
    }

    fn tests(
        &mut self,
        offset: usize,
        indent: &str,
        tests: &[(usize, Vec<String>)],
        needs_gap: bool,
    ) {
        for (at, (plan, lines)) in tests.iter().enumerate() {
            let gap = if needs_gap || at > 0 { "\n" } else { "" };
            self.push(offset, &format!("{gap}{indent}"), None);
            self.push(offset, &lines.join(&format!("\n{indent}")), Some(*plan));
            self.push(offset, "\n", None);
        }
    }

    fn finish(mut self, mut tests: Vec<PrintedTest>) -> PrintedTests {
        self.pieces.sort_by_key(|piece| piece.edit.span.start);
        let mut inserted = 0;
        for Piece { edit, plan } in &self.pieces {
            let start = edit.span.start + inserted;
            inserted += edit.text.len();
            if let Some(plan) = plan {
                tests[*plan].span = Span::new(start, start + edit.text.len());
            }
        }
        PrintedTests {
            text: apply_edits(self.text, self.pieces.iter().map(|piece| &piece.edit)),
            tests,
        }
    }
}
