//! Code that stands in docs.

use quell_core::Value;
use quell_core::source::Example;

use super::findings::Findings;
use super::reader::Reader;
use crate::docs::doctest::{Prompt, code_blocks, prompts};
use crate::docs::{self, Line};
use crate::project::{Constants, Evaluate, Project};
use crate::syntax::{Node, Source, strings};

fn snippet(code: String) -> Option<Source> {
    Source::parse("", String::new(), code).ok()
}

/// Notes the calls in the code among `lines`, which sees the names of `host`.
pub fn read<'p>(
    project: &'p Project<'p>,
    host: Option<&'p Source>,
    lines: &[Line],
    findings: &Findings,
) {
    let session: String = prompts(lines).into_iter().map(|prompt| prompt.code).collect();
    let mut blocks = code_blocks(lines);
    blocks.push(session);
    blocks.retain(|block| block.contains(['(', '=']) || block.contains("import "));
    // A block that is not Python would spoil the reading of those after it.
    if blocks.len() > 1 {
        blocks.retain(|block| {
            block.len() > 2000
                || snippet(block.clone()).is_some_and(|source| source.errors.is_empty())
        });
    }
    if let Some(source) = Some(blocks.concat()).filter(|code| !code.is_empty()).and_then(snippet) {
        Reader::new(project, findings).hosted_by(host).block(source.root());
    }
}

/// The calls in a docstring's session whose result is shown as a literal, and is theirs alone.
pub fn examples<'p>(
    project: &'p Project<'p>,
    docstring: Node<'p>,
    written: &[Line],
) -> Vec<Example> {
    if !docstring.text().contains(">>>") {
        return Vec::new();
    }
    let decoded = docstring.text().contains('\\').then(|| strings::text(docstring)).flatten();
    let mut prompts = match &decoded {
        Some(text) => prompts(&docs::lines(text, docstring.line())),
        None => prompts(written),
    };
    prompts.truncate(prompts.iter().rposition(shows_literal).map_or(0, |last| last + 1));
    if prompts.is_empty() {
        return Vec::new();
    }
    // Each result follows its code as a statement of its own, so that one parse reads them all.
    let (mut code, mut results) = (String::new(), Vec::new());
    for prompt in &prompts {
        code.push_str(&prompt.code);
        if shows_literal(prompt) {
            results.push((code.len(), prompt.line));
            code.push_str(&format!("({})\n", prompt.output.trim_end()));
        }
    }
    let Some(source) = snippet(code) else { return Vec::new() };
    let findings = Findings::default();
    let reader = Reader::new(project, &findings).hosted_by(Some(docstring.source));
    let (mut examples, mut last_call) = (Vec::new(), None);
    for statement in source.root().parts() {
        if source.errors.iter().any(|error| error.start <= statement.span().end) {
            break;
        }
        match results.iter().find(|(start, _)| *start == statement.span().start) {
            Some(&(_, line)) => {
                let shown = statement.first().filter(|shown| {
                    !shown.descendants().any(|part| {
                        part.kind().ends_with("binary_operator") || part.is("identifier")
                    })
                });
                let result = shown
                    .and_then(|shown| Constants::new(project).value(shown))
                    .filter(Value::is_literal);
                examples.extend(last_call.take().zip(result).map(|(call, result)| Example {
                    call,
                    result,
                    line,
                }));
            }
            None => last_call = reader.exact_statement(statement),
        }
    }
    examples
}

fn shows_literal(prompt: &Prompt) -> bool {
    let output = prompt.output.trim();
    let starts_well = output
        .starts_with(|first: char| first.is_ascii_digit() || "-[({'\"".contains(first))
        || output.starts_with("b'")
        || matches!(output, "True" | "False");
    starts_well
        && !output.contains("...")
        && !prompt.code.contains("doctest:")
        && !prompt.code.starts_with("print")
        && !output.contains(['<', '#'])
}
