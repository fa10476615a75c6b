//! The partial order of claims: one is as strong as another when it implies it.

use super::condition::claims_of;
use super::{Claim, Equality, Expr, Kind, Predicate};
use crate::LanguageId;

impl Claim {
    /// Whether `other` must hold wherever this does. `false` also means "cannot tell".
    pub fn implies(&self, other: &Claim, language: LanguageId) -> bool {
        if self.subject == other.subject {
            return implies_directly(self, other);
        }
        let is_equality = matches!(self.predicate, Predicate::Equals(_));
        if is_equality && self.subject == other.expected && self.expected == other.subject {
            return implies_directly(
                &Claim {
                    subject: other.subject.clone(),
                    expected: other.expected.clone(),
                    ..self.clone()
                },
                other,
            );
        }
        if let Some(part) = self.about_part(&other.subject) {
            return implies_directly(&part, other);
        }
        if let (Predicate::Truthy, false, Kind::Binary, "||") =
            (&other.predicate, other.negated, other.subject.kind(), other.subject.text())
        {
            let holds =
                |side: &Expr| claims_of(side).iter().all(|claim| self.implies(claim, language));
            return other.subject.parts().iter().any(holds);
        }
        implies_length(self, other, language) || implies_presence(self, other)
    }

    /// One claim for each entry of an expected map or list. Together they leave out only "and nothing else".
    pub fn by_entry(&self) -> Option<Vec<Claim>> {
        let (Predicate::Equals(equality), false) = (&self.predicate, self.negated) else {
            return None;
        };
        let is_partial = self.expected.is(Kind::Partial);
        let whole = if is_partial { &self.expected.parts()[0] } else { &self.expected };
        let claim = |subject: Expr, value: &Expr| {
            let value = if is_partial && value.is(Kind::Map) {
                value.wrapped(Kind::Partial)
            } else {
                value.clone()
            };
            Claim::new(&subject, Predicate::Equals(*equality), &value)
        };
        let at = |position: usize| {
            Expr::of(Kind::Index, [self.subject.clone(), Expr::number(position as f64)])
        };
        let claims: Vec<Claim> = match whole.kind() {
            Kind::Map => whole
                .entries()
                .map(|(key, value)| claim(self.subject.member(key.text()), value))
                .collect(),
            Kind::List if is_partial => whole
                .parts()
                .iter()
                .map(|item| Claim::new(&self.subject, Predicate::Contains, item))
                .collect(),
            Kind::List => whole
                .parts()
                .iter()
                .enumerate()
                .map(|(position, item)| claim(at(position), item))
                .collect(),
            _ => return None,
        };
        (!claims.is_empty() && claims.len() == whole.parts().len()).then_some(claims)
    }

    /// Whether it holds whatever the code under test does, going by its literals alone.
    pub fn is_always_true(&self) -> bool {
        let Claim { subject, expected, .. } = self;
        match &self.predicate {
            Predicate::Truthy if subject.truth().is_some() => {
                subject.truth() == Some(!self.negated)
            }
            Predicate::Above if subject.is(Kind::Length) => {
                expected.as_number().is_some_and(|bound| bound < 0.0)
            }
            Predicate::Contains | Predicate::StartsWith | Predicate::EndsWith
                if expected.as_text() == Some("") =>
            {
                !self.negated
            }
            Predicate::HasType if expected.name() == "object" => !self.negated,
            Predicate::Throws | Predicate::Fails | Predicate::Other(_) | Predicate::Snapshot => {
                false
            }
            _ => {
                subject.is_constant()
                    && implies_directly(
                        &Claim::new(subject, Predicate::Equals(Equality::Strict), subject),
                        self,
                    )
            }
        }
    }

    /// What an equality says about `part`, a member, item or length of its subject.
    pub fn about_part(&self, part: &Expr) -> Option<Claim> {
        let (Predicate::Equals(equality), false) = (&self.predicate, self.negated) else {
            return None;
        };
        let value = project(part, &self.subject, &self.expected)?;
        let equality = if part.is(Kind::Length) { Equality::Strict } else { *equality };
        (equality != Equality::Unordered)
            .then(|| Claim::new(part, Predicate::Equals(equality), &value))
    }
}

fn project(part: &Expr, subject: &Expr, value: &Expr) -> Option<Expr> {
    if part == subject {
        return Some(value.clone());
    }
    if !matches!(part.kind(), Kind::Member | Kind::Index | Kind::Length) {
        return None;
    }
    let outer = project(&part.parts()[0], subject, value)?;
    let is_partial = outer.is(Kind::Partial);
    let whole = if is_partial { &outer.parts()[0] } else { &outer };
    let is_exact = !is_partial && !whole.parts().iter().any(|item| item.is(Kind::Spread));
    match (part.kind(), whole.kind()) {
        (Kind::Member, _) => {
            let found = whole.get(part.text()).or_else(|| whole.keyword(part.text()))?;
            Some(if is_partial && found.is(Kind::Map) {
                found.wrapped(Kind::Partial)
            } else {
                found.clone()
            })
        }
        (Kind::Index, Kind::List) if is_exact => {
            let position = part.parts()[1].as_number()?;
            let position =
                if position < 0.0 { position + whole.parts().len() as f64 } else { position };
            whole.parts().get(position as usize).cloned()
        }
        (Kind::Length, Kind::List | Kind::Map) if is_exact => {
            Some(Expr::number(whole.parts().len() as f64))
        }
        (Kind::Length, Kind::Text) => Some(Expr::number(whole.text().chars().count() as f64)),
        _ => None,
    }
}

fn implies_directly(new: &Claim, old: &Claim) -> bool {
    match (new.negated, old.negated) {
        _ if new == old => true,
        (false, false) => implies_positively(new, old),
        (true, true) => {
            let same_value = matches!(
                (&new.predicate, &old.predicate),
                (Predicate::Equals(_), Predicate::Equals(_))
            );
            (same_value && new.expected == old.expected) || implies_positively(old, new)
        }
        (false, true) => excludes(new, old),
        (true, false) => old.expected.is(Kind::Anything) && is_nothing(&new.expected),
    }
}

/// Compares the predicates, as if neither claim were negated.
fn implies_positively(new: &Claim, old: &Claim) -> bool {
    use Predicate::*;
    let (have, want) = (&new.expected, &old.expected);
    let texts = have.as_text().zip(want.as_text());
    match (&new.predicate, &old.predicate) {
        (Equals(new_kind), Equals(old_kind)) => {
            let is_scalar = want.is_constant() && want.parts().is_empty()
                || matches!(want.kind(), Kind::Near | Kind::Anything);
            (new_kind >= old_kind || (*new_kind == Equality::Value && is_scalar))
                && have.refines(want)
                || *old_kind == Equality::Unordered && same_items(have, want)
        }
        (Equals(_), Truthy) => have.truth().unwrap_or(
            have.is_call() || matches!(have.kind(), Kind::Partial | Kind::List | Kind::Map),
        ),
        (Equals(_), OneOf) => want.parts().contains(have),
        (Equals(_), HasType) => has_type(have, want),
        (Equals(_), Contains) if !have.is(Kind::Text) => {
            let whole = if have.is(Kind::Partial) { &have.parts()[0] } else { have };
            whole.entries().any(|(key, _)| key == want)
                || (whole.is(Kind::List) && whole.parts().iter().any(|item| item.refines(want)))
        }
        (Equals(_) | Contains | StartsWith | EndsWith, Contains)
            if let Some((have, want)) = texts =>
        {
            have.contains(want)
        }
        (Equals(_) | StartsWith, StartsWith) if let Some((have, want)) = texts => {
            have.starts_with(want)
        }
        (Equals(_) | EndsWith, EndsWith) if let Some((have, want)) = texts => have.ends_with(want),
        (Equals(_) | Contains | StartsWith | EndsWith, Matches) => {
            have.as_text().is_some_and(|text| {
                regex::Regex::new(want.text()).is_ok_and(|pattern| pattern.is_match(text))
            })
        }
        (Matches, Matches | Contains) if want.parts().is_empty() && !have.text().contains('|') => {
            have.text().contains(want.text())
        }
        (Equals(_) | Above | AtLeast | Below | AtMost, Above | AtLeast | Below | AtMost) => {
            within_bound(new, old)
        }
        (OneOf, OneOf) => have.parts().iter().all(|item| want.parts().contains(item)),
        (HasType, HasType) => have
            .items()
            .iter()
            .all(|given| want.items().iter().any(|wanted| same_type(given, wanted))),
        (Above, Truthy) => have.as_number().is_some_and(|bound| bound >= 0.0),
        (Contains | StartsWith | EndsWith | Matches, Truthy) => true,
        (HasType, Truthy) => !have.is(Kind::Text),
        (Truthy | HasType | Contains | Above | AtLeast, Equals(_)) => want.is(Kind::Anything),
        (new_kind, old_kind) => new_kind == old_kind && have.refines(want),
    }
}

/// Whether the positive claim `new` rules out what the negated claim `old` denies.
fn excludes(new: &Claim, old: &Claim) -> bool {
    let (have, denied) = (&new.expected, &old.expected);
    match (&new.predicate, &old.predicate) {
        (Predicate::Equals(_), Predicate::Truthy) => {
            have.truth() == Some(false)
                || (matches!(have.kind(), Kind::List | Kind::Map) && have.parts().is_empty())
        }
        (Predicate::Equals(_), Predicate::Equals(_)) => {
            have != denied && (is_nothing(denied) || (have.is_constant() && denied.is_constant()))
        }
        (Predicate::Equals(_), _) => {
            have.is_constant() && denied.is_constant() && !implies_positively(new, old)
        }
        (Predicate::Above, Predicate::Equals(_))
            if let Some((bound, value)) = have.as_number().zip(denied.as_number()) =>
        {
            bound >= value
        }
        (_, Predicate::Equals(_)) => {
            is_nothing(denied)
                || (new.predicate == Predicate::Truthy && denied.truth() == Some(false))
        }
        _ => false,
    }
}

fn within_bound(new: &Claim, old: &Claim) -> bool {
    use Predicate::*;
    let order = match new.expected.as_number().zip(old.expected.as_number()) {
        Some((have, want)) => have.total_cmp(&want),
        None if new.expected == old.expected => std::cmp::Ordering::Equal,
        None => return false,
    };
    match (&new.predicate, &old.predicate) {
        (Above, Above) | (Above | AtLeast | Equals(_), AtLeast) => order.is_ge(),
        (AtLeast | Equals(_), Above) => order.is_gt(),
        (Below, Below) | (Below | AtMost | Equals(_), AtMost) => order.is_le(),
        (AtMost | Equals(_), Below) => order.is_lt(),
        _ => false,
    }
}

/// Where an empty collection is false, its truth and its length say the same.
fn implies_length(new: &Claim, old: &Claim, language: LanguageId) -> bool {
    let is_length_of = |length: &Claim, of: &Claim| {
        length.subject.is(Kind::Length) && length.subject.parts()[0] == of.subject
    };
    let is_zero = |claim: &Claim| claim.expected.as_number() == Some(0.0);
    let is_empty =
        |claim: &Claim| matches!(claim.predicate, Predicate::Equals(_)) && is_zero(claim);
    let empty_is_false = language != LanguageId::JavaScript;
    if is_length_of(old, new) {
        let has_items = old.predicate == Predicate::Above && is_zero(old);
        return match (&new.predicate, new.negated) {
            (Predicate::Contains, false) => has_items,
            (Predicate::Truthy, false) => empty_is_false && has_items,
            (Predicate::Truthy, true) => empty_is_false && is_empty(old),
            _ => false,
        };
    }
    is_length_of(new, old)
        && is_empty(new)
        && match (&old.predicate, old.negated) {
            (Predicate::Truthy, negated) => negated == empty_is_false,
            (Predicate::Contains, negated) => negated,
            (Predicate::Equals(_), false) => {
                old.expected.is(Kind::List) && old.expected.parts().is_empty()
            }
            _ => false,
        }
}

/// A claim about a part of something shows that the thing is there.
fn implies_presence(new: &Claim, old: &Claim) -> bool {
    let holder = if old.subject.is(Kind::Length) { &old.subject.parts()[0] } else { &old.subject };
    let Some(step) = new.subject.spine().find(|link| link.parts().first() == Some(holder)) else {
        return false;
    };
    let is_empty = step.is(Kind::Length)
        && new.predicate != Predicate::Above
        && new.expected.as_number() == Some(0.0);
    match (&old.predicate, old.negated) {
        (Predicate::Equals(_), true) => is_nothing(&old.expected) && !step.is(Kind::Thrown),
        (Predicate::Truthy, false) => !is_empty && !step.is(Kind::Thrown),
        (Predicate::Contains, false) => {
            step.is(Kind::Member)
                && old.expected.as_text() == Some(step.text())
                && !new.expected.is(Kind::Undefined)
        }
        (Predicate::Above, false) => {
            step.is(Kind::Index) && holder != &old.subject && old.expected.as_number() == Some(0.0)
        }
        (Predicate::Throws, false) => step.is(Kind::Thrown) && !new.negated,
        _ => false,
    }
}

fn is_nothing(value: &Expr) -> bool {
    matches!(value.kind(), Kind::Null | Kind::Undefined)
}

fn same_items(one: &Expr, other: &Expr) -> bool {
    one.is(Kind::List)
        && one.parts().len() == other.parts().len()
        && other.parts().iter().all(|item| one.parts().contains(item))
}

fn type_name(of: &Expr) -> &str {
    of.as_text().unwrap_or(of.name())
}

fn same_type(one: &Expr, other: &Expr) -> bool {
    one == other
        || (!type_name(one).is_empty() && type_name(one).eq_ignore_ascii_case(type_name(other)))
}

fn has_type(value: &Expr, wanted: &Expr) -> bool {
    let names: &[&str] = match value.kind() {
        Kind::Number | Kind::Near => &["int", "float", "number", "numeric", "integer"],
        Kind::Text | Kind::Template => &["str", "string"],
        Kind::True | Kind::False => &["bool", "boolean"],
        Kind::List => &["list", "tuple", "set", "array", "iterable", "object"],
        Kind::Map | Kind::Partial => &["dict", "array", "object"],
        Kind::Undefined => &["undefined"],
        Kind::Anything | Kind::Call | Kind::New => {
            return value
                .parts()
                .first()
                .is_some_and(|class| wanted.items().iter().any(|one| same_type(class, one)));
        }
        _ => &[],
    };
    wanted.items().iter().any(|one| names.contains(&type_name(one).to_lowercase().as_str()))
}

impl Expr {
    /// Whether every value that this expected value accepts is one that `other` accepts.
    pub fn refines(&self, other: &Expr) -> bool {
        if self == other {
            return true;
        }
        match (other.kind(), other.parts()) {
            (Kind::Anything, []) => true,
            (Kind::Anything, [wanted]) => has_type(self, wanted),
            (Kind::Partial, [wanted]) => {
                covers(if self.is(Kind::Partial) { &self.parts()[0] } else { self }, wanted)
            }
            (Kind::Near, [value, tolerance]) => match (self.kind(), self.parts()) {
                (Kind::Near, [own_value, own]) => {
                    own_value == value
                        && own
                            .as_number()
                            .zip(tolerance.as_number())
                            .is_some_and(|(own, other)| own <= other * 1.000_001)
                }
                _ => self == value,
            },
            (Kind::Map, pairs) => {
                self.is(Kind::Map)
                    && self.parts().len() == pairs.len()
                    && pairs.iter().all(|pair| self.parts().iter().any(|own| own.refines(pair)))
            }
            (kind, parts) => {
                self.is(kind)
                    && (kind == Kind::List || self.text() == other.text())
                    && self.parts().len() == parts.len()
                    && self.parts().iter().zip(parts).all(|(own, part)| own.refines(part))
            }
        }
    }
}

fn covers(whole: &Expr, wanted: &Expr) -> bool {
    match (whole.kind(), wanted.kind()) {
        (Kind::Text, Kind::Text) => whole.text().contains(wanted.text()),
        (Kind::Text, Kind::Pattern) => {
            regex::Regex::new(wanted.text()).is_ok_and(|pattern| pattern.is_match(whole.text()))
        }
        (Kind::Map, Kind::Map) | (Kind::List, Kind::List) => wanted
            .parts()
            .iter()
            .all(|part| whole.parts().iter().any(|own| own == part || covers_entry(own, part))),
        (Kind::Map, Kind::List) => wanted.parts().is_empty(),
        _ => whole.refines(wanted),
    }
}

fn covers_entry(own: &Expr, wanted: &Expr) -> bool {
    match (own.kind(), own.parts(), wanted.parts()) {
        (Kind::Pair, [key, value], [wanted_key, wanted_value]) => {
            key == wanted_key && covers_entry(value, wanted_value)
        }
        (Kind::Map | Kind::List, ..) => covers(own, wanted),
        _ => own.refines(wanted),
    }
}
