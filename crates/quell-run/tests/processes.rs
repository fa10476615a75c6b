//! Caps, cancellation and restarts, with shell scripts for workers.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::time::Duration;

use quell_core::observation::Ending;
use quell_core::runner::{Probe, ProbeBatch, RunContext, RunError, Runner, Status};
use quell_run::{COLD_RUN_LIMIT, Launch, Sandbox, Scripts, Worker};

fn context() -> RunContext {
    RunContext { root: env!("CARGO_MANIFEST_DIR").into(), ..RunContext::default() }
}

fn shell(script: &str) -> Launch {
    Launch::new("/bin/sh", "/").args(["-c", script])
}

/// A worker that answers every request after the first with `script`, which sees it as `$request`.
fn worker(context: &RunContext, script: &str) -> Result<Worker, RunError> {
    let script = format!(
        "say() {{ echo \"$1\" >&4; }}; read -r _ <&3; say '\"done\"'
         while read -r request <&3; do {script}; say '\"done\"'; done"
    );
    Worker::start(context, shell(&script), &Scripts::unpack(&[])?, 0, &[], serde_json::Value::Null)
}

fn wait_until_gone(process: &str) {
    let is_running = || {
        let state = std::fs::read_to_string(Path::new("/proc").join(process).join("stat"));
        state.is_ok_and(|state| !state.contains(") Z "))
    };
    let pause = |_| std::thread::sleep(Duration::from_millis(10));
    assert!((0..3000).map(pause).any(|()| !is_running()), "process {process} is still running");
}

#[test]
fn a_daemon_ends_with_the_process_that_started_it_and_the_temp_folder_goes() {
    let sandbox = Sandbox::new(&context()).unwrap();
    let script = "setsid sh -c 'echo $$ >$TMPDIR/pid; exec sleep 600' &
                  until [ -s $TMPDIR/pid ]; do sleep 0.01; done; cat $TMPDIR/pid";
    let finished = sandbox.run(&shell(script), COLD_RUN_LIMIT).unwrap();
    assert_eq!(finished.code, Some(0), "{finished:?}");
    wait_until_gone(finished.stdout.trim());
    let temp = sandbox.temp().to_owned();
    drop(sandbox);
    assert!(!temp.exists());
}

#[test]
fn endless_output_is_cut_in_time_and_size() {
    let finished =
        Sandbox::new(&context()).unwrap().run(&shell("yes"), Duration::from_millis(300)).unwrap();
    assert!(finished.timed_out && finished.stdout.len() < 32 << 20);
}

#[test]
fn cancelling_ends_a_worker_that_is_busy() {
    let context = context();
    let mut worker = worker(&context, "sleep 600").unwrap();
    std::thread::spawn(move || context.cancel.cancel());
    assert_eq!(worker.survey(&[]).unwrap_err(), RunError::Cancelled);
}

#[test]
fn a_worker_that_cannot_start_shows_its_last_words() {
    let (launch, scripts) = (shell("echo no runner >&2; exit 3"), Scripts::unpack(&[]).unwrap());
    let error = Worker::start(&context(), launch, &scripts, 0, &[], serde_json::Value::Null).err();
    assert_eq!(error, Some(RunError::Worker("the process exited with code 3\nno runner".into())));
}

#[test]
fn a_survey_goes_on_after_a_test_that_hangs_the_worker() {
    let script = r#"case $request in
        *slow*) say '{"test": {"file": "a", "name": "quick", "status": "passed"}}' ;;
        *) say '{"begin": {"file": "a", "name": "slow"}}'; say '{"alive": 50}'; sleep 600 ;;
    esac"#;
    let survey = worker(&context(), script).unwrap().survey(&[]).unwrap();
    let results: Vec<_> =
        survey.tests.iter().map(|it| (&*it.result.test.name, it.result.status)).collect();
    assert_eq!(results, [("slow", Status::TimedOut), ("quick", Status::Passed)]);
}

#[test]
fn a_probe_that_kills_the_worker_is_stopped_and_the_rest_are_sent_again() {
    let script = r#"say '{"observation": {"returned": {"literal": null}}}'
        case $request in *fatal*) exit ;; esac"#;
    let probe = |code: &str| Probe { code: code.into(), fixtures: Vec::new(), seed: 0 };
    let probes = &["first", "fatal", "last"].map(probe);
    let batch = ProbeBatch {
        source: "",
        test_file: "",
        probes,
        operands: &[],
        in_detail: false,
        violation: None,
    };
    let seen = worker(&context(), script).unwrap().probe(&batch).unwrap();
    let stopped: Vec<bool> = seen.iter().map(|it| it.ending == Ending::Stopped).collect();
    assert_eq!(stopped, [false, true, false]);
}

#[test]
fn each_worker_has_a_number_and_a_temp_folder_of_its_own() {
    let script = r#"read -r _ <&3; echo '"done"' >&4; read -r _ <&3
        echo "{\"answer\": [\"$QUELL_WORKER\", \"$TMPDIR\"]}" >&4; echo '"done"' >&4; read -r _ <&3"#;
    let (scripts, null) = (Scripts::unpack(&[]).unwrap(), serde_json::Value::Null);
    let start =
        |number| Worker::start(&context(), shell(script), &scripts, number, &[], null.clone());
    let mut workers = [0, 1].map(|number| start(number).unwrap());
    let [one, other] = workers.each_mut().map(|it| it.ask::<[String; 2]>(&null).unwrap());
    assert_eq!([&one[0], &other[0]], ["0", "1"]);
    assert_ne!(one[1], other[1]);
}
