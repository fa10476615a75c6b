//! The mocks and fakes of a test, however they were made.

use quell_core::test_model::{Expr, Kind, Origin};

use super::{Anatomy, Owner, full_name, is_facade, words};

/// Ways to make a PHP double that the test model takes for ordinary calls, with the position of the class.
const OTHER_MAKERS: [(&str, &str, usize); 12] = [
    ("Mockery", "namedMock", 1),
    ("Mockery", "instanceMock", 0),
    ("test", "mock", 0),
    ("test", "spy", 0),
    ("test", "partialMock", 0),
    ("Phake", "mock", 0),
    ("Phake", "partialMock", 0),
    ("", "prophesize", 0),
    ("", "getMock", 0),
    ("", "getMockForTrait", 0),
    ("", "createMockForIntersectionOfInterfaces", 0),
    ("", "createStubForIntersectionOfInterfaces", 0),
];
/// Calls that leave a double's other methods real.
#[rustfmt::skip]
const PARTIAL: &[&str] = &[
    "partialMock", "createPartialMock", "makePartial", "getMockForAbstractClass", "getMockForTrait",
    "onlyMethods", "setMethods", "addMethods", "enableProxyingToOriginalMethods",
];
/// First words of the calls that tell a double how to behave.
#[rustfmt::skip]
const CONFIGURING: &[&str] = &[
    "allows", "and", "disable", "expects", "method", "mock", "only", "reveal", "should", "will", "with",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// An object, function or module that stands in for the target.
    Mock,
    /// Expectations put on a facade.
    Facade,
    /// A facade's own stand-in, which records what it is given.
    Fake,
}

#[derive(Clone, Debug)]
pub(crate) struct Double {
    pub style: Style,
    pub target: Expr,
    /// The call that makes it.
    pub expr: Expr,
    pub origin: Origin,
}

impl Double {
    /// The full name of the PHP class that it stands in for.
    pub fn class(&self) -> Option<String> {
        let target =
            if self.target.is(Kind::Named) { &self.target.parts()[0] } else { &self.target };
        let target = target.items().first()?;
        let name = match target.kind() {
            Kind::Import => full_name(target),
            Kind::New => full_name(Some(&target.parts()[0]).filter(|it| it.is(Kind::Import))?),
            Kind::Text => target.text().to_owned(),
            Kind::Template => target
                .parts()
                .iter()
                .map(|it| if it.is(Kind::Import) { full_name(it) } else { it.text().to_owned() })
                .collect(),
            _ => return None,
        };
        let name = name.rsplit(':').next()?.split(['[', ',']).next()?.trim_start_matches('\\');
        Some(name.strip_prefix("Facades\\").unwrap_or(name).to_owned())
    }
}

impl Anatomy<'_> {
    pub fn doubles(&self) -> Vec<Double> {
        let double = |style, target: &Expr, expr: &Expr, origin: &Origin| Double {
            style,
            target: target.clone(),
            expr: expr.clone(),
            origin: origin.clone(),
        };
        let is_php = self.site.language == quell_core::LanguageId::Php;
        let mut doubles = Vec::new();
        for mock in &self.run.mocks {
            let style = match mock.expr.name() {
                _ if !is_php || mock.expr.receiver() != Some(&mock.target) => Style::Mock,
                "fake" | "swap" => Style::Fake,
                _ => Style::Facade,
            };
            doubles.push(double(style, &mock.target, &mock.expr, &mock.origin));
        }
        for call in self.run.calls.iter().filter(|_| is_php) {
            let (owner, name) = (call.expr.receiver().map_or("", Expr::name), call.expr.name());
            let maker =
                OTHER_MAKERS.iter().find(|it| it.1 == name && (it.0.is_empty() || it.0 == owner));
            let target = maker.and_then(|maker| call.expr.arguments().get(maker.2));
            doubles
                .extend(target.map(|target| double(Style::Mock, target, &call.expr, &call.origin)));
        }
        // `Cache::expects("get")` both mocks and asserts.
        for assertion in self.run.assertions.iter().filter(|_| is_php) {
            let subject = &assertion.claim.subject;
            let is_expectation = subject.spine().any(|link| link.text() == "calls")
                && !subject.spine().any(Expr::is_call);
            if is_expectation
                && subject.root().is(Kind::Import)
                && !doubles.iter().any(|it| it.target == *subject.root())
            {
                doubles.push(double(Style::Facade, subject.root(), subject, &assertion.origin));
            }
        }
        doubles
    }

    /// The core facades that the body fakes in order to record, and then never asks.
    pub fn unasserted_fakes(&self) -> Vec<Double> {
        let is_asserted = |facade: &Expr| {
            self.checks().any(|check| {
                check.claim.subject.contains(facade) || check.claim.expected.contains(facade)
            })
        };
        let mut fakes = self.doubles();
        fakes.retain(|it| {
            let gives_answers =
                matches!(it.target.text(), "Http" | "Process") && !it.expr.arguments().is_empty();
            it.expr.name() == "fake"
                && is_facade(&it.target)
                && !it.origin.in_setup
                && !gives_answers
                && !is_asserted(&it.target)
        });
        fakes.dedup_by(|a, b| a.target == b.target);
        fakes
    }

    /// The call that made the double which an expression is taken from.
    pub fn double_behind<'e>(&self, expr: &'e Expr) -> Option<&'e Expr> {
        expr.spine()
            .find(|link| link.is_call() && self.run.mocks.iter().any(|mock| mock.expr == **link))
    }

    pub fn is_double_setup(&self, call: &Expr) -> bool {
        let name = call.name();
        let is_mocked = || {
            self.double_behind(call).is_some()
                || self.run.mocks.iter().any(|mock| call.spine().any(|link| *link == mock.target))
        };
        matches!(name, "getMock" | "makePartial" | "getMockForAbstractClass")
            || (words::starts_with(name, CONFIGURING) && is_mocked())
    }

    /// Whether a double keeps the real code of the methods that it was not told about.
    pub fn is_partial(&self, double: &Expr) -> bool {
        let wraps = |first: &Expr| {
            first.is(Kind::New)
                || first.any(&|it| it.as_text().is_some_and(|text| text.contains('[')))
        };
        let mut chains = self
            .run
            .calls
            .iter()
            .map(|call| &call.expr)
            .filter(|it| it.spine().any(|link| link == double));
        PARTIAL.contains(&double.name())
            || chains.any(|it| PARTIAL.contains(&it.name()))
            || double.arguments().first().is_some_and(wraps)
    }

    pub(super) fn is_on_partial_double(&self, call: &Expr) -> bool {
        self.double_behind(call).is_some_and(|double| {
            self.is_partial(double)
                && !PARTIAL.contains(&call.name())
                && double
                    .arguments()
                    .first()
                    .is_some_and(|class| self.site.owner(class) == Owner::Production)
        })
    }
}
