//! Strings, bytes and numbers as Python spells them.

use std::fmt::Write;

/// The quote that needs fewer escapes, or the `preferred` one.
fn best_quote(text: impl Iterator<Item = char>, preferred: char) -> char {
    let other = if preferred == '"' { '\'' } else { '"' };
    let excess: isize =
        text.map(|letter| isize::from(letter == preferred) - isize::from(letter == other)).sum();
    if excess > 0 { other } else { preferred }
}

/// Whether a reader would see this character for what it is.
pub fn is_visible(letter: char) -> bool {
    matches!(letter, ' '..='~')
        || (!letter.is_ascii() && letter.escape_debug().len() == 1 && !letter.is_whitespace())
}

pub fn escape(letter: char, out: &mut String) {
    let _ = match letter {
        '\n' => out.write_str("\\n"),
        '\r' => out.write_str("\\r"),
        '\t' => out.write_str("\\t"),
        '\0'..='\u{ff}' => write!(out, "\\x{:02x}", u32::from(letter)),
        '\u{100}'..='\u{ffff}' => write!(out, "\\u{:04x}", u32::from(letter)),
        _ => write!(out, "\\U{:08x}", u32::from(letter)),
    };
}

fn quoted(text: impl Iterator<Item = char> + Clone, style: Quoting, out: &mut String) {
    let quote = best_quote(text.clone(), style.quote);
    out.push(quote);
    for letter in text {
        if letter == quote || letter == '\\' {
            out.extend(['\\', letter]);
        } else if is_visible(letter) && (letter.is_ascii() || !style.is_ascii) {
            out.push(letter);
        } else {
            escape(letter, out);
        }
    }
    out.push(quote);
}

#[derive(Clone, Copy)]
pub struct Quoting {
    pub quote: char,
    /// The file may not be able to hold anything else.
    pub is_ascii: bool,
}

impl Default for Quoting {
    fn default() -> Self {
        Self { quote: '"', is_ascii: false }
    }
}

impl Quoting {
    pub fn string(self, text: &str) -> String {
        let mut out = String::with_capacity(text.len() + 2);
        quoted(text.chars(), self, &mut out);
        out
    }

    pub fn bytes(self, bytes: &[u8]) -> String {
        let mut out = String::from("b");
        quoted(
            bytes.iter().map(|&byte| char::from(byte)),
            Self { is_ascii: true, ..self },
            &mut out,
        );
        out
    }

    /// A regular expression that finds `text`, with no more escapes than it needs.
    pub fn pattern(self, text: &str) -> String {
        let quote = best_quote(text.chars(), self.quote);
        let mut pattern = String::new();
        for letter in text.chars() {
            if "\\.^$*+?{}[]|()".contains(letter) || letter == quote {
                pattern.extend(['\\', letter]);
            } else if is_visible(letter) && (letter.is_ascii() || !self.is_ascii) {
                pattern.push(letter);
            } else {
                escape(letter, &mut pattern);
            }
        }
        let prefix = if pattern.contains('\\') { "r" } else { "" };
        format!("{prefix}{quote}{pattern}{quote}")
    }

    pub fn float(self, number: f64) -> String {
        if number.is_finite() {
            format!("{number:?}")
        } else {
            format!("float({})", self.string(&number.to_string().to_lowercase()))
        }
    }
}
