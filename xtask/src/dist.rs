//! The wheel, the npm tarball and the library crates, for the machine that builds them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::shell::{self, Checked, command};
use crate::tools;

/// Build the wheel and the npm tarball into target/dist
#[derive(clap::Args)]
pub struct Args {
    /// Then try each way to install, package the libraries, and build them as an embedder would
    #[arg(long)]
    check: bool,
    /// The cargo profile to build with
    #[arg(long, default_value = "release")]
    profile: String,
}

pub fn run(args: Args) -> Result<()> {
    tools::python_packages()?;
    let dist = shell::root().join("target/dist");
    if dist.exists() {
        fs::remove_dir_all(&dist)?;
    }
    command("maturin").args(["build", "--profile", &args.profile, "--out"]).arg(&dist).run()?;
    pack_for_npm(&shell::build_quell(&args.profile)?, &dist)?;
    let (wheel, tarball) = (built(&dist, "whl")?, built(&dist, "tgz")?);
    println!("{}\n{}", wheel.display(), tarball.display());
    if args.check {
        check_installs(&wheel, &tarball, &args.profile)?;
        let libraries = ["--workspace", "--exclude", "xtask", "--exclude", "quell-cli"];
        // A packaged crate has no profile of the workspace's, and would build every dependency anew.
        command("cargo")
            .arg("package")
            .args(libraries)
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .run()?;
        run_embedding_example()?;
        for language in ["python", "javascript", "php"] {
            let alone =
                ["--package", "quell-engine", "--no-default-features", "--features", language];
            command("cargo").arg("check").args(alone).run()?;
        }
    }
    Ok(())
}

fn pack_for_npm(quell: &Path, dist: &Path) -> Result<()> {
    let package = tempfile::tempdir()?;
    let node = |expression| command("node").args(["--print", expression]).read();
    let manifest = json!({
        "name": "quell",
        "version": env!("CARGO_PKG_VERSION"),
        "description": "Would a test notice if this code were wrong?",
        "bin": { "quell": "quell" },
        "os": [node("process.platform")?.trim()],
        "cpu": [node("process.arch")?.trim()],
    });
    fs::write(package.path().join("package.json"), format!("{manifest:#}\n"))?;
    fs::copy(quell, package.path().join("quell"))?;
    fs::copy(shell::root().join("README.md"), package.path().join("README.md"))?;
    let mut pack = command("npm");
    pack.args(["pack", "--silent", "--pack-destination"]).arg(dist).current_dir(&package);
    pack.read().map(drop)
}

fn built(dist: &Path, extension: &str) -> Result<PathBuf> {
    let mut paths = fs::read_dir(dist)?.flatten().map(|entry| entry.path());
    let path = paths.find(|path| path.extension().is_some_and(|found| found == extension));
    path.with_context(|| format!("no .{extension} file was built"))
}

fn check_installs(wheel: &Path, tarball: &Path, profile: &str) -> Result<()> {
    check_install("wheel", &["../venv/bin/quell"], |home| {
        command("python3").args(["-m", "venv", "venv"]).current_dir(home).run()?;
        command(home.join("venv/bin/pip"))
            .args(["install", "--quiet", "--no-index"])
            .arg(wheel)
            .run()
    })?;
    check_install("npm", &["npx", "--no", "quell"], |home| {
        fs::write(home.join("package.json"), "{}")?;
        command("npm")
            .args(["install", "--offline", "--silent"])
            .arg(tarball)
            .current_dir(home)
            .run()
    })?;
    check_install("git", &["../bin/quell"], |home| {
        let url = format!("file://{}", shell::root().display());
        let install =
            ["install", "--locked", "--git", &url, "quell-cli", "--profile", profile, "--root"];
        command("cargo").args(install).arg(home).current_dir(home).run()
    })
}

/// Installs into a new folder, and has `quell` write tests for a copy of the example below it.
fn check_install(name: &str, quell: &[&str], install: impl Fn(&Path) -> Result<()>) -> Result<()> {
    let home = tempfile::tempdir()?;
    install(home.path())?;
    let project = home.path().join("project");
    shell::copy_folder(&shell::root().join("examples/python"), &project)?;
    let mut find = command("env");
    find.args(quell).args(["find", "--fix", "--format", "json"]).current_dir(&project);
    let report: Value = serde_json::from_str(&find.read()?)?;
    let written = report["summary"]["written"].as_u64().unwrap_or_default();
    ensure!(written > 0, "the {name} install wrote no test");
    command("pytest").arg("--quiet").current_dir(&project).read()?;
    println!("{name}: pinned {written} constraints, and pytest passes");
    Ok(())
}

/// It is outside the workspace, so it sees only what any other program would.
fn run_embedding_example() -> Result<()> {
    let example = shell::root().join("examples/embedding");
    fs::copy(shell::root().join("Cargo.lock"), example.join("Cargo.lock"))?;
    let project = tempfile::tempdir()?;
    shell::copy_folder(&shell::root().join("examples/python"), project.path())?;
    let mut cargo = command("cargo");
    cargo.args(["run", "--quiet", "--target-dir", "../../target", "--"]).arg(project.path());
    let output = cargo.current_dir(example).read()?;
    for line in ["Proven: ", "no-floats: it holds no float", "assertion-weakened: "] {
        ensure!(output.contains(line), "the embedding example did not print `{line}`:\n{output}");
    }
    println!("The embedding example ran its own gate.");
    Ok(())
}
