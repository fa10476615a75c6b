//! What a `composer.json` says about a package.

use quell_core::Files;
use quell_core::test_model::{folder_of, join_path};
use rustc_hash::FxHashSet;
use serde_json::Value;

const LARAVEL_PACKAGES: [&str; 4] = [
    "laravel/framework",
    "laravel/lumen-framework",
    "laravel-zero/framework",
    "orchestra/testbench",
];

pub(crate) struct Composer {
    pub folder: String,
    pub is_laravel: bool,
    pub mappings: Vec<Mapping>,
    /// Files and folders whose classes load whatever their names are.
    class_mapped: Vec<String>,
    /// The functions of the `files` that `autoload` lists.
    pub functions: FxHashSet<String>,
}

/// One folder of a PSR-4 prefix.
pub(crate) struct Mapping {
    /// Empty, or ending in `\`.
    pub prefix: String,
    pub folder: String,
    pub is_dev: bool,
}

impl Composer {
    pub fn read(path: &str, files: &dyn Files) -> Result<Self, serde_json::Error> {
        let manifest: Value = serde_json::from_str(&files.read(path).unwrap_or_default())?;
        let folder = folder_of(path);
        let paths = |listed: &Value| -> Vec<String> {
            let items = listed.as_array().map_or(std::slice::from_ref(listed), Vec::as_slice);
            items.iter().filter_map(Value::as_str).map(|item| join_path(folder, item)).collect()
        };
        let (mut mappings, mut class_mapped) = (Vec::new(), Vec::new());
        for (section, is_dev) in [(&manifest["autoload"], false), (&manifest["autoload-dev"], true)]
        {
            for (prefix, folders) in section["psr-4"].as_object().into_iter().flatten() {
                let mapping = |folder| Mapping { prefix: prefix.clone(), folder, is_dev };
                mappings.extend(paths(folders).into_iter().map(mapping));
            }
            for (prefix, folders) in section["psr-0"].as_object().into_iter().flatten() {
                let mapping = |folder: String| Mapping {
                    folder: join_path(&folder, &prefix.replace('\\', "/")),
                    prefix: prefix.split_terminator('\\').map(|part| format!("{part}\\")).collect(),
                    is_dev,
                };
                mappings.extend(paths(folders).into_iter().map(mapping));
            }
            class_mapped.extend(paths(&section["classmap"]));
            class_mapped.extend(paths(&section["files"]));
        }
        let loaded = paths(&manifest["autoload"]["files"]);
        let functions = loaded
            .iter()
            .filter_map(|path| files.read(path))
            .flat_map(|text| function_names(&text));
        let required = || {
            ["require", "require-dev"]
                .into_iter()
                .filter_map(|key| manifest[key].as_object())
                .flatten()
        };
        // CodeIgniter shares Laravel's layout.
        let has_laravel_layout =
            mappings.iter().any(|it| it.prefix == "App\\" && it.folder == join_path(folder, "app"))
                && !required().any(|(name, _)| {
                    name.starts_with("codeigniter")
                        || name.ends_with("/framework")
                        || name.starts_with("nette/")
                        || name.starts_with("slim/")
                });
        let is_laravel = required().any(|(name, _)| LARAVEL_PACKAGES.contains(&name.as_str()))
            || files.contains(&join_path(folder, "artisan"))
            || has_laravel_layout;
        Ok(Self {
            folder: folder.to_owned(),
            is_laravel,
            mappings,
            class_mapped,
            functions: functions.collect(),
        })
    }

    /// Whether Composer loads the class of this full name from `path`.
    pub fn resolves(&self, class: &str, path: &str) -> bool {
        self.class_mapped.iter().any(|mapped| below(path, mapped).is_some())
            || self.paths_of(class).any(|expected| expected == path)
    }

    /// The files in which PSR-4 looks for a class.
    pub fn paths_of(&self, class: &str) -> impl Iterator<Item = String> {
        self.mappings.iter().filter_map(move |mapping| {
            let rest = class.strip_prefix(&mapping.prefix)?;
            Some(join_path(&mapping.folder, &format!("{}.php", rest.replace('\\', "/"))))
        })
    }

    /// The name that PSR-4 asks of the class in `path`.
    pub fn class_at(&self, path: &str) -> Option<String> {
        let holding = self.mappings.iter().filter_map(|it| Some((it, below(path, &it.folder)?)));
        let (mapping, rest) = holding.min_by_key(|(_, rest)| rest.len())?;
        Some(format!("{}{}", mapping.prefix, rest.trim_end_matches(".php").replace('/', "\\")))
    }
}

/// The rest of `path`, if it is `folder` or lies in it. A `*` stands for any one folder.
fn below<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    folder.split_terminator('/').try_fold(path, |rest, wanted| {
        let (first, rest) = rest.split_once('/').unwrap_or((rest, ""));
        (first == wanted || wanted == "*").then_some(rest)
    })
}

fn function_names(text: &str) -> Vec<String> {
    let declared = text.lines().filter_map(|line| line.trim_start().strip_prefix("function "));
    declared.filter_map(|rest| Some(rest.split_once('(')?.0.trim().to_owned())).collect()
}
