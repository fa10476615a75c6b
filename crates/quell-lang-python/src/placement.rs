//! Which file a source file's tests and scaffolds go in.
//!
//! Without `__init__.py`, pytest cannot load two test files of one name, so new names are unique.

use quell_core::{FileRole, Files};

use crate::modules::{ancestors, is_test_file, join, project_folder, role, split};

pub fn test_file_for(source: &str, files: &dyn Files) -> String {
    let project = project_folder(split(source).0, files);
    let tests: Vec<&str> = (files.paths().iter().map(String::as_str))
        .filter(|path| is_test_file(path) && !split(path).1.starts_with("test_scaffold_"))
        .collect();
    let own: Vec<&str> = tests.iter().copied().filter(|test| is_inside(test, project)).collect();
    if let Some(existing) =
        names(source).iter().rev().find_map(|name| existing_test(source, name, &own, files))
    {
        return existing.to_owned();
    }
    let is_suffixed = 2 * own.iter().filter(|test| test.ends_with("_test.py")).count() > own.len();
    let name =
        unique_name(source, files, |name| tests.iter().any(|test| tested_name(test) == name));
    join(
        &test_folder(source, project, &own),
        &if is_suffixed { format!("{name}_test.py") } else { format!("test_{name}.py") },
    )
}

pub fn scaffold_file_for(source: &str, folder: &str, files: &dyn Files) -> String {
    let file = |name: &str| format!("test_scaffold_{name}.py");
    let folder = folder.trim_end_matches('/');
    let is_taken = |name: &str| {
        let file = file(name);
        files.paths().iter().any(|path| split(path).1 == file && split(path).0 != folder)
    };
    join(folder, &file(&unique_name(source, files, is_taken)))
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

/// The source files whose tests could have this name, in order.
fn namesakes<'f>(name: &str, files: &'f dyn Files) -> Vec<&'f str> {
    let last_word = name.rsplit('_').next().unwrap_or(name);
    let sources = files
        .paths()
        .iter()
        .filter(|path| path.contains(last_word) && role(path) == Some(FileRole::Source));
    sources
        .filter(|path| names(path).iter().any(|known| known == name))
        .map(String::as_str)
        .collect()
}

fn unique_name(source: &str, files: &dyn Files, is_taken: impl Fn(&str) -> bool) -> String {
    let names = names(source);
    let is_free = |name: &&String| {
        !is_taken(name) && namesakes(name, files).iter().all(|other| *other == source)
    };
    names.iter().find(is_free).cloned().unwrap_or_else(|| {
        let longest = &names[names.len() - 1];
        let rank = namesakes(longest, files).iter().position(|other| *other == source).unwrap_or(0);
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
fn existing_test<'t>(
    source: &str,
    name: &str,
    tests: &[&'t str],
    files: &dyn Files,
) -> Option<&'t str> {
    let closeness = |source: &str, test: &str| {
        let text = files.read(test).unwrap_or_default();
        let dotted = names(source).get(1).map(|name| name.replace('_', "."));
        let is_imported = dotted.is_some_and(|dotted| {
            text.replace(" import ", ".").replace('_', ".").contains(&dotted)
        });
        (
            overlap(source, split(test).0),
            is_imported,
            std::cmp::Reverse(source.matches('/').count()),
        )
    };
    let is_own = |test: &&str| {
        let rivals = namesakes(name, files);
        rivals.len() <= 1
            || rivals.into_iter().rev().max_by_key(|rival| closeness(rival, test)) == Some(source)
    };
    let is_slow = |test: &str| {
        test.split('/')
            .any(|folder| matches!(folder, "integration" | "e2e" | "functional" | "benchmarks"))
    };
    let named = tests.iter().copied().filter(|test| tested_name(test) == name).filter(is_own);
    named.rev().max_by_key(|test| {
        (
            !is_slow(test),
            overlap(source, split(test).0),
            std::cmp::Reverse(test.matches('/').count()),
        )
    })
}

fn test_folder(source: &str, project: &str, tests: &[&str]) -> String {
    let beside = split(source).0;
    for above in ancestors(beside).take_while(|above| above.len() >= project.len()) {
        for home in ["tests", "test", "testing"].map(|name| join(above, name)) {
            let folders: Vec<&str> = tests
                .iter()
                .filter(|test| is_inside(test, &home))
                .map(|test| split(test).0)
                .collect();
            let mirrors = |folder: &&str| overlap(source, split(folder).1) > 0;
            let is_general = |folder: &&str| *folder == home || split(folder).1 == "unit";
            let mirror = folders
                .iter()
                .copied()
                .filter(mirrors)
                .max_by_key(|folder| overlap(source, folder));
            if !folders.is_empty() {
                return mirror
                    .or_else(|| folders.iter().copied().find(is_general))
                    .unwrap_or(&home)
                    .to_owned();
            }
        }
    }
    let holds_tests = |folder: &str| {
        tests.iter().any(|test| split(test).0 == folder && split(test).1 != "tests.py")
    };
    [beside, project]
        .into_iter()
        .find(|folder| holds_tests(folder))
        .map_or_else(|| join(project, "tests"), str::to_owned)
}
