//! Calls that cannot be traced, as against those of the language and its frameworks.

use quell_core::LanguageId;
use quell_core::test_model::{Call, Expr, Kind};

use super::{Anatomy, Owner, entries, laravel, words};

/// Built-ins and helpers whose result depends on their arguments alone, by the start of their names.
#[rustfmt::skip]
const PURE_PREFIXES: &[&str] = &[
    "array_", "str", "mb_", "preg_", "json_", "base64_", "is_a", "ctype_", "url", "rawurl", "html", "http_build",
];
#[rustfmt::skip]
const PURE: &[&str] = &[
    "abs", "bcrypt", "ceil", "collect", "compact", "count", "explode", "floor", "hash", "implode", "lcfirst",
    "ltrim", "max", "md5", "min", "now", "range", "round", "rtrim", "serialize", "sha1", "sprintf", "substr",
    "today", "trim", "ucfirst", "unserialize", "Arr", "Str", "Carbon", "CarbonImmutable", "Collection",
    "all", "any", "dict", "float", "int", "list", "repr", "set", "sorted", "sum", "tuple", "type", "len",
    "Array", "Boolean", "JSON", "Math", "Number", "Object", "String",
];

#[rustfmt::skip]
const PHP_PREFIXES: &[&str] = &[
    "is_", "file", "ob_", "date", "ini_", "class_", "get_", "random_", "sys_", "func", "iterator_", "parse_",
    "stream_", "method_", "property_", "openssl_", "simplexml_", "libxml_", "call_user_", "data_", "mt_",
];
#[rustfmt::skip]
const PHP: &[&str] = &[
    "__", "abort", "app", "asset", "auth", "basename", "bin2hex", "cache", "chmod", "config", "copy", "decrypt",
    "define", "defined", "dirname", "dump", "encrypt", "end", "env", "fake", "fclose", "fopen", "fwrite",
    "getenv", "glob", "in_array", "isset", "microtime", "mkdir", "optional", "pathinfo", "putenv", "rand",
    "realpath", "redirect", "request", "rescue", "reset", "resolve", "response", "rmdir", "route", "session",
    "sleep", "sort", "tap", "tempnam", "test", "time", "touch", "trans", "uniqid", "unlink", "usleep", "usort",
    "validator", "value", "view", "expect",
];
#[rustfmt::skip]
const PYTHON: &[&str] = &[
    "bool", "bytes", "bytearray", "callable", "dir", "enumerate", "filter", "format", "frozenset", "getattr",
    "hasattr", "id", "isinstance", "issubclass", "iter", "map", "next", "object", "open", "reversed", "setattr",
    "super", "vars", "zip", "caplog", "capsys", "capfd", "mocker", "monkeypatch", "tmp_path", "tmpdir",
];
#[rustfmt::skip]
const JAVASCRIPT: &[&str] = &[
    "Buffer", "Date", "Error", "Map", "Promise", "RegExp", "Set", "Symbol", "URL", "clearTimeout", "console",
    "document", "expect", "jest", "process", "setImmediate", "setTimeout", "structuredClone", "vi", "window",
];

#[rustfmt::skip]
const LIBRARIES: &[&str] = &[
    "pytest", "unittest", "mock", "os", "sys", "io", "pathlib", "datetime", "time", "uuid", "decimal", "collections",
    "asyncio", "tempfile", "copy", "random", "itertools", "functools", "warnings", "numpy", "node", "fs", "path",
    "vitest", "sinon", "@jest", "@testing-library", "Illuminate", "Mockery", "PHPUnit",
];

/// Methods of Laravel's and PHPUnit's test cases that no set-up verb starts.
const TEST_CASE_METHODS: [&str; 12] = [
    "follow", "flush", "forget", "session", "start", "expects", "doesnt", "partial", "callback",
    "once", "to", "name",
];

pub(super) fn is_built_in(name: &str, language: LanguageId) -> bool {
    PURE.contains(&name)
        || match language {
            LanguageId::Php => {
                PHP.contains(&name)
                    || name.ends_with("_path")
                    || PHP_PREFIXES.iter().chain(PURE_PREFIXES).any(|it| name.starts_with(it))
            }
            LanguageId::Python => {
                PYTHON.contains(&name) || name == "str" || name.ends_with("Error")
            }
            LanguageId::JavaScript => JAVASCRIPT.contains(&name) || name.ends_with("Error"),
        }
}

pub(super) fn is_pure(call: &Expr) -> bool {
    let root = call.root();
    let is_function =
        root.is(Kind::Name) && PURE_PREFIXES.iter().any(|it| root.text().starts_with(it));
    is_function
        || PURE.contains(&root.name())
        || root.is_constant()
        || matches!(root.module(), Some("json" | "re" | "math"))
}

/// Whether an expression is of the runner, or of a module that tests use to prepare and compare.
pub(super) fn is_test_library(expr: &Expr) -> bool {
    let top = expr.module().and_then(|module| module.split(['.', '/', '\\', ':']).next());
    let is_own_method = expr.receiver().is_some_and(|it| it.is(Kind::Instance));
    is_pure(expr)
        || is_own_method
        || matches!(expr.root().text(), "t" | "done")
        || top.is_some_and(|it| LIBRARIES.contains(&it))
}

impl<'a> Anatomy<'a> {
    /// The calls of the body that might act or assert, for all that can be read.
    pub fn unresolved(&self) -> impl Iterator<Item = &'a Call> {
        self.body_calls().map(|(_, call)| call).filter(move |call| {
            let expr = &call.expr;
            let is_plumbing = |link: &Expr| {
                link.is(Kind::Call)
                    && entries::is_on_test_case(link)
                    && self.site.language == LanguageId::Php
                    && (laravel::is_door(link)
                        || words::starts_with(link.name(), &TEST_CASE_METHODS))
            };
            let is_setup = expr.is(Kind::Call)
                && entries::is_on_test_case(expr)
                && words::starts_with(expr.name(), words::SETUP_VERBS);
            let is_helper =
                self.site.owner(expr) == Owner::Tests && self.site.source(expr).is(Kind::Import);
            expr.is(Kind::Call)
                && (self.site.owner(expr) == Owner::Unknown || is_helper)
                && !is_setup
                && !expr.spine().any(|link| {
                    is_plumbing(link)
                        || matches!(link.text(), "app" | "faker")
                        || self.request(link).is_some()
                        || self.laravel_entry(link).is_some()
                })
                && !laravel::comes_from_factory(expr)
                && self.double_behind(expr).is_none()
        })
    }
}
