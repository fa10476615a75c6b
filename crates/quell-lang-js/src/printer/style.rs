//! How a project writes its tests.

use quell_core::Files;
use quell_core::syntax::{NodeExt, walk};
use tree_sitter::Node;

use crate::names::{Imported, Outline, Resolver, Target};
use crate::package::Package;
use crate::suite::{self, Kind};
use crate::test_command::Framework;
use crate::{paths, syntax};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assertions {
    /// The `expect` of jest and vitest.
    Expect,
    Chai,
    Node,
}

#[derive(Clone, Debug)]
pub struct Style {
    pub assertions: Assertions,
    /// Where `test`, `describe` and `expect` come from, unless they are global.
    pub runner_module: Option<&'static str>,
    /// `test` or `it`. With `it`, tests are grouped by their subject.
    pub test_word: &'static str,
    pub is_esm: bool,
    pub is_typescript: bool,
    pub extensions: Extensions,
    pub layout: Layout,
}

/// How an import spells the end of a file's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extensions {
    Omitted,
    /// `.js`, for a `.ts` file too.
    Compiled,
    AsOnDisk,
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub quote: char,
    pub semicolon: &'static str,
    pub indent: String,
    pub newline: &'static str,
}

/// A file to learn from.
struct Model {
    path: String,
    text: String,
    tree: tree_sitter::Tree,
    outline: Outline,
}

impl Model {
    fn new(path: &str, text: String) -> Option<Self> {
        let tree = syntax::parse(path, &text).ok()?;
        let outline = Outline::of(tree.root_node(), &text);
        Some(Self { path: path.to_owned(), text, tree, outline })
    }

    fn imports(&self, specifier: &str) -> bool {
        self.outline.imports.values().any(|import| import.specifier == specifier)
    }

    fn test_word(&self) -> Option<&'static str> {
        let blocks = suite::blocks(self.tree.root_node(), &self.text);
        let test = blocks.iter().find(|block| block.kind == Kind::Test)?;
        Some(if test.word.ends_with("test") { "test" } else { "it" })
    }

    fn extensions(&self, resolver: &Resolver) -> Option<Extensions> {
        self.outline.imports.values().find_map(|import| {
            let specifier = Some(&import.specifier).filter(|it| it.starts_with('.'))?;
            let Target::File(file) = resolver.target(&self.path, specifier)? else { return None };
            match paths::extension(specifier) {
                "ts" | "tsx" | "mts" | "cts" => Some(Extensions::AsOnDisk),
                "js" | "jsx" | "mjs" | "cjs" => Some(Extensions::Compiled),
                _ => (paths::role(&file).is_some()).then_some(Extensions::Omitted),
            }
        })
    }
}

impl Style {
    /// Learns from the file itself, then from the nearest test, then from the `source` under test.
    pub fn learn(
        path: &str,
        existing: Option<&str>,
        source: Option<&str>,
        resolver: &Resolver,
    ) -> Self {
        let files = resolver.files;
        let package = Package::testing(source.unwrap_or(path), files);
        let framework = package.test_command(files).map_or(Framework::NodeTest, |it| it.framework);
        let read = |path: &str| Model::new(path, files.read(path)?);
        let own = existing.and_then(|text| Model::new(path, text.to_owned()));
        let own = own.filter(|model| model.tree.root_node().named_child_count() > 0);
        let is_own = own.is_some();
        let test = own.or_else(|| {
            nearest_tests(path, &package, files)
                .filter_map(read)
                .find(|it| it.test_word().is_some())
        });
        let source = source.and_then(read);
        let models = || test.iter().chain(&source);

        let is_typescript = paths::is_typescript(path);
        let is_native_esm = Package::around(path, files).is_module();
        let is_esm = match (paths::extension(path), &test) {
            ("mjs" | "mts", _) => true,
            ("cjs", _) => false,
            (_, Some(test)) if is_own && !test.outline.imports.is_empty() => test.outline.is_esm,
            _ => {
                is_typescript
                    || is_native_esm
                    || framework == Framework::Vitest
                    || models().any(|it| it.outline.is_esm)
            }
        };
        let uses = |specifier| test.as_ref().map(|test| test.imports(specifier));
        let runner_module = match framework {
            Framework::NodeTest => Some("node:test"),
            Framework::Vitest => uses("vitest").is_none_or(|it| it || !is_own).then_some("vitest"),
            Framework::Jest => {
                let lacks_types =
                    is_typescript && package.provider_of("@types/jest", files).is_none();
                let is_reachable = || package.provider_of("@jest/globals", files).is_some();
                uses("@jest/globals")
                    .unwrap_or(lacks_types && is_reachable())
                    .then_some("@jest/globals")
            }
            Framework::Mocha => uses("mocha").unwrap_or(false).then_some("mocha"),
        };
        let uses_chai = test.as_ref().is_some_and(|test| {
            let expect = test.outline.imports.get("expect");
            expect.is_some_and(|it| it.specifier == "chai" && it.name != Imported::Default)
        });
        let needs_extensions =
            is_native_esm || !is_typescript && is_esm && framework != Framework::Jest;
        let layout = Layout::of(models().next());
        Self {
            assertions: match framework {
                Framework::Jest | Framework::Vitest => Assertions::Expect,
                _ if uses_chai => Assertions::Chai,
                _ => Assertions::Node,
            },
            test_word: test
                .as_ref()
                .and_then(Model::test_word)
                .unwrap_or(if framework == Framework::Mocha { "it" } else { "test" }),
            extensions: models().find_map(|model| model.extensions(resolver)).unwrap_or(
                if needs_extensions { Extensions::Compiled } else { Extensions::Omitted },
            ),
            runner_module,
            is_esm,
            is_typescript,
            layout,
        }
    }
}

/// A few of the package's tests, those that share most of the path first.
fn nearest_tests<'a>(
    path: &str,
    package: &'a Package,
    files: &'a dyn Files,
) -> impl Iterator<Item = &'a str> {
    let shared =
        |other: &str| other.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count();
    let mut tests: Vec<&str> = package.test_files(files).into_iter().map(String::as_str).collect();
    tests.sort_by_cached_key(|test| {
        (
            paths::extension(test) != paths::extension(path),
            !paths::is_named_as_test(test),
            std::cmp::Reverse(shared(test)),
        )
    });
    tests.into_iter().take(5)
}

impl Layout {
    fn of(model: Option<&Model>) -> Self {
        let text = model.map_or("", |model| &model.text);
        let (mut double_quotes, mut bare_endings) = (0_i32, 0_i32);
        let vote = |is_for: bool| if is_for { 1 } else { -1 };
        let count = |node: Node| {
            match node.kind() {
                "string" if node.is_named() => {
                    double_quotes += vote(node.text(text).starts_with('"'))
                }
                "expression_statement"
                | "lexical_declaration"
                | "variable_declaration"
                | "import_statement"
                | "return_statement"
                | "throw_statement" => bare_endings += vote(!syntax::has_token(node, ";")),
                _ => {}
            }
            true
        };
        if let Some(model) = model {
            walk(model.tree.root_node(), count);
        }
        let mut after_brace = text.lines().zip(text.lines().skip(1));
        let indent = after_brace.find_map(|(opening, line)| {
            let is_outermost = opening.ends_with('{') && !opening.starts_with([' ', '\t']);
            Some(&line[..line.len() - line.trim_start().len()])
                .filter(|it| is_outermost && !it.is_empty())
        });
        Self {
            quote: if double_quotes > 0 { '"' } else { '\'' },
            semicolon: if bare_endings > 0 { "" } else { ";" },
            indent: indent.unwrap_or("  ").to_owned(),
            newline: quell_core::newline_of(text),
        }
    }
}
