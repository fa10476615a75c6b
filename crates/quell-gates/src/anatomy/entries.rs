//! The highest tier of Act: requests, commands, dispatches and component actions.

use quell_core::LanguageId;
use quell_core::test_model::{Call, Expr, Kind, Predicate};

use super::{Act, ActKind, Anatomy, Owner, Request, laravel, words};

const METHODS: [&str; 7] = ["get", "post", "put", "patch", "delete", "head", "options"];
/// Calls that take the method as an argument or an option.
const ANY_METHOD: [&str; 7] = ["json", "call", "request", "fetch", "inject", "open", "generic"];
const CLIENTS: [&str; 10] = [
    "client",
    "request",
    "requests",
    "supertest",
    "agent",
    "axios",
    "http",
    "httpx",
    "api",
    "session",
];
const DISPATCHERS: [&str; 6] =
    ["dispatch", "dispatch_sync", "dispatch_now", "dispatchSync", "event", "broadcast"];
/// First words of the Livewire and Filament methods that run an action.
const COMPONENT_ACTIONS: [&str; 4] = ["call", "dispatch", "emit", "run"];
/// Commands that prepare a database or a cache.
const SETUP_COMMANDS: [&str; 5] =
    ["migrate", "db:seed", "cache:clear", "config:clear", "passport:"];

impl Anatomy<'_> {
    /// Every request, command, dispatch and component action of the body.
    fn entries(&self) -> Vec<Act> {
        self.distinct_calls().filter_map(|(position, call)| self.entry(position, call)).collect()
    }

    pub(super) fn entry(&self, position: usize, call: &Call) -> Option<Act> {
        let request = self.request(&call.expr);
        let kind =
            if request.is_some() { ActKind::Request } else { self.laravel_entry(&call.expr)? };
        Some(Act { request, ..Act::new(kind, position, call) })
    }

    pub(super) fn primary_entries(&self) -> Vec<Act> {
        let entries = self.entries();
        let only_reads = |act: &Act| match &act.request {
            Some(request) => request.only_reads(),
            None => is_mount(&act.expr),
        };
        let is_setup = |(index, act): (usize, &Act)| {
            let later = &entries[index + 1..];
            let in_setup_helper = act
                .origin
                .helper
                .as_deref()
                .is_some_and(|name| words::starts_with(name, words::SETUP_VERBS));
            let command = act.expr.arguments().first().and_then(Expr::as_text).unwrap_or_default();
            let prepares = act.kind == ActKind::Command
                && SETUP_COMMANDS.iter().any(|it| command.starts_with(it));
            let is_mounted_for_later = is_mount(&act.expr)
                && later.iter().any(|it| it.expr != act.expr && it.expr.contains(&act.expr));
            // A read that a write takes its input from, or that is repeated after it for comparison.
            let is_baseline = only_reads(act)
                && later.iter().position(|it| !only_reads(it)).is_some_and(|write| {
                    later[write].expr.contains(&act.expr)
                        || later[write..]
                            .iter()
                            .any(|it| it.request == act.request && only_reads(it))
                });
            let precedes_error = self.checks().any(|check| {
                check.claim.predicate == Predicate::Throws
                    && check.calls_before >= act.done
                    && later.iter().any(|it| it.done > check.calls_before)
                    && !check.claim.subject.contains(&act.expr)
            });
            is_mounted_for_later
                || is_baseline
                || (precedes_error && !self.is_asserted(&act.expr))
                || (!later.is_empty() && (in_setup_helper || prepares))
        };
        let mut has_written = false;
        let mut acts = Vec::new();
        for (_, act) in entries.iter().enumerate().filter(|&entry| !is_setup(entry)) {
            if !(has_written && only_reads(act)) {
                acts.push(act.clone());
            }
            has_written |= !only_reads(act);
        }
        acts
    }

    pub(super) fn request(&self, call: &Expr) -> Option<Request> {
        let name = call.name().strip_suffix("Json").unwrap_or(call.name());
        let is_verb = METHODS.contains(&name);
        if !call.is(Kind::Call) || !(is_verb || ANY_METHOD.contains(&name)) {
            return None;
        }
        let as_method = |it: &Expr| {
            it.as_text().map(str::to_lowercase).filter(|it| METHODS.contains(&it.as_str()))
        };
        let option =
            |key| call.keyword(key).or_else(|| call.arguments().iter().find_map(|it| it.get(key)));
        let first = call.arguments().first()?;
        let takes_method =
            !is_verb && (as_method(first).is_some() || self.site.language == LanguageId::Php);
        let address = option("url")
            .filter(|_| first.is(Kind::Map) || first.is(Kind::Named))
            .or(call.arguments().get(usize::from(takes_method)))?;
        let method = match (is_verb, takes_method, option("method")) {
            (true, ..) => Some(name.to_owned()),
            (_, true, _) => as_method(first),
            (_, _, Some(given)) => as_method(given),
            _ => Some("get".to_owned()),
        };
        let target = pattern(address);
        let is_on_client = call.receiver().is_some_and(|receiver| {
            receiver
                .names()
                .iter()
                .flat_map(|name| words::split(name))
                .any(|word| CLIENTS.contains(&word.as_str()))
        });
        let is_address =
            target.trim_start_matches("{}").starts_with('/') || target.starts_with("http");
        let is_request = match name {
            _ if self.site.language == LanguageId::Php => {
                is_on_test_case(call) || (!self.site.is_laravel && is_on_client && is_address)
            }
            "fetch" => {
                call.receiver().is_none_or(|_| is_address)
                    && self.site.owner(call) != Owner::Production
            }
            "inject" => is_address,
            "json" | "call" => false,
            // With a handler, it defines a route.
            _ if call.arguments().iter().any(Expr::is_function) => false,
            _ if is_verb && is_address => {
                is_on_client || self.site.owner(call) != Owner::Production
            }
            _ => {
                is_on_client
                    && (takes_method || address.name() == "reverse" || address.name() == "url_for")
            }
        };
        is_request.then(|| Request { method: method.unwrap_or_default().to_uppercase(), target })
    }

    pub(super) fn laravel_entry(&self, call: &Expr) -> Option<ActKind> {
        if self.site.language != LanguageId::Php || !call.is(Kind::Call) {
            return None;
        }
        let (name, source) = (call.name(), self.site.source(call));
        let facade = call.receiver().filter(|it| laravel::is_facade(it)).map_or("", Expr::text);
        let is_own = || self.site.owner(call) == Owner::Production;
        let is_job = || source.module().is_some_and(|it| it.split('\\').any(|part| part == "Jobs"));
        Some(match (facade, name) {
            _ if is_mount(call) => ActKind::Component,
            _ if call.spine().any(is_mount) => {
                return words::starts_with(name, &COMPONENT_ACTIONS).then_some(ActKind::Component);
            }
            ("Artisan", "call" | "queue") => ActKind::Command,
            (_, "artisan") if is_on_test_case(call) => ActKind::Command,
            (_, "visit" | "browse") if is_on_test_case(call) => ActKind::Component,
            ("Bus" | "Event", _) if name.starts_with("dispatch") => ActKind::Dispatch,
            ("Queue", "push" | "later" | "pushOn") => ActKind::Dispatch,
            _ if DISPATCHERS.contains(&name) && is_on_test_case(call) => ActKind::Dispatch,
            _ if name.starts_with("dispatch") && call.receiver() == Some(source) && is_own() => {
                ActKind::Dispatch
            }
            (_, "handle") if is_job() && is_own() => ActKind::Dispatch,
            _ => return None,
        })
    }
}

/// `Livewire::test(..)`, `Volt::test(..)` or Pest's `livewire(..)`.
fn is_mount(call: &Expr) -> bool {
    call.is(Kind::Call)
        && match call.name() {
            "test" => matches!(call.root().name(), "Livewire" | "Volt"),
            name => name == "livewire" && is_on_test_case(call),
        }
}

/// Whether a call is on the test case, directly, as a Pest function or after `actingAs(..)` and the like.
pub(super) fn is_on_test_case(call: &Expr) -> bool {
    match call.receiver() {
        None => call.parts()[0].is(Kind::Name) && !call.name().starts_with('$'),
        Some(receiver) if receiver.is(Kind::Call) => {
            let name = receiver.name();
            let keeps_case = name == "test"
                || words::starts_with(
                    name,
                    &[
                        "acting",
                        "as",
                        "be",
                        "disable",
                        "following",
                        "from",
                        "login",
                        "sign",
                        "with",
                        "without",
                    ],
                );
            keeps_case && is_on_test_case(receiver)
        }
        Some(receiver) => receiver.is(Kind::Instance),
    }
}

/// An address as text, with `{}` for each computed piece.
fn pattern(address: &Expr) -> String {
    match address.kind() {
        Kind::Text | Kind::Number => address.text().to_owned(),
        Kind::Template | Kind::Named => address.parts().iter().map(pattern).collect(),
        Kind::Binary if matches!(address.text(), "+" | "%") => {
            address.parts().iter().map(pattern).collect()
        }
        Kind::Call
            if matches!(address.name(), "route" | "url" | "reverse" | "url_for" | "sprintf") =>
        {
            address.arguments().first().map_or_else(String::new, pattern)
        }
        _ => "{}".to_owned(),
    }
}
