//! Why a command could not give an answer.

use quell_core::runner::RunError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Something about the request, the settings or the project that the user can put right.
    #[error("{problem}\n{advice}")]
    Usage { problem: String, advice: String },
    #[error(transparent)]
    Run(#[from] RunError),
    #[error(transparent)]
    Git(#[from] quell_gate_diff::Error),
    #[error("cannot {action} {path}: {source}")]
    Io { action: &'static str, path: String, source: std::io::Error },
}

impl Error {
    pub(crate) fn usage(problem: impl Into<String>, advice: impl Into<String>) -> Self {
        Self::Usage { problem: problem.into(), advice: advice.into() }
    }

    pub(crate) fn io(
        action: &'static str,
        path: impl Into<String>,
    ) -> impl FnOnce(std::io::Error) -> Self {
        let path = path.into();
        move |source| Self::Io { action, path, source }
    }
}
