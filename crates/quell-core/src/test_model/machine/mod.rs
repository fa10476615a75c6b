//! Follows a test file's code without running it.
//!
//! The top level is followed first, which declares suites and tests. Each test is then followed once
//! for each row of its table, with every variable standing for the expression it was given.

mod call;
mod classes;
mod declare;
mod errors;
mod expression;
mod record;
mod run;
mod scope;
mod statement;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::declare::Declared;
use self::scope::{Closure, Scopes};
use super::project::Module;
use super::{
    Dialect, Expr, Guard, Inert, Place, Run, TestCase, TestClass, TestFile, TestProject,
    TestReader, Timing,
};
use crate::Span;

/// How many expressions one run may evaluate before helpers and loops are no longer opened.
const FUEL: usize = 200_000;

pub(super) struct Machine<'a> {
    project: &'a TestProject<'a>,
    reader: &'a dyn TestReader,
    dialect: &'static dyn Dialect,
    /// The file being read comes first, then the files it draws on.
    modules: Vec<Arc<Module>>,
    /// The top-level scope of each file that was looked for.
    module_scopes: FxHashMap<String, Option<usize>>,
    /// What each import came to, by importing file, name and module.
    imports: FxHashMap<(usize, Expr, Expr), Option<Expr>>,
    /// The scopes of the files that need no import, once they are loaded.
    ambient: Option<Vec<usize>>,
    scopes: Scopes,
    closures: Vec<Closure>,
    declared: Vec<Declared>,
    classes: Vec<TestClass>,
    containers: Vec<TestCase>,
    /// The tests followed so far, each with its index in `declared`.
    tests: Vec<(usize, TestCase)>,
    at: Position,
    trace: Trace,
}

/// Where evaluation is.
#[derive(Clone, Default)]
struct Position {
    scope: usize,
    /// The suite or test that new declarations belong to.
    parent: usize,
    /// The statement being followed.
    statement: Span,
    guards: Vec<Guard>,
    /// Set while following code that cannot be reached.
    dead: Option<Inert>,
    /// Set once the current function has certainly returned.
    exited: bool,
    /// Counts the callbacks and loops around this point, which run an unknown number of times.
    repeats: usize,
    in_callback: bool,
    in_setup: bool,
    helper: Option<Arc<str>>,
    /// The line of the test that the current helper was called from.
    test_line: Option<u32>,
    /// The closures being inlined.
    stack: Vec<usize>,
}

/// What following one run has found so far.
#[derive(Default)]
struct Trace {
    run: Run,
    /// The test, unless this is a file's top level.
    test: Option<usize>,
    instance: Option<Expr>,
    /// The members assigned on `self` or `$this`, and the values of fixtures.
    fields: FxHashMap<String, Expr>,
    /// The assertions that count only if the current statement is awaited.
    unawaited: Vec<(usize, Timing)>,
    /// What each callback came to, so that none is followed twice.
    callbacks: FxHashMap<usize, Expr>,
    /// The value of the last statement that was not an assertion.
    last_effect: Option<Expr>,
    returned: Vec<Expr>,
    yielded: Vec<Expr>,
    /// How many `throw` statements were passed.
    throws: usize,
    has_plan: bool,
    takes_done: bool,
    spent: usize,
}

impl<'a> Machine<'a> {
    pub(super) fn read(
        project: &'a TestProject<'a>,
        reader: &'a dyn TestReader,
        module: Arc<Module>,
    ) -> TestFile {
        let mut machine = Machine {
            project,
            reader,
            dialect: reader.dialect(),
            modules: Vec::new(),
            module_scopes: FxHashMap::default(),
            imports: FxHashMap::default(),
            ambient: None,
            scopes: Scopes::default(),
            closures: Vec::new(),
            declared: Vec::new(),
            classes: Vec::new(),
            containers: Vec::new(),
            tests: Vec::new(),
            at: Position::default(),
            trace: Trace::default(),
        };
        let top = machine.load(module.clone());
        machine.declare_definitions(top);
        let tests = machine.follow_tests();
        let helpers = machine.follow_helpers();
        TestFile {
            path: module.path.to_string(),
            tests,
            helpers,
            containers: machine.containers,
            classes: machine.classes,
            waivers: module.syntax.waivers.clone(),
            unparsed: module.syntax.unparsed.clone(),
            support: machine.modules[1..].iter().map(|module| module.path.to_string()).collect(),
        }
    }

    /// Follows a file's top level, and gives its scope.
    fn load(&mut self, module: Arc<Module>) -> usize {
        let scope = self.scopes.open_module(self.modules.len());
        self.module_scopes.insert(module.path.to_string(), Some(scope));
        self.modules.push(module.clone());
        self.declared.push(Declared::file(self.modules.len() == 1));
        let position = Position { scope, parent: self.declared.len() - 1, ..Position::default() };
        let outer = (std::mem::replace(&mut self.at, position), std::mem::take(&mut self.trace));
        let journal = self.scopes.pause_journal();
        self.execute(&module.syntax.program);
        self.scopes.resume_journal(journal);
        self.keep_for_suite();
        (self.at, self.trace) = outer;
        scope
    }

    fn module(&self) -> &Module {
        &self.modules[self.scopes.module_of(self.at.scope)]
    }

    fn place(&self, span: Span) -> Place {
        let module = self.module();
        Place { file: module.path.clone(), span, line: module.lines.line(span.start) }
    }

    fn has_fuel(&self) -> bool {
        self.trace.spent < FUEL
    }
}
