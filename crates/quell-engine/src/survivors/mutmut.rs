//! The survivors of mutmut 3.
//!
//! For each source file it keeps a copy under `mutants/` that has every version of every function,
//! and beside that a `.meta` file with the test run's exit code for each.

use std::collections::{BTreeMap, HashMap};

use quell_core::test_model::join_path;
use quell_extract::Codebase;
use serde::Deserialize;

use super::Survivor;
use crate::{Notice, Project};

/// Stands between the class and the method in a mangled name.
const SEPARATOR: char = 'ǁ';

#[derive(Deserialize)]
struct Meta {
    exit_code_by_key: BTreeMap<String, Option<i64>>,
}

pub(super) fn read(
    project: &Project,
    codebase: &Codebase,
    package: &str,
    notices: &mut Vec<Notice>,
) -> Vec<Survivor> {
    let folder = join_path(package, "mutants");
    if !project.root().join(&folder).is_dir() {
        return Vec::new();
    }
    let mut survivors = Vec::new();
    for path in codebase.files.iter().map(|file| &file.text.path) {
        let Some(within) = path.strip_prefix(package) else { continue };
        let copy = join_path(&folder, within.trim_start_matches('/'));
        let meta_path = format!("{copy}.meta");
        let Some(meta) = project.files().read(&meta_path) else { continue };
        match of_file(project, codebase, path, &copy, &meta) {
            Ok(found) => survivors.extend(found),
            Err(why) => notices
                .push(Notice::about(&meta_path, format!("is not as mutmut 3 writes it: {why}"))),
        }
    }
    survivors
}

fn of_file(
    project: &Project,
    codebase: &Codebase,
    path: &str,
    copy: &str,
    meta: &str,
) -> Result<Vec<Survivor>, String> {
    let mut codes =
        serde_json::from_str::<Meta>(meta).map_err(|error| error.to_string())?.exit_code_by_key;
    codes.retain(|_, code| *code == Some(0));
    if codes.is_empty() {
        return Ok(Vec::new());
    }
    let text = project.files().read(copy).ok_or(format!("{copy} is missing"))?;
    let tree = (codebase.language.mutation_syntax().parse)(copy, &text)
        .map_err(|error| error.to_string())?;
    let mut versions: HashMap<&str, &str> = HashMap::new();
    quell_core::syntax::walk(tree.root_node(), |node| {
        let name =
            node.child_by_field_name("name").filter(|_| node.kind() == "function_definition");
        versions.extend(
            name.map(|name| (&text[name.byte_range()], &text[name.end_byte()..node.end_byte()])),
        );
        name.is_none()
    });
    let version = |name: &str| Some(versions.get(name)?.trim_end().replace("\r\n", "\n"));
    let survivor = |key: &String| {
        let name = key.rsplit('.').next()?;
        let mangled = name.rsplit_once("__mutmut_")?.0;
        let function = match mangled.split(SEPARATOR).collect::<Vec<_>>()[..] {
            [_, class, "__init__"] => class.to_owned(),
            [.., class, method] => format!("{class}.{method}"),
            _ => mangled.strip_prefix("x_")?.to_owned(),
        };
        let (before, after) = (version(&format!("{mangled}__mutmut_orig"))?, version(name)?);
        Some(Survivor {
            tool: "mutmut".to_owned(),
            file: path.to_owned(),
            function,
            line: None,
            before,
            after,
        })
    };
    codes.keys().map(|key| survivor(key).ok_or(format!("{copy} does not have {key}"))).collect()
}
