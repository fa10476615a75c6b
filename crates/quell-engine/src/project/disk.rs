//! The project's files on disk.

use std::path::{Path, PathBuf};
use std::{fs, io};

use encoding_rs::{Encoding, UTF_8};
use quell_core::{Files, Memo};

/// Folders of other people's code and of working state, whether or not git ignores them.
const FOREIGN_FOLDERS: [&str; 12] = [
    ".git",
    ".quell",
    ".tox",
    ".nox",
    ".mypy_cache",
    ".ruff_cache",
    ".pytest_cache",
    ".stryker-tmp",
    "__pycache__",
    "node_modules",
    "site-packages",
    "bower_components",
];
/// Files that show a folder to be an environment, a build or a copy.
const FOREIGN_MARKERS: [&str; 5] =
    ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "composer/installed.json", "mutmut-stats.json"];

pub(crate) struct DiskFiles {
    root: PathBuf,
    paths: Vec<String>,
    memo: Memo,
}

impl DiskFiles {
    /// Lists the files that git does not ignore. Links are left out: what they point to is either
    /// listed under its own name or not the project's.
    pub(crate) fn list(root: PathBuf) -> Self {
        let is_own = |entry: &ignore::DirEntry| {
            let is_foreign = || {
                FOREIGN_FOLDERS.iter().any(|name| entry.file_name() == *name)
                    || FOREIGN_MARKERS.iter().any(|marker| entry.path().join(marker).exists())
                    || (entry.file_name() == "vendor"
                        && entry.path().with_file_name("composer.json").exists())
            };
            entry.depth() == 0
                || !entry.file_type().is_some_and(|kind| kind.is_dir())
                || !is_foreign()
        };
        let walk = ignore::WalkBuilder::new(&root)
            .hidden(false)
            .parents(false)
            .require_git(false)
            .filter_entry(is_own)
            .build();
        let files =
            walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        let mut paths: Vec<String> =
            files.filter_map(|entry| relative(&root, entry.path())).collect();
        paths.sort_unstable();
        Self { root, paths, memo: Memo::default() }
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }
}

/// Whether a listed file is data that is shared along with the tests, going by its path.
pub(super) fn is_fixture(path: &str) -> bool {
    const FOLDERS: [&str; 6] = ["test", "tests", "spec", "fixtures", "testdata", "snapshots"];
    let path = path.to_lowercase();
    path.rsplit('/').skip(1).any(|folder| FOLDERS.contains(&folder.trim_matches('_')))
        && ![".env", "secret", "credential"].iter().any(|word| path.contains(word))
}

/// `path` from `root`, with `/`.
pub(super) fn relative(root: &Path, path: &Path) -> Option<String> {
    Some(path.strip_prefix(root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
}

impl Files for DiskFiles {
    fn read(&self, path: &str) -> Option<String> {
        StoredText::read(&self.root.join(path)).ok().map(|stored| stored.text)
    }

    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn memo(&self) -> Option<&Memo> {
        Some(&self.memo)
    }
}

/// A file's text, and what it takes to store another text in the same way.
pub(crate) struct StoredText {
    pub text: String,
    pub bytes: Vec<u8>,
    encoding: &'static Encoding,
}

impl StoredText {
    pub(crate) fn read(path: &Path) -> io::Result<Self> {
        let bytes = fs::read(path)?;
        let (text, encoding, _) = declared_encoding(&bytes).unwrap_or(UTF_8).decode(&bytes);
        Ok(Self { text: text.into_owned(), encoding, bytes })
    }

    /// `text` in the encoding of the file that it replaces, unless that would change what the file holds.
    pub(crate) fn bytes_for(old: Option<&Self>, text: &str) -> io::Result<Vec<u8>> {
        let Some(old) = old else { return Ok(text.into()) };
        let mark = Encoding::for_bom(&old.bytes).map_or(0, |(_, length)| length);
        let (encoded, _, is_lossy) = old.encoding.encode(text);
        if is_lossy || *old.encoding.encode(&old.text).0 != old.bytes[mark..] {
            return Err(io::Error::other("its encoding would change; save it as UTF-8"));
        }
        Ok([&old.bytes[..mark], &encoded].concat())
    }
}

/// The encoding that a `# coding: NAME` comment on one of the first two lines names.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let comments = bytes.split(|&byte| byte == b'\n').take(2).filter(|line| line.starts_with(b"#"));
    let declaration =
        comments.filter_map(|line| str::from_utf8(line).ok()?.split_once("coding")).next()?.1;
    let name = declaration.strip_prefix([':', '='])?.split_whitespace().next()?;
    Encoding::for_label(name.replace("latin-", "latin").replace("latin_", "latin").as_bytes())
}
