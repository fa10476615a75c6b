//! From the source model to constraints, the calls that witness them, and test plans.
//!
//! [`Codebase`] indexes one language's files. [`targets`] reads the constraints of a file, each with the
//! checks that pin it. [`Search`] finds calls for the open checks and turns them into test plans.

mod codebase;
mod constraints;
mod mutants;
mod planning;
mod reproduce;
mod search;
mod target;

pub use codebase::{Codebase, FunctionId, Samples, SourceFile};
pub use constraints::{custom_targets, swallowing, targets};
pub use mutants::{Attack, Mutant, Places, extent, mutants};
pub use reproduce::{Naming, Reproduction, suspects};
pub use search::{Answer, Search};
pub use target::{Breakage, Check, Target};
