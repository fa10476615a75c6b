//! Constraints in plain words: descriptions for reports, and behaviours for test names.

use heck::ToSnakeCase;
use quell_core::source::{Comparison, Relation, Requirement, Term, Test, Type};
use quell_core::{Language, Value};

use super::exits::{Exit, Turn};
use super::guards::{extent, name_of};
use crate::target::Gap;

const MAX_NAME_WORDS: usize = 7;
const MAX_QUOTE_CHARS: usize = 70;

/// "amount must be greater than 0"
pub(super) fn rule(language: &dyn Language, subject: &str, requirement: &Requirement) -> String {
    let list = |values: &[Value]| {
        shorten(
            &values.iter().map(|value| language.print_value(value)).collect::<Vec<_>>().join(", "),
        )
    };
    match requirement {
        Requirement::Bound(relation, limit) => {
            format!("{subject} must be {}{}", comparative(*relation), language.print_value(limit))
        }
        Requirement::Length(Relation::Greater | Relation::NotEqual, 0)
        | Requirement::Length(Relation::AtLeast, 1) => {
            format!("{subject} must not be empty")
        }
        Requirement::Length(relation, limit) => {
            format!("the length of {subject} must be {}{limit}", comparative(*relation))
        }
        Requirement::Pattern(pattern) => format!("{subject} must match {}", shorten(pattern)),
        Requirement::OneOf(values) if values.len() == 1 => {
            format!("{subject} must be {}", list(values))
        }
        Requirement::OneOf(values) => format!("{subject} must be one of {}", list(values)),
        Requirement::NoneOf(values) if values.len() == 1 => {
            format!("{subject} must not be {}", list(values))
        }
        Requirement::NoneOf(values) => format!("{subject} must not be any of {}", list(values)),
        Requirement::NotNull => {
            format!("{subject} must not be {}", language.print_value(&Value::Null))
        }
    }
}

fn comparative(relation: Relation) -> &'static str {
    match relation {
        Relation::Less => "less than ",
        Relation::AtMost => "at most ",
        Relation::Greater => "greater than ",
        Relation::AtLeast => "at least ",
        Relation::Equal | Relation::In => "",
        Relation::NotEqual | Relation::NotIn => "other than ",
    }
}

/// "raises ValueError when start > stop"
pub(super) fn circumstance(exit: &Exit, text: &str) -> String {
    let error = exit.raise.error.as_ref().map_or("an error", |error| &error.name);
    let message =
        exit.raise.message.iter().map(|piece| piece.trim()).filter(|piece| !piece.is_empty());
    let mut message = message.collect::<Vec<_>>().join(" … ");
    // A value follows.
    if exit.raise.message.last().is_some_and(|piece| piece.ends_with([' ', '=', ':'])) {
        message += " …";
    }
    if message.contains(char::is_alphabetic) {
        return format!("raises {error}: {}", shorten(&message));
    }
    let when = match exit.last_turn() {
        Some(Turn::Inside(condition, truth) | Turn::Past(condition, truth)) => {
            match condition.atoms(*truth).as_slice() {
                [(atom, truth)] => {
                    format!("{} {}", if *truth { "when" } else { "unless" }, atom.span.text(text))
                }
                _ => extent(condition)
                    .map(|span| format!("depending on {}", span.text(text)))
                    .unwrap_or_default(),
            }
        }
        Some(Turn::Caught(handler)) if !handler.catches.is_empty() => {
            format!("in place of {}", handler.catches.join(" or "))
        }
        _ => String::new(),
    };
    format!("raises {error} {}", shorten(&when)).trim_end().to_owned()
}

/// "rejects zero amount"
pub(super) fn rejection(subject: &str, requirement: &Requirement) -> String {
    let subject = words(subject);
    match requirement {
        Requirement::Bound(relation, limit) => match (relation, number(limit).as_str()) {
            (Relation::Greater | Relation::Less, "0") | (Relation::AtLeast, "1") => {
                format!("rejects zero {subject}")
            }
            (Relation::AtLeast, "0") => format!("rejects negative {subject}"),
            (Relation::AtLeast, limit) => format!("rejects {subject} below {limit}"),
            (Relation::AtMost, limit) => format!("rejects {subject} above {limit}"),
            (_, limit) => format!("rejects {subject} of {limit}"),
        },
        Requirement::Length(Relation::Greater | Relation::NotEqual, 0)
        | Requirement::Length(Relation::AtLeast, 1) => {
            format!("rejects empty {subject}")
        }
        Requirement::Length(Relation::Greater | Relation::AtLeast, _) => {
            format!("rejects too short {subject}")
        }
        Requirement::Length(Relation::Less | Relation::AtMost, _) => {
            format!("rejects too long {subject}")
        }
        Requirement::Length(..) => format!("rejects {subject} of wrong length"),
        Requirement::Pattern(_) => format!("rejects malformed {subject}"),
        Requirement::OneOf(values) => match values.as_slice() {
            [only] if only.as_number().is_some() => {
                format!("rejects {subject} other than {}", number(only))
            }
            _ => format!("rejects unknown {subject}"),
        },
        Requirement::NoneOf(values) => match values.as_slice() {
            [only] if only.as_number() == Some(0.0) => format!("rejects zero {subject}"),
            [only] if only.length() == Some(0) => format!("rejects empty {subject}"),
            _ => format!("rejects forbidden {subject}"),
        },
        Requirement::NotNull => format!("rejects missing {subject}"),
    }
}

/// "accepts amount of 500"
pub(super) fn acceptance(subject: &str, requirement: &Requirement) -> String {
    let subject = words(subject);
    match requirement {
        Requirement::Bound(Relation::Greater, limit) => {
            format!("accepts {subject} just above {}", number(limit))
        }
        Requirement::Bound(Relation::Less, limit) => {
            format!("accepts {subject} just below {}", number(limit))
        }
        Requirement::Bound(_, limit) => format!("accepts {subject} of {}", number(limit)),
        Requirement::Length(Relation::Greater | Relation::AtLeast, _) => {
            format!("accepts shortest {subject}")
        }
        Requirement::Length(..) => format!("accepts longest {subject}"),
        _ => format!("accepts valid {subject}"),
    }
}

/// "accepts start equal to stop"
pub(super) fn edge(comparison: &Comparison, gap: Gap, is_accepting: bool) -> Option<String> {
    let side = |term: &Term| match term {
        Term::Length(inner) => Some(format!("{} length", words(&name_of(inner)?))),
        other => name_of(other).map(|name| words(&name)),
    };
    let verb = if is_accepting { "accepts" } else { "rejects" };
    let relation = match gap {
        Gap::Tie => "equal to",
        Gap::WithinOne(sign) | Gap::Any(sign) if sign > 0.0 => "above",
        _ => "below",
    };
    Some(match (side(&comparison.left.term), side(&comparison.right.term)) {
        (Some(left), Some(right)) => format!("{verb} {left} {relation} {right}"),
        (Some(only), None) | (None, Some(only)) => format!("{verb} {only} at its limit"),
        (None, None) => return None,
    })
}

/// The behaviour of a guard that is more than a demand on one variable.
pub(super) fn refusal(exit: &Exit) -> String {
    let atoms =
        exit.own_condition().map(|(condition, truth)| condition.atoms(truth)).unwrap_or_default();
    let by_condition = match atoms.as_slice() {
        [(atom, truth)] => match (&atom.test, truth) {
            (Test::HasType(term, ty), false) | (Test::LacksType(term, ty), true) => name_of(term)
                .map(|name| match ty {
                    Type::Callable => format!("rejects non callable {}", words(&name)),
                    _ => format!("rejects {} of wrong type", words(&name)),
                }),
            (Test::Truthy(term @ Term::Field(_)), true) => {
                name_of(term).map(|name| format!("raises when {}", words(&name)))
            }
            _ => None,
        },
        _ => None,
    };
    by_condition.or_else(|| from_message(&exit.raise.message.join(" "))).unwrap_or_else(|| {
        format!(
            "raises {}",
            exit.raise
                .error
                .as_ref()
                .map_or_else(|| "error".to_owned(), |error| words(&error.name))
        )
    })
}

/// "reports unknown option"
pub(crate) fn from_message(message: &str) -> Option<String> {
    let sentence =
        message.split(". ").next()?.split("; ").next()?.split(" (").next()?.replace("n't", "nt");
    let plain = sentence
        .split_whitespace()
        .filter(|word| !word.contains(['%', '{', '\\']))
        .collect::<Vec<_>>()
        .join(" ");
    let all = words(&plain);
    let is_filler = |word: &&str| ["a", "an", "the"].contains(word);
    let mut kept: Vec<&str> =
        all.split_whitespace().filter(|word| !is_filler(word)).take(MAX_NAME_WORDS).collect();
    let dangles = [
        "of", "to", "or", "and", "not", "got", "for", "in", "with", "but", "be", "is", "than",
        "when", "if", "must", "can", "only", "because", "either",
    ];
    while kept.pop_if(|word| dangles.contains(word)).is_some() {}
    (!kept.is_empty()).then(|| format!("reports {}", kept.join(" ")))
}

/// Lower-case words, from an identifier or a sentence.
pub(crate) fn words(text: &str) -> String {
    text.to_snake_case().replace('_', " ")
}

fn number(value: &Value) -> String {
    let text =
        value.as_number().map_or_else(|| "its limit".to_owned(), |number| number.to_string());
    text.replace('-', "minus ").replace('.', " point ")
}

pub(super) fn shorten(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MAX_QUOTE_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
