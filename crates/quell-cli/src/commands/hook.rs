//! `quell hook`: the gate as a Claude Code Stop hook.
//!
//! Exit code 2 blocks the stop and hands stderr to the agent. With 0, a `systemMessage` on stdout is
//! shown to the person.

use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;

use anyhow::{Context, Result};
use quell_gate_diff::{Change, Outcome};
use quell_report::style::Length;
use quell_report::{findings, sanitize};
use serde::Deserialize;

use crate::exit::Exit;
use crate::flags::{Format, Shared};
use crate::output;

const INSTRUCTION: &str = "\
Restore these tests and fix the code until they pass. Do not weaken them another way. If the user asked for \
this change to a test, put a comment `quell-allow-weaken: REASON` in it; the user will be shown the reason.";

/// Keep a coding agent from finishing with weakened tests (a Claude Code Stop hook)
#[derive(clap::Args)]
pub struct Args {
    /// Compare with the merge-base of this and HEAD [default: the default branch]
    #[arg(long, value_name = "REF")]
    diff: Option<String>,
    /// Block on review items too
    #[arg(long)]
    strict: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    cwd: Option<PathBuf>,
    /// Whether the agent is already working on because a Stop hook blocked it.
    stop_hook_active: bool,
}

pub fn run(args: Args, shared: &Shared) -> Result<Exit> {
    // The usual exit code for an error would block the agent, which cannot mend it.
    judge(&args, shared).or_else(|error| {
        let message = format!("Quell did not check the tests: {error:#}");
        output::error(&message);
        tell_person(&sanitize::block(&message, ""));
        Ok(Exit::Success)
    })
}

fn judge(args: &Args, shared: &Shared) -> Result<Exit> {
    let event = read_event().context("cannot read the hook's JSON on stdin")?;
    let change =
        Change::open(&event.cwd.unwrap_or_else(|| ".".into()), args.diff.as_deref(), None)?;
    let outcome = change.judge(&quell_engine::test_readers(), shared.jobs)?;
    let report = super::gate::report(&change, &outcome, args.strict);
    let text = anstream::adapter::strip_str(&findings::text(&report, Length::Short)).to_string();
    if report.ok {
        let review = if outcome.findings.iter().any(|finding| finding.fails(true)) {
            text
        } else {
            String::new()
        };
        tell_person(&(review + &waivers(&outcome)));
    } else if event.stop_hook_active {
        tell_person(&format!(
            "The agent stopped with tests still weakened.\n{text}{}",
            waivers(&outcome)
        ));
    } else {
        output::note(&format!("{text}{}\n{INSTRUCTION}", waivers(&outcome)));
        return Ok(Exit::Error);
    }
    Ok(Exit::Success)
}

fn read_event() -> Result<Event> {
    let mut json = String::new();
    if !io::stdin().is_terminal() {
        io::stdin().read_to_string(&mut json)?;
    }
    let json = json.trim_start_matches('\u{feff}').trim();
    Ok(if json.is_empty() { Event::default() } else { serde_json::from_str(json)? })
}

fn waivers(outcome: &Outcome) -> String {
    let line = |waiver: &quell_gate_diff::NewWaiver| {
        sanitize::line(&format!(
            "This change adds a Quell waiver at {}:{}: {}",
            waiver.file, waiver.line, waiver.reason
        )) + "\n"
    };
    outcome.new_waivers.iter().map(line).collect()
}

fn tell_person(message: &str) {
    if !message.is_empty() {
        let reply = serde_json::json!({ "systemMessage": message.trim_end() });
        // A failure to write must not turn into a block.
        let _ = output::report(Format::Json, &format!("{reply}\n"));
    }
}
