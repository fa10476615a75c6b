//! Workers that outlast one call, for a caller that makes many.

use std::sync::{Arc, Mutex};

use quell_core::runner::Toolchain;
use quell_core::{FileText, stable_id};

use super::Workers;
use crate::Project;

/// How many sets of workers are kept. Each package, and each choice of paths, has its own.
const KEPT: usize = 4;

/// Keeps workers running between [`Project`]s that share it, for as long as no file changes.
///
/// A worker ends with the `cancel` that it was started under, so replace the two together.
#[derive(Clone, Default)]
pub struct WarmWorkers(Arc<Mutex<Vec<Kept>>>);

struct Kept {
    project_key: String,
    key: String,
    workers: Arc<Workers>,
}

impl Project {
    /// Workers for the package in `folder`. `project_key` stands for the text of every file.
    pub(crate) fn workers(
        &self,
        project_key: String,
        folder: &str,
        toolchain: Box<dyn Toolchain>,
        watched: Vec<FileText>,
    ) -> Arc<Workers> {
        let Some(WarmWorkers(kept)) = &self.options.warm_workers else {
            return Arc::new(Workers::new(toolchain, watched));
        };
        let place = format!("{:?} {folder} {}", self.root(), self.options.no_sandbox);
        let runner = toolchain.describe();
        let texts = watched.iter().flat_map(|file| [&*file.path, &*file.text]);
        let key = stable_id(&[&*place, &runner].into_iter().chain(texts).collect::<Vec<_>>());
        let mut kept = kept.lock().expect("no holder panics");
        kept.retain(|set| set.project_key == project_key);
        let set = match kept.iter().position(|set| set.key == key) {
            Some(position) => kept.remove(position),
            None => Kept { project_key, key, workers: Arc::new(Workers::new(toolchain, watched)) },
        };
        let workers = Arc::clone(&set.workers);
        kept.insert(0, set);
        kept.truncate(KEPT);
        workers
    }
}
