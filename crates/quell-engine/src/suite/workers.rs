//! The warm workers of one package.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use quell_core::FileText;
use quell_core::runner::{RunError, Runner, Toolchain};

/// Workers are started as they are needed, so a small job starts one.
pub(crate) struct Workers {
    pub toolchain: Box<dyn Toolchain>,
    watched: Vec<FileText>,
    idle: Mutex<Vec<Box<dyn Runner>>>,
    started: AtomicUsize,
}

impl Workers {
    pub(crate) fn new(toolchain: Box<dyn Toolchain>, watched: Vec<FileText>) -> Self {
        Self { toolchain, watched, idle: Mutex::default(), started: AtomicUsize::new(0) }
    }

    /// Lends a worker to `work`. One that failed is not used again.
    pub(crate) fn with<T>(
        &self,
        work: impl FnOnce(&mut dyn Runner) -> Result<T, RunError>,
    ) -> Result<T, RunError> {
        let idle = self.idle.lock().expect("no holder panics").pop();
        let start =
            || self.toolchain.start(self.started.fetch_add(1, Ordering::Relaxed), &self.watched);
        let mut runner = idle.map_or_else(start, Ok)?;
        let result = work(&mut *runner)?;
        self.idle.lock().expect("no holder panics").push(runner);
        Ok(result)
    }
}
