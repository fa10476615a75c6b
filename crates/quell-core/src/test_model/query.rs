//! Questions to ask of an [`Expr`].

use super::expr::{Expr, Kind, module_name, parse_number};

impl Expr {
    pub fn as_number(&self) -> Option<f64> {
        self.is(Kind::Number).then(|| parse_number(self.text())).flatten()
    }

    pub fn as_text(&self) -> Option<&str> {
        self.is(Kind::Text).then(|| self.text())
    }

    pub fn is_call(&self) -> bool {
        matches!(self.kind(), Kind::Call | Kind::New)
    }

    pub fn is_function(&self) -> bool {
        matches!(self.kind(), Kind::Function | Kind::Closure | Kind::Callback)
    }

    /// The last name of a reference, or of what a call calls: `charge` in `pay.charge(1)`.
    pub fn name(&self) -> &str {
        match self.kind() {
            Kind::Call | Kind::New if !self.parts()[0].is_call() => self.parts()[0].name(),
            Kind::Import if self.text() == "*" => module_name(self.parts()[0].text()),
            Kind::Name | Kind::Import | Kind::Member | Kind::Closure | Kind::Class => self.text(),
            _ => "",
        }
    }

    /// The object whose member this is, or whose method it calls.
    pub fn receiver(&self) -> Option<&Expr> {
        match self.kind() {
            Kind::Member => self.parts().first(),
            Kind::Call if self.parts()[0].is(Kind::Member) => self.parts()[0].parts().first(),
            _ => None,
        }
    }

    /// A call's arguments, keyword arguments included.
    pub fn arguments(&self) -> &[Expr] {
        if self.is_call() { &self.parts()[1..] } else { &[] }
    }

    /// The argument at `position`, or the one named `keyword`.
    pub fn argument(&self, position: usize, keyword: &str) -> Option<&Expr> {
        self.keyword(keyword)
            .or_else(|| self.arguments().get(position).filter(|found| !found.is(Kind::Named)))
    }

    pub fn keyword(&self, name: &str) -> Option<&Expr> {
        let named = self
            .arguments()
            .iter()
            .find(|argument| argument.is(Kind::Named) && argument.text() == name);
        named.map(|named| &named.parts()[0])
    }

    /// The keys and values of a map.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (&Expr, &Expr)> {
        let pairs = if self.is(Kind::Map) { self.parts() } else { &[] };
        pairs
            .iter()
            .filter(|pair| pair.is(Kind::Pair))
            .map(|pair| (&pair.parts()[0], &pair.parts()[1]))
    }

    /// A map's value for `key`.
    pub fn get(&self, key: &str) -> Option<&Expr> {
        self.entries().rev().find(|(known, _)| known.as_text() == Some(key)).map(|(_, value)| value)
    }

    /// The items of a list, or else this alone.
    pub fn items(&self) -> &[Expr] {
        if self.is(Kind::List) { self.parts() } else { std::slice::from_ref(self) }
    }

    /// This and what it is taken from, outermost first: `a.b(1).c`, `a.b(1)`, `a.b`, `a`.
    pub fn spine(&self) -> impl Iterator<Item = &Expr> {
        std::iter::successors(Some(self), |link| match link.kind() {
            Kind::Member
            | Kind::Index
            | Kind::Call
            | Kind::New
            | Kind::Length
            | Kind::Thrown
            | Kind::Given => link.parts().first(),
            _ => None,
        })
    }

    /// The innermost link of [`Expr::spine`].
    pub fn root(&self) -> &Expr {
        self.spine().last().unwrap_or(self)
    }

    /// The module or namespace that the root was imported from.
    pub fn module(&self) -> Option<&str> {
        let root = self.root();
        root.is(Kind::Import).then(|| root.parts()[0].text())
    }

    /// The names along the spine, innermost first: `["a", "b", "c"]` for `a.b(1).c`.
    pub fn names(&self) -> Vec<&str> {
        let named = self.spine().filter(|link| {
            matches!(link.kind(), Kind::Name | Kind::Import | Kind::Member | Kind::Class)
        });
        let mut names: Vec<&str> = named.map(Expr::name).collect();
        names.reverse();
        names
    }

    /// Visits this and every node below it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        if !self.is(Kind::Import) {
            self.parts().iter().for_each(|part| part.walk(visit));
        }
    }

    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || (!self.is(Kind::Import) && self.parts().iter().any(|part| part.any(test)))
    }

    /// Whether `other` is this or lies below it.
    pub fn contains(&self, other: &Expr) -> bool {
        self == other
            || (self.size() > other.size() && self.parts().iter().any(|part| part.contains(other)))
    }

    /// A copy with each `from` turned into `to`.
    pub fn replace(&self, from: &Expr, to: &Expr) -> Expr {
        if self == from {
            to.clone()
        } else if self.contains(from) {
            self.with_parts(self.parts().iter().map(|part| part.replace(from, to)).collect())
        } else {
            self.clone()
        }
    }

    /// Whether it is true as a condition, when every language agrees and nothing need run.
    pub fn truth(&self) -> Option<bool> {
        match (self.kind(), self.parts()) {
            (Kind::True | Kind::Pattern | Kind::Closure | Kind::Callback, _) => Some(true),
            (Kind::False | Kind::Null | Kind::Undefined, _) => Some(false),
            (Kind::Number, _) => self.as_number().map(|number| number != 0.0),
            (Kind::Text, _) => (self.text() != "0").then(|| !self.text().is_empty()),
            (Kind::List | Kind::Map, parts) => {
                parts.iter().any(|part| !part.is(Kind::Spread)).then_some(true)
            }
            (Kind::Not, [operand]) => operand.truth().map(|truth| !truth),
            (Kind::Binary, [left, right]) => binary_truth(self.text(), left, right),
            _ => None,
        }
    }
}

fn binary_truth(operator: &str, left: &Expr, right: &Expr) -> Option<bool> {
    if let "&&" | "||" = operator {
        let decisive = operator == "||";
        let opposites = |a: &Expr, b: &Expr| a.is(Kind::Not) && a.parts()[0] == *b;
        return match (left.truth(), right.truth()) {
            (a, b) if a == Some(decisive) || b == Some(decisive) => Some(decisive),
            (Some(_), Some(_)) => Some(!decisive),
            _ => (opposites(left, right) || opposites(right, left)).then_some(decisive),
        };
    }
    match (operator, left.as_text().zip(right.as_text())) {
        ("startswith", Some((text, start))) => return Some(text.starts_with(start)),
        ("endswith", Some((text, end))) => return Some(text.ends_with(end)),
        _ => {}
    }
    let is_null = |side: &Expr| matches!(side.kind(), Kind::Null | Kind::Undefined);
    let is_value = |side: &Expr| side.is_constant() && !is_null(side);
    let order = match (left.as_number(), right.as_number()) {
        (Some(a), Some(b)) => a.partial_cmp(&b)?,
        (None, Some(b))
            if left.is(Kind::Length)
                && (b < 0.0 || (b == 0.0 && matches!(operator, ">=" | "<"))) =>
        {
            std::cmp::Ordering::Greater
        }
        _ if left.is(Kind::Text) && right.is(Kind::Text) => left.text().cmp(right.text()),
        _ if left == right && (left.is_constant() || left.is(Kind::Import)) => {
            std::cmp::Ordering::Equal
        }
        _ if is_null(left) && is_value(right) || is_null(right) && is_value(left) => {
            return matches!(operator, "==" | "===").then_some(false);
        }
        _ => return None,
    };
    match operator {
        "~=" | "==" | "===" => Some(order.is_eq()),
        "<" => Some(order.is_lt()),
        "<=" => Some(order.is_le()),
        ">" => Some(order.is_gt()),
        ">=" => Some(order.is_ge()),
        _ => None,
    }
}
