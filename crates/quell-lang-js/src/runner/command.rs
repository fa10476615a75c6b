//! The command line that runs a package's tests, taken apart.

use std::fmt;
use std::path::PathBuf;

use quell_core::Files;
use quell_core::runner::{RunContext, RunError};
use quell_run::{Launch, Scripts};
use serde_json::{Value as Json, json};

use crate::package::{Package, read_json};
use crate::paths;
use crate::test_command::{Framework, TestCommand};

/// Flags that choose how results are shown or when tests run, which is Quell's to say.
const DROPPED_FLAGS: &str = "-O -R -b --bail --cache --check-leaks --coverage --experimental-test-coverage \
    --forbid-only --maxWorkers --no-cache --outputFile --parallel --reporter --run --silent --test- --typecheck \
    --watch";

pub struct Command {
    pub framework: Framework,
    /// The runner's own flags.
    pub flags: Vec<String>,
    /// The runner's script. node:test has none.
    pub script: Option<PathBuf>,
    pub node_flags: Vec<String>,
    paths: Vec<String>,
    version: String,
    node: PathBuf,
    folder: PathBuf,
    variables: Vec<(String, String)>,
}

impl Command {
    pub fn find(folder: &str, context: &RunContext, files: &dyn Files) -> Result<Self, RunError> {
        let package = Package::at(folder, files).unwrap_or_default();
        let given = context.command.as_deref().unwrap_or_default();
        let command = TestCommand::from_words(given).or_else(|| package.test_command(files));
        let command = command.ok_or_else(|| RunError::Setup {
            problem: format!("no JavaScript test runner is installed in {}", shown(folder)),
            advice: "Install one, such as with `npm install --save-dev vitest`, or make the test script `node --test`.".to_owned(),
        })?;
        let program =
            given.first().filter(|it| paths::stem(it).starts_with("node")).map_or("node", |it| it);
        let node =
            which::which_in(program, std::env::var_os("PATH"), &context.root).map_err(|_| {
                RunError::Setup {
                    problem: format!("`{program}` is not on the PATH"),
                    advice: "Install Node.js 20 or later.".to_owned(),
                }
            })?;
        let (script, version) = installed(command.framework, &package, files)?;
        let mut node_flags: Vec<String> = command.node_flags();
        let mut flags = command.flags_without(&Vec::from_iter(DROPPED_FLAGS.split_whitespace()));
        if command.framework == Framework::NodeTest {
            node_flags.append(&mut flags);
        }
        let paths =
            command.paths().into_iter().filter(|it| !matches!(&**it, "run" | "watch" | "dev"));
        Ok(Self {
            framework: command.framework,
            script: script.map(|script| context.root.join(script)),
            paths: paths.collect(),
            folder: context.root.join(folder),
            variables: command.variables(),
            flags,
            node_flags,
            version,
            node,
        })
    }

    /// Node, in the package's folder and with its variables.
    pub fn node(&self) -> Launch {
        let launch = Launch::new(&self.node, &self.folder).env("FORCE_COLOR", "0");
        self.variables.iter().fold(launch, |launch, (name, value)| launch.env(name, value))
    }

    /// How to start the worker script, and the settings to hand it.
    pub fn worker(&self, scripts: &Scripts) -> (Launch, Json) {
        let runs_in_worker = matches!(self.framework, Framework::Jest | Framework::Vitest);
        let own_flags = self.node_flags.iter().filter(|_| runs_in_worker);
        let settings = json!({
            "framework": self.framework.name(),
            // Paths go first, where no flag that takes a list can swallow them.
            "arguments": self.paths.iter().chain(&self.flags).collect::<Vec<_>>(),
            "paths": self.paths,
            "node_flags": self.node_flags,
        });
        (self.node().args(own_flags).arg(scripts.path("main.cjs")), settings)
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runner = self.script.clone().unwrap_or_else(|| "--test".into());
        let launch =
            self.node().args(&self.node_flags).arg(runner).args(&self.flags).args(&self.paths);
        let name = format!("{} {}", self.framework.name(), self.version);
        write!(f, "{}: {launch}", name.trim_end())
    }
}

/// The runner's script, relative to the root, and its version.
fn installed(
    framework: Framework,
    package: &Package,
    files: &dyn Files,
) -> Result<(Option<String>, String), RunError> {
    let name = framework.name();
    if framework == Framework::NodeTest {
        return Ok((None, String::new()));
    }
    let home = package
        .provider_of(name, files)
        .map(|it| paths::join(&it, &format!("node_modules/{name}")));
    let manifest = home.as_ref().and_then(|home| read_json(&format!("{home}/package.json"), files));
    let (home, manifest) = home.zip(manifest).ok_or_else(|| RunError::Setup {
        problem: format!("{name} is not installed in {}", shown(&package.folder)),
        advice: if package.depends_on(name) {
            "Run `npm install`.".to_owned()
        } else {
            format!("Run `npm install --save-dev {name}`.")
        },
    })?;
    let script = manifest["bin"][name].as_str().or(manifest["bin"].as_str()).unwrap_or_default();
    Ok((
        Some(paths::join(&home, script)),
        manifest["version"].as_str().unwrap_or_default().to_owned(),
    ))
}

fn shown(folder: &str) -> &str {
    if folder.is_empty() { "the project" } else { folder }
}
