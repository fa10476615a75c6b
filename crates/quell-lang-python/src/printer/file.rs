//! Adding tests to a file.

use heck::ToUpperCamelCase;
use quell_core::paths::split;
use quell_core::plan::{Expectation, PrintedTest, PrintedTests, TestPlan};
use quell_core::{Edit, Span, Symbol, Value, apply_edits};

use super::expression::Spelling;
use super::imports::{import_edits, line_end, start_with_comments};
use super::names::Names;
use super::style::Style;
use super::test::{TestPrinter, test_name};
use crate::modules::is_test_file;
use crate::project::Project;
use crate::syntax::{Node, Source};

/// Text that goes in at one place, and where in it each plan's test lies.
#[derive(Default)]
struct Addition {
    text: String,
    tests: Vec<(usize, PrintedTest)>,
}

impl Addition {
    fn add(&mut self, gap: &str, plan: usize, name: String, code: &str) {
        self.text.push_str(gap);
        let start = self.text.len() + code.len() - code.trim_start().len();
        self.text.push_str(code);
        self.tests.push((plan, PrintedTest { name, span: Span::new(start, self.text.len()) }));
    }
}

pub fn print_tests<'p>(
    project: &'p Project<'p>,
    path: &str,
    existing: &str,
    plans: &[TestPlan],
) -> PrintedTests {
    // A file too large to read still gets its tests, and then fails the syntax gate.
    let file = project
        .parse(path, existing)
        .or_else(|_| project.parse(path, ""))
        .expect("an empty text parses");
    let style = Style::of(project, &file, model(project, path, plans));
    let mut printer =
        TestPrinter { style: &style, names: Names::new(project, &file, style.quoting) };
    let is_scaffold = |plan: &TestPlan| matches!(plan.expectation, Expectation::Todo(_));
    let is_method =
        |plan: &TestPlan| style.is_unittest && !is_scaffold(plan) && !takes_fixtures(plan);
    plans.iter().for_each(|plan| printer.names.reserved.extend(fixtures(plan)));
    // A first printing settles the imports, which variables then keep clear of.
    for plan in plans.iter().filter(|plan| !is_scaffold(plan)) {
        printer.test("test", plan, usize::from(is_method(plan)));
    }

    let newline = style.newline;
    let (class_name, class) = case_class(&file, &printer.names);
    let mut taken: Vec<String> =
        class.into_iter().flat_map(Node::members).map(|member| member.name().to_owned()).collect();
    let (mut methods, mut functions) = (Addition::default(), Addition::default());
    if class.is_none() && plans.iter().any(is_method) {
        let base = printer.names.symbol(&Symbol::new("unittest", "TestCase"));
        methods.text = format!("{}class {class_name}({base}):", newline.repeat(3));
    }
    for (index, plan) in plans.iter().enumerate() {
        let name =
            printer.names.free(&test_name(plan), |name| taken.iter().any(|other| other == name));
        taken.push(name.clone());
        if is_method(plan) {
            let gap =
                newline.repeat(if methods.tests.is_empty() && class.is_none() { 1 } else { 2 });
            methods.add(
                &gap,
                index,
                format!("{class_name}::{name}"),
                &printer.test(&name, plan, 1).join(newline),
            );
        } else {
            let lines = match is_scaffold(plan) {
                true => printer.scaffold(&name, plan, Names::new(project, &file, style.quoting)),
                false => printer.test(&name, plan, 0),
            };
            functions.add(&newline.repeat(3), index, name, &lines.join(newline));
        }
    }
    let imports = import_edits(project, &file, &printer.names.imports, &style);
    assemble(&file, existing, imports, [(class.map(line_end), methods), (None, functions)], newline)
}

/// Puts each addition after its offset, or else after the file's last code before any `__main__` block.
fn assemble(
    file: &Source,
    existing: &str,
    mut edits: Vec<Edit>,
    additions: [(Option<usize>, Addition); 2],
    newline: &str,
) -> PrintedTests {
    let main =
        file.root().parts().find(|statement| statement.is_main_block()).map(start_with_comments);
    let before = &existing[..main.unwrap_or(existing.len())];
    let last_line = before.trim_end().len();
    let mut end =
        last_line + before[last_line..].find(['\r', '\n']).unwrap_or(before.len() - last_line);
    let is_blank = before.trim_start_matches('\u{feff}').trim().is_empty();
    // Imports that open the file's code end in a blank line, and the tests follow them.
    let opening = edits.iter().rposition(|edit| {
        edit.span.start > end || (edit.span.start == end && edit.text.ends_with('\n'))
    });
    if let Some(last) = opening {
        end = edits[last].span.start;
        edits[last].text = edits[last].text.trim_end().to_owned();
        if let Some(first) = edits.iter_mut().find(|edit| edit.span.start == end && !is_blank) {
            first.text.insert_str(
                0,
                &newline.repeat(if existing[..end].ends_with('\n') { 1 } else { 2 }),
            );
        }
    }
    let mut tests = Vec::new();
    for (offset, addition) in
        additions.into_iter().filter(|(_, addition)| !addition.tests.is_empty())
    {
        let offset = offset.unwrap_or(end);
        let start = offset
            + edits
                .iter()
                .filter(|edit| edit.span.start <= offset)
                .map(|edit| edit.text.len())
                .sum::<usize>();
        let placed = |(plan, test): (usize, PrintedTest)| {
            (
                plan,
                PrintedTest {
                    span: Span::new(start + test.span.start, start + test.span.end),
                    ..test
                },
            )
        };
        tests.extend(addition.tests.into_iter().map(placed));
        edits.push(Edit::insert(offset, addition.text));
    }
    if !tests.is_empty() && !existing[end..].starts_with(['\r', '\n']) {
        edits.push(Edit::insert(end, newline.repeat(if end == existing.len() { 1 } else { 3 })));
    }
    tests.sort_by_key(|(plan, _)| *plan);
    PrintedTests {
        text: apply_edits(existing, &edits),
        tests: tests.into_iter().map(|(_, test)| test).collect(),
    }
}

/// The class for new methods, and its node if an earlier run made it. Other classes have set-up of their own.
fn case_class<'p>(file: &'p Source, names: &Names) -> (String, Option<Node<'p>>) {
    let stem = split(&file.path)
        .1
        .trim_end_matches(".py")
        .trim_start_matches("test_")
        .trim_end_matches("_test");
    let stem =
        stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), " ").to_upper_camel_case();
    let name = format!("Test{stem}Constraints");
    match file
        .root()
        .parts()
        .find(|statement| statement.is("class_definition") && statement.name() == name)
    {
        Some(class) => (name, Some(class)),
        None => (names.free(&name, |_| false), None),
    }
}

fn fixtures(plan: &TestPlan) -> Vec<String> {
    let mut names = Vec::new();
    for value in plan.script.values() {
        value.visit(&mut |part| match part {
            Value::Fixture(name) => names.push(name.clone()),
            Value::TempPath(_) => names.push("tmp_path".to_owned()),
            _ => {}
        });
    }
    names
}

fn takes_fixtures(plan: &TestPlan) -> bool {
    !fixtures(plan).is_empty()
}

/// The file whose habits a new one follows: a test beside it, or else the code under test.
fn model<'p>(project: &'p Project<'p>, path: &str, plans: &[TestPlan]) -> Option<&'p Source> {
    let is_neighbour =
        |other: &&String| split(other).0 == split(path).0 && is_test_file(other) && *other != path;
    let mut symbols = plans.iter().flat_map(|plan| plan.script.symbols());
    let tested = symbols.find_map(|symbol| project.module(&symbol.module));
    project
        .files
        .under(split(path).0)
        .iter()
        .find(is_neighbour)
        .and_then(|neighbour| project.file(neighbour))
        .or(tested)
}
