//! The parts of this crate, as the rest of Quell sees them.

use quell_core::inspection::{Hazard, Inspection};
use quell_core::mutation::MutationSyntax;
use quell_core::plan::{PrintedTests, Script, TestPlan};
use quell_core::runner::{RunContext, RunError, Toolchain};
use quell_core::source::{Function, Module};
use quell_core::syntax::ParseError;
use quell_core::watch::{Mark, WatchKind};
use quell_core::{Edit, FileRole, Files, Language, LanguageId, Symbol, Value};

use crate::project::{self, Package};
use crate::runner::PhpUnit;
use crate::{Php, forbidden, inspect, lower, mutation, print, samples};

impl Language for Php {
    fn id(&self) -> LanguageId {
        LanguageId::Php
    }

    fn role(&self, path: &str) -> Option<FileRole> {
        project::role(path)
    }

    fn lower(&self, path: &str, text: &str, _: &dyn Files) -> Result<Module, ParseError> {
        lower::lower(path, text)
    }

    fn link(&self, modules: &mut [Module], _: &dyn Files) {
        lower::link(modules);
    }

    fn swallow(&self, text: &str, function: &Function, error: &str) -> Option<Vec<Edit>> {
        lower::swallow(text, function, error)
    }

    fn samples(&self, path: &str, text: &str, files: &dyn Files) -> Vec<Value> {
        samples::samples(path, text, files)
    }

    fn stock_values(&self) -> Vec<(&'static str, Value)> {
        samples::stock_values()
    }

    fn stand_in(&self, class: &Symbol) -> Option<Value> {
        samples::stub_of(class)
    }

    fn watch(&self, kind: WatchKind, mark: Mark) -> (String, String) {
        print::watch(kind, mark)
    }

    fn mutation_syntax(&self) -> &'static MutationSyntax {
        &mutation::SYNTAX
    }

    fn print_value(&self, value: &Value) -> String {
        print::print_value(value)
    }

    fn print_probe(&self, script: &Script) -> String {
        print::print_probe(script)
    }

    fn test_file_for(&self, source: &Module, files: &dyn Files) -> String {
        Package::of(&source.path, files).test_file_for(source)
    }

    fn scaffold_file_for(&self, source: &Module, folder: &str, _: &dyn Files) -> String {
        project::scaffold_file_for(source, folder)
    }

    fn print_tests(
        &self,
        path: &str,
        existing: Option<&str>,
        plans: &[TestPlan],
        files: &dyn Files,
    ) -> PrintedTests {
        print::print_tests(path, existing, plans, files)
    }

    fn line_comment(&self) -> &'static str {
        "//"
    }

    fn inspect(&self, path: &str, text: &str, files: &dyn Files) -> Inspection {
        inspect::inspect(path, text, files)
    }

    fn forbidden(&self) -> &'static [(&'static str, Hazard)] {
        forbidden::FORBIDDEN
    }

    fn package_of(&self, path: &str, files: &dyn Files) -> String {
        project::package_of(path, files)
    }

    fn toolchain(
        &self,
        package: &str,
        context: &RunContext,
        files: &dyn Files,
    ) -> Result<Box<dyn Toolchain>, RunError> {
        Ok(Box::new(PhpUnit::find(&Package::at(package, files), context)?))
    }
}
