//! PHPUnit and Pest files, lowered to the test model.

mod assertions;
mod classes;
mod config;
mod dialect;
mod lower;
mod matchers;

use quell_core::syntax::{ParseError, parse};
use quell_core::test_model::{Dialect, Lowering, Setting, Syntax, TestReader};

impl TestReader for crate::Php {
    fn file_endings(&self) -> &'static [&'static str] {
        &["php"]
    }

    fn holds_test_code(&self, path: &str) -> bool {
        let is_under = |names: &[&str]| path.split('/').any(|folder| names.contains(&folder));
        self.is_written_in(path)
            && !is_under(&["vendor"])
            && (path.ends_with("Test.php") || is_under(&["tests", "test", "Tests"]))
    }

    fn lower_test_code(&self, _path: &str, text: &str) -> Result<Syntax, ParseError> {
        let tree = parse(&tree_sitter_php::LANGUAGE_PHP.into(), text)?;
        let mut lower = lower::Lower::new(text);
        let program = lower.lower(tree.root_node());
        Ok(Syntax { namespace: lower.namespace, ..Syntax::new(program, &tree, text) })
    }

    fn opens_test<'t>(&self, decorators: &str, line: &'t str) -> Option<&'t str> {
        if let Some(title) = ["it('", "test('"].iter().find_map(|opener| line.strip_prefix(opener))
        {
            return title.split('\'').next();
        }
        let name = line.strip_prefix("public function ")?.split('(').next()?;
        (name.starts_with("test") || decorators.contains("#[Test]") || decorators.contains("@test"))
            .then_some(name)
    }

    fn dialect(&self) -> &'static dyn Dialect {
        &dialect::PhpTests
    }

    fn runner_config_names(&self) -> &'static [&'static str] {
        &["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"]
    }

    fn read_runner_config(&self, path: &str, text: &str) -> Vec<Setting> {
        config::read(path, text)
    }

    fn read_runner_command(&self, words: &[String], folder: &str) -> Option<Vec<Setting>> {
        config::read_command(words, folder)
    }

    fn collects_by_default(&self, _runner: Option<&str>, path: &str) -> bool {
        path.ends_with("Test.php")
    }
}
