//! A repository read through gix.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use gix::bstr::{BStr, ByteSlice};
use gix::index::entry::{Flags, Mode, Stat, stat};
use gix::{ObjectId, Repository};

use super::Store;
use super::snapshot::{Content, Listing};
use crate::Error;

pub(super) struct Library {
    root: PathBuf,
    shared: gix::ThreadSafeRepository,
    /// Handles that no thread is using. Each keeps its caches.
    idle: Mutex<Vec<Repository>>,
}

impl Library {
    /// `None` for what gix cannot read: reftable refs, a partial clone or a sparse index.
    pub fn open(folder: &Path) -> Option<Self> {
        let repository = gix::discover_with_environment_overrides(folder).ok()?;
        let config = repository.config_snapshot();
        let is_partial = repository
            .remote_names()
            .iter()
            .any(|remote| config.string(format!("remote.{remote}.promisor").as_str()).is_some());
        let is_unusual = ["extensions.refStorage", "extensions.partialClone", "index.sparse"]
            .iter()
            .any(|key| {
                config
                    .string(*key)
                    .is_some_and(|value| !matches!(value.as_slice(), b"false" | b"files"))
            });
        // With only GIT_DIR set, git takes the current folder as the working tree.
        let is_redirected =
            std::env::var_os("GIT_DIR").is_some() || std::env::var_os("GIT_INDEX_FILE").is_some();
        if is_partial || is_unusual || is_redirected {
            return None;
        }
        let root = std::path::absolute(repository.workdir()?).ok()?;
        Some(Self {
            root,
            shared: repository.clone().into_sync(),
            idle: Mutex::new(vec![repository]),
        })
    }

    fn with<T>(&self, work: impl FnOnce(&Repository) -> T) -> T {
        let idle = || self.idle.lock().expect("nothing panics under this lock");
        let handle = idle().pop();
        let repository = handle.unwrap_or_else(|| self.shared.to_thread_local());
        let result = work(&repository);
        idle().push(repository);
        result
    }

    fn untracked(&self, index: &gix::index::State) -> Result<Listing, Error> {
        self.with(|repository| {
            let options = repository
                .dirwalk_options()
                .map_err(Error::git)?
                .emit_untracked(gix::dir::walk::EmissionMode::Matching);
            let mut found = gix::dir::walk::delegate::Collect::default();
            repository
                .dirwalk(index, None::<&BStr>, &AtomicBool::new(false), options, &mut found)
                .map_err(Error::git)?;
            let files = found
                .unorded_entries
                .into_iter()
                .filter(|(entry, _)| entry.disk_kind == Some(gix::dir::entry::Kind::File));
            Ok(files
                .filter_map(|(entry, _)| {
                    Some((entry.rela_path.to_str().ok()?.to_owned(), Content::Edited))
                })
                .collect())
        })
    }

    /// What a tracked file holds now. Marks such as assume-unchanged are not taken on trust.
    fn tracked(
        &self,
        index: &gix::index::State,
        entry: &gix::index::Entry,
    ) -> Option<(String, Content)> {
        let path = entry.path(index).to_str().ok().filter(|_| entry.mode != Mode::COMMIT)?;
        let Ok(metadata) = gix::index::fs::Metadata::from_path_no_follow(&self.root.join(path))
        else {
            let is_left_out =
                entry.flags.contains(Flags::SKIP_WORKTREE) && entry.mode != Mode::SYMLINK;
            return is_left_out.then(|| (path.to_owned(), Content::Stored(entry.id)));
        };
        let options =
            stat::Options { use_nsec: entry.stat.mtime.nsecs != 0, ..stat::Options::default() };
        let is_clean = entry.stage_raw() == 0
            && !entry.flags.contains(Flags::INTENT_TO_ADD)
            && Stat::from_fs(&metadata).is_ok_and(|now| entry.stat.matches(&now, options))
            && !entry.stat.is_racy(index.timestamp(), options);
        metadata.is_file().then(|| {
            (path.to_owned(), if is_clean { Content::Clean(entry.id) } else { Content::Edited })
        })
    }
}

impl Store for Library {
    fn root(&self) -> &Path {
        &self.root
    }

    fn resolve(&self, revision: &str) -> Option<ObjectId> {
        self.with(|repository| {
            Some(
                repository
                    .rev_parse_single(revision)
                    .ok()?
                    .object()
                    .ok()?
                    .peel_to_commit()
                    .ok()?
                    .id,
            )
        })
    }

    fn target_of(&self, symbolic: &str) -> Option<String> {
        self.with(|repository| {
            Some(
                repository
                    .find_reference(symbolic)
                    .ok()?
                    .target()
                    .try_name()?
                    .shorten()
                    .to_string(),
            )
        })
    }

    fn remotes(&self) -> Vec<String> {
        self.with(|repository| repository.remote_names().iter().map(ToString::to_string).collect())
    }

    fn merge_base(&self, one: ObjectId, other: ObjectId) -> Result<Option<ObjectId>, Error> {
        self.with(|repository| {
            Ok(repository.merge_base(one, other).map_err(Error::git)?.map(gix::Id::detach))
        })
    }

    fn shallow_edge(&self) -> Vec<ObjectId> {
        let commits = self.with(|repository| repository.shallow_commits().ok().flatten());
        commits.map(|commits| commits.iter().copied().collect()).unwrap_or_default()
    }

    fn files_at(&self, commit: ObjectId) -> Result<Listing, Error> {
        self.with(|repository| {
            let top = repository
                .find_commit(commit)
                .map_err(Error::git)?
                .tree_id()
                .map_err(Error::git)?
                .detach();
            let (mut files, mut folders) = (Vec::new(), vec![(String::new(), top)]);
            while let Some((prefix, id)) = folders.pop() {
                for entry in repository
                    .find_tree(id)
                    .map_err(Error::git)?
                    .decode()
                    .map_err(Error::git)?
                    .entries
                {
                    let Ok(name) = entry.filename.to_str() else { continue };
                    if entry.mode.is_tree() {
                        folders.push(([&prefix, name, "/"].concat(), entry.oid.to_owned()));
                    } else if entry.mode.is_blob() {
                        files.push((
                            [&prefix, name].concat(),
                            Content::Stored(entry.oid.to_owned()),
                        ));
                    }
                }
            }
            Ok(files)
        })
    }

    fn working_files(&self) -> Result<Listing, Error> {
        let index = self.with(|repository| repository.index_or_empty()).map_err(Error::git)?;
        std::thread::scope(|scope| {
            let untracked = scope.spawn(|| self.untracked(&index));
            let mut files: Listing =
                index.entries().iter().filter_map(|entry| self.tracked(&index, entry)).collect();
            files.extend(untracked.join().expect("listing files does not panic")?);
            Ok(files)
        })
    }

    fn blob(&self, id: ObjectId) -> Result<Vec<u8>, Error> {
        self.with(|repository| Ok(repository.find_blob(id).map_err(Error::git)?.take_data()))
    }
}
