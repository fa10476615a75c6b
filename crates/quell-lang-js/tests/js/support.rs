use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use quell_core::observation::Observation;
use quell_core::plan::{Expectation, Script, TestPlan};
use quell_core::runner::{
    Probe, ProbeBatch, RunContext, Runner, TestId, Toolchain, Trial, ViolatedFile, Violation,
};
use quell_core::{Arg, Edit, FileText, Files, Language, MemoryFiles, Span, Symbol, Value};
use quell_lang_js::JavaScript;
use tempfile::TempDir;

pub fn files(texts: &[(&str, &str)]) -> MemoryFiles {
    texts.iter().copied().collect()
}

pub fn symbol(path: &str, name: &str) -> Symbol {
    Symbol::new(format!("./{path}"), name)
}

pub fn call(function: Symbol, args: impl IntoIterator<Item = Value>) -> Value {
    Value::Symbol(function).call(args.into_iter().map(Arg::positional).collect())
}

/// A project on disk, with the runners that `cargo xtask test` installs.
pub struct Project {
    folder: TempDir,
    paths: Vec<String>,
}

impl Files for Project {
    fn read(&self, path: &str) -> Option<String> {
        std::fs::read_to_string(self.folder.path().join(path)).ok()
    }

    fn paths(&self) -> &[String] {
        &self.paths
    }
}

impl Project {
    pub fn new(texts: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (path, text) in texts {
            let path = folder.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let default = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tools/node");
        let tools = std::env::var_os("QUELL_NODE_TOOLS").map_or(default, Into::into);
        let modules = tools
            .join("node_modules")
            .canonicalize()
            .expect("`cargo xtask test` installs the runners");
        std::os::unix::fs::symlink(modules, folder.path().join("node_modules")).unwrap();
        Self { folder, paths: files(texts).paths().to_vec() }
    }

    pub fn toolchain(&self) -> Box<dyn Toolchain> {
        let context = RunContext {
            root: self.folder.path().canonicalize().unwrap(),
            code_files: self.paths().into(),
            ..RunContext::default()
        };
        JavaScript.toolchain("", &context, self).unwrap()
    }

    /// The file with the first `old` in it replaced.
    pub fn violation(&self, path: &str, old: &str, new: &str) -> Violation {
        let text = self.read(path).unwrap();
        let start = text.find(old).unwrap();
        let edits = vec![Edit::new(Span::new(start, start + old.len()), new)];
        let file = ViolatedFile { original: FileText::new(path, text), edits, function: None };
        Violation { files: vec![file], acts_at_load: true }
    }
}

pub fn probe(
    runner: &mut dyn Runner,
    source: &str,
    test_file: &str,
    calls: &[Value],
    violation: Option<&Violation>,
) -> Vec<Observation> {
    let print = |call| Probe {
        code: JavaScript.print_probe(&Script::of(call)),
        fixtures: Vec::new(),
        seed: 1,
    };
    let probes: Vec<Probe> = calls.iter().map(print).collect();
    runner
        .probe(&ProbeBatch {
            source,
            test_file,
            probes: &probes,
            operands: &[],
            in_detail: true,
            violation,
        })
        .unwrap()
}

pub fn trial(
    file: &str,
    name: &str,
    candidate: Option<&FileText>,
    violation: Option<Violation>,
) -> Trial {
    Trial {
        tests: Arc::new([TestId { file: file.into(), name: name.into() }]),
        candidate_file: candidate.cloned(),
        violation,
        stop_at_failure: false,
        timeout: Duration::from_secs(5),
    }
}

pub fn raises(subject: &str, act: &Value, error: Symbol, message: &str) -> TestPlan {
    TestPlan {
        subject: subject.into(),
        behaviour: format!("says {message}"),
        notes: Vec::new(),
        script: Script::of(act),
        expectation: Expectation::Raises { error, message: Some(message.into()), field: None },
    }
}

/// A call with its steps, on one line.
pub fn shown(value: &Value) -> String {
    let script = Script::of(value);
    script.values().map(|part| JavaScript.print_value(part)).collect::<Vec<_>>().join("; ")
}
