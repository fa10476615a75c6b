//! The Stop hook: what the agent is told, and what the person is shown.

use serde_json::json;

use super::{FILE, WEAK, committed};
use crate::support::{Project, Run};

/// Runs the hook from another folder, since the event says where the agent works.
fn stop(project: &Project, is_active: bool) -> Run {
    let event =
        json!({ "hook_event_name": "Stop", "cwd": project.root(), "stop_hook_active": is_active });
    Project::new(&[]).quell_with_stdin(&["hook"], &event.to_string())
}

fn shown(run: &Run) -> String {
    run.json()["systemMessage"].as_str().unwrap().to_owned()
}

#[test]
fn it_is_silent_when_nothing_was_weakened() {
    let run = stop(&committed(), false).exits(0);
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("", ""));
}

#[test]
fn it_blocks_once_with_a_reason_and_then_tells_the_person() {
    let project = committed();
    project.write(FILE, WEAK);
    stop(&project, false)
        .exits(2)
        .complains("tests/test_pay.py :: test_charge")
        .complains("Restore");
    assert!(shown(&stop(&project, true).exits(0)).contains("still weakened"));
}

#[test]
fn it_shows_a_waiver_only_when_the_change_adds_it() {
    let project = committed();
    project.write(FILE, format!("{WEAK}    # quell-allow-weaken: the user asked\n"));
    assert!(shown(&stop(&project, false).exits(0)).contains("tests/test_pay.py:6: the user asked"));
    project.commit();
    project.write(FILE, project.read(FILE) + "    assert charge(1, 2) == 1\n");
    assert_eq!(stop(&project, false).exits(0).stdout, "");
}

#[test]
fn it_reports_its_own_errors_and_never_blocks_on_them() {
    let outside_git =
        stop(&Project::new(&[]), false).exits(0).complains("not inside a git working tree");
    assert!(shown(&outside_git).starts_with("Quell did not check the tests"));
    let project = committed();
    project.quell_with_stdin(&["hook"], "not json").exits(0).complains("JSON");
    project.quell_with_stdin(&["hook", "--diff", "nope"], "{}").exits(0).complains("`nope`");
    assert_ne!(project.quell_with_stdin(&["hook", "--no-such-flag"], "{}").code, Some(2));
}
