//! A constraint, with the checks that together pin it.

use quell_core::constraint::{Constraint, ConstraintKind};
use quell_core::source::{Example, Requirement, Type};
use quell_core::watch::{Hit, Mark};
use quell_core::{Edit, Value, stable_id};

use crate::{Codebase, FunctionId};

#[derive(Clone, Debug)]
pub struct Target {
    pub constraint: Constraint,
    pub function: FunctionId,
    /// The first breaks the constraint outright; any others move a bound.
    pub checks: Vec<Check>,
    /// The reason in its `quell-ignore` comment.
    pub ignored: Option<String>,
    /// It restates a guard, and is reported only if the code turns out to contradict it.
    pub is_restatement: bool,
    /// The values that the code compares with, which tell one side of the constraint from the other.
    pub limits: Vec<Value>,
}

/// One way to break a constraint, and the kind of call that would notice.
#[derive(Clone, Debug)]
pub struct Check {
    /// For a promise of the docs, only running the code shows what keeps it.
    pub breakage: Option<Breakage>,
    /// It is about the side of a bound that the code accepts.
    pub is_accepting: bool,
    pub(crate) goal: Goal,
    /// What a test of it shows, in words.
    pub(crate) behaviour: String,
    /// The parameter or field that it is about, where there is one.
    pub(crate) subject: Option<String>,
}

/// Edits that make the code wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breakage {
    pub file: usize,
    pub edits: Vec<Edit>,
    /// Such as "the raise is removed".
    pub summary: String,
    /// Only a test that hits all of these can notice. With none, it acts on load and any test might.
    pub triggers: Vec<Hit>,
    /// What to try instead when the broken code never returns.
    pub if_it_hangs: Option<Vec<Edit>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Goal {
    /// A call that reaches the raise.
    Raise(Guard),
    /// A call that stands at a bound of the guard.
    Edge(Guard, Edge),
    /// A call with one argument just outside, or just inside, what is required of it.
    Input(Input),
    /// A call that raises the error of this name.
    Error(String),
    Returns(Promise),
    /// A call that hits these, and ends differently on a mutant.
    Differs(Vec<Hit>),
}

#[derive(Clone, Debug)]
pub(crate) struct Guard {
    pub mark: Mark,
    /// What is hit on the way to it.
    pub approach: Vec<Hit>,
    pub message: Vec<String>,
    /// An assertion with no message, which most often states what no input can make false.
    pub is_invariant: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub comparison: Mark,
    /// How far apart the operands must be for the test to tell the moved bound from the real one.
    pub gap: Gap,
    /// The comparison alone decides whether the guard raises.
    pub is_decisive: bool,
    /// An operand is worked out by the code, and is no argument, field, length or constant.
    pub is_derived: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Gap {
    Tie,
    /// `left - right` has this sign, and is at most 1.
    WithinOne(f64),
    /// `left - right` has this sign.
    Any(f64),
}

#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub param: usize,
    pub requirement: Requirement,
    /// The error that the docs name.
    pub error: Option<String>,
    /// It comes from prose, which the code may not follow.
    pub is_documented: bool,
}

/// What the docs say of a result.
#[derive(Clone, Debug)]
pub(crate) enum Promise {
    Example(Example),
    Shape { ty: Type, keys: Vec<String> },
}

impl Gap {
    pub(crate) fn admits(self, difference: f64) -> bool {
        match self {
            Self::Tie => difference == 0.0,
            Self::WithinOne(sign) => difference * sign > 0.0 && difference.abs() <= 1.0,
            Self::Any(sign) => difference * sign > 0.0,
        }
    }
}

impl Target {
    /// The constraint that a surviving mutant stands for: the function behaves as it does today.
    pub fn for_mutant(
        codebase: &Codebase,
        function: FunctionId,
        breakage: Breakage,
        line: u32,
        description: String,
    ) -> Self {
        let source = &codebase.files[function.file].text;
        let name = codebase.display_name(function);
        let body = codebase.function(function).span;
        let edits = breakage
            .edits
            .iter()
            .map(|edit| format!("{}:{}", edit.span.start.saturating_sub(body.start), edit.text));
        let constraint = Constraint {
            id: stable_id(&[&source.path, &name, "mutant", &edits.collect::<String>()]),
            kind: ConstraintKind::Mutation,
            language: codebase.language.id(),
            file: source.path.clone(),
            line,
            function: name,
            description,
        };
        let check = Check {
            goal: Goal::Differs(breakage.triggers.clone()),
            breakage: Some(breakage),
            is_accepting: false,
            behaviour: "keeps its present behaviour".to_owned(),
            subject: None,
        };
        let limits = codebase.function(function).literals.clone();
        Self {
            constraint,
            function,
            checks: vec![check],
            ignored: None,
            is_restatement: false,
            limits,
        }
    }
}

impl Goal {
    /// What a call hits on its way to the goal. Only a goal that has some can be met through a caller.
    pub(crate) fn approach(&self) -> Option<&[Hit]> {
        match self {
            Self::Differs(hits) => Some(hits),
            _ => self.guard().map(|guard| guard.approach.as_slice()),
        }
    }

    pub(crate) fn guard(&self) -> Option<&Guard> {
        match self {
            Self::Raise(guard) | Self::Edge(guard, _) => Some(guard),
            _ => None,
        }
    }
}

impl Breakage {
    pub(crate) fn new(
        file: usize,
        edits: Vec<Edit>,
        summary: impl Into<String>,
        triggers: Vec<Hit>,
    ) -> Self {
        Self { file, edits, summary: summary.into(), triggers, if_it_hangs: None }
    }

    /// The variant to try after a hang.
    pub fn without_hang(&self) -> Option<Self> {
        let edits = self.if_it_hangs.clone()?;
        Some(Self::new(self.file, edits, "the raise becomes a return", self.triggers.clone()))
    }
}
