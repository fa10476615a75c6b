//! Where a test file goes, and what a new one declares.

use std::collections::BTreeMap;
use std::sync::Arc;

use heck::ToUpperCamelCase;
use quell_core::paths::{below, join, split};
use quell_core::source::Module;
use quell_core::{FileRole, Symbol};

use super::{Config, Mapping, Package, TEST_FOLDERS, namespace_in, role};
use crate::syntax::{File, child, full_name, parse};

/// How many of the project's test files are read to learn its habits.
const FILES_TO_LEARN_FROM: usize = 12;

pub(crate) fn scaffold_file_for(source: &Module, folder: &str) -> String {
    let name = identifier(stem(&source.path));
    join(&join(folder, split(&source.path).0), &format!("{name}Test.php"))
}

/// A file's name without its extension.
pub(crate) fn stem(path: &str) -> &str {
    split(path).1.trim_end_matches(".php")
}

fn identifier(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_alphanumeric(), "_");
    if name.starts_with(char::is_numeric) { format!("_{name}") } else { name }
}

/// The files that a run of a package's whole suite loads.
struct TestFiles(Vec<String>);

fn is_run(path: &str, config: &Config) -> bool {
    config.runs(path) && (!config.folders.is_empty() || role(path) == Some(FileRole::Test))
}

impl<'a> Package<'a> {
    /// The files that a run of the whole suite loads.
    pub fn files_run_by(&self, config: &Config) -> impl Iterator<Item = &'a String> {
        self.php_files().filter(move |path| is_run(path, config))
    }

    fn test_files(&self) -> Arc<TestFiles> {
        let list = || TestFiles(self.files_run_by(&self.config).cloned().collect());
        self.files.remember(&self.folder, list)
    }

    pub fn test_file_for(&self, source: &Module) -> String {
        let subject = match stem(&source.path) {
            class if class.starts_with(char::is_uppercase) => identifier(class),
            other => identifier(&other.to_upper_camel_case()),
        };
        let (root, suffix) = self.test_root();
        let folder = join(&root, self.inner_folder(&source.path));
        let named = |ending: &str| join(&folder, &format!("{subject}{ending}{suffix}"));
        let (own, spare) = (named(""), named("Guards"));
        let takes_tests = |path: &String| {
            let text = self.files.read(path).unwrap_or_default();
            let is_about_source = *path == own
                || source.classes.iter().any(|class| {
                    text.contains(&format!("{};", full_name(&class.symbol)))
                        || namespace_in(&text) == class.symbol.module
                });
            is_about_source && has_test_class(path, &text)
        };
        let namesakes = (self.files.named(split(&own).1).into_iter())
            .filter(|path| below(path, &self.folder).is_some() && is_run(path, &self.config));
        match std::iter::once(&own).chain(namesakes).find(|path| takes_tests(path)) {
            Some(existing) => existing.clone(),
            None if self.files.contains(&own) => spare,
            None => own.clone(),
        }
    }

    /// The folder for unit tests, and the ending of their file names.
    fn test_root(&self) -> (String, String) {
        let mut listed = self.config.folders.iter().filter(|(folder, _)| !folder.contains('*'));
        let unit = listed.clone().find(|(folder, _)| split(folder).1.eq_ignore_ascii_case("unit"));
        let (folder, suffix) = unit.or(listed.next()).cloned().unwrap_or_else(|| {
            let mut usual = TEST_FOLDERS.iter().map(|name| join(&self.folder, name));
            let used =
                usual.find(|it| self.files.under(it).iter().any(|path| path.ends_with(".php")));
            (used.unwrap_or_else(|| join(&self.folder, "tests")), String::new())
        });
        let suffix = if suffix.len() > ".php".len() { suffix } else { "Test.php".to_owned() };
        let mapped = self.mappings("autoload-dev").into_iter().map(|mapping| mapping.folder);
        let is_for_tests = |mapped: &String| {
            below(mapped, &folder).is_some_and(|rest| !rest.to_lowercase().contains("fixture"))
        };
        let inner = mapped.filter(is_for_tests).min_by_key(String::len);
        (inner.filter(|_| self.mapped_namespace(&folder).is_none()).unwrap_or(folder), suffix)
    }

    /// The folder of a source file, seen from the top of the sources.
    fn inner_folder<'p>(&self, path: &'p str) -> &'p str {
        let folder = split(path).0;
        let mapped = self.mappings("autoload").into_iter().map(|mapping| mapping.folder);
        let usual = ["src", "lib", "app", ""].map(|name| join(&self.folder, name));
        let inner = mapped.chain(usual).filter_map(|top| below(folder, &top));
        inner.min_by_key(|inner| inner.len()).unwrap_or(folder)
    }

    fn mapped_namespace(&self, folder: &str) -> Option<String> {
        let mappings = ["autoload-dev", "autoload"].into_iter().flat_map(|it| self.mappings(it));
        let holding = mappings.filter(|mapping| below(folder, &mapping.folder).is_some());
        holding.max_by_key(|mapping| mapping.folder.len())?.namespace_of(folder)
    }

    /// The namespace of a new test file: by PSR-4, or else like that of the tests around it.
    pub fn namespace_for(&self, path: &str) -> String {
        let folder = split(path).0;
        let like_neighbours = || {
            let tests = self.test_files();
            let above = tests.0.iter().filter(|other| below(folder, split(other).0).is_some());
            let nearest = above.max_by_key(|other| split(other).0.len())?;
            let namespace = namespace_in(&self.files.read(nearest)?).to_owned();
            Mapping { namespace, folder: split(nearest).0.to_owned() }.namespace_of(folder)
        };
        let from_folders = || {
            let parts = below(folder, &self.folder).unwrap_or(folder).split('/');
            let parts: Vec<_> = parts.map(|part| identifier(&part.to_upper_camel_case())).collect();
            parts.join("\\")
        };
        self.mapped_namespace(folder).or_else(like_neighbours).unwrap_or_else(from_folders)
    }

    /// The texts of some test files, from all over the suite.
    pub fn typical_tests(&self) -> Vec<String> {
        let all = &self.test_files().0;
        let spread = all.iter().step_by(all.len() / FILES_TO_LEARN_FROM + 1);
        spread.filter_map(|path| self.files.read(path)).collect()
    }

    /// The class that a new test extends: the one that boots a Laravel application, the one that
    /// most tests extend, or PHPUnit's own.
    pub fn base_class(&self) -> Symbol {
        struct Base(Symbol);
        self.files.remember(&self.folder, || Base(self.find_base_class())).0.clone()
    }

    fn find_base_class(&self) -> Symbol {
        let own = self.files.read(&join(&self.folder, "tests/TestCase.php"));
        let own = own.map(|text| Symbol::new(namespace_in(&text), "TestCase"));
        let commonest = || {
            let tests = self.typical_tests();
            let mut counts: BTreeMap<Symbol, usize> = BTreeMap::new();
            for parent in tests.iter().filter_map(|text| parent_in(text)) {
                *counts.entry(parent).or_default() += 1;
            }
            let parent = counts.into_iter().find(|(_, count)| count * 2 > tests.len())?.0;
            // A base with tests or abstract methods of its own is meant for certain classes only.
            let text = self.files.read(&self.declaring_file(&parent)?)?;
            let is_special =
                ["function test", "abstract public", "abstract protected", "abstract function"];
            (!is_special.iter().any(|sign| text.contains(sign))).then_some(parent)
        };
        own.filter(|class| self.boots_laravel(class))
            .or_else(commonest)
            .unwrap_or_else(|| Symbol::new("PHPUnit\\Framework", "TestCase"))
    }

    pub fn boots_laravel(&self, base: &Symbol) -> bool {
        let parent = |class: &Symbol| {
            parent_in(&self.expected_paths(class).iter().find_map(|path| self.files.read(path))?)
        };
        let mut lineage = std::iter::successors(Some(base.clone()), parent).take(8);
        lineage.any(|class| {
            matches!(
                class.module.as_str(),
                "Illuminate\\Foundation\\Testing" | "Orchestra\\Testbench"
            )
        })
    }
}

impl Mapping {
    fn namespace_of(&self, folder: &str) -> Option<String> {
        let inner = below(folder, &self.folder)?.split('/').map(identifier);
        let parts = std::iter::once(self.namespace.clone()).chain(inner);
        Some(parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\\"))
    }
}

fn parent_in(text: &str) -> Option<Symbol> {
    File::new(&parse(text).ok()?, text).classes.iter().find_map(|class| class.parent.clone())
}

/// A Pest file has no class to add a method to, and an abstract class is not run.
fn has_test_class(path: &str, text: &str) -> bool {
    let Ok(tree) = parse(text) else { return false };
    File::new(&tree, text).classes.iter().any(|class| {
        class.symbol.name == stem(path)
            && class.parent.is_some()
            && child(class.node, "abstract_modifier").is_none()
    })
}
