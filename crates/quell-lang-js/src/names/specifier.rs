//! Which file an import names.

use quell_core::Files;
use serde_json::Value as Json;

use crate::package::{Package, read_json};
use crate::paths::{self, EXTENSIONS};

const BUILD_FOLDERS: [&str; 7] = ["dist", "build", "lib", "out", "esm", "cjs", "es"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    File(String),
    Package(String),
}

/// `None` for a relative import of something that is not there.
pub fn locate(from: &str, specifier: &str, files: &dyn Files) -> Option<Target> {
    if specifier.starts_with('.') {
        let path = paths::join(paths::folder_of(from), specifier);
        let folder = || Package::at(&path, files).and_then(|package| entry(&package, "", files));
        return source_of(&path, files).or_else(folder).map(Target::File);
    }
    let is_builtin = specifier.starts_with("node:");
    let own = || aliased(from, specifier, files).or_else(|| in_workspace(specifier, files));
    let file = if is_builtin { None } else { own() };
    Some(file.map_or_else(|| Target::Package(specifier.to_owned()), Target::File))
}

fn file_at(path: &str, files: &dyn Files) -> Option<String> {
    let is_code = EXTENSIONS.contains(&paths::extension(path));
    let stem = if is_code { paths::without_extension(path) } else { path };
    let index = paths::join(path, "index");
    let guesses = [stem, &index].into_iter().flat_map(|stem| {
        EXTENSIONS.iter().chain(&["d.ts"]).map(move |extension| format!("{stem}.{extension}"))
    });
    std::iter::once(path.to_owned()).chain(guesses).find(|guess| files.contains(guess))
}

/// The file at `path`, or the source that it is built from.
fn source_of(path: &str, files: &dyn Files) -> Option<String> {
    let parts: Vec<&str> = path.split('/').collect();
    let built_from = || {
        let start = parts.iter().position(|part| BUILD_FOLDERS.contains(part))?;
        let rest = parts[start..].iter().skip_while(|part| BUILD_FOLDERS.contains(part));
        let source: Vec<&str> =
            parts[..start].iter().chain(&["src"]).chain(rest).copied().collect();
        file_at(&source.join("/"), files)
    };
    file_at(path, files)
        .filter(|file| paths::role(file).is_some())
        .or_else(built_from)
        .or_else(|| file_at(path, files))
}

/// Through the `paths` and `baseUrl` of the nearest TypeScript settings.
fn aliased(from: &str, specifier: &str, files: &dyn Files) -> Option<String> {
    let names = ["tsconfig.json", "jsconfig.json"];
    let mut configs =
        paths::folders_above(from).flat_map(|at| names.map(|name| paths::join(at, name)));
    let mut config = configs.find(|config| files.contains(config))?;
    for _ in 0..4 {
        let settings = read_json(&config, files)?;
        let options = &settings["compilerOptions"];
        let base =
            paths::join(paths::folder_of(&config), options["baseUrl"].as_str().unwrap_or("."));
        let mut aliases = options["paths"].as_object().into_iter().flatten();
        let found = aliases.find_map(|(pattern, targets)| {
            let target = substitute(pattern, targets[0].as_str()?, specifier)?;
            source_of(&paths::join(&base, &target), files)
        });
        let from_base =
            || file_at(&paths::join(&base, options.get("baseUrl").and(Some(specifier))?), files);
        if let Some(found) = found.or_else(from_base) {
            return Some(found);
        }
        config = paths::join(paths::folder_of(&config), settings["extends"].as_str()?);
    }
    None
}

fn substitute(pattern: &str, target: &str, specifier: &str) -> Option<String> {
    match pattern.split_once('*') {
        Some((head, tail)) => {
            Some(target.replace('*', specifier.strip_prefix(head)?.strip_suffix(tail)?))
        }
        None => (pattern == specifier).then(|| target.to_owned()),
    }
}

/// A package of this project, named by its name.
fn in_workspace(specifier: &str, files: &dyn Files) -> Option<String> {
    let name_parts = if specifier.starts_with('@') { 2 } else { 1 };
    let name = specifier.split('/').take(name_parts).collect::<Vec<_>>().join("/");
    let own_name = paths::file_name_of(&name);
    let manifests = files.named("package.json");
    let folders = manifests.iter().filter_map(|path| path.strip_suffix("/package.json"));
    let likely =
        folders.filter(|folder| own_name.ends_with(paths::file_name_of(folder))).chain([""]);
    let mut packages = likely.filter_map(|folder| Package::at(folder, files));
    let package = packages.find(|package| package.manifest["name"] == name.as_str())?;
    entry(&package, &specifier[name.len()..], files)
}

/// The source behind a package's entry point, or behind a `/subpath` of it.
fn entry(package: &Package, subpath: &str, files: &dyn Files) -> Option<String> {
    let manifest = &package.manifest;
    let mut declared = Vec::new();
    strings_in(&manifest["exports"][format!(".{subpath}")], &mut declared);
    if subpath.is_empty() {
        for key in ["source", "main", "module", "exports"] {
            strings_in(&manifest[key], &mut declared);
        }
    }
    let in_source = format!("src{subpath}");
    let guesses = declared.into_iter().chain([subpath, &in_source]);
    let mut found =
        guesses.filter_map(|guess| source_of(&paths::join(&package.folder, guess), files));
    found.find(|file| paths::role(file).is_some() && !paths::is_markdown(file))
}

fn strings_in<'a>(json: &'a Json, found: &mut Vec<&'a str>) {
    match json {
        Json::String(text) => found.push(text),
        Json::Object(conditions) => conditions.values().for_each(|it| strings_in(it, found)),
        _ => {}
    }
}
