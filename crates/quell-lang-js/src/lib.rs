//! JavaScript and TypeScript support for Quell.

mod inspect;
mod literal;
mod lower;
mod mutation;
mod names;
mod package;
mod paths;
mod printer;
mod runner;
mod samples;
mod stock;
mod suite;
mod syntax;
mod test_command;
mod test_reader;
mod watch;

use quell_core::inspection::{Hazard, Inspection};
use quell_core::mutation::MutationSyntax;
use quell_core::plan::{PrintedTests, Script, TestPlan};
use quell_core::runner::{RunContext, RunError, Toolchain};
use quell_core::source::{Function, Module};
use quell_core::syntax::ParseError;
use quell_core::watch::{Mark, WatchKind};
use quell_core::{Edit, FileRole, Files, Language, LanguageId, Value};

/// The JavaScript and TypeScript language.
#[derive(Clone, Copy, Debug, Default)]
pub struct JavaScript;

impl Language for JavaScript {
    fn id(&self) -> LanguageId {
        LanguageId::JavaScript
    }

    fn role(&self, path: &str) -> Option<FileRole> {
        paths::role(path)
    }

    fn lower(&self, path: &str, text: &str, files: &dyn Files) -> Result<Module, ParseError> {
        lower::lower(path, text, files)
    }

    fn link(&self, modules: &mut [Module], _files: &dyn Files) {
        lower::link(modules);
    }

    fn samples(&self, path: &str, text: &str, files: &dyn Files) -> Vec<Value> {
        samples::samples(path, text, files)
    }

    fn stock_values(&self) -> Vec<(&'static str, Value)> {
        stock::values()
    }

    fn watch(&self, kind: WatchKind, mark: Mark) -> (String, String) {
        watch::watch(kind, mark)
    }

    fn swallow(&self, text: &str, function: &Function, error: &str) -> Option<Vec<Edit>> {
        watch::swallow(text, function, error)
    }

    fn mutation_syntax(&self) -> &'static MutationSyntax {
        &mutation::SYNTAX
    }

    fn print_value(&self, value: &Value) -> String {
        printer::print_value(value)
    }

    fn print_probe(&self, script: &Script) -> String {
        printer::print_probe(script)
    }

    fn test_file_for(&self, source: &Module, files: &dyn Files) -> String {
        printer::test_file_for(&source.path, files)
    }

    fn scaffold_file_for(&self, source: &Module, folder: &str, files: &dyn Files) -> String {
        printer::scaffold_file_for(&source.path, folder, files)
    }

    fn print_tests(
        &self,
        path: &str,
        existing: Option<&str>,
        plans: &[TestPlan],
        files: &dyn Files,
    ) -> PrintedTests {
        printer::print_tests(path, existing, plans, files)
    }

    fn line_comment(&self) -> &'static str {
        "//"
    }

    fn inspect(&self, path: &str, text: &str, files: &dyn Files) -> Inspection {
        inspect::inspect(path, text, files)
    }

    fn forbidden(&self) -> &'static [(&'static str, Hazard)] {
        inspect::FORBIDDEN
    }

    fn package_of(&self, path: &str, files: &dyn Files) -> String {
        package::Package::testing(path, files).folder
    }

    fn toolchain(
        &self,
        package: &str,
        context: &RunContext,
        files: &dyn Files,
    ) -> Result<Box<dyn Toolchain>, RunError> {
        runner::toolchain(package, context, files)
    }
}
