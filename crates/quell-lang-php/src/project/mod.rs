//! A Composer package: its autoloading, its PHPUnit settings and where its tests go.

mod config;
mod layout;

use quell_core::paths::{below, folders_above, join, split};
use quell_core::{FileRole, Files, Symbol};
use serde_json::Value as Json;

pub(crate) use config::Config;
pub(crate) use layout::{scaffold_file_for, stem};

use crate::syntax::full_name;

const TEST_FOLDERS: [&str; 4] = ["tests", "Tests", "test", "spec"];

/// Top folders that hold scripts, settings or generated code.
const EXAMPLE_FOLDERS: &str = "benchmark benchmarks bin bootstrap config database demo doc docs \
    example examples lang public resources routes scripts storage stubs tools var";

pub(crate) fn role(path: &str) -> Option<FileRole> {
    let (folder, name) = split(path);
    let folders = || folder.split('/');
    if folders().any(|folder| matches!(folder, "vendor" | "node_modules")) {
        return None;
    }
    if name.ends_with(".md") {
        return Some(FileRole::Example);
    }
    if !name.ends_with(".php") || name.ends_with(".blade.php") {
        return None;
    }
    let mut outer_folders =
        folders().take_while(|folder| !matches!(*folder, "src" | "app" | "lib"));
    // A class such as `app/Models/BloodTest.php` is not a test.
    let is_test = folders().any(|folder| TEST_FOLDERS.contains(&folder))
        || name.ends_with("Test.php") && !folders().any(|folder| folder == "app");
    Some(if is_test {
        FileRole::Test
    } else if outer_folders.any(|folder| EXAMPLE_FOLDERS.split(' ').any(|it| it == folder))
        || name.starts_with(['.', '_'])
    {
        FileRole::Example
    } else {
        FileRole::Source
    })
}

/// The nearest folder with PHPUnit settings, or failing that with a `composer.json`.
pub(crate) fn package_of(path: &str, files: &dyn Files) -> String {
    let holding = |names: &[&str]| {
        folders_above(path)
            .find(|folder| names.iter().any(|name| files.contains(&join(folder, name))))
    };
    holding(&config::NAMES).or_else(|| holding(&["composer.json"])).unwrap_or("").to_owned()
}

pub(crate) struct Package<'a> {
    pub files: &'a dyn Files,
    pub folder: String,
    pub config: Config,
    manifest: Json,
}

/// A PSR-4 entry, with no separator at the end of either part.
struct Mapping {
    namespace: String,
    folder: String,
}

impl<'a> Package<'a> {
    pub fn at(folder: &str, files: &'a dyn Files) -> Self {
        let text = files.read(&join(folder, "composer.json")).unwrap_or_default();
        Self {
            files,
            folder: folder.to_owned(),
            config: Config::read(folder, files),
            manifest: serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default(),
        }
    }

    pub fn of(path: &str, files: &'a dyn Files) -> Self {
        Self::at(&package_of(path, files), files)
    }

    /// Where Composer installs packages and their programs.
    pub fn vendor_and_bin(&self) -> (String, String) {
        let setting = |name: &str| self.manifest["config"][name].as_str();
        let vendor = join(&self.folder, setting("vendor-dir").unwrap_or("vendor"));
        let bin =
            setting("bin-dir").map_or_else(|| join(&vendor, "bin"), |it| join(&self.folder, it));
        (vendor, bin)
    }

    /// The project's path for one that is relative to this package.
    pub fn path(&self, relative: &str) -> String {
        join(&self.folder, relative)
    }

    pub fn requires(&self, package: &str) -> bool {
        ["require", "require-dev"].iter().any(|section| self.manifest[section][package].is_string())
    }

    /// `section` is `autoload` or `autoload-dev`.
    fn mappings(&self, section: &str) -> Vec<Mapping> {
        let entries = self.manifest[section]["psr-4"].as_object().into_iter().flatten();
        let read = |(namespace, folders): (&String, &Json)| {
            let folders = folders.as_array().map_or(std::slice::from_ref(folders), Vec::as_slice);
            let mapping = |folder: &str| Mapping {
                namespace: namespace.trim_matches('\\').to_owned(),
                folder: join(&self.folder, folder),
            };
            folders.iter().filter_map(Json::as_str).map(mapping).collect::<Vec<_>>()
        };
        entries.flat_map(read).collect()
    }

    /// The files in which PSR-4 would look for a class.
    pub fn expected_paths(&self, class: &Symbol) -> Vec<String> {
        let name = full_name(class).replace('\\', "/");
        let mappings = ["autoload", "autoload-dev"].into_iter().flat_map(|it| self.mappings(it));
        let path = |mapping: Mapping| {
            let rest = below(&name, &mapping.namespace.replace('\\', "/"))?;
            Some(join(&mapping.folder, &format!("{rest}.php")))
        };
        mappings.filter_map(path).collect()
    }

    /// The project's file that declares a class or function.
    pub fn declaring_file(&self, symbol: &Symbol) -> Option<String> {
        let expected = self.expected_paths(symbol).into_iter().find(|it| self.files.contains(it));
        expected.or_else(|| {
            let keywords = ["class", "interface", "trait", "enum", "function"];
            let name = regex::escape(&symbol.name);
            let declaration = format!(
                r"(?m)^\s*((final|abstract|readonly) )*({})\s+{name}\b",
                keywords.join("|")
            );
            let declaration = regex::Regex::new(&declaration).ok()?;
            let declares = |path: &&String| {
                self.files.read(path).is_some_and(|text| {
                    declaration.is_match(&text)
                        && namespace_in(&text) == symbol.module.trim_matches('\\')
                })
            };
            self.php_files().find(declares).cloned()
        })
    }

    /// Whether tests have to `require` the project's files themselves.
    pub fn lacks_autoloading(&self) -> bool {
        self.config.bootstrap.is_none() && !self.manifest["autoload"].is_object()
    }

    fn php_files(&self) -> impl Iterator<Item = &'a String> {
        self.files.under(&self.folder).iter().filter(|path| path.ends_with(".php"))
    }
}

/// The first namespace that a file declares, found without parsing it.
pub(crate) fn namespace_in(text: &str) -> &str {
    let declared = text.lines().find_map(|line| {
        let line = line.trim_start_matches('\u{feff}').trim_start_matches("<?php").trim_start();
        line.strip_prefix("namespace ")
    });
    declared.and_then(|rest| rest.split([';', '{']).next()).unwrap_or_default().trim()
}
