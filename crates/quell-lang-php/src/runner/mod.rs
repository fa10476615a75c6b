//! PHPUnit and Pest, warm through the worker scripts and cold as the user runs them.

mod command;
mod junit;
mod scripts;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::slice;

use quell_core::FileText;
use quell_core::paths::split;
use quell_core::runner::{RunContext, RunError, Runner, Status, TestId, TestResult, Toolchain};
use quell_run::{COLD_RUN_LIMIT, Launch, Sandbox, Scripts, Worker};
use serde_json::json;

use self::command::Command;
use crate::project::{Config, Package};
use crate::syntax::full_name;

/// A cached opcode would hide a violation, and a debugger slows every call.
const WORKER_OPTIONS: [&str; 3] =
    ["-dopcache.enable_cli=0", "-dxdebug.mode=off", "-dpcov.enabled=0"];

/// Laravel reads these to find its caches. A cached config would name the real database.
const LARAVEL_CACHES: [&str; 5] = ["CONFIG", "ROUTES", "EVENTS", "PACKAGES", "SERVICES"];

pub(crate) struct PhpUnit {
    context: RunContext,
    folder: PathBuf,
    command: Command,
    /// Composer's autoloader, where the settings name no bootstrap.
    implied_bootstrap: Option<PathBuf>,
    is_laravel: bool,
    /// The settings say where the tests are.
    has_config: bool,
    settings: serde_json::Value,
    scripts: Scripts,
}

impl PhpUnit {
    pub fn find(package: &Package, context: &RunContext) -> Result<Self, RunError> {
        let command = Command::find(package, context)?;
        let chosen = command.option(&["-c", "--configuration"]);
        let chosen = chosen.map(|path| Config::read_file(&package.path(path), package.files));
        let config = chosen.as_ref().unwrap_or(&package.config);
        let (root, folder) = (&context.root, context.root.join(&package.folder));
        let vendor = root.join(package.vendor_and_bin().0);
        let configured = config.path.as_ref().zip(config.bootstrap.as_ref());
        let bootstrap = (command.option(&["--bootstrap"]).map(|path| folder.join(path)))
            .or(configured.map(|(config, bootstrap)| root.join(split(config).0).join(bootstrap)));
        let autoloader = Some(vendor.join("autoload.php")).filter(|path| path.is_file());
        let implied_bootstrap = autoloader.filter(|_| bootstrap.is_none());
        let bootstrap = bootstrap.or(implied_bootstrap.clone());
        if bootstrap.as_ref().map_or(!package.lacks_autoloading(), |path| !path.is_file()) {
            let missing = bootstrap.unwrap_or(vendor.join("autoload.php"));
            return Err(RunError::Setup {
                problem: format!(
                    "{} does not exist",
                    missing.strip_prefix(root).unwrap_or(&missing).display()
                ),
                advice: "Run `composer install`.".to_owned(),
            });
        }
        let issues = ["Risky", "Warning", "Notice", "Deprecation"].into_iter();
        let fails_on = issues
            .filter(|it| config.is_on(&format!("failOn{it}")) || config.is_on("failOnAllIssues"));
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let settings = json!({
            "php": command.php.iter().map(String::as_str).chain(WORKER_OPTIONS).collect::<Vec<_>>(),
            "runner": command.runner,
            "config": config.path.as_ref().map(|path| text(&root.join(path))),
            "bootstrap": bootstrap.as_deref().map(text),
            "vendor": text(&vendor.canonicalize().unwrap_or(vendor)),
            "baseClass": full_name(&package.base_class()),
            "isPest": command.is_pest(),
            "lacksAutoloading": package.lacks_autoloading(),
            "testFiles": package.files_run_by(config).collect::<Vec<_>>(),
            "failsOn": fails_on.map(str::to_lowercase).collect::<Vec<_>>(),
            "writable": context.sandbox.allow_write.iter().map(|path| text(path)).collect::<Vec<_>>(),
        });
        let is_laravel = package.requires("laravel/framework") || folder.join("artisan").is_file();
        let (context, scripts) = (context.clone(), Scripts::unpack(scripts::ALL)?);
        let has_config = config.path.is_some();
        Ok(Self {
            context,
            folder,
            command,
            implied_bootstrap,
            is_laravel,
            has_config,
            settings,
            scripts,
        })
    }

    fn php(&self) -> Launch {
        Launch::new(&self.command.php[0], &self.folder).args(&self.command.php[1..])
    }

    fn cold(&self) -> Launch {
        let bootstrap =
            self.implied_bootstrap.iter().flat_map(|path| [Path::new("--bootstrap"), path]);
        self.php().args(&self.command.runner).args(bootstrap)
    }

    /// One run with these arguments. `files` are those that it is expected to run.
    fn run_once(
        &self,
        arguments: &[OsString],
        files: &[String],
    ) -> Result<Vec<TestResult>, RunError> {
        let sandbox = Sandbox::new(&self.context)?;
        let log = sandbox.temp().join("junit.xml");
        let mut launch =
            self.cold().args(["--no-coverage", "--no-logging", "--do-not-cache-result"]);
        for (name, path) in self.laravel_paths() {
            launch = launch.env(name, sandbox.temp().join(path));
        }
        let launch = launch.arg("--log-junit").arg(&log).args(arguments);
        let finished = sandbox.run(&launch, COLD_RUN_LIMIT)?;
        let mut results = junit::read(&std::fs::read_to_string(&log).unwrap_or_default(), files);
        if results.is_empty() {
            let output = finished.stderr + &finished.stdout;
            let mut lines =
                output.lines().filter(|line| !line.is_empty() && !line.starts_with("PHPUnit "));
            results.push(TestResult {
                test: TestId {
                    file: files.iter().min().cloned().unwrap_or_default(),
                    name: String::new(),
                },
                status: if finished.timed_out { Status::TimedOut } else { Status::Errored },
                message: lines.next().unwrap_or("no test ran").to_owned(),
            });
        }
        results.iter_mut().for_each(|result| result.message = sandbox.scrub(&result.message));
        Ok(results)
    }

    /// Variables that move what Laravel caches into the temp folder, each with its path in there.
    fn laravel_paths(&self) -> Vec<(String, String)> {
        let caches =
            LARAVEL_CACHES.map(|name| (format!("APP_{name}_CACHE"), format!("{name}.php")));
        let views = ("VIEW_COMPILED_PATH".to_owned(), String::new());
        caches.into_iter().chain([views]).filter(|_| self.is_laravel).collect()
    }
}

impl Toolchain for PhpUnit {
    fn describe(&self) -> String {
        let launch = self.php().arg(&self.command.runner[0]).arg("--version");
        let output = Sandbox::new(&self.context).and_then(|it| it.run(&launch, COLD_RUN_LIMIT));
        let output = output.map(|finished| finished.stdout).unwrap_or_default();
        let version = output.split_whitespace().find(|word| word.starts_with(char::is_numeric));
        let name = if self.command.is_pest() { "Pest" } else { "PHPUnit" };
        format!("{name} {}: {}", version.unwrap_or("of unknown version"), self.cold())
    }

    fn start(&self, worker: usize, watched: &[FileText]) -> Result<Box<dyn Runner>, RunError> {
        let launch = self.php().args(WORKER_OPTIONS).arg(self.scripts.path("main.php"));
        let mut settings = self.settings.clone();
        settings["tempPaths"] = json!(self.laravel_paths());
        Ok(Box::new(Worker::start(
            &self.context,
            launch,
            &self.scripts,
            worker,
            watched,
            settings,
        )?))
    }

    /// PHPUnit 9 takes one path, so each file gets a run of its own.
    fn run_cold(&self, test_files: &[String]) -> Result<Vec<TestResult>, RunError> {
        let run = |file: &String| {
            self.run_once(&[self.context.root.join(file).into()], slice::from_ref(file))
        };
        Ok(test_files.iter().map(run).collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// Runs what the settings name, or with none, the folder that holds all the files.
    fn run_together(&self, test_files: &[String]) -> Result<Vec<TestResult>, RunError> {
        let order =
            if test_files.is_sorted() { "--order-by=default" } else { "--order-by=reverse" };
        let folders = test_files.iter().take(1).flat_map(|file| Path::new(file).ancestors());
        let holds_all =
            |folder: &&Path| test_files.iter().all(|file| Path::new(file).starts_with(folder));
        let folder = folders.filter(holds_all).take(usize::from(!self.has_config));
        let paths = folder.map(|folder| self.context.root.join(folder).into());
        self.run_once(&Vec::from_iter([order.into()].into_iter().chain(paths)), test_files)
    }
}
