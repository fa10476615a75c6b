//! Throwaway projects, and the binary run inside them with the real runners on its PATH.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

use tempfile::TempDir;

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// Where `cargo xtask tools` installs the runners.
pub fn tools() -> PathBuf {
    workspace().join("target/tools")
}

pub struct Project {
    folder: TempDir,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { folder: tempfile::Builder::new().prefix("quell-").tempdir().unwrap() };
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    /// A copy of a folder of this workspace, such as `examples/python`.
    pub fn copy_of(folder: &str) -> Self {
        let project = Self::new(&[]);
        let source = workspace().join(folder).join(".");
        project.run("cp", &["-R", source.to_str().unwrap(), "."]).exits(0);
        project
    }

    /// Gives the project jest, vitest, mocha and the other installed npm packages.
    pub fn with_node_modules(self) -> Self {
        let installed = tools().join("node/node_modules").canonicalize().unwrap();
        std::os::unix::fs::symlink(installed, self.path("node_modules")).unwrap();
        self
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Commits everything, on `main` if the project was not yet a repository.
    pub fn commit(&self) {
        if !self.path(".git").exists() {
            self.run("git", &["init", "-q", "-b", "main"]).exits(0);
        }
        self.run("git", &["add", "-A"]).exits(0);
        self.run("git", &["commit", "-q", "--allow-empty", "-m", "Change"]).exits(0);
    }

    /// A program to run in the project, free of the developer's git, colour and CI settings.
    pub fn command(&self, program: &str) -> Command {
        let inherited = env::var_os("PATH").unwrap();
        let quell = Path::new(env!("CARGO_BIN_EXE_quell")).parent().unwrap().to_owned();
        let path = [quell, tools().join("python/bin")].into_iter();
        let path = path.chain(env::split_paths(&inherited));
        let mut command = Command::new(program);
        for (name, _) in env::vars_os() {
            let prefixes = ["GIT_", "GITHUB_", "QUELL_", "CLICOLOR", "VIRTUAL_ENV", "CONDA_PREFIX"];
            if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.current_dir(self.root()).env("PATH", env::join_paths(path).unwrap());
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "Test");
            command.env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    pub fn quell_command(&self, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_quell"));
        command.args(args);
        command
    }

    pub fn run(&self, program: &str, args: &[&str]) -> Run {
        Run::of(self.command(program).args(args))
    }

    pub fn quell(&self, args: &[&str]) -> Run {
        Run::of(&mut self.quell_command(args))
    }

    /// A page of the project, as headless Chromium has built it.
    pub fn dom_of(&self, page: &str) -> String {
        let profile = tempfile::tempdir().unwrap();
        let mut chromium = self.command("chromium");
        chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]);
        chromium.args(["--disable-background-networking", "--disable-component-update"]);
        chromium.args(["--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--dump-dom"]);
        if self.run("id", &["-u"]).stdout.trim() == "0" {
            chromium.arg("--no-sandbox");
        }
        chromium.arg(format!("--user-data-dir={}", profile.path().display()));
        Run::of(chromium.arg(self.path(page))).exits(0).stdout
    }

    pub fn quell_with_stdin(&self, args: &[&str], input: &str) -> Run {
        let mut stdin = tempfile::NamedTempFile::new().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        Run::of(self.quell_command(args).stdin(Stdio::from(stdin.reopen().unwrap())))
    }
}

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        Self {
            code: status.code(),
            stdout: String::from_utf8(stdout).unwrap(),
            stderr: String::from_utf8(stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in stdout:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in stderr:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }
}
