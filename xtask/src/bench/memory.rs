//! The peak memory of Quell's own process, workers apart, while it judges the whole of networkx.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::downloads::{self, NETWORKX};
use crate::shell::copy_folder;

const PAUSE: Duration = Duration::from_millis(5);

pub fn run(quell: &Path, scratch: &Path) -> Result<()> {
    let (project, report) = (scratch.join("project"), scratch.join("report.json"));
    copy_folder(&downloads::source_of(NETWORKX)?, &project)?;
    downloads::use_python(&project, &downloads::pytest()?)?;
    let mut find = Command::new(quell);
    find.args(["find", "networkx", "--format", "json"]).current_dir(&project);
    let start = Instant::now();
    let mut child = find.stdout(File::create(&report)?).spawn()?;
    // What the kernel reports at exit would include the workers.
    let mut peak = None;
    while child.try_wait()?.is_none() {
        peak = peak.max(peak_kilobytes(child.id()));
        thread::sleep(PAUSE);
    }
    ensure!(child.wait()?.success(), "`find` failed");
    let report: Value = serde_json::from_slice(&fs::read(report)?)?;
    println!("{} in {:.0?}", report["summary"], start.elapsed());
    let peak = peak.context("this case needs Linux's /proc")? * 1024 / 1_000_000;
    println!("Peak: {peak} MB (the target is under 300)");
    Ok(())
}

fn peak_kilobytes(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}
