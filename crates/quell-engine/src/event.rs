//! Progress, for whoever shows it.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A stage has begun, with this many steps where that is known.
    Started { stage: Stage, steps: Option<usize> },
    /// Some steps of the present stage are done.
    Advanced { steps: usize },
    /// Something for a verbose log, such as a runner's command line.
    Detail(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Reading,
    RunningSuite,
    Proving,
    Writing,
    Attacking,
    CheckingTests,
}

impl Stage {
    pub fn label(self) -> &'static str {
        match self {
            Self::Reading => "Reading the code",
            Self::RunningSuite => "Running the existing tests",
            Self::Proving => "Proving",
            Self::Writing => "Confirming the written tests",
            Self::Attacking => "Running the tests on wrong code",
            Self::CheckingTests => "Checking that each test catches something",
        }
    }
}
