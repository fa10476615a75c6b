//! The `/** … @tag … */` comments that JSDoc and PHP docblocks share.

use super::{Docs, ParamDoc, RaiseDoc, ReturnDoc, Type};

/// How a tag writes its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeStyle {
    /// `@param {number} amount`
    Braced,
    /// `@param int $amount`
    Bare,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DocComment {
    /// The text before the first tag, with its line breaks, and the line it starts on.
    pub prose: String,
    pub line: u32,
    pub tags: Vec<Tag>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag {
    /// Without the `@`.
    pub name: String,
    /// Everything up to the next tag, with its line breaks.
    pub body: String,
    pub line: u32,
}

/// The parts of a tag that describes a variable: `@param`, `@property`, `@var`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable<'a> {
    pub type_text: &'a str,
    /// Without a sigil, dots for a rest parameter, brackets or a default.
    pub name: &'a str,
    /// It is written in brackets.
    pub is_optional: bool,
    pub text: String,
}

impl DocComment {
    /// Splits a comment, delimiters included, that starts on `first_line`.
    pub fn parse(comment: &str, first_line: u32) -> Self {
        let inner = comment.trim_start_matches('/').trim_end_matches("*/");
        let mut parsed = Self { line: first_line, ..Self::default() };
        let mut is_fenced = false;
        for (text, line) in inner.lines().zip(first_line..) {
            let text = text.trim_start().trim_start_matches('*');
            let text = text.strip_prefix(' ').unwrap_or(text).trim_end();
            is_fenced ^= text.matches("```").count() % 2 == 1;
            let tag = text.trim_start().strip_prefix('@');
            match tag.filter(|tag| !is_fenced && tag.starts_with(char::is_alphabetic)) {
                Some(tag) => {
                    let end = tag.find(|c: char| c.is_whitespace() || c == '{');
                    let (name, body) = tag.split_at(end.unwrap_or(tag.len()));
                    let body = body.trim_start().to_owned();
                    parsed.tags.push(Tag { name: name.to_owned(), body, line });
                }
                None => parsed.continue_with(text, line),
            }
        }
        parsed
    }

    fn continue_with(&mut self, text: &str, line: u32) {
        match self.tags.last_mut() {
            Some(tag) => tag.body.extend(["\n", text]),
            None if !self.prose.is_empty() => self.prose.extend(["\n", text]),
            None if !text.is_empty() => (self.prose, self.line) = (text.to_owned(), line),
            None => {}
        }
    }

    /// The tags that have one of these names.
    pub fn tags_named<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a Tag> {
        self.tags.iter().filter(|tag| names.contains(&tag.name.as_str()))
    }

    /// Everything but the examples, which are code. `read_type` may be handed an empty text.
    pub fn docs(&self, style: TypeStyle, read_type: impl Fn(&str) -> Type) -> Docs {
        let params = self.tags_named(&["param", "arg", "argument"]).filter_map(|tag| {
            let Variable { type_text, name, text, .. } = tag.variable(style)?;
            Some(ParamDoc { name: name.to_owned(), ty: read_type(type_text), text, line: tag.line })
        });
        let raises = self.tags_named(&["throws", "throw", "exception"]);
        let returns = self.tags_named(&["returns", "return"]).next().map(|tag| {
            let (type_text, text) = tag.typed(style);
            ReturnDoc { ty: read_type(type_text), text: one_line(text), line: tag.line }
        });
        Docs {
            prose: one_line(&self.prose),
            line: self.line,
            params: params.collect(),
            raises: raises.flat_map(|tag| tag.raises(style)).collect(),
            returns,
            examples: Vec::new(),
        }
    }
}

impl Tag {
    /// The type's text, which is empty where there is none, and what follows it.
    pub fn typed(&self, style: TypeStyle) -> (&str, &str) {
        let body = self.body.trim();
        let (type_text, rest) = match style {
            TypeStyle::Braced if body.starts_with('{') => {
                let (braced, rest) = body.split_at(word_end(body, |last, _| last != '}'));
                (braced[1..].strip_suffix('}').unwrap_or_default(), rest)
            }
            TypeStyle::Bare if !body.trim_start_matches(['&', '.']).starts_with('$') => {
                let goes_on = |last: char, rest: &str| {
                    !rest.starts_with(char::is_whitespace)
                        || matches!(last, '|' | ':')
                        || last.is_whitespace()
                        || rest.trim_start().starts_with('|')
                };
                body.split_at(word_end(body, goes_on))
            }
            _ => ("", body),
        };
        (type_text.trim(), rest.trim_start())
    }

    /// `None` where the tag names no variable.
    pub fn variable(&self, style: TypeStyle) -> Option<Variable<'_>> {
        let (type_text, rest) = self.typed(style);
        let (word, text) =
            rest.split_at(word_end(rest, |_, rest| !rest.starts_with(char::is_whitespace)));
        let name = word.trim_start_matches(['[', '&', '.']);
        let name = if style == TypeStyle::Bare { name.strip_prefix('$')? } else { name };
        let name = name.split(['=', ']', ',', ':']).next()?.trim().trim_end_matches('.');
        let is_optional = word.starts_with('[');
        (!name.is_empty()).then(|| Variable { type_text, name, is_optional, text: one_line(text) })
    }

    /// One for each error of a union.
    fn raises(&self, style: TypeStyle) -> Vec<RaiseDoc> {
        let (mut errors, mut text) = self.typed(style);
        let first_word = text.split_whitespace().next().unwrap_or_default();
        let bare = first_word.trim_matches(|c: char| !c.is_alphanumeric());
        if errors.is_empty() && (bare.ends_with("Error") || bare.ends_with("Exception")) {
            (errors, text) = (bare, &text[first_word.len()..]);
        }
        let own_name = |error: &str| {
            error.trim().rsplit(['.', '\\', ' ']).next().unwrap_or_default().to_owned()
        };
        let raise = |error| RaiseDoc { error, text: one_line(text), line: self.line };
        errors.split('|').map(own_name).map(raise).collect()
    }
}

/// Where the first word ends. It never ends inside brackets, and outside them `goes_on` decides from
/// the last character and the rest.
fn word_end(text: &str, goes_on: impl Fn(char, &str) -> bool) -> usize {
    let mut depth = 0_u32;
    let mut previous = ' ';
    for (at, character) in text.char_indices() {
        match character {
            '{' | '(' | '[' | '<' => depth += 1,
            '>' if previous == '=' => {}
            '}' | ')' | ']' | '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = character;
        let end = at + character.len_utf8();
        if depth == 0 && !goes_on(character, &text[end..]) {
            return end;
        }
    }
    text.len()
}

fn one_line(text: &str) -> String {
    let text = text.trim_start();
    text.strip_prefix("- ").unwrap_or(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Symbol;

    fn docs(comment: &str, style: TypeStyle) -> Docs {
        DocComment::parse(comment, 10).docs(style, |text| Type::Named(Symbol::builtin(text)))
    }

    fn params(docs: &Docs) -> Vec<(&str, &str, &str, u32)> {
        let params = docs.params.iter().map(|param| match &param.ty {
            Type::Named(ty) => (&*ty.name, &*param.name, &*param.text, param.line),
            other => panic!("{other:?}"),
        });
        params.collect()
    }

    fn raises(docs: &Docs) -> Vec<(&str, &str)> {
        docs.raises.iter().map(|raise| (&*raise.error, &*raise.text)).collect()
    }

    #[test]
    fn reads_jsdoc() {
        let comment = "/**\r\n * Charges\r\n * a card.\r\n * @param {{a: () => void}} [card={ a }] - Must\r\n *   exist.\r\n * @param amount cents\r\n * @throws {@link RangeError} if zero\r\n * @throws TypeError when odd\r\n * @throws if late\r\n */";
        let docs = docs(comment, TypeStyle::Braced);
        assert_eq!((&*docs.prose, docs.line), ("Charges a card.", 11));
        assert_eq!(
            params(&docs),
            [("{a: () => void}", "card", "Must exist.", 13), ("", "amount", "cents", 15)]
        );
        assert_eq!(
            raises(&docs),
            [("RangeError", "if zero"), ("TypeError", "when odd"), ("", "if late")]
        );
    }

    #[test]
    fn reads_a_php_docblock() {
        let comment = "/**\n * @param array<int, string> | null &$rows The rows.\n * @param ...$rest\n * @throws \\App\\Late|Early If so.\n * @return callable(int): void Next. */";
        let docs = docs(comment, TypeStyle::Bare);
        assert_eq!(
            params(&docs),
            [("array<int, string> | null", "rows", "The rows.", 11), ("", "rest", "", 12)]
        );
        assert_eq!(raises(&docs), [("Late", "If so."), ("Early", "If so.")]);
        let returns = docs.returns.unwrap();
        assert_eq!(returns.ty, Type::Named(Symbol::builtin("callable(int): void")));
        assert_eq!(returns.text, "Next.");
    }
}
