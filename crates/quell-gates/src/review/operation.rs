//! The requests and calls that a file's tests make, and what each test claims of them.

use quell_core::test_model::{Assertion, Claim, Expr, Kind, Predicate, TestCase};
use rustc_hash::FxHashMap;

use super::Intent;
use crate::anatomy::{Act, ActKind, Anatomy, Angle, Site, status_of};

/// How many rows of a table are read.
const MAX_RUNS: usize = 32;
/// Members that only say how a call went.
#[rustfmt::skip]
const RECEIPTS: &[&str] = &[
    "status", "status_code", "statusCode", "ok", "success", "headers", "content-type", "content_type", "exit_code",
];

/// One run of a test.
pub(super) struct Specimen<'a> {
    pub test: &'a TestCase,
    pub name: String,
    pub intent: Intent,
    pub anatomy: Anatomy<'a>,
    /// Every request and call on the code under test, those of the set-up included.
    uses: Vec<Act>,
}

impl<'a> Specimen<'a> {
    /// One for each run that is not skipped. `description` stands in for the test's name.
    pub fn of(site: Site<'a>, test: &'a TestCase, description: Option<&str>) -> Vec<Self> {
        let specimen = |run| {
            let mut anatomy = Anatomy::of(site, run);
            // Tests may be reviewed before the code that they import exists.
            if anatomy
                .acts
                .iter()
                .all(|act| matches!(act.kind, ActKind::Construction | ActKind::Read))
            {
                anatomy = Anatomy::of(Site { is_guessing: true, ..site }, run);
            }
            Self {
                test,
                name: description.map_or_else(|| test.full_name(), str::to_owned),
                intent: Intent::new(description.unwrap_or(&test.name)),
                uses: anatomy.uses(),
                anatomy,
            }
        };
        test.runs.iter().filter(|run| run.can_run()).take(MAX_RUNS).map(specimen).collect()
    }

    pub fn has_act(&self) -> bool {
        self.acts().next().is_some()
    }

    pub fn acts(&self) -> impl Iterator<Item = Operation<'_>> {
        let acts = self.anatomy.acts.iter().filter(|act| act.kind != ActKind::Read);
        acts.map(|act| Operation { specimen: self, act })
    }
}

/// A request or call within a test.
#[derive(Clone, Copy)]
pub(super) struct Operation<'a> {
    pub specimen: &'a Specimen<'a>,
    pub act: &'a Act,
}

pub(super) fn by_key<'a>(specimens: &'a [Specimen<'a>]) -> FxHashMap<String, Vec<Operation<'a>>> {
    let mut found: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for specimen in specimens {
        for act in &specimen.uses {
            let operation = Operation { specimen, act };
            found.entry(operation.key()).or_default().push(operation);
        }
    }
    found
}

impl<'a> Operation<'a> {
    /// Equal for uses of one function or route, whatever their arguments and ids.
    pub fn key(&self) -> String {
        let Some(request) = &self.act.request else {
            // A command's options are its input.
            let (label, is_command) = (self.label(), self.act.kind == ActKind::Command);
            return label
                .split(|it| is_command && matches!(it, ' ' | ')'))
                .next()
                .unwrap_or_default()
                .to_owned();
        };
        let path = request.target.split('?').next().unwrap_or_default();
        let path = path
            .split_once("://")
            .map_or(path, |(_, rest)| rest.split_once('/').map_or("", |it| it.1));
        let is_id = |part: &str| {
            part.contains("{}")
                || (part.contains(|it: char| it.is_ascii_digit()) && !part.starts_with('v'))
        };
        let parts = path.trim_start_matches("{}").split('/').filter(|part| !part.is_empty());
        let parts: Vec<_> = parts.map(|part| if is_id(part) { "{}" } else { part }).collect();
        format!("{} /{}", request.method, parts.join("/"))
    }

    pub fn label(&self) -> String {
        self.act.label()
    }

    pub fn intent(&self) -> &'a Intent {
        &self.specimen.intent
    }

    /// The words of the function's name, or of the address without its query.
    pub fn own_words(&self) -> Intent {
        Intent::new(self.label().split('?').next().unwrap_or_default())
    }

    pub fn is_refused(&self) -> bool {
        self.specimen.anatomy.expects_refusal(self.act)
    }

    pub fn stores(&self) -> bool {
        self.specimen.anatomy.stores(self.act, &self.intent().text)
    }

    /// Each assertion that observes it, and from what angle.
    pub fn observations(&self) -> impl Iterator<Item = (Angle, &'a Assertion)> + use<'a> {
        let (anatomy, act) = (&self.specimen.anatomy, self.act);
        anatomy.distinct_checks().filter_map(move |check| Some((anatomy.angle(check, act)?, check)))
    }

    /// The assertions on its response or its return value.
    pub fn answers(&self) -> impl Iterator<Item = &'a Assertion> + use<'a> {
        let act = self.act;
        let checks = self.specimen.anatomy.checks().filter(|check| !check.claim.is_about_error());
        checks.filter(move |check| {
            check.claim.subject.contains(&act.expr) || check.claim.expected.contains(&act.expr)
        })
    }

    /// Those of [`Self::answers`] that are about the data, and not about how the call went.
    pub fn data_checks(&self) -> impl Iterator<Item = &'a Assertion> + use<'a> {
        self.answers().filter(|check| !is_receipt(&check.claim))
    }

    /// Whether the test looks at anything but its answer.
    pub fn has_effect_checked(&self) -> bool {
        self.observations().any(|(angle, _)| {
            !matches!(
                angle,
                Angle::Response | Angle::ReturnValue | Angle::Exception | Angle::NoException
            )
        })
    }

    /// Whether a later step of the test is checked in a way that needs this one to have taken effect.
    pub fn is_relied_on(&self) -> bool {
        let mut later = self.specimen.acts().filter(|it| it.act.done > self.act.done);
        later.any(|it| {
            it.statuses().any(|status| status == 409.0 || status == 404.0)
                || (it.key() == self.key() && it.is_refused())
        })
    }

    /// The statuses that the test expects of it.
    pub fn statuses(&self) -> impl Iterator<Item = f64> + use<'a> {
        self.answers().filter_map(|check| status_of(&check.claim))
    }

    /// Whether the test hands its answer to a callback or a helper that cannot be followed.
    pub fn is_checked_out_of_sight(&self) -> bool {
        let anatomy = &self.specimen.anatomy;
        anatomy.unresolved().any(|call| {
            call.is_statement && call.expr != self.act.expr && call.expr.contains(&self.act.expr)
        }) || anatomy.checks().any(|check| {
            check.origin.in_callback
                && !check.claim.subject.contains(&self.act.expr)
                && self.act.expr.arguments().iter().any(Expr::is_function)
        })
    }
}

fn is_receipt(claim: &Claim) -> bool {
    let mut members =
        claim.subject.spine().take_while(|link| !link.is_call() || link.name() == "get");
    let is_status_call = matches!(&claim.predicate, Predicate::Other(name) if ["assertHeader", "assertSessionHasNoErrors", "assertValid"].contains(&&**name));
    is_status_call || members.any(|link| link.is(Kind::Member) && RECEIPTS.contains(&link.text()))
}

/// The name of a matcher that no table lists, or nothing.
pub(super) fn matcher_of(claim: &Claim) -> &str {
    if let Predicate::Other(name) = &claim.predicate { name } else { "" }
}

/// Whether a claim is made of each item of a collection, and so holds for an empty one.
pub(super) fn is_about_each(claim: &Claim) -> bool {
    let is_item = |it: &Expr| it.is(Kind::Given) && it.text() == "item";
    let is_every = |it: &Expr| {
        it.is_call() && matches!(it.name(), "every" | "all") && !it.arguments().is_empty()
    };
    claim.subject.spine().any(is_item)
        || claim.subject.any(&is_every)
        || (claim.subject.is(Kind::Binary) && claim.subject.any(&is_item))
}
