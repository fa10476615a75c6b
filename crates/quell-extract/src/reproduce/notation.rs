//! Values and calls as people write them in a bug report, in any of the languages.

use quell_core::{Arg, Symbol, Value};

/// A value in a collection or an argument list, with its key or name if it has one.
type Item = (Option<Value>, Value);

const MAX_DEPTH: usize = 16;

/// The expression that `text` starts with, and the text after it. A name comes out as a built-in symbol.
pub(super) fn expression(text: &str) -> Option<(Value, &str)> {
    let mut reader = Reader { rest: text, depth: 0 };
    Some((reader.value()?, reader.rest))
}

struct Reader<'t> {
    rest: &'t str,
    depth: usize,
}

pub(super) fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl<'t> Reader<'t> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'t str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|letter| !wanted(letter)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn value(&mut self) -> Option<Value> {
        self.depth += 1;
        self.rest = self.rest.trim_start();
        let value = match self.rest.chars().next().filter(|_| self.depth <= MAX_DEPTH)? {
            quote @ ('"' | '\'') => self.string(quote)?,
            '“' => self.string('”')?,
            '‘' => self.string('’')?,
            '-' | '0'..='9' => self.number()?,
            '[' | '{' | '(' => self.collection()?,
            _ => self.chain()?,
        };
        self.depth -= 1;
        Some(value)
    }

    fn string(&mut self, closing: char) -> Option<Value> {
        let mut letters = self.rest.chars();
        letters.next();
        let mut text = String::new();
        loop {
            match letters.next()? {
                letter if letter == closing => break,
                '\\' => match letters.next()? {
                    'n' => text.push('\n'),
                    't' => text.push('\t'),
                    'r' => text.push('\r'),
                    escaped @ ('\\' | '"' | '\'') => text.push(escaped),
                    other => text.extend(['\\', other]),
                },
                letter => text.push(letter),
            }
        }
        self.rest = letters.as_str();
        Some(Value::Str(text))
    }

    fn number(&mut self) -> Option<Value> {
        let whole = self.rest;
        let digits = self
            .take_while(|letter| is_name_letter(letter) || ".-+".contains(letter))
            .trim_end_matches('.');
        self.rest = &whole[digits.len()..];
        // "1,000" is a thousand in prose, and two arguments in a call.
        let is_grouped = self.depth == 1
            && self
                .rest
                .strip_prefix(',')
                .is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_digit()));
        let digits = Some(digits.replace('_', "")).filter(|_| !is_grouped)?;
        digits.parse().map(Value::Int).ok().or_else(|| {
            digits.parse().ok().filter(|_| digits.contains(['.', 'e'])).map(Value::float)
        })
    }

    /// Items up to `closing`, each with any key, and whether a comma was among them.
    fn items(&mut self, closing: &str) -> Option<(Vec<Item>, bool)> {
        let (mut items, mut has_comma) = (Vec::new(), false);
        while !self.eat(closing) {
            let first = self.value()?;
            items.push(if self.eat("=>") || self.eat(":") || self.eat("=") {
                let key =
                    if let Value::Symbol(name) = first { Value::Str(name.name) } else { first };
                (Some(key), self.value()?)
            } else {
                (None, first)
            });
            if !self.eat(",") {
                return self.eat(closing).then_some((items, has_comma));
            }
            has_comma = true;
        }
        Some((items, has_comma))
    }

    fn collection(&mut self) -> Option<Value> {
        let (_, closing) = [("[", "]"), ("{", "}"), ("(", ")")]
            .into_iter()
            .find(|(opening, _)| self.eat(opening))?;
        let (items, has_comma) = self.items(closing)?;
        if items.iter().any(|(key, _)| key.is_some()) || (closing == "}" && items.is_empty()) {
            return items
                .into_iter()
                .map(|(key, value)| Some((key?, value)))
                .collect::<Option<_>>()
                .map(Value::Map);
        }
        let mut values: Vec<Value> = items.into_iter().map(|(_, value)| value).collect();
        match closing {
            "]" => Some(Value::List(values)),
            "}" => Some(Value::Set(values)),
            _ if values.len() == 1 && !has_comma => self.trailers(values.remove(0)),
            _ => Some(Value::Tuple(values)),
        }
    }

    fn chain(&mut self) -> Option<Value> {
        _ = self.eat("new ") || self.eat("await ") || self.eat("$");
        let name = self.take_while(|letter| is_name_letter(letter) || letter == '\\');
        Some(match name.rsplit('\\').next()? {
            "" => return None,
            "None" | "null" | "NULL" => Value::Null,
            "undefined" => Value::Undefined,
            "True" | "true" => Value::Bool(true),
            "False" | "false" => Value::Bool(false),
            name => self.trailers(Value::Symbol(Symbol::builtin(name)))?,
        })
    }

    fn trailers(&mut self, mut value: Value) -> Option<Value> {
        for _ in 0..MAX_DEPTH {
            let member =
                [".", "::", "->"].into_iter().find_map(|joint| self.rest.strip_prefix(joint));
            if let Some(rest) = member.filter(|rest| {
                rest.starts_with(|first: char| first.is_alphabetic() || first == '_')
            }) {
                self.rest = rest;
                value = value.member(self.take_while(is_name_letter));
            } else if let Some(rest) = self.rest.strip_prefix('(') {
                self.rest = rest;
                let arg = |(key, value)| match key {
                    Some(Value::Str(name)) => Some(Arg::named(name, value)),
                    other => other.is_none().then(|| Arg::positional(value)),
                };
                value = value.call(self.items(")")?.0.into_iter().map(arg).collect::<Option<_>>()?);
            } else {
                break;
            }
        }
        Some(value)
    }
}
