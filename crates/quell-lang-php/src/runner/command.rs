//! The interpreter and the runner script of a package.

use std::path::{Path, PathBuf};

use quell_core::paths::split;
use quell_core::runner::{RunContext, RunError};

use crate::project::Package;

pub(super) struct Command {
    /// The interpreter and its options.
    pub php: Vec<String>,
    /// The runner's script and its options.
    pub runner: Vec<String>,
}

impl Command {
    /// The user may name an interpreter, a runner, or the one followed by the other.
    pub fn find(package: &Package, context: &RunContext) -> Result<Self, RunError> {
        let folder = context.root.join(&package.folder);
        let chosen = context.command.as_deref().unwrap_or_default();
        let is_runner = |word: &String| {
            !word.contains('=') && ["phpunit", "pest"].iter().any(|it| split(word).1.contains(it))
        };
        let (php, runner) =
            chosen.split_at(chosen.iter().position(is_runner).unwrap_or(chosen.len()));

        let name = php.first().map_or("php", String::as_str);
        let program = which::which_in(name, std::env::var_os("PATH"), &folder).map_err(|_| {
            RunError::Setup {
                problem: format!("cannot find the PHP interpreter `{name}`"),
                advice: "Install PHP 8, as with `apt install php-cli`, or put it on the PATH."
                    .to_owned(),
            }
        })?;
        let script = match runner.first() {
            Some(name) => {
                let mut near = [&folder, &context.root].into_iter().map(|it| it.join(name));
                near.find(|path| path.is_file()).or_else(|| which::which(name).ok())
            }
            None => own_runner(package, &context.root),
        };
        let script = script.ok_or_else(|| missing_runner(package, runner.first()))?;
        let line = |first: PathBuf, words: &[String]| {
            let rest = words.iter().skip(1).cloned();
            std::iter::once(first.to_string_lossy().into_owned()).chain(rest).collect()
        };
        Ok(Self { php: line(program, php), runner: line(script, runner) })
    }

    pub fn is_pest(&self) -> bool {
        split(&self.runner[0]).1.contains("pest")
    }

    /// The value that the user gave for one of these options of the runner.
    pub fn option(&self, names: &[&str]) -> Option<&str> {
        let mut words = self.runner.iter().flat_map(|word| word.splitn(2, '='));
        words.find(|word| names.contains(word)).and_then(|_| words.next())
    }
}

/// PHPUnit alone cannot run a Pest project, so none from the PATH stands in for Pest.
fn own_runner(package: &Package, root: &Path) -> Option<PathBuf> {
    let bins = [root.join(package.vendor_and_bin().1), root.join("vendor/bin")];
    let installed = |name| bins.iter().map(|bin| bin.join(name)).find(|path| path.is_file());
    match installed("pest") {
        None if !package.requires("pestphp/pest") => {
            installed("phpunit").or_else(|| which::which("phpunit").ok())
        }
        pest => pest,
    }
}

fn missing_runner(package: &Package, chosen: Option<&String>) -> RunError {
    let is_listed = ["pestphp/pest", "phpunit/phpunit"].iter().any(|name| package.requires(name));
    let name = if package.requires("pestphp/pest") { "Pest" } else { "PHPUnit" };
    let (problem, advice) = match chosen {
        Some(chosen) => (
            format!("cannot find the runner `{chosen}`"),
            "Correct the command in Quell's settings.",
        ),
        None if is_listed => (format!("{name} is not installed"), "Run `composer install`."),
        None => {
            (format!("{name} is not installed"), "Run `composer require --dev phpunit/phpunit`.")
        }
    };
    RunError::Setup { problem, advice: advice.to_owned() }
}
