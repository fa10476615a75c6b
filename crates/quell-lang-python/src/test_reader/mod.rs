//! pytest and unittest files, lowered to the test model.

mod assertions;
mod config;
mod dialect;
mod lower;

use quell_core::syntax::{ParseError, parse};
use quell_core::test_model::{Dialect, Setting, Syntax, TestReader, file_name_of};

impl TestReader for crate::Python {
    fn file_endings(&self) -> &'static [&'static str] {
        &["py"]
    }

    fn holds_test_code(&self, path: &str) -> bool {
        let in_test_folder =
            path.split('/').any(|folder| matches!(folder, "test" | "tests" | "e2e"));
        self.is_written_in(path)
            && (in_test_folder
                || file_name_of(path) == "conftest.py"
                || self.collects_by_default(None, path))
    }

    fn lower_test_code(&self, _path: &str, text: &str) -> Result<Syntax, ParseError> {
        let tree = parse(&tree_sitter_python::LANGUAGE.into(), text)?;
        Ok(Syntax::new(lower::program(tree.root_node(), text), &tree, text))
    }

    fn opens_test<'t>(&self, decorators: &str, line: &'t str) -> Option<&'t str> {
        let name = line
            .strip_prefix("def ")
            .or_else(|| line.strip_prefix("async def "))?
            .split('(')
            .next()?;
        (name.starts_with("test") && !decorators.contains("fixture")).then_some(name)
    }

    fn dialect(&self) -> &'static dyn Dialect {
        &dialect::PythonTests
    }

    fn runner_config_names(&self) -> &'static [&'static str] {
        &[
            "pytest.ini",
            ".pytest.ini",
            "pytest.toml",
            "pyproject.toml",
            "tox.ini",
            "setup.cfg",
            ".coveragerc",
        ]
    }

    fn read_runner_config(&self, path: &str, text: &str) -> Vec<Setting> {
        config::read(path, text)
    }

    fn read_runner_command(&self, words: &[String], folder: &str) -> Option<Vec<Setting>> {
        config::read_command(words, folder)
    }

    fn collects_by_default(&self, runner: Option<&str>, path: &str) -> bool {
        let name = file_name_of(path);
        // unittest and Django also collect `tests.py`.
        let is_named = name.starts_with("test_")
            || name.ends_with("_test.py")
            || (runner.is_none() && name == "tests.py");
        let is_passed_over = |folder: &str| {
            folder.starts_with('.') || matches!(folder, "build" | "dist" | "node_modules" | "venv")
        };
        is_named && name.ends_with(".py") && !path.split('/').any(is_passed_over)
    }
}
