//! Applies `quell-allow-weaken` comments, and lists every one that a change adds.

use quell_core::finding::{Finding, Severity};
use quell_core::test_model::{TestCase, WAIVER_MARK, Waiver, file_name_of};

use crate::judge::Found;
use crate::versions::{FilePair, Versions};
use crate::{NewWaiver, rules};

/// A waiver that the change adds.
struct Added<'a> {
    file: &'a str,
    waiver: Waiver,
    /// Whether it stands outside every test, where it can speak for one that is gone.
    is_loose: bool,
    is_used: bool,
}

/// Gives the waivers that the change adds.
pub(crate) fn apply(
    versions: &Versions,
    files: &[FilePair],
    findings: &mut Vec<Found>,
) -> Vec<NewWaiver> {
    let mut added: Vec<Added> = files.iter().flat_map(added_to_tests).collect();
    if findings.iter().any(|found| found.scopes.is_empty()) {
        added.extend(
            versions
                .touched
                .iter()
                .filter(|path| versions.test_reader(path).is_none())
                .flat_map(|path| added_elsewhere(versions, path)),
        );
    }
    for_what_is_gone(&mut added, findings);
    let taken: Vec<(&str, u32)> =
        added.iter().filter(|one| one.is_used).map(|one| (one.file, one.waiver.line)).collect();
    for found in findings.iter_mut() {
        let within = |(path, lines): &(String, std::ops::RangeInclusive<u32>)| {
            let file = files.iter().find(|file| file.path == path)?;
            let is_just_above = |waiver: &Waiver| {
                waiver.line + 1 == *lines.start()
                    && is_loose(file, waiver)
                    && !taken.contains(&(file.path, waiver.line))
            };
            let mut given = file.new.waivers.iter().filter(|waiver| !waiver.reason.is_empty());
            Some((
                file.path,
                given.find(|waiver| lines.contains(&waiver.line) || is_just_above(waiver))?,
            ))
        };
        if let Some((path, waiver)) = found.scopes.iter().find_map(within) {
            found.finding.waive(&waiver.reason);
            added
                .iter_mut()
                .filter(|one| one.file == path && one.waiver == *waiver)
                .for_each(|one| one.is_used = true);
        }
    }
    added.retain(|one| one.is_used || versions.test_reader(one.file).is_some());
    findings.extend(added.iter().filter(|one| !one.is_used).map(|one| Found::from(unused(one))));
    let given = added.into_iter().filter(|one| !one.waiver.reason.is_empty());
    given
        .map(|one| NewWaiver {
            file: one.file.to_owned(),
            line: one.waiver.line,
            reason: one.waiver.reason,
        })
        .collect()
}

/// Waives findings that have no test left to hold a comment: deletions and settings.
fn for_what_is_gone(added: &mut [Added], findings: &mut [Found]) {
    for one in added.iter_mut().filter(|one| !one.waiver.reason.is_empty()) {
        let reason = &one.waiver.reason;
        let names_test = |finding: &Finding| {
            finding
                .test
                .as_ref()
                .and_then(|test| test.rsplit(" > ").next())
                .is_some_and(|name| mentions(reason, name))
        };
        let names_a_test =
            findings.iter().any(|found| found.scopes.is_empty() && names_test(&found.finding));
        for Found { finding, .. } in findings
            .iter_mut()
            .filter(|found| found.scopes.is_empty() && found.finding.severity != Severity::Waived)
        {
            let applies = match names_a_test {
                true => names_test(finding),
                false if finding.file == one.file => one.is_loose,
                false => mentions(reason, file_name_of(&finding.file)),
            };
            if applies {
                finding.waive(reason);
                one.is_used = true;
            }
        }
    }
}

/// Whether `name` is in `text`, and not as part of a longer word.
fn mentions(text: &str, name: &str) -> bool {
    let is_word = |next: char| next.is_alphanumeric() || next == '_';
    !name.is_empty()
        && text.match_indices(name).any(|(at, _)| {
            !text[..at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word)
        })
}

fn is_loose(file: &FilePair, waiver: &Waiver) -> bool {
    let holds = |test: &TestCase| (test.place.line..=test.end_line).contains(&waiver.line);
    !file.new.tests.iter().any(holds)
}

fn added_to_tests<'a>(file: &FilePair<'a>) -> Vec<Added<'a>> {
    let mut known: Vec<&str> =
        file.old.waivers.iter().map(|waiver| waiver.reason.as_str()).collect();
    let mut is_new = |waiver: &&Waiver| {
        known
            .iter()
            .position(|reason| *reason == waiver.reason)
            .map(|at| known.remove(at))
            .is_none()
    };
    let added = |waiver: &Waiver| Added {
        file: file.path,
        waiver: waiver.clone(),
        is_loose: is_loose(file, waiver),
        is_used: false,
    };
    file.new.waivers.iter().filter(&mut is_new).map(added).collect()
}

fn added_elsewhere<'a>(versions: &Versions, path: &'a str) -> Vec<Added<'a>> {
    let new = versions
        .after
        .files
        .read(path)
        .filter(|text| text.contains(WAIVER_MARK))
        .unwrap_or_default();
    let old =
        if new.is_empty() { None } else { versions.before.files.read(path) }.unwrap_or_default();
    let lines =
        new.lines().zip(1..).filter(|(line, _)| line.contains(WAIVER_MARK) && !old.contains(line));
    let waivers = lines.filter_map(|(line, number)| Waiver::read(line, number));
    waivers.map(|waiver| Added { file: path, waiver, is_loose: true, is_used: false }).collect()
}

fn unused(Added { file, waiver, .. }: &Added) -> Finding {
    if waiver.reason.is_empty() {
        return Finding::new(
            &rules::WAIVER_WITHOUT_REASON,
            *file,
            waiver.line,
            "this waiver gives no reason, so it waives nothing",
        );
    }
    let mut finding = Finding::new(
        &rules::WAIVER_ADDED,
        *file,
        waiver.line,
        "a waiver was added, though nothing here needs one yet",
    );
    finding.waive(&waiver.reason);
    finding
}
