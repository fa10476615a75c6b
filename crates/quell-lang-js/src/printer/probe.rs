//! A script as the worker runs it.
//!
//! The first line lists the modules that it needs, as JSON. The rest is an arrow function of `$`,
//! which holds those modules, and of the helpers `act` and `temp`.

use quell_core::Symbol;
use quell_core::plan::{Script, Step};

use super::expression::{Names, print, quoted};

#[derive(Default)]
struct Modules(Vec<String>);

impl Names for Modules {
    fn symbol(&mut self, symbol: &Symbol) -> String {
        if symbol.module.is_empty() {
            return symbol.name.clone();
        }
        let at = self.0.iter().position(|module| *module == symbol.module).unwrap_or_else(|| {
            self.0.push(symbol.module.clone());
            self.0.len() - 1
        });
        if crate::names::origin(symbol).is_default {
            format!("$[{at}].default")
        } else {
            format!("$[{at}][{}]", quoted(&symbol.name, '"'))
        }
    }

    fn local(&mut self, name: &str) -> String {
        format!("${name}")
    }

    fn temp_path(&mut self, quoted_name: &str) -> String {
        format!("temp({quoted_name})")
    }
}

pub fn print_probe(script: &Script) -> String {
    let mut modules = Modules::default();
    let mut body = String::new();
    for step in &script.steps {
        body += &match step {
            Step::Bind { name, value } => format!("const ${name}={};", print(value, &mut modules)),
            Step::Do(value) => format!("({});", print(value, &mut modules)),
        };
    }
    let act = print(&script.act, &mut modules);
    let needed = serde_json::Value::from(modules.0);
    let keyword = if script.is_async() { "async" } else { "" };
    // The result is boxed, so that an async probe does not await it unasked.
    format!("{needed}\n{keyword}($,act,temp)=>{{{body}act();return[{act}]}}")
}
