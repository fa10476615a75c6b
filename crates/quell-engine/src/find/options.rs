//! What a caller asks of `find`.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct FindOptions {
    /// Files or folders, absolute or relative to the project's root. With none, the whole project.
    pub paths: Vec<PathBuf>,
    pub mode: Mode,
    /// Only functions that changed since the merge-base with this git ref.
    pub diff: Option<String>,
    /// Only this part of the work: its number from 1, and how many parts there are.
    pub shard: Option<(usize, usize)>,
    /// Only the constraint with this id.
    pub only: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// List the constraints, and run nothing.
    Static,
    /// Prove tests, and change nothing.
    #[default]
    DryRun,
    /// Write the proven tests and the scaffolds.
    Fix,
}
