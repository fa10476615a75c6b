//! Types as signatures and docblocks write them.

use quell_core::source::{Param, Type};
use quell_core::{Symbol, Value};

use crate::syntax::{File, is_identifier};

/// Longer types are left unread, which also bounds the recursion.
const MAX_BYTES: usize = 2000;

/// Reads the type in `text`, whose names mean what they do at `offset`.
pub(super) fn read(text: &str, file: &File, offset: usize) -> Type {
    if text.len() > MAX_BYTES { Type::Unknown } else { Reader { file, offset }.read(text) }
}

/// What PHP's `array` may be.
pub(super) fn any_array() -> Type {
    Type::Union(vec![Type::List(Box::default()), Type::Map(Box::new(Type::Str), Box::default())])
}

struct Reader<'f, 't> {
    file: &'f File<'t>,
    offset: usize,
}

impl Reader<'_, '_> {
    fn read(&self, text: &str) -> Type {
        let text = text.trim();
        let members = split(text, '|');
        if members.len() > 1 {
            return union(members.into_iter().map(|member| self.read(member)).collect());
        }
        let text = split(text, '&')[0].trim();
        if let Some(inner) = text.strip_prefix('?') {
            return Type::Union(vec![self.read(inner), Type::Null]);
        }
        if let Some(item) = text.strip_suffix("[]") {
            return Type::List(Box::new(self.read(item)));
        }
        if let Some(inner) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            return self.read(inner);
        }
        if text.starts_with(['\'', '"']) {
            return Type::OneOf(vec![Value::str(text.trim_matches(['\'', '"']))]);
        }
        if let Ok(number) = text.parse() {
            return Type::OneOf(vec![Value::Int(number)]);
        }
        let (name, rest) = text.split_at(text.find(['<', '{', '(']).unwrap_or(text.len()));
        let parts = rest.get(1..rest.len().saturating_sub(1)).map(|inner| split(inner, ','));
        match (name, parts) {
            ("array" | "list", Some(parts)) if rest.starts_with('{') => self.shape(&parts),
            (_, parts) => self.named(name, &parts.unwrap_or_default()),
        }
    }

    fn named(&self, name: &str, parts: &[&str]) -> Type {
        let lower = name.trim_start_matches('\\').to_ascii_lowercase();
        let part = |text: &str| Box::new(self.read(text));
        match (lower.trim_start_matches("non-empty-"), parts) {
            ("null" | "void" | "never", _) => Type::Null,
            ("bool" | "boolean" | "true" | "false", _) => Type::Bool,
            ("float" | "double", _) => Type::Float,
            ("number" | "numeric", _) => Type::Union(vec![Type::Int, Type::Float]),
            ("scalar" | "array-key", _) => Type::Union(vec![Type::Str, Type::Int]),
            ("callable" | "closure", _) => Type::Callable,
            ("object", _) => Type::Named(Symbol::builtin("stdClass")),
            ("resource", _) => Type::Named(Symbol::builtin("resource")),
            ("list", []) => Type::List(Box::default()),
            ("array" | "iterable", []) => any_array(),
            ("array" | "iterable" | "list", [item] | ["int", item]) => Type::List(part(item)),
            ("array" | "iterable", [key, item]) => Type::Map(part(key), part(item)),
            (word, _) if matches!(word.rsplit('-').next(), Some("int" | "integer")) => Type::Int,
            (word, _) if word.rsplit('-').next() == Some("string") => Type::Str,
            (word, _) if word == "mixed" || !names_class(name) => Type::Unknown,
            _ => self.file.class_named(name, self.offset).map(Type::Named).unwrap_or_default(),
        }
    }

    fn shape(&self, parts: &[&str]) -> Type {
        let parts = parts.iter().map(|part| part.trim()).filter(|it| !matches!(*it, "" | "..."));
        let field = |part: &str| {
            let key = split(part, ':')[0];
            let name = key.trim_end_matches('?').trim_matches(['\'', '"']);
            Some(Param {
                ty: self.read(part.get(key.len() + 1..)?),
                name: name.to_owned(),
                is_optional: key.ends_with('?'),
                ..Param::default()
            })
        };
        match parts.clone().map(field).collect::<Option<Vec<Param>>>() {
            Some(fields) if fields.iter().all(|field| field.name.parse::<u32>().is_ok()) => {
                Type::Tuple(fields.into_iter().map(|field| field.ty).collect())
            }
            Some(fields) => Type::Record(fields),
            None => Type::Tuple(parts.map(|part| self.read(part)).collect()),
        }
    }
}

/// By convention, `T` and `TKey` are template parameters.
fn names_class(name: &str) -> bool {
    let mut letters = name.chars();
    let is_template = name.len() == 1
        || letters.next() == Some('T')
            && letters.next().is_some_and(char::is_uppercase)
            && letters.next().is_some_and(char::is_lowercase);
    name == "$this" || !is_template && name.trim_start_matches('\\').split('\\').all(is_identifier)
}

fn union(members: Vec<Type>) -> Type {
    let values = members.iter().map(|member| match member {
        Type::OneOf(values) => Some(values.clone()),
        _ => None,
    });
    match values.collect::<Option<Vec<_>>>() {
        Some(values) => Type::OneOf(values.concat()),
        None => Type::Union(members),
    }
}

/// Splits outside brackets and quotes. There is always a first part.
fn split(text: &str, separator: char) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0, false);
    let is_separator = |character: char| {
        match character {
            '\'' | '"' => is_quoted = !is_quoted,
            '<' | '{' | '(' if !is_quoted => depth += 1,
            '>' | '}' | ')' if !is_quoted => depth -= 1,
            _ => {}
        }
        character == separator && depth == 0 && !is_quoted
    };
    text.split(is_separator).collect()
}
