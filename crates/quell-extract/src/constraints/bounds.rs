//! Off-by-one violations of a guard's comparisons, in both directions.

use quell_core::source::{Atom, Comparison, Condition, Relation, Term, Test};
use quell_core::watch::Hit;
use quell_core::{Edit, Value};

use super::exits::Exit;
use super::{guards, wording};
use crate::target::{Edge, Gap, Goal, Guard};
use crate::{Breakage, Check, Codebase, FunctionId};

pub(super) fn checks(
    codebase: &Codebase,
    id: FunctionId,
    exit: &Exit,
    guard: &Guard,
    refusal: &str,
) -> Vec<Check> {
    let Some((condition, truth)) = exit.own_condition() else { return Vec::new() };
    let (file, params) = (id.file, &codebase.function(id).params);
    let is_worked_out = |term: &Term| match term {
        Term::Variable(name) => params.iter().all(|param| param.name != *name),
        other => *other == Term::Opaque,
    };
    let mut checks = Vec::new();
    for (atom, raising) in condition.atoms(truth) {
        let Test::Compare(comparisons) = &atom.test else { continue };
        // In a chain that raises when it holds, each link depends on the others.
        let is_decisive =
            decides_alone(condition, truth, atom) && (comparisons.len() == 1 || !raising);
        for comparison in comparisons.iter().filter(|comparison| comparison.relation.is_ordering())
        {
            let is_derived =
                is_worked_out(&comparison.left.term) || is_worked_out(&comparison.right.term);
            let bound = Bound {
                codebase,
                file,
                atom,
                raising,
                comparison,
                guard,
                is_decisive,
                is_derived,
                refusal,
            };
            checks.extend(bound.checks().into_iter().flatten());
        }
    }
    checks
}

/// Whether `atom` going the raising way is enough, whatever is evaluated after it.
fn decides_alone(condition: &Condition, wanted: bool, atom: &Atom) -> bool {
    match (condition, wanted) {
        (Condition::Not(inner), _) => decides_alone(inner, !wanted, atom),
        (Condition::Any(parts), true) | (Condition::All(parts), false) => {
            parts.iter().any(|part| decides_alone(part, wanted, atom))
        }
        (Condition::Any(parts) | Condition::All(parts), _) => {
            parts.last().is_some_and(|last| decides_alone(last, wanted, atom))
        }
        (Condition::Atom(known), _) => known.span == atom.span,
    }
}

struct Bound<'a> {
    codebase: &'a Codebase,
    file: usize,
    atom: &'a Atom,
    raising: bool,
    comparison: &'a Comparison,
    guard: &'a Guard,
    is_decisive: bool,
    is_derived: bool,
    refusal: &'a str,
}

impl Bound<'_> {
    fn checks(&self) -> Option<Vec<Check>> {
        let Comparison { left, relation, operator_span, right } = self.comparison;
        let mark = self.codebase.comparison_mark(self.file, self.comparison)?;
        let rejects = if self.raising { *relation } else { relation.negated() };
        let tie_is_rejected = rejects.holds(0.0, 0.0);
        // The sign of `left - right` on the side of the tie that the tie does not belong to.
        let far_side = if rejects.holds(1.0, 0.0) == tie_is_rejected { -1.0 } else { 1.0 };
        let demand = guards::term_demand(&left.term, rejects.negated(), &right.term);

        let check =
            |is_accepting: bool, gap: Gap, edit: Edit| {
                let near = Hit::new(mark, true);
                let (summary, triggers) = match (is_accepting, gap) {
                    (false, _) => (
                        "the bound lets one more value in",
                        vec![near, Hit::new(self.guard.mark, true)],
                    ),
                    (true, Gap::Any(_)) => ("the bound rejects everything", self.evaluated()),
                    (true, _) => ("the bound keeps one more value out", vec![near]),
                };
                Check {
                    breakage: Some(Breakage::new(self.file, vec![edit], summary, triggers)),
                    is_accepting,
                    subject: demand.as_ref().map(|(subject, _)| subject.clone()),
                    goal: Goal::Edge(
                        self.guard.clone(),
                        Edge {
                            comparison: mark,
                            gap,
                            is_decisive: self.is_decisive,
                            is_derived: self.is_derived,
                        },
                    ),
                    behaviour: match (&demand, is_accepting) {
                        (Some((subject, requirement)), true) => {
                            wording::acceptance(subject, requirement)
                        }
                        (Some((subject, requirement)), false) => {
                            wording::rejection(subject, requirement)
                        }
                        (None, _) => wording::edge(self.comparison, gap, is_accepting)
                            .unwrap_or_else(|| match is_accepting {
                                true => "accepts value at the limit".to_owned(),
                                false => format!("{} at the limit", self.refusal),
                            }),
                    },
                }
            };

        let flipped = match relation {
            Relation::Less => "<=",
            Relation::AtMost => "<",
            Relation::Greater => ">=",
            _ => ">",
        };
        let mut checks =
            vec![check(!tie_is_rejected, Gap::Tie, Edit::new((*operator_span)?, flipped))];
        if let Some(moved) = self.moved_limit(far_side) {
            checks.push(check(tie_is_rejected, Gap::WithinOne(far_side), moved));
        } else if tie_is_rejected {
            let always = self.codebase.language.print_value(&Value::Bool(self.raising));
            checks.push(check(true, Gap::Any(far_side), Edit::new(self.atom.span, always)));
        }
        checks.sort_by_key(|check| check.is_accepting);
        Some(checks)
    }

    /// Moves a constant limit by one. Adding to anything else might be a type error, which any test would catch.
    fn moved_limit(&self, towards: f64) -> Option<Edit> {
        let Comparison { left, right, .. } = self.comparison;
        let (operand, step) = if matches!(right.term, Term::Constant(_)) {
            (right, towards)
        } else {
            (left, -towards)
        };
        let Term::Constant(limit) = &operand.term else { return None };
        Some(Edit::new(operand.span, self.codebase.language.print_value(&shifted(limit, step)?)))
    }

    fn evaluated(&self) -> Vec<Hit> {
        self.codebase
            .branch_mark(self.file, self.atom)
            .map(|mark| Hit::new(mark, !self.raising))
            .into_iter()
            .collect()
    }
}

/// The number one step on, where that is another number.
pub(super) fn shifted(limit: &Value, step: f64) -> Option<Value> {
    match limit {
        Value::Int(limit) => limit.checked_add(step as i64).map(Value::Int),
        Value::Float(limit) => (limit.0 + step != limit.0).then(|| Value::float(limit.0 + step)),
        _ => None,
    }
}
