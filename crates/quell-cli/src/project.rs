//! Opening the project that a command is about.

use std::path::{self, PathBuf};

use anyhow::{Result, bail};
use quell_engine::{Options, Project};

use crate::flags::Shared;
use crate::interrupt;

/// Opens the project around the current folder if it holds the first of `paths`, or else around that.
/// Gives the paths back as absolute ones, since the engine reads relative ones from its root.
pub fn open(paths: &[PathBuf], shared: &Shared) -> Result<(Project, Vec<PathBuf>)> {
    if let Some(missing) = paths.iter().find(|path| !path.exists()) {
        bail!(
            "{} does not exist\nName a file or folder of the project, or none for all of it.",
            missing.display()
        );
    }
    let paths: Vec<_> = paths.iter().map(path::absolute).collect::<Result<_, _>>()?;
    let options = Options { cancel: interrupt::cancel_on_signal()?, ..options(shared)? };
    let here = std::env::current_dir()?.canonicalize()?;
    let start = paths.first().map_or(Ok(here.clone()), |first| first.canonicalize())?;
    let is_ours = match Project::root_above(&here) {
        Some(root) => start.starts_with(root),
        None => start.starts_with(&here) && Project::root_above(&start).is_none(),
    };
    let start = if is_ours { here } else { start };
    Ok((Project::open(&start, options)?, paths))
}

pub fn options(shared: &Shared) -> Result<Options> {
    Ok(Options {
        jobs: shared.jobs.map(usize::from),
        no_sandbox: shared.no_sandbox,
        no_cache: shared.no_cache,
        model: shared.model.settings()?,
        ..Options::default()
    })
}
