//! Statements and the conditions around them.

use super::Machine;
use crate::test_model::{Expr, Guard, Inert, Kind, Timing, Write, claims_of};

/// The most turns of a loop that are followed one by one.
const MAX_TURNS: usize = 300;

impl Machine<'_> {
    pub(super) fn execute(&mut self, statement: &Expr) {
        if !statement.is(Kind::Block) {
            self.at.statement = statement.span();
        }
        match (statement.kind(), statement.parts()) {
            (Kind::Absent, _) => {}
            (Kind::Block, statements) => self.execute_block(statements),
            (Kind::Function | Kind::Class, _) => self.define(statement),
            (Kind::If, [condition, then, otherwise]) => {
                let condition = self.evaluate(condition);
                self.branch(&condition, |this| this.execute(then), |this| this.execute(otherwise));
            }
            (Kind::Binary, [left, right]) if matches!(statement.text(), "&&" | "||") => {
                let left = self.evaluate(left);
                let condition = if statement.text() == "&&" { left } else { left.negated() };
                self.branch(&condition, |this| this.execute(right), |_| {});
            }
            (Kind::Loop, [target, collection, body]) => self.execute_loop(target, collection, body),
            (Kind::Try, [body, otherwise, finally, catches @ ..]) => {
                self.execute_try(body, otherwise, finally, catches)
            }
            (Kind::With, [context, target, body]) => self.execute_with(context, target, body),
            (Kind::Return, [value]) => {
                let value = self.effect(value);
                if self.at.dead.is_none() {
                    self.trace.returned.push(value);
                }
                self.at.exited = true;
            }
            (Kind::Break, _) => self.at.exited = true,
            (Kind::Throw, [error]) => self.execute_throw(error),
            (Kind::Assert, [condition]) => {
                let condition = self.evaluate(condition);
                self.record_claims(claims_of(&condition), statement.span(), Timing::Now);
            }
            _ => {
                let unawaited = self.trace.unawaited.len();
                self.effect(statement);
                self.drop_unawaited(unawaited);
            }
        }
    }

    fn execute_block(&mut self, statements: &[Expr]) {
        for (index, statement) in statements.iter().enumerate() {
            if self.at.exited && self.at.dead.is_none() {
                return self.unreached(Inert::AfterReturn, |this| {
                    this.execute_block(&statements[index..])
                });
            }
            self.execute(statement);
        }
    }

    /// Evaluates a whole statement, and remembers it as the latest act unless it is an assertion.
    fn effect(&mut self, statement: &Expr) -> Expr {
        let assertions = self.trace.run.assertions.len();
        let value = self.evaluate_statement(statement);
        let is_check = self.trace.run.assertions[assertions..].iter().any(|assertion| {
            assertion.origin.helper == self.at.helper
                && assertion.origin.in_callback == self.at.in_callback
        });
        if !is_check && self.at.dead.is_none() && !value.is_constant() && !value.is(Kind::Absent) {
            self.trace.last_effect = Some(value.clone());
        }
        value
    }

    /// Follows code that cannot be reached, so that its assertions are known and nothing else changes.
    pub(super) fn unreached(&mut self, why: Inert, follow: impl FnOnce(&mut Self)) {
        let (checkpoint, guards) = (self.scopes.checkpoint(), self.at.guards.len());
        let before = (self.at.dead, self.at.exited);
        self.at.dead = self.at.dead.or(Some(why));
        follow(self);
        (self.at.dead, self.at.exited) = before;
        self.at.guards.truncate(guards);
        self.scopes.roll_back(checkpoint);
    }

    pub(super) fn branch(
        &mut self,
        condition: &Expr,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        match condition.truth() {
            Some(true) => {
                self.unreached(Inert::Unreachable, otherwise);
                then(self);
            }
            Some(false) => {
                self.unreached(Inert::Unreachable, then);
                otherwise(self);
            }
            None => {
                let exits = [
                    self.guarded(condition.clone(), then),
                    self.guarded(condition.negated(), otherwise),
                ];
                if exits == [Some(condition.clone()), Some(condition.negated())] {
                    self.at.exited = true;
                } else {
                    exits.into_iter().flatten().for_each(|exit| self.continue_unless(&exit));
                }
            }
        }
    }

    /// Follows code under a condition, and gives the condition on which it leaves the function unnoticed.
    pub(super) fn guarded(
        &mut self,
        condition: Expr,
        follow: impl FnOnce(&mut Self),
    ) -> Option<Expr> {
        let (depth, exited) = (self.at.guards.len(), std::mem::take(&mut self.at.exited));
        let (calls, stops) = (self.trace.run.calls.len(), self.trace.run.stops.len());
        self.at.guards.push(Guard { condition: condition.clone(), by_return: false });
        follow(self);
        let inner = self.at.guards.drain(depth..).nth(1);
        if std::mem::replace(&mut self.at.exited, exited) {
            let is_noticed = self.has_reported_since(calls) || self.trace.run.stops.len() > stops;
            return (!is_noticed).then_some(condition);
        }
        inner.map(|guard| Expr::binary("&&", condition, guard.condition.negated()))
    }

    pub(super) fn continue_unless(&mut self, exit: &Expr) {
        self.at.guards.push(Guard { condition: exit.negated(), by_return: true });
    }

    fn execute_loop(&mut self, target: &Expr, collection: &Expr, body: &Expr) {
        let collection = self.evaluate(collection);
        if target.is(Kind::Absent) {
            if collection.truth() == Some(false) {
                return self.unreached(Inert::Unreachable, |this| this.execute(body));
            }
            self.at.repeats += 1;
            self.turn(|this| this.execute(body));
            self.at.repeats -= 1;
            return;
        }
        self.for_each(&collection, |this, item| {
            this.assign(target, item, true);
            this.execute(body);
        });
    }

    /// Follows `body` for each item of a known collection, or once for any item of an unknown one.
    pub(super) fn for_each(&mut self, collection: &Expr, mut body: impl FnMut(&mut Self, Expr)) {
        let any_item = Expr::new(Kind::Given, "item", vec![collection.clone()], collection.span());
        match self.items_of(collection).filter(|items| items.len() <= MAX_TURNS && self.has_fuel())
        {
            Some(items) if items.is_empty() => {
                self.unreached(Inert::Unreachable, |this| body(this, any_item))
            }
            Some(items) => items.into_iter().for_each(|item| self.turn(|this| body(this, item))),
            None => {
                self.at.repeats += 1;
                self.turn(|this| body(this, any_item));
                self.at.repeats -= 1;
            }
        }
    }

    fn turn(&mut self, follow: impl FnOnce(&mut Self)) {
        let (guards, exited, scope) = (self.at.guards.len(), self.at.exited, self.at.scope);
        // In JavaScript, each turn's functions keep that turn's variables.
        if self.dialect.language() == crate::LanguageId::JavaScript {
            self.at.scope = self.scopes.open(scope, None);
        }
        follow(self);
        self.at.scope = scope;
        self.at.guards.truncate(guards);
        self.at.exited = exited;
    }

    /// The items of a collection that is written out in the test code.
    pub(super) fn items_of(&mut self, collection: &Expr) -> Option<Vec<Expr>> {
        let imported = collection.is(Kind::Import).then(|| self.imported(collection)).flatten();
        let collection = imported.as_ref().unwrap_or(collection);
        let is_known = matches!(collection.kind(), Kind::List | Kind::Map)
            && !collection.parts().iter().any(|item| item.is(Kind::Spread));
        is_known.then(|| collection.parts().to_vec())
    }

    /// Gives `value` to a variable, a pattern of variables or a member.
    pub(super) fn assign(&mut self, target: &Expr, value: Expr, is_new: bool) {
        match (target.kind(), target.parts()) {
            (Kind::Absent, _) => {}
            (Kind::Name, _) => {
                if let Some(call) = self
                    .trace
                    .run
                    .calls
                    .last_mut()
                    .filter(|call| call.expr == value && call.bound_to.is_none())
                {
                    call.bound_to = Some(target.text().to_owned());
                }
                self.bind(target.text(), value, is_new);
            }
            (Kind::Assign, [inner, default]) => {
                let value = if matches!(value.kind(), Kind::Absent | Kind::Undefined) {
                    self.evaluate(default)
                } else {
                    value
                };
                self.assign(inner, value, is_new);
            }
            (Kind::Spread, [inner]) => self.assign(inner, value.wrapped(Kind::Spread), is_new),
            (Kind::List, targets) => {
                for (position, inner) in targets.iter().enumerate() {
                    let item = self.index(&value, &Expr::number(position as f64));
                    self.assign(inner, item, is_new);
                }
            }
            // The key and value of a `foreach`. A list's items come without a key.
            (Kind::Pair, [key, inner]) => {
                let (own_key, item) = match value.parts() {
                    [own_key, item] if value.is(Kind::Pair) => (own_key.clone(), item.clone()),
                    _ => (value.member("key"), value.clone()),
                };
                self.assign(key, own_key, is_new);
                self.assign(inner, item, is_new);
            }
            (Kind::Map, entries) => {
                for entry in entries {
                    match entry.parts() {
                        [key, inner] => {
                            let member = self.member(&value, key.text(), key.span());
                            let is_missing = value.is(Kind::Map) && member.is(Kind::Member);
                            self.assign(
                                inner,
                                if is_missing {
                                    Expr::leaf(Kind::Undefined, "undefined")
                                } else {
                                    member
                                },
                                is_new,
                            );
                        }
                        _ => self.assign(entry, value.clone(), is_new),
                    }
                }
            }
            _ => self.write(target, value),
        }
    }

    fn write(&mut self, target: &Expr, value: Expr) {
        let Some((object, key)) = target.parts().split_first() else { return };
        let owner = self.evaluate(object);
        if owner.is(Kind::Instance) && target.is(Kind::Member) {
            self.trace.fields.insert(target.text().to_owned(), value);
            return;
        }
        let mut parts = vec![owner.clone()];
        parts.extend(key.iter().map(|key| self.evaluate(key)));
        let name = if target.is(Kind::Member) {
            Some(target.text())
        } else {
            parts.get(1).and_then(Expr::as_text)
        };
        let value = self.settle(&value, &owner);
        match name.filter(|_| owner.is(Kind::Map) && object.is(Kind::Name)) {
            Some(name) => {
                let others = owner
                    .parts()
                    .iter()
                    .filter(|pair| pair.parts()[0].as_text() != Some(name))
                    .cloned();
                let entries = others
                    .chain([Expr::of(Kind::Pair, [Expr::string(name), value.clone()])])
                    .collect();
                self.bind(object.text(), owner.with_parts(entries), false);
            }
            None => self.forget_contents(object.root()),
        }
        if self.at.dead.is_none() {
            let origin = self.origin(self.at.statement);
            self.trace.run.writes.push(Write { target: target.with_parts(parts), value, origin });
        }
    }

    /// Notes that the collection in this variable no longer holds just what it was written with.
    pub(super) fn forget_contents(&mut self, variable: &Expr) {
        let value = variable.is(Kind::Name).then(|| self.variable(variable.text())).flatten();
        if let Some(value) = value.filter(|value| matches!(value.kind(), Kind::List | Kind::Map)) {
            self.bind(
                variable.text(),
                Expr::new(Kind::Other, "changed", vec![value], variable.span()),
                false,
            );
        }
    }
}
