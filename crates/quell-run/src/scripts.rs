//! Scripts that are embedded in the binary, put where an interpreter can read them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use quell_core::runner::RunError;

use crate::os::TempFolder;
use crate::sandbox::no_temp_folder;

/// A folder that sandboxed processes can read but not change. It goes with its last clone.
#[derive(Clone, Debug)]
pub struct Scripts(Arc<TempFolder>);

impl Scripts {
    /// Writes each text under its relative name, which may hold folders.
    pub fn unpack(files: &[(&str, &str)]) -> Result<Self, RunError> {
        let write_all = || -> io::Result<TempFolder> {
            let folder = TempFolder::new()?;
            for (name, text) in files {
                let path = folder.path().join(name);
                path.parent().map_or(Ok(()), fs::create_dir_all)?;
                fs::write(path, text)?;
            }
            Ok(folder)
        };
        write_all().map(|folder| Self(Arc::new(folder))).map_err(no_temp_folder)
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }
}

/// What [`Scripts::unpack`] takes, for these files of the calling crate's `worker/` folder.
#[macro_export]
macro_rules! embed_scripts {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/worker/", $name)))),*]
    };
}
