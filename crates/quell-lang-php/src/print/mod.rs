//! Values, probes and tests as PHP text.

mod expression;
mod file;
mod habits;
mod imports;
mod method;
mod scalar;

use quell_core::Value;
use quell_core::plan::Script;
use quell_core::watch::{Mark, WatchKind};

pub(crate) use file::print_tests;

use expression::{Printer, Target};

pub(crate) fn print_value(value: &Value) -> String {
    Printer::new(Target::Reader).value(value)
}

/// The body of a function that returns the act's result.
pub(crate) fn print_probe(script: &Script) -> String {
    let mut printer = Printer::new(Target::Probe);
    let mut code: String = script.steps.iter().map(|step| printer.step(step) + ";").collect();
    code += "\\Quell\\act();";
    code += if expression::is_statement(&script.act) { "" } else { "return " };
    code + &printer.value(&script.act) + ";"
}

/// The functions are those of the worker's `functions.php`. Each takes its value by value, and no span
/// inside `isset`, `empty` or a constant expression is ever watched.
pub(crate) fn watch(kind: WatchKind, mark: Mark) -> (String, String) {
    let around = |function: &str| (format!(" \\Quell\\{function}({mark}, "), ")".to_owned());
    match kind {
        WatchKind::Statement => (format!(" \\Quell\\mark({mark}); "), String::new()),
        WatchKind::Attempt => (
            " try { ".to_owned(),
            format!(
                " }} catch (\\Throwable $__quell) {{ throw \\Quell\\error({mark}, $__quell); }}"
            ),
        ),
        WatchKind::Expression => (format!("(\\Quell\\mark({mark}) ?? ("), "))".to_owned()),
        WatchKind::Error => around("error"),
        WatchKind::Branch => around("branch"),
        WatchKind::Left => around("left"),
        WatchKind::Right => around("right"),
    }
}
