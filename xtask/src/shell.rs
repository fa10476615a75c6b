//! Running programs from the workspace's root, with the installed tools on their PATH.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

pub fn tools() -> PathBuf {
    root().join("target/tools")
}

pub fn command(program: impl AsRef<OsStr>) -> Command {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = [tools().join("python/bin")].into_iter().chain(env::split_paths(&inherited));
    let mut command = Command::new(program);
    command.current_dir(root());
    command.env("PATH", env::join_paths(path).expect("the workspace's path has no colon"));
    // Build scripts that watch these would rebuild whenever cargo is next run by hand.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"]
            .iter()
            .any(|set| name.to_string_lossy().starts_with(set))
        {
            command.env_remove(name);
        }
    }
    command
}

pub trait Checked {
    /// Runs with its output shown, and fails unless it exits with 0.
    fn run(&mut self) -> Result<()>;
    /// The same, but gives what it wrote to stdout.
    fn read(&mut self) -> Result<String>;
}

impl Checked for Command {
    fn run(&mut self) -> Result<()> {
        self.stdout(Stdio::inherit()).read().map(drop)
    }

    fn read(&mut self) -> Result<String> {
        let words = std::iter::once(self.get_program()).chain(self.get_args());
        let shown = words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ");
        let output = self.stderr(Stdio::inherit()).output();
        let output = output.with_context(|| format!("cannot start `{shown}`"))?;
        ensure!(output.status.success(), "`{shown}` ended with {}", output.status);
        Ok(String::from_utf8(output.stdout)?)
    }
}

/// Builds the binary with the `dev` or the `release` profile, and gives its path.
pub fn build_quell(profile: &str) -> Result<PathBuf> {
    build("quell", profile)
}

pub fn build(program: &str, profile: &str) -> Result<PathBuf> {
    let format = "--message-format=json-render-diagnostics";
    let messages = command("cargo")
        .args(["build", "--workspace", "--bin", program, "--profile", profile, format])
        .read()?;
    messages
        .lines()
        .filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok())
        .filter(|message| message["target"]["name"] == program)
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .with_context(|| format!("cargo built no binary named {program}"))
}

/// Makes `to` a fresh copy of the folder `from`.
pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    if to.exists() {
        fs::remove_dir_all(to)?;
    }
    fs::create_dir_all(to)?;
    command("cp").arg("-R").arg(from.join(".")).arg(to).run()
}
