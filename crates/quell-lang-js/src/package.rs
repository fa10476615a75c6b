//! A `package.json`, and the test runner that it points to.

use quell_core::Files;
use serde_json::Value as Json;

use crate::paths;
use crate::test_command::{Framework, TestCommand};

#[derive(Clone, Debug, Default)]
pub struct Package {
    pub folder: String,
    pub manifest: Json,
}

impl Package {
    pub fn at(folder: &str, files: &dyn Files) -> Option<Self> {
        let manifest = read_json(&paths::join(folder, "package.json"), files)?;
        Some(Self { folder: folder.to_owned(), manifest })
    }

    /// The nearest package around a file.
    pub fn around(path: &str, files: &dyn Files) -> Self {
        paths::folders_above(path).find_map(|folder| Self::at(folder, files)).unwrap_or_default()
    }

    /// The nearest package around a file that runs tests, or the root.
    pub fn testing(path: &str, files: &dyn Files) -> Self {
        let mut packages = paths::folders_above(path).filter_map(|folder| Self::at(folder, files));
        let found = packages.find(|package| package.declared_command(files).is_some());
        found.or_else(|| Self::at("", files)).unwrap_or_default()
    }

    pub fn is_module(&self) -> bool {
        self.manifest["type"] == "module"
    }

    pub fn depends_on(&self, name: &str) -> bool {
        ["dependencies", "devDependencies"].iter().any(|key| self.manifest[key].get(name).is_some())
    }

    /// The folder whose `node_modules` gives this package the named one.
    pub fn provider_of(&self, name: &str, files: &dyn Files) -> Option<String> {
        let manifest = paths::join(&self.folder, "package.json");
        let has_it = |folder: &&str| {
            files.read(&paths::join(folder, &format!("node_modules/{name}/package.json"))).is_some()
        };
        paths::folders_above(&manifest).find(has_it).map(str::to_owned)
    }

    /// The declared runner, unless it is missing and another is installed.
    pub fn test_command(&self, files: &dyn Files) -> Option<TestCommand> {
        let is_installed = |framework: &Framework| {
            *framework == Framework::NodeTest || self.provider_of(framework.name(), files).is_some()
        };
        let declared = self.declared_command(files);
        if declared.as_ref().is_some_and(|command| is_installed(&command.framework)) {
            return declared;
        }
        if self.tests_import_node_test(files) {
            return Some(TestCommand::plain(Framework::NodeTest));
        }
        let installed = Framework::INSTALLED.into_iter().filter(is_installed);
        let Some(framework) = installed.min_by_key(|it| !self.depends_on(it.name())) else {
            return declared;
        };
        // Tests that were written for another runner count on its globals.
        let globals =
            (framework == Framework::Vitest && declared.is_some()).then(|| "--globals".to_owned());
        Some(TestCommand { arguments: Vec::from_iter(globals), ..TestCommand::plain(framework) })
    }

    fn declared_command(&self, files: &dyn Files) -> Option<TestCommand> {
        let scripted = ["test", "test:unit", "unit"].iter().find_map(|name| self.scripted(name, 4));
        let is_configured = |framework: &Framework| {
            let mut names = framework.config_files().into_iter();
            names.any(|name| files.contains(&paths::join(&self.folder, &name)))
                || self.manifest.get(framework.name()).is_some()
        };
        let mut known = Framework::INSTALLED.into_iter();
        let named =
            known.clone().find(is_configured).or(known.find(|it| self.depends_on(it.name())));
        scripted.or(named.map(TestCommand::plain))
    }

    /// The runner that a script starts, itself or through at most `depth` other scripts.
    fn scripted(&self, name: &str, depth: u32) -> Option<TestCommand> {
        let script = self.manifest["scripts"][name].as_str()?;
        script.split(['&', '|', ';']).filter_map(shlex::split).find_map(|words| {
            let is_delegating = words.iter().any(|program| {
                ["npm", "yarn", "pnpm", "run-s", "run-p", "npm-run-all"].contains(&program.as_str())
            });
            let mut others = words.iter().skip(1).filter(|_| is_delegating && depth > 0);
            others
                .find_map(|word| self.scripted(word, depth - 1))
                .or(TestCommand::from_words(&words))
        })
    }

    fn tests_import_node_test(&self, files: &dyn Files) -> bool {
        self.test_files(files)
            .into_iter()
            .take(5)
            .filter_map(|path| files.read(path))
            .any(|text| text.contains("'node:test'") || text.contains("\"node:test\""))
    }

    /// Its tests and their helpers.
    pub fn test_files<'a>(&self, files: &'a dyn Files) -> Vec<&'a String> {
        struct Tests(Vec<usize>);
        let own = files.under(&self.folder);
        let is_test = |at: &usize| paths::role(&own[*at]) == Some(quell_core::FileRole::Test);
        let tests =
            files.remember(&self.folder, || Tests((0..own.len()).filter(is_test).collect()));
        tests.0.iter().map(|&at| &own[at]).collect()
    }
}

/// Reads JSON that may have comments and trailing commas, as `tsconfig.json` does.
pub fn read_json(path: &str, files: &dyn Files) -> Option<Json> {
    let text = files.read(path)?;
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).ok().or_else(|| json5::from_str(text).ok())
}
