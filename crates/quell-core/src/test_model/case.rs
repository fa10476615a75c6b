//! Test files and the tests in them, with helpers inlined and names resolved.

use std::sync::Arc;

use super::{Claim, Expr};
use crate::Span;

/// What a test file declares.
#[derive(Clone, Debug, Default)]
pub struct TestFile {
    pub path: String,
    pub tests: Vec<TestCase>,
    /// The tests that only hold subtests, which are among `tests`.
    pub containers: Vec<TestCase>,
    /// The functions and methods that are not tests, each read on its own.
    pub helpers: Vec<TestCase>,
    pub classes: Vec<TestClass>,
    /// Every `quell-allow-weaken` comment.
    pub waivers: Vec<Waiver>,
    /// The regions that the grammar could not read.
    pub unparsed: Vec<Span>,
    /// The other files that helpers, base classes and fixtures were read from.
    pub support: Vec<String>,
}

/// A class, trait or mixin that a test file declares.
#[derive(Clone, Debug)]
pub struct TestClass {
    pub name: String,
    /// Empty where the language has none.
    pub namespace: String,
    pub line: u32,
    /// Its direct base classes and traits.
    pub bases: Vec<Expr>,
}

/// A `quell-allow-weaken` comment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Waiver {
    pub line: u32,
    /// Empty when none was given, and then it waives nothing.
    pub reason: String,
}

/// One test.
#[derive(Clone, Debug)]
pub struct TestCase {
    /// The enclosing classes or `describe` blocks, outermost first.
    pub suite: Vec<String>,
    /// The name as the runner knows it.
    pub name: String,
    /// 1, or more when earlier tests in the file have the same suite and name.
    pub repeat: u32,
    /// The whole declaration, with its decorators. An inherited test is in its base class's file.
    pub place: Place,
    pub end_line: u32,
    /// Markers, groups and tags, inherited ones included.
    pub groups: Vec<String>,
    /// Where `.only` was put on it or on its suite.
    pub focus: Option<Place>,
    /// One for each table row, and never empty.
    pub runs: Vec<Run>,
    /// For a helper: whether anything in the file uses it.
    pub used: bool,
}

impl TestCase {
    /// `suite > name`, with ` #2` on a repeat.
    pub fn full_name(&self) -> String {
        let path = self
            .suite
            .iter()
            .chain([&self.name])
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(" > ");
        if self.repeat > 1 { format!("{path} #{}", self.repeat) } else { path }
    }

    /// The first run, which is the only one unless the test has a table.
    pub fn body(&self) -> &Run {
        &self.runs[0]
    }

    /// Whether a failure in it can fail the suite.
    pub fn can_run(&self) -> bool {
        self.runs.iter().any(Run::can_run)
    }
}

/// What a test does for one row of its table. Set-up hooks and fixtures are included.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub row: Option<Expr>,
    /// Everything that may keep it from counting, inherited from its suites and file.
    pub stops: Vec<Stop>,
    /// In the order they happen. Assertions, mocks and inlined helpers are not among them.
    pub calls: Vec<Call>,
    /// Assignments to anything but a local variable.
    pub writes: Vec<Write>,
    pub mocks: Vec<Mock>,
    pub assertions: Vec<Assertion>,
}

impl Run {
    pub fn can_run(&self) -> bool {
        self.stops.iter().all(|stop| stop.condition.is_some())
    }
}

/// A reason for a test not to count.
#[derive(Clone, Debug)]
pub struct Stop {
    pub kind: StopKind,
    /// `None` when it always applies.
    pub condition: Option<Expr>,
    pub place: Place,
}

impl Stop {
    /// `None` when the condition is never true.
    pub fn when(kind: StopKind, condition: Option<Expr>, place: &Place) -> Option<Self> {
        let truth = condition.as_ref().map_or(Some(true), Expr::truth);
        (truth != Some(false)).then(|| Self {
            kind,
            condition: condition.filter(|_| truth.is_none()),
            place: place.clone(),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopKind {
    Skipped,
    Todo,
    ExpectedToFail,
    /// A later definition has the same name.
    Shadowed,
    /// The runner does not collect it.
    Undiscovered,
    EmptyTable,
}

/// Where something was written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: Arc<str>,
    pub span: Span,
    pub line: u32,
}

/// How a test came to a call, mock or assertion.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// Where it is written, which may be in a helper.
    pub place: Place,
    /// The line of the test that leads there.
    pub test_line: u32,
    /// The innermost helper, hook or fixture that holds it.
    pub helper: Option<Arc<str>>,
    /// Whether it comes from a hook or fixture and not from the test's body.
    pub in_setup: bool,
    /// Whether it is in a function that was handed to other code.
    pub in_callback: bool,
}

/// A call that is neither an assertion nor a helper.
#[derive(Clone, Debug)]
pub struct Call {
    /// With variables replaced by their values. See [`Expr::name`], [`Expr::receiver`] and [`Expr::module`].
    pub expr: Expr,
    /// The variable that takes its result.
    pub bound_to: Option<String>,
    /// Whether it is a whole statement, and so is made for its effect.
    pub is_statement: bool,
    pub origin: Origin,
}

/// An assignment to a member, an element or a global. A removal has an absent value.
#[derive(Clone, Debug)]
pub struct Write {
    pub target: Expr,
    pub value: Expr,
    pub origin: Origin,
}

/// Something replaced by a stand-in.
#[derive(Clone, Debug)]
pub struct Mock {
    /// A reference to a class, function or module, or text that names one. Absent for a bare double.
    pub target: Expr,
    /// The call that makes it.
    pub expr: Expr,
    pub origin: Origin,
}

/// One thing that a test checks. A matcher that checks several gives several with the same origin.
#[derive(Clone, Debug)]
pub struct Assertion {
    pub claim: Claim,
    /// The source text, on one line.
    pub text: Arc<str>,
    /// The conditions under which it is reached.
    pub guards: Vec<Guard>,
    /// Why its failure could not fail the test.
    pub inert: Option<Inert>,
    /// Whether it holds whatever the code does.
    pub is_tautology: bool,
    /// How many of the run's calls come before it.
    pub calls_before: usize,
    pub origin: Origin,
}

impl Assertion {
    /// Whether the result of `call`, or the error it throws, flows into this assertion.
    pub fn observes(&self, call: &Call) -> bool {
        self.claim.subject.contains(&call.expr) || self.claim.expected.contains(&call.expr)
    }

    /// Whether it can fail a test.
    pub fn is_effective(&self) -> bool {
        self.inert.is_none() && !self.is_tautology
    }
}

/// A condition on the way to an assertion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guard {
    pub condition: Expr,
    /// Whether the test returns early when the condition is false.
    pub by_return: bool,
}

/// Why an assertion cannot fail its test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inert {
    AfterReturn,
    /// Under a condition that is never true, or in a loop over nothing.
    Unreachable,
    /// A handler catches its failure.
    Swallowed,
    NotAwaited,
}
