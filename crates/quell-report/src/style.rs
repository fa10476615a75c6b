//! The colours and small phrases of text reports. Whoever prints them strips unwanted colours.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use crate::sanitize;

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
const REMOVED: Style = AnsiColor::Red.on_default();
const ADDED: Style = AnsiColor::Green.on_default();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// The start of each long list, and nothing that is already in order.
    Short,
    Full,
}

impl Length {
    /// The entries to show, and the line that stands for the others.
    pub(crate) fn cut<T>(self, entries: &[T], most: usize) -> (&[T], String) {
        if self == Self::Full || entries.len() <= most + 1 {
            return (entries, String::new());
        }
        (&entries[..most], format!("  … and {} more; -v lists them all\n", entries.len() - most))
    }
}

pub(crate) fn diff(diff: &str, indent: &str) -> String {
    let painted = |line: &str| {
        let style = match line.chars().next() {
            Some('+') => ADDED,
            Some('-') => REMOVED,
            _ => Style::new(),
        };
        format!("{indent}{}\n", paint(style, sanitize::line(line)))
    };
    diff.lines().map(painted).collect()
}

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
