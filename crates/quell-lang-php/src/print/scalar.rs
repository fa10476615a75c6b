//! Numbers, strings and comments.

use std::fmt::Write;

pub(super) fn integer(number: i64) -> String {
    match number {
        i64::MAX => "PHP_INT_MAX".to_owned(),
        // Its digits would be read as a float.
        i64::MIN => "PHP_INT_MIN".to_owned(),
        _ => number.to_string(),
    }
}

pub(super) fn float(number: f64) -> String {
    match number {
        f64::INFINITY => "INF".to_owned(),
        f64::NEG_INFINITY => "-INF".to_owned(),
        _ if number.is_nan() => "NAN".to_owned(),
        _ => format!("{number:?}"),
    }
}

/// In single quotes, unless something in it needs an escape to be seen.
pub(super) fn string(bytes: &[u8]) -> String {
    match std::str::from_utf8(bytes) {
        Ok(text) if text.chars().all(is_visible) => single_quoted(text),
        _ => double_quoted(bytes),
    }
}

fn is_visible(character: char) -> bool {
    character == ' ' || character.is_ascii_graphic() || character.escape_debug().len() == 1
}

fn single_quoted(text: &str) -> String {
    let mut quoted = String::from("'");
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let ends_escape = matches!(characters.peek(), None | Some('\\' | '\''));
        if character == '\'' || character == '\\' && ends_escape {
            quoted.push('\\');
        }
        quoted.push(character);
    }
    quoted + "'"
}

fn double_quoted(bytes: &[u8]) -> String {
    let mut quoted = String::from("\"");
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            let _infallible = match character {
                '\n' => write!(quoted, "\\n"),
                '\r' => write!(quoted, "\\r"),
                '\t' => write!(quoted, "\\t"),
                '\\' | '"' | '$' => write!(quoted, "\\{character}"),
                _ if is_visible(character) => write!(quoted, "{character}"),
                _ if character.is_ascii() => write!(quoted, "\\x{:02X}", character as u32),
                _ => write!(quoted, "\\u{{{:X}}}", character as u32),
            };
        }
        quoted.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    quoted + "\""
}

/// A line comment. `?>` would end it, and PHP mode with it.
pub(super) fn comment(text: &str) -> String {
    let text: String = text.chars().map(|it| if is_visible(it) { it } else { ' ' }).collect();
    format!("// {}", text.replace("?>", "? >")).trim_end().to_owned()
}
