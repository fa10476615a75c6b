//! Gate 2, bootstrap purity: a test leaves the process as it found it.

use quell_core::LanguageId::{self, Php, Python};
use quell_core::finding::{Finding, Rule, Severity};
use quell_core::test_model::{Expr, Kind, Origin};

use super::{Gate, Trial};
use crate::anatomy::{Anatomy, Owner, is_facade};

macro_rules! rules {
    ($($name:ident $summary:literal $explanation:literal $help:literal)*) => {
        $(pub static $name: Rule = Rule {
            id: concat!("BOOTSTRAP_PURITY_", stringify!($name)),
            command: "audit",
            severity: Severity::Error,
            summary: $summary,
            explanation: concat!(
                $explanation,
                " Later tests then depend on the order of the run. Outside Laravel, a test that puts the old value back is admitted."
            ),
            help: $help,
        };)*
    };
}

rules! {
    CONFIG_SET "The test sets the framework's configuration directly."
    "Catches Laravel's `Config::set(...)`, and an assignment to Django's `settings`."
    "Use `config([...])` in Laravel, and `override_settings` or the `settings` fixture in Django."

    PUTENV "The test changes an environment variable."
    "Catches `putenv`, and changes to `os.environ` and `process.env`."
    "Set it in the runner's settings, or use `config([...])`, `monkeypatch.setenv` or `vi.stubEnv`."

    INI_SET "The test changes a setting of the interpreter."
    "Catches `ini_set`, `sys.setrecursionlimit` and `locale.setlocale`."
    "Set it in the runner's settings, such as `<ini>` in phpunit.xml, or pass the value to the code."

    TIMEZONE "The test changes the default time zone."
    "Catches `date_default_timezone_set`, and changes to the variable `TZ`."
    "Pass the zone to the code under test, or set it once in the runner's settings."

    SUPERGLOBALS "The test writes to a superglobal."
    "Catches writes to `$_ENV`, `$_SERVER`, `$_GET`, `$_POST`, `$_COOKIE`, `$_REQUEST` and `$_SESSION`."
    "Give the values to the request, as with `withServerVariables`, `withCookies` or `withSession`."

    SUPERGLOBALS_UNSET "The test removes an entry of a superglobal."
    "Catches `unset` on `$_ENV`, `$_SERVER`, `$_GET`, `$_POST`, `$_COOKIE`, `$_REQUEST` and `$_SESSION`."
    "Build a request without the entry, or use `config([...])`."
}

const SUPERGLOBAL_NAMES: [&str; 7] =
    ["$_ENV", "$_SERVER", "$_GET", "$_POST", "$_COOKIE", "$_REQUEST", "$_SESSION"];
/// PHP functions that change the array which they are given.
const ARRAY_WRITERS: [&str; 5] =
    ["array_push", "array_pop", "array_shift", "array_unshift", "array_splice"];

/// Calls that change the process: the language, the names along the call, and the rule.
static CALLS: &[(LanguageId, &[&str], &Rule)] = &[
    (Php, &["putenv"], &PUTENV),
    (Php, &["ini_set"], &INI_SET),
    (Php, &["ini_alter"], &INI_SET),
    (Php, &["date_default_timezone_set"], &TIMEZONE),
    (Python, &["putenv"], &PUTENV),
    (Python, &["unsetenv"], &PUTENV),
    (Python, &["environ", "update"], &PUTENV),
    (Python, &["environ", "setdefault"], &PUTENV),
    (Python, &["environ", "pop"], &PUTENV),
    (Python, &["environ", "clear"], &PUTENV),
    (Python, &["setrecursionlimit"], &INI_SET),
    (Python, &["setlocale"], &INI_SET),
];

/// Words by which a test has its library put things back.
#[rustfmt::skip]
const RESTORERS: &[&str] = &[
    "patch.dict", "addCleanup", "addfinalizer", "monkeypatch.setenv", "monkeypatch.delenv", "unstubAllEnvs",
    "replaceProperty", "backupGlobals", "BackupGlobals", "InSeparateProcess", "ini_restore", "override_settings",
];

struct Change<'a> {
    rule: &'static Rule,
    /// The variable or setting. Empty for all of them, or for one that is computed.
    key: String,
    /// Whether it removes a value or sets a computed one, as code that restores does.
    may_restore: bool,
    what: String,
    origin: &'a Origin,
}

pub(super) fn check(trial: &Trial) -> Gate {
    let leaks = trial.runs.iter().flat_map(|anatomy| leaks(trial, anatomy));
    let leaks: Vec<_> = leaks.filter(|leak| !trial.site.is_shared_setup(leak.origin)).collect();
    let Some(first) = leaks.first() else { return check_whole_arrays(trial) };
    let origins = leaks.iter().filter(|leak| leak.rule == first.rule).map(|leak| leak.origin);
    Err(Box::new(trial.finding(first.rule, first.what.clone(), origins)))
}

/// To the test model, `$_GET = [..]` only binds a variable.
fn check_whole_arrays(trial: &Trial) -> Gate {
    let change = |(line, text): (u32, &str)| {
        let unset = text.trim_start().strip_prefix("unset(");
        let code = unset.unwrap_or(text.trim_start());
        let name = SUPERGLOBAL_NAMES.into_iter().find(|name| code.starts_with(name))?;
        let rest = code[name.len()..].trim_start();
        match unset {
            Some(_) => rest
                .starts_with([')', ','])
                .then(|| (&SUPERGLOBALS_UNSET, line, format!("unsets `{name}`"))),
            None => (rest.starts_with("+=") || (rest.starts_with('=') && !rest.starts_with("==")))
                .then(|| (&SUPERGLOBALS, line, format!("replaces `{name}`"))),
        }
    };
    let found = (trial.test.place.line..).zip(trial.source().lines()).find_map(change);
    let Some((rule, line, what)) =
        found.filter(|_| trial.site.is_laravel || !is_restored_wholesale(trial))
    else {
        return Ok(());
    };
    let evidence = vec![trial.site.evidence(trial.site.path, line)];
    Err(Box::new(Finding { evidence, ..trial.finding(rule, what, []) }))
}

fn is_restored_wholesale(trial: &Trial) -> bool {
    let decorators = trial
        .site
        .text
        .lines()
        .filter(|line| line.starts_with(['@', '#']) || line.starts_with(" * @"));
    let helpers = trial.file.helpers.iter().filter(|it| it.used || it.name.starts_with("set"));
    let hooks = helpers.filter_map(|it| trial.site.text.get(it.place.span.range()));
    let mut texts = decorators.chain(hooks).chain([trial.source()]);
    texts.any(|text| RESTORERS.iter().any(|word| text.contains(word)))
        || SUPERGLOBAL_NAMES.iter().any(|name| trial.site.text.contains(&format!("{name} = $")))
}

pub(super) fn in_shared_setup(trial: &Trial) -> Vec<Finding> {
    let shared = leaks(trial, &trial.runs[0])
        .into_iter()
        .filter(|leak| trial.site.is_shared_setup(leak.origin));
    shared.map(|leak| trial.shared_finding(leak.rule, &leak.what, leak.origin)).collect()
}

/// The changes that are neither undone nor themselves an undoing.
fn leaks<'a>(trial: &Trial, anatomy: &Anatomy<'a>) -> Vec<Change<'a>> {
    let mut changes: Vec<_> = by_calls(anatomy).chain(by_writes(anatomy)).collect();
    // What a file sets as it loads is the same for all of its tests.
    let is_in_test = |origin: &Origin| {
        origin.helper.is_some()
            || origin.in_setup
            || trial.test.place.span.contains(origin.place.span)
    };
    changes.retain(|change| is_in_test(change.origin) || trial.site.language == Php);
    changes.sort_by_key(|change| (change.origin.in_setup, change.origin.test_line));
    if changes.is_empty() || (!trial.site.is_laravel && is_restored_wholesale(trial)) {
        return Vec::new();
    }
    let family = |change: &Change| {
        if [&SUPERGLOBALS_UNSET, &SUPERGLOBALS].contains(&change.rule) {
            SUPERGLOBALS.id
        } else if change.rule == &TIMEZONE && trial.site.language != Php {
            PUTENV.id
        } else {
            change.rule.id
        }
    };
    let is_pair = |one: &Change, other: &Change| {
        one.origin.place != other.origin.place
            && family(one) == family(other)
            && (one.key == other.key || one.key.is_empty() || other.key.is_empty())
            && (one.may_restore
                || other.may_restore
                || other.origin.in_setup != one.origin.in_setup)
    };
    let is_harmless = |change: &Change| {
        (change.origin.in_setup && change.may_restore)
            || (!trial.site.is_laravel && changes.iter().any(|other| is_pair(change, other)))
    };
    let harmless: Vec<bool> = changes.iter().map(is_harmless).collect();
    changes
        .into_iter()
        .zip(harmless)
        .filter(|(_, harmless)| !harmless)
        .map(|(change, _)| change)
        .collect()
}

fn by_calls<'a>(anatomy: &Anatomy<'a>) -> impl Iterator<Item = Change<'a>> {
    let site = anatomy.site;
    anatomy.run.calls.iter().filter_map(move |call| {
        let (expr, first) = (&call.expr, call.expr.arguments().first());
        let names = expr.names();
        let listed = CALLS.iter().find(|(language, path, _)| {
            *language == site.language
                && path.len() == names.len()
                && path.iter().zip(&names).all(|(a, b)| a.eq_ignore_ascii_case(b))
        });
        let rule = match (listed, names.as_slice()) {
            (Some((.., rule)), _)
                if site.owner(expr) != Owner::Production && !expr.root().is(Kind::Instance) =>
            {
                *rule
            }
            (_, ["Config", "set"]) if is_facade(expr.root()) => &CONFIG_SET,
            (_, [name])
                if ARRAY_WRITERS.contains(name) && first.and_then(superglobal).is_some() =>
            {
                &SUPERGLOBALS
            }
            (_, ["Object", "assign"]) if first.is_some_and(is_environment) => &PUTENV,
            _ => return None,
        };
        // `setlocale(LC_ALL)` only asks.
        let value = expr
            .arguments()
            .last()
            .filter(|_| expr.name() != "setlocale" || expr.arguments().len() > 1);
        let text = first.and_then(Expr::as_text).unwrap_or_default();
        let removes = matches!(expr.name(), "pop" | "unsetenv")
            || (site.language == Php && rule == &PUTENV && !text.contains('='));
        let key = if rule == &TIMEZONE { "" } else { text.split('=').next().unwrap_or_default() };
        (value.is_some() || expr.name() == "clear").then(|| Change {
            rule,
            key: key.to_owned(),
            may_restore: removes || value.is_some_and(|value| !value.is_constant()),
            what: format!(
                "calls `{}`, which outlasts the test",
                names.join(if site.language == Php { "::" } else { "." })
            ),
            origin: &call.origin,
        })
    })
}

fn by_writes<'a>(anatomy: &Anatomy<'a>) -> impl Iterator<Item = Change<'a>> {
    let language = anatomy.site.language;
    anatomy.run.writes.iter().filter_map(move |write| {
        let (target, removes) = (&write.target, write.value.is(Kind::Absent));
        let owner = target.parts().first();
        let key = match target.kind() {
            Kind::Index => target.parts()[1].as_text().unwrap_or_default(),
            Kind::Member if !is_environment(target) => target.text(),
            _ => "",
        };
        let (rule, what) = match superglobal(target) {
            Some(name) if removes => (&SUPERGLOBALS_UNSET, format!("unsets an entry of `{name}`")),
            Some(name) => (&SUPERGLOBALS, format!("writes to `{name}`")),
            None if language != Php
                && (is_environment(target) || owner.is_some_and(is_environment)) =>
            {
                let what = if key.is_empty() {
                    "the environment".to_owned()
                } else {
                    format!("the variable `{key}`")
                };
                (
                    if key == "TZ" { &TIMEZONE } else { &PUTENV },
                    format!("changes {what} and does not put it back"),
                )
            }
            None if language == Python
                && owner.is_some_and(|it| {
                    it.is(Kind::Import) && it.module() == Some("django.conf")
                }) =>
            {
                (&CONFIG_SET, format!("changes `settings.{key}` and does not put it back"))
            }
            None => return None,
        };
        Some(Change {
            rule,
            key: key.to_owned(),
            may_restore: !write.value.is_constant(),
            what,
            origin: &write.origin,
        })
    })
}

fn superglobal(target: &Expr) -> Option<&str> {
    let root = target.root();
    (root.is(Kind::Name) && SUPERGLOBAL_NAMES.contains(&root.text())).then(|| root.text())
}

fn is_environment(expr: &Expr) -> bool {
    !expr.is_call()
        && !expr.is(Kind::Index)
        && (matches!(expr.names().as_slice(), ["process", "env"])
            || matches!(
                (expr.module(), expr.names().as_slice()),
                (Some("os"), ["environ"]) | (Some("process" | "node:process"), ["env"])
            ))
}
