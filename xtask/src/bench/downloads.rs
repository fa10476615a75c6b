//! The peers and real packages that cases use. Each is fetched once, and kept with the other tools.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{Checked, command, tools};

pub const NETWORKX: &str = "networkx==3.6.1";
pub const SCHEDULE: &str = "schedule==1.2.2";

/// The folder of programs of an environment that holds these packages.
pub fn environment(pins: &[&str]) -> Result<PathBuf> {
    let home = once(&format!("environment {}", pins.join(" ")), |home| {
        command("python3").args(["-m", "venv"]).arg(home).run()?;
        pip(&home.join("bin")).arg("install").args(pins).run()
    })?;
    Ok(home.join("bin"))
}

/// An environment with pytest and no plugins, which would slow cold runs and flatter Quell.
pub fn pytest() -> Result<PathBuf> {
    environment(&["pytest==8.4.2", "pytz"])
}

/// The unpacked source distribution of `name==version`.
pub fn source_of(pin: &str) -> Result<PathBuf> {
    let (name, _) = pin.split_once("==").context("a pin has a version")?;
    once(pin, |home| {
        let download = tempfile::tempdir()?;
        let arguments = ["download", "--no-deps", "--no-binary", name, pin, "--dest"];
        pip(&pytest()?).args(arguments).arg(download.path()).run()?;
        let archive = fs::read_dir(&download)?.next().context("pip downloaded nothing")??;
        unpack(&archive.path(), home)
    })
}

/// A `node_modules` folder that holds these packages.
pub fn node_modules(pins: &[&str]) -> Result<PathBuf> {
    let home = once(&format!("node {}", pins.join(" ")), |home| {
        fs::write(home.join("package.json"), "{}")?;
        npm(home).arg("install").args(pins).run()
    })?;
    Ok(home.join("node_modules"))
}

/// The unpacked npm package `name@version`.
pub fn npm_package(pin: &str) -> Result<PathBuf> {
    once(pin, |home| {
        let download = tempfile::tempdir()?;
        let archive = npm(download.path()).args(["pack", pin]).read()?;
        unpack(&download.path().join(archive.trim()), home)
    })
}

/// Runs a peer with no network.
pub fn offline(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("unshare");
    // Stryker talks to its own workers over the loopback interface, which starts out down.
    command.args(["--map-root-user", "--net", "sh", "-c", r#"ip link set lo up; exec "$0" "$@""#]);
    command.arg(program);
    command
}

/// Tells Quell to run the project's tests with the Python in `programs`.
pub fn use_python(project: &Path, programs: &Path) -> Result<()> {
    Ok(fs::write(project.join("quell.toml"), format!("python = {:?}\n", programs.join("python")))?)
}

fn once(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let name: String = name.chars().filter(char::is_ascii_alphanumeric).take(100).collect();
    let home = tools().join("bench").join(name);
    let stamp = home.with_extension("fetched");
    if !stamp.exists() {
        fs::create_dir_all(&home)?;
        fill(&home)?;
        fs::write(stamp, "")?;
    }
    Ok(home)
}

fn pip(programs: &Path) -> Command {
    let mut pip = command(programs.join("pip"));
    pip.args(["--quiet", "--disable-pip-version-check"]);
    pip
}

fn npm(folder: &Path) -> Command {
    let mut npm = command("npm");
    npm.args(["--silent", "--no-audit", "--no-fund"]).current_dir(folder);
    npm
}

fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    let options = ["--strip-components=1", "--no-same-owner", "-xzf"];
    command("tar").args(options).arg(archive).current_dir(folder).run()
}
