//! What a path says about a file. Paths are relative to the project root and use `/`.

use quell_core::FileRole;
pub use quell_core::paths::{below, file_name_of, folder_of, folders_above, join};

pub const EXTENSIONS: [&str; 8] = ["ts", "tsx", "js", "jsx", "mjs", "cjs", "mts", "cts"];

pub const TEST_FOLDERS: [&str; 5] = ["test", "tests", "__tests__", "spec", "specs"];

const TEST_HELPER_FOLDERS: [&str; 7] =
    ["__mocks__", "__fixtures__", "e2e", "cypress", "test-d", "test-utils", "testUtils"];

const FOREIGN_FOLDERS: [&str; 6] =
    ["node_modules", "bower_components", "dist", "coverage", "vendor", "site-packages"];

/// Not the product, unless they lie inside `src` or `lib`.
const EXAMPLE_FOLDERS: [&str; 12] = [
    "example",
    "examples",
    "demo",
    "demos",
    "doc",
    "docs",
    "website",
    "scripts",
    "bench",
    "benchmark",
    "benchmarks",
    "perf",
];

pub fn role(path: &str) -> Option<FileRole> {
    let folders: Vec<&str> = folder_of(path).split('/').collect();
    let name = file_name_of(path);
    let is_in = |names: &[&str]| folders.iter().any(|folder| names.contains(folder));
    if is_in(&FOREIGN_FOLDERS)
        || folders[0] == "build"
        || folders.iter().any(|it| it.starts_with('.'))
    {
        return None;
    }
    if is_markdown(path) {
        return Some(FileRole::Example);
    }
    let marks: Vec<&str> = name.split('.').skip(1).collect();
    if !EXTENSIONS.contains(&extension(path)) || marks.contains(&"d") || marks.contains(&"min") {
        return None;
    }
    let mut outer = folders.iter().take_while(|folder| !matches!(**folder, "src" | "lib"));
    let is_tooling = name.starts_with('.')
        || marks.iter().any(|mark| matches!(*mark, "stories" | "bench" | "conf" | "setup"))
        || marks.contains(&"config") && !is_in(&["src", "lib"])
        || matches!(stem(path).to_lowercase().as_str(), "gulpfile" | "gruntfile" | "setuptests");
    Some(if is_named_as_test(path) || is_in(&TEST_FOLDERS) || is_in(&TEST_HELPER_FOLDERS) {
        FileRole::Test
    } else if is_tooling || outer.any(|folder| EXAMPLE_FOLDERS.contains(folder)) {
        FileRole::Example
    } else {
        FileRole::Source
    })
}

pub fn is_named_as_test(path: &str) -> bool {
    let stem = stem(path);
    stem == "test"
        || [".test", ".spec", "-test", "_test", "-spec", ".test-d"]
            .iter()
            .any(|it| stem.ends_with(it))
}

pub fn is_markdown(path: &str) -> bool {
    matches!(extension(path), "md" | "mdx" | "markdown")
}

pub fn is_typescript(path: &str) -> bool {
    matches!(extension(path), "ts" | "tsx" | "mts" | "cts")
}

pub fn extension(path: &str) -> &str {
    file_name_of(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// The file's name without its last extension.
pub fn stem(path: &str) -> &str {
    let name = file_name_of(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

pub fn without_extension(path: &str) -> &str {
    &path[..path.len() - file_name_of(path).len() + stem(path).len()]
}

/// How the file at `from` names `target` in an import.
pub fn relative(from: &str, target: &str) -> String {
    let folder: Vec<&str> = folder_of(from).split('/').filter(|part| !part.is_empty()).collect();
    let target: Vec<&str> = target.split('/').collect();
    let folders = &target[..target.len() - 1];
    let shared = folder.iter().zip(folders).take_while(|(a, b)| a == b).count();
    let up = folder.len() - shared;
    let prefix = if up == 0 { "./".to_owned() } else { "../".repeat(up) };
    prefix + &target[shared..].join("/")
}
