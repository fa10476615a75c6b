//! Numbers and strings as PHP reads them.

use std::sync::LazyLock;

use quell_core::Value;
use quell_core::syntax::NodeExt;
use regex::bytes::{Captures, Regex};
use tree_sitter::Node;

/// The value of a scalar literal that interpolates nothing.
pub(crate) fn literal(node: Node, source: &str) -> Option<Value> {
    let text = node.text(source);
    match node.kind() {
        "null" => Some(Value::Null),
        "boolean" => Some(Value::Bool(text.eq_ignore_ascii_case("true"))),
        "integer" => integer(&text.replace('_', "").to_ascii_lowercase()),
        "float" => text.replace('_', "").parse().ok().map(Value::float),
        "string" => {
            let inner = text.get(text.find('\'')? + 1..text.len() - 1)?;
            let pieces: Vec<_> = inner.split("\\\\").map(|it| it.replace("\\'", "'")).collect();
            Some(Value::Str(pieces.join("\\")))
        }
        "encapsed_string" if node.parts().iter().all(|part| is_fixed(*part)) => {
            Some(unescape(text.get(text.find('"')? + 1..text.len() - 1)?))
        }
        "nowdoc" => Some(Value::Str(document(text)?)),
        "heredoc" if node.field("value")?.parts().iter().all(|part| is_fixed(*part)) => {
            Some(unescape(&document(text)?))
        }
        _ => None,
    }
}

/// The text between the variables of a double-quoted string, with `None` for each variable.
pub(crate) fn fixed_pieces(string: Node, source: &str) -> Vec<Option<String>> {
    let piece = |part: Node| match is_fixed(part).then(|| unescape(part.text(source))) {
        Some(Value::Str(text)) => Some(text),
        _ => None,
    };
    string.parts().into_iter().map(piece).collect()
}

fn is_fixed(part: Node) -> bool {
    matches!(part.kind(), "string_content" | "escape_sequence")
}

fn integer(text: &str) -> Option<Value> {
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        Some(("0o", digits)) => (digits, 8),
        Some(_) if text.starts_with('0') => (text, 8),
        _ => (text, 10),
    };
    let overflowed = || text.parse().ok().map(Value::float);
    i64::from_str_radix(digits, radix).ok().map(Value::Int).or_else(overflowed)
}

/// The lines of a heredoc, less the indentation of its closing marker.
fn document(text: &str) -> Option<String> {
    let mut lines: Vec<&str> = text.lines().skip(1).collect();
    let closing = lines.pop()?;
    let indent = &closing[..closing.len() - closing.trim_start().len()];
    let lines: Vec<_> = lines.iter().map(|line| line.strip_prefix(indent).unwrap_or("")).collect();
    Some(lines.join("\n"))
}

fn unescape(text: &str) -> Value {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\\([nrtvef\\$"]|[0-7]{1,3}|x[0-9A-Fa-f]{1,2}|u\{[0-9A-Fa-f]+\})"#)
            .expect("the pattern is valid")
    });
    if !text.contains('\\') {
        return Value::str(text);
    }
    let bytes = ESCAPE.replace_all(text.as_bytes(), |found: &Captures| {
        let escape = String::from_utf8_lossy(&found[1]);
        let number = |digits: &str, radix| u32::from_str_radix(digits, radix).unwrap_or_default();
        match found[1][0] {
            b'n' => vec![b'\n'],
            b'r' => vec![b'\r'],
            b't' => vec![b'\t'],
            b'v' => vec![0x0b],
            b'e' => vec![0x1b],
            b'f' => vec![0x0c],
            b'x' => vec![number(&escape[1..], 16) as u8],
            b'u' => {
                let code = number(escape[1..].trim_matches(['{', '}']), 16);
                char::from_u32(code).unwrap_or_default().to_string().into_bytes()
            }
            b'0'..=b'7' => vec![number(&escape, 8) as u8],
            other => vec![other],
        }
    });
    String::from_utf8(bytes.into_owned())
        .map_or_else(|error| Value::Bytes(error.into_bytes()), Value::Str)
}
