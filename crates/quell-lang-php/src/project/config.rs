//! What `phpunit.xml` says.

use globset::GlobBuilder;
use quell_core::Files;
use quell_core::paths::{below, folders_above, join, split};
use roxmltree::{Document, Node};

/// In the order that PHPUnit tries them.
pub(super) const NAMES: [&str; 3] = ["phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist"];

const DEFAULT_SUFFIX: &str = "Test.php";

#[derive(Debug, Default)]
pub(crate) struct Config {
    pub path: Option<String>,
    /// As it is written, relative to the settings file.
    pub bootstrap: Option<String>,
    /// The folders of the test suites, which may hold `*`, each with the ending of its test files.
    pub folders: Vec<(String, String)>,
    listed_files: Vec<String>,
    excluded: Vec<String>,
    /// The attributes that are `true`.
    switches: Vec<String>,
}

impl Config {
    pub fn read(package: &str, files: &dyn Files) -> Self {
        let mut all = NAMES.iter().map(|name| Self::read_file(&join(package, name), files));
        all.find(|config| config.path.is_some()).unwrap_or_default()
    }

    pub fn read_file(path: &str, files: &dyn Files) -> Self {
        let Some(text) = files.read(path) else { return Self::default() };
        let mut config = Self { path: Some(path.to_owned()), ..Self::default() };
        // PHPUnit itself reports a file that is not XML.
        if let Ok(document) = Document::parse(&text) {
            config.read_root(split(path).0, document.root_element());
        }
        config
    }

    fn read_root(&mut self, package: &str, root: Node) {
        self.bootstrap = root.attribute("bootstrap").map(str::to_owned);
        let switches = root.attributes().filter(|attribute| attribute.value() == "true");
        self.switches = switches.map(|attribute| attribute.name().to_owned()).collect();
        let defaults = root.attribute("defaultTestSuite");
        let is_run = |suite: &Node| {
            suite.has_tag_name("testsuite")
                && defaults
                    .is_none_or(|all| all.split(',').any(|it| suite.attribute("name") == Some(it)))
        };
        for entry in root.descendants().filter(is_run).flat_map(|suite| suite.children()) {
            let path = join(package, entry.text().unwrap_or_default().trim());
            let suffix = entry.attribute("suffix").unwrap_or(DEFAULT_SUFFIX);
            match entry.tag_name().name() {
                "directory" if suffix.ends_with(".php") => self.folders.push((path, suffix.into())),
                "file" => self.listed_files.push(path),
                "exclude" => self.excluded.push(path),
                _ => {}
            }
        }
    }

    pub fn is_on(&self, switch: &str) -> bool {
        self.switches.iter().any(|known| known == switch)
    }

    /// Whether a run of the whole suite loads this file.
    pub fn runs(&self, path: &str) -> bool {
        if self.folders.is_empty() && self.listed_files.is_empty() {
            return path.ends_with(DEFAULT_SUFFIX);
        }
        let is_in = |folder: &String| {
            if !folder.contains('*') {
                return below(path, folder).is_some();
            }
            let glob = GlobBuilder::new(folder).literal_separator(true).build();
            let matcher = glob.map(|glob| glob.compile_matcher());
            matcher.is_ok_and(|matcher| folders_above(path).any(|folder| matcher.is_match(folder)))
        };
        let is_found =
            self.folders.iter().any(|(folder, suffix)| path.ends_with(suffix) && is_in(folder));
        self.listed_files.iter().any(|listed| listed == path)
            || is_found && !self.excluded.iter().any(is_in)
    }
}
