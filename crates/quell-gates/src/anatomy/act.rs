//! The Act of a test: the highest tier of action that it has.

use quell_core::test_model::{Call, Expr, Kind, Origin};

use super::{Anatomy, Owner, laravel, words};

/// How a test sets the code to work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ActKind {
    Request,
    Command,
    Dispatch,
    /// Mounting a Livewire component, or calling one of its actions.
    Component,
    Call,
    Construction,
    Read,
}

#[derive(Clone, Debug)]
pub(crate) struct Act {
    pub kind: ActKind,
    pub expr: Expr,
    /// How many of the run's calls have been made once it is done.
    pub done: usize,
    pub origin: Origin,
    pub request: Option<Request>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Request {
    /// In capitals. Empty when it is computed.
    pub method: String,
    /// The address or the route's name, with `{}` for what is computed.
    pub target: String,
}

impl Request {
    pub fn only_reads(&self) -> bool {
        matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS")
    }
}

impl Act {
    pub(super) fn new(kind: ActKind, position: usize, call: &Call) -> Self {
        Self {
            kind,
            expr: call.expr.clone(),
            done: position + 1,
            origin: call.origin.clone(),
            request: None,
        }
    }

    /// `POST /orders` or `charge()`.
    pub fn label(&self) -> String {
        let first =
            || self.expr.arguments().first().map_or("", |it| it.as_text().unwrap_or(it.name()));
        match (&self.request, self.kind, self.expr.name()) {
            (Some(request), ..) => {
                format!("{} {}", request.method, request.target).trim().to_owned()
            }
            (_, ActKind::Command | ActKind::Component, name) => format!("{name}({})", first()),
            (_, ActKind::Dispatch, name) => match self
                .expr
                .receiver()
                .filter(|it| !it.is(Kind::Instance) && !laravel::is_facade(it))
            {
                Some(job) => format!("{name}({})", job.name()),
                None => format!("{name}({})", first()),
            },
            (_, ActKind::Construction, name) if self.expr.is(Kind::New) => format!("new {name}"),
            (_, _, "") => format!("{}()", self.expr.names().last().unwrap_or(&"")),
            (_, _, name) if self.expr.is_call() => format!("{name}()"),
            (_, _, name) => name.to_owned(),
        }
    }

    pub fn gives_data(&self) -> bool {
        matches!(self.kind, ActKind::Request | ActKind::Call)
    }

    /// Whether it is meant to change stored state, going by its method or its verb.
    pub fn writes(&self) -> bool {
        let action = || self.expr.arguments().first().and_then(Expr::as_text).unwrap_or_default();
        match (&self.request, self.kind) {
            (Some(request), _) => {
                matches!(request.method.as_str(), "POST" | "PUT" | "PATCH" | "DELETE")
            }
            (_, ActKind::Component) => words::starts_with(action(), words::WRITE_VERBS),
            (_, ActKind::Call) => words::starts_with(self.expr.name(), words::WRITE_VERBS),
            _ => false,
        }
    }
}

impl Anatomy<'_> {
    pub(super) fn primary_acts(&self) -> Vec<Act> {
        let mut acts = self.primary_entries();
        if acts.is_empty() || self.only_arrange(&acts) {
            acts = self.primary_calls();
        }
        if acts.is_empty() {
            acts.extend(self.least_act());
        }
        acts
    }

    /// Whether jobs of other classes are run only to give a later query of the test's subject something to find.
    fn only_arrange(&self, entries: &[Act]) -> bool {
        let is_result = |(position, call): (usize, &Call)| {
            entries.iter().all(|act| act.done <= position)
                && call.expr.receiver().is_some_and(|class| {
                    class.is(Kind::Import) && class.text() == self.site.subject()
                })
                && self.is_production_call(&call.expr)
                && self.is_kept(&call.expr)
                && self.is_asserted(&call.expr)
        };
        entries.iter().all(|act| act.kind == ActKind::Dispatch) && self.body_calls().any(is_result)
    }

    /// Every request and every call on production code, be it set-up, Act or probe.
    pub fn uses(&self) -> Vec<Act> {
        let as_act = |(position, call): (usize, &Call)| {
            let kind = if self.is_production_call(&call.expr) || self.is_on_model(&call.expr) {
                ActKind::Call
            } else {
                ActKind::Construction
            };
            let is_own = || self.site.owner(&call.expr) == Owner::Production;
            self.entry(position, call).or_else(|| {
                (kind == ActKind::Call || is_own()).then(|| Act::new(kind, position, call))
            })
        };
        let setup = self.run.calls.iter().enumerate().filter(|(_, call)| call.origin.in_setup);
        let others = setup
            .chain(self.distinct_calls())
            .filter(|(position, _)| !self.acts.iter().any(|act| act.done == position + 1));
        others.filter_map(as_act).chain(self.acts.iter().cloned()).collect()
    }

    /// With no call on the application's own methods: a model's write, a constructor or a read.
    fn least_act(&self) -> Option<Act> {
        let is_own = |expr: &Expr| {
            self.site.owner(expr) == Owner::Production || laravel::comes_from_factory(expr)
        };
        let last = |kind, test: &dyn Fn(&Expr) -> bool| {
            let (position, call) = self.body_calls().rfind(|(_, call)| test(&call.expr))?;
            Some(Act::new(kind, position, call))
        };
        let is_new = |expr: &Expr| self.is_construction(expr) && is_own(expr);
        let is_model_write = |expr: &Expr| {
            is_own(expr)
                && !laravel::is_factory_call(expr)
                && laravel::is_eloquent_write(expr.name())
        };
        let is_door = |expr: &Expr| self.site.is_laravel && laravel::is_door(expr);
        last(ActKind::Call, &is_model_write)
            .or_else(|| last(ActKind::Construction, &|expr| is_new(expr) && self.is_asserted(expr)))
            .or_else(|| self.asserted_read(&is_own))
            .or_else(|| last(ActKind::Call, &|expr| is_door(expr) && self.is_asserted(expr)))
            .or_else(|| last(ActKind::Construction, &is_new))
            .or_else(|| last(ActKind::Call, &|expr| is_door(expr) && expr.name() == "seed"))
    }

    /// `new Order(..)`, or `Order(..)` in Python.
    pub fn is_construction(&self, call: &Expr) -> bool {
        call.is(Kind::New)
            || (self.site.language == quell_core::LanguageId::Python
                && call.name().starts_with(char::is_uppercase))
    }

    /// A property, constant or relation of the application that an assertion reads.
    fn asserted_read(&self, is_own: &dyn Fn(&Expr) -> bool) -> Option<Act> {
        self.checks().filter(|check| !check.origin.in_setup).find_map(|check| {
            let mut found = None;
            check.claim.subject.walk(&mut |part| {
                let is_callee = || self.run.calls.iter().any(|call| call.expr.parts()[0] == *part);
                let is_read = match part.kind() {
                    Kind::Member => !is_callee() && part.text() != "calls",
                    Kind::Call => !laravel::is_factory_call(part),
                    Kind::Import => {
                        self.site.language != quell_core::LanguageId::Php && !is_callee()
                    }
                    _ => false,
                };
                if found.is_none() && is_read && is_own(part) && self.double_behind(part).is_none()
                {
                    found = Some(part.clone());
                }
            });
            let origin = check.origin.clone();
            Some(Act { kind: ActKind::Read, expr: found?, done: 0, origin, request: None })
        })
    }
}
