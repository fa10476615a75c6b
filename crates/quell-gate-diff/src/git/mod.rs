//! The two sides of a change, from git.

mod base;
mod library;
mod program;
mod snapshot;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::ObjectId;
use quell_core::Files;
use quell_core::test_model::TestReader;

use self::snapshot::{Listing, Snapshot};
use crate::outcome::judge_paths;
use crate::{Error, Outcome};

/// What is asked of a repository. gix answers where it can, and else the `git` program does.
trait Store: Send + Sync {
    fn root(&self) -> &Path;
    /// The commit that a revision names.
    fn resolve(&self, revision: &str) -> Option<ObjectId>;
    /// The short name of the branch that a symbolic ref points at.
    fn target_of(&self, symbolic: &str) -> Option<String>;
    fn remotes(&self) -> Vec<String>;
    fn merge_base(&self, one: ObjectId, other: ObjectId) -> Result<Option<ObjectId>, Error>;
    /// The commits at which a shallow clone's history stops.
    fn shallow_edge(&self) -> Vec<ObjectId>;
    fn files_at(&self, commit: ObjectId) -> Result<Listing, Error>;
    /// The tracked and untracked files that exist now.
    fn working_files(&self) -> Result<Listing, Error>;
    fn blob(&self, id: ObjectId) -> Result<Vec<u8>, Error>;
}

/// A project before and after a change.
pub struct Change {
    root: PathBuf,
    base_name: String,
    base_commit: ObjectId,
    before: Snapshot,
    after: Snapshot,
}

impl Change {
    /// The change in the repository around `folder`, from the merge-base of `base` and `head` to `head`.
    ///
    /// With no `base`, the default branch is used. With no `head`, it is the working tree: committed,
    /// staged, unstaged and untracked files alike.
    pub fn open(folder: &Path, base: Option<&str>, head: Option<&str>) -> Result<Self, Error> {
        let store: Arc<dyn Store> = match library::Library::open(folder) {
            Some(library) => Arc::new(library),
            None => Arc::new(program::Program::open(folder)?),
        };
        let tip = match head {
            Some(head) => base::commit(&*store, head)?,
            None => store.resolve("HEAD").ok_or(Error::NoCommits)?,
        };
        let base_name =
            base.map_or_else(|| base::default_branch(&*store), |base| Ok(base.to_owned()))?;
        let base_commit = base::fork_point(&*store, &base_name, tip)?;
        let (before, after) = std::thread::scope(|scope| {
            let before = scope.spawn(|| store.files_at(base_commit));
            let after = if head.is_some() { store.files_at(tip) } else { store.working_files() };
            (before.join().expect("listing files does not panic"), after)
        });
        Ok(Self {
            root: store.root().to_owned(),
            base_name,
            base_commit,
            before: Snapshot::new(store.clone(), before?),
            after: Snapshot::new(store, after?),
        })
    }

    /// The top of the working tree, which findings' paths are relative to.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The revision that was asked for, or the default branch that was chosen.
    pub fn base_name(&self) -> &str {
        &self.base_name
    }

    /// The full hash of the merge-base.
    pub fn base_commit(&self) -> String {
        self.base_commit.to_string()
    }

    /// The files at the merge-base.
    pub fn before(&self) -> &dyn Files {
        &self.before
    }

    pub fn after(&self) -> &dyn Files {
        &self.after
    }

    /// The files that were added, removed or perhaps edited. One that was only touched may be among them.
    fn touched_paths(&self) -> Vec<&str> {
        self.before.paths_that_may_differ(&self.after)
    }

    /// Finds what the change weakened, on `threads` threads or else one for each core.
    pub fn judge(
        &self,
        readers: &[&dyn TestReader],
        threads: Option<NonZeroUsize>,
    ) -> Result<Outcome, Error> {
        let outcome =
            judge_paths(&self.before, &self.after, &self.touched_paths(), readers, threads)?;
        self.unless_unreadable(outcome)
    }

    fn unless_unreadable<T>(&self, result: T) -> Result<T, Error> {
        self.before.failure().or(self.after.failure()).map_or(Ok(result), Err)
    }
}

/// A file that was added, edited or deleted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedFile {
    pub path: String,
    /// Its text at the merge-base, with `\n` line endings. `None` if it is new.
    pub base_text: Option<String>,
}

/// The files under `folder` that differ from the merge-base of `reference` and HEAD, with paths from `folder`.
pub fn changed_files(folder: &Path, reference: &str) -> Result<Vec<ChangedFile>, Error> {
    let change = Change::open(folder, Some(reference), None)?;
    let real = |path: &Path| {
        path.canonicalize().map_err(|cause| Error::Unreadable {
            path: path.display().to_string(),
            cause: cause.to_string(),
        })
    };
    let prefix: String = real(folder)?
        .iter()
        .skip(real(&change.root)?.iter().count())
        .map(|part| format!("{}/", part.display()))
        .collect();
    let changed = change.touched_paths().into_iter().filter_map(|path| {
        let (relative, base_text) = (path.strip_prefix(&prefix)?, change.before.read(path));
        (base_text != change.after.read(path))
            .then(|| ChangedFile { path: relative.to_owned(), base_text })
    });
    change.unless_unreadable(changed.collect())
}
