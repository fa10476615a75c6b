//! A repository read through the `git` program.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use gix::ObjectId;
use rustc_hash::FxHashSet;

use super::Store;
use super::snapshot::{Content, Listing};
use crate::Error;

pub(super) struct Program {
    /// Where git is run, since `GIT_DIR` and its kin may be relative to it.
    folder: PathBuf,
    root: PathBuf,
}

impl Program {
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let mut program = Self { folder: folder.to_owned(), root: PathBuf::new() };
        program.root = match program.text(&["rev-parse", "--show-toplevel"]) {
            Ok(root) => root.into(),
            Err(Error::Git(cause))
                if cause.contains("not a git repository") || cause.contains("work tree") =>
            {
                return Err(Error::NotARepository(
                    std::path::absolute(folder).as_deref().unwrap_or(folder).display().to_string(),
                ));
            }
            Err(other) => return Err(other),
        };
        Ok(program)
    }

    fn output(&self, arguments: &[&str]) -> Result<Output, Error> {
        let mut git = Command::new("git");
        git.current_dir(&self.folder)
            .env("LC_ALL", "C")
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_TERMINAL_PROMPT", "0");
        git.args(arguments)
            .output()
            .map_err(|cause| Error::Git(format!("cannot start `git`: {cause}")))
    }

    fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>, Error> {
        let output = self.output(arguments)?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(Error::git(String::from_utf8_lossy(&output.stderr).trim()))
        }
    }

    fn text(&self, arguments: &[&str]) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?).trim_end_matches('\n').to_owned())
    }

    /// Runs `ls-files` over the whole working tree.
    fn list(&self, options: &[&str]) -> Result<String, Error> {
        self.text(&[&["ls-files", "-z", "--full-name"], options, &["--", ":/"]].concat())
    }
}

impl Store for Program {
    fn root(&self) -> &Path {
        &self.root
    }

    fn resolve(&self, revision: &str) -> Option<ObjectId> {
        self.text(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
            .ok()?
            .parse()
            .ok()
    }

    fn target_of(&self, symbolic: &str) -> Option<String> {
        self.text(&["symbolic-ref", "--short", symbolic]).ok()
    }

    fn remotes(&self) -> Vec<String> {
        self.text(&["remote"]).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    fn merge_base(&self, one: ObjectId, other: ObjectId) -> Result<Option<ObjectId>, Error> {
        let output = self.output(&["merge-base", &one.to_string(), &other.to_string()])?;
        match output.status.code() {
            Some(0 | 1) => Ok(String::from_utf8_lossy(&output.stdout).trim().parse().ok()),
            _ => Err(Error::git(String::from_utf8_lossy(&output.stderr).trim())),
        }
    }

    fn shallow_edge(&self) -> Vec<ObjectId> {
        let file = self.text(&["rev-parse", "--git-path", "shallow"]).ok();
        let listed = file.and_then(|file| std::fs::read_to_string(self.folder.join(file)).ok());
        listed.unwrap_or_default().lines().filter_map(|line| line.parse().ok()).collect()
    }

    fn files_at(&self, commit: ObjectId) -> Result<Listing, Error> {
        let entry = |record: &str| {
            let (about, path) = record.split_once('\t').filter(|_| record.starts_with("100"))?;
            Some((path.to_owned(), Content::Stored(about.rsplit(' ').next()?.parse().ok()?)))
        };
        Ok(self
            .text(&["ls-tree", "-r", "-z", "--full-tree", &commit.to_string()])?
            .split('\0')
            .filter_map(entry)
            .collect())
    }

    fn working_files(&self) -> Result<Listing, Error> {
        let (index, dirty) = (
            self.list(&["--stage", "-v"])?,
            self.list(&["--modified", "--others", "--exclude-standard"])?,
        );
        let mut dirty: FxHashSet<&str> = dirty.split('\0').collect();
        let mut files = Listing::new();
        for (about, path) in index.split('\0').filter_map(|record| record.split_once('\t')) {
            let [tag, mode, id, _] = about.split(' ').collect::<Vec<_>>()[..] else { continue };
            // Any tag but `H` means that git did not look at the file.
            let is_left_out = tag.eq_ignore_ascii_case("S") && !self.root.join(path).exists();
            if tag != "H" && !is_left_out {
                dirty.insert(path);
            } else if mode.starts_with("100") && !dirty.contains(path) {
                files.extend(id.parse().ok().map(|id| (path.to_owned(), Content::Stored(id))));
            }
        }
        let is_file = |path: &&str| {
            self.root.join(path).symlink_metadata().is_ok_and(|found| found.is_file())
        };
        files.extend(
            dirty.into_iter().filter(is_file).map(|path| (path.to_owned(), Content::Edited)),
        );
        Ok(files)
    }

    fn blob(&self, id: ObjectId) -> Result<Vec<u8>, Error> {
        self.bytes(&["cat-file", "blob", &id.to_string()])
    }
}
