//! Pest's higher-order tests, which are a chain of calls in place of a body.

use std::borrow::Cow;

use quell_core::test_model::{Expr, Kind, TestReader};
use quell_core::{Edit, LanguageId, Span, apply_edits};

use super::words;

/// First words of the calls in a chain that say something about the test, and are no part of it.
const MARKS: [&str; 9] =
    ["skip", "todo", "only", "group", "throws", "fails", "depends", "repeat", "covers"];

/// The text with `it("x")->get("/")` written as `it("x", fn () => $this->get("/"))`. Lines stay where they are.
pub(crate) fn with_bodies<'t>(reader: &dyn TestReader, path: &str, text: &'t str) -> Cow<'t, str> {
    let is_bodiless = |line: &str| {
        let line = line.trim();
        (line.starts_with("it(") || line.starts_with("test("))
            && (line.ends_with(')') || line.contains("')->") || line.contains("\")->"))
    };
    if reader.dialect().language() != LanguageId::Php || !text.lines().any(is_bodiless) {
        return Cow::Borrowed(text);
    }
    let Ok(syntax) = reader.lower_test_code(path, text) else { return Cow::Borrowed(text) };
    let mut edits = Vec::new();
    syntax.program.walk(&mut |node| {
        if node.is(Kind::Block) {
            edits.extend(node.parts().iter().filter_map(|chain| body_for(chain, text)).flatten());
        }
    });
    Cow::Owned(apply_edits(text, &edits))
}

fn body_for(chain: &Expr, text: &str) -> Option<Vec<Edit>> {
    let mut calls: Vec<&Expr> = chain.spine().filter(|link| link.is(Kind::Call)).collect();
    calls.reverse();
    let (head, links) = calls.split_first()?;
    if head.receiver().is_some()
        || !matches!(head.name(), "it" | "test")
        || head.arguments().len() != 1
    {
        return None;
    }
    let is_step = |link: &&&Expr| link.name() != "with" && !words::starts_with(link.name(), &MARKS);
    let (first, last) = (links.first()?, links.iter().take_while(is_step).last()?);
    let end = head.span().end;
    let closing = Edit::insert(last.span().end, ")");
    if first.name() != "expect" {
        return Some(vec![Edit::new(Span::new(end - 1, end), ", fn () => $this"), closing]);
    }
    // An architecture test names namespaces, and runs no code.
    if first.arguments().iter().all(Expr::is_constant) {
        return Some(vec![Edit::insert(end, "->group('non-learning')")]);
    }
    let between = Span::new(end - 1, first.parts()[0].span().end);
    let lines = "\n".repeat(between.text(text).matches('\n').count());
    Some(vec![Edit::new(between, format!(", fn () => {lines}expect")), closing])
}
