//! How two expressions differ.

use quell_core::test_model::{Expr, Kind};

use super::pairing::digest;
use crate::source::terms::fold;

/// The most characters of a value that a message shows.
const MAX_SHOWN: usize = 60;

/// Equal for expressions that differ only in their literals.
pub(super) fn shape(expr: &Expr) -> u64 {
    match expr.kind() {
        _ if expr.is_constant() => 0,
        _ if expr.parts().is_empty() || expr.is(Kind::Import) => expr.digest(),
        kind => expr
            .parts()
            .iter()
            .fold(digest(&(kind, expr.text())), |so_far, part| digest(&(so_far, shape(part)))),
    }
}

/// The last step by which a subject is reached, which stays the same when only its set-up changes.
pub(super) fn last_step(subject: &Expr) -> u64 {
    match (subject.kind(), subject.parts()) {
        (Kind::Length | Kind::Thrown, [inner]) => digest(&(subject.kind(), last_step(inner))),
        (Kind::Index, [inner, key]) => digest(&(key, last_step(inner))),
        _ if subject.name().is_empty() => shape(subject),
        _ => digest(&fold(subject.name())),
    }
}

/// The smallest parts that account for all the difference between `old` and `new`.
pub(super) fn differences(old: &Expr, new: &Expr) -> Vec<(Expr, Expr)> {
    let is_alike = old.is(new.kind())
        && old.text() == new.text()
        && !old.parts().is_empty()
        && !old.is(Kind::Import);
    match old.kind() {
        _ if old == new => Vec::new(),
        Kind::Map if is_alike => {
            let only_in = |one: &Expr, other: &Expr| {
                one.with_parts(
                    one.parts()
                        .iter()
                        .filter(|entry| !other.parts().contains(entry))
                        .cloned()
                        .collect(),
                )
            };
            match (only_in(old, new), only_in(new, old)) {
                (old, new) if matches!((old.parts(), new.parts()), ([a], [b]) if a.parts()[0] == b.parts()[0] && !a.parts()[a.parts().len() - 1].parts().is_empty()) => {
                    differences(&old.parts()[0], &new.parts()[0])
                }
                pair => vec![pair],
            }
        }
        _ if is_alike && old.parts().len() == new.parts().len() => old
            .parts()
            .iter()
            .zip(new.parts())
            .flat_map(|(old, new)| differences(old, new))
            .collect(),
        Kind::Call | Kind::New if is_alike && old.name() == new.name() => {
            vec![(Expr::of(Kind::List, old.arguments()), Expr::of(Kind::List, new.arguments()))]
        }
        _ => vec![(old.clone(), new.clone())],
    }
}

/// The differences in which a value, and not a name, changed.
pub(super) fn changed_values(old: &Expr, new: &Expr) -> Vec<(Expr, Expr)> {
    let is_value =
        |side: &Expr| side.is_constant() || matches!(side.kind(), Kind::List | Kind::Map);
    let has_own_literal = |one: &Expr, other: &Expr| {
        one.parts().iter().any(|part| {
            !other.parts().contains(part)
                && part.parts().last().filter(|_| !part.is_call()).unwrap_or(part).is_constant()
        })
    };
    let is_change = |(old, new): &(Expr, Expr)| match (old.kind(), new.kind()) {
        (Kind::List, Kind::List) | (Kind::Map, Kind::Map) => {
            has_own_literal(old, new) || has_own_literal(new, old)
        }
        _ => is_value(old) && is_value(new),
    };
    differences(old, new).into_iter().filter(is_change).collect()
}

/// `old -> new`, for the first few differences.
pub(super) fn arrows(differences: &[(Expr, Expr)]) -> String {
    let mut shown: Vec<String> =
        differences.iter().take(3).map(|(old, new)| arrow(old, new)).collect();
    shown.dedup();
    shown.join(", ") + if differences.len() > 3 { ", …" } else { "" }
}

fn arrow(old: &Expr, new: &Expr) -> String {
    let (old, new) = (old.to_string(), new.to_string());
    let shared = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
    // Long values start shortly before the place where they part.
    let skipped = if shared > MAX_SHOWN * 2 / 3 { shared - MAX_SHOWN / 3 } else { 0 };
    let show = |text: &str| {
        format!(
            "{}{}",
            if skipped > 0 { "…" } else { "" },
            shorten(&text.chars().skip(skipped).collect::<String>())
        )
    };
    format!("{} -> {}", show(&old), show(&new))
}

pub(super) fn brief(expr: &Expr) -> String {
    shorten(&expr.to_string())
}

fn shorten(text: &str) -> String {
    text.char_indices()
        .nth(MAX_SHOWN)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
