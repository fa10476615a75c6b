//! Which files a runner takes for tests, as far as its settings say so without being run.

use globset::{GlobBuilder, GlobMatcher};
use quell_core::syntax::{NodeExt, walk};
use quell_core::{Files, Value};
use regex::Regex;

use crate::literal::{literal, pattern_of};
use crate::package::Package;
use crate::paths;
use crate::syntax::{self, key_name};
use crate::test_command::{Framework, TestCommand};

#[derive(Default)]
pub struct Collection {
    /// Tests lie inside one of these, if there are any.
    roots: Vec<String>,
    /// A test matches one of the globs or patterns.
    globs: Vec<(String, GlobMatcher)>,
    patterns: Vec<Regex>,
}

impl Collection {
    pub fn of(package: &Package, files: &dyn Files) -> Self {
        let command =
            package.test_command(files).unwrap_or(TestCommand::plain(Framework::NodeTest));
        let settings = Settings::read(package, &command, files);
        let place =
            |path: &String| paths::join(&package.folder, path.trim_start_matches("<rootDir>"));
        let (roots, mut globs, defaults) = match command.framework {
            Framework::Jest => {
                let roots = Some(settings.get("roots")).filter(|it| !it.is_empty());
                let defaults = ["**/__tests__/**/*.[jt]s?(x)", "**/*.(spec|test).[jt]s?(x)"];
                (
                    roots.unwrap_or(settings.get("rootDir")),
                    settings.get("testMatch"),
                    defaults.to_vec(),
                )
            }
            Framework::Vitest => (
                settings.get("dir"),
                settings.get("include"),
                vec!["**/*.{test,spec}.?(c|m)[jt]s?(x)"],
            ),
            Framework::Mocha => {
                let is_recursive = !settings.get("recursive").is_empty();
                let below = if is_recursive { "**/*.*" } else { "*.*" };
                let mut specs = [settings.get("spec"), command.paths()].concat();
                specs.extend(specs.is_empty().then(|| "test".to_owned()));
                (Vec::new(), as_globs(specs, below), Vec::new())
            }
            Framework::NodeTest => {
                let defaults =
                    vec!["**/test/**/*.*", "**/*[._-]test.*", "**/test-*.*", "**/test.*"];
                (Vec::new(), as_globs(command.paths(), "**/*.*"), defaults)
            }
        };
        let patterns: Vec<Regex> =
            settings.get("testRegex").iter().filter_map(|it| Regex::new(it).ok()).collect();
        globs.retain(|glob| !glob.starts_with('!'));
        if globs.is_empty() && patterns.is_empty() {
            globs = defaults.into_iter().map(str::to_owned).collect();
        }
        let compiled =
            globs.iter().map(place).filter_map(|glob| Some((glob.clone(), compile(&glob)?)));
        Self { roots: roots.iter().map(place).collect(), globs: compiled.collect(), patterns }
    }

    pub fn includes(&self, path: &str) -> bool {
        let is_inside =
            self.roots.is_empty() || self.roots.iter().any(|it| paths::below(path, it).is_some());
        let rooted = format!("/{path}");
        is_inside
            && (self.globs.iter().any(|(_, glob)| glob.is_match(path))
                || self.patterns.iter().any(|pattern| pattern.is_match(&rooted)))
    }

    /// The folders that the settings name.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        let fixed = self.globs.iter().map(|(glob, _)| {
            paths::folder_of(glob.split(['*', '{', '(']).next().unwrap_or_default())
        });
        self.roots.iter().map(String::as_str).chain(fixed).filter(|folder| !folder.is_empty())
    }
}

/// A folder among `specs` stands for the files that match `below` inside it.
fn as_globs(specs: Vec<String>, below: &str) -> Vec<String> {
    let is_folder = |spec: &str| !spec.contains('*') && paths::extension(spec).is_empty();
    specs.into_iter().map(|it| if is_folder(&it) { format!("{it}/{below}") } else { it }).collect()
}

/// The glob library has braces where the runners also have `(a|b)` and `?(a|b)`.
fn compile(glob: &str) -> Option<GlobMatcher> {
    let groups = Regex::new(r"([?+@*]?)\(([^()]*)\)").expect("the pattern is valid");
    let plain = groups.replace_all(glob, |group: &regex::Captures| {
        let or_nothing = if matches!(&group[1], "?" | "*") { "," } else { "" };
        format!("{{{}{or_nothing}}}", group[2].replace('|', ","))
    });
    let built = GlobBuilder::new(&plain).literal_separator(true).empty_alternates(true).build();
    built.ok().map(|glob| glob.compile_matcher())
}

/// The literal settings of a runner, from its command line, its file and the manifest.
#[derive(Default)]
struct Settings(Vec<(String, Vec<String>)>);

impl Settings {
    fn read(package: &Package, command: &TestCommand, files: &dyn Files) -> Self {
        let mut settings = Self(command.options());
        let named = ["config", "c"].iter().flat_map(|key| settings.get(key));
        let bundler = ["vite.config.ts", "vite.config.js", "vite.config.mts", "vite.config.mjs"];
        let bundler = bundler
            .into_iter()
            .filter(|_| command.framework == Framework::Vitest)
            .map(str::to_owned);
        let mut names = named.chain(command.framework.config_files()).chain(bundler);
        let own_file =
            names.find_map(|name| Some((files.read(&paths::join(&package.folder, &name))?, name)));
        let holder = (command.framework == Framework::Vitest).then_some("test");
        match own_file {
            Some((text, name)) if matches!(paths::extension(&name), "yml" | "yaml") => {
                settings.read_yaml(&text)
            }
            Some((text, name)) if name.contains(".json") => {
                settings.read_code(&format!("({text})"), holder)
            }
            Some((text, _)) => settings.read_code(&text, holder),
            None => settings
                .read_code(&format!("({})", package.manifest[command.framework.name()]), holder),
        }
        settings
    }

    /// The properties of any object in the code, or only of the one stored under `holder`.
    fn read_code(&mut self, code: &str, holder: Option<&str>) {
        let Ok(tree) = syntax::parse("config.ts", code) else { return };
        let key = |pair: tree_sitter::Node| key_name(pair.field("key")?, code);
        walk(tree.root_node(), |node| {
            let Some(name) = key(node) else { return true };
            let around = || node.parent().and_then(|object| object.parent()).and_then(key);
            let value = node.field("value").and_then(|value| literal(value, code, &|_| None));
            if let Some(value) = value.filter(|_| holder.is_none() || around().as_deref() == holder)
            {
                let items = value.items().unwrap_or(std::slice::from_ref(&value));
                let texts = items.iter().filter_map(|item| match item {
                    Value::Str(text) => Some(text.clone()),
                    Value::Bool(true) => Some(String::new()),
                    other => pattern_of(other),
                });
                self.0.push((name, texts.collect()));
            }
            true
        });
    }

    /// Only `key: value` and lists below a key, which is all that these files use.
    fn read_yaml(&mut self, text: &str) {
        let plain = |value: &str| value.trim().trim_matches(['"', '\'', '[', ']']).to_owned();
        for line in text.lines().map(str::trim) {
            match (line.strip_prefix("- "), line.split_once(':'), self.0.last_mut()) {
                (Some(item), _, Some((_, items))) => items.push(plain(item)),
                (None, Some((key, value)), _) => {
                    let value = Some(plain(value)).filter(|it| !it.is_empty() && it != "false");
                    self.0.push((key.to_owned(), value.into_iter().collect()));
                }
                _ => {}
            }
        }
    }

    fn get(&self, key: &str) -> Vec<String> {
        self.0
            .iter()
            .find(|(name, _)| name == key)
            .map(|(_, values)| values.clone())
            .unwrap_or_default()
    }
}
