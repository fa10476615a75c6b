//! The worker's PHP files, embedded in the binary.

macro_rules! embed {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../../worker/", $name)))),+]
    };
}

pub(super) const ALL: &[(&str, &str)] = embed![
    "Channel.php",
    "Child.php",
    "Description.php",
    "Effects.php",
    "FileWrapper.php",
    "Job.php",
    "Laravel.php",
    "Listener.php",
    "Preloader.php",
    "ProbeBatches.php",
    "Prober.php",
    "Project.php",
    "Reporter.php",
    "Rewriter.php",
    "Sources.php",
    "TestRuns.php",
    "Tracer.php",
    "Watch.php",
    "Worker.php",
    "bootstrap.php",
    "functions.php",
    "load.php",
    "main.php",
];
