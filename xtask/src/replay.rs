//! Runs the diff gate over a repository's history, to show what it would have blocked.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::shell::{self, Checked, command};

/// Run `quell gate` on each of a repository's last test-touching commits
#[derive(clap::Args)]
pub struct Args {
    /// A clone with its history. Its working tree is not read
    repository: PathBuf,
    /// How many test-touching commits to judge
    #[arg(long, default_value_t = 200)]
    count: usize,
    /// The newest commit to judge
    #[arg(long, value_name = "REF", default_value = "HEAD")]
    from: String,
    /// Print review items too
    #[arg(long)]
    review: bool,
    /// Run this binary, and build none
    #[arg(long, value_name = "PATH")]
    quell: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let quell = match &args.quell {
        Some(path) => path.canonicalize()?,
        None => shell::build_quell("release")?,
    };
    let repository = args.repository.canonicalize()?;
    let log = [
        "log",
        "--first-parent",
        "--min-parents=1",
        "--format=%h %s",
        "--end-of-options",
        &args.from,
    ];
    let history = command("git").current_dir(&repository).args(log).read()?;
    let (mut judged, mut blocked, mut to_review, mut errors, mut last) = (0, 0, 0, 0, "");
    for (commit, subject) in history.lines().filter_map(|line| line.split_once(' ')) {
        let gate = ["gate", "--format", "json", "--head", commit, "--diff", &format!("{commit}^")];
        let output = command(&quell).current_dir(&repository).args(gate).output()?;
        let Ok(report) = serde_json::from_slice::<Value>(&output.stdout) else {
            println!("ERROR {commit} {subject}\n{}", String::from_utf8_lossy(&output.stderr));
            errors += 1;
            continue;
        };
        let findings = report["findings"].as_array().map_or(&[][..], Vec::as_slice);
        if report["changed_test_files"] == 0 && findings.is_empty() {
            continue;
        }
        let is_blocked = report["ok"] == false;
        (judged, last) = (judged + 1, commit);
        blocked += usize::from(is_blocked);
        to_review += usize::from(!is_blocked && !findings.is_empty());
        let shown: Vec<&Value> = findings
            .iter()
            .filter(|finding| args.review || finding["severity"] == "error")
            .collect();
        if !shown.is_empty() {
            println!("{} {commit} {subject}", if is_blocked { "BLOCKED" } else { "REVIEW" });
        }
        for finding in shown {
            let [rule, file, test, message] = ["rule", "file", "test", "message"]
                .map(|key| finding[key].as_str().unwrap_or_default());
            println!("  {rule} {file}:{} :: {test} — {message}", finding["line"]);
        }
        if judged == args.count {
            break;
        }
    }
    println!(
        "{judged} commits, back to {last}: {blocked} blocked, {to_review} with review items only, {errors} errors"
    );
    ensure!(errors == 0, "the gate failed on {errors} commit(s)");
    Ok(())
}
