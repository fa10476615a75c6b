//! Why a change could not be judged. The first line of each message is the problem, and the rest is advice.

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{0} is not inside a git working tree\nRun this in a clone, or start one with `git init`."
    )]
    NotARepository(String),
    #[error(
        "the repository has no commit yet, so there is nothing to compare with\nMake one with `git commit`."
    )]
    NoCommits,
    #[error(
        "there is no default branch to compare with\nName one, as in `--diff origin/develop`, or run `git remote set-head origin --auto`."
    )]
    NoDefaultBranch,
    #[error("`{name}` is not a commit in this clone\nCheck the name, or fetch it with `{fetch}`.")]
    UnknownRef { name: String, fetch: String },
    #[error(
        "this clone is too shallow to show where HEAD left `{0}`\n\
         Run `git fetch --unshallow`. In GitHub Actions, check out with `fetch-depth: 0`."
    )]
    Shallow(String),
    #[error(
        "HEAD and `{0}` have no history in common\nName the branch that this one started from, as in `--diff origin/main`."
    )]
    Unrelated(String),
    #[error("git failed: {0}")]
    Git(String),
    #[error("cannot read {path}: {cause}")]
    Unreadable { path: String, cause: String },
    #[error("the gate's settings in {file} at the base commit are wrong: {cause}")]
    Settings { file: &'static str, cause: String },
    #[error("cannot start threads: {0}")]
    Threads(String),
}

impl Error {
    pub(crate) fn git(cause: impl std::fmt::Display) -> Self {
        Self::Git(cause.to_string())
    }
}
