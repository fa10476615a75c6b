//! Expressions for the worker, which supplies `_m`, `_tmp`, `_fx` and `_enter`.

use quell_core::{Symbol, Value};

use super::expression::Spelling;

pub fn probe_expression(value: &Value) -> String {
    Probe.expression(value)
}

/// The variable that stands for a script's `name`, clear of keywords and builtins.
pub fn probe_local(name: &str) -> String {
    format!("v_{name}")
}

struct Probe;

impl Spelling for Probe {
    fn symbol(&mut self, Symbol { module, name }: &Symbol) -> String {
        if module.is_empty() {
            name.clone()
        } else {
            format!("_m({}).{name}", self.quoting().string(module))
        }
    }

    fn local(&mut self, name: &str) -> String {
        probe_local(name)
    }

    fn fixture(&mut self, name: &str) -> String {
        format!("_fx({})", self.quoting().string(name))
    }

    fn temp_path(&mut self, name: &str) -> String {
        format!("_tmp({})", self.quoting().string(name))
    }

    fn temp_path_object(&mut self, name: &str) -> String {
        format!("{}({})", self.symbol(&Symbol::new("pathlib", "Path")), self.temp_path(name))
    }

    fn entering(&mut self, manager: &Value) -> String {
        format!("_enter({})", self.expression(manager))
    }
}
