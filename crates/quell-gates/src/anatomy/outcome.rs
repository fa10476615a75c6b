//! What an assertion observes of an Act.

use quell_core::test_model::{Assertion, Claim, Expr, Kind, Origin, Predicate};

use super::{Act, ActKind, Anatomy, Owner, laravel, unresolved, words};

/// Assertions of Laravel's test case that query the database.
const DATABASE_CHECKS: [&str; 4] =
    ["assertDatabase", "assertModel", "assertSoftDeleted", "assertNotSoftDeleted"];
/// Calls that set an expectation on a command, or on what is dispatched.
const EXPECTING: [&str; 2] = ["expects", "doesnt"];
/// First words of library calls that look at stored state.
const LOOKUPS: [&str; 10] =
    ["read", "open", "exists", "file", "query", "execute", "select", "table", "find", "stat"];

/// A side from which an Act is observed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Angle {
    Response,
    ReturnValue,
    Exception,
    NoException,
    Database,
    /// A later request or call that looks at what the Act left behind.
    ReadBack,
    /// A job, event, mail or file that a fake recorded.
    SideEffect,
    /// A call that a mock received.
    Interaction,
    State,
}

impl<'a> Anatomy<'a> {
    /// What the test observes of `act`, and where.
    pub fn outcomes(&self, act: &Act) -> Vec<(Angle, &'a Origin)> {
        let asserted = self
            .distinct_checks()
            .filter_map(|check| Some((self.angle(check, act)?, &check.origin)));
        let expected = self.body_calls().filter(|(_, call)| {
            self.site.is_laravel && words::starts_with(call.expr.name(), &EXPECTING)
        });
        let expected = expected.filter_map(|(_, call)| match call.expr.contains(&act.expr) {
            true => Some((Angle::Response, &call.origin)),
            false => super::entries::is_on_test_case(&call.expr)
                .then_some((Angle::SideEffect, &call.origin)),
        });
        asserted.chain(expected).collect()
    }

    /// `None` when the assertion would hold or fail alike without the Act.
    pub fn angle(&self, check: &Assertion, act: &Act) -> Option<Angle> {
        let claim @ Claim { subject, predicate, expected, .. } = &check.claim;
        let matcher = if let Predicate::Other(name) = predicate { &**name } else { "" };
        let is_after = check.calls_before >= act.done || check.origin.in_callback;
        let mentions = |expr: &Expr| subject.contains(expr) || expected.contains(expr);
        let is_record = |link: &Expr| {
            link.is(Kind::Member)
                && matches!(
                    link.text(),
                    "calls" | "arguments" | "mock" | "call_args" | "call_args_list" | "mock_calls"
                )
        };
        let later = self.run.calls.get(act.done..check.calls_before).unwrap_or_default();
        let probes = || {
            later
                .iter()
                .map(|call| &call.expr)
                .filter(|call| mentions(call) && self.is_probe(call, act))
        };
        let reloads = |call: &Expr| {
            matches!(call.name(), "refresh" | "fresh" | "refresh_from_db" | "reload")
                && call.receiver().into_iter().chain(call.arguments()).any(mentions)
        };
        Some(match predicate {
            Predicate::Throws if claim.negated => Angle::NoException,
            Predicate::Fails => Angle::NoException,
            _ if claim.is_about_error() => Angle::Exception,
            _ if subject.spine().any(is_record) => Angle::Interaction,
            _ if subject.root().text() == "output" && subject.root().is(Kind::Name) => {
                Angle::Response
            }
            _ if !is_after => return None,
            _ if subject.root().text() == "database"
                || DATABASE_CHECKS.iter().any(|it| matcher.starts_with(it)) =>
            {
                Angle::Database
            }
            _ if !matcher.is_empty() && self.is_fake(subject) => Angle::SideEffect,
            _ if later.iter().any(|call| reloads(&call.expr))
                || probes().any(|call| self.is_query(call)) =>
            {
                Angle::Database
            }
            _ if probes().next().is_some() => Angle::ReadBack,
            _ if mentions(&act.expr) => match act.kind {
                ActKind::Request | ActKind::Command | ActKind::Component => Angle::Response,
                _ => Angle::ReturnValue,
            },
            // `assertAuthenticated()` and its kin look at the application.
            Predicate::Other(_)
                if subject.is(Kind::Absent)
                    || (subject.is_constant() && !is_about_values(matcher)) =>
            {
                Angle::State
            }
            _ if self.may_change(subject, claim, act) || self.may_change(expected, claim, act) => {
                Angle::State
            }
            _ => return None,
        })
    }

    /// Whether a later call looks at the world, as against reshaping a value that the test already has.
    fn is_probe(&self, call: &Expr, act: &Act) -> bool {
        if call.spine().any(|link| *link == act.expr)
            || call.is(Kind::New)
            || laravel::is_factory_call(call)
        {
            return false;
        }
        match self.site.owner(call) {
            _ if self.request(call).is_some() || self.is_on_model(call) => true,
            // A Python constructor looks at nothing.
            Owner::Production => !call.name().starts_with(char::is_uppercase),
            Owner::Unknown | Owner::Tests => true,
            Owner::Foreign if call.contains(&act.expr) => {
                call.names().iter().any(|name| words::starts_with(name, &LOOKUPS))
                    || laravel::is_facade(call.root())
            }
            Owner::Foreign => !unresolved::is_pure(call),
        }
    }

    fn is_query(&self, call: &Expr) -> bool {
        self.is_on_model(call)
            || call.root().name() == "DB"
            || call.names().iter().any(|name| matches!(*name, "objects" | "db" | "prisma"))
    }

    fn is_fake(&self, subject: &Expr) -> bool {
        let root = subject.root();
        root.is(Kind::Import)
            && (laravel::is_facade(root)
                || self.run.mocks.iter().any(|mock| mock.target == *root)
                || (self.site.language == quell_core::LanguageId::Php
                    && !subject.spine().any(Expr::is_call)
                    && !subject.is(Kind::Member)
                    && self.site.owner(root) == Owner::Foreign))
    }

    /// Whether the Act could have changed a value that the test got some other way.
    fn may_change(&self, value: &Expr, claim: &Claim, act: &Act) -> bool {
        let is_made = |it: &Expr| {
            it.is(Kind::New)
                || laravel::is_factory_call(it)
                || laravel::resolved_class(it).is_some()
        };
        let only_exists = claim.predicate == Predicate::HasType
            || claim.expected.is(Kind::Null)
            || claim.expected.is(Kind::Absent);
        let is_handed_over = |object: &Expr| {
            let signs_in = |call: &Expr| {
                matches!(call.name(), "actingAs" | "be") && call.arguments().contains(object)
            };
            (act.kind != ActKind::Request && act.expr.contains(object))
                || self.run.calls.iter().any(|call| signs_in(&call.expr))
        };
        match value.kind() {
            Kind::Absent | Kind::Import => false,
            Kind::List | Kind::Map if value.is_constant() => act.expr.arguments().contains(value),
            _ if value.is_constant() => false,
            _ if is_made(value) => !only_exists && is_handed_over(value),
            // A model that is not reloaded still holds what its factory was given.
            Kind::Member if laravel::is_factory_call(&value.parts()[0]) => {
                let model = &value.parts()[0];
                let was_given =
                    value.text() == "id" || model.any(&|it| it.get(value.text()).is_some());
                is_handed_over(model)
                    || !(was_given || claim.negated && claim.expected.is(Kind::Null))
            }
            Kind::Call if unresolved::is_pure(value) => value
                .receiver()
                .into_iter()
                .chain(value.arguments())
                .any(|part| self.may_change(part, claim, act)),
            Kind::Not
            | Kind::Binary
            | Kind::Length
            | Kind::Template
            | Kind::List
            | Kind::Map
            | Kind::Pair => {
                let is_counted =
                    |part: &Expr| value.is(Kind::Length) && is_made(part) && is_handed_over(part);
                value
                    .parts()
                    .iter()
                    .any(|part| is_counted(part) || self.may_change(part, claim, act))
            }
            _ => true,
        }
    }
}

/// Whether an assertion that no table lists still only compares its arguments.
fn is_about_values(matcher: &str) -> bool {
    ["assertIs", "assertString", "assertArray", "assertJson", "toBe"]
        .iter()
        .any(|it| matcher.starts_with(it))
}
