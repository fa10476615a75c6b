//! What a test should expect, given what its call was seen to do.

use quell_core::Value;
use quell_core::observation::{Ending, Raised, Seen};
use quell_core::plan::{Claim, Expectation, Predicate, RESULT, Step};
use quell_core::source::{Access, Type, Visibility};

use super::examination::Examined;
use crate::Codebase;
use crate::constraints::raise_at;
use crate::search::{Aim, weight};
use crate::target::Goal;

const MAX_MESSAGE_CHARS: usize = 60;
const MAX_LITERAL_WEIGHT: u32 = 40;

/// `violated` is how the call ended under the violation, where that was tried. The expectation tells the two apart.
pub(super) fn of(
    codebase: &Codebase,
    aim: &Aim,
    witness: &Examined,
    violated: Option<&Ending>,
) -> Option<Expectation> {
    match &witness.observation.ending {
        Ending::Raised(error) => {
            let other = if let Some(Ending::Raised(other)) = violated { Some(other) } else { None };
            let rival = other.filter(|other| other.lineage.contains(&error.class.name));
            let field = error
                .fields
                .first()
                .filter(|_| !matches!(&aim.check.goal, Goal::Raise(_)) || error.origin.is_none())
                .cloned();
            let mut messages =
                messages(codebase, aim, error, witness).into_iter().filter(|_| field.is_none());
            let message =
                messages.find(|message| rival.is_none_or(|rival| !rival.message.contains(message)));
            (rival.is_none() || message.is_some()).then(|| Expectation::Raises {
                error: error.class.clone(),
                message,
                field,
            })
        }
        Ending::Returned(seen) => {
            let mut claims = claims_on(codebase, witness, seen).into_iter();
            match violated {
                Some(Ending::Returned(other)) => {
                    let also_true = claims_on(codebase, witness, other);
                    // Most languages hold 4 and 4.0 to be equal.
                    let is_same_number =
                        seen.literal.as_ref().and_then(Value::as_number).is_some_and(|number| {
                            other.literal.as_ref().and_then(Value::as_number) == Some(number)
                        });
                    let differs = |claim: &Claim| {
                        seen != other && !is_same_number && !also_true.contains(claim)
                    };
                    claims.find(differs).map(|claim| Expectation::Holds(vec![claim]))
                }
                Some(Ending::Stopped) => None,
                _ => Some(
                    claims
                        .next()
                        .map_or(Expectation::DoesNotRaise, |claim| Expectation::Holds(vec![claim])),
                ),
            }
        }
        Ending::Stopped => None,
    }
}

/// Parts of an error's message that will be the same on every run, the most telling first.
fn messages(codebase: &Codebase, aim: &Aim, error: &Raised, witness: &Examined) -> Vec<String> {
    let mut pieces: Vec<String> =
        aim.check.goal.guard().map(|guard| guard.message.clone()).unwrap_or_default();
    if let Some((_, raise)) = error.origin.and_then(|mark| raise_at(codebase, mark)) {
        pieces.extend(raise.message.iter().cloned());
    }
    let lines = pieces.iter().flat_map(|piece| piece.lines());
    let mut fixed: Vec<&str> = lines
        .map(tidy)
        .filter(|piece| is_telling(piece) && error.message.contains(piece))
        .collect();
    fixed.sort_by_key(|piece| std::cmp::Reverse(piece.len()));
    // The language's own errors are worded anew in each version.
    let is_projects_own = error.origin.is_some() || codebase.find_class(&error.class).is_some();
    let seen = error
        .message
        .lines()
        .next()
        .filter(|_| witness.ends_alike && is_projects_own)
        .unwrap_or_default();
    let seen = seen
        .split(|letter: char| letter.is_ascii_digit() && !witness.is_steady)
        .next()
        .unwrap_or_default();
    let before_any_object = tidy(
        seen.split(['<', '\\']).next().unwrap_or_default().split("0x").next().unwrap_or_default(),
    );
    fixed.extend(Some(before_any_object).filter(|text| is_telling(text)));
    fixed.into_iter().flat_map(|text| [opening(text), text]).map(str::to_owned).collect()
}

fn tidy(piece: &str) -> &str {
    // "must be positive, n =" ends in the label of a value that follows.
    let label =
        piece.trim_end().strip_suffix('=').and_then(|text| text.trim_end().rsplit_once(", "));
    let piece = label.filter(|(_, label)| !label.contains(' ')).map_or(piece, |(before, _)| before);
    let piece =
        piece.trim_matches(|letter: char| letter.is_whitespace() || ":;,.=-".contains(letter));
    let is_unpaired = |quote: char| piece.matches(quote).count() % 2 == 1;
    let piece = piece.trim_matches(|letter: char| "'\"`".contains(letter) && is_unpaired(letter));
    let piece =
        piece.trim_start_matches([')', ']', ' ', '.', ',']).trim_end_matches(['(', '[', ' ', ':']);
    [", not", ", got", ", but got", ". Got"]
        .iter()
        .fold(piece, |piece, tail| piece.trim_end_matches(tail))
}

fn is_telling(piece: &str) -> bool {
    piece.chars().filter(|letter| letter.is_alphabetic()).count() >= 4
}

/// The first words of a long message.
fn opening(text: &str) -> &str {
    let Some((limit, _)) = text.char_indices().nth(MAX_MESSAGE_CHARS) else { return text };
    let head = &text[..limit];
    let clause = [". ", ", ", "; ", " ("]
        .iter()
        .filter_map(|mark| head.find(mark))
        .filter(|&at| at >= 20)
        .min();
    tidy(&head[..clause.or(head.rfind(' ')).unwrap_or(limit)])
}

/// What is true of a result and worth saying, the most telling first.
fn claims_on(codebase: &Codebase, witness: &Examined, seen: &Seen) -> Vec<Claim> {
    if matches!(witness.script.act, Value::Assign { .. } | Value::Enter(_))
        || seen.literal == Some(Value::Null)
        || seen.literal == Some(Value::Undefined)
    {
        return Vec::new();
    }
    let result = || Value::Local(RESULT.to_owned());
    let claim = |predicate| Claim { subject: result(), predicate };
    let is_plain = |value: &&Value| weight(value) <= MAX_LITERAL_WEIGHT && !value.any(&is_fragile);
    let mut claims = Vec::new();
    if witness.is_steady {
        claims.extend(
            seen.literal
                .as_ref()
                .filter(is_plain)
                .map(|literal| claim(Predicate::Equals(literal.clone()))),
        );
    }
    // A property that holds an argument shows that the value went in.
    let mut given = Vec::new();
    witness.script.act.visit(&mut |part| given.push(part));
    let at_edge =
        witness.script.steps.iter().filter_map(|step| {
            if let Step::Bind { value, .. } = step { Some(value) } else { None }
        });
    given.extend(at_edge);
    let is_given = |value: &Value| {
        given.iter().any(|part| {
            *part == value || (part.as_number().is_some() && part.as_number() == value.as_number())
        })
    };
    let properties =
        seen.properties.iter().filter(|(_, value)| is_plain(&value) && *value != Value::Null);
    let (echoed, other): (Vec<_>, Vec<_>) = properties.partition(|(_, value)| is_given(value));
    let of_property = |(name, value): &(String, Value)| Claim {
        subject: result().member(name),
        predicate: Predicate::Equals(value.clone()),
    };
    let mut echoed: Vec<_> = echoed.into_iter().collect();
    echoed.sort_by_key(|(name, _)| {
        !witness.focus.as_ref().is_some_and(|focus| name.contains(focus) || focus.contains(name))
    });
    claims.extend(echoed.into_iter().map(of_property));
    if witness.is_steady {
        claims.extend(seen.length.map(|length| claim(Predicate::HasLength(length))));
        // A string form with `=` in it is a dump of fields, which changes with every new field.
        let text =
            seen.text.clone().filter(|text| is_plain(&&Value::str(text)) && !text.contains('='));
        claims.extend(text.map(|text| claim(Predicate::PrintsAs(text))));
        claims.extend(other.into_iter().map(of_property));
    }
    let is_made_by_the_call = matches!(
        codebase.function(witness.entry.function).access,
        Access::Constructor | Access::Schema(_)
    );
    let class = codebase
        .find_class(&seen.class)
        .map(|class| codebase.class(class))
        .filter(|class| class.visibility == Visibility::Public);
    claims.extend(
        class
            .filter(|_| !is_made_by_the_call)
            .map(|class| claim(Predicate::HasType(Type::Named(class.symbol.clone())))),
    );
    claims
}

/// What may differ on another machine: long fractions, addresses, paths.
fn is_fragile(value: &Value) -> bool {
    match value {
        Value::Float(number) => !number.0.is_finite() || number.0.to_string().len() > 8,
        Value::Str(text) => {
            text.contains("0x") || text.contains("<tmp>") || text.contains("<root>")
        }
        _ => false,
    }
}
