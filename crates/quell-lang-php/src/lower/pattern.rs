//! PCRE patterns, which PHP keeps in plain strings.

use quell_core::Value;
use tree_sitter::Node;

use crate::syntax::{Evaluator, File};

/// The pattern that an expression evaluates to.
pub(super) fn at<'t>(file: &File<'t>, node: Node<'t>) -> Option<String> {
    let start = file.text(node).trim_start_matches(['\'', '"']);
    // Most strings can be passed over without decoding them.
    if matches!(node.kind(), "string" | "encapsed_string" | "binary_expression")
        && !start.starts_with(DELIMITERS)
    {
        return None;
    }
    match Evaluator::new(file).value(node)? {
        Value::Str(text) => without_delimiters(&text),
        _ => None,
    }
}

const DELIMITERS: [char; 9] = ['/', '#', '~', '%', '@', '!', '|', '{', '('];

pub(super) fn without_delimiters(text: &str) -> Option<String> {
    let text = text.trim();
    let closing = match text.chars().next().filter(|first| DELIMITERS.contains(first))? {
        '{' => '}',
        '(' => ')',
        same => same,
    };
    let (body, flags) = text[1..].rsplit_once(closing)?;
    if !body.contains(['^', '$', '\\', '[', '+', '*', '|', '?'])
        || body.ends_with('\\') && !body.ends_with("\\\\")
        || !flags.chars().all(|flag| "imsxuADSUXJn".contains(flag))
    {
        return None;
    }
    let inline: String = flags.chars().filter(|flag| "imsx".contains(*flag)).collect();
    let inline = if inline.is_empty() { inline } else { format!("(?{inline})") };
    Some(inline + &body.replace(&format!("\\{closing}"), &regex::escape(&closing.to_string())))
}
