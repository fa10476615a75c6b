//! Where a source file's tests go: by the project's habits, and where its runner looks.

use std::collections::BTreeMap;

use quell_core::{FileRole, Files};

use super::collection::Collection;
use crate::names::{Resolver, Target};
use crate::package::Package;
use crate::paths::{self, TEST_FOLDERS};
use crate::test_command::Framework;

const SUFFIXES: [&str; 6] = [".test", ".spec", "-test", "_test", "-spec", ""];

/// A way to name the test of any source file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Habit {
    folder: Folder,
    suffix: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Folder {
    /// This folder of the package, with the source's own folders below it.
    Mirrored(String),
    /// This folder of the package itself.
    Flat(String),
    /// This folder beside the source, or with no name, the source's own.
    Beside(String),
}

/// How the tests of one package are laid out.
struct Layout {
    collection: Collection,
    /// The tests, by the name of what they are about.
    tests: BTreeMap<String, Vec<String>>,
    /// The commonest first.
    habits: Vec<Habit>,
    /// Those of the tests, in the order that they first appear.
    extensions: Vec<String>,
}

impl Layout {
    fn of(package: &Package, runs_tests: &Package, files: &dyn Files) -> Self {
        let command = runs_tests.test_command(files);
        let framework = command.map_or(Framework::NodeTest, |it| it.framework);
        let collection = Collection::of(runs_tests, files);
        let (mut tests, mut extensions) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        let mut counts: BTreeMap<Habit, usize> = BTreeMap::new();
        for test in package.test_files(files).into_iter().filter(|it| collection.includes(it)) {
            tests.entry(plain_stem(test).to_owned()).or_default().push(test.clone());
            *counts.entry(habit_of(test, package)).or_default() += 1;
            let extension = own_extension(test).to_owned();
            if !extensions.contains(&extension) {
                extensions.push(extension);
            }
        }
        let mut habits: Vec<Habit> = counts.keys().cloned().collect();
        habits.sort_by_key(|habit| std::cmp::Reverse(counts[habit]));
        habits.extend(usual_habits(framework, &collection, package));
        Self { collection, tests, habits, extensions }
    }
}

pub fn test_file_for(source: &str, files: &dyn Files) -> String {
    let package = Package::around(source, files);
    let layout = files.remember(&package.folder, || {
        Layout::of(&package, &Package::testing(source, files), files)
    });
    let Layout { collection, tests, habits, extensions } = &*layout;
    let resolver = Resolver::new(files);
    let mut named = tests.get(paths::stem(source)).into_iter().flatten();
    if let Some(own) = named.find(|test| is_about(test, source, &resolver)) {
        return own.clone();
    }

    let extensions = extensions_for(source, extensions);
    let guesses = habits
        .iter()
        .flat_map(|habit| extensions.iter().map(|it| habit.path(source, it, &package)))
        // Only for a runner that takes nothing else, since one that takes both may not compile it.
        .chain(habits.iter().map(|habit| habit.path(source, "ts", &package)));
    let is_free = |path: &String| {
        !files.contains(path)
            || paths::role(path) == Some(FileRole::Test) && is_about(path, source, &resolver)
    };
    let fitting = guesses.filter(is_free).find(|path| collection.includes(path));
    fitting.unwrap_or_else(|| habits[0].path(source, extensions[0], &package))
}

pub fn scaffold_file_for(source: &str, folder: &str, files: &dyn Files) -> String {
    let stem = paths::without_extension(source);
    let has_namesake =
        paths::EXTENSIONS.iter().filter(|it| files.contains(&format!("{stem}.{it}"))).count() > 1;
    let name = if has_namesake { source } else { stem };
    paths::join(folder, &format!("{name}.test.{}", own_extension(source)))
}

/// A test file that imports the source, or the file that passes it on, and no namesake of it.
fn is_about(test: &str, source: &str, resolver: &Resolver) -> bool {
    let Some(outline) = resolver.outline(test) else { return false };
    let imported =
        outline.imports.values().filter_map(|it| match resolver.target(test, &it.specifier)? {
            Target::File(file) => Some(file),
            Target::Package(_) => None,
        });
    let namesakes: Vec<String> =
        imported.filter(|file| paths::stem(file) == paths::stem(source)).collect();
    let declares_tests = resolver
        .files
        .read(test)
        .is_some_and(|text| ["test(", "it(", ".each("].iter().any(|it| text.contains(it)));
    declares_tests && (namesakes.is_empty() || namesakes.iter().any(|file| file == source))
}

fn suffix_of(test: &str) -> &'static str {
    SUFFIXES.into_iter().find(|suffix| paths::stem(test).ends_with(suffix)).unwrap_or_default()
}

fn plain_stem(test: &str) -> &str {
    paths::stem(test).trim_end_matches(suffix_of(test))
}

fn habit_of(test: &str, package: &Package) -> Habit {
    let inside = paths::folder_of(paths::below(test, &package.folder).unwrap_or(test));
    let folders: Vec<&str> = inside.split('/').collect();
    let folder = match folders.iter().position(|folder| TEST_FOLDERS.contains(folder)) {
        Some(0) if folders.get(1) == Some(&"unit") => Folder::Mirrored(folders[..2].join("/")),
        Some(0) => Folder::Mirrored(folders[0].to_owned()),
        Some(at) => Folder::Beside(folders[at].to_owned()),
        None => Folder::Beside(String::new()),
    };
    Habit { folder, suffix: suffix_of(test) }
}

fn usual_habits(framework: Framework, collection: &Collection, package: &Package) -> Vec<Habit> {
    let usual = if matches!(framework, Framework::Jest | Framework::Vitest) {
        ["tests", "test"]
    } else {
        ["test", "tests"]
    };
    let named = collection.folders().filter_map(|folder| paths::below(folder, &package.folder));
    let named = named.filter(|folder| folder.split('/').any(|it| TEST_FOLDERS.contains(&it)));
    let roots = named.chain(usual).chain(["spec"]).map(str::to_owned);
    let mut folders: Vec<Folder> =
        roots.flat_map(|it| [Folder::Mirrored(it.clone()), Folder::Flat(it)]).collect();
    folders.extend(["", "__tests__"].map(|name| Folder::Beside(name.to_owned())));
    let with_suffixes = |folder: &Folder| {
        SUFFIXES[..5]
            .iter()
            .map(|suffix| Habit { folder: folder.clone(), suffix })
            .collect::<Vec<_>>()
    };
    folders.iter().flat_map(with_suffixes).collect()
}

fn own_extension(source: &str) -> &str {
    match paths::extension(source) {
        "tsx" => "ts",
        "jsx" => "js",
        other => other,
    }
}

/// The likeliest first. TypeScript is tested from JavaScript where all the project's tests are that.
fn extensions_for<'a>(source: &'a str, usual: &'a [String]) -> Vec<&'a str> {
    let own = own_extension(source);
    let habit = usual.first().map(String::as_str).filter(|_| usual.iter().all(|it| it != own));
    habit
        .into_iter()
        .chain([own, if paths::is_typescript(source) { "ts" } else { "js" }, "js"])
        .collect()
}

impl Habit {
    fn path(&self, source: &str, extension: &str, package: &Package) -> String {
        let inside =
            paths::without_extension(paths::below(source, &package.folder).unwrap_or(source));
        let inside = ["src/", "lib/", "source/"]
            .iter()
            .find_map(|it| inside.strip_prefix(it))
            .unwrap_or(inside);
        let stem = match &self.folder {
            Folder::Mirrored(root) => paths::join(&package.folder, &format!("{root}/{inside}")),
            Folder::Flat(root) => {
                paths::join(&package.folder, &format!("{root}/{}", inside.replace('/', "-")))
            }
            Folder::Beside(name) => {
                paths::join(paths::folder_of(source), &format!("{name}/{}", paths::stem(source)))
            }
        };
        format!("{stem}{}.{extension}", self.suffix)
    }
}
