//! Whose code a name in a test refers to.

use std::sync::{Mutex, OnceLock, PoisonError};

use quell_core::test_model::{
    Expr, Kind, TestReader, file_name_of, folder_of, folders_above, join_path,
};
use quell_core::{Files, LanguageId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Composer, Site, laravel};

/// What the tests of a project are tests of.
pub struct Application<'a> {
    pub(crate) files: &'a dyn Files,
    readers: &'a [&'a dyn TestReader],
    composers: Vec<Composer>,
    /// The Python modules and packages that can be imported by one name.
    python_roots: FxHashSet<&'a str>,
    node_packages: FxHashSet<String>,
    /// The PHP files outside the tests, by the name of the class that each would hold.
    php_classes: FxHashMap<&'a str, Vec<&'a str>>,
    models: Mutex<FxHashMap<String, bool>>,
    test_code: OnceLock<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Owner {
    Production,
    /// It could not be traced.
    Unknown,
    Tests,
    /// The language, a framework or a library.
    Foreign,
}

impl<'a> Application<'a> {
    /// Fails with a message when a `composer.json` above some tests is not JSON.
    pub fn new(files: &'a dyn Files, readers: &'a [&'a dyn TestReader]) -> Result<Self, String> {
        let mut application = Self {
            files,
            readers,
            composers: Vec::new(),
            python_roots: FxHashSet::default(),
            node_packages: FxHashSet::default(),
            php_classes: FxHashMap::default(),
            models: Mutex::default(),
            test_code: OnceLock::new(),
        };
        for path in files.paths() {
            application.note(path)?;
        }
        Ok(application)
    }

    fn note(&mut self, path: &'a str) -> Result<(), String> {
        let name = file_name_of(path);
        if name == "composer.json" {
            match Composer::read(path, self.files) {
                Ok(composer) => self.composers.push(composer),
                Err(error) if path == name => {
                    return Err(format!("{path} is not valid JSON: {error}"));
                }
                // Below the root it may well be a fixture that is broken on purpose.
                Err(_) => {}
            }
        } else if name == "package.json" {
            let manifest = self
                .files
                .read(path)
                .and_then(|text| serde_json::from_str::<serde_json::Value>(&text).ok());
            self.node_packages
                .extend(manifest.and_then(|it| Some(it["name"].as_str()?.to_owned())));
        } else if let Some(class) =
            name.strip_suffix(".php").filter(|_| !self.holds_test_code(path))
        {
            self.php_classes.entry(class).or_default().push(path);
        } else if let Some(module) =
            name.strip_suffix(".py").filter(|_| !self.holds_test_code(path))
        {
            let is_package = |folder: &&str| self.files.contains(&join_path(folder, "__init__.py"));
            let top =
                folders_above(path).take_while(is_package).last().filter(|top| !top.is_empty());
            // A namespace package has no `__init__.py`.
            let outermost = path.trim_start_matches("src/").split('/').next();
            self.python_roots
                .extend([top.map_or(module, file_name_of)].into_iter().chain(outermost));
            self.python_roots.extend(path.starts_with("src/").then_some("src"));
        }
        Ok(())
    }

    pub(crate) fn site(
        &'a self,
        reader: &dyn TestReader,
        path: &'a str,
        text: &'a str,
    ) -> Site<'a> {
        let language = reader.dialect().language();
        let composer = folders_above(path)
            .filter(|_| language == LanguageId::Php)
            .find_map(|folder| self.composers.iter().find(|it| it.folder == folder));
        let is_laravel = composer.is_some_and(|composer| composer.is_laravel)
            || (language == LanguageId::Php && laravel::is_used_in(text));
        Site {
            application: self,
            language,
            path,
            text,
            written: text,
            composer,
            is_laravel,
            is_guessing: false,
        }
    }

    /// Whether a name is a root namespace or the source folder of the project.
    pub fn is_root(&self, name: &str) -> bool {
        let name = name.trim_matches(['\\', '*', '/', '.']);
        let mut mappings = self.composers.iter().flat_map(|composer| &composer.mappings);
        matches!(name, "" | "App" | "src")
            || mappings.any(|it| it.prefix.trim_end_matches('\\') == name)
    }

    pub(crate) fn holds_test_code(&self, path: &str) -> bool {
        self.readers.iter().any(|reader| reader.holds_test_code(path))
    }

    fn test_code(&self) -> &[String] {
        self.test_code.get_or_init(|| {
            let paths = self.files.paths().iter().filter(|path| self.holds_test_code(path));
            paths.filter_map(|path| self.files.read(path)).collect()
        })
    }

    /// Whether any test code has a path that ends in this file name, given without its extension.
    pub(crate) fn is_imported(&self, stem: &str) -> bool {
        let endings = ["'", "\"", "."].map(|ending| format!("/{stem}{ending}"));
        self.test_code().iter().any(|text| endings.iter().any(|ending| text.contains(ending)))
    }

    /// Whether the test code has this word anywhere but in a definition.
    pub(crate) fn is_referred_to(&self, word: &str) -> bool {
        let is_part = |next: char| next.is_alphanumeric() || next == '_';
        let is_use = |text: &str, at: usize| {
            let (before, after) = (&text[..at], &text[at + word.len()..]);
            !before.ends_with(is_part)
                && !after.starts_with(is_part)
                && !["def ", "function ", "class ", "trait "].iter().any(|it| before.ends_with(it))
        };
        self.test_code().iter().any(|text| {
            text.contains(word) && text.match_indices(word).any(|(at, _)| is_use(text, at))
        })
    }

    /// Whether a dotted path leads to a function or class that a Python module of the project defines.
    pub(crate) fn defines(&self, dotted: &str) -> bool {
        dotted.rmatch_indices('.').any(|(at, _)| {
            let (stem, name) = (
                dotted[..at].replace('.', "/"),
                dotted[at + 1..].split('.').next().unwrap_or_default(),
            );
            let paths = ["", "src/"].into_iter().flat_map(|top| {
                [".py", "/__init__.py"].map(|ending| format!("{top}{stem}{ending}"))
            });
            let mut texts = paths.filter_map(|path| self.files.read(&path));
            texts.any(|text| {
                ["def", "class"].iter().any(|word| text.contains(&format!("{word} {name}")))
            })
        })
    }

    /// Whether a class of the application is an Eloquent model.
    pub(super) fn is_model(&self, class: &Expr) -> bool {
        let is_model = |path: &&str| {
            let text = self.files.read(path).unwrap_or_default();
            laravel::MODEL_BASES.iter().any(|base| {
                text.contains(&format!("extends {base}\n"))
                    || text.contains(&format!("extends {base} "))
                    || text.contains(&format!("extends {base}\r"))
            })
        };
        let namespace = class.module().unwrap_or_default();
        if namespace.split('\\').any(|part| part == "Models") {
            return true;
        }
        let mut known = self.models.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(class.text().to_owned()).or_insert_with(|| {
            self.php_classes.get(class.text()).is_some_and(|paths| paths.iter().any(is_model))
        })
    }
}

/// `App\Models\User`, for a PHP class.
pub(crate) fn full_name(class: &Expr) -> String {
    match class.module().unwrap_or_default() {
        "" => class.text().to_owned(),
        namespace => format!("{namespace}\\{}", class.text()),
    }
}

impl Site<'_> {
    /// What an expression is ultimately taken from. An object from the service container comes from its class.
    pub fn source<'e>(&self, expr: &'e Expr) -> &'e Expr {
        let resolved = expr.spine().filter_map(laravel::resolved_class).last();
        let root = resolved.unwrap_or_else(|| expr.root());
        match root.kind() {
            // One of several values, as after `??`.
            Kind::Other | Kind::Binary | Kind::If if !root.parts().is_empty() => {
                let parts = root.parts().iter().map(|part| self.source(part));
                parts.min_by_key(|part| self.owner_of_root(part)).unwrap_or(root)
            }
            _ => root,
        }
    }

    pub fn owner(&self, expr: &Expr) -> Owner {
        let root = self.source(expr);
        match self.owner_of_root(root) {
            Owner::Unknown | Owner::Tests
                if self.is_guessing && !super::unresolved::is_test_library(expr) =>
            {
                Owner::Production
            }
            Owner::Foreign
                if self.is_guessing
                    && root.is(Kind::Import)
                    && !super::unresolved::is_test_library(expr) =>
            {
                Owner::Production
            }
            // An item of a table that cannot be read, or a class that is named in a string.
            Owner::Foreign
                if self.language == LanguageId::Php
                    && (root.is(Kind::Text)
                        || (expr
                            .spine()
                            .any(|link| link.is(Kind::Given) && link.text() == "item"))) =>
            {
                Owner::Unknown
            }
            owner => owner,
        }
    }

    fn owner_of_root(&self, root: &Expr) -> Owner {
        let module = root.module().unwrap_or_default();
        match (root.kind(), self.language) {
            (Kind::Import, LanguageId::Php) => self.owner_of_class(&full_name(root)),
            (Kind::Import, LanguageId::Python) => self.owner_of_python(module),
            (Kind::Import, LanguageId::JavaScript) => self.owner_of_script(module),
            (Kind::Name, _)
                if self.composer.is_some_and(|it| it.functions.contains(root.text())) =>
            {
                Owner::Production
            }
            (Kind::Name, _) if super::unresolved::is_built_in(root.text(), self.language) => {
                Owner::Foreign
            }
            (Kind::Name | Kind::Instance, _) => Owner::Unknown,
            (Kind::Class | Kind::Closure | Kind::Callback, _) => Owner::Tests,
            _ => Owner::Foreign,
        }
    }

    pub fn owner_of_class(&self, class: &str) -> Owner {
        let mappings = self.composer.iter().flat_map(|composer| &composer.mappings);
        let named = mappings.filter(|it| !it.prefix.is_empty() && class.starts_with(&it.prefix));
        let (namespace, name) = class.rsplit_once('\\').unwrap_or(("", class));
        let is_test_namespace = namespace
            .split('\\')
            .any(|part| matches!(part, "Tests" | "Test" | "Factories" | "Seeders"))
            && !class.starts_with("App\\");
        let declares = |path: &&str| {
            let text = self.application.files.read(path).unwrap_or_default();
            if namespace.is_empty() {
                !text.contains("\nnamespace ")
            } else {
                text.contains(&format!("namespace {namespace};"))
            }
        };
        match named.max_by_key(|mapping| (mapping.prefix.len(), !mapping.is_dev)) {
            Some(mapping) if mapping.is_dev || is_test_namespace => Owner::Tests,
            Some(_) => Owner::Production,
            None if is_test_namespace => Owner::Tests,
            None if self.composer.is_none() && class.starts_with("App\\") => Owner::Production,
            None if class.starts_with("Illuminate\\") => Owner::Foreign,
            None if self
                .application
                .php_classes
                .get(name)
                .is_some_and(|paths| paths.iter().any(declares)) =>
            {
                Owner::Production
            }
            None => Owner::Foreign,
        }
    }

    fn owner_of_python(&self, module: &str) -> Owner {
        let mut parts = module.split('.');
        let is_for_tests =
            |part: &str| matches!(part, "test" | "tests" | "conftest") || part.starts_with("test_");
        if module.starts_with('.') {
            let stem =
                join_path(folder_of(self.path), &module.replace("..", "../").replace('.', "/"));
            let is_helper = !module.starts_with("..")
                && self.application.holds_test_code(&format!("{stem}.py"));
            return if is_helper { Owner::Tests } else { Owner::Production };
        }
        match parts.next() {
            Some(top) if is_for_tests(top) => Owner::Tests,
            Some(top) if self.application.python_roots.contains(top) => {
                if parts.any(is_for_tests) {
                    Owner::Tests
                } else {
                    Owner::Production
                }
            }
            _ => Owner::Foreign,
        }
    }

    fn owner_of_script(&self, module: &str) -> Owner {
        let is_own_package = |name: &String| {
            module
                .strip_prefix(name.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let path = match module.split_once('/') {
            _ if module.starts_with('.') => join_path(folder_of(self.path), module),
            Some(("@" | "~" | "src" | "lib" | "app", rest)) => rest.to_owned(),
            _ if module.starts_with('#')
                || self.application.node_packages.iter().any(is_own_package) =>
            {
                return Owner::Production;
            }
            _ => return Owner::Foreign,
        };
        if self.application.holds_test_code(&format!("{path}.js")) {
            Owner::Tests
        } else {
            Owner::Production
        }
    }
}
