//! Writing a file so that it is always either the old one or the new one.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// Creates or replaces the file at `path` in one step. A symbolic link and permissions are kept.
pub fn write_whole(path: &Path, contents: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    write_via(path.parent().unwrap_or(&path), &path, contents)
}

/// As [`write_whole`], with the draft made in `drafts`, which is on the same file system.
pub(crate) fn write_via(drafts: &Path, path: &Path, contents: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    // Made like any other file, so that a new one gets the user's usual permissions.
    let mut draft = tempfile::Builder::new().make_in(drafts, |path| fs::File::create_new(path))?;
    if let Ok(old) = fs::metadata(&path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(contents)?;
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    Ok(())
}
