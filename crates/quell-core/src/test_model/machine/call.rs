//! Calls: inlining helpers, following callbacks, and asking the dialect about the rest.

use super::Machine;
use super::scope::Closure;
use crate::test_model::{Call, Expr, Inert, Kind, Mark, Meaning, Timing};
use crate::{LanguageId, Span};

/// How many helpers deep inlining goes.
const MAX_NESTING: usize = 12;

/// Functions that run their callback after the test has returned, unless the test waits.
const DEFERRERS: [&str; 6] =
    ["then", "finally", "setTimeout", "setImmediate", "nextTick", "queueMicrotask"];

impl Machine<'_> {
    pub(super) fn close(&mut self, function: &Expr) -> Expr {
        let written = function.parts()[2].parts();
        let (decorators, marks) = self.decorate(written);
        let is_marked = |written: &Expr| marks.iter().any(|(_, span)| *span == written.span());
        let is_wrapped = self.dialect.language() == LanguageId::Python
            && written.iter().any(|one| !one.is(Kind::Text) && !is_marked(one));
        let scope = self.at.scope;
        self.closures.push(Closure {
            code: function.clone(),
            scope,
            decorators,
            marks,
            bases: Vec::new(),
            is_wrapped,
            used: false,
        });
        Expr::new(Kind::Closure, function.text(), Vec::new(), function.span())
            .in_slot(self.closures.len() - 1)
    }

    /// Evaluates decorators, which are neither calls nor assertions of any test.
    pub(super) fn decorate(&mut self, written: &[Expr]) -> (Vec<Expr>, Vec<(Mark, Span)>) {
        if written.iter().all(|decorator| decorator.is(Kind::Text)) {
            return (written.to_vec(), Vec::new());
        }
        let outer =
            (std::mem::take(&mut self.trace.run), std::mem::take(&mut self.trace.unawaited));
        let decorators: Vec<Expr> =
            written.iter().map(|decorator| self.evaluate(decorator)).collect();
        (self.trace.run, self.trace.unawaited) = outer;
        let mut marks = Vec::new();
        for (decorator, written) in decorators.iter().zip(written) {
            let defined = decorator.is(Kind::Import).then(|| self.imported(decorator)).flatten();
            marks.extend(
                self.dialect
                    .marks(defined.as_ref().unwrap_or(decorator))
                    .into_iter()
                    .map(|mark| (mark, written.span())),
            );
        }
        (decorators, marks)
    }

    /// Gives an anonymous function the name of the variable that holds it.
    pub(super) fn name_closure(&mut self, closure: &Expr, name: &str) -> Expr {
        let code = &mut self.closures[closure.slot()].code;
        *code = Expr::new(Kind::Function, name, code.parts().to_vec(), code.span());
        self.scopes.add_definition(self.at.scope, closure.slot());
        Expr::new(Kind::Closure, name, Vec::new(), closure.span()).in_slot(closure.slot())
    }

    pub(super) fn call(&mut self, written: &Expr, is_statement: bool) -> Expr {
        let first_assertion = self.trace.run.assertions.len();
        let callee = self.evaluate(&written.parts()[0]);
        let unawaited = self.trace.unawaited.len();
        let mut parts = vec![callee];
        for argument in written.arguments() {
            let argument = self.evaluate(argument);
            match argument.parts() {
                [list] if argument.is(Kind::Spread) && list.is(Kind::List) => {
                    parts.extend_from_slice(list.parts())
                }
                _ => parts.push(argument),
            }
        }
        // Other code that is handed a promise is taken to wait for it.
        if parts[0].name() != "all" {
            self.trace.unawaited.truncate(unawaited);
        }
        let call = written.with_parts(parts);
        if let Some(value) = self
            .declare_by_call(&call)
            .or_else(|| self.inline_call(&call))
            .or_else(|| self.iterate(&call))
        {
            return value;
        }
        let call = self.settle_arguments(&call, first_assertion);
        match self.dialect.meaning(&call, is_statement) {
            Meaning::Ordinary if self.at.dead.is_none() => {
                let origin = self.origin(call.span());
                self.trace.run.calls.push(Call {
                    expr: call.clone(),
                    bound_to: None,
                    is_statement,
                    origin,
                });
            }
            Meaning::Value(value) => return value,
            Meaning::Checks { claims, value, timing } => {
                self.record_claims(claims, link_span(written), timing);
                return value;
            }
            Meaning::Marks(marks) => self.apply_marks(marks, call.span()),
            Meaning::Mocks(target) => self.record_mock(target, &call),
            Meaning::Plan => self.trace.has_plan = true,
            Meaning::Ordinary | Meaning::Plumbing | Meaning::Swallows => {}
        }
        call
    }

    fn inline_call(&mut self, call: &Expr) -> Option<Expr> {
        let callee = &call.parts()[0];
        let helper = match callee.kind() {
            _ if call.is(Kind::New) => return None,
            Kind::Closure => callee.clone(),
            Kind::Import => self.imported(callee)?,
            Kind::Name => self.ambient(callee.text())?,
            Kind::Member if callee.parts()[0].is(Kind::Import) => {
                let owner = &callee.parts()[0];
                let owner = self.imported(owner)?;
                self.member(&owner, callee.text(), callee.span())
            }
            _ => return None,
        };
        if !helper.is(Kind::Closure) || self.closures[helper.slot()].is_wrapped {
            return None;
        }
        let (assertions, unawaited) = (self.trace.run.assertions.len(), self.trace.unawaited.len());
        let value = self.inline(helper.slot(), call.arguments())?;
        if self.closures[helper.slot()].has_modifier("async") {
            self.trace.unawaited.truncate(unawaited);
            self.trace.unawaited.extend(
                (assertions..self.trace.run.assertions.len())
                    .map(|index| (index, Timing::WhenAwaited)),
            );
        }
        Some(value)
    }

    /// Follows a helper as part of its caller, and gives what it returns.
    pub(super) fn inline(&mut self, closure: usize, arguments: &[Expr]) -> Option<Expr> {
        let (helper, test_line) = (self.at.helper.clone(), self.at.test_line);
        let name = self.closures[closure].code.text();
        if !name.is_empty() {
            self.at.helper = Some(name.into());
            self.at.test_line = test_line.or(Some(self.place(self.at.statement).line));
        }
        let value = self.invoke(closure, arguments);
        (self.at.helper, self.at.test_line) = (helper, test_line);
        value
    }

    /// Follows a function's body. Gives `None` for one that is too deep or already being followed.
    pub(super) fn invoke(&mut self, closure: usize, arguments: &[Expr]) -> Option<Expr> {
        if self.at.stack.contains(&closure)
            || self.at.stack.len() >= MAX_NESTING
            || !self.has_fuel()
        {
            return None;
        }
        self.closures[closure].used = true;
        let (code, defined_in) =
            (self.closures[closure].code.clone(), self.closures[closure].scope);
        let outer = (self.at.scope, self.at.statement, std::mem::take(&mut self.at.exited));
        let outputs =
            (std::mem::take(&mut self.trace.returned), std::mem::take(&mut self.trace.yielded));
        let guards = self.at.guards.len();
        self.at.scope = self.scopes.open(defined_in, None);
        self.at.stack.push(closure);
        self.bind_parameters(code.parts()[0].parts(), arguments);
        self.execute(&code.parts()[1]);
        self.at.stack.pop();
        self.at.guards.truncate(guards);
        (self.at.scope, self.at.statement, self.at.exited) = outer;
        let mut returned = std::mem::replace(&mut self.trace.returned, outputs.0);
        let mut yielded = std::mem::replace(&mut self.trace.yielded, outputs.1);
        let yields_once = self.closures[closure].has_modifier("contextmanager")
            || self.fixture_params(closure).is_some();
        Some(match (yielded.len(), returned.len()) {
            (0, 0) => Expr::absent(),
            (0, 1) => returned.remove(0),
            (0, _) => Expr::new(Kind::Other, "either", returned, Span::default()),
            _ if yields_once => yielded.remove(0),
            _ => Expr::of(Kind::List, yielded),
        })
    }

    fn bind_parameters(&mut self, parameters: &[Expr], arguments: &[Expr]) {
        let mut positional = arguments.iter().filter(|argument| !argument.is(Kind::Named));
        for parameter in parameters {
            let name = parameter_name(parameter);
            let named = arguments
                .iter()
                .find(|argument| argument.is(Kind::Named) && argument.text() == name);
            match (parameter.kind(), named) {
                (Kind::Spread, _) => {
                    let rest =
                        Expr::of(Kind::List, positional.by_ref().cloned().collect::<Vec<_>>());
                    self.assign(&parameter.parts()[0], rest, true);
                }
                (_, Some(named)) => self.assign(parameter, named.parts()[0].clone(), true),
                (Kind::Name, None) => {
                    let value = positional.next().unwrap_or(parameter).clone();
                    self.bind(parameter.text(), value, true);
                }
                (_, None) => self.assign(
                    parameter,
                    positional.next().cloned().unwrap_or_else(Expr::absent),
                    true,
                ),
            }
        }
    }

    /// Unrolls `items.forEach(callback)`, and `items.map(callback)` over a known list.
    fn iterate(&mut self, call: &Expr) -> Option<Expr> {
        let (collection, [callback]) = (call.receiver()?, call.arguments()) else { return None };
        let is_loop =
            call.name() == "forEach" || (call.name() == "map" && collection.is(Kind::List));
        if !is_loop || !callback.is(Kind::Closure) {
            return None;
        }
        let (assertions, mut results) = (self.trace.run.assertions.len(), Vec::new());
        self.for_each(collection, |this, item| {
            let position = Expr::number(results.len() as f64);
            let position = if item.is(Kind::Given) { item.member("index") } else { position };
            results.extend(this.inline(callback.slot(), &[item, position]));
        });
        if call.name() == "forEach" && self.closures[callback.slot()].has_modifier("async") {
            self.disarm(assertions..self.trace.run.assertions.len(), Inert::NotAwaited);
        }
        Some(Expr::of(Kind::List, results))
    }

    /// Follows the functions among a call's arguments. The call's assertions start at `first_assertion`.
    fn settle_arguments(&mut self, call: &Expr, first_assertion: usize) -> Expr {
        if !call.holds_closure() {
            return call.clone();
        }
        let (callee, before) = (&call.parts()[0], self.trace.run.assertions.len());
        let mut parts: Vec<Expr> = Vec::new();
        let reports = self.reports_errors(|this| {
            let plain = call
                .parts()
                .iter()
                .filter(|part| !part.holds_closure())
                .cloned()
                .collect::<Vec<_>>();
            let source = if callee.holds_closure() {
                Expr::leaf(Kind::Name, callee.name())
            } else {
                call.with_parts(plain)
            };
            for (position, part) in call.parts().iter().enumerate() {
                let settled = match (call.name(), call.receiver(), position) {
                    ("then", Some(promise), 1) if part.is(Kind::Closure) => {
                        this.follow_callback(part, std::slice::from_ref(promise))
                    }
                    ("then", Some(promise), 2) | ("catch", Some(promise), 1)
                        if part.is(Kind::Closure) =>
                    {
                        this.follow_callback(part, &[promise.wrapped(Kind::Thrown)])
                    }
                    ("throws" | "rejects", _, 2) if part.is(Kind::Closure) => {
                        let act: &Expr = &parts[1];
                        let act = if act.is(Kind::Callback) { &act.parts()[0] } else { act };
                        this.follow_callback(part, &[act.wrapped(Kind::Thrown)])
                    }
                    _ => this.settle(part, &source),
                };
                parts.push(settled);
            }
        });
        if call.name() == "catch" && !reports {
            self.disarm(first_assertion..before, Inert::Swallowed);
        }
        if DEFERRERS.contains(&call.name()) {
            self.trace.unawaited.extend(
                (before..self.trace.run.assertions.len()).map(|index| (index, Timing::BeforeDone)),
            );
        }
        call.with_parts(parts)
    }

    /// Follows every function within `value`, as `source` may call any of them.
    pub(super) fn settle(&mut self, value: &Expr, source: &Expr) -> Expr {
        if !value.holds_closure() {
            return value.clone();
        }
        if !value.is(Kind::Closure) {
            return value
                .with_parts(value.parts().iter().map(|part| self.settle(part, source)).collect());
        }
        let count = self.closures[value.slot()].code.parts()[0].parts().len();
        let given = |position: usize| {
            Expr::new(Kind::Given, &position.to_string(), vec![source.clone()], value.span())
        };
        self.follow_callback(value, &(0..count).map(given).collect::<Vec<_>>())
    }

    fn follow_callback(&mut self, closure: &Expr, arguments: &[Expr]) -> Expr {
        if let Some(known) = self.trace.callbacks.get(&closure.slot()) {
            return known.clone();
        }
        let (in_callback, effect) =
            (std::mem::replace(&mut self.at.in_callback, true), self.trace.last_effect.clone());
        let unawaited = self.trace.unawaited.len();
        self.at.repeats += 1;
        let mut returned = None;
        let act = self.act_of(|this| returned = this.inline(closure.slot(), arguments));
        self.at.repeats -= 1;
        self.trace.unawaited.truncate(unawaited);
        (self.at.in_callback, self.trace.last_effect) = (in_callback, effect);
        let last = returned
            .filter(|value| !value.is(Kind::Absent) && !value.holds_closure())
            .unwrap_or(act);
        let last = if last.holds_closure() { Expr::absent() } else { last };
        let callback =
            Expr::new(Kind::Callback, "", vec![last], closure.span()).in_slot(closure.slot());
        self.trace.callbacks.insert(closure.slot(), callback.clone());
        callback
    }
}

/// A parameter's name, as a keyword argument or a table column would give it.
pub(super) fn parameter_name(parameter: &Expr) -> &str {
    let variable = if parameter.is(Kind::Assign) { &parameter.parts()[0] } else { parameter };
    variable.text().trim_start_matches('$')
}

/// The span of a chained assertion, less the assertions before it in the chain.
fn link_span(call: &Expr) -> Span {
    let follows_check = |receiver: &&Expr| receiver.is(Kind::Call) && receiver.receiver().is_some();
    let start = call
        .receiver()
        .filter(follows_check)
        .map_or(call.span().start, |receiver| receiver.span().end);
    Span::new(start.min(call.span().end), call.span().end)
}
