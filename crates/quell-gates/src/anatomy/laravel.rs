//! What Laravel, Livewire and Eloquent call things.

use quell_core::test_model::{Expr, Kind};

use super::words;

pub(super) const MODEL_BASES: [&str; 4] = ["Model", "Authenticatable", "Pivot", "Eloquent"];

#[rustfmt::skip]
const CORE_FACADES: &[&str] = &[
    "App", "Artisan", "Auth", "Blade", "Broadcast", "Bus", "Cache", "Concurrency", "Config", "Context",
    "Cookie", "Crypt", "DB", "Date", "Event", "Exceptions", "File", "Gate", "Hash", "Http", "Lang", "Log",
    "Mail", "Notification", "Password", "Pipeline", "Process", "Queue", "RateLimiter", "Redirect", "Redis",
    "Request", "Response", "Route", "Schedule", "Schema", "Session", "Storage", "URL", "Validator", "View",
    "Vite",
];

/// The methods that models and relations inherit, and that write.
#[rustfmt::skip]
const ELOQUENT_WRITES: &[&str] = &[
    "associate", "attach", "create", "createMany", "createQuietly", "decrement", "delete", "destroy",
    "detach", "dissociate", "fill", "firstOrCreate", "forceCreate", "forceDelete", "forceFill", "increment",
    "insert", "push", "restore", "save", "saveMany", "saveQuietly", "setAttribute", "setRelation", "sync",
    "syncWithoutDetaching", "touch", "truncate", "update", "updateExistingPivot", "updateOrCreate",
    "updateQuietly", "upsert", "createToken",
];

#[rustfmt::skip]
const ELOQUENT_READS: &[&str] = &[
    "all", "contains", "count", "doesntExist", "each", "every", "exists", "filter", "find", "findOrFail",
    "first", "firstOrFail", "firstWhere", "fresh", "get", "getAttribute", "getKey", "getRawOriginal", "has",
    "is", "isNot", "isNotEmpty", "keyBy", "keys", "last", "latest", "load", "loadMissing", "map", "merge",
    "modelKeys", "oldest", "only", "onlyTrashed", "orderBy", "pluck", "query", "refresh", "select", "skip",
    "slice", "sole", "sort", "sortBy", "sum", "take", "toArray", "trashed", "unsetRelation", "value",
    "values", "with", "withTrashed",
];

/// The methods that end a factory's chain.
const FACTORY_ENDS: [&str; 2] = ["create", "make"];

/// Helpers and methods of the test case that run the application's views, policies, routes or settings.
#[rustfmt::skip]
const DOORS: &[&str] = &[
    "__", "app", "blade", "component", "config", "resolve", "route", "seed", "trans", "url", "validator", "view",
];

/// Whether a test file shows by itself that it runs in Laravel.
pub(super) fn is_used_in(text: &str) -> bool {
    text.contains("Illuminate\\Foundation\\Testing")
        || text.contains("Illuminate\\Support\\Facades")
}

/// Whether a class is a core facade, imported or by its global alias.
pub(crate) fn is_facade(class: &Expr) -> bool {
    class.is(Kind::Import)
        && CORE_FACADES.contains(&class.text())
        && class.module().is_some_and(|it| {
            matches!(it, "" | "Illuminate\\Support\\Facades") || it.starts_with("Tests")
        })
}

/// The class that `app(Foo::class)` or `$this->app->make(Foo::class)` gives.
pub(super) fn resolved_class(call: &Expr) -> Option<&Expr> {
    let class =
        call.arguments().first().filter(|class| class.is(Kind::Import) && call.is(Kind::Call))?;
    let is_lookup = match call.receiver() {
        None => matches!(call.name(), "app" | "resolve"),
        Some(container) => {
            matches!(call.name(), "make" | "makeWith" | "get")
                && matches!(container.name(), "app" | "App" | "container" | "getContainer")
        }
    };
    is_lookup.then_some(class)
}

fn starts_factory(link: &Expr) -> bool {
    link.is(Kind::Call)
        && (link.name() == "factory"
            || (link.name() == "new"
                && link.receiver().is_some_and(|it| it.name().ends_with("Factory"))))
}

pub(super) fn comes_from_factory(expr: &Expr) -> bool {
    expr.any(&starts_factory)
        && (expr.spine().any(starts_factory)
            || expr
                .root()
                .parts()
                .iter()
                .any(|it| !expr.root().is(Kind::Import) && comes_from_factory(it)))
}

/// Whether a call builds or finishes a factory, as against using what the factory made.
pub(super) fn is_factory_call(call: &Expr) -> bool {
    let is_end =
        |link: &Expr| link.is(Kind::Call) && words::starts_with(link.name(), &FACTORY_ENDS);
    comes_from_factory(call) && !call.spine().skip(1).any(is_end)
}

pub(super) fn is_eloquent_write(name: &str) -> bool {
    ELOQUENT_WRITES.contains(&name)
}

pub(super) fn is_eloquent_read(name: &str) -> bool {
    ELOQUENT_READS.contains(&name) || words::starts_with(name, &["where"])
}

/// Whether a call only looks into a collection or a model that a property holds.
pub(super) fn reads_property(call: &Expr) -> bool {
    is_eloquent_read(call.name())
        && call.receiver().is_some_and(|it| match it.kind() {
            Kind::Member | Kind::Index => !it.parts()[0].is(Kind::Instance),
            _ => it.is(Kind::Call) && reads_property(it),
        })
}

/// Whether a call into the framework runs something that the application defines.
pub(super) fn is_door(call: &Expr) -> bool {
    let is_own = call
        .receiver()
        .is_none_or(|receiver| receiver.is(Kind::Instance) || receiver.name() == "app");
    is_facade(call.root()) || (is_own && DOORS.contains(&call.name()))
}
