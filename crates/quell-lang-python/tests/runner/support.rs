//! Tiny projects, and short ways to ask a worker about them.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use quell_core::observation::{Ending, Observation};
use quell_core::runner::{
    Probe, ProbeBatch, RunContext, RunError, Runner, SandboxPolicy, Status, TestId, Toolchain,
    Trial, TrialResult, ViolatedFile, Violation,
};
use quell_core::watch::WatchKind;
use quell_core::{Cancel, Edit, FileText, Language, MemoryFiles, Span, Value, apply_edits};
use quell_lang_python::Python;
use tempfile::TempDir;

pub const PAY: &str = "\
def charge(amount):
    if amount <= 0:
        raise ValueError('amount must be positive')
    return amount
";
pub const RAISE: &str = "raise ValueError('amount must be positive')";
pub const TEST_PAY: &str = "\
import pytest
from pay import charge

def test_zero():
    with pytest.raises(ValueError):
        charge(0)

def test_one():
    assert charge(1) == 1
";

/// The environment that `cargo xtask test` makes, unless `QUELL_TEST_PYTHON` names another interpreter.
pub fn python() -> PathBuf {
    let usual =
        || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tools/python/bin/python");
    std::env::var_os("QUELL_TEST_PYTHON").map_or_else(usual, PathBuf::from)
}

pub struct Project {
    _folder: TempDir,
    files: MemoryFiles,
    pub context: RunContext,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::Builder::new().prefix("a shöp ").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for (path, text) in files {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), text).unwrap();
        }
        let command = Some(vec![python().to_string_lossy().into_owned()]);
        let (sandbox, cancel) = (SandboxPolicy::default(), Cancel::default());
        let files: MemoryFiles = files.iter().copied().collect();
        let code_files = quell_core::Files::paths(&files).into();
        let context =
            RunContext { root, sandbox, command, cancel, code_files, ..RunContext::default() };
        Self { _folder: folder, files, context }
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.context.root.join(path)
    }

    pub fn toolchain(&self) -> Result<Box<dyn Toolchain>, RunError> {
        Python.toolchain("", &self.context, &self.files)
    }

    pub fn worker(&self) -> Box<dyn Runner> {
        self.watching(&[])
    }

    pub fn watching(&self, watched: &[FileText]) -> Box<dyn Runner> {
        self.toolchain().unwrap().start(0, watched).unwrap()
    }

    fn text(&self, path: &str) -> FileText {
        FileText::new(path, fs::read_to_string(self.path(path)).unwrap())
    }

    /// The file with each piece of text watched, under its place in `points` as its mark.
    /// A right operand shares the mark of the point before it.
    pub fn watched(&self, path: &str, points: &[(WatchKind, &str)]) -> FileText {
        let text = self.text(path).text;
        let edits = points.iter().zip(0..).flat_map(|(&(kind, piece), mark)| {
            let span = span_of(&text, piece);
            let (before, after) = Python.watch(kind, mark - u32::from(kind == WatchKind::Right));
            [Edit::insert(span.start, before), Edit::insert(span.end, after)]
        });
        FileText::new(path, apply_edits(&text, &edits.collect::<Vec<_>>()))
    }

    /// A change inside the function that starts at `head` and ends at the next blank line.
    pub fn violation(&self, path: &str, head: &str, old: &str, new: &str) -> Violation {
        let mut violation = self.violation_at_load(path, old, new);
        let text = &violation.files[0].original.text;
        let start = span_of(text, head).start;
        let end = text[start..].find("\n\n").map_or(text.trim_end().len(), |length| start + length);
        violation.files[0].function = Some(Span::new(start, end));
        Violation { acts_at_load: false, ..violation }
    }

    pub fn violation_at_load(&self, path: &str, old: &str, new: &str) -> Violation {
        let original = self.text(path);
        let edits = vec![Edit::new(span_of(&original.text, old), new)];
        Violation {
            files: vec![ViolatedFile { original, edits, function: None }],
            acts_at_load: true,
        }
    }

    /// [`PAY`] without its guard.
    pub fn unguarded(&self, path: &str) -> Violation {
        self.violation(path, "def charge", RAISE, "pass")
    }
}

fn span_of(text: &str, piece: &str) -> Span {
    let start = text.find(piece).unwrap_or_else(|| panic!("no {piece:?} in the file"));
    Span::new(start, start + piece.len())
}

pub fn trial(file: &str, names: &[&str]) -> Trial {
    let test = |name: &&str| TestId { file: file.to_owned(), name: (*name).to_owned() };
    Trial {
        tests: names.iter().map(test).collect(),
        candidate_file: None,
        violation: None,
        stop_at_failure: false,
        timeout: Duration::from_secs(60),
    }
}

pub fn candidate(file: &str, text: &str, names: &[&str]) -> Trial {
    Trial { candidate_file: Some(FileText::new(file, text)), ..trial(file, names) }
}

pub fn under(violation: Violation, trial: Trial) -> Trial {
    Trial { violation: Some(violation), ..trial }
}

pub fn run(worker: &mut dyn Runner, trial: Trial) -> TrialResult {
    worker.run(&[trial]).unwrap().remove(0)
}

#[track_caller]
pub fn assert_statuses(result: &TrialResult, expected: &[Status]) {
    let statuses: Vec<Status> = result.tests.iter().map(|test| test.status).collect();
    assert_eq!(statuses, expected, "{result:#?}");
}

/// The trial's one test passes, fails under the violation, and passes again.
#[track_caller]
pub fn assert_proves(worker: &mut dyn Runner, trial: Trial, violation: Violation) {
    let results = worker.run(&[trial.clone(), under(violation, trial.clone()), trial]).unwrap();
    for (result, status) in results.iter().zip([Status::Passed, Status::Failed, Status::Passed]) {
        assert_statuses(result, &[status]);
        assert_eq!(result.violation_loaded, status == Status::Failed, "{result:#?}");
    }
}

/// Probes in which `m` stands for the module `pay`.
pub fn probes(codes: &[&str]) -> Vec<Probe> {
    let probe = |code: &&str| Probe {
        code: code.replace("m.", "_m(\"pay\")."),
        fixtures: code
            .split("_fx(\"")
            .skip(1)
            .flat_map(|it| it.split('"').next())
            .map(Into::into)
            .collect(),
        seed: 7,
    };
    codes.iter().map(probe).collect()
}

pub fn batch(probes: &[Probe]) -> ProbeBatch<'_> {
    let (source, test_file) = ("pay.py", "tests/test_pay.py");
    ProbeBatch { source, test_file, probes, operands: &[], in_detail: false, violation: None }
}

pub fn observe(worker: &mut dyn Runner, codes: &[&str]) -> Vec<Observation> {
    worker.probe(&batch(&probes(codes))).unwrap()
}

/// Each ending in a word or a value.
pub fn endings(observations: &[Observation]) -> Vec<String> {
    let ending = |observation: &Observation| match &observation.ending {
        Ending::Returned(seen) => seen
            .literal
            .as_ref()
            .map_or(format!("a {}", seen.class.name), |it: &Value| Python.print_value(it)),
        Ending::Raised(raised) => raised.class.name.clone(),
        Ending::Stopped => "stopped".to_owned(),
    };
    observations.iter().map(ending).collect()
}
