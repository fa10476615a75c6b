//! Which of the project's functions and classes a report speaks of.

use std::sync::LazyLock;

use quell_core::source::{Access, Visibility};
use quell_core::{LineIndex, Symbol, Value};
use regex::Regex;

use super::notation::{expression, is_name_letter};
use crate::codebase::{called_name, public_name};
use crate::{Codebase, FunctionId};

/// A file and line, as Python, Node.js and PHP print them.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([^\s"(]+\.(?:py|[cm]?[jt]sx?|php))(?:", line |:|\(| on line )([0-9]+)"#)
        .expect("the pattern is valid")
});

/// How clearly a report names a function, the clearest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// In a call whose arguments are all written out, and with its class or module or not.
    Called {
        is_bare: bool,
    },
    Traced,
    Written {
        is_like_prose: bool,
        is_bare: bool,
    },
}

/// The functions that `report` may be about.
pub fn suspects(
    codebase: &Codebase,
    report: &str,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<(Naming, FunctionId)> {
    let files =
        (0..codebase.files.len()).filter(|&file| is_wanted(&codebase.files[file].text.path));
    let mut callable: Vec<FunctionId> =
        files.flat_map(|file| codebase.functions_of(file)).collect();
    callable.retain(|&id| {
        codebase.function(id).access != Access::Indirect
            && codebase.function(id).visibility != Visibility::Hidden
    });
    let frames = frames(codebase, report);
    let mut calls = calls_in(report);
    calls.retain(|(call, _)| {
        args_of(call).is_some_and(|args| {
            args.iter().all(|arg| resolved(codebase, &arg.value).is_some())
                && (frames.is_empty() || !args.is_empty())
        })
    });
    let is_known =
        |name: &&str| callable.iter().any(|&id| public_name(codebase.function(id)) == *name);
    let called = calls.iter().filter_map(|(call, _)| called_name(call)).find(is_known);
    let is_public = |id: &&FunctionId| codebase.function(**id).visibility == Visibility::Public;
    let mut traced = frames.iter().filter(|id| callable.contains(id));
    let traced = traced.clone().find(is_public).or_else(|| traced.next_back());

    let words: Vec<&str> =
        report.split(|letter| !is_name_letter(letter)).filter(|word| !word.is_empty()).collect();
    let squeezed = |name: &str| name.replace('_', "").to_lowercase();
    let phrases: Vec<String> = (1..=3)
        .flat_map(|length| words.windows(length))
        .map(|phrase| squeezed(&phrase.concat()))
        .collect();
    let naming = |id: FunctionId| {
        let function = codebase.function(id);
        let name = public_name(function);
        let stem = codebase.files[id.file]
            .text
            .path
            .rsplit('/')
            .next()
            .and_then(|file| file.split('.').next());
        let mut homes = function
            .owner
            .iter()
            .map(|owner| owner.name.as_str())
            .chain(stem)
            .filter(|home| *home != name);
        let is_bare = !homes.any(|home| phrases.contains(&squeezed(home))) && !frames.contains(&id);
        // A class is more often named for the sake of one of its methods.
        let is_class = name != function.name || matches!(function.access, Access::Schema(_));
        let is_code = (words.contains(&name) && squeezed(name) != name)
            || [format!("`{name}"), format!("{name}("), format!(".{name}")]
                .iter()
                .any(|form| report.contains(form));
        if called == Some(name) {
            Some(Naming::Called { is_bare })
        } else if traced == Some(&id) {
            Some(Naming::Traced)
        } else {
            phrases.contains(&squeezed(name)).then_some(Naming::Written {
                is_like_prose: is_class || !is_code,
                is_bare: is_bare || is_class,
            })
        }
    };
    let mut found: Vec<(Naming, FunctionId)> =
        callable.iter().filter_map(|&id| Some((naming(id)?, id))).collect();
    // A getter and its setter, or a schema and its constructor, are one thing to a reader.
    found.sort_by_key(|&(_, id)| {
        (id.file, codebase.display_name(id), std::cmp::Reverse(codebase.function(id).params.len()))
    });
    found.dedup_by_key(|&mut (_, id)| (id.file, codebase.display_name(id)));
    found
}

/// The project's functions in a traceback, innermost first.
fn frames(codebase: &Codebase, report: &str) -> Vec<FunctionId> {
    let frame = |found: regex::Captures| {
        let (path, line) = (format!("/{}", found[1].replace('\\', "/")), found[2].parse().ok()?);
        let files = codebase
            .files
            .iter()
            .enumerate()
            .filter(|(_, file)| path.ends_with(&format!("/{}", file.text.path)));
        let (file, source) = files.max_by_key(|(_, file)| file.text.path.len())?;
        let lines = LineIndex::new(&source.text.text);
        codebase
            .functions_of(file)
            .filter(|&id| {
                let span = codebase.function(id).span;
                (lines.line(span.start)..=lines.line(span.end)).contains(&line)
            })
            .min_by_key(|&id| {
                (
                    codebase.function(id).access == Access::Indirect,
                    codebase.function(id).span.range().len(),
                )
            })
    };
    let mut frames: Vec<FunctionId> = FRAME.captures_iter(report).filter_map(frame).collect();
    if report.contains("most recent call last") {
        frames.reverse();
    }
    frames
}

pub(super) fn args_of(call: &Value) -> Option<&[quell_core::Arg]> {
    if let Value::Call { args, .. } = call { Some(args) } else { None }
}

/// The outermost calls in a text, each with its own text.
pub(super) fn calls_in(text: &str) -> Vec<(Value, &str)> {
    let (mut calls, mut rest) = (Vec::new(), text);
    while let Some(start) =
        rest.find(|letter: char| letter.is_alphabetic() || "_$(".contains(letter))
    {
        rest = &rest[start..];
        match expression(rest) {
            Some((call @ Value::Call { .. }, after)) => {
                calls.push((call, &rest[..rest.len() - after.len()]));
                rest = after;
            }
            _ => {
                rest = rest[rest.chars().next().map_or(0, char::len_utf8)..]
                    .trim_start_matches(|letter| is_name_letter(letter) && !rest.starts_with('('))
            }
        }
    }
    calls
}

pub(super) fn class_named<'c>(codebase: &'c Codebase, name: &str) -> Option<&'c Symbol> {
    codebase.find_class(&Symbol::builtin(name)).map(|class| &codebase.class(class).symbol)
}

/// A written value with its names looked up. None if it has a variable, or a name that the project lacks.
pub(super) fn resolved(codebase: &Codebase, written: &Value) -> Option<Value> {
    let mut value = written.clone();
    if let Value::Symbol(Symbol { name, .. }) = written {
        return class_named(codebase, name).cloned().map(Value::Symbol);
    }
    let Some((Value::Symbol(Symbol { name, .. }), args)) =
        written.children().first().zip(args_of(written))
    else {
        for part in value.children_mut() {
            *part = resolved(codebase, part)?;
        }
        return Some(value);
    };
    let mut args = args.to_vec();
    for arg in &mut args {
        arg.value = resolved(codebase, &arg.value)?;
    }
    let stock = codebase.stock().iter().find_map(|(_, value)| match value {
        Value::New { class, .. } if class.name == *name => Some(class),
        _ => None,
    });
    match (class_named(codebase, name).or(stock), codebase.named(name)) {
        (Some(class), _) => Some(Value::New { class: class.clone(), args }),
        (None, &[only]) => match &codebase.function(only).access {
            Access::Path(path) => Some(path.clone().call(args)),
            _ => None,
        },
        _ => None,
    }
}
