//! Names as code, templates, titles and prose all write them.

/// The most words of a title that are joined in the search for a name.
const MAX_JOINED: usize = 4;

pub(crate) fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|next: char| !next.is_alphanumeric() && next != '_').filter(|word| !word.is_empty())
}

/// Like [`words`], but `clear-queue` is one term, and numbers are none.
pub(crate) fn terms(text: &str) -> impl Iterator<Item = &str> {
    text.split(|next: char| !next.is_alphanumeric() && !matches!(next, '_' | '-'))
        .map(|term| term.trim_matches('-'))
        .filter(|term| term.starts_with(|first: char| !first.is_numeric()))
}

/// One spelling for `clearQueue`, `clear_queue` and `clear-queue`.
pub(crate) fn fold(term: &str) -> String {
    term.chars().filter(|next| next.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The words of a name or a sentence, in lower case.
pub(crate) fn pieces(text: &str) -> Vec<String> {
    heck::AsSnakeCase(text).to_string().split('_').map(str::to_owned).collect()
}

/// Each run of two or more words of a title, folded as the name that it may spell.
pub(crate) fn joined_words(title: &str) -> Vec<String> {
    let pieces = pieces(title);
    (2..=MAX_JOINED).rev().flat_map(|count| pieces.windows(count)).map(<[_]>::concat).collect()
}

pub(super) const QUOTES: [char; 3] = ['"', '\'', '`'];

/// What stands between quotes.
pub(super) fn strings(line: &str) -> impl Iterator<Item = &str> {
    line.split(QUOTES).skip(1).step_by(2)
}

/// The lines that are neither blank nor comments, without their indentation.
pub(crate) fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_comment = |line: &str| {
        ["# ", "* ", "*/", "//", "/*", "<!--"].iter().any(|mark| line.starts_with(mark))
    };
    text.lines().map(str::trim).filter(move |line| !line.is_empty() && !is_comment(line))
}
