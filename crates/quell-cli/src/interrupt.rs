//! Ctrl-C and SIGTERM. Commands that run nothing keep the default action, and pay nothing for this.

use std::io;
use std::sync::OnceLock;

use anyhow::Result;
use quell_core::Cancel;

use crate::exit::Exit;

static CANCEL: OnceLock<Cancel> = OnceLock::new();

/// A flag that the first signal sets. A second signal ends the process.
pub fn cancel_on_signal() -> Result<Cancel> {
    if let Some(cancel) = CANCEL.get() {
        return Ok(cancel.clone());
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let mut signals = {
        let _context = runtime.enter();
        Signals::listen()?
    };
    let cancel = CANCEL.get_or_init(Cancel::default);
    std::thread::spawn(move || {
        runtime.block_on(signals.next());
        cancel.cancel();
        runtime.block_on(signals.next());
        std::process::exit(Exit::Interrupted as i32);
    });
    Ok(cancel.clone())
}

pub fn has_happened() -> bool {
    CANCEL.get().is_some_and(Cancel::is_cancelled)
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn listen() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn listen() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
