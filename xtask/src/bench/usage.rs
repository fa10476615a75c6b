//! What one run costs, as Linux's /proc tells it.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

const PAUSE: Duration = Duration::from_millis(2);
const TICK: Duration = Duration::from_millis(10);

pub struct Usage {
    pub wall: Duration,
    /// Of the process itself, as is the peak. What the kernel reports at exit would include its workers.
    pub cpu: Duration,
    pub peak_megabytes: f64,
}

/// The command must exit with 0.
pub fn usage_of(command: &mut Command) -> Result<Usage> {
    let start = Instant::now();
    let mut child = command.spawn()?;
    let read = |name| fs::read_to_string(format!("/proc/{}/{name}", child.id()));
    let mut kilobytes = 0.0;
    // The process stays listed until it is waited for, but its memory does not.
    let ticks = loop {
        let status = read("status").context("this case needs Linux's /proc")?;
        let peak = status.split_once("VmHWM:").and_then(|(_, rest)| rest.split_whitespace().next());
        kilobytes = peak.map_or(Ok(kilobytes), str::parse)?;
        let stat = read("stat")?;
        let fields: Vec<&str> = stat.rsplit(") ").next().unwrap_or_default().split(' ').collect();
        if fields[0] == "Z" {
            break fields[11].parse::<u32>()? + fields[12].parse::<u32>()?;
        }
        thread::sleep(PAUSE);
    };
    let (status, wall) = (child.wait()?, start.elapsed());
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(Usage { wall, cpu: TICK * ticks, peak_megabytes: kilobytes * 1024.0 / 1e6 })
}
