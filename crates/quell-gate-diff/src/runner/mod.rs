//! Changes that tell the runner to look away: in its settings, or where it is started.

mod commands;
mod steps;

use quell_core::finding::{Finding, Severity};
use quell_core::test_model::{Effect, Setting, TestReader, file_name_of, folder_of, is_collected};

use crate::judge::Found;
use crate::rules;
use crate::source::terms::words;
use crate::versions::Versions;

/// The name patterns that still collect tests named in the usual way.
const USUAL_NAMES: [&str; 8] = ["test", "test_", "test*", "test_*", "Test", "Test*", "*Test*", "*"];

/// A file that sets how tests are run, before and after.
struct Edit<'a> {
    path: &'a str,
    new_text: String,
    old: Vec<Setting>,
    new: Vec<Setting>,
}

pub(crate) fn findings(versions: &Versions) -> Vec<Found> {
    let (mut findings, mut edits) = commands::findings(versions);
    let first_config = edits.len();
    for reader in versions.readers {
        let is_config = |path: &&&str| {
            reader.runner_config_names().contains(&file_name_of(path))
                || reader.dialect().ambient_files(path).iter().any(|file| file == **path)
        };
        for (path, (old, new)) in versions
            .touched
            .iter()
            .filter(is_config)
            .filter_map(|path| Some((*path, versions.edit(path)?)))
        {
            let read = |text: &Option<String>| {
                text.as_ref().map(|text| reader.read_runner_config(path, text)).unwrap_or_default()
            };
            let edit =
                Edit { path, old: read(&old), new: read(&new), new_text: new.unwrap_or_default() };
            if edit.old != edit.new {
                findings.extend(narrowed_discovery(versions, *reader, &edit));
                edits.push(edit);
            }
        }
    }
    findings
        .extend(edits[first_config..].iter().flat_map(|edit| new_filters(versions, edit, &edits)));
    findings.extend(edits.iter().flat_map(|edit| lower_thresholds(edit, &edits)));
    findings.sort_by(|a, b| (&a.file, a.line, a.rule.id).cmp(&(&b.file, b.line, b.rule.id)));
    findings.dedup_by(|a, b| {
        (&a.file, a.line, a.rule) == (&b.file, b.line, b.rule)
            && (a.message == b.message || a.rule != &rules::COVERAGE_LOWERED)
    });
    findings.into_iter().map(Found::from).collect()
}

impl Edit<'_> {
    fn line_of(&self, setting: &Setting) -> u32 {
        let key = setting.key.rsplit(['.', ' ']).next().unwrap_or_default();
        let lines: Vec<&str> = self.new_text.lines().collect();
        let of_key = lines.iter().position(|line| line.contains(key)).unwrap_or(0);
        let of_value = lines.iter().skip(of_key).position(|line| line.contains(&setting.value));
        (of_key + of_value.unwrap_or(0)) as u32 + 1
    }
}

fn show(setting: &Setting) -> String {
    format!("`{}`", format!("{} {}", setting.key, setting.value).trim())
}

/// Test files that a runner collected under the old settings and does not under the new.
fn narrowed_discovery(
    versions: &Versions,
    reader: &dyn TestReader,
    edit: &Edit,
) -> Option<Finding> {
    let (mut old, mut new) = (
        versions.before.settings(reader, edit.path).to_vec(),
        versions.after.settings(reader, edit.path).to_vec(),
    );
    old.extend_from_slice(&edit.old);
    new.extend_from_slice(&edit.new);
    let gained = edit
        .new
        .iter()
        .filter(|setting| !old.contains(setting) && setting.effect != Effect::Present);
    let culprit = |path: &str| {
        let hiding = gained
            .clone()
            .find(|setting| matches!(setting.effect, Effect::Exclude(_)) && setting.covers(path));
        hiding.or_else(|| gained.clone().next())
    };
    let mut runners: Vec<&str> =
        edit.old.iter().chain(&edit.new).map(|setting| setting.runner).collect();
    runners.dedup();
    // A runner that the project no longer has is judged by what the others collect.
    let of_runner = |all: &[Setting], runner: &str| -> Vec<Setting> {
        let own: Vec<Setting> =
            all.iter().filter(|setting| setting.runner == runner).cloned().collect();
        if own.is_empty() { all.to_vec() } else { own }
    };
    let lost = runners
        .into_iter()
        .map(|runner| {
            lost_files(
                versions,
                reader,
                edit.path,
                &of_runner(&old, runner),
                &of_runner(&new, runner),
            )
        })
        .find(|lost| !lost.is_empty());
    let Some(lost) = lost else {
        let is_idle = |setting: &&Setting| {
            !versions.after.files.paths().iter().any(|path| setting.covers(path))
        };
        let exclusion = gained
            .clone()
            .filter(|setting| {
                matches!(setting.effect, Effect::Exclude(_)) && setting.value.contains("test")
            })
            .find(is_idle)?;
        let finding = Finding::new(
            &rules::TESTS_EXCLUDED,
            edit.path,
            edit.line_of(exclusion),
            format!("{} is new, though it hides no test yet", show(exclusion)),
        );
        return Some(Finding { severity: Severity::Review, ..finding });
    };
    let culprit = culprit(lost[0]);
    let finding =
        hidden(edit.path, culprit.map_or(1, |setting| edit.line_of(setting)), culprit, &lost);
    let is_run_elsewhere = lost.iter().all(|path| is_collected(reader, &new, path));
    Some(if is_run_elsewhere { Finding { severity: Severity::Review, ..finding } } else { finding })
}

fn hidden(path: &str, line: u32, culprit: Option<&Setting>, lost: &[&str]) -> Finding {
    let others =
        if lost.len() > 1 { format!(" and {} more", lost.len() - 1) } else { String::new() };
    let cause = culprit.map_or_else(|| "this change".to_owned(), show);
    Finding::new(
        &rules::TESTS_EXCLUDED,
        path,
        line,
        format!("{cause} keeps {}{others} from running", lost[0]),
    )
}

/// The files with tests, in the folder of `config` or below, that `old` collects and `new` does not.
fn lost_files<'v>(
    versions: &'v Versions,
    reader: &dyn TestReader,
    config: &str,
    old: &[Setting],
    new: &[Setting],
) -> Vec<&'v str> {
    let has_tests = |path: &&str| {
        let file = versions
            .before
            .files
            .read(path)
            .and_then(|text| versions.before.read(reader, path, &text).ok());
        file.is_some_and(|file| file.tests.iter().any(|test| test.can_run()))
    };
    let paths = versions.before.files.paths().iter().map(String::as_str);
    let lost = paths.filter(|path| {
        path.starts_with(folder_of(config))
            && reader.holds_test_code(path)
            && versions.after.files.contains(path)
    });
    lost.filter(|path| is_collected(reader, old, path) && !is_collected(reader, new, path))
        .filter(has_tests)
        .collect()
}

fn new_filters(versions: &Versions, edit: &Edit, all: &[Edit]) -> Vec<Finding> {
    let is_known = |setting: &Setting| {
        all.iter().flat_map(|other| &other.old).any(|known| {
            known.effect == setting.effect
                && known.value == setting.value
                && (known.key == setting.key || !setting.value.is_empty())
        })
    };
    let narrows = |setting: &&Setting| match setting.effect {
        Effect::Filter => hides_tests(versions, setting),
        Effect::TestNames | Effect::SuiteNames => !edit.new.iter().any(|other| {
            other.effect == setting.effect && USUAL_NAMES.contains(&other.value.as_str())
        }),
        _ => false,
    };
    let finding = |setting| {
        Finding::new(
            &rules::TESTS_EXCLUDED,
            edit.path,
            edit.line_of(setting),
            format!("{} now leaves tests out", show(setting)),
        )
    };
    edit.new.iter().filter(narrows).filter(|setting| !is_known(setting)).map(finding).collect()
}

fn lower_thresholds(edit: &Edit, all: &[Edit]) -> Vec<Finding> {
    let level = |setting: &Setting| {
        if let Effect::Threshold(level) = setting.effect { Some(level) } else { None }
    };
    let measure = |setting: &Setting| {
        ["lines", "branches", "functions", "statements"]
            .into_iter()
            .find(|name| setting.key.ends_with(name))
    };
    let lowered = |old: &Setting| {
        let was = level(old).filter(|was| *was != 0.0 && !edit.new.contains(old))?;
        // A threshold may move to another key or file.
        let moved = || {
            all.iter()
                .flat_map(|other| other.new.iter().filter(|new| !other.old.contains(new)))
                .find(|new| level(new).is_some() && measure(new) == measure(old))
        };
        let (line, now) = match edit.new.iter().find(|new| new.key == old.key).or_else(moved) {
            Some(new) => (edit.line_of(new), level(new).filter(|now| *now < was)?.to_string()),
            None => (1, "none".to_owned()),
        };
        Some(Finding::new(
            &rules::COVERAGE_LOWERED,
            edit.path,
            line,
            format!("the coverage threshold `{}` was lowered: {was} -> {now}", old.key),
        ))
    };
    edit.old.iter().filter_map(lowered).collect()
}

/// Whether it is a filter, other than one that leaves out a group that only new files have.
fn hides_tests(versions: &Versions, setting: &Setting) -> bool {
    let names = match setting.value.trim_matches(['\'', '"']).strip_prefix("not ") {
        Some(names) if setting.key == "-m" => Some(names),
        _ => setting.key.ends_with("exclude-group").then_some(setting.value.as_str()),
    };
    let is_only_in_new_files = |names: &str| {
        let files = versions.after.files;
        let own = || words(names).filter(|name| !matches!(*name, "and" | "not"));
        let uses = |path: &&String| {
            versions.test_reader(path).is_some()
                && files.read(path).is_some_and(|text| own().any(|name| text.contains(name)))
        };
        let users: Vec<&String> = files.paths().iter().filter(uses).collect();
        !users.is_empty() && users.iter().all(|path| !versions.before.files.contains(path))
    };
    setting.effect == Effect::Filter && !names.is_some_and(is_only_in_new_files)
}
