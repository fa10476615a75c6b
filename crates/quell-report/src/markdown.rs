//! Pieces of Markdown that keep a report within the 65,536 characters of a comment.

use crate::sanitize;

const CELL_CHARS: usize = 300;

/// Users' text on one line, cut to a readable length.
pub fn cell(text: &str) -> String {
    let text = text.lines().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(CELL_CHARS) {
        Some((end, _)) => sanitize::markdown(&text[..end]) + "…",
        None => sanitize::markdown(&text),
    }
}

pub fn row<const N: usize>(cells: [String; N]) -> String {
    format!("| {} |\n", cells.map(|text| cell(&text)).join(" | "))
}

pub fn folded(title: &str, body: &str) -> String {
    format!("\n<details><summary>{title}</summary>\n\n{body}\n</details>\n")
}

/// As many of the entries as fit in `bytes`.
pub fn fitted(mut entries: impl Iterator<Item = String>, bytes: usize) -> String {
    let mut text = String::new();
    while let Some(entry) = entries.next() {
        if text.len() + entry.len() > bytes {
            let more = 1 + entries.count();
            return format!("{text}\n… and {more} more; `--format html` has them all.\n");
        }
        text += &entry;
    }
    text
}
