//! The peak memory of Quell's own process, workers apart, while it judges the whole of networkx.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use super::downloads::{self, NETWORKX};
use super::usage::usage_of;
use crate::shell::copy_folder;

pub fn run(quell: &Path, scratch: &Path) -> Result<()> {
    let (project, report) = (scratch.join("project"), scratch.join("report.json"));
    copy_folder(&downloads::source_of(NETWORKX)?, &project)?;
    downloads::use_python(&project, &downloads::pytest()?)?;
    let mut find = Command::new(quell);
    find.args(["find", "networkx", "--format", "json"]).current_dir(&project);
    let usage = usage_of(find.stdout(File::create(&report)?))?;
    let report: Value = serde_json::from_slice(&fs::read(report)?)?;
    println!("{} in {:.0?}", report["summary"], usage.wall);
    println!("Peak: {:.0} MB (the target is under 300)", usage.peak_megabytes);
    Ok(())
}
