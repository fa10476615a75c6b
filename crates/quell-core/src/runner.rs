//! Running a project's code and tests. Language crates implement these traits on `quell-run`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::observation::Observation;
use crate::watch::{Hit, Mark};
use crate::{Cancel, Edit, FileText, Memo, Span, apply_edits};

/// What every process of a run has in common.
#[derive(Clone, Debug, Default)]
pub struct RunContext {
    /// The real, absolute path of the project.
    pub root: PathBuf,
    pub sandbox: SandboxPolicy,
    /// The user's choice of interpreter or runner for this language, as a program and arguments.
    pub command: Option<Vec<String>>,
    pub cancel: Cancel,
    /// The project's code and docs, sorted. What they spell out is no secret.
    pub code_files: Arc<[String]>,
    /// The data files of its tests, sorted. They hold no secret either.
    pub fixture_files: Arc<[String]>,
    /// What the processes of the run have learnt.
    pub memo: Arc<Memo>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SandboxPolicy {
    pub is_off: bool,
    /// Absolute paths that tests may write to, beside their own temp folder.
    pub allow_write: Vec<PathBuf>,
    pub allow_network: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RunError {
    /// Something the user has to install or set.
    #[error("{problem}\n{advice}")]
    Setup { problem: String, advice: String },
    #[error("the test worker failed: {0}")]
    Worker(String),
    #[error("cancelled")]
    Cancelled,
}

/// The test runner of one package, found and known to exist.
pub trait Toolchain: Send + Sync {
    /// The runner, its version and its command line.
    fn describe(&self) -> String;

    /// Changes with the installed packages, where no file in the project's folder records them.
    fn installed(&self) -> &str {
        ""
    }

    /// Starts a warm, sandboxed worker. Surveys and probes see the `watched` texts; trials never do.
    fn start(&self, worker: usize, watched: &[FileText]) -> Result<Box<dyn Runner>, RunError>;

    /// Runs test files from the disk as the user would, in one new sandboxed process.
    /// A file that does not load gives one errored result with an empty name.
    fn run_cold(&self, test_files: &[String]) -> Result<Vec<TestResult>, RunError>;

    /// As `run_cold`, for a whole suite in one process, where a file can leave state behind for the next.
    /// `test_files` are sorted, forwards or backwards. A runner that keeps files apart runs nothing.
    fn run_together(&self, test_files: &[String]) -> Result<Vec<TestResult>, RunError> {
        self.run_cold(test_files)
    }
}

/// One warm worker. It outlives any crash or hang of the code that it runs.
pub trait Runner: Send {
    /// Runs existing tests once and notes what each reaches: those in `test_files`, or with none, the
    /// project's whole suite. A project with no tests gives an empty survey.
    fn survey(&mut self, test_files: &[String]) -> Result<Survey, RunError>;

    /// Tries calls in order, and gives one observation each. They may share state with one another,
    /// but leave none for the next batch.
    fn probe(&mut self, batch: &ProbeBatch) -> Result<Vec<Observation>, RunError>;

    /// Runs each trial in a fresh state, and gives one result each.
    fn run(&mut self, trials: &[Trial]) -> Result<Vec<TrialResult>, RunError>;

    /// As `run`, for many trials of the same tests. A runner that is slow to start may run them in one
    /// process, with the project loaded anew for each, where it can show that this changes no result.
    fn run_many(&mut self, trials: &[Trial]) -> Result<Vec<TrialResult>, RunError> {
        self.run(trials)
    }

    /// Gives the `new_tests` in a file what only the project's own tools can tell they need, such as
    /// a type checker's waiver. It runs none of the file.
    fn adapt(&mut self, file: FileText, _new_tests: &[Span]) -> Result<FileText, RunError> {
        Ok(file)
    }
}

/// A test, by its file and the runner's full name for it within that file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TestId {
    pub file: String,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Passed,
    /// The test's own body failed an expectation, or met an error it did not expect.
    Failed,
    /// Loading, set-up or tear-down failed.
    Errored,
    /// It was skipped, expected to fail, not found or not reached.
    NotRun,
    TimedOut,
    /// The process ended under it, with any exit code.
    Crashed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestResult {
    pub test: TestId,
    pub status: Status,
    /// One line on why it did not pass.
    #[serde(default)]
    pub message: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    pub tests: Vec<SurveyedTest>,
    /// What was hit outside any one test: on import, during collection, in shared fixtures.
    pub hits_at_load: Vec<Hit>,
    /// Test files that did not load, each with the reason.
    pub broken_files: Vec<(String, String)>,
    /// What the sandbox kept tests from doing.
    pub blocked: Vec<String>,
    /// What the user can do about that.
    pub remedy: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SurveyedTest {
    pub result: TestResult,
    pub duration: Duration,
    pub hits: Vec<Hit>,
}

pub struct ProbeBatch<'a> {
    /// The source file under study.
    pub source: &'a str,
    /// Where its tests will go, which decides the fixtures and set-up that a probe sees.
    pub test_file: &'a str,
    pub probes: &'a [Probe],
    /// The comparisons whose operands are wanted.
    pub operands: &'a [Mark],
    /// Fill in the fields of an observation that are marked as detail.
    pub in_detail: bool,
    /// Only the endings count under a violation, so the violated file need not be watched.
    pub violation: Option<&'a Violation>,
}

#[derive(Clone, Debug)]
pub struct Probe {
    /// From [`crate::Language::print_probe`].
    pub code: String,
    /// The fixtures that the code uses.
    pub fixtures: Vec<String>,
    /// Seeds the language's global random numbers.
    pub seed: u32,
}

/// A probe is stopped after this many hits, so that what ends it is a count and not a clock.
pub const PROBE_HIT_LIMIT: u32 = 20_000;

/// Wrong code. It is served from memory under the real paths, and never written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub files: Vec<ViolatedFile>,
    /// The edits matter while files load. If not, they lie inside function bodies and change nothing
    /// that ran at load, so a runner may patch code that is already loaded.
    pub acts_at_load: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ViolatedFile {
    pub original: FileText,
    pub edits: Vec<Edit>,
    /// The outermost function around the edits, if there is one.
    pub function: Option<Span>,
}

impl ViolatedFile {
    pub fn text(&self) -> String {
        apply_edits(&self.original.text, &self.edits)
    }
}

#[derive(Clone, Debug)]
pub struct Trial {
    /// Run in this order where the runner allows. There may be thousands.
    pub tests: Arc<[TestId]>,
    /// A test file that is not on the disk, or not with this text. Its folder may not exist either.
    /// Its tests are candidates: the worker refuses and reports their effects, as for a probe.
    pub candidate_file: Option<FileText>,
    pub violation: Option<Violation>,
    /// Leave the remaining tests not run once one has failed.
    pub stop_at_failure: bool,
    /// For each test.
    pub timeout: Duration,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TrialResult {
    /// One for each test of the trial, in its order.
    pub tests: Vec<TestResult>,
    /// The violated text of some file really replaced the original. False with no violation.
    pub violation_loaded: bool,
    /// What was loaded in its place, such as an installed copy, where the worker can tell.
    pub loaded_instead: Option<String>,
    /// As in [`Observation::effects`].
    pub effects: Vec<String>,
}
