//! SARIF 2.1.0, with all that GitHub's code scanning asks for.

use std::collections::BTreeMap;

use quell_core::finding::{Finding, Rule, Severity};
use serde_json::{Value, json};

use super::{Checkout, Report, full_message};

pub fn sarif(report: &Report, checkout: &Checkout) -> String {
    let rules: BTreeMap<_, _> = report.findings.iter().map(|it| (it.rule.id, it.rule)).collect();
    let results = report.findings.iter().map(|it| result(it, report.is_strict, checkout));
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "Quell",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": rules.into_values().map(rule).collect::<Vec<_>>(),
            } },
            // Without a category for each command, one upload would close the alerts of another.
            "automationDetails": { "id": format!("quell/{}/{}", report.command, checkout.prefix) },
            "columnKind": "unicodeCodePoints",
            "results": results.collect::<Vec<_>>(),
        }],
    });
    format!("{log:#}\n")
}

fn rule(rule: &Rule) -> Value {
    let opening = rule.explanation.split("\n\n").next().unwrap_or_default();
    json!({
        "id": rule.id,
        "shortDescription": { "text": rule.summary },
        "fullDescription": { "text": opening.chars().take(1024).collect::<String>() },
        "help": { "text": rule.help, "markdown": format!("{}\n\n{}", rule.explanation, rule.help) },
        "defaultConfiguration": { "level": level(rule.severity) },
        "properties": { "tags": ["testing", rule.command] },
    })
}

fn result(finding: &Finding, is_strict: bool, checkout: &Checkout) -> Value {
    // In a message, brackets would make a link and braces a placeholder.
    let escapes = [("\\", r"\\"), ("[", r"\["), ("]", r"\]"), ("{", "{{"), ("}", "}}")];
    let text = escapes.iter().fold(full_message(finding), |text, (raw, it)| text.replace(raw, it));
    let mut result = json!({
        "ruleId": finding.rule.id,
        "level": level(if finding.fails(is_strict) { Severity::Error } else { finding.severity }),
        "message": { "text": text },
        "partialFingerprints": { "primaryLocationLineHash": format!("{}:1", finding.id) },
    });
    if !finding.file.is_empty() {
        result["locations"] = json!([{ "physicalLocation": location(finding, checkout) }]);
    }
    if let Some(reason) = &finding.waiver {
        result["suppressions"] = json!([{ "kind": "inSource", "justification": reason }]);
    }
    result
}

fn location(finding: &Finding, checkout: &Checkout) -> Value {
    let line = finding.line.max(1);
    let text = (checkout.read)(&finding.file).unwrap_or_default();
    let width = text.lines().nth(line as usize - 1).map_or(0, |text| text.chars().count());
    json!({
        "artifactLocation": { "uri": uri(&format!("{}{}", checkout.prefix, finding.file)) },
        "region": { "startLine": line, "startColumn": 1, "endLine": line, "endColumn": width + 1 },
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Review => "warning",
        Severity::Waived => "note",
    }
}

fn uri(path: &str) -> String {
    let encoded = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(encoded).collect()
}
