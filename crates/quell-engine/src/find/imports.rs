//! Which files a file may load.
//!
//! In all three languages, loading a file means naming it, or its folder for an index file. So a file
//! is taken to load every file whose name is a word in it, which errs on the safe side.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Project;
use crate::languages::LANGUAGES;

pub(super) struct Imports {
    /// By position among the project's paths, the names that each file mentions.
    mentions: Vec<Vec<usize>>,
    /// The files that go by each name.
    namesakes: Vec<Vec<usize>>,
}

impl Imports {
    pub(super) fn of(project: &Project) -> Self {
        let paths = project.files().paths();
        let mut names: FxHashMap<&str, usize> = FxHashMap::default();
        let mut namesakes: Vec<Vec<usize>> = Vec::new();
        for (position, path) in paths.iter().enumerate().filter(|(_, path)| is_code(path)) {
            let mut parts = path.rsplit('/');
            let stem = parts.next().and_then(|name| words(name).next()).unwrap_or_default();
            let folder = parts
                .next()
                .and_then(|name| words(name).next())
                .filter(|_| ["__init__", "index"].contains(&stem));
            for name in folder.into_iter().chain([stem]).filter(|name| *name != "__init__") {
                let next = names.len();
                let name = *names.entry(name).or_insert(next);
                namesakes.resize_with(names.len(), Vec::new);
                namesakes[name].push(position);
            }
        }
        let mentions_of = |path: &String| {
            let text =
                is_code(path).then(|| project.files().read(path)).flatten().unwrap_or_default();
            // A relative import names no folder, but loads the index file of one on its own path.
            let named = words(&text).chain(words(path)).filter_map(|word| names.get(word).copied());
            named.collect::<BTreeSet<usize>>().into_iter().collect()
        };
        Self { mentions: paths.par_iter().map(mentions_of).collect(), namesakes }
    }

    /// `files` and all that they may load, directly or not.
    pub(super) fn closure(&self, files: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        let mut pending: Vec<usize> = files.into_iter().collect();
        let (mut found, mut followed) = (BTreeSet::new(), BTreeSet::new());
        while let Some(file) = pending.pop() {
            if found.insert(file) {
                pending.extend(
                    self.mentions[file]
                        .iter()
                        .filter(|&&name| followed.insert(name))
                        .flat_map(|&name| &self.namesakes[name]),
                );
            }
        }
        found
    }
}

pub(super) fn is_code(path: &str) -> bool {
    LANGUAGES.iter().any(|language| language.role(path).is_some())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}
