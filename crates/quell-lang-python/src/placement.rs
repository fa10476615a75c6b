//! Which file a source file's tests and scaffolds go in.
//!
//! Without `__init__.py`, pytest cannot load two test files of one name, so new names are unique.

use std::cmp::Reverse;
use std::sync::Arc;

use quell_core::paths::{ancestors, join, split};
use quell_core::{FileRole, Files};
use rustc_hash::FxHashMap;

use crate::modules::{is_test_file, project_folder, role};

/// By what a test file may be named after, the files that go by that name.
struct Names(FxHashMap<String, Namesakes>);

#[derive(Default)]
struct Namesakes {
    sources: Vec<String>,
    tests: Vec<String>,
}

/// How the tests of one project are laid out.
struct Layout {
    is_suffixed: bool,
    /// The folders that hold them, in the order of the tests' paths.
    folders: Vec<String>,
}

pub fn test_file_for(source: &str, files: &dyn Files) -> String {
    let project = project_folder(split(source).0, files);
    let known = Names::of(files);
    let existing = |name: &String| existing_test(source, name, project, known.0.get(name)?, files);
    if let Some(existing) = names(source).iter().rev().find_map(existing) {
        return existing;
    }
    let layout = files.remember(project, || Layout::of(project, files));
    let has_tests = |name: &str| known.0.get(name).is_some_and(|named| !named.tests.is_empty());
    let name = unique_name(source, &known, has_tests);
    join(
        &test_folder(source, project, &layout.folders, files),
        &if layout.is_suffixed { format!("{name}_test.py") } else { format!("test_{name}.py") },
    )
}

pub fn scaffold_file_for(source: &str, folder: &str, files: &dyn Files) -> String {
    let file = |name: &str| format!("test_scaffold_{name}.py");
    let folder = folder.trim_end_matches('/');
    let is_taken = |name: &str| files.named(&file(name)).iter().any(|path| split(path).0 != folder);
    join(folder, &file(&unique_name(source, &Names::of(files), is_taken)))
}

impl Names {
    fn of(files: &dyn Files) -> Arc<Self> {
        files.remember("", || {
            let mut known = FxHashMap::<String, Namesakes>::default();
            for path in files.paths() {
                if holds_tests(path) {
                    known.entry(tested_name(path).to_owned()).or_default().tests.push(path.clone());
                } else if role(path) == Some(FileRole::Source) {
                    for name in names(path) {
                        known.entry(name).or_default().sources.push(path.clone());
                    }
                }
            }
            Self(known)
        })
    }

    /// The source files whose tests could have this name, in order.
    fn sources(&self, name: &str) -> &[String] {
        self.0.get(name).map_or(&[], |named| &named.sources)
    }
}

impl Layout {
    fn of(project: &str, files: &dyn Files) -> Self {
        let tests: Vec<_> = files.under(project).iter().filter(|path| holds_tests(path)).collect();
        let suffixed: Vec<_> = tests.iter().filter(|test| test.ends_with("_test.py")).collect();
        // One such file that is named after no source may be a helper, as `base_test.py` often is.
        let is_stray = matches!(suffixed[..], [only] if Names::of(files).sources(tested_name(only)).is_empty());
        let mut folders: Vec<_> = tests.iter().map(|test| split(test).0.to_owned()).collect();
        folders.dedup();
        Self { is_suffixed: !is_stray && 2 * suffixed.len() > tests.len(), folders }
    }
}

fn holds_tests(path: &str) -> bool {
    is_test_file(path) && !split(path).1.starts_with("test_scaffold_")
}

fn is_inside(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// What tests of `source` may be named after, from the shortest: `utils`, `shop_utils`.
fn names(source: &str) -> Vec<String> {
    let stem = source.trim_end_matches(".py").trim_end_matches("/__init__");
    let words: Vec<String> = stem
        .split('/')
        .map(|part| part.trim_matches('_').replace(|letter: char| !letter.is_alphanumeric(), "_"))
        .collect();
    (0..words.len()).rev().map(|first| words[first..].join("_")).collect()
}

fn tested_name(test: &str) -> &str {
    let stem = split(test).1.trim_end_matches(".py");
    stem.strip_prefix("test_")
        .or_else(|| stem.strip_suffix("_test"))
        .unwrap_or(stem)
        .trim_start_matches('_')
}

fn unique_name(source: &str, known: &Names, is_taken: impl Fn(&str) -> bool) -> String {
    let names = names(source);
    let is_free =
        |name: &&String| !is_taken(name) && known.sources(name).iter().all(|other| other == source);
    names.iter().find(is_free).cloned().unwrap_or_else(|| {
        let longest = &names[names.len() - 1];
        let rank = known.sources(longest).iter().position(|other| other == source).unwrap_or(0);
        if rank == 0 && !is_taken(longest) {
            longest.clone()
        } else {
            format!("{longest}_{}", rank + 2)
        }
    })
}

/// How many folder names two paths share.
fn overlap(source: &str, other_folder: &str) -> usize {
    let names = other_folder.split('/').map(|name| name.trim_start_matches("test_"));
    names.filter(|name| split(source).0.split('/').any(|own| own == *name)).count()
}

/// The test file of this name that is closest to `source`, unless another source is closer to it.
fn existing_test(
    source: &str,
    name: &str,
    project: &str,
    named: &Namesakes,
    files: &dyn Files,
) -> Option<String> {
    struct Owners(Vec<String>);
    let owners = (named.sources.len() > 1).then(|| {
        let owner = |test: &String| closest_source(test, &named.sources, files);
        files.remember(name, || Owners(named.tests.iter().map(owner).collect()))
    });
    let is_own = |(position, test): &(usize, &String)| {
        owners.as_ref().is_none_or(|owners| owners.0[*position] == source)
            && is_inside(test, project)
    };
    let is_slow = |test: &str| {
        test.split('/')
            .any(|folder| matches!(folder, "integration" | "e2e" | "functional" | "benchmarks"))
    };
    let own = named.tests.iter().enumerate().filter(is_own).map(|(_, test)| test);
    let closest = own.rev().max_by_key(|test| {
        (!is_slow(test), overlap(source, split(test).0), Reverse(test.matches('/').count()))
    });
    closest.cloned()
}

fn closest_source(test: &str, sources: &[String], files: &dyn Files) -> String {
    let text = files.read(test).unwrap_or_default().replace(" import ", ".").replace('_', ".");
    let overlaps: Vec<_> = sources.iter().map(|source| overlap(source, split(test).0)).collect();
    let most = overlaps.iter().max();
    let nearest = sources.iter().zip(&overlaps).filter(|(_, overlap)| Some(*overlap) == most);
    let closest = nearest.map(|(source, _)| source).rev().max_by_key(|source| {
        let dotted = names(source).get(1).map(|name| name.replace('_', "."));
        (dotted.is_some_and(|dotted| text.contains(&dotted)), Reverse(source.matches('/').count()))
    });
    closest.cloned().unwrap_or_default()
}

fn test_folder(source: &str, project: &str, folders: &[String], files: &dyn Files) -> String {
    let beside = split(source).0;
    for above in ancestors(beside).take_while(|above| above.len() >= project.len()) {
        let homes = ["tests", "test", "testing"].map(|name| join(above, name));
        for home in homes.iter().filter(|home| !files.under(home).is_empty()) {
            let inside: Vec<&String> =
                folders.iter().filter(|it| *it == home || is_inside(it, home)).collect();
            let mirrors = inside.iter().filter(|folder| overlap(source, split(folder).1) > 0);
            let mirror = mirrors.max_by_key(|folder| overlap(source, folder));
            let general = || inside.iter().find(|it| **it == home || split(it).1 == "unit");
            if !inside.is_empty() {
                return mirror.or_else(general).map_or(home, |folder| *folder).clone();
            }
        }
    }
    let has_tests = |folder: &str| {
        let is_own = |path: &String| {
            split(path).0 == folder && split(path).1 != "tests.py" && holds_tests(path)
        };
        folders.iter().any(|known| known == folder) && files.under(folder).iter().any(is_own)
    };
    [beside, project]
        .into_iter()
        .find(|folder| has_tests(folder))
        .map_or_else(|| join(project, "tests"), str::to_owned)
}
