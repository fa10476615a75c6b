//! Tests of the workspace's own shape.

use std::fs;

use crate::shell::{self, Checked, command};

const LANGUAGES: [&str; 3] = ["quell-lang-js", "quell-lang-php", "quell-lang-python"];
const MAX_LINES: usize = 500;

/// The arrows of `docs/architecture.md`.
fn may_depend(user: &str, used: &str) -> bool {
    match user {
        _ if used == "quell-core" => true,
        "quell-cli" => ["quell-report", "quell-engine", "quell-gate-diff"].contains(&used),
        "quell-report" => ["quell-engine", "quell-gate-diff", "quell-gates"].contains(&used),
        "quell-engine" => !["quell-cli", "quell-report"].contains(&used),
        "xtask" => true,
        _ => LANGUAGES.contains(&user) && used == "quell-run",
    }
}

/// The path and text of each file under git, new ones included, that matches any of `pathspecs`.
fn sources(pathspecs: &[&str]) -> Vec<(String, String)> {
    let listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"];
    let listed = command("git").args(listing).args(pathspecs).read().unwrap();
    let paths = listed.split_terminator('\0').filter(|path| shell::root().join(path).exists());
    let paths: Vec<_> = paths.map(str::to_owned).collect();
    assert!(!paths.is_empty(), "nothing matches {pathspecs:?}");
    let read = |path: &String| fs::read_to_string(shell::root().join(path)).unwrap();
    paths.iter().map(|path| (path.clone(), read(path))).collect()
}

#[test]
fn crates_depend_only_downwards() {
    let metadata = command("cargo").args(["metadata", "--no-deps", "--format-version=1"]).read();
    let metadata: serde_json::Value = serde_json::from_str(&metadata.unwrap()).unwrap();
    for package in metadata["packages"].as_array().unwrap() {
        let user = package["name"].as_str().unwrap();
        for dependency in package["dependencies"].as_array().unwrap() {
            let used = dependency["name"].as_str().unwrap();
            if used.starts_with("quell-") && dependency["kind"] != "dev" {
                assert!(may_depend(user, used), "{user} may not depend on {used}");
            }
        }
    }
}

#[test]
fn analysis_does_no_io() {
    let crates = ["crates/quell-core/src", "crates/quell-extract/src", "crates/quell-gates/src"];
    for (path, text) in sources(&crates) {
        for module in ["std::fs", "std::process", "std::net", "std::env"] {
            assert!(!text.contains(module), "{path} uses {module}");
        }
    }
}

#[test]
fn no_file_grows_past_the_limit() {
    let code = sources(&["*.rs", "crates/*/worker/*"]).into_iter();
    let long: Vec<_> = code.filter(|(_, text)| text.lines().count() > MAX_LINES).collect();
    let paths: Vec<_> = long.iter().map(|(path, _)| path).collect();
    assert!(paths.is_empty(), "split these, which pass {MAX_LINES} lines: {paths:?}");
}
