//! One package's pytest.

use quell_core::runner::{RunContext, RunError, Runner, TestResult, Toolchain};
use quell_core::{FileRole, FileText, Files};
use quell_run::{Launch, Scripts, Worker};
use serde_json::{Value as Json, json};

use super::interpreter::Interpreter;
use super::{cold, scripts};
use crate::modules::{Roots, dotted, role};

/// Numeric libraries start threads on import, after which no fork is safe.
const SINGLE_THREADED: [&str; 3] = ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"];

pub struct Pytest {
    context: RunContext,
    interpreter: Interpreter,
    scripts: Scripts,
    /// The dotted name of each source file.
    modules: Json,
}

impl Pytest {
    pub fn find(package: &str, context: &RunContext, files: &dyn Files) -> Result<Self, RunError> {
        let interpreter = Interpreter::find(&context.root.join(package), context)?;
        let mut roots = Roots::new(files);
        let sources =
            files.under(package).iter().filter(|path| role(path) == Some(FileRole::Source));
        let modules = sources.map(|path| (path.as_str(), dotted(roots.of(path), path))).collect();
        let scripts = Scripts::unpack(scripts::ALL)?;
        Ok(Self { context: context.clone(), interpreter, scripts, modules })
    }

    fn launch(&self) -> Launch {
        self.interpreter.launch.clone().arg(self.scripts.path(scripts::MAIN))
    }
}

impl Toolchain for Pytest {
    fn describe(&self) -> String {
        self.interpreter.to_string()
    }

    fn installed(&self) -> &str {
        &self.interpreter.installed
    }

    fn start(&self, worker: usize, watched: &[FileText]) -> Result<Box<dyn Runner>, RunError> {
        let launch = self.launch().env("PYTHONHASHSEED", "0");
        let launch = SINGLE_THREADED.iter().fold(launch, |launch, name| launch.env(name, "1"));
        let settings = json!({ "modules": self.modules, "arguments": self.interpreter.arguments });
        Ok(Box::new(Worker::start(
            &self.context,
            launch,
            &self.scripts,
            worker,
            watched,
            settings,
        )?))
    }

    fn run_cold(&self, test_files: &[String]) -> Result<Vec<TestResult>, RunError> {
        // Another seed than the workers', which shows up tests that depend on the order of a set.
        let launch = self.launch().env("PYTHONHASHSEED", "1");
        cold::run(&self.context, launch, &self.interpreter.arguments, test_files)
    }
}
