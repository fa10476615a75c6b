//! Prints an [`Expr`] for messages, in a notation that readers of any of the languages can follow.

use std::fmt::{self, Debug, Display, Formatter};

use super::expr::{Expr, Kind};

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let text = self.text();
        match (self.kind(), self.parts()) {
            (Kind::Text, _) => write!(f, "{text:?}"),
            (Kind::Pattern, _) => write!(f, "/{text}/"),
            (Kind::Import, _) => f.write_str(self.name()),
            (Kind::Member, [object]) => write!(f, "{object}.{text}"),
            (Kind::Index, [object, key]) => write!(f, "{object}[{key}]"),
            (Kind::Call, [callee, arguments @ ..]) => {
                write!(f, "{callee}({})", Joined(arguments, ", "))
            }
            (Kind::New, [class, arguments @ ..]) => {
                write!(f, "new {class}({})", Joined(arguments, ", "))
            }
            (Kind::Named, [value]) => write!(f, "{text}={value}"),
            (Kind::Spread, [value]) => write!(f, "...{value}"),
            (Kind::List, items) => write!(f, "[{}]", Joined(items, ", ")),
            (Kind::Map, pairs) => write!(f, "{{{}}}", Joined(pairs, ", ")),
            (Kind::Pair, [key, value]) => write!(f, "{key}: {value}"),
            (Kind::Template, pieces) => write!(f, "{}", Joined(pieces, " + ")),
            (Kind::Not, [operand]) if operand.is(Kind::Binary) => write!(f, "not ({operand})"),
            (Kind::Not, [operand]) => write!(f, "not {operand}"),
            (Kind::Binary, [left, right]) => write!(f, "{left} {text} {right}"),
            (Kind::Length, [collection]) => write!(f, "length({collection})"),
            (Kind::If, [condition, then, otherwise]) => {
                write!(f, "{condition} ? {then} : {otherwise}")
            }
            (Kind::Callback, [last]) => write!(f, "() => {last}"),
            (Kind::Given, [source]) => write!(f, "given({source})"),
            (Kind::Thrown, [act]) => write!(f, "thrown({act})"),
            (Kind::Anything, types) => write!(f, "any({})", Joined(types, ", ")),
            (Kind::Partial, [value]) => write!(f, "containing({value})"),
            (Kind::Near, [value, tolerance]) => write!(f, "{value} ± {tolerance}"),
            (_, []) => f.write_str(text),
            (_, parts) => write!(f, "{text}({})", Joined(parts, ", ")),
        }
    }
}

impl Debug for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

struct Joined<'a>(&'a [Expr], &'a str);

impl Display for Joined<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, item) in self.0.iter().enumerate() {
            write!(f, "{}{item}", if index == 0 { "" } else { self.1 })?;
        }
        Ok(())
    }
}
