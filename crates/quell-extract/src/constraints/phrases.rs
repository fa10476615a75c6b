//! English in doc comments that states a rule. What is hedged or unclear states none, since a wrong
//! reading would accuse the code of a bug.

use std::sync::LazyLock;

use quell_core::Value;
use quell_core::source::{Relation, Requirement};
use regex::Regex;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

const NUMBER: &str = r"\$?(-?[0-9][0-9_,]*(?:\.[0-9]+)?|zero|one)";
const UNITS: &str = "characters?|chars|letters|items?|elements?|entries|bytes";

static MODAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)\b(?:(must not|must never|cannot|can not|can't|may not|shall not)|must|has to|needs to|shall) (?:be |have |contain )?",
    )
});
static HEDGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)\b(?:if|when|unless|except|otherwise|only|each|every|all|any|its|their|ignored|clamped|e\.g)\b",
    )
});
static COMPARISON: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"^(?:strictly )?([a-z <>=]+?) ?{NUMBER}(?: ({UNITS})(?: long)?)?$"))
});
static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^(?:between|from|in the range) {NUMBER} (?:and|to) {NUMBER}(?: ({UNITS})(?: long)?)?,? ?\(?(inclusive|exclusive)?\)?$"
    ))
});
static INTERVAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^in (?:the )?(?:range |interval )?([\[(])(-?[0-9.]+), ?(-?[0-9.]+)([\])]?)$")
});
static KEYS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)\b(?:dict|dictionary|mapping|map|object|array)\b[a-z ]*? (?:with|containing|having) (?:the )?(?:following )?(keys?:? |fields:? )?",
    )
});

/// Drops the marks of code and emphasis, which say nothing about the rule.
fn plain(text: &str) -> String {
    text.replace(['`', '*'], "").replace('≥', ">=").replace('≤', "<=")
}

pub(super) fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split(". ").flat_map(|part| part.split("; ")).map(|part| part.trim().trim_end_matches('.'))
}

/// What prose requires of the parameters: "amount must be greater than 0".
/// `about` is the parameter that the text describes, which a sentence may leave unsaid.
pub(super) fn requirements(
    text: &str,
    params: &[&str],
    about: Option<usize>,
) -> Vec<(usize, Requirement)> {
    let lower = text.to_ascii_lowercase();
    if !["must", "can", "may not", "shall", "has to", "needs to", "one of"]
        .iter()
        .any(|word| lower.contains(word))
    {
        return Vec::new();
    }
    let mut found = Vec::new();
    for sentence in sentences(&plain(text)).filter(|sentence| !HEDGE.is_match(sentence)) {
        let modals: Vec<_> = MODAL.captures_iter(sentence).collect();
        let mut subject = None;
        for (position, modal) in modals.iter().enumerate() {
            let whole = modal.get_match();
            let before = sentence[..whole.start()].trim_end();
            let last = before.rsplit(' ').next().unwrap_or_default().to_ascii_lowercase();
            let is_unsaid = before.is_empty()
                || before.ends_with([',', '(', ':', '-'])
                || ["it", "which", "this", "value"].contains(&&*last);
            let carried = subject.filter(|_| ["and", "but"].contains(&&*last));
            subject = param_named(&last, params).or(carried).or(about.filter(|_| is_unsaid));
            let end =
                modals.get(position + 1).map_or(sentence.len(), |next| next.get_match().start());
            let rest = sentence[whole.end()..end]
                .trim_end()
                .trim_end_matches(" and")
                .trim_end_matches(" but");
            let rest = rest.split(" (default").next().unwrap_or(rest).trim_end_matches([')', ',']);
            let rules = if modal.get(1).is_some() { forbidden(rest) } else { required(rest) };
            found.extend(rules.into_iter().filter_map(|rule| Some((subject?, rule))));
        }
        if let (true, Some(about), Some(at)) =
            (modals.is_empty(), about, sentence.to_ascii_lowercase().find("one of"))
        {
            found.extend(
                required(sentence[at..].trim_end_matches(')'))
                    .into_iter()
                    .map(|rule| (about, rule)),
            );
        }
    }
    found
}

/// What the condition of a documented error requires: "if amount is zero or negative".
pub(crate) fn raise_conditions(text: &str, params: &[&str]) -> Vec<(usize, Requirement)> {
    let text = plain(text);
    let Some(sentence) = sentences(&text).next() else { return Vec::new() };
    let lower = sentence.to_ascii_lowercase();
    let Some(opening) = ["if ", "when ", "raised if ", "raised when ", "thrown if "]
        .into_iter()
        .find(|word| lower.starts_with(word))
    else {
        return Vec::new();
    };
    let mut clauses: Vec<(usize, Vec<&str>)> = Vec::new();
    let mut previous = "or";
    for word in sentence[opening.len()..]
        .split_whitespace()
        .filter(|word| !["the", "if", "given"].contains(word))
    {
        match (
            param_named(word, params).filter(|_| previous == "or" || previous.ends_with(',')),
            clauses.last_mut(),
        ) {
            (Some(param), _) => clauses.push((param, Vec::new())),
            (None, Some((_, words))) => words.push(word),
            (None, None) => return Vec::new(),
        }
        previous = word;
    }
    let read = |(param, words): (usize, Vec<&str>)| {
        let clause = words.join(" ");
        let clause = clause.trim_end_matches(" or").trim_end_matches(',');
        let clause =
            clause.strip_prefix("is ").or_else(|| clause.strip_prefix("has ")).unwrap_or(clause);
        let rules = clause.strip_prefix("not ").map_or_else(|| forbidden(clause), required);
        rules.into_iter().map(move |rule| (param, rule))
    };
    clauses.into_iter().flat_map(read).collect()
}

fn param_named(word: &str, params: &[&str]) -> Option<usize> {
    let word = word.trim_matches(['$', '"', '\'']);
    params.iter().position(|param| !word.is_empty() && param.eq_ignore_ascii_case(word))
}

/// The rules for a value that must be as `phrase` says.
fn required(phrase: &str) -> Vec<Requirement> {
    if let Some(rules) = range(&phrase.to_ascii_lowercase()).or_else(|| interval(phrase)) {
        return rules;
    }
    let parts = || phrase.split(" and ").map(state).collect::<Option<Vec<_>>>();
    let rules = state(phrase).map(|whole| vec![whole]).or_else(parts).unwrap_or_default();
    rules.into_iter().filter_map(|State { holds, .. }| holds).collect()
}

/// The rules for a value that must not be as `phrase` says.
fn forbidden(phrase: &str) -> Vec<Requirement> {
    if interval(phrase).is_some() {
        return Vec::new();
    }
    let parts = || phrase.split(" or ").map(state).collect::<Option<Vec<_>>>();
    let rules = state(phrase).map(|whole| vec![whole]).or_else(parts).unwrap_or_default();
    rules.into_iter().filter_map(|State { fails, .. }| fails).collect()
}

/// Something a value can be, as the rule that it holds and the rule that it does not.
struct State {
    holds: Option<Requirement>,
    fails: Option<Requirement>,
}

fn state(phrase: &str) -> Option<State> {
    let bound = |relation: Relation, limit: Value| State {
        holds: Some(Requirement::Bound(relation, limit.clone())),
        fails: Some(Requirement::Bound(relation.negated(), limit)),
    };
    let length = |relation: Relation, limit: i64| State {
        holds: Some(Requirement::Length(relation, limit)),
        fails: Some(Requirement::Length(relation.negated(), limit)),
    };
    let lower = phrase.to_ascii_lowercase();
    if let Some(list) = ["one of", "either", "in "]
        .into_iter()
        .find_map(|word| lower.starts_with(word).then(|| &phrase[word.len()..]))
    {
        let values = choices(list)?;
        return Some(State {
            holds: Some(Requirement::OneOf(values.clone())),
            fails: Some(Requirement::NoneOf(values)),
        });
    }
    let bare = ["a ", "an ", "strictly "]
        .iter()
        .fold(lower.as_str(), |text, word| text.strip_prefix(word).unwrap_or(text));
    let bare = [" integer", " number", " int", " value", " string", " list"]
        .iter()
        .fold(bare, |text, noun| text.trim_end_matches(noun));
    Some(match bare {
        "positive" => bound(Relation::Greater, Value::Int(0)),
        "negative" => bound(Relation::Less, Value::Int(0)),
        "non-negative" | "nonnegative" | "zero or positive" | "zero or more" => {
            bound(Relation::AtLeast, Value::Int(0))
        }
        "non-positive" | "zero or negative" | "negative or zero" | "zero or less" => {
            bound(Relation::AtMost, Value::Int(0))
        }
        "zero" | "0" => {
            State { holds: None, fails: Some(Requirement::NoneOf(vec![Value::Int(0)])) }
        }
        "non-zero" | "nonzero" => {
            State { holds: Some(Requirement::NoneOf(vec![Value::Int(0)])), fails: None }
        }
        "none" | "null" => State { holds: None, fails: Some(Requirement::NotNull) },
        "empty" => length(Relation::Less, 1),
        "non-empty" | "nonempty" => length(Relation::AtLeast, 1),
        _ => {
            let found = COMPARISON.captures(&lower)?;
            let (relation, limit) = (relation(&found[1])?, number(&found[2])?);
            match (
                found.get(3).is_some()
                    || found[1].contains("longer")
                    || found[1].contains("shorter"),
                limit,
            ) {
                (true, Value::Int(limit)) => length(relation, limit),
                (_, limit) => bound(relation, limit),
            }
        }
    })
}

fn relation(words: &str) -> Option<Relation> {
    Some(match words.trim() {
        "greater than" | "more than" | "larger than" | "longer than" | "above" | "over"
        | "exceed" | "exceeds" | ">" => Relation::Greater,
        "less than" | "fewer than" | "smaller than" | "shorter than" | "below" | "under" | "<" => {
            Relation::Less
        }
        "at least" | "greater than or equal to" | "no less than" | ">=" => Relation::AtLeast,
        "at most" | "less than or equal to" | "no more than" | "no longer than" | "<=" => {
            Relation::AtMost
        }
        _ => return None,
    })
}

/// "Between" may or may not take in its ends, so unless it says, only what lies beyond them is refused.
fn range(phrase: &str) -> Option<Vec<Requirement>> {
    let found = RANGE.captures(phrase)?;
    let is_exclusive = found.get(4).is_some_and(|word| word.as_str() == "exclusive");
    let relations = if is_exclusive {
        [Relation::Greater, Relation::Less]
    } else {
        [Relation::AtLeast, Relation::AtMost]
    };
    let rule = |(relation, limit): (Relation, &str)| match (found.get(3), number(limit)?) {
        (Some(_), Value::Int(limit)) => Some(Requirement::Length(relation, limit)),
        (_, limit) => Some(Requirement::Bound(relation, limit)),
    };
    relations.into_iter().zip([&found[1], &found[2]]).map(rule).collect()
}

/// "in [0, 1)"
fn interval(phrase: &str) -> Option<Vec<Requirement>> {
    let found = INTERVAL.captures(phrase)?;
    let lower = if &found[1] == "[" { Relation::AtLeast } else { Relation::Greater };
    // A closing parenthesis at the end of a phrase has been trimmed away.
    let upper = if &found[4] == "]" { Relation::AtMost } else { Relation::Less };
    Some(vec![
        Requirement::Bound(lower, number(&found[2])?),
        Requirement::Bound(upper, number(&found[3])?),
    ])
}

fn number(text: &str) -> Option<Value> {
    let digits = text.replace(['_', ','], "").replace("zero", "0").replace("one", "1");
    digits.parse().map(Value::Int).or_else(|_| digits.parse().map(Value::float)).ok()
}

fn listed(list: &str) -> Vec<&str> {
    let list = list.trim_matches([' ', ':', '{', '}', '[', ']', '(', ')']);
    let items =
        list.split(',').flat_map(|item| item.split(" or ")).flat_map(|item| item.split(" and "));
    items.map(str::trim).filter(|item| !item.is_empty()).collect()
}

fn unquoted(item: &str) -> Option<&str> {
    ['"', '\''].into_iter().find_map(|quote| {
        item.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote))
    })
}

fn is_identifier(word: &str) -> bool {
    word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

fn choices(list: &str) -> Option<Vec<Value>> {
    // Such words name a type or a special value, not a string.
    let is_type_word = |item: &str| {
        ["none", "null", "true", "false", "int", "str", "string", "list", "dict"]
            .contains(&&*item.to_ascii_lowercase())
    };
    let choice = |item: &str| match unquoted(item) {
        Some(text) => Some(Value::str(text)),
        None if item.starts_with(|first: char| first.is_ascii_digit()) => number(item),
        None => (is_identifier(item) && !is_type_word(item)).then(|| Value::str(item)),
    };
    listed(list)
        .into_iter()
        .map(choice)
        .collect::<Option<Vec<_>>>()
        .filter(|values| values.len() > 1)
}

/// The keys that a description of a result lists: "dict with id, status and amount".
pub(super) fn result_keys(text: &str) -> Vec<String> {
    if !text.contains("with") && !text.contains("ing ") {
        return Vec::new();
    }
    let text = plain(text);
    let Some(found) = KEYS.captures(&text) else { return Vec::new() };
    let list = sentences(&text[found.get_match().end()..]).next().unwrap_or_default();
    let (list, says_keys) =
        list.strip_suffix(" keys").map_or((list, found.get(1).is_some()), |list| (list, true));
    let key =
        |item: &str| unquoted(item).or(is_identifier(item).then_some(item)).map(str::to_owned);
    let keys = listed(list).into_iter().map(key).collect::<Option<Vec<_>>>().unwrap_or_default();
    if says_keys || keys.len() > 1 { keys } else { Vec::new() }
}

#[cfg(test)]
mod tests;
