//! What a report says happens, what it says should happen, and for which inputs.

use std::sync::LazyLock;

use quell_core::Value;
use quell_core::source::{Function, Requirement};
use regex::Regex;

use super::names::{calls_in, resolved};
use super::notation::{expression, is_name_letter};
use crate::Codebase;
use crate::codebase::{called_name, public_name};
use crate::constraints::raise_conditions;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Behaviour {
    /// This value, or any.
    Returns(Option<Value>),
    Raises {
        error: Option<String>,
        message: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Input {
    Is(Value),
    /// Any value that breaks this.
    Breaks(Requirement),
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Statement {
    /// A call of the function with its arguments resolved, and its receiver as written.
    pub call: Option<Value>,
    /// By the position of the parameter, where the report says which.
    pub inputs: Vec<(Option<usize>, Input)>,
    pub observed: Option<Behaviour>,
    pub expected: Option<Behaviour>,
}

const SHOULD: &str = r"\b(?:should|must|ought to|supposed to|expected(?: it)? to|needs to|has to)";
const NOT: &str = r"(?:n't| not| never)";
const ERROR: &str = r"(?:[\w.]+\.|[\w\\]*\\)?((?-i:[A-Z]\w*))";

fn pattern(source: &str) -> Regex {
    let source = source.replace("SHOULD", SHOULD).replace("NOT", NOT).replace("ERROR", ERROR);
    Regex::new(&format!("(?i){source}")).expect("the pattern is valid")
}

static WANTS_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:SHOULD (?:have )?(?:be(?:en)?|return(?:ed)?|give|equal|yield|produce)|\bexpect(?:ed)?(?: result)?|\b(?:instead of|rather than)(?: returning)?|, not)\b:?",
    )
});
static WANTS_NO_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"SHOULD(?:NOT (?:raise|throw|crash|fail|(?:be )?reject)| (?:work|succeed|(?:be )?(?:accept|allow)))",
    )
});
static WANTS_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:SHOULD|\binstead of|\bdoes ?NOT|\bfails to|\bwithout) (?:be )?(?:rais|throw|reject|refus|fail|an error|error)\w*(?:(?: it)?(?: with)?(?: an?)? ERROR)?|(?:\bexpected|\binstead of|SHOULD be)(?: an?)? ERROR|SHOULDNOT (?:be )?(?:accept|allow)",
    )
});
static SEES_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(?:returns|returned|gives|gave|got|yields|produces|actual)\b:?|@ (?:is|=>|->|==?)")
});
static SEES_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:raises|raised|throws|threw|crashes|crashed|fails|rejects|refuses|blows up)\b(?:(?: with)?(?: an?)? ERROR)?",
    )
});
static SEES_NO_ERROR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:accepts|allows|permits|lets)\b"));
static ERROR_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^(?:E +|.*Uncaught )?ERROR(?: \[\w+\])?: (.*?)(?: in \S+\.php\b.*)?\r?$")
});
static GIVEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:accepts|allows|rejects|with|on|for|given|passed)\b"));

/// The words for a kind of input that need no limit.
const STATES: [&str; 6] = ["negative", "positive", "zero", "empty", "none", "null"];

impl Statement {
    pub(super) fn read(codebase: &Codebase, function: &Function, report: &str) -> Self {
        let (call, text) = match own_call(codebase, function, report) {
            Some((call, written)) => (Some(call), report.replacen(written, "@", 1)),
            None => (None, report.to_owned()),
        };
        let (traced, text) = split_trace(codebase, &text.replace('`', "").replace("n’t", "n't"));
        let value_after = |pattern: &Regex| {
            let value = pattern
                .find_iter(&text)
                .find_map(|found| value_at(codebase, &text[found.end()..]))?;
            Some(Behaviour::Returns(Some(value)))
        };
        let error_in = |pattern: &Regex| {
            pattern.captures_iter(&text).find_map(|found| {
                let error =
                    found.iter().skip(1).flatten().next().map(|name| name.as_str().to_owned());
                let is_meant = !text[found.get_match().end()..].starts_with(" to ")
                    && error.as_ref().is_none_or(|name| is_error(codebase, name));
                is_meant.then_some(Behaviour::Raises { error, message: None })
            })
        };
        let works = |pattern: &Regex| pattern.is_match(&text).then_some(Behaviour::Returns(None));
        let observed = traced
            .or_else(|| value_after(&SEES_VALUE))
            .or_else(|| error_in(&SEES_ERROR))
            .or_else(|| works(&SEES_NO_ERROR));
        let implied = match observed {
            Some(Behaviour::Raises { .. }) => Some(Behaviour::Returns(None)),
            Some(Behaviour::Returns(None)) => {
                Some(Behaviour::Raises { error: None, message: None })
            }
            _ => None,
        };
        // What is wanted in words that cannot be read must not be taken for "anything but an error".
        let implied = implied.filter(|_| !WANTS_VALUE.is_match(&text));
        let expected = value_after(&WANTS_VALUE)
            .or_else(|| works(&WANTS_NO_ERROR))
            .or_else(|| error_in(&WANTS_ERROR))
            .or(implied);
        let inputs = if call.is_some() { Vec::new() } else { inputs(codebase, function, &text) };
        Self { call, inputs, observed, expected }
    }
}

fn own_call<'r>(
    codebase: &Codebase,
    function: &Function,
    report: &'r str,
) -> Option<(Value, &'r str)> {
    calls_in(report).into_iter().find_map(|(call, written)| {
        let is_own = called_name(&call) == Some(public_name(function));
        let Value::Call { callee, mut args } = call else { return None };
        for arg in &mut args {
            arg.value = resolved(codebase, &arg.value)?;
        }
        // `charge()` is often just a way to write the name.
        let is_name = args.is_empty() && function.params.iter().any(|param| !param.is_optional);
        (is_own && !is_name).then(|| (callee.call(args), written))
    })
}

/// The error that a pasted traceback ends in, and the reporter's own words around it.
fn split_trace(codebase: &Codebase, text: &str) -> (Option<Behaviour>, String) {
    let is_python = text.contains("Traceback (most");
    if !(is_python || text.contains("Uncaught ") || text.contains("  at ")) {
        return (None, text.to_owned());
    }
    let mut errors = ERROR_LINE.captures_iter(text).filter(|line| is_error(codebase, &line[1]));
    let error = if is_python { errors.last() } else { errors.next() };
    let error = error.map(|line| Behaviour::Raises {
        error: Some(line[1].to_owned()),
        message: Some(line[2].to_owned()),
    });
    let is_traced = |line: &str| {
        line.starts_with([' ', '\t', '#'])
            || ERROR_LINE.captures(line).is_some_and(|line| is_error(codebase, &line[1]))
    };
    (error, text.lines().filter(|line| !is_traced(line)).collect::<Vec<_>>().join("\n"))
}

fn is_error(codebase: &Codebase, name: &str) -> bool {
    name.ends_with("Error")
        || name.ends_with("Exception")
        || super::names::class_named(codebase, name).is_some()
}

fn value_at(codebase: &Codebase, text: &str) -> Option<Value> {
    let text = text.trim_start();
    let worded = [
        ("zero", Value::Int(0)),
        ("an empty list", Value::List(Vec::new())),
        ("an empty array", Value::List(Vec::new())),
        ("an empty string", Value::str("")),
        ("an empty dict", Value::Map(Vec::new())),
    ];
    let (value, rest) = worded
        .into_iter()
        .find_map(|(words, value)| Some((value, text.strip_prefix(words)?)))
        .or_else(|| expression(text))?;
    // "3 items" and "50%" are not the value 3 or 50.
    let next = rest
        .trim_start_matches(' ')
        .split(|letter| !is_name_letter(letter))
        .next()
        .unwrap_or_default();
    let has_unit = rest.starts_with('%')
        || ["items", "elements", "characters", "rows", "times", "or"].contains(&next);
    resolved(codebase, &value).filter(|value| !has_unit && !matches!(value, Value::Symbol(_)))
}

fn inputs(codebase: &Codebase, function: &Function, text: &str) -> Vec<(Option<usize>, Input)> {
    let state = |phrase: &str| {
        Some(Input::Breaks(raise_conditions(&format!("if x is {phrase}"), &["x"]).pop()?.1))
    };
    let mut inputs = Vec::new();
    for (position, param) in function.params.iter().enumerate() {
        let name = heck::ToSnakeCase::to_snake_case(param.name.as_str())
            .split('_')
            .map(regex::escape)
            .collect::<Vec<_>>()
            .join("[_ ]?");
        let mention = pattern(&format!(
            r"(?:(\S+) (?:(?:for|as) (?:the )?)?)?\b{name}s?\b(?: *(?:==?|:)| (?:is|are|of|set to|equal to|equals)\b)?"
        ));
        let read = |found: regex::Captures| {
            let after = &text[found.get_match().end()..];
            let words: Vec<&str> = after.split_whitespace().take(6).collect();
            let before = found.get(1).map_or("", |word| word.as_str());
            let stated = (1..=words.len()).rev().find_map(|count| {
                state(words[..count].join(" ").trim_end_matches([',', '.', ';']))
            });
            value_at(codebase, after)
                .map(Input::Is)
                .or(stated)
                .or_else(|| state(before))
                .or_else(|| value_at(codebase, before).map(Input::Is))
        };
        inputs.extend(
            mention.captures_iter(text).find_map(read).map(|input| (Some(position), input)),
        );
    }
    if inputs.is_empty() {
        let unnamed = GIVEN.find_iter(text).find_map(|found| {
            let after = &text[found.end()..];
            let mut words = after
                .split_whitespace()
                .take(2)
                .map(|word| word.trim_end_matches([',', '.']).to_lowercase());
            value_at(codebase, after)
                .map(Input::Is)
                .or_else(|| state(&words.find(|word| STATES.contains(&word.as_str()))?))
        });
        inputs.extend(unnamed.map(|input| (None, input)));
    }
    inputs
}
