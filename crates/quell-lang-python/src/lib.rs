//! Python support for Quell.

mod docs;
mod forbidden;
mod inspect;
mod lower;
mod modules;
mod mutation;
mod placement;
mod printer;
mod project;
mod runner;
mod samples;
mod stock;
mod swallow;
mod syntax;
mod test_reader;
mod vocabulary;

use quell_core::inspection::{Hazard, Inspection};
use quell_core::mutation::MutationSyntax;
use quell_core::plan::{PrintedTests, Script, TestPlan};
use quell_core::runner::{RunContext, RunError, Toolchain};
use quell_core::source::{Function, Module};
use quell_core::syntax::ParseError;
use quell_core::watch::{Mark, WatchKind};
use quell_core::{Edit, FileRole, Files, Language, LanguageId, Symbol, Value};

use project::Project;

/// The Python language.
#[derive(Clone, Copy, Debug, Default)]
pub struct Python;

impl Language for Python {
    fn id(&self) -> LanguageId {
        LanguageId::Python
    }

    fn role(&self, path: &str) -> Option<FileRole> {
        modules::role(path)
    }

    fn lower(&self, path: &str, text: &str, files: &dyn Files) -> Result<Module, ParseError> {
        let project = Project::new(files);
        let source = project.parse(path, text)?;
        Ok(lower::lower(&project, &source))
    }

    fn samples(&self, path: &str, text: &str, files: &dyn Files) -> Vec<Value> {
        samples::samples(&Project::new(files), path, text)
    }

    fn stock_values(&self) -> Vec<(&'static str, Value)> {
        stock::stock_values()
    }

    fn stand_in(&self, _class: &Symbol) -> Option<Value> {
        Some(Value::New { class: Symbol::new("unittest.mock", "Mock"), args: Vec::new() })
    }

    fn watch(&self, kind: WatchKind, mark: Mark) -> (String, String) {
        runner::watch(kind, mark)
    }

    fn swallow(&self, text: &str, function: &Function, error: &str) -> Option<Vec<Edit>> {
        swallow::swallow(text, function, error)
    }

    fn mutation_syntax(&self) -> &'static MutationSyntax {
        &mutation::SYNTAX
    }

    fn print_value(&self, value: &Value) -> String {
        printer::print_value(value)
    }

    fn print_probe(&self, script: &Script) -> String {
        runner::print_probe(script)
    }

    fn test_file_for(&self, source: &Module, files: &dyn Files) -> String {
        placement::test_file_for(&source.path, files)
    }

    fn scaffold_file_for(&self, source: &Module, folder: &str, files: &dyn Files) -> String {
        placement::scaffold_file_for(&source.path, folder, files)
    }

    fn print_tests(
        &self,
        path: &str,
        existing: Option<&str>,
        plans: &[TestPlan],
        files: &dyn Files,
    ) -> PrintedTests {
        printer::print_tests(&Project::new(files), path, existing.unwrap_or_default(), plans)
    }

    fn line_comment(&self) -> &'static str {
        "#"
    }

    fn inspect(&self, path: &str, text: &str, files: &dyn Files) -> Inspection {
        inspect::inspect(&Project::new(files), path, text)
    }

    fn forbidden(&self) -> &'static [(&'static str, Hazard)] {
        &forbidden::FORBIDDEN
    }

    fn package_of(&self, path: &str, files: &dyn Files) -> String {
        runner::package_of(path, files)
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
