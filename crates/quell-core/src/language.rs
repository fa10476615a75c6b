//! What a language crate gives the rest of Quell.

use crate::inspection::{Hazard, Inspection};
use crate::mutation::MutationSyntax;
use crate::plan::{PrintedTests, Script, TestPlan};
use crate::runner::{RunContext, RunError, Toolchain};
use crate::source::{Function, Module};
use crate::syntax::ParseError;
use crate::test_model::TestReader;
use crate::watch::{Mark, WatchKind};
use crate::{Edit, Files, LanguageId, Symbol, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    /// The project's own code, whose constraints count.
    Source,
    /// Tests and their helpers.
    Test,
    /// Read only for the calls that it shows: docs, examples, scripts, build settings.
    Example,
}

pub trait Language: TestReader + Send {
    fn id(&self) -> LanguageId;

    /// What a file is to this language, going by its path. Markdown is an example to all of them.
    fn role(&self, path: &str) -> Option<FileRole>;

    fn lower(&self, path: &str, text: &str, files: &dyn Files) -> Result<Module, ParseError>;

    /// Settles what needs several files, such as inherited fields and imported constants.
    fn link(&self, _modules: &mut [Module], _files: &dyn Files) {}

    /// The calls in a file of any role, doc comments included, that stand alone once variables and
    /// simple fixtures are replaced by their values. Outermost calls only.
    fn samples(&self, path: &str, text: &str, files: &dyn Files) -> Vec<Value>;

    /// Ready-made values of common library types, by the type's own name: dates, decimals, streams.
    fn stock_values(&self) -> Vec<(&'static str, Value)>;

    /// An object that does nothing, for a parameter whose type is an interface that cannot be built.
    fn stand_in(&self, _class: &Symbol) -> Option<Value> {
        None
    }

    /// The text that goes before and after a watched span.
    fn watch(&self, kind: WatchKind, mark: Mark) -> (String, String);

    /// Edits that make `function` return null in place of raising an error whose class, or an ancestor
    /// of it, has the name `error`. They break a documented promise that no visible guard keeps.
    fn swallow(&self, text: &str, function: &Function, error: &str) -> Option<Vec<Edit>>;

    fn mutation_syntax(&self) -> &'static MutationSyntax;

    /// An expression as a reader would see it in a test.
    fn print_value(&self, value: &Value) -> String;

    /// A script as this language's worker runs it. Called for every probe, so it is quick.
    fn print_probe(&self, script: &Script) -> String;

    /// Where tests of `source` belong: the file that has them, or a new one by the project's habits.
    fn test_file_for(&self, source: &Module, files: &dyn Files) -> String;

    /// The file for the scaffolds of `source` inside `folder`. No other source gets the same one.
    fn scaffold_file_for(&self, source: &Module, folder: &str, files: &dyn Files) -> String;

    /// Adds tests, under names not yet in use, to the `existing` text of the file at `path` or to a
    /// new file. It only inserts, and follows the file's newlines, indentation and style.
    fn print_tests(
        &self,
        path: &str,
        existing: Option<&str>,
        plans: &[TestPlan],
        files: &dyn Files,
    ) -> PrintedTests;

    /// What starts a comment that runs to the end of the line.
    fn line_comment(&self) -> &'static str;

    fn inspect(&self, path: &str, text: &str, files: &dyn Files) -> Inspection;

    /// Names that no written test may use. Each also forbids the names below it: `subprocess.run`.
    fn forbidden(&self) -> &'static [(&'static str, Hazard)];

    /// The folder of the package whose runner tests `path`; empty for the project's root.
    fn package_of(&self, path: &str, files: &dyn Files) -> String;

    fn toolchain(
        &self,
        package: &str,
        context: &RunContext,
        files: &dyn Files,
    ) -> Result<Box<dyn Toolchain>, RunError>;
}
