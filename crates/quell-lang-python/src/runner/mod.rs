//! Running Python code and pytest, through the scripts in `worker/`.

mod cold;
mod interpreter;
mod pytest;
mod scripts;

use quell_core::Files;
use quell_core::paths::{ancestors, join, split};
use quell_core::plan::{Script, Step};
use quell_core::runner::{RunContext, RunError, Toolchain};
use quell_core::watch::{Mark, WatchKind};

use self::pytest::Pytest;
use crate::modules::project_folder;
use crate::printer::{probe_expression, probe_local};

/// Calls of the builtins that the worker's `marks.py` defines.
pub fn watch(kind: WatchKind, mark: Mark) -> (String, String) {
    let around = |function: &str| (format!("_quell_{function}({mark}, ("), "))".to_owned());
    match kind {
        WatchKind::Statement => (format!("_quell_hit({mark}); "), String::new()),
        WatchKind::Attempt => (format!("with _quell_attempt({mark}): "), String::new()),
        WatchKind::Expression => around("value"),
        WatchKind::Error => around("error"),
        WatchKind::Branch => around("branch"),
        WatchKind::Left => around("left"),
        WatchKind::Right => around("right"),
    }
}

/// A statement a line, and the act's expression last.
pub fn print_probe(script: &Script) -> String {
    let mut code = String::new();
    for step in &script.steps {
        let (Step::Bind { value, .. } | Step::Do(value)) = step;
        if let Step::Bind { name, .. } = step {
            code += &probe_local(name);
            code += " = ";
        }
        code += &probe_expression(value);
        code.push('\n');
    }
    code + &probe_expression(&script.act)
}

/// The nearest folder that is a project or has pytest settings of its own.
pub fn package_of(path: &str, files: &dyn Files) -> String {
    let folder = split(path).0;
    let project = project_folder(folder, files);
    let has_settings = |folder: &str| {
        ["pytest.ini", ".pytest.ini", "pytest.toml"]
            .iter()
            .any(|name| files.contains(&join(folder, name)))
            && !files.contains(&join(folder, "__init__.py"))
    };
    let is_package = |folder: &&str| *folder == project || has_settings(folder);
    ancestors(folder).find(is_package).unwrap_or(project).to_owned()
}

pub fn toolchain(
    package: &str,
    context: &RunContext,
    files: &dyn Files,
) -> Result<Box<dyn Toolchain>, RunError> {
    Ok(Box::new(Pytest::find(package, context, files)?))
}
