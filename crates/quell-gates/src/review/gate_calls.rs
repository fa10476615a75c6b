//! `gate("description", body)` calls, which are read as tests.

use quell_core::syntax::ParseError;
use quell_core::test_model::{Expr, Kind, TestCase, TestFile, TestReader};
use quell_core::{Edit, LanguageId, LineIndex, apply_edits};

pub(super) struct Gates {
    pub calls: Vec<GateCall>,
    /// The file with each gate written as a test, and what a gate returns asserted. Lines stay where they are.
    pub as_tests: String,
}

pub(super) struct GateCall {
    pub description: String,
    pub line: u32,
    /// The named function that is its body.
    function: Option<String>,
}

impl GateCall {
    pub fn declares(&self, test: &TestCase) -> bool {
        (test.place.line..=test.end_line).contains(&self.line)
            && (test.name == self.description || self.function.as_ref() == Some(&test.name))
    }

    pub fn body_in<'f>(&self, file: &'f TestFile) -> Option<&'f TestCase> {
        let named = || file.helpers.iter().find(|it| self.function.as_ref() == Some(&it.name));
        file.tests.iter().find(|test| self.declares(test)).or_else(named)
    }
}

/// Whether a file may have such calls, going by its text alone.
pub fn has_gate_calls(text: &str) -> bool {
    text.match_indices("gate(").any(|(at, call)| {
        !text[..at].ends_with(|it: char| it.is_alphanumeric() || it == '_')
            && text[at + call.len()..].trim_start().starts_with(['"', '\'', '`'])
    })
}

pub(super) fn read(reader: &dyn TestReader, path: &str, text: &str) -> Result<Gates, ParseError> {
    if !has_gate_calls(text) {
        return Ok(Gates { calls: Vec::new(), as_tests: text.to_owned() });
    }
    let program = reader.lower_test_code(path, text)?.program;
    let (mut found, mut functions) = (Vec::new(), Vec::new());
    program.walk(&mut |node| match node.kind() {
        Kind::Call if node.name() == "gate" => {
            found.extend(node.arguments().first().and_then(title).map(|it| (node, it)))
        }
        Kind::Function => functions.push(node),
        _ => {}
    });
    let is_python = reader.dialect().language() == LanguageId::Python;
    let (lines, mut calls, mut edits) = (LineIndex::new(text), Vec::new(), Vec::new());
    for (call, description) in found {
        let is_body = |function: &&&Expr| {
            call.arguments().iter().any(|it| {
                it.span() == function.span() || (it.is(Kind::Name) && it.text() == function.text())
            }) || function.parts()[2]
                .parts()
                .iter()
                .any(|decorator| decorator.span() == call.span())
        };
        let body = functions.iter().find(is_body);
        body.inspect(|body| assert_returned(&body.parts()[1], is_python, &mut edits));
        if !is_python {
            edits.push(Edit::new(call.parts()[0].span(), "test"));
        }
        let function = body.map(|it| it.text().to_owned()).filter(|name| !name.is_empty());
        calls.push(GateCall { description, line: lines.line(call.span().start), function });
    }
    edits.sort_by_key(|edit| edit.span.start);
    edits.dedup();
    Ok(Gates { calls, as_tests: apply_edits(text, &edits) })
}

fn title(argument: &Expr) -> Option<String> {
    match argument.kind() {
        Kind::Text => Some(argument.text().to_owned()),
        Kind::Template => argument.parts().iter().map(title).collect(),
        _ => None,
    }
}

/// A gate passes when it returns something true, or an object whose `pass` or `ok` is.
fn assert_returned(code: &Expr, is_python: bool, edits: &mut Vec<Edit>) {
    match (code.kind(), code.parts()) {
        (Kind::Function | Kind::Import, _) => {}
        (Kind::Return, [value]) => {
            let verdict =
                ["pass", "passed", "ok"].iter().find_map(|key| value.get(key)).unwrap_or(value);
            if !verdict.is(Kind::Absent)
                && !verdict.is(Kind::Map)
                && !verdict.is(Kind::True)
                && !verdict.is(Kind::Text)
            {
                edits.push(Edit::insert(
                    verdict.span().start,
                    if is_python { "assert_(" } else { "assert(" },
                ));
                edits.push(Edit::insert(verdict.span().end, ")"));
            }
        }
        (_, parts) => parts.iter().for_each(|part| assert_returned(part, is_python, edits)),
    }
}
