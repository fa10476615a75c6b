//! `quell gate` beside its peers, on a change that weakens one test in each of some files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::median_time;
use crate::shell::{Checked, command, tools};

const FILES: usize = 300;
const TESTS_IN_A_FILE: usize = 25;
const TOO_SLOW_TO_REPEAT: Duration = Duration::from_secs(20);

/// Each peer's pinned version, its arguments, its number of runs, and the least that Quell should beat it by.
const PEERS: [(&str, &str, &[&str], usize, u32); 2] = [
    ("tamperguard", "0.2.0", &["--range", "HEAD^..HEAD"], 15, 2),
    ("checkwash", "0.9.0", &["check", "HEAD^..HEAD"], 3, 20),
];

pub fn run(quell: &Path, scratch: &Path) -> Result<()> {
    let peers = install_peers()?;
    for changed in [1, FILES] {
        let project = scratch.join(changed.to_string());
        make_project(&project, changed)?;
        let mut gate = Command::new(quell);
        gate.args(["gate", "--diff", "HEAD^", "--format", "json"]).current_dir(&project);
        let report: Value = serde_json::from_slice(&gate.output()?.stdout)?;
        let found = report["findings"].as_array().map_or(0, Vec::len);
        ensure!(found == changed, "the gate found {found} of {changed} weakenings");
        let own = median_time(&mut gate, 5, 15)?;
        println!("{changed} of {FILES} test files changed: quell {own:.1?}");
        for (name, version, arguments, runs, target) in PEERS {
            let mut peer = Command::new(peers.join(name));
            peer.args(arguments).current_dir(&project).stdout(Stdio::null()).stderr(Stdio::null());
            let start = Instant::now();
            let code = peer.status()?.code().with_context(|| format!("{name} was killed"))?;
            let time = match start.elapsed() {
                once if once > TOO_SLOW_TO_REPEAT => once,
                _ => median_time(&mut peer, code, runs)?,
            };
            let ratio = time.div_duration_f64(own);
            println!(
                "  {name} {version}: {time:.1?}, exit {code}; {ratio:.1}x (the target is at least {target}x)"
            );
        }
    }
    Ok(())
}

/// Gives the folder of their programs.
fn install_peers() -> Result<PathBuf> {
    let venv = tools().join("gate-peers");
    if !PEERS.iter().all(|(name, ..)| venv.join("bin").join(name).exists()) {
        command("python3").args(["-m", "venv"]).arg(&venv).run()?;
        let pins = PEERS.map(|(name, version, ..)| format!("{name}=={version}"));
        command(venv.join("bin/pip"))
            .args(["install", "--quiet", "--disable-pip-version-check"])
            .args(pins)
            .run()?;
    }
    Ok(venv.join("bin"))
}

/// Half Python and half JavaScript, as the peers read no PHP.
fn make_project(project: &Path, changed: usize) -> Result<()> {
    fs::create_dir_all(project.join("tests"))?;
    let git = |arguments: &[&str]| {
        let identity = [
            "-c",
            "user.name=Bench",
            "-c",
            "user.email=bench@example.com",
            "-c",
            "commit.gpgsign=false",
        ];
        command("git").args(identity).args(arguments).current_dir(project).run()
    };
    git(&["init", "--quiet"])?;
    for weakened in [0, changed] {
        for number in 0..FILES {
            let (name, text) = if number % 2 == 0 {
                python(number, number < weakened)
            } else {
                javascript(number, number < weakened)
            };
            fs::write(project.join("tests").join(name), text)?;
        }
        git(&["add", "--all"])?;
        git(&["commit", "--quiet", "--message", "Change"])?;
    }
    Ok(())
}

fn python(number: usize, is_weakened: bool) -> (String, String) {
    let test = |case: usize| {
        let check =
            if is_weakened && case == 7 { String::new() } else { format!(" == {}", case * 3) };
        format!(
            "\n\ndef test_order_of_{case}_items():\n    order = Order{number}(customer=\"ann\", items={case})\n    \
             order.apply(\"SPRING\")\n    assert order.total(){check}\n    assert order.state == \"open\"\n"
        )
    };
    let tests: String = (0..TESTS_IN_A_FILE).map(test).collect();
    (format!("test_order_{number}.py"), format!("from shop.orders import Order{number}\n{tests}"))
}

fn javascript(number: usize, is_weakened: bool) -> (String, String) {
    let test = |case: usize| {
        let check = if is_weakened && case == 7 {
            "toBeTruthy()".to_owned()
        } else {
            format!("toBe({})", case * 3)
        };
        format!(
            "\n  it('totals {case} items', () => {{\n    const order = new Order{number}({{ customer: 'ann', items: {case} }});\n    \
             order.apply('SPRING');\n    expect(order.total()).{check};\n    expect(order.state).toBe('open');\n  }});\n"
        )
    };
    let tests: String = (0..TESTS_IN_A_FILE).map(test).collect();
    let import = format!("import {{ Order{number} }} from '../src/orders.js';");
    (
        format!("order-{number}.test.js"),
        format!("{import}\n\ndescribe('Order{number}', () => {{{tests}}});\n"),
    )
}
