//! Finds the Python that a project's tests run with.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fmt};

use quell_core::runner::{RunContext, RunError};
use quell_run::{Launch, Sandbox};
use serde::Deserialize;

const OLDEST_PYTHON: [u32; 2] = [3, 10];
const OLDEST_PYTEST: u32 = 7;
const ANSWER_LIMIT: Duration = Duration::from_secs(60);

const FOLDER_NAMES: [&str; 4] = [".venv", "venv", "env", ".env"];

/// Tools that keep environments elsewhere: the file that shows their use, and how to ask them where.
const MANAGERS: [(&str, &str, &[&str]); 2] =
    [("poetry.lock", "poetry", &["env", "info", "--path"]), ("Pipfile", "pipenv", &["--venv"])];

/// Runs on any Python, and does not pay for importing pytest.
const QUESTION: &str = "
import json, os, sys
del sys.path[0]
try:
    from _pytest import __version__ as pytest
except ImportError:
    pytest = None
names = [name for path in sys.path for _, folders, _ in [next(os.walk(path), (0, [], 0))] for name in folders]
installed = ' '.join(sorted(name for name in names if name.endswith('-info')))
print(json.dumps(dict(executable=sys.executable, version=sys.version_info[:2], pytest=pytest, installed=installed)))
";

#[derive(Deserialize)]
struct Answer {
    executable: PathBuf,
    version: [u32; 2],
    pytest: Option<String>,
    installed: String,
}

/// An interpreter that can run Quell's worker.
struct Usable {
    executable: PathBuf,
    versions: String,
    installed: String,
}

pub struct Interpreter {
    /// Starts Python in the package's folder.
    pub launch: Launch,
    /// The user's own arguments for pytest.
    pub arguments: Vec<String>,
    /// The name and version of each distribution.
    pub installed: String,
    versions: String,
}

impl Interpreter {
    pub fn find(folder: &Path, context: &RunContext) -> Result<Self, RunError> {
        let sandbox = Sandbox::new(context)?;
        if let Some((python, arguments)) = context.command.as_deref().and_then(split_command) {
            let program = match Path::new(&python[0]) {
                path if path.components().count() > 1 => context.root.join(path),
                name => name.to_owned(),
            };
            let launch = Launch::new(program, folder).args(&python[1..]);
            // uv would otherwise try to write to its cache and to the environment.
            let launch = launch.env("UV_NO_SYNC", "1").env("UV_NO_CACHE", "1");
            let usable = ask(&launch, &sandbox)?;
            return Ok(Self::new(launch, arguments, usable));
        }
        let mut candidates = environments(folder, &context.root, &sandbox);
        if candidates.is_empty() {
            // Only then, since a Python from the PATH would lack what the project's own has installed.
            candidates = on_path();
        }
        let mut first_error = None;
        for python in candidates {
            match ask(&Launch::new(python, folder), &sandbox) {
                // Its own word on where it is, which skips the shims of version managers.
                Ok(usable) => {
                    let launch = Launch::new(&usable.executable, folder);
                    return Ok(Self::new(launch, Vec::new(), usable));
                }
                Err(error) => drop(first_error.get_or_insert(error)),
            }
        }
        Err(first_error.unwrap_or_else(|| RunError::Setup {
            problem: "no Python interpreter was found".to_owned(),
            advice: "Install Python 3.10 or later, then run: python3 -m venv .venv && .venv/bin/pip install pytest"
                .to_owned(),
        }))
    }

    fn new(mut launch: Launch, arguments: Vec<String>, usable: Usable) -> Self {
        let Usable { versions, installed, .. } = usable;
        // As if its environment were active, for tests that call the project's own commands.
        let own = launch.program.parent().filter(|bin| bin.with_file_name("pyvenv.cfg").exists());
        if let Some(own) = own.map(Path::to_owned) {
            let inherited = env::var_os("PATH").unwrap_or_default();
            let path = env::join_paths([own].into_iter().chain(env::split_paths(&inherited)));
            launch = launch.env("PATH", path.unwrap_or(inherited));
        }
        Self { launch: launch.env("PYTHONDONTWRITEBYTECODE", "1"), arguments, installed, versions }
    }
}

impl fmt::Display for Interpreter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} -m pytest", self.versions, self.launch)?;
        self.arguments.iter().try_for_each(|argument| write!(f, " {argument}"))
    }
}

/// The part of a command that starts Python, and the arguments for pytest. It may name either program.
fn split_command(command: &[String]) -> Option<(Vec<String>, Vec<String>)> {
    let is_pytest = |word: &String| word == "pytest" || word.ends_with("/pytest");
    let Some(at) = command.iter().position(is_pytest) else {
        return (!command.is_empty()).then(|| (command.to_vec(), Vec::new()));
    };
    let mut python = command[..at].to_vec();
    if python.pop_if(|word| word == "-m").is_none() {
        let beside = Path::new(&command[at]).with_file_name("python");
        let found = (at == 0 && command[0] == "pytest").then(beside_pytest).flatten();
        python.push(found.unwrap_or(beside).to_string_lossy().into_owned());
    }
    (!python.is_empty()).then(|| (python, command[at + 1..].to_vec()))
}

/// The interpreters of the environments that belong to the project or are active, likeliest first.
fn environments(folder: &Path, root: &Path, sandbox: &Sandbox) -> Vec<PathBuf> {
    let folders = || folder.ancestors().take_while(|above| above.starts_with(root));
    let named = |variable| env::var_os(variable).map(|path| root.join(path));
    let python = |home: PathBuf| Some(home.join("bin/python")).filter(|python| python.exists());

    let inside = folders().flat_map(|folder| FOLDER_NAMES.map(|name| folder.join(name)));
    let active = ["VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"].into_iter().filter_map(named);
    let mut found: Vec<PathBuf> = inside.chain(active).filter_map(python).collect();
    if found.is_empty() {
        let managed = MANAGERS.iter().filter_map(|(sign, program, args)| {
            let home = folders().find(|folder| folder.join(sign).exists())?;
            let answer = sandbox.run(&Launch::new(program, home).args(*args), ANSWER_LIMIT).ok()?;
            Some(PathBuf::from(answer.stdout.lines().last()?)).filter(|path| path.is_absolute())
        });
        // conda's base environment is active for many people who never use it.
        let is_base = env::var_os("CONDA_DEFAULT_ENV").is_some_and(|name| name == "base");
        found.extend(managed.chain(named("CONDA_PREFIX").filter(|_| !is_base)).filter_map(python));
    }
    found
}

fn on_path() -> Vec<PathBuf> {
    let named = ["python3", "python"].into_iter().filter_map(|name| which::which(name).ok());
    named.chain(beside_pytest()).collect()
}

fn beside_pytest() -> Option<PathBuf> {
    let pytest = which::which("pytest").ok()?.canonicalize().ok()?;
    ["python", "python3"].map(|name| pytest.with_file_name(name)).into_iter().find(|it| it.exists())
}

fn ask(launch: &Launch, sandbox: &Sandbox) -> Result<Usable, RunError> {
    let setup = |problem: String, advice: String| Err(RunError::Setup { problem, advice });
    let finished = sandbox.run(&launch.clone().args(["-B", "-c", QUESTION]), ANSWER_LIMIT)?;
    let answer = finished.stdout.lines().last().and_then(|line| serde_json::from_str(line).ok());
    let Some(Answer { executable, version, pytest, installed }) = answer else {
        return setup(
            format!("`{launch}` does not start Python: {}", sandbox.scrub(finished.stderr.trim())),
            "Name a working interpreter in Quell's settings, or make the environment again."
                .to_owned(),
        );
    };
    let [major, minor] = version;
    if version < OLDEST_PYTHON {
        return setup(
            format!(
                "{} is Python {major}.{minor}, and Quell needs 3.10 or later",
                executable.display()
            ),
            "Make the project's environment with a newer Python.".to_owned(),
        );
    }
    let install = install_command(&launch.folder, &executable);
    let Some(pytest) = pytest else {
        let problem = format!("pytest is not installed for {}", executable.display());
        return setup(problem, format!("Install it with: {install}"));
    };
    let pytest_major = pytest.split('.').next().and_then(|major| major.parse::<u32>().ok());
    if pytest_major.is_some_and(|major| major < OLDEST_PYTEST) {
        let problem = format!("pytest {pytest} is too old: Quell needs {OLDEST_PYTEST} or later");
        return setup(problem, format!("Upgrade it with: {install}"));
    }
    let versions = format!("pytest {pytest} on Python {major}.{minor}");
    Ok(Usable { executable, versions, installed })
}

fn install_command(folder: &Path, python: &Path) -> String {
    if folder.join("uv.lock").exists() {
        "uv add --dev pytest".to_owned()
    } else if folder.join("poetry.lock").exists() {
        "poetry add --group dev pytest".to_owned()
    } else {
        format!("{} -m pip install --upgrade pytest", python.display())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_may_name_python_or_pytest() {
        let split = |command: &str| {
            let words: Vec<String> = command.split(' ').map(str::to_owned).collect();
            let (python, arguments) = split_command(&words).unwrap();
            format!("{} | {}", python.join(" "), arguments.join(" "))
        };
        assert_eq!(split("python3.12"), "python3.12 | ");
        assert_eq!(split("python -X dev -m pytest -m fast"), "python -X dev | -m fast");
        assert_eq!(split("uv run pytest --ds=app"), "uv run python | --ds=app");
        assert_eq!(split(".tox/py/bin/pytest"), ".tox/py/bin/python | ");
    }
}
