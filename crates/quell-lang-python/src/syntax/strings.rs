//! The contents of string literals.

use quell_core::Value;

use super::Node;

/// The value of a string or bytes literal with nothing interpolated.
pub fn literal(node: Node) -> Option<Value> {
    let text: String = pieces(node).into_iter().map(Result::ok).collect::<Option<_>>()?;
    Some(if prefix(node).contains('b') {
        Value::Bytes(text.chars().map(|letter| letter as u8).collect())
    } else {
        Value::Str(text)
    })
}

/// The text of `node`, if it is a plain string.
pub fn text(node: Node) -> Option<String> {
    match node.is_string().then(|| literal(node))?? {
        Value::Str(text) => Some(text),
        _ => None,
    }
}

/// The fixed text of a literal, and between it whatever is interpolated or cannot be decoded.
pub fn pieces(node: Node) -> Vec<Result<String, Node>> {
    if node.is("concatenated_string") {
        return node.parts().flat_map(pieces).collect();
    }
    let prefix = prefix(node);
    let piece = |part| match Node::kind(part) {
        "string_content" => Some(decode(part.text(), &prefix).ok_or(part)),
        "string_start" => None,
        // The grammar leaves a raw string's last backslashes in its closing quote.
        "string_end" => {
            let rest = part.text().trim_end_matches(['"', '\'']);
            (!rest.is_empty()).then(|| Ok(rest.to_owned()))
        }
        _ => Some(Err(part)),
    };
    node.parts().filter_map(piece).collect()
}

pub fn prefix(node: Node) -> String {
    node.text()
        .chars()
        .take_while(char::is_ascii_alphabetic)
        .map(|letter| letter.to_ascii_lowercase())
        .collect()
}

fn decode(written: &str, prefix: &str) -> Option<String> {
    let mut text = written.replace("\r\n", "\n");
    if prefix.contains('f') {
        text = text.replace("{{", "{").replace("}}", "}");
    }
    if prefix.contains('r') || !text.contains('\\') {
        Some(text)
    } else {
        unescape(&text, prefix.contains('b'))
    }
}

pub fn unescape(text: &str, is_bytes: bool) -> Option<String> {
    let mut decoded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        decoded.push_str(before);
        let code = |digits: &str, radix| char::from_u32(u32::from_str_radix(digits, radix).ok()?);
        let hex = |length: usize| Some((code(after.get(1..=length)?, 16)?, length + 1));
        let (letter, length) = match after.chars().next() {
            Some('\n') => {
                rest = &after[1..];
                continue;
            }
            Some(same @ ('\\' | '\'' | '"')) => (same, 1),
            Some('a') => ('\x07', 1),
            Some('b') => ('\x08', 1),
            Some('f') => ('\x0c', 1),
            Some('n') => ('\n', 1),
            Some('r') => ('\r', 1),
            Some('t') => ('\t', 1),
            Some('v') => ('\x0b', 1),
            Some('0'..='7') => {
                let length =
                    after.bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
                (code(&after[..length], 8)?, length)
            }
            Some('x') => hex(2)?,
            Some('u') if !is_bytes => hex(4)?,
            Some('U') if !is_bytes => hex(8)?,
            Some('N') if !is_bytes => return None,
            _ => ('\\', 0),
        };
        decoded.push(letter);
        rest = &after[length..];
    }
    Some(decoded + rest)
}
