//! Runner settings that decide which tests run and what makes a run fail.

use std::sync::OnceLock;

use regex::Regex;

use crate::paths;
pub use crate::paths::{file_name_of, folder_of, folders_above};

/// One such setting, from a configuration file or a command line.
#[derive(Clone, Debug)]
pub struct Setting {
    pub runner: &'static str,
    /// Its name, as written.
    pub key: String,
    /// Its value, as written. A list gives one setting for each item.
    pub value: String,
    pub effect: Effect,
    compiled: OnceLock<Option<Regex>>,
}

impl PartialEq for Setting {
    fn eq(&self, other: &Self) -> bool {
        (self.runner, &self.key, &self.value, &self.effect)
            == (other.runner, &other.key, &other.value, &other.effect)
    }
}

/// What a [`Setting`] does. Paths are matched by a regular expression over `/` and the project path.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Shows only that the project uses this runner.
    Present,
    /// Tests are looked for only under these paths.
    Root(String),
    /// These files are collected, in place of the runner's default ones.
    Include(String),
    Exclude(String),
    /// Leaves tests out by name, marker or group, or keeps them from running at all.
    Filter,
    /// The coverage below which the run fails.
    Threshold(f64),
    /// A prefix or pattern for the names of test functions.
    TestNames,
    /// A prefix or pattern for the names of test classes.
    SuiteNames,
}

impl Setting {
    pub fn new(runner: &'static str, key: &str, value: &str, effect: Effect) -> Self {
        Self {
            runner,
            key: key.to_owned(),
            value: value.to_owned(),
            effect,
            compiled: OnceLock::new(),
        }
    }

    /// Whether this setting is about `path`. A pattern that cannot be read is about none.
    pub fn covers(&self, path: &str) -> bool {
        let compiled = self.compiled.get_or_init(|| match &self.effect {
            Effect::Root(pattern) | Effect::Include(pattern) | Effect::Exclude(pattern) => {
                Regex::new(pattern).ok()
            }
            _ => None,
        });
        compiled.as_ref().is_some_and(|pattern| pattern.is_match(&format!("/{path}")))
    }
}

/// `relative` as seen from `folder`, with `.` and `..` worked out. It never leaves the root.
pub fn join_path(folder: &str, relative: &str) -> String {
    paths::join(folder, relative).trim_start_matches("../").to_owned()
}

/// The pattern for what a glob in `folder` names, and everything below that. Extended globs work too.
pub fn glob_pattern(folder: &str, glob: &str) -> String {
    let glob = join_path(folder, glob);
    let (mut pattern, mut closers, mut rest) = (String::from("^/"), Vec::new(), glob.as_str());
    while let Some(next) = rest.chars().next() {
        let (piece, length) = match next {
            '*' if rest.starts_with("**/") => ("(?:.*/)?".to_owned(), 3),
            '*' if rest.starts_with("**") => (".*".to_owned(), 2),
            '?' | '*' | '+' | '@' if rest[1..].starts_with('(') => {
                closers.push(format!("){}", next).replace('@', ""));
                ("(?:".to_owned(), 2)
            }
            '{' | '(' => {
                closers.push(")".to_owned());
                ("(?:".to_owned(), 1)
            }
            '}' | ')' => (closers.pop().unwrap_or_default(), 1),
            ',' | '|' if !closers.is_empty() => ("|".to_owned(), 1),
            '*' => ("[^/]*".to_owned(), 1),
            '?' => ("[^/]".to_owned(), 1),
            '[' if let Some(end) = rest.find(']') => (rest[..=end].replace("[!", "[^"), end + 1),
            _ => (regex::escape(&next.to_string()), next.len_utf8()),
        };
        pattern.push_str(&piece);
        rest = &rest[length..];
    }
    if glob.is_empty() { pattern } else { pattern + "(?:/|$)" }
}

/// Splits a command line into words, as a shell would.
pub fn shell_words(line: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for next in line.chars() {
        match (quote, next) {
            (None, '"' | '\'') => (quote, word) = (Some(next), Some(word.unwrap_or_default())),
            (Some(open), _) if open == next => quote = None,
            (None, _) if next.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(next),
        }
    }
    words.extend(word);
    words
}

/// Pairs each option with its value, and each other word with an empty name.
/// `takes_value` says which options are followed by one.
pub fn command_options(words: &[String], takes_value: impl Fn(&str) -> bool) -> Vec<(&str, &str)> {
    let (mut options, mut words) = (Vec::new(), words.iter().map(String::as_str).peekable());
    while let Some(word) = words.next() {
        options.push(match word.split_once('=') {
            _ if !word.starts_with('-') => ("", word),
            Some(pair) => pair,
            None => (
                word,
                words
                    .next_if(|next| takes_value(word) && !next.starts_with('-'))
                    .unwrap_or_default(),
            ),
        });
    }
    options
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_match_as_the_runners_match_them() {
        let cases = [
            ("", "**/?(*.)+(spec|test).[jt]s?(x)", "src/a.test.tsx", true),
            ("", "**/?(*.)+(spec|test).[jt]s?(x)", "src/contest.js", false),
            ("web", "./test/*.{js,mjs}", "web/test/a.mjs", true),
            ("web", "test/*.js", "web/test/deep/a.js", false),
            ("", "tests/unit", "tests/unit/test_a.py", true),
            ("", "tests/unit", "tests/unit2/test_a.py", false),
            ("", ".", "test_a.py", true),
        ];
        for (folder, glob, path, expected) in cases {
            let setting =
                Setting::new("any", "", glob, Effect::Include(glob_pattern(folder, glob)));
            assert_eq!(setting.covers(path), expected, "{glob} on {path}");
        }
    }
}
