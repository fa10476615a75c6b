//! jest, vitest, mocha, node:test, Playwright and Cypress files, lowered to the test model.

mod assertions;
mod config;
mod declarations;
mod dialect;
mod lower;
mod matchers;
mod modules;

use quell_core::syntax::{ParseError, parse};
use quell_core::test_model::{Dialect, Setting, Syntax, TestReader, file_name_of};

const ENDINGS: [&str; 8] = ["js", "ts", "mjs", "cjs", "jsx", "tsx", "mts", "cts"];

impl TestReader for crate::JavaScript {
    fn file_endings(&self) -> &'static [&'static str] {
        &ENDINGS
    }

    fn holds_test_code(&self, path: &str) -> bool {
        let is_test_folder = |folder: &str| {
            matches!(folder, "test" | "tests" | "__tests__" | "__mocks__" | "e2e" | "cypress")
        };
        self.is_written_in(path)
            && !path.split('/').any(|folder| folder == "node_modules")
            && (has_infix(path, &["test", "spec", "cy"]) || path.split('/').any(is_test_folder))
    }

    fn lower_test_code(&self, path: &str, text: &str) -> Result<Syntax, ParseError> {
        let grammar = match path.rsplit('.').next() {
            Some("ts" | "mts" | "cts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Some("tsx") => tree_sitter_typescript::LANGUAGE_TSX,
            _ => tree_sitter_javascript::LANGUAGE,
        };
        let tree = parse(&grammar.into(), text)?;
        Ok(Syntax::new(lower::program(tree.root_node(), text), &tree, text))
    }

    fn opens_test<'t>(&self, _decorators: &str, line: &'t str) -> Option<&'t str> {
        let rest =
            ["it(", "test(", "t.test("].iter().find_map(|opener| line.strip_prefix(opener))?;
        let quote = rest.chars().next().filter(|quote| matches!(quote, '"' | '\'' | '`'))?;
        rest[1..].split(quote).next()
    }

    fn dialect(&self) -> &'static dyn Dialect {
        &dialect::JavaScriptTests
    }

    fn runner_config_names(&self) -> &'static [&'static str] {
        config::NAMES
    }

    fn read_runner_config(&self, path: &str, text: &str) -> Vec<Setting> {
        config::read(path, text)
    }

    fn read_runner_command(&self, words: &[String], folder: &str) -> Option<Vec<Setting>> {
        config::read_command(words, folder)
    }

    fn collects_by_default(&self, runner: Option<&str>, path: &str) -> bool {
        let is_named = has_infix(path, &["test", "spec"]);
        let is_under = |folder: &str| path.split('/').any(|part| part == folder);
        let stem = file_name_of(path).split('.').next().unwrap_or_default();
        self.is_written_in(path)
            && match runner {
                Some("jest") => {
                    is_named || is_under("__tests__") || matches!(stem, "test" | "spec")
                }
                Some("vitest" | "playwright") => is_named,
                Some("cypress") => {
                    has_infix(path, &["cy"]) || (is_under("cypress") && is_under("integration"))
                }
                // Its files are so often named on a command line elsewhere that the name must count too.
                Some("mocha") => is_named || path.rsplit('/').nth(1) == Some("test"),
                Some("node") => {
                    is_under("test")
                        || has_infix(path, &["test"])
                        || stem.starts_with("test-")
                        || stem.ends_with("-test")
                        || stem.ends_with("_test")
                }
                _ => {
                    is_named
                        || has_infix(path, &["cy"])
                        || is_under("__tests__")
                        || is_under("test")
                }
            }
    }
}

/// Whether the file is named like `pay.test.js`.
fn has_infix(path: &str, infixes: &[&str]) -> bool {
    let mut pieces = file_name_of(path).rsplit('.').skip(1);
    pieces.next().is_some_and(|infix| infixes.contains(&infix)) && pieces.next().is_some()
}
