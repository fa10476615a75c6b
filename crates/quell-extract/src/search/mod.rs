//! The search for witnesses: calls that would notice a violation.
//!
//! It is guided by what probes hit, seeded, and bounded by counts, so the same code gives the same calls.

mod actions;
mod aim;
mod call;
mod cost;
mod explorer;
mod hints;
mod inputs;
mod inverse;
mod keyed;
mod lane;
mod maker;
mod mutate;
mod objects;
mod patterns;
mod pool;
mod prober;
mod shrink;
mod steer;
mod stock;
mod sweep;
mod texts;
mod typed;
mod weight;

use quell_core::constraint::Reason;
use quell_core::plan::{Script, TestPlan};
use quell_core::runner::{RunError, Runner};

pub(crate) use aim::{Aim, Certainty, raised};
pub(crate) use call::Call;
pub(crate) use explorer::Explorer;
pub(crate) use inputs::at_edge;
pub(crate) use prober::{Prober, script_of};
pub(crate) use weight::{PRIVATE_NAME, weight};

use crate::{Breakage, Check, Codebase, Samples, Target, planning};

/// A search within one source file.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub codebase: &'a Codebase,
    pub samples: &'a Samples,
    pub file: usize,
    /// Where its tests would go.
    pub test_file: &'a str,
    /// Try every witness against the violation first. For checks whose first witnesses proved nothing.
    pub is_wary: bool,
}

/// What a search found for one check.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// The most promising first.
    pub plans: Vec<TestPlan>,
    /// The check's violation. For a promise of the docs, it comes from what was seen to keep it.
    pub breakage: Option<Breakage>,
    /// Why there is no plan.
    pub reason: Option<Reason>,
    /// The call that came nearest, for a scaffold.
    pub best_call: Option<Script>,
}

impl Search<'_> {
    /// Gives one answer for each check.
    pub fn run(
        &self,
        checks: &[(&Target, &Check)],
        runner: &mut dyn Runner,
    ) -> Result<Vec<Answer>, RunError> {
        let mut prober =
            Prober { codebase: self.codebase, file: self.file, test_file: self.test_file, runner };
        let mut explorer = Explorer::new(
            maker::Maker::new(self.codebase, self.samples, self.file),
            checks,
            self.is_wary,
        );
        explorer.explore(&mut prober)?;
        planning::answers(&explorer, &mut prober)
    }
}
