//! Suites, tests and hooks that calls such as `describe(..)` declare.

use super::Machine;
use crate::test_model::{Declaration, Expr, Kind, Mark, Mock, Place, Role, StopKind, Write};

/// A file, suite or test.
#[derive(Clone, Default)]
pub(super) struct Declared {
    pub is_test: bool,
    /// Whether it belongs to the file being read, and not to one that it imports.
    pub is_own: bool,
    /// Empty for a file.
    pub name: String,
    pub parent: Option<usize>,
    pub place: Place,
    pub body: Option<usize>,
    /// The class that `self` or `$this` is an instance of.
    pub class: Option<usize>,
    pub marks: Vec<(Mark, Place)>,
    pub hooks: Vec<(Role, usize)>,
    /// What a file or suite does as it loads, which holds for all of its tests.
    pub mocks: Vec<Mock>,
    pub writes: Vec<Write>,
    pub is_followed: bool,
}

impl Declared {
    pub fn file(is_own: bool) -> Self {
        Self { is_own, ..Self::default() }
    }
}

impl Machine<'_> {
    /// Handles a call that declares something, or that is chained on a declaration.
    pub(super) fn declare_by_call(&mut self, call: &Expr) -> Option<Expr> {
        if let Some(declared) = call.receiver().filter(|receiver| receiver.is(Kind::Declared)) {
            let call =
                if call.name() == "with" { call.clone() } else { self.settle(call, declared) };
            let (marks, place) = (self.dialect.marks(&call), self.place(self.at.statement));
            let target = &mut self.declared[declared.slot()];
            target.marks.extend(marks.into_iter().map(|mark| (mark, place.clone())));
            return Some(declared.clone());
        }
        let Declaration { role, name, body, mut marks } = self.declaration(call)?;
        let body = body
            .and_then(|body| if body.is(Kind::Import) { self.imported(&body) } else { Some(body) });
        // A wrapper such as `fakeAsync(() => ..)` runs the function it is given.
        let body = body.and_then(|body| {
            body.arguments().iter().chain([&body]).find(|one| one.is_function()).map(Expr::slot)
        });
        if let Role::Before | Role::After = role {
            if self.trace.test.is_some() {
                return None;
            }
            self.declared[self.at.parent].hooks.extend(body.map(|body| (role, body)));
            return Some(Expr::leaf(Kind::Declared, "").in_slot(self.at.parent));
        }
        if self.at.dead.is_some() {
            marks.push(Mark::SKIP);
        }
        marks.extend(
            self.under_guards(None)
                .map(|reached| Mark::Stop(StopKind::Skipped, Some(reached.negated()))),
        );
        let name = name.map_or_else(String::new, |name| self.title(&name));
        let place = self.place(if self.at.statement.contains(call.span()) {
            self.at.statement
        } else {
            call.span()
        });
        let marks = marks.into_iter().map(|mark| (mark, place.clone())).collect();
        let index = self.add_declared(Declared {
            is_test: role == Role::Test,
            name,
            place,
            body,
            marks,
            ..Declared::default()
        });
        if role == Role::Suite {
            self.follow_suite(index);
        } else if self.trace.test.is_some() {
            // A subtest sees its parent's variables, which are gone once the parent has been followed.
            self.follow_test(index);
        }
        Some(Expr::leaf(Kind::Declared, "").in_slot(index))
    }

    /// Also knows a `test` that a helper file extends and exports under another name.
    fn declaration(&mut self, call: &Expr) -> Option<Declaration> {
        let root = call.root();
        let has_shape = root.is(Kind::Import)
            && matches!(call.arguments(), [name, .., body] if name.is(Kind::Text) && body.is(Kind::Closure));
        let defined = has_shape
            .then(|| self.imported(root))
            .flatten()
            .filter(|defined| !defined.is(Kind::Closure));
        let through_helper =
            defined.and_then(|defined| self.dialect.declaration(&call.replace(root, &defined)));
        through_helper.or_else(|| self.dialect.declaration(call))
    }

    pub(super) fn add_declared(&mut self, declared: Declared) -> usize {
        let parent = &self.declared[self.at.parent];
        self.declared.push(Declared {
            parent: Some(self.at.parent),
            is_own: parent.is_own,
            ..declared
        });
        self.declared.len() - 1
    }

    fn title(&self, name: &Expr) -> String {
        match name.kind() {
            Kind::Text | Kind::Closure | Kind::Class => name.text().to_owned(),
            Kind::Template => name.parts().iter().map(|piece| self.title(piece)).collect(),
            Kind::Binary if name.text() == "+" => {
                name.parts().iter().map(|piece| self.title(piece)).collect()
            }
            _ => name.to_string().chars().take(80).collect(),
        }
    }

    /// Follows a suite's body at once. One with a table is declared again for each row.
    fn follow_suite(&mut self, suite: usize) {
        let Some(body) = self.declared[suite].body else { return };
        let marks = &mut self.declared[suite].marks;
        let tables: Vec<_> =
            marks.extract_if(.., |(mark, _)| matches!(mark, Mark::Table { .. })).collect();
        let rows = self.rows(&tables);
        let template = self.declared[suite].clone();
        let outer = (self.at.parent, self.at.dead.take(), std::mem::take(&mut self.at.guards));
        for (position, row) in rows.into_iter().enumerate() {
            self.keep_for_suite();
            if position > 0 {
                self.declared.push(template.clone());
            }
            self.at.parent = if position > 0 { self.declared.len() - 1 } else { suite };
            self.declared[self.at.parent].marks.extend(row.marks.iter().cloned());
            self.trace.spent = 0;
            let journal = self.scopes.pause_journal();
            self.invoke(body, &row.arguments);
            self.scopes.resume_journal(journal);
            self.keep_for_suite();
        }
        (self.at.parent, self.at.dead, self.at.guards) = outer;
    }

    /// Hands the mocks and writes met outside any test to the suite that they were in.
    pub(super) fn keep_for_suite(&mut self) {
        if self.trace.test.is_none() {
            let suite = &mut self.declared[self.at.parent];
            suite.mocks.append(&mut self.trace.run.mocks);
            suite.writes.append(&mut self.trace.run.writes);
        }
    }
}
