//! The lines that a change removed and added, apart from those that it only edited.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Edit;
use super::terms::{QUOTES, terms};

/// The runs of removed lines, and the added lines. A line in which only strings or one name changed
/// is neither, for that is how code is broken and not how it is removed.
pub(super) fn changed_lines<'e, Lines: Iterator<Item = &'e str>>(
    edit: &'e Edit,
    lines: impl Fn(&'e str) -> Lines,
) -> (Vec<Vec<&'e str>>, Vec<&'e str>) {
    let mut surplus: FxHashMap<&str, i32> = FxHashMap::default();
    lines(&edit.new).for_each(|line| *surplus.entry(line).or_default() += 1);
    let (mut removed, mut run) = (Vec::new(), Vec::new());
    for line in lines(&edit.old) {
        match surplus.get_mut(line).filter(|left| **left > 0) {
            Some(left) => {
                *left -= 1;
                removed.extend((!run.is_empty()).then(|| std::mem::take(&mut run)));
            }
            None => run.push(line),
        }
    }
    removed.push(run);
    let mut added: Vec<&str> =
        surplus.into_iter().flat_map(|(line, left)| (0..left).map(move |_| line)).collect();
    let outlines_of = |lines: &[&'e str]| -> FxHashSet<_> {
        lines.iter().flat_map(|line| outlines(line)).collect()
    };
    let (old, new) = (outlines_of(&removed.concat()), outlines_of(&added));
    for run in &mut removed {
        run.retain(|line| !outlines(line).any(|outline| new.contains(&outline)));
    }
    added.retain(|line| !outlines(line).any(|outline| old.contains(&outline)));
    (removed, added)
}

/// The line without its strings, and without each of its names in turn.
fn outlines(line: &str) -> impl Iterator<Item = Vec<&str>> {
    let around = move |term: &str| {
        let start = term.as_ptr().addr() - line.as_ptr().addr();
        vec![&line[..start], &line[start + term.len()..]]
    };
    let without_strings = line.split(QUOTES).step_by(2).collect();
    terms(line).map(around).chain([without_strings]).filter(|outline: &Vec<&str>| {
        outline.iter().any(|piece| piece.contains(char::is_alphabetic))
    })
}
