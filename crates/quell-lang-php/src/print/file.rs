//! Tests, put into a new or an existing class.

use std::collections::{BTreeSet, HashSet};

use quell_core::paths::below;
use quell_core::plan::{Expectation, PrintedTest, PrintedTests, TestPlan};
use quell_core::{Edit, Files, Span, Symbol, apply_edits};

use super::expression::{Printer, Target};
use super::habits::{Habits, Marker};
use super::imports::Imports;
use super::method::Body;
use super::scalar;
use crate::project::{Package, stem};
use crate::syntax::{ClassNode, File, ImportKind, class_symbol, full_name, members, parse};

pub(crate) fn print_tests(
    path: &str,
    existing: Option<&str>,
    plans: &[TestPlan],
    files: &dyn Files,
) -> PrintedTests {
    let package = Package::of(path, files);
    let into_existing = existing.and_then(|text| insert(path, text, plans, &package, None));
    into_existing.unwrap_or_else(|| {
        let typical = package.typical_tests().concat();
        let text = match existing.filter(|text| !text.trim().is_empty()) {
            Some(text) => format!("{text}\n\n{}", bare_class(path)),
            None => skeleton(path, plans, &package, &typical),
        };
        insert(path, &text, plans, &package, Some(&typical))
            .unwrap_or(PrintedTests { text, tests: plans.iter().map(unprinted).collect() })
    })
}

/// A test that could not go into a file that does not parse. The syntax gate refuses it.
fn unprinted(plan: &TestPlan) -> PrintedTest {
    PrintedTest { name: plan.behaviour.clone(), span: Span::default() }
}

fn bare_class(path: &str) -> String {
    format!("class {} extends \\PHPUnit\\Framework\\TestCase\n{{\n}}\n", stem(path))
}

/// A file with an empty test class. It is always strict about types, as the worker's probes assume.
fn skeleton(path: &str, plans: &[TestPlan], package: &Package, typical: &str) -> String {
    let is_scaffold = plans.iter().all(|plan| matches!(plan.expectation, Expectation::Todo(_)));
    let base = if is_scaffold {
        class_symbol("PHPUnit\\Framework\\TestCase")
    } else {
        package.base_class()
    };
    let symbols = if is_scaffold { BTreeSet::new() } else { symbols(plans) };
    let (namespace, name) = (package.namespace_for(path), stem(path));
    let subject = symbols.iter().find(|symbol| name.strip_suffix("Test") == Some(&symbol.name));
    let covers = match subject {
        Some(subject) if package.config.is_on("forceCoversAnnotation") => {
            format!("/**\n * @covers \\{}\n */\n", full_name(subject))
        }
        Some(subject) if package.config.is_on("requireCoverageMetadata") => {
            format!(
                "#[\\PHPUnit\\Framework\\Attributes\\CoversClass(\\{}::class)]\n",
                full_name(subject)
            )
        }
        _ if package.config.is_on("forceCoversAnnotation") => {
            "/**\n * @coversNothing\n */\n".into()
        }
        _ if package.config.is_on("requireCoverageMetadata") => {
            "#[\\PHPUnit\\Framework\\Attributes\\CoversNothing]\n".into()
        }
        _ => String::new(),
    };
    let is_at_hand = base.module.trim_start_matches('\\') == namespace;
    let modifier = if Habits::of(typical, false).is_final { "final " } else { "" };
    let blocks = [
        "<?php".to_owned(),
        "declare(strict_types=1);".to_owned(),
        if namespace.is_empty() { String::new() } else { format!("namespace {namespace};") },
        if is_at_hand { String::new() } else { format!("use {};", full_name(&base)) },
        requires(path, &symbols, package),
        format!("{covers}{modifier}class {name} extends {}\n{{\n}}\n", base.name),
    ];
    let text = blocks.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n\n");
    text.replace('\n', quell_core::newline_of(typical))
}

/// The classes and functions that the plans name.
fn symbols(plans: &[TestPlan]) -> BTreeSet<&Symbol> {
    plans.iter().flat_map(|plan| plan.script.symbols()).collect()
}

/// Lines that load the code under test, in a project where nothing else does.
fn requires(path: &str, symbols: &BTreeSet<&Symbol>, package: &Package) -> String {
    if !package.lacks_autoloading() {
        return String::new();
    }
    let own = symbols.iter().filter(|symbol| !symbol.module.is_empty());
    let sources: BTreeSet<String> = own.filter_map(|it| package.declaring_file(it)).collect();
    let top = match below(path, &package.folder).unwrap_or(path).matches('/').count() {
        0 => "__DIR__".to_owned(),
        1 => "dirname(__DIR__)".to_owned(),
        levels => format!("dirname(__DIR__, {levels})"),
    };
    let line = |source: &String| {
        let source = format!("/{}", below(source, &package.folder).unwrap_or(source));
        format!("require_once {top} . {};", scalar::string(source.as_bytes()))
    };
    sources.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Adds the tests to the file's test class, by the habits of `typical` or else of the file itself.
fn insert(
    path: &str,
    text: &str,
    plans: &[TestPlan],
    package: &Package,
    typical: Option<&str>,
) -> Option<PrintedTests> {
    let tree = parse(text).ok()?;
    let file = File::new(&tree, text);
    let classes = || file.classes.iter().filter(|class| class.parent.is_some());
    let class = classes().find(|it| it.symbol.name == stem(path)).or(classes().next_back())?;
    let boots_laravel = package.boots_laravel(class.parent.as_ref()?);
    let habits = Habits::of(typical.unwrap_or(text), boots_laravel);
    let newline = quell_core::newline_of(text);
    let mut imports = Imports::of(&file, class);
    let mut names: HashSet<String> = class.methods.keys().cloned().collect();

    let body = class.node.child_by_field_name("body")?;
    let end = text[..body.end_byte() - 1].trim_end().len();
    let (mut added, mut tests) = (String::new(), Vec::new());
    for plan in plans {
        let name = unused_name(&habits, plan, class, &mut names);
        let lines = method(&name, plan, &habits, &mut imports, boots_laravel);
        let is_first = added.is_empty() && members(class.node).is_empty();
        added += &newline.repeat(if is_first { 1 } else { 2 });
        let start = added.len() + habits.indent.len();
        added += &lines.join(newline);
        tests.push(PrintedTest { name, span: Span::new(start, added.len()) });
    }
    if !text[end..body.end_byte()].contains('\n') {
        added += newline;
    }
    let mut edits = imports.edits(&file, class, newline);
    let shift = end + edits.iter().map(|edit| edit.text.len()).sum::<usize>();
    for test in &mut tests {
        test.span = Span::new(test.span.start + shift, test.span.end + shift);
    }
    edits.push(Edit::insert(end, added));
    Some(PrintedTests { text: apply_edits(text, &edits), tests })
}

/// The class under test is already in the name of the test class.
fn unused_name(
    habits: &Habits,
    plan: &TestPlan,
    class: &ClassNode,
    names: &mut HashSet<String>,
) -> String {
    let own = class.symbol.name.trim_end_matches("Test").trim_end_matches("Guards");
    let parts = plan.subject.split(['.', ':']).filter(|part| *part != own);
    let parts = parts.map(|part| if part == "__construct" { "constructor" } else { part });
    let words = format!("{} {}", parts.collect::<Vec<_>>().join(" "), plan.behaviour);
    let mut candidates = (1..).map(|count| match count {
        1 => habits.method_name(&words),
        _ => habits.method_name(&format!("{words} {count}")),
    });
    candidates.find(|name| names.insert(name.to_lowercase())).expect("the names never run out")
}

fn method(
    name: &str,
    plan: &TestPlan,
    habits: &Habits,
    imports: &mut Imports,
    boots_laravel: bool,
) -> Vec<String> {
    let marker = match habits.marker {
        Marker::Prefix => None,
        Marker::Annotation => Some("/** @test */".to_owned()),
        Marker::Attribute => {
            let attribute = class_symbol("PHPUnit\\Framework\\Attributes\\Test");
            Some(format!("#[{}]", imports.name(&attribute, ImportKind::Class)))
        }
    };
    let indented =
        |line: String| if line.is_empty() { line } else { habits.indent.clone() + &line };
    let printer = Printer::new(Target::Test { imports, boots_laravel });
    let body = Body { printer, habits }.lines(plan).into_iter().map(indented);
    let head = [format!("public function {name}(): void"), "{".to_owned()];
    marker.into_iter().chain(head).chain(body).chain(["}".to_owned()]).map(indented).collect()
}
