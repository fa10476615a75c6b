//! Compares the commands that start the tests.

use quell_core::finding::{Finding, Severity};
use quell_core::test_model::{Effect, Setting};

use super::steps::{Step, may_hold_steps, steps};
use super::{Edit, hidden, hides_tests, lost_files, show};
use crate::rules;
use crate::versions::Versions;

/// Also gives each file's settings as a whole, for the rules that follow a setting across files.
pub(super) fn findings<'a>(versions: &Versions<'a>) -> (Vec<Finding>, Vec<Edit<'a>>) {
    let mut files = Vec::new();
    for (path, (old, new)) in versions
        .touched
        .iter()
        .filter(|path| may_hold_steps(path))
        .filter_map(|path| Some((*path, versions.edit(path)?)))
    {
        let read = |text: &Option<String>| {
            text.as_ref().map(|text| steps(path, text, versions.readers)).unwrap_or_default()
        };
        files.push((path, read(&old), read(&new), [old, new].map(Option::unwrap_or_default)));
    }
    let mut findings = Vec::new();
    for (path, old, new, [old_text, text]) in &files {
        let (mut gone, mut come) = (old.clone(), new.clone());
        gone.retain(|step| {
            come.iter()
                .position(|other| {
                    other.command == step.command && other.mask.is_some() == step.mask.is_some()
                })
                .map(|at| come.remove(at))
                .is_none()
        });
        for step in gone.iter().filter(|step| step.mask.is_none()) {
            let successors: Vec<&Step> =
                come.iter().filter(|other| other.reader == step.reader).collect();
            let verdicts: Option<Vec<Finding>> =
                successors.iter().map(|other| weakening(versions, path, step, other)).collect();
            // One command that was split into several may still run everything.
            let is_split = successors.len() > gone.len();
            let soften = |finding: Finding| {
                if is_split && finding.rule == &rules::TESTS_EXCLUDED {
                    Finding { severity: Severity::Review, ..finding }
                } else {
                    finding
                }
            };
            findings.extend(verdicts.into_iter().flatten().next().map(soften));
        }
        let runs_nowhere = files.iter().all(|(other, before, after, _)| {
            after.len() <= if other == path { 0 } else { before.len() }
        });
        if let Some(step) = old.iter().find(|step| step.mask.is_none()).filter(|_| runs_nowhere) {
            let line = step.line.min(text.lines().count().max(1) as u32);
            let finding = Finding::new(
                &rules::FAILURE_IGNORED,
                *path,
                line,
                format!("`{}` is no longer run here", step.command),
            );
            let now = text.lines().nth(line as usize - 1).unwrap_or_default();
            let is_idle =
                ["echo", "exit 0", "\"true\"", ": true", "#"].iter().any(|idle| now.contains(idle))
                    && !old_text.contains(now);
            findings.push(if is_idle {
                finding
            } else {
                Finding { severity: Severity::Review, ..finding }
            });
        }
    }
    let settings = |steps: Vec<Step>| steps.into_iter().flat_map(|step| step.settings).collect();
    (
        findings,
        files
            .into_iter()
            .map(|(path, old, new, [_, new_text])| Edit {
                path,
                new_text,
                old: settings(old),
                new: settings(new),
            })
            .collect(),
    )
}

fn weakening(versions: &Versions, path: &str, old: &Step, new: &Step) -> Option<Finding> {
    if let Some((mask, line)) = &new.mask {
        return Some(Finding::new(
            &rules::FAILURE_IGNORED,
            path,
            *line,
            format!("with {mask}, `{}` can no longer fail the build", new.command),
        ));
    }
    let gained: Vec<&Setting> = new
        .settings
        .iter()
        .filter(|setting| !old.settings.contains(setting) && setting.effect != Effect::Present)
        .collect();
    if let Some(filter) = gained.iter().find(|setting| hides_tests(versions, setting)) {
        return Some(Finding::new(
            &rules::TESTS_EXCLUDED,
            path,
            new.line,
            format!("{} now leaves tests out", show(filter)),
        ));
    }
    // The command's own paths come on top of the project's settings, or in place of those of the same kind.
    let (reader, runner) =
        (versions.readers[new.reader?], new.settings.first().or(old.settings.first())?.runner);
    let with_project = |step: &Step| {
        let project = versions.before.settings(reader, if path.contains(".y") { "" } else { path });
        let runner = project
            .first()
            .map(|setting| setting.runner)
            .filter(|_| runner == "script")
            .unwrap_or(runner);
        let is_replaced = |known: &Setting| {
            !matches!(known.effect, Effect::Exclude(_))
                && step.settings.iter().any(|own| {
                    std::mem::discriminant(&own.effect) == std::mem::discriminant(&known.effect)
                })
        };
        let kept = project.iter().filter(|known| known.runner == runner && !is_replaced(known));
        // A word that names no test is the value of an option that Quell does not know.
        let is_meant = |own: &&Setting| {
            let is_test = |path: &String| reader.holds_test_code(path) && own.covers(path);
            !matches!(own.effect, Effect::Include(_))
                || step.command.contains("NoTests")
                || versions.after.files.paths().iter().any(is_test)
        };
        kept.chain(step.settings.iter().filter(is_meant))
            .map(|setting| {
                Setting::new(runner, &setting.key, &setting.value, setting.effect.clone())
            })
            .collect::<Vec<_>>()
    };
    let lost = lost_files(versions, reader, "", &with_project(old), &with_project(new));
    (!lost.is_empty()).then(|| hidden(path, new.line, gained.first().copied(), &lost))
}
