//! Keeps users' text as text: in a terminal, a CI log, Markdown, HTML and XML.

/// One line for a terminal or a log. Control characters show as escapes, and so does whatever
/// would make the line a GitHub workflow command.
pub fn line(text: &str) -> String {
    let shown = visible(text, &['\t']).replace("##[", r"##\[");
    if shown.trim_start().starts_with("::") { shown.replacen("::", r"\::", 1) } else { shown }
}

/// Each line as [`line`] gives it, after `indent` and with a final newline.
pub fn block(text: &str, indent: &str) -> String {
    text.lines().map(|text| format!("{indent}{}\n", line(text))).collect()
}

/// Text of any number of lines with no other control characters, which XML cannot hold.
pub fn printable(text: &str) -> String {
    visible(&text.replace("\r\n", "\n"), &['\t', '\n'])
}

/// Text or an attribute's value in HTML or XML.
pub fn html(text: &str) -> String {
    let escapes = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];
    escapes.iter().fold(printable(text), |text, (raw, escaped)| text.replace(raw, escaped))
}

/// One line of Markdown prose, also in a table cell.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in visible(text, &[]).chars() {
        if r"\`*_[]<>|&~#!$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
        // No escape stops GitHub from notifying whoever has the name after an at sign.
        if character == '@' {
            escaped.push_str("<!-- -->");
        }
    }
    escaped
}

/// A fenced Markdown code block, with a final newline.
pub fn code_block(text: &str, language: &str) -> String {
    let fence = "`".repeat(longest_run_of_backticks(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", printable(text).trim_end())
}

/// The message of a GitHub annotation.
pub fn annotation_message(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

/// The `file` or `title` of a GitHub annotation.
pub fn annotation_property(text: &str) -> String {
    annotation_message(text).replace(':', "%3A").replace(',', "%2C")
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or_default()
}

fn visible(text: &str, kept: &[char]) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unprintable(character) && !kept.contains(&character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Controls, line separators, marks that reorder text, and what XML forbids.
fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_cannot_drive_the_terminal_or_the_ci_runner() {
        assert_eq!(line("a\x1b[2J\r\nb\u{202e} é"), r"a\u{1b}[2J\r\nb\u{202e} é");
        assert_eq!(block("a\r\n ::error::x ##[error]", "  "), "  a\n   \\::error::x ##\\[error]\n");
        assert_eq!(line("Money::of"), "Money::of");
    }

    #[test]
    fn markup_stays_text() {
        assert_eq!(html("</script>&\"\0"), r"&lt;/script&gt;&amp;&quot;\u{0}");
        assert_eq!(markdown("[a](b) | <i> @me"), r"\[a\](b) \| \<i\> @<!-- -->me");
        assert_eq!(code_block("```\n", "diff"), "````diff\n```\n````\n");
    }

    #[test]
    fn an_annotation_stays_on_its_line() {
        assert_eq!(annotation_property("5%,\n::error"), "5%25%2C%0A%3A%3Aerror");
    }
}
