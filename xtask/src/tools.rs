//! The real runners and linters, as listed in `xtask/tools`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell::{Checked, command, root, tools};

/// Install the runners and linters that are missing
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<()> {
    install()
}

pub fn install() -> Result<()> {
    debian_packages()?;
    python_packages()?;
    npm_packages()?;
    actionlint()
}

/// From the PATH, or else from conda-forge.
fn actionlint() -> Result<()> {
    let folder = tools().join("actionlint");
    if folder.join("bin/actionlint").exists() {
        return Ok(());
    }
    if let Ok(installed) = which::which("actionlint") {
        fs::create_dir_all(folder.join("bin"))?;
        return Ok(fs::copy(installed, folder.join("bin/actionlint")).map(drop)?);
    }
    ensure!(which::which("micromamba").is_ok(), "install actionlint, or micromamba to fetch it");
    let create =
        ["create", "--quiet", "--yes", "--channel", "conda-forge", "actionlint", "--prefix"];
    command("micromamba").args(create).arg(folder).run()
}

pub fn python_packages() -> Result<()> {
    let venv = tools().join("python");
    when_changed("requirements.txt", &venv, |list| {
        if !venv.join("bin/pip").exists() {
            Command::new("python3").args(["-m", "venv"]).arg(&venv).run()?;
        }
        let install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r"];
        command(venv.join("bin/python")).args(install).arg(list).run()
    })
}

pub fn npm_packages() -> Result<()> {
    let folder = tools().join("node");
    when_changed("package.json", &folder, |list| {
        fs::copy(list, folder.join("package.json"))?;
        command("npm").args(["install", "--no-audit", "--no-fund"]).current_dir(&folder).run()
    })
}

/// Calls `install` with the list, unless `folder` was last set up from the same one.
fn when_changed(list: &str, folder: &Path, install: impl Fn(&Path) -> Result<()>) -> Result<()> {
    let list = root().join("xtask/tools").join(list);
    let (wanted, stamp) = (fs::read(&list)?, folder.join(".installed"));
    if fs::read(&stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    eprintln!("Installing {} into {}", list.display(), folder.display());
    fs::create_dir_all(folder)?;
    install(&list)?;
    Ok(fs::write(stamp, wanted)?)
}

pub fn debian_packages() -> Result<()> {
    let mut wanted: Vec<_> = include_str!("../tools/debian.txt").lines().collect();
    if which::which("apt-get").is_err() {
        let programs = ["python3", "npm", "phpunit", "composer", "chromium"];
        let missing: Vec<_> = programs.into_iter().filter(|p| which::which(p).is_err()).collect();
        ensure!(missing.is_empty(), "install these, then try again: {}", missing.join(", "));
        return Ok(());
    }
    if which::which("npm").is_err() {
        wanted.push("npm");
    }
    if !succeeds(Command::new("python3").args(["-c", "import ensurepip"])) {
        wanted.push("python3-venv");
    }
    let states = command("dpkg-query").args(["-Wf", "${db:Status-Status} ${Package}\n"]).read()?;
    wanted.retain(|name| !states.lines().any(|line| line.strip_prefix("installed ") == Some(name)));
    if wanted.is_empty() {
        return Ok(());
    }
    apt_get()?.arg("update").run()?;
    apt_get()?.args(["install", "--yes", "--no-install-recommends"]).args(wanted).run()
}

fn apt_get() -> Result<Command> {
    let is_root = command("id").arg("-u").read()?.trim() == "0";
    let mut apt = command(if is_root { "env" } else { "sudo" });
    apt.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
    Ok(apt)
}

fn succeeds(command: &mut Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}
