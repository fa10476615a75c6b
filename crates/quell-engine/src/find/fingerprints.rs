//! Hashes that stand for the project's files.

use std::collections::BTreeSet;
use std::fs;
use std::sync::OnceLock;

use blake3::{Hash, Hasher};
use quell_core::{Files, stable_id};
use rayon::prelude::*;

use super::imports;
use crate::Project;
use crate::languages::is_code;
use crate::project::DiskFiles;

const MANIFESTS: [&str; 3] = ["pyproject.toml", "package.json", "composer.json"];

/// What decides how tests run, though git often ignores it. These lie at the root or beside a manifest.
const OFTEN_IGNORED: [&str; 18] = [
    ".env",
    ".env.test",
    ".env.testing",
    "Pipfile.lock",
    "bun.lock",
    "composer.lock",
    "node_modules/.modules.yaml",
    "node_modules/.package-lock.json",
    "node_modules/.yarn-integrity",
    "node_modules/.yarn-state.yml",
    "package-lock.json",
    "pdm.lock",
    "phpunit.xml",
    "pnpm-lock.yaml",
    "poetry.lock",
    "uv.lock",
    "vendor/composer/installed.json",
    "yarn.lock",
];

pub(crate) struct Fingerprints {
    /// In order.
    paths: Vec<String>,
    /// Of each file's path and content.
    own: Vec<Hash>,
    /// Of each file and all that it may load.
    deep: OnceLock<Vec<Hash>>,
    whole: String,
}

impl Fingerprints {
    pub(crate) fn of(project: &Project) -> Self {
        Self::of_files(&project.disk)
    }

    pub(super) fn of_files(disk: &DiskFiles) -> Self {
        let files: &dyn Files = disk;
        let beside = |name| files.named(name).into_iter().map(move |it| it.trim_end_matches(name));
        let folders = MANIFESTS.into_iter().flat_map(beside).chain([""]);
        let ignored =
            folders.flat_map(|folder| OFTEN_IGNORED.map(|name| format!("{folder}{name}")));
        let ignored = ignored.filter(|path| disk.root().join(path).is_file());
        let listed: BTreeSet<String> = files.paths().iter().cloned().chain(ignored).collect();
        let hash = |path: String| {
            let mut hasher = Hasher::new();
            // A file that cannot be read counts as empty, to Quell as to its tests.
            let _ = fs::File::open(disk.root().join(&path))
                .and_then(|file| hasher.update_reader(file).map(drop));
            // A report that is being redirected into the project is empty as yet.
            let counts = hasher.count() > 0 || is_code(&path);
            let hash = hasher.update(&[0]).update(path.as_bytes()).finalize();
            counts.then_some((path, hash))
        };
        let (paths, own): (_, Vec<_>) = listed.into_par_iter().filter_map(hash).unzip();
        let whole = joined(own.iter().copied()).to_string();
        Self { paths, own, deep: OnceLock::new(), whole }
    }

    pub(crate) fn of_all(&self) -> String {
        self.whole.clone()
    }

    /// Leaves out other files, since the machines of one run may each hold reports and logs of their own.
    pub(super) fn of_code(&self) -> String {
        stable_id(&[env!("CARGO_PKG_VERSION"), &self.of_some(is_code).to_string()])
    }

    pub(super) fn of_some(&self, is_wanted: impl Fn(&str) -> bool) -> Hash {
        let files = self.paths.iter().zip(&self.own);
        joined(files.filter(|(path, _)| is_wanted(path)).map(|(_, hash)| *hash))
    }

    /// Gives, for a path, a hash of the file and all that it may load.
    pub(super) fn with_imports(
        &self,
        files: &dyn Files,
    ) -> impl Fn(&str) -> Option<Hash> + use<'_> {
        let deep = self.deep.get_or_init(|| imports::deep_hashes(&self.paths, &self.own, files));
        |path| self.paths.binary_search_by(|known| known.as_str().cmp(path)).ok().map(|at| deep[at])
    }
}

/// One hash for a set of them.
pub(super) fn joined(hashes: impl IntoIterator<Item = Hash>) -> Hash {
    let mut hashes: Vec<[u8; 32]> = hashes.into_iter().map(Into::into).collect();
    hashes.sort_unstable();
    hashes.dedup();
    blake3::hash(hashes.as_flattened())
}
