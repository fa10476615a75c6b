//! Which dotted name imports which file.

use quell_core::paths::{ancestors, join, split};
use quell_core::{FileRole, Files};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::vocabulary::is_identifier;

const PROJECT_FILES: [&str; 4] = ["pyproject.toml", "setup.py", "setup.cfg", "manage.py"];

/// How many files are asked how the project imports itself.
const WITNESS_FILES: usize = 200;

pub fn role(path: &str) -> Option<FileRole> {
    let (folder, name) = split(path);
    let is_under = |names: &[&str]| folder.split('/').any(|part| names.contains(&part));
    if !name.ends_with(".py") {
        return (name.ends_with(".md") || name.ends_with(".rst")).then_some(FileRole::Example);
    }
    let is_beside_code = |names: &[&str]| names.contains(&folder.split('/').next().unwrap_or(""));
    Some(
        if is_test_file(path)
            || name == "conftest.py"
            || is_under(&["tests", "test"])
            || is_beside_code(&["testing"])
        {
            FileRole::Test
        } else if is_beside_code(&["doc", "docs", "examples", "example", "scripts", "benchmarks"])
            || is_under(&["migrations"])
            || matches!(name, "setup.py" | "noxfile.py" | "manage.py")
        {
            FileRole::Example
        } else {
            FileRole::Source
        },
    )
}

/// Whether the file is named as one that holds tests.
pub fn is_test_file(path: &str) -> bool {
    let name = split(path).1;
    (name.starts_with("test_") && name.ends_with(".py"))
        || name.ends_with("_test.py")
        || name == "tests.py"
}

/// The nearest folder at or above `folder` that is a project of its own.
pub fn project_folder<'a>(folder: &'a str, files: &dyn Files) -> &'a str {
    let is_project = |folder: &&str| {
        PROJECT_FILES.iter().any(|name| files.contains(&join(folder, name)))
            && !is_package(folder, files)
    };
    ancestors(folder).find(is_project).unwrap_or("")
}

fn is_package(folder: &str, files: &dyn Files) -> bool {
    !folder.is_empty() && files.contains(&join(folder, "__init__.py"))
}

/// The dotted name of the file at `path`, when `root` is on the import path.
pub fn dotted(root: &str, path: &str) -> String {
    let relative = path[root.len()..].trim_start_matches('/');
    let stem = relative.strip_suffix(".py").unwrap_or(relative);
    stem.strip_suffix("/__init__").unwrap_or(stem).replace('/', ".")
}

/// Finds the folders that have to be on the import path.
pub struct Roots<'a> {
    files: &'a dyn Files,
    by_folder: FxHashMap<&'a str, &'a str>,
}

impl<'a> Roots<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, by_folder: FxHashMap::default() }
    }

    pub fn of(&mut self, path: &'a str) -> &'a str {
        let folder = split(path).0;
        if !self.by_folder.contains_key(folder) {
            self.by_folder.insert(folder, self.find(folder));
        }
        self.by_folder[folder]
    }

    /// A folder without `__init__.py` may be a root or a namespace package. Imports tell which.
    fn find(&self, folder: &'a str) -> &'a str {
        let project = project_folder(folder, self.files);
        let mut candidates = Vec::new();
        for above in ancestors(folder) {
            let name = split(above).1;
            let is_outermost = above == project || !is_identifier(name);
            if is_package(above, self.files) && !is_outermost && name != "src" {
                candidates.clear();
            } else {
                candidates.push(above);
            }
            if is_outermost {
                break;
            }
        }
        let outermost = candidates[candidates.len() - 1];
        if candidates.len() == 1 {
            return outermost;
        }
        struct Imported(FxHashSet<String>);
        let imported = &self.files.remember("", || Imported(imported_prefixes(self.files))).0;
        let is_used = |root: &&str| {
            let name = dotted(root, folder);
            imported.contains(&name.split('.').take(2).collect::<Vec<_>>().join("."))
        };
        let is_source_folder = |root: &&str| {
            matches!(split(root).1, "src" | "lib" | "python") && !is_package(root, self.files)
        };
        let outer_first = || candidates.iter().rev().copied();
        let holds_imported_file =
            |root: &&str| {
                *root == folder
                    && self.files.under(folder).iter().any(|path| {
                        split(path).0 == folder && imported.contains(&dotted(root, path))
                    })
            };
        outer_first()
            .find(is_used)
            .or_else(|| outer_first().find(is_source_folder))
            .or_else(|| outer_first().find(holds_imported_file))
            .unwrap_or(outermost)
    }
}

/// The first part, and the first two parts, of the modules that a spread of files import.
fn imported_prefixes(files: &dyn Files) -> FxHashSet<String> {
    let paths: Vec<&String> = files.paths().iter().filter(|path| path.ends_with(".py")).collect();
    let mut prefixes = FxHashSet::default();
    for text in
        paths.iter().step_by(paths.len() / WITNESS_FILES + 1).filter_map(|path| files.read(path))
    {
        for line in text.trim_start_matches('\u{feff}').lines().take(150) {
            let Some(rest) = line.strip_prefix("from ").or_else(|| line.strip_prefix("import "))
            else {
                continue;
            };
            let module = rest.replacen(" import ", ".", 1);
            let mut parts = module.split([' ', ',']).next().unwrap_or_default().split('.');
            if let Some(first) = parts.next().filter(|first| !first.is_empty()) {
                prefixes.insert(first.to_owned());
                prefixes.extend(parts.next().map(|second| format!("{first}.{second}")));
            }
        }
    }
    prefixes
}

pub fn module_name(path: &str, files: &dyn Files) -> String {
    dotted(Roots::new(files).of(path), path)
}
