//! The two sides of a change, from git.

mod base;
mod library;
mod program;
mod snapshot;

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
        let base_name = base.map_or_else(|| base::default_branch(&*store), |base| Ok(base.to_owned()))?;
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
    pub fn touched_paths(&self) -> Vec<&str> {
        self.before.paths_that_may_differ(&self.after)
    }

    pub fn judge(&self, readers: &[&dyn TestReader]) -> Result<Outcome, Error> {
        let outcome = judge_paths(&self.before, &self.after, &self.touched_paths(), readers)?;
        self.before.failure().or(self.after.failure()).map_or(Ok(outcome), Err)
    }
}
