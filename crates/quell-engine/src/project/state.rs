//! Working state in `.quell/`. It can be deleted at any time, so what cannot be read is taken as absent.

use std::path::PathBuf;
use std::{fs, io};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Project;
use crate::Error;

impl Project {
    fn state_path(&self, name: &str) -> PathBuf {
        self.root().join(".quell").join(name)
    }

    pub(crate) fn load_state<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.state_path(name)).ok()?).ok()
    }

    pub(crate) fn store_state(&self, name: &str, state: &impl Serialize) -> io::Result<()> {
        let path = self.state_path(name);
        let folder =
            self.state_folder(path.parent().map_or_else(|| self.state_path(""), PathBuf::from))?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        io::Write::write_all(&mut draft, &serde_json::to_vec(state)?)?;
        draft.persist(path)?;
        Ok(())
    }

    /// Creates or replaces a file of the project in one step. The draft is made in `.quell/`, so that a
    /// kill leaves no stray file among the user's.
    pub(crate) fn replace_file(&self, path: &str, contents: &[u8]) -> io::Result<()> {
        let path = self.root().join(path);
        if !path
            .ancestors()
            .find_map(|part| part.canonicalize().ok())
            .is_some_and(|real| real.starts_with(self.root()))
        {
            return Err(io::Error::other("a link leads it out of the project"));
        }
        crate::write::write_via(&self.state_folder(self.state_path(""))?, &path, contents)
    }

    /// Puts `before` in place of `written`, unless the file has been edited since. Says whether it did.
    pub(crate) fn take_back(
        &self,
        path: &str,
        written: &[u8],
        before: Option<&[u8]>,
    ) -> Result<bool, Error> {
        let is_unedited = fs::read(self.root().join(path)).is_ok_and(|now| now == written);
        if is_unedited {
            before
                .map_or_else(|| self.remove_file(path), |before| self.replace_file(path, before))
                .map_err(Error::io("restore", path))?;
        }
        Ok(is_unedited)
    }

    /// Removes a file that Quell made, and the folders that this leaves empty.
    pub(crate) fn remove_file(&self, path: &str) -> io::Result<()> {
        let path = self.root().join(path);
        fs::remove_file(&path)?;
        path.ancestors()
            .skip(1)
            .take_while(|folder| *folder != self.root() && fs::remove_dir(folder).is_ok())
            .for_each(drop);
        Ok(())
    }

    fn state_folder(&self, folder: PathBuf) -> io::Result<PathBuf> {
        if self.state_path("").components().as_path().is_symlink() || folder.is_symlink() {
            return Err(io::Error::other(
                ".quell is a link, and Quell writes only inside the project",
            ));
        }
        fs::create_dir_all(&folder)?;
        let ignore = self.state_path(".gitignore");
        if fs::symlink_metadata(&ignore).map_or(true, |file| file.len() == 0) {
            fs::write(ignore, "*\n")?;
        }
        Ok(folder)
    }
}
