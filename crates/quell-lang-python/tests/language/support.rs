use std::path::Path;
use std::process::Command;

use quell_core::plan::{Expectation, Script, Step, TestPlan};
use quell_core::source::Module;
use quell_core::{Arg, Files, Language, MemoryFiles, Symbol, Value};
use quell_lang_python::Python;

pub fn project(files: &[(&str, &str)]) -> MemoryFiles {
    files.iter().copied().collect()
}

/// Lowers the first of `files`.
pub fn lower(files: &[(&str, &str)]) -> Module {
    Python.lower(files[0].0, files[0].1, &project(files)).unwrap()
}

/// A value on one line, after the statements that prepare it.
pub fn show(value: &Value) -> String {
    if !value.any(&|part| matches!(part, Value::Prepared { .. })) {
        return Python.print_value(value);
    }
    let script = Script::of(value);
    let steps = script.steps.iter().map(|step| match step {
        Step::Bind { name, value } => format!("{name} = {}; ", Python.print_value(value)),
        Step::Do(value) => format!("{}; ", Python.print_value(value)),
    });
    steps.collect::<String>() + &Python.print_value(&script.act)
}

pub fn call(module: &str, name: &str, args: impl IntoIterator<Item = Value>) -> Value {
    Value::Symbol(Symbol::new(module, name)).call(args.into_iter().map(Arg::positional).collect())
}

pub fn plan(behaviour: &str, act: &Value, expectation: Expectation) -> TestPlan {
    let (subject, behaviour) = ("charge".to_owned(), behaviour.to_owned());
    TestPlan { subject, behaviour, notes: Vec::new(), script: Script::of(act), expectation }
}

pub fn raises(error: &str, message: &str) -> Expectation {
    Expectation::Raises {
        error: Symbol::builtin(error),
        message: Some(message.to_owned()),
        field: None,
    }
}

/// Runs the real interpreter in a folder that holds `files`, and gives its output.
pub fn run_python(files: &MemoryFiles, args: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    for path in files.paths() {
        let file = folder.path().join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, files.read(path).unwrap()).unwrap();
    }
    let python = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tools/python/bin/python");
    let output = Command::new(python)
        .args(args)
        .env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        .current_dir(folder.path())
        .output()
        .expect("`cargo xtask test` installs the interpreter");
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}
