//! The files of one commit, or of the working tree.

use std::io::Read;
use std::sync::{Arc, OnceLock};

use gix::ObjectId;
use quell_core::Files;
use quell_core::syntax::MAX_FILE_BYTES;

use super::Store;
use crate::Error;

/// Regular files, in any order. Links and submodules are left out.
pub(super) type Listing = Vec<(String, Content)>;

#[derive(Clone, Copy)]
pub(super) enum Content {
    Stored(ObjectId),
    /// On disk, where it is quicker to read, and known to be this blob.
    Clean(ObjectId),
    /// On disk, and perhaps unlike anything that git holds.
    Edited,
}

impl Content {
    fn id(self) -> Option<ObjectId> {
        match self {
            Self::Stored(id) | Self::Clean(id) => Some(id),
            Self::Edited => None,
        }
    }
}

pub(super) struct Snapshot {
    store: Arc<dyn Store>,
    paths: Vec<String>,
    contents: Vec<Content>,
    /// The first read that failed. Such a file must not pass for one that was added or deleted.
    failure: OnceLock<Error>,
}

impl Snapshot {
    pub fn new(store: Arc<dyn Store>, mut listing: Listing) -> Self {
        listing.sort_by(|a, b| a.0.cmp(&b.0));
        listing.dedup_by(|a, b| a.0 == b.0);
        let (paths, contents) = listing.into_iter().unzip();
        Self { store, paths, contents, failure: OnceLock::new() }
    }

    pub fn failure(&self) -> Option<Error> {
        self.failure.get().cloned()
    }

    pub fn paths_that_may_differ<'a>(&'a self, other: &'a Self) -> Vec<&'a str> {
        let (mut paths, mut others) =
            (Vec::new(), other.paths.iter().zip(&other.contents).peekable());
        for (path, content) in self.paths.iter().zip(&self.contents) {
            paths.extend(
                std::iter::from_fn(|| others.next_if(|(next, _)| *next < path))
                    .map(|(added, _)| added.as_str()),
            );
            if others
                .next_if(|(next, _)| *next == path)
                .is_none_or(|(_, now)| now.id() != content.id())
            {
                paths.push(path);
            }
        }
        paths.extend(others.map(|(added, _)| added.as_str()));
        paths
    }

    fn content(&self, path: &str) -> Option<Content> {
        self.paths
            .binary_search_by(|known| known.as_str().cmp(path))
            .ok()
            .map(|at| self.contents[at])
    }

    fn bytes(&self, path: &str, content: Content) -> Result<Vec<u8>, Error> {
        let Content::Stored(id) = content else {
            // Enough is read to tell that a file is too large, whatever its line endings.
            let mut bytes = Vec::with_capacity(1 << 14);
            let file = std::fs::File::open(self.store.root().join(path));
            let read =
                file.and_then(|file| file.take(4 * MAX_FILE_BYTES as u64).read_to_end(&mut bytes));
            return read.map(|_| bytes).map_err(|cause| Error::Unreadable {
                path: path.to_owned(),
                cause: cause.to_string(),
            });
        };
        self.store.blob(id)
    }
}

impl Files for Snapshot {
    fn read(&self, path: &str) -> Option<String> {
        let bytes =
            self.bytes(path, self.content(path)?).map_err(|error| self.failure.set(error)).ok()?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        Some(if text.contains('\r') { text.replace("\r\n", "\n") } else { text.into_owned() })
    }

    fn paths(&self) -> &[String] {
        &self.paths
    }
}
