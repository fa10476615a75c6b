//! Exit codes.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    Failed = 1,
    Error = 2,
    Weakened = 5,
    Interrupted = 130,
}

pub const HELP: &str = "\
Exit codes:
  0    Nothing fails
  1    The score is under --fail-under, a test was rejected, or a bug was not reproduced
  2    A usage, settings, git or runner error, or no verdict was reached
  5    Tests were weakened
  130  Interrupted";
