//! Constraints that the code enforces by raising.

use quell_core::constraint::ConstraintKind;
use quell_core::source::{Atom, Condition, Raise, Relation, Requirement, Term, Test};
use quell_core::watch::{Hit, Mark, WatchKind};
use quell_core::{Span, Value};

use super::exits::{Exit, Turn, exits_of};
use super::{Draft, bounds, kind_of, wording};
use crate::target::{Goal, Guard};
use crate::{Breakage, Check, Codebase, FunctionId};

pub(super) fn draft(codebase: &Codebase, id: FunctionId, exit: &Exit) -> Option<Draft> {
    let text = &*codebase.files[id.file].text.text;
    let mark = codebase.point_mark(id.file, exit.raise.point)?;
    let guard = Guard {
        mark,
        approach: approach(codebase, id.file, exit),
        message: exit.raise.message.clone(),
        is_invariant: exit.raise.point.kind == WatchKind::Attempt && exit.raise.message.is_empty(),
    };
    let demand = demand_of(exit);
    let condition = exit.own_condition().and_then(|(condition, _)| extent(condition));
    // A local variable's name means little to a reader, where a message says more.
    let function = codebase.function(id);
    let is_known_outside = |subject: &String| {
        let is_it =
            |term: &Term| matches!(term, Term::Field(_)) && name_of(term).as_ref() == Some(subject);
        function.params.iter().any(|param| param.name == *subject)
            || exit.atoms().any(|(atom, _)| terms_of(atom).into_iter().any(is_it))
    };
    let kind = demand.as_ref().map(|(_, requirement)| kind_of(requirement));
    let demand = demand.filter(|(subject, _)| {
        is_known_outside(subject)
            || kind == Some(ConstraintKind::Boundary)
            || wording::from_message(&exit.raise.message.join(" ")).is_none()
    });
    let behaviour = match &demand {
        Some((subject, requirement)) => wording::rejection(subject, requirement),
        None => wording::refusal(exit),
    };
    let mut checks = vec![Check {
        breakage: Some(removal_of(id.file, exit.raise, mark)),
        is_accepting: false,
        goal: Goal::Raise(guard.clone()),
        behaviour,
        subject: None,
    }];
    checks.extend(bounds::checks(codebase, id, exit, &guard, &checks[0].behaviour));
    let kind = if checks.len() > 1 {
        ConstraintKind::Boundary
    } else {
        kind.unwrap_or(ConstraintKind::MustRaise)
    };
    let lines_above = |span: Span| {
        text.get(span.start..exit.raise.span.start).map_or(0, |gap| gap.matches('\n').count())
    };
    let is_plain_guard = |&lines: &usize| lines <= 8;
    Some(Draft {
        kind,
        line: exit.raise.line,
        first_line: exit.raise.line
            - condition.map(lines_above).filter(is_plain_guard).unwrap_or(0) as u32,
        description: match &demand {
            Some((subject, requirement)) => wording::rule(codebase.language, subject, requirement),
            None => wording::circumstance(exit, text),
        },
        identity: condition.unwrap_or(exit.raise.span).text(text).to_owned(),
        checks,
        limits: exit.atoms().flat_map(|(atom, _)| constants_of(atom)).collect(),
        is_restatement: false,
    })
}

/// The raise that a mark watches, and its file.
pub(crate) fn raise_at(codebase: &Codebase, mark: Mark) -> Option<(usize, &Raise)> {
    let (file, span) = codebase.place_of(mark)?;
    let around = codebase.functions_around(file, span).into_iter();
    let mut raises = around.flat_map(|id| exits_of(codebase.function(id))).map(|exit| exit.raise);
    raises.find(|raise| raise.point.span == span).map(|raise| (file, raise))
}

pub(crate) fn removal_of(file: usize, raise: &Raise, mark: Mark) -> Breakage {
    let mut breakage = Breakage::new(
        file,
        vec![raise.removal.clone()],
        "the guard is removed",
        vec![Hit::new(mark, true)],
    );
    breakage.if_it_hangs = raise.escape.clone().map(|escape| vec![escape]);
    breakage
}

fn approach(codebase: &Codebase, file: usize, exit: &Exit) -> Vec<Hit> {
    let entered = exit.path.iter().filter_map(|turn| match turn {
        Turn::Entered(point) => Some(Hit::new(codebase.point_mark(file, *point)?, true)),
        _ => None,
    });
    let decided = exit
        .atoms()
        .filter_map(|(atom, truth)| Some(Hit::new(codebase.branch_mark(file, atom)?, truth)));
    entered.chain(decided).collect()
}

/// From the first atom of a condition to its last.
pub(super) fn extent(condition: &Condition) -> Option<Span> {
    let atoms = condition.atoms(true);
    let spans = || atoms.iter().map(|(atom, _)| atom.span);
    Some(Span::new(spans().map(|span| span.start).min()?, spans().map(|span| span.end).max()?))
}

/// What a guard asks of one variable, where it is that simple.
pub(crate) fn demand_of(exit: &Exit) -> Option<(String, Requirement)> {
    let atoms =
        exit.own_condition().map(|(condition, truth)| condition.atoms(truth)).unwrap_or_default();
    // `if x is not None and x < 0` is about the bound.
    let is_presence_test = |&(atom, truth): &(&Atom, bool)| {
        matches!((&atom.test, truth), (Test::IsNotNull(_), true) | (Test::IsNull(_), false))
    };
    let mut deciding = atoms.iter().filter(|atom| atoms.len() == 1 || !is_presence_test(atom));
    let single = match (deciding.next(), deciding.next()) {
        (Some(&(atom, truth)), None) => atom_demand(atom, truth),
        _ => None,
    };
    alternatives(exit).or(single)
}

/// The raise after `x == a`, `x == b` and so on have all failed.
fn alternatives(exit: &Exit) -> Option<(String, Requirement)> {
    let mut subject: Option<String> = None;
    let mut allowed = Vec::new();
    for (atom, truth) in exit.atoms().collect::<Vec<_>>().into_iter().rev() {
        match atom_demand(atom, truth) {
            Some((name, Requirement::OneOf(values)))
                if subject.as_ref().is_none_or(|known| *known == name) =>
            {
                subject = Some(name);
                allowed.splice(0..0, values);
            }
            _ => break,
        }
    }
    let is_caught = matches!(exit.last_turn(), Some(Turn::Caught(_)));
    (allowed.len() > 1 && !is_caught).then_some((subject?, Requirement::OneOf(allowed)))
}

/// What must hold so that `atom` does not come out as `raising`.
pub(super) fn atom_demand(atom: &Atom, raising: bool) -> Option<(String, Requirement)> {
    match (&atom.test, raising) {
        (Test::IsNull(term), true) | (Test::IsNotNull(term), false) => {
            Some((name_of(term)?, Requirement::NotNull))
        }
        (Test::Matches(term, pattern), false) => {
            Some((name_of(term)?, Requirement::Pattern(pattern.clone())))
        }
        (Test::Compare(comparisons), _) => {
            let [comparison] = comparisons.as_slice() else { return None };
            let valid = if raising { comparison.relation.negated() } else { comparison.relation };
            term_demand(&comparison.left.term, valid, &comparison.right.term)
        }
        _ => None,
    }
}

/// `left VALID right` as a requirement on the side that is not a constant.
pub(super) fn term_demand(
    left: &Term,
    valid: Relation,
    right: &Term,
) -> Option<(String, Requirement)> {
    let (term, valid, limit) = match (left, right) {
        (term, Term::Constant(limit)) => (term, valid, limit),
        (Term::Constant(limit), term) if !matches!(valid, Relation::In | Relation::NotIn) => {
            (term, valid.mirrored(), limit)
        }
        _ => return None,
    };
    let members = || match limit {
        Value::Map(entries) => Some(entries.iter().map(|(key, _)| key.clone()).collect()),
        other => other.items().map(<[Value]>::to_vec),
    };
    let requirement = match (term, valid, limit) {
        (Term::Length(inner), _, Value::Int(limit)) => {
            return Some((name_of(inner)?, Requirement::Length(valid, *limit)));
        }
        (_, Relation::In, _) => Requirement::OneOf(members()?),
        (_, Relation::NotIn, _) => Requirement::NoneOf(members()?),
        (_, Relation::NotEqual, Value::Null | Value::Undefined) => Requirement::NotNull,
        (_, Relation::Equal, _) => Requirement::OneOf(vec![limit.clone()]),
        (_, Relation::NotEqual, _) => Requirement::NoneOf(vec![limit.clone()]),
        _ => Requirement::Bound(valid, limit.as_number().map(|_| limit.clone())?),
    };
    Some((name_of(term)?, requirement))
}

pub(super) fn name_of(term: &Term) -> Option<String> {
    match term {
        Term::Variable(name) | Term::Field(name) => {
            Some(name.trim_start_matches(['_', '#']).to_owned())
        }
        _ => None,
    }
}

fn terms_of(atom: &Atom) -> Vec<&Term> {
    match &atom.test {
        Test::Compare(comparisons) => {
            comparisons.iter().flat_map(|each| [&each.left.term, &each.right.term]).collect()
        }
        Test::IsNull(term) | Test::IsNotNull(term) | Test::Truthy(term) => vec![term],
        Test::HasType(term, _) | Test::LacksType(term, _) | Test::Matches(term, _) => vec![term],
        Test::Opaque => Vec::new(),
    }
}

fn constants_of(atom: &Atom) -> Vec<Value> {
    let terms = terms_of(atom).into_iter();
    let constants =
        terms.filter_map(|term| if let Term::Constant(value) = term { Some(value) } else { None });
    constants
        .flat_map(|value| value.items().unwrap_or(std::slice::from_ref(value)))
        .cloned()
        .collect()
}
