//! Gate 1, identity: Composer can load the test's class.

use quell_core::finding::{Finding, Rule, Severity};

use super::{Gate, Trial};

pub static RULE: Rule = Rule {
    id: "PSR4_IDENTITY_INTEGRITY",
    command: "audit",
    severity: Severity::Error,
    summary: "Composer's PSR-4 map does not resolve the test's class.",
    explanation: "The class's namespace and name must spell the file's path under a PSR-4 prefix of `composer.json`, \
        letter case included. `composer dump-autoload --dev -o` skips any other class, so whatever loads tests by \
        name misses it, and a difference in case works on macOS and fails on Linux. A file that `classmap` or \
        `files` lists always loads. On for Laravel; other PHP projects set `psr4 = true` under `[audit]`.",
    help: "Make the namespace and the class name match the path, or map the folder under `autoload-dev`.",
};

pub(super) fn check(trial: &Trial) -> Gate {
    let site = trial.site;
    let composer = site.composer.filter(|_| site.is_laravel || trial.policy.psr4);
    let class = trial.file.classes.iter().find(|it| trial.test.suite.first() == Some(&it.name));
    let Some((composer, class)) = composer.zip(class) else { return Ok(()) };
    let name = format!("{}\\{}", class.namespace, class.name).trim_start_matches('\\').to_owned();
    if composer.resolves(&name, site.path) {
        return Ok(());
    }
    let message = match composer.paths_of(&name).next() {
        Some(path) if path.eq_ignore_ascii_case(site.path) => {
            format!("Composer looks for `{name}` in {path}, which differs in letter case")
        }
        Some(path) => format!("Composer looks for `{name}` in {path}"),
        None => format!("no PSR-4 prefix in composer.json covers `{name}`"),
    };
    let help = match composer.class_at(site.path) {
        Some(wanted) => {
            format!("Declare the class as `{wanted}`, or move the file to where its name points.")
        }
        None => "Map this file's folder under `autoload-dev`, `psr-4` in composer.json.".to_owned(),
    };
    let namespace = site.text.lines().position(|line| line.contains("namespace "));
    let lines = namespace
        .map(|index| index as u32 + 1)
        .filter(|&line| line < class.line)
        .into_iter()
        .chain([class.line]);
    let evidence = lines.map(|line| site.evidence(site.path, line)).collect();
    Err(Box::new(Finding { help, evidence, ..trial.finding(&RULE, message, []) }))
}
