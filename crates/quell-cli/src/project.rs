//! Opening the project that a command is about.

use std::path::{self, Path, PathBuf};

use anyhow::{Result, bail};
use quell_engine::{Options, Project};

use crate::flags::Shared;
use crate::interrupt;

/// Opens the project around the first of `paths`, or else around the current folder.
/// Gives the paths back as absolute ones, since the engine reads relative ones from its root.
pub fn open(paths: &[PathBuf], shared: &Shared) -> Result<(Project, Vec<PathBuf>)> {
    if let Some(missing) = paths.iter().find(|path| !path.exists()) {
        bail!(
            "{} does not exist\nName a file or folder of the project, or none for all of it.",
            missing.display()
        );
    }
    let paths: Vec<_> = paths.iter().map(path::absolute).collect::<Result<_, _>>()?;
    let options = Options {
        jobs: shared.jobs.map(usize::from),
        no_sandbox: shared.no_sandbox,
        no_cache: shared.no_cache,
        cancel: interrupt::cancel_on_signal()?,
        ..Options::default()
    };
    let start = path::absolute(paths.first().map_or(Path::new("."), PathBuf::as_path))?;
    Ok((Project::open(&start, options)?, paths))
}
