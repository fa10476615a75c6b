//! A progress bar on stderr. It is drawn only on a terminal, and gone once it is dropped.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use quell_engine::Event;

use crate::flags::Shared;
use crate::output;

const COUNTED: &str = "{spinner} {msg} {wide_bar} {pos}/{len} {elapsed}";
const UNCOUNTED: &str = "{spinner} {msg} {elapsed}";

pub struct Progress {
    bar: ProgressBar,
    is_verbose: bool,
}

impl Progress {
    pub fn new(shared: &Shared) -> Self {
        Self { bar: ProgressBar::new_spinner(), is_verbose: shared.verbose }
    }

    /// Shows the events of `work`, and clears the bar when it is done.
    pub fn during<T>(shared: &Shared, work: impl FnOnce(&(dyn Fn(Event) + Sync)) -> T) -> T {
        let progress = Self::new(shared);
        work(&|event| progress.show(event))
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Started { stage, steps } => self.start(stage.label(), steps),
            Event::Advanced { steps } => self.bar.inc(steps as u64),
            Event::Detail(detail) => self.log(&detail),
        }
    }

    fn start(&self, label: &'static str, steps: Option<usize>) {
        if self.bar.is_hidden() {
            return self.log(label);
        }
        self.bar.set_position(0);
        self.bar.set_length(steps.unwrap_or_default() as u64);
        let template = if steps.is_some() { COUNTED } else { UNCOUNTED };
        self.bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        self.bar.set_message(label);
        self.bar.enable_steady_tick(Duration::from_millis(120));
    }

    fn log(&self, message: &str) {
        if self.is_verbose {
            self.bar.suspend(|| output::note(message));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
