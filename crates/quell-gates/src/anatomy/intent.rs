//! What a test means its Act to do: store something, or be refused.

use quell_core::test_model::{Claim, Expr, Kind, Predicate};

use super::{Act, ActKind, Anatomy, Angle, words};

/// Verbs that mean storage wherever they are used.
const STORING: [&str; 8] =
    ["save", "store", "persist", "insert", "upsert", "delete", "destroy", "upload"];
/// Words in the name of an object that keeps state for its callers.
#[rustfmt::skip]
const STORES: &[&str] = &[
    "repo", "repository", "store", "storage", "db", "database", "dao", "service", "manager", "cache", "registry",
    "api", "client", "queue", "action",
];
/// Last words of addresses that take a POST and keep nothing.
#[rustfmt::skip]
const STATELESS: &[&str] = &[
    "login", "logout", "signin", "auth", "token", "search", "query", "validate", "verify", "preview", "calculate",
    "convert", "echo", "graphql", "check", "parse", "render", "quote", "send", "resend", "email",
];
/// Assertions of a response or a command that say it was turned down.
#[rustfmt::skip]
const REFUSING: &[&str] = &[
    "assertSessionHasErrors", "assertJsonValidationError", "assertInvalid", "assertHasErrors", "assertFailed",
    "assertHasFormErrors", "assertGuest", "assertGone", "assertPaymentRequired", "assertFormError",
];

impl Anatomy<'_> {
    /// Whether the Act is meant to leave something stored. `add(1, 2)` is not.
    pub fn stores(&self, act: &Act, test_name: &str) -> bool {
        let has_word = |name: &str, list: &[&str]| {
            words::split(name)
                .iter()
                .any(|word| list.iter().any(|base| words::is_form_of(word, base)))
        };
        let is_receipt = |part: &Expr| {
            part.is(Kind::Member)
                && matches!(part.text(), "id" | "pk" | "ok" | "success")
                && part.parts()[0] == act.expr
        };
        act.writes()
            && match &act.request {
                Some(request) => {
                    let path = request.target.split('?').next().unwrap_or_default();
                    request.method != "POST"
                        || !words::split(path)
                            .last()
                            .is_some_and(|it| STATELESS.contains(&it.as_str()))
                }
                None => {
                    act.kind == ActKind::Component
                        || words::starts_with(act.expr.name(), &STORING)
                        || (has_word(test_name, &STORING)
                            && !has_word(test_name, &["not", "nothing", "never"]))
                        || self.is_on_model(&act.expr)
                        || act.expr.receiver().is_some_and(|it| {
                            has_word(self.site.source(it).name(), STORES)
                                || has_word(it.name(), STORES)
                        })
                        || act
                            .expr
                            .arguments()
                            .iter()
                            .any(|it| !it.is_constant() && has_word(it.name(), &STORES[..7]))
                        || self.checks().any(|check| check.claim.subject.any(&is_receipt))
                }
            }
    }

    /// Whether the test expects an error, a 4xx status or a false answer of the Act.
    pub fn expects_refusal(&self, act: &Act) -> bool {
        self.checks().any(|check| match self.angle(check, act) {
            Some(Angle::Exception) => {
                check.claim.subject.spine().any(|link| *link == act.expr)
                    || self.acts.iter().any(|it| it.expr == act.expr)
            }
            Some(Angle::Response | Angle::ReturnValue) => is_refusal(&check.claim, act),
            Some(Angle::State) => {
                check.claim.subject.is(Kind::Absent) && is_refusal(&check.claim, act)
            }
            _ => false,
        })
    }
}

/// The status that a claim expects of a response.
pub(crate) fn status_of(claim: &Claim) -> Option<f64> {
    let is_status =
        matches!(claim.subject.name(), "status" | "status_code" | "statusCode" | "code");
    let is_lower_bound =
        matches!(claim.predicate, Predicate::Equals(_) | Predicate::AtLeast | Predicate::OneOf);
    let expected = claim.expected.items().first()?;
    let named = || {
        words::split(expected.name()).iter().find_map(|word| match word.as_str() {
            "forbidden" => Some(403.0),
            "unauthorized" => Some(401.0),
            "bad" | "unprocessable" | "conflict" | "not" => Some(400.0),
            "ok" | "created" => Some(200.0),
            digits => digits.parse().ok(),
        })
    };
    (is_status && is_lower_bound && !claim.negated).then(|| expected.as_number().or_else(named))?
}

fn is_refusal(claim: &Claim, act: &Act) -> bool {
    let is_false = claim.expected.is(Kind::False) != claim.negated
        && matches!(claim.predicate, Predicate::Equals(_) | Predicate::Truthy)
        && matches!(claim.expected.kind(), Kind::False | Kind::Absent);
    let is_true =
        !claim.negated && (claim.predicate == Predicate::Truthy || claim.expected.is(Kind::True));
    let is_verdict = |name: &str| {
        words::starts_with(name, &["valid", "validate", "passes", "ok", "success", "can", "allows"])
            || words::split(name).contains(&"valid".to_owned())
    };
    let is_to_login = claim
        .expected
        .any(&|it| it.as_text().is_some_and(|text| text.trim_end_matches('/').ends_with("login")));
    let is_error_text =
        claim.subject.names().iter().any(|name| matches!(*name, "error" | "errors"))
            && !claim.negated
            && claim.expected.truth() == Some(true);
    status_of(claim).is_some_and(|status| status >= 400.0)
        || is_error_text
        || match &claim.predicate {
            Predicate::Other(name) => {
                REFUSING.iter().any(|it| name.starts_with(it))
                    || (name.starts_with("assertRedirect") && is_to_login)
            }
            _ => {
                (is_false
                    && (is_verdict(claim.subject.name())
                        || claim.subject == act.expr && act.writes()))
                    || (is_true && matches!(claim.subject.name(), "fails" | "error" | "errors"))
            }
        }
}
