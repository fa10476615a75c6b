//! What lasts from call to call, and what one call is given.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use quell_core::Cancel;
use quell_engine::{Event, Options, Project, WarmWorkers};
use tokio::sync::mpsc::UnboundedSender;

pub struct Session {
    root: PathBuf,
    options: Options,
}

impl Session {
    pub fn new(root: PathBuf, options: Options) -> Self {
        Self { root, options: Options { warm_workers: Some(WarmWorkers::default()), ..options } }
    }

    /// Ends the running call and every worker. The next call starts new ones.
    pub fn reset(&mut self) {
        self.options.cancel.cancel();
        self.options.cancel = Cancel::default();
        self.options.warm_workers = Some(WarmWorkers::default());
    }
}

pub struct Call {
    root: PathBuf,
    options: Options,
    events: UnboundedSender<Event>,
}

impl Call {
    pub fn new(session: &Session, events: UnboundedSender<Event>) -> Self {
        Self { root: session.root.clone(), options: session.options.clone(), events }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The project as it is now, with the agent's latest edits.
    pub fn project(&self) -> Result<Project> {
        Ok(Project::open(&self.root, self.options.clone())?)
    }

    pub fn progress(&self) -> impl Fn(Event) + Sync {
        // Nobody listens once the call is cancelled.
        |event| drop(self.events.send(event))
    }

    /// The real path, which no `..` or symbolic link may take out of the project.
    pub fn path(&self, path: &Path) -> Result<PathBuf> {
        match self.root.join(path).canonicalize() {
            Ok(real) if real.starts_with(&self.root) => Ok(real),
            // One answer for both, so that it tells nothing of what exists outside.
            _ => bail!(
                "{} does not exist or is outside the project\nGive a path inside {}.",
                path.display(),
                self.root.display()
            ),
        }
    }

    pub fn paths(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        paths.iter().map(|path| self.path(path)).collect()
    }
}
