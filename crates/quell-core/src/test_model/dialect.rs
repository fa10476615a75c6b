//! What the words of a language's test libraries mean.

use super::{Claim, Expr, Setting, StopKind};
use crate::LanguageId;

/// The tables of one language. Each method sees expressions whose names are already resolved.
pub trait Dialect: Sync {
    fn language(&self) -> LanguageId;

    /// What a call or a member access does.
    fn meaning(&self, expr: &Expr, is_statement: bool) -> Meaning;

    /// The test, suite or hook that a call such as `describe(..)` declares.
    fn declaration(&self, _call: &Expr) -> Option<Declaration> {
        None
    }

    /// What a named function or class is to the runner.
    fn role(&self, _definition: &Definition) -> Role {
        Role::Helper
    }

    /// What a decorator, an attribute or a call chained on a declaration says about a test.
    /// An assignment in a module or class body arrives as a keyword argument.
    fn marks(&self, decorator: &Expr) -> Vec<Mark>;

    /// Whether a handler for this error type also catches a failed assertion.
    fn catches_failures(&self, error_type: &Expr) -> bool;

    /// The files that might define `name`, imported from `module` in the file `from`.
    fn locate(&self, module: &str, name: &str, from: &str) -> Vec<String>;

    /// The files whose definitions `path` can use without importing them, nearest first.
    fn ambient_files(&self, _path: &str) -> Vec<String> {
        Vec::new()
    }

    /// The direct base of a built-in error type.
    fn base_of_error(&self, name: &str) -> Option<&'static str>;
}

/// What an expression does in a test.
#[derive(Clone, Debug)]
pub enum Meaning {
    Ordinary,
    /// Another way to write this value, as `len(x)` is for a length.
    Value(Expr),
    /// Part of the test library, and neither an act nor an assertion.
    Plumbing,
    /// An assertion, and the value that a chain goes on from.
    Checks {
        claims: Vec<Claim>,
        value: Expr,
        timing: Timing,
    },
    /// Says something about the running test, or else about the enclosing suite.
    Marks(Vec<Mark>),
    /// Replaces this target with a stand-in.
    Mocks(Expr),
    /// Promises that a number of assertions will run.
    Plan,
    /// A context that hides failed assertions.
    Swallows,
}

impl Meaning {
    pub fn checks(claims: Vec<Claim>, value: &Expr) -> Self {
        Self::Checks { claims, value: value.clone(), timing: Timing::Now }
    }
}

/// When an assertion does its checking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Now,
    WhenAwaited,
    /// When awaited, or before the test calls its `done` callback.
    BeforeDone,
}

/// A test, suite or hook that a call declares.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub role: Role,
    pub name: Option<Expr>,
    pub body: Option<Expr>,
    pub marks: Vec<Mark>,
}

/// A named function or class, for [`Dialect::role`].
#[derive(Clone, Copy, Debug)]
pub struct Definition<'a> {
    pub name: &'a str,
    pub is_class: bool,
    pub in_class: bool,
    pub decorators: &'a [Expr],
    /// The names of all that a class inherits from, as far as they are known.
    pub ancestors: &'a [String],
    /// The names of a class's own methods.
    pub methods: &'a [&'a str],
    pub settings: &'a [Setting],
}

impl Definition<'_> {
    pub fn has_modifier(&self, modifier: &str) -> bool {
        self.decorators.iter().any(|decorator| decorator.as_text() == Some(modifier))
    }

    pub fn decorator(&self, name: &str) -> Option<&Expr> {
        self.decorators.iter().find(|decorator| decorator.name() == name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Test,
    Suite,
    Before,
    After,
    Helper,
}

/// Something said about a test or a suite.
#[derive(Clone, Debug)]
pub enum Mark {
    /// With the condition under which it applies.
    Stop(StopKind, Option<Expr>),
    Only,
    Group(String),
    /// Rows for these parameters, or for the first ones if there are no names.
    /// `rows` is a collection, or a function or the name of a method that gives one.
    Table {
        names: Vec<String>,
        rows: Expr,
    },
    Checks(Vec<Claim>),
    Mocks(Expr),
    /// Gives these base classes and groups to the tests of this file, or of these folders beside it.
    Extends {
        bases: Vec<Expr>,
        groups: Vec<String>,
        folders: Vec<String>,
    },
    /// The test uses the fixture of this name.
    Uses(String),
    /// The function is a fixture, with these values for `request.param`.
    Fixture {
        params: Option<Expr>,
    },
}

impl Mark {
    pub const SKIP: Mark = Mark::Stop(StopKind::Skipped, None);

    /// A stop that applies when `condition` holds, or always if there is none.
    pub fn stop_if(kind: StopKind, condition: Option<&Expr>) -> Self {
        Self::Stop(kind, condition.cloned())
    }
}
