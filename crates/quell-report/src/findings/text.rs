//! Findings for a terminal: the verdict, a line for each, and then what to do.

use std::collections::BTreeMap;

use quell_core::finding::{Finding, Severity};

use super::{Report, mark, message};
use crate::sanitize;
use crate::style::{self, BAD, FAINT, GOOD, Length, STRONG, WARN, paint};

/// How many findings of each severity a short report shows.
const SHOWN: usize = 40;
/// The same where each has an attack, and so takes several lines.
const ATTACKS_SHOWN: usize = 10;
/// A generated file may be one line.
const LONGEST_LINE: usize = 200;

pub fn text(report: &Report, length: Length) -> String {
    let mut text =
        paint(if report.ok { GOOD } else { BAD }, sanitize::line(&report.headline)) + "\n";
    let mut advice = BTreeMap::new();
    for group in report.groups() {
        // A waiver that nobody sees would be a way round the gate.
        let is_waived = group[0].severity == Severity::Waived;
        let most = if group.iter().all(|it| it.attack.is_some()) { ATTACKS_SHOWN } else { SHOWN };
        let (shown, more) = if is_waived { Length::Full } else { length }.cut(group, most);
        text.extend(shown.iter().map(entry));
        text += &more;
        let general = shown.iter().filter(|it| !is_waived && it.help == it.rule.help);
        advice.extend(general.map(|it| (it.rule.id, it.rule.help)));
    }
    if !advice.is_empty() {
        text += "\n";
        text.extend(advice.iter().map(|(rule, help)| format!("{}: {help}\n", paint(STRONG, rule))));
    }
    for line in report.notes.iter().flat_map(|note| note.lines()) {
        text += &(paint(FAINT, sanitize::line(line)) + "\n");
    }
    text
}

/// One finding, with whatever it has beyond its rule's general help.
pub fn entry(finding: &Finding) -> String {
    let style = match finding.severity {
        Severity::Error => BAD,
        Severity::Review => WARN,
        Severity::Waived => STRONG,
    };
    let names = [Some(&finding.file).filter(|file| !file.is_empty()), finding.test.as_ref()];
    let subject: Vec<_> = names.into_iter().flatten().map(String::as_str).collect();
    let line =
        if finding.file.is_empty() { String::new() } else { format!("line {}, ", finding.line) };
    let mut text = format!(
        "{} {}{}{} {}\n",
        paint(style, mark(finding.severity)),
        paint(STRONG, sanitize::line(&subject.join(" :: "))),
        if subject.is_empty() { "" } else { " — " },
        sanitize::line(&message(finding)),
        paint(FAINT, format!("({line}{})  [{}]", finding.rule.id, finding.id)),
    );
    for evidence in &finding.evidence {
        let file = if evidence.file == finding.file {
            String::new()
        } else {
            format!("{}:", evidence.file)
        };
        let gutter = paint(FAINT, sanitize::line(&format!("{file}{} │", evidence.line)));
        let lines: Vec<_> =
            evidence.text.lines().map(|line| format!("{line:.LONGEST_LINE$}")).collect();
        text += &sanitize::block(&lines.join("\n"), &format!("    {gutter} "));
    }
    text += &match finding.attack.as_deref().map(str::trim_end) {
        Some(diff) if diff.contains('\n') || diff.starts_with('-') => {
            format!("    Attack:\n{}", style::diff(diff, "      "))
        }
        Some(attack) => format!("    Attack: {}\n", sanitize::line(attack)),
        None => String::new(),
    };
    if finding.help != finding.rule.help && finding.severity != Severity::Waived {
        text += &sanitize::block(&format!("Fix: {}", finding.help), "    ");
    }
    text
}
