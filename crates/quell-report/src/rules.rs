//! A rule's own words, for `quell explain` and for the reference page.

use quell_core::finding::{Rule, Severity};

use crate::style::{STRONG, paint};

pub fn text(rule: &Rule) -> String {
    let Rule { id, summary, explanation, help, .. } = rule;
    let (id, kind) = (paint(STRONG, id), kind(rule));
    format!("{id}: {summary}\n{kind}\n\n{}\n\nWhat to do: {help}\n", explanation.trim())
}

pub fn list(rules: &[&Rule]) -> String {
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or_default();
    let of_command = |rules: &[&Rule]| {
        let lines = rules.iter().map(|rule| format!("  {:width$}  {}\n", rule.id, rule.summary));
        format!(
            "{}\n{}",
            paint(STRONG, format!("quell {}", rules[0].command)),
            lines.collect::<String>()
        )
    };
    rules.chunk_by(|a, b| a.command == b.command).map(of_command).collect::<Vec<_>>().join("\n")
}

pub fn markdown(rules: &[&Rule]) -> String {
    let mut page = "# Rules\n\n`quell explain RULE` prints any of these.\n".to_owned();
    for rules in rules.chunk_by(|a, b| a.command == b.command) {
        page += &format!("\n## quell {}\n", rules[0].command);
        for rule @ Rule { id, summary, explanation, help, .. } in rules {
            let (kind, explanation) = (kind(rule), explanation.trim());
            page +=
                &format!("\n### {id}\n\n{summary} {kind}\n\n{explanation}\n\nWhat to do: {help}\n");
        }
    }
    page
}

fn kind(rule: &Rule) -> String {
    let kind = match rule.severity {
        Severity::Error => "An error",
        Severity::Review => "A review item",
        Severity::Waived => "A waiver",
    };
    format!("{kind} of `quell {}`.", rule.command)
}
