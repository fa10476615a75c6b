//! What names say about the code that bears them.

use heck::ToSnakeCase;

/// They store something, whatever they are called on.
const STORING: &[&str] = &[
    "save",
    "insert",
    "upsert",
    "persist",
    "commit",
    "flush",
    "store",
    "create",
    "destroy",
    "write",
    "execute",
    "exec",
    "increment",
    "decrement",
    "attach",
    "detach",
    "sync",
];
/// They change the object that they are called on.
const CHANGING: &[&str] = &[
    "add",
    "append",
    "push",
    "unshift",
    "extend",
    "set",
    "setdefault",
    "put",
    "update",
    "delete",
    "remove",
    "discard",
    "clear",
    "pop",
    "splice",
];
const SIGNALLING: &[&str] = &[
    "send",
    "emit",
    "dispatch",
    "publish",
    "notify",
    "broadcast",
    "enqueue",
    "queue",
    "fire",
    "trigger",
    "event",
    "mail",
    "email",
    "track",
    "audit",
    "invalidate",
    "delay",
];
const PERMISSION: &[&str] = &[
    "authorize",
    "authorized",
    "authorise",
    "unauthorized",
    "authenticate",
    "authenticated",
    "auth",
    "permission",
    "permissions",
    "permitted",
    "forbidden",
    "denied",
    "denies",
    "allows",
    "can",
    "cannot",
    "admin",
    "owner",
    "role",
    "roles",
    "403",
    "401",
];
const FILTERING: &[&str] = &["filter", "where", "exclude"];
const ORDERING: &[&str] = &[
    "sort", "sorted", "reverse", "reversed", "usort", "rsort", "ksort", "krsort", "asort",
    "arsort", "uasort", "uksort", "latest", "oldest",
];
const LISTING: &[&str] = &[
    "list",
    "sorted",
    "filter",
    "map",
    "flat_map",
    "sort",
    "to_sorted",
    "split",
    "explode",
    "array_map",
    "array_filter",
    "array_values",
    "array_keys",
    "array_merge",
    "array_slice",
];
const COUNTING: &[&str] =
    &["id", "len", "length", "count", "sum", "total", "size", "round", "int", "abs", "amount"];
const LOGGERS: &[&str] = &["log", "logger", "logging", "console"];

fn words(text: &str) -> Vec<String> {
    text.to_snake_case().split('_').map(str::to_owned).collect()
}

fn starts_with(name: &str, table: &[&str]) -> bool {
    table.contains(&words(name)[0].as_str())
}

fn mentions(text: &str, table: &[&str]) -> bool {
    words(text).iter().any(|word| table.contains(&word.as_str()))
}

pub(super) fn stores(name: &str) -> bool {
    starts_with(name, STORING)
}

pub(super) fn changes(name: &str) -> bool {
    starts_with(name, CHANGING)
}

pub(super) fn signals(name: &str) -> bool {
    starts_with(name, SIGNALLING)
}

pub(super) fn is_about_permission(text: &str) -> bool {
    mentions(text, PERMISSION)
}

pub(super) fn filters(name: &str) -> bool {
    starts_with(name, FILTERING) || name == "array_filter"
}

pub(super) fn orders(name: &str) -> bool {
    mentions(name, ORDERING) || name.to_snake_case().starts_with("order_by")
}

pub(super) fn lists(name: &str) -> bool {
    LISTING.contains(&name.to_snake_case().as_str())
}

pub(super) fn counts(name: &str) -> bool {
    words(name).last().is_some_and(|word| COUNTING.contains(&word.as_str()))
}

pub(super) fn is_log(owner: &str, name: &str) -> bool {
    let is_logger = words(owner).last().is_some_and(|word| LOGGERS.contains(&word.as_str()));
    (is_logger && !changes(name)) || name == "error_log"
}
