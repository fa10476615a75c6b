//! Strings that a regular expression matches.

use fastrand::Rng;
use regex_syntax::hir::{Class, Hir, HirKind};

/// Characters in the order a person would reach for them.
const PLAIN: &str = "a1A0bcxz23456789BZ-_.:/ @+,;=!#";
const MAX_REPEATS: u32 = 64;

/// The plainest string that matches, then some others. None when the pattern cannot be read.
pub(crate) fn matches_of(pattern: &str, count: usize) -> Vec<String> {
    let Ok(tree) = regex_syntax::parse(&without_lookarounds(pattern)) else { return Vec::new() };
    let mut found = Vec::new();
    for attempt in 0..2 * count {
        let mut text = String::new();
        write(&tree, &mut (attempt > 0).then(|| Rng::with_seed(attempt as u64)), &mut text);
        if found.len() < count && !found.contains(&text) {
            found.push(text);
        }
    }
    found
}

/// The result may match more than the pattern does; a probe has the last word.
fn without_lookarounds(pattern: &str) -> String {
    let mut kept = String::new();
    let mut rest = pattern;
    let mut skipped_depth = 0;
    while let Some(first) = rest.chars().next() {
        let length = if first == '\\' {
            1 + rest[1..].chars().next().map_or(0, char::len_utf8)
        } else {
            first.len_utf8()
        };
        let opens_one =
            ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|opening| rest.starts_with(opening));
        match (&rest[..length], skipped_depth) {
            ("(", _) if opens_one || skipped_depth > 0 => skipped_depth += 1,
            (")", 1..) => skipped_depth -= 1,
            (_, 1..) | (r"\Z", _) => {}
            (piece, _) => kept.push_str(piece),
        }
        rest = &rest[length..];
    }
    kept
}

fn write(tree: &Hir, rng: &mut Option<Rng>, text: &mut String) {
    let below = |rng: &mut Option<Rng>, count: usize| {
        rng.as_mut().map_or(0, |rng| rng.usize(..count.max(1)))
    };
    match tree.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(class) => {
            let ranges: Vec<(char, char)> = match class {
                Class::Unicode(class) => {
                    class.iter().map(|range| (range.start(), range.end())).collect()
                }
                Class::Bytes(class) => {
                    class.iter().map(|range| (range.start().into(), range.end().into())).collect()
                }
            };
            let plain: Vec<char> = PLAIN
                .chars()
                .filter(|letter| ranges.iter().any(|(low, high)| (low..=high).contains(&letter)))
                .collect();
            text.extend(
                plain.get(below(rng, plain.len().min(12))).or(ranges.first().map(|(low, _)| low)),
            );
        }
        HirKind::Repetition(repetition) => {
            let times = repetition
                .min
                .saturating_add(below(rng, 3) as u32)
                .min(repetition.max.unwrap_or(u32::MAX));
            (0..times.min(MAX_REPEATS)).for_each(|_| {
                if text.len() < 4096 {
                    write(&repetition.sub, rng, text);
                }
            });
        }
        HirKind::Capture(capture) => write(&capture.sub, rng, text),
        HirKind::Concat(parts) => parts.iter().for_each(|part| write(part, rng, text)),
        HirKind::Alternation(choices) => write(&choices[below(rng, choices.len())], rng, text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sample_matches_its_pattern() {
        for pattern in
            [r"^[A-Z]{3}-\d+$", r"^(?:[0-2]\d:)?[0-5]\d$", r"(?x) ^ (?P<a>0|[1-9]\d*) \. \w+ $"]
        {
            let (regex, samples) = (regex::Regex::new(pattern).unwrap(), matches_of(pattern, 6));
            assert_eq!(samples.len(), 6, "{pattern}");
            assert!(samples.iter().all(|sample| regex.is_match(sample)), "{pattern}: {samples:?}");
        }
    }

    #[test]
    fn lookarounds_are_passed_over() {
        assert_eq!(matches_of(r"^(?!(x|y))ab\Z", 1), ["ab"]);
    }
}
