use anyhow::{Result, bail};
use quell_core::finding::{Finding, Rule};
use quell_engine::{AuditOptions, FindOptions, Project};
use quell_gate_diff::Change;
use quell_report::{find, findings, rules};

use crate::exit::Exit;
use crate::flags::{Format, Reporting, Shared};
use crate::progress::Progress;
use crate::{find_report, findings_report, output, project};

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
    #[command(flatten)]
    reporting: Reporting,
}

pub fn run(args: Args, shared: &Shared) -> Result<Exit> {
    let (all, format) = (RULES.concat(), args.reporting.format);
    let text = match (args.subject.as_deref(), format) {
        (Some(id), _) if is_id(id) => return explain_id(id, args.diff.as_deref(), format, shared),
        (None, Format::Text) => rules::list(&all),
        (None, Format::Markdown) => rules::markdown(&all),
        (Some(name), Format::Text) => rules::text(rule_named(name, &all)?),
        (Some(name), Format::Markdown) => rules::markdown(&[rule_named(name, &all)?]),
        _ => bail!("rules have no such format\nUse text or markdown. The others are for an id."),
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

fn explain_id(id: &str, diff: Option<&str>, format: Format, shared: &Shared) -> Result<Exit> {
    let (project, _) = project::open(&[], shared)?;
    let options = FindOptions { only: Some(id.to_owned()), ..FindOptions::default() };
    let report = find::Report::new(Progress::during(shared, |show| project.find(&options, show))?);
    if let Some(constraint) = report.constraints.first() {
        match format {
            Format::Text => output::text(&find::explain(constraint))?,
            _ => find_report::print(&report, format, &project, shared)?,
        }
        report.runner_errors.iter().for_each(|error| output::error(error));
        return Ok(if report.runner_errors.is_empty() { Exit::Success } else { Exit::Error });
    }
    let Some(finding) = finding_with(id, diff, &project, shared)? else {
        bail!(
            "nothing here has the id {id}\nIt may be fixed by now. If `verify` or `review --gate` found it on another machine, run that here first."
        );
    };
    let report = findings::Report {
        command: finding.rule.command,
        headline: finding.rule.summary.to_owned(),
        ok: !finding.fails(false),
        findings: std::slice::from_ref(&finding),
        ..findings::Report::default()
    };
    match format {
        Format::Text => {
            output::text(&format!("{}\n{}", findings::entry(&finding), rules::text(finding.rule)))?
        }
        _ => findings_report::print(&report, format, project.root(), shared)?,
    }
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
