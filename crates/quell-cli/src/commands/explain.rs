use anyhow::{Result, bail};
use clap::ValueEnum;
use quell_core::finding::{Finding, Rule};
use quell_engine::{AuditOptions, FindOptions, Project};
use quell_gate_diff::Change;
use quell_report::{find, findings, rules};

use crate::exit::Exit;
use crate::flags::Shared;
use crate::progress::Progress;
use crate::{output, project};

#[rustfmt::skip]
static RULES: &[&[&Rule]] = &[
    quell_gate_diff::RULES,
    quell_engine::AUDIT_RULES,
    quell_engine::REVIEW_RULES,
    quell_engine::VERIFY_RULES,
    find::RULES,
];

/// Explain a rule, or judge one constraint or finding again and show its evidence
#[derive(clap::Args)]
pub struct Args {
    /// A rule's name, or an id from a report [default: list the rules]
    #[arg(value_name = "RULE|ID")]
    subject: Option<String>,
    /// For a finding of `quell gate`, the ref that it was given
    #[arg(long, value_name = "REF")]
    diff: Option<String>,
    /// How to print rules
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Markdown,
}

pub fn run(args: Args, shared: &Shared) -> Result<Exit> {
    let all = RULES.concat();
    let is_markdown = args.format == Format::Markdown;
    let text = match args.subject.as_deref() {
        None if is_markdown => rules::markdown(&all),
        None => rules::list(&all),
        Some(id) if is_id(id) => return explain_id(id, args.diff.as_deref(), shared),
        Some(name) if is_markdown => rules::markdown(&[rule_named(name, &all)?]),
        Some(name) => rules::text(rule_named(name, &all)?),
    };
    output::text(&text)?;
    Ok(Exit::Success)
}

fn is_id(subject: &str) -> bool {
    subject.len() == 12 && subject.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn rule_named(name: &str, all: &[&'static Rule]) -> Result<&'static Rule> {
    let plain = |name: &str| name.to_lowercase().replace('_', "-");
    let distance = |rule: &&Rule| strsim::levenshtein(&plain(rule.id), &plain(name));
    match all.iter().copied().min_by_key(distance) {
        Some(rule) if distance(&rule) == 0 => Ok(rule),
        Some(rule) if distance(&rule) <= name.len() / 2 => {
            bail!("there is no rule `{name}`\nDid you mean `{}`?", rule.id)
        }
        _ => bail!("`{name}` is neither a rule nor an id\n`quell explain` lists the rules."),
    }
}

fn explain_id(id: &str, diff: Option<&str>, shared: &Shared) -> Result<Exit> {
    let (project, _) = project::open(&[], shared)?;
    let options = FindOptions { only: Some(id.to_owned()), ..FindOptions::default() };
    let report = find::Report::new(Progress::during(shared, |show| project.find(&options, show))?);
    if let Some(constraint) = report.constraints.first() {
        output::text(&find::explain(constraint))?;
        report.runner_errors.iter().for_each(|error| output::error(error));
        return Ok(if report.runner_errors.is_empty() { Exit::Success } else { Exit::Error });
    }
    let Some(finding) = finding_with(id, diff, &project, shared)? else {
        bail!(
            "nothing here has the id {id}\nIt may be fixed by now. If `verify` or `review --gate` found it on another machine, run that here first."
        );
    };
    output::text(&format!("{}\n{}", findings::entry(&finding), rules::text(finding.rule)))?;
    Ok(Exit::Success)
}

fn finding_with(
    id: &str,
    diff: Option<&str>,
    project: &Project,
    shared: &Shared,
) -> Result<Option<Finding>> {
    let verified = Progress::during(shared, |show| project.verify_finding(id, show))?;
    if let Some(mut verified) = verified {
        if let Some(error) = verified.runner_errors.first() {
            bail!("{error}");
        }
        return Ok(verified.findings.pop());
    }
    let findings = match Change::open(project.root(), diff, None) {
        Ok(change) => change.judge(&quell_engine::test_readers(), shared.jobs)?.findings,
        Err(error) if diff.is_some() => return Err(error.into()),
        // With no repository or no default branch, the id cannot have come from the gate.
        Err(_) => Vec::new(),
    };
    let search = |findings: Vec<Finding>| findings.into_iter().find(|finding| finding.id == id);
    if let Some(finding) = search(findings) {
        return Ok(Some(finding));
    }
    let strict = AuditOptions { strict: true, ..AuditOptions::default() };
    for options in [AuditOptions::default(), strict] {
        if let Some(finding) = search(project.audit(&options)?.audit.findings) {
            return Ok(Some(finding));
        }
    }
    Ok(project.review_finding(id)?)
}
