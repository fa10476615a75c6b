//! Stopping a run from another thread.

use std::fmt;
use std::sync::{Arc, Mutex};

type Listener = Box<dyn FnOnce() + Send>;

/// A flag that clones share. Once it is set, workers are ended and no more files are written.
#[derive(Clone)]
pub struct Cancel {
    /// `None` once cancelled.
    listeners: Arc<Mutex<Option<Vec<Listener>>>>,
}

impl Default for Cancel {
    fn default() -> Self {
        Self { listeners: Arc::new(Mutex::new(Some(Vec::new()))) }
    }
}

impl Cancel {
    pub fn cancel(&self) {
        let listeners = self.listeners.lock().expect("no holder panics").take();
        listeners.into_iter().flatten().for_each(|listener| listener());
    }

    pub fn is_cancelled(&self) -> bool {
        self.listeners.lock().expect("no holder panics").is_none()
    }

    /// Calls `listener` on cancellation, or at once if that has happened.
    pub fn on_cancel(&self, listener: impl FnOnce() + Send + 'static) {
        let mut listeners = self.listeners.lock().expect("no holder panics");
        if let Some(listeners) = listeners.as_mut() {
            return listeners.push(Box::new(listener));
        }
        drop(listeners);
        listener();
    }
}

impl fmt::Debug for Cancel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Cancel").field(&self.is_cancelled()).finish()
    }
}
