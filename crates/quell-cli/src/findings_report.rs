//! Printing a report of findings.

use std::fs;
use std::path::Path;

use anyhow::Result;
use quell_report::findings::{self, Checkout, Report};

use crate::flags::{Format, Shared};
use crate::output;

/// The findings' paths start from `root`.
pub fn print(report: &Report, format: Format, root: &Path, shared: &Shared) -> Result<()> {
    let read = |path: &str| fs::read_to_string(root.join(path)).ok();
    let checkout = || Checkout { prefix: checkout_prefix(root), read: &read };
    let rendered = match format {
        Format::Text => findings::text(report, shared.length()),
        Format::Json => findings::json(report),
        Format::Sarif => findings::sarif(report, &checkout()),
        Format::Github => {
            output::job_summary(&findings::markdown(report));
            findings::github(report, &checkout())
        }
        Format::Junit => findings::junit(report),
        Format::Markdown => findings::markdown(report),
        Format::Html => findings::html(report),
    };
    output::report(format, &rendered)
}

/// The root of the git repository around `folder`, or else `folder` itself.
pub fn repository_of(folder: &Path) -> &Path {
    folder.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(folder)
}

pub fn checkout_prefix(root: &Path) -> String {
    let parts = root.iter().skip(repository_of(root).iter().count());
    parts.map(|part| format!("{}/", part.display())).collect()
}
