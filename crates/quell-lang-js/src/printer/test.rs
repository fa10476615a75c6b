//! One test, as lines with no indentation of their own.

use quell_core::Value;
use quell_core::plan::{Expectation, RESULT, Script, Step, TestPlan};

use super::assertion;
use super::expression::{AsWritten, Names, print, quoted, statement};
use super::imports::Imports;

pub fn lines(imports: &mut Imports, plan: &TestPlan, title: &str) -> Vec<String> {
    let layout = &imports.style.layout;
    let word = imports.of_runner(imports.style.test_word);
    let title = quoted(title, layout.quote);
    let mut body: Vec<String> = plan.notes.iter().flat_map(|note| comment(note)).collect();
    let opening = if let Expectation::Todo(reason) = &plan.expectation {
        body.extend(scaffold(&plan.script, reason));
        // A scaffold that someone unskips before writing it must not pass.
        body.push(format!(
            "throw new Error({}){}",
            quoted("not written yet", layout.quote),
            layout.semicolon
        ));
        format!("{word}.skip({title}, () => {{")
    } else {
        body.extend(
            statements(imports, plan).into_iter().map(|text| ended(text, layout.semicolon)),
        );
        let is_async = plan.script.is_async();
        format!("{word}({title}, {}() => {{", if is_async { "async " } else { "" })
    };
    let body = body.into_iter().map(|line| format!("{}{line}", layout.indent));
    [opening].into_iter().chain(body).chain([format!("}}){}", layout.semicolon)]).collect()
}

fn statements(imports: &mut Imports, plan: &TestPlan) -> Vec<String> {
    let script = &plan.script;
    let mut statements = Vec::new();
    // Imports are named first, so that variables can keep out of their way.
    script.values().for_each(|value| drop(print(value, imports)));
    if script.values().any(|value| value.any(&|part| matches!(part, Value::TempPath(_)))) {
        let [make, join, folder] =
            [("node:fs", "mkdtempSync"), ("node:path", "join"), ("node:os", "tmpdir")]
                .map(|(module, name)| imports.of_package(module, name, name));
        statements.push(format!(
            "const tempDir = {make}({join}({folder}(), {}))",
            quoted("test-", imports.quote())
        ));
    }
    statements.extend(script.steps.iter().map(|it| step(it, imports)));
    match (&plan.expectation, &script.act) {
        (Expectation::Raises { error, field, .. }, Value::Validate { schema, input })
            if error.module == "zod" =>
        {
            statements.extend(assertion::is_refused(imports, schema, input, field.as_deref()));
        }
        (Expectation::Raises { error, message, field }, act) if error.module == "zod" => {
            let any = quell_core::Symbol::builtin("Error");
            statements.extend(assertion::raises(
                imports,
                act,
                &any,
                field.as_deref().or(message.as_deref()),
            ));
        }
        (Expectation::Raises { error, message, .. }, act) => {
            statements.extend(assertion::raises(imports, act, error, message.as_deref()));
        }
        (Expectation::Holds(claims), act) => {
            let result = Value::Local(RESULT.to_owned());
            let is_used = claims.iter().any(|claim| claim.subject.any(&|part| *part == result));
            let (name, value) = (RESULT.to_owned(), act.clone());
            statements.push(step(
                &if is_used { Step::Bind { name, value } } else { Step::Do(value) },
                imports,
            ));
            claims.iter().for_each(|claim| statements.extend(assertion::holds(imports, claim)));
        }
        (_, act) => statements.push(assertion::does_not_raise(imports, act)),
    }
    statements
}

fn step(step: &Step, names: &mut dyn Names) -> String {
    match step {
        Step::Bind { name, value } => {
            format!("const {} = {}", names.local(name), print(value, names))
        }
        Step::Do(value) => statement(value, names),
    }
}

/// With no semicolons, a statement that starts with a bracket would continue the one before.
fn ended(statement: String, semicolon: &str) -> String {
    let guard =
        if semicolon.is_empty() && statement.starts_with(['(', '[', '/', '-']) { ";" } else { "" };
    format!("{guard}{statement}{semicolon}")
}

fn scaffold(script: &Script, reason: &str) -> Vec<String> {
    let mut lines = comment(&format!("Skipped: {reason}"));
    if script.act != Value::Null {
        let act = Step::Do(script.act.clone());
        lines.extend(
            script.steps.iter().chain([&act]).flat_map(|it| comment(&step(it, &mut AsWritten))),
        );
    }
    lines
}

fn comment(text: &str) -> Vec<String> {
    let lines = text.split(['\n', '\u{2028}', '\u{2029}']);
    lines
        .map(|line| format!("// {}", line.replace(char::is_control, " ")).trim_end().to_owned())
        .collect()
}
