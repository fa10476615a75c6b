//! A project: its root, its settings and its files.

mod disk;
mod reading;
mod scope;
mod settings;
mod state;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use quell_core::gate::Gate;
use quell_core::runner::{RunContext, SandboxPolicy};
use quell_core::syntax::STACK_BYTES;
use quell_core::{Cancel, FileRole, Files, LanguageId, Memo};

pub(crate) use disk::{DiskFiles, StoredText};
pub(crate) use scope::Scope;
pub use settings::Settings;

use crate::Error;
use crate::languages::{LANGUAGES, is_code};
use crate::model::{Model, ModelSettings};

const ROOT_MARKERS: [&str; 8] = [
    "quell.toml",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "pytest.ini",
    "package.json",
    "composer.json",
    ".git",
];

/// What a caller decides, as against the project's own [`Settings`].
#[derive(Clone, Default)]
pub struct Options {
    /// How many workers run at once. By default, one for each core.
    pub jobs: Option<usize>,
    pub no_sandbox: bool,
    /// Neither read nor store verdicts.
    pub no_cache: bool,
    pub cancel: Cancel,
    /// More gates for candidate tests. They come after `security`, before anything runs.
    pub gates: Vec<Arc<dyn Gate>>,
    /// Where to keep workers for later calls. With none, they end with each call.
    pub warm_workers: Option<crate::WarmWorkers>,
    /// A language model to ask once the search has failed. With none, nothing leaves the machine.
    pub model: Option<ModelSettings>,
}

/// A project as it was when it was opened. Open it again to see later edits.
pub struct Project {
    pub(crate) options: Options,
    pub(crate) disk: DiskFiles,
    pub(crate) model: Option<Model>,
    settings: Settings,
    threads: rayon::ThreadPool,
    run_memo: Arc<Memo>,
}

/// A package of source files, and what would run its tests.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Detected {
    pub language: LanguageId,
    /// Its folder; empty for the project's root.
    pub package: String,
    pub source_files: usize,
    /// The runner, or what to do about the lack of one.
    pub runner: Result<String, String>,
}

impl Project {
    /// The nearest folder at or above `path` that has a manifest or is a repository.
    pub fn root_above(path: &Path) -> Option<PathBuf> {
        // A repository of dotfiles does not make everything in the home folder one project.
        let is_shared = |folder: &Path| {
            [std::env::home_dir(), Some(std::env::temp_dir())]
                .iter()
                .flatten()
                .any(|shared| shared == folder)
        };
        let is_root = |folder: &&Path| {
            !is_shared(folder) && ROOT_MARKERS.iter().any(|marker| folder.join(marker).exists())
        };
        path.canonicalize().ok()?.ancestors().find(is_root).map(Path::to_owned)
    }

    /// Opens the project around a file or folder. With no root above it, the folder is the project.
    pub fn open(path: &Path, options: Options) -> Result<Self, Error> {
        let real = path.canonicalize().map_err(Error::io("open", path.display().to_string()))?;
        let folder = if real.is_file() { real.parent().unwrap_or(&real) } else { &real };
        let root = Self::root_above(folder).unwrap_or_else(|| folder.to_owned());
        let settings = Settings::load(&root)?;
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(options.jobs.unwrap_or(0))
            .stack_size(STACK_BYTES)
            .build();
        let threads = threads.map_err(|error| {
            Error::usage(format!("cannot start threads: {error}"), "Try a lower -j.")
        })?;
        let model = options.model.as_ref().map(Model::new).transpose()?;
        Ok(Self {
            model,
            disk: DiskFiles::list(root),
            settings,
            options,
            threads,
            run_memo: Arc::default(),
        })
    }

    pub fn root(&self) -> &Path {
        self.disk.root()
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn files(&self) -> &dyn Files {
        &self.disk
    }

    pub fn detect(&self) -> Vec<Detected> {
        let mut detected = Vec::new();
        for &language in LANGUAGES {
            let mut packages = BTreeMap::<String, usize>::new();
            for path in self.paths_with_role(language, FileRole::Source) {
                *packages.entry(language.package_of(path, self.files())).or_default() += 1;
            }
            for (package, source_files) in packages {
                let toolchain =
                    language.toolchain(&package, &self.run_context(language.id()), self.files());
                let runner = toolchain
                    .map(|toolchain| toolchain.describe())
                    .map_err(|error| error.to_string());
                detected.push(Detected { language: language.id(), package, source_files, runner });
            }
        }
        detected
    }

    /// Runs `work` where rayon has this project's number of threads, and stacks deep enough for any syntax tree.
    pub(crate) fn in_parallel<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.threads.install(work)
    }

    pub(crate) fn run_context(&self, language: LanguageId) -> RunContext {
        let settings = &self.settings;
        let command = match language {
            LanguageId::Python => &settings.python,
            LanguageId::JavaScript => &settings.js_runner,
            LanguageId::Php => &settings.phpunit,
        };
        let sandbox = SandboxPolicy {
            is_off: self.options.no_sandbox,
            allow_write: settings.allow_write.iter().map(|path| self.root().join(path)).collect(),
            allow_network: settings.allow_network,
        };
        let command = command.as_ref().map(settings::Command::words);
        let paths = |is_wanted: fn(&str) -> bool| {
            self.files().paths().iter().filter(|path| is_wanted(path)).cloned().collect()
        };
        RunContext {
            root: self.root().to_owned(),
            sandbox,
            command,
            cancel: self.options.cancel.clone(),
            code_files: paths(is_code),
            fixture_files: paths(disk::is_fixture),
            memo: Arc::clone(&self.run_memo),
        }
    }
}

/// What confines the code that Quell runs on this machine, in one line.
pub fn sandbox_level() -> String {
    quell_run::describe_sandbox(&SandboxPolicy::default()).unwrap_or_else(|error| error.to_string())
}
