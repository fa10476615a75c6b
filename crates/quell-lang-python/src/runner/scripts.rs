//! The worker, embedded in the binary.

macro_rules! embed {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../worker/", $name)))),*]
    };
}

pub const MAIN: &str = "main.py";

pub const ALL: &[(&str, &str)] = embed![
    "main.py",
    "quell_worker/__init__.py",
    "quell_worker/cold.py",
    "quell_worker/effects.py",
    "quell_worker/environment.py",
    "quell_worker/event_loop.py",
    "quell_worker/forks.py",
    "quell_worker/handlers.py",
    "quell_worker/hosts.py",
    "quell_worker/jobs.py",
    "quell_worker/lessons.py",
    "quell_worker/libraries.py",
    "quell_worker/limits.py",
    "quell_worker/marks.py",
    "quell_worker/options.py",
    "quell_worker/outcomes.py",
    "quell_worker/prober.py",
    "quell_worker/probes.py",
    "quell_worker/project.py",
    "quell_worker/reads.py",
    "quell_worker/seen.py",
    "quell_worker/server.py",
    "quell_worker/session.py",
    "quell_worker/sources.py",
    "quell_worker/survey.py",
    "quell_worker/swap.py",
    "quell_worker/trials.py",
    "quell_worker/virtual.py",
    "quell_worker/volatility.py",
    "quell_worker/wire.py",
];
