//! Changes to a string that a parser reads, a token at a time.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::maker::interleave;

const MAX_TOKENS: usize = 24;
const NESTING_LIMITS: RangeInclusive<i64> = 8..=2000;
const NUMBERS: [&str; 10] =
    ["0", "1", "7", "13", "24", "60", "99", "256", "-1", "99999999999999999"];

/// Runs of digits, runs of letters, and every other character alone.
fn tokens(text: &str) -> Vec<&str> {
    let class = |letter: char| (letter.is_ascii_digit(), letter.is_alphabetic());
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let length = match class(first) {
            (false, false) => first.len_utf8(),
            own => rest.find(|letter| class(letter) != own).unwrap_or(rest.len()),
        };
        tokens.push(&rest[..length]);
        rest = &rest[length..];
    }
    tokens
}

/// The slips that people make: the text cut short, or with one token left out, doubled or wrong.
pub(super) fn slips(text: &str) -> Vec<String> {
    let tokens = tokens(text);
    if !(2..=MAX_TOKENS).contains(&tokens.len()) {
        return Vec::new();
    }
    let at_each = |change: &dyn Fn(&str) -> String| {
        let changed =
            |at: usize| tokens[..at].concat() + &change(tokens[at]) + &tokens[at + 1..].concat();
        (0..tokens.len()).rev().map(changed).collect()
    };
    let wrong = |token: &str| if token.parse::<u64>().is_ok() { "999" } else { "!" }.to_owned();
    interleave(vec![
        (1..tokens.len()).rev().map(|count| tokens[..count].concat()).collect(),
        at_each(&|_| String::new()),
        at_each(&wrong),
        at_each(&|token| token.repeat(2)),
    ])
}

/// `text` with about `levels` more of an opening bracket, for a limit on nesting.
pub(super) fn deepened(text: &str, levels: i64) -> Vec<String> {
    let (Some(at), true) = (text.find(['[', '(', '{']), NESTING_LIMITS.contains(&levels)) else {
        return Vec::new();
    };
    let deeper =
        |more: i64| [&text[..at], &text[at..=at].repeat(more as usize), &text[at..]].concat();
    vec![deeper(levels + 1), deeper(levels)]
}

/// `text` with a few tokens, a word or a number changed, often to `piece` or a part of it.
pub(super) fn spliced(text: &str, piece: &str, rng: &mut Rng) -> String {
    let mut own = tokens(text);
    let numbers: Vec<usize> = (0..own.len()).filter(|&at| own[at].parse::<u64>().is_ok()).collect();
    let start = rng.usize(..=own.len());
    let end = rng.usize(start..=own.len().min(start + 3));
    match rng.usize(..8) {
        0 | 1 if !numbers.is_empty() => {
            own[numbers[rng.usize(..numbers.len())]] = NUMBERS[rng.usize(..NUMBERS.len())];
        }
        2 | 3 if text.contains([' ', '\n']) => {
            let mut words: Vec<&str> = text.split_inclusive([' ', '\n']).collect();
            let at = rng.usize(..words.len());
            let word = words[at];
            words.splice(at..=at, [piece, &word[word.trim_end().len()..]]);
            own = words;
        }
        4 => {
            let other = tokens(piece);
            own.splice(start.., other[rng.usize(..=other.len())..].iter().copied());
        }
        5 => own.extend([["\n", " ", ","][rng.usize(..3)], if rng.bool() { text } else { piece }]),
        _ => drop(own.splice(start..end, [piece])),
    }
    own.concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_keep_whole_tokens() {
        let slips = slips("é=12]");
        for expected in ["é=12", "é12]", "é=999]", "é=12]]"] {
            assert!(slips.iter().any(|slip| slip == expected), "{expected} in {slips:?}");
        }
        assert!(slips.iter().all(|slip| slip != "é=1"));
    }
}
