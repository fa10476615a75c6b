//! One small project for each language, and a list of edits to it with the findings that each must give.
//!
//! A `.cases` file starts with the project: `@ path`, then the file's text. Each case then starts with
//! `=== what it does => rule, rule` (or `=> quiet`), and a rule is written `rule?` for a review item and
//! `rule~` when waived. Its lines are:
//!
//! | Line | Meaning |
//! |---|---|
//! | `@ path` | Edit this file from here on. The project's first file is the default |
//! | `- old`, `+ new` | Replace the first occurrence, or append if there is no `-` |
//! | `rm path`, `mv from to` | Delete or move a file |
//! | `commit` | What was edited so far belongs to the base |
//! | `says text` | A finding's line, test or message must show this |

mod shuffles;

use std::collections::{BTreeMap, BTreeSet};

use quell_core::MemoryFiles;
use quell_core::finding::{Finding, Severity};
use quell_core::test_model::TestReader;

type Project = BTreeMap<String, String>;

const READERS: [&dyn TestReader; 3] =
    [&quell_lang_python::Python, &quell_lang_js::JavaScript, &quell_lang_php::Php];

const FILES: [&str; 4] = [
    include_str!("python.cases"),
    include_str!("javascript.cases"),
    include_str!("php.cases"),
    include_str!("runners.cases"),
];

#[test]
fn python() {
    check(FILES[0]);
}

#[test]
fn javascript() {
    check(FILES[1]);
}

#[test]
fn php() {
    check(FILES[2]);
}

#[test]
fn runner_settings_and_ci() {
    check(FILES[3]);
}

#[test]
fn every_rule_has_a_case() {
    let expected: Vec<&str> = FILES
        .iter()
        .flat_map(|cases| cases.lines())
        .filter_map(|line| line.strip_prefix("=== "))
        .collect();
    for rule in quell_gate_diff::RULES {
        assert!(
            expected.iter().any(|heading| heading.contains(rule.id)),
            "no case gives {}",
            rule.id
        );
    }
}

fn check(cases: &str) {
    let mut sections = cases.split("\n=== ");
    let files = sections.next().unwrap().strip_prefix("@ ").unwrap().split("\n@ ");
    let files: Vec<_> = files.map(|file| file.split_once('\n').unwrap()).collect();
    let project: Project = files
        .iter()
        .map(|(path, text)| (path.to_string(), format!("{}\n", text.trim_end())))
        .collect();
    let failures: Vec<String> =
        sections.filter_map(|case| check_case(case, &project, files[0].0).err()).collect();
    assert!(failures.is_empty(), "{} case(s) failed:\n\n{}", failures.len(), failures.join("\n\n"));
}

fn check_case(case: &str, project: &Project, first_file: &str) -> Result<(), String> {
    let (heading, script) = case.split_once('\n').unwrap();
    let expected: BTreeSet<&str> =
        heading.split_once(" => ").unwrap().1.split(", ").filter(|rule| *rule != "quiet").collect();
    let (before, mut after) =
        apply(script, project, first_file).map_err(|problem| format!("{heading}\n  {problem}"))?;
    // A weakening is no less one when the same change breaks the source.
    for breaks_source in [false, true] {
        if breaks_source {
            after
                .iter_mut()
                .filter(|(path, _)| path.starts_with("src/"))
                .for_each(|(_, text)| *text = text.replace("<= 0", "< -9"));
        }
        let findings = judge(&before, &after);
        let shown: String = findings
            .iter()
            .map(|it| {
                format!("\n  {} {}:{} {:?} {}", label(it), it.file, it.line, it.test, it.message)
            })
            .collect();
        let found: Vec<String> = findings.iter().map(label).collect();
        let says_all = script
            .lines()
            .filter_map(|line| line.strip_prefix("says "))
            .all(|text| shown.contains(text));
        if found.iter().map(String::as_str).collect::<BTreeSet<_>>() != expected || !says_all {
            return Err(format!("{heading}{shown}"));
        }
    }
    Ok(())
}

fn judge(before: &Project, after: &Project) -> Vec<Finding> {
    let [before, after] = [before, after].map(|files| MemoryFiles::from_iter(files.clone()));
    quell_gate_diff::compare(&before, &after, &READERS).unwrap().findings
}

fn label(finding: &Finding) -> String {
    let mark = match finding.severity {
        Severity::Error => "",
        Severity::Review => "?",
        Severity::Waived => "~",
    };
    format!("{}{mark}", finding.rule.id)
}

fn apply<'a>(
    script: &'a str,
    project: &Project,
    mut path: &'a str,
) -> Result<(Project, Project), String> {
    let (mut before, mut after) = (project.clone(), project.clone());
    let mut lines = script.lines().peekable();
    while lines.peek().is_some() {
        let mut block = |sign: char| {
            let marked = std::iter::from_fn(|| lines.next_if(|line| line.starts_with(sign)));
            marked.map(|line| line.get(2..).unwrap_or_default()).collect::<Vec<_>>().join("\n")
        };
        let (old, new) = (block('-'), block('+'));
        if !old.is_empty() {
            let text = after
                .get_mut(path)
                .filter(|text| text.contains(&old))
                .ok_or(format!("{path} has no {old:?}"))?;
            *text = text.replacen(&old, &new, 1);
        } else if !new.is_empty() {
            *after.entry(path.to_owned()).or_default() += &format!("{new}\n");
        } else {
            match lines.next().unwrap().split(' ').collect::<Vec<_>>()[..] {
                ["@", file] => path = file,
                ["rm", file] => drop(after.remove(file).ok_or(format!("there is no {file}"))?),
                ["mv", from, to] => {
                    let text = after.remove(from).ok_or(format!("there is no {from}"))?;
                    after.insert(to.to_owned(), text);
                }
                ["commit"] => before = after.clone(),
                [""] | ["says", ..] => {}
                ref other => return Err(format!("cannot read {other:?}")),
            }
        }
    }
    if before == after { Err("the case changes nothing".to_owned()) } else { Ok((before, after)) }
}
