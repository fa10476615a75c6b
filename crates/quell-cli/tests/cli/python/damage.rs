//! Whatever the code does and however Quell ends, nothing of the user's is lost.

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::*;

#[track_caller]
fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let pause = |_| std::thread::sleep(Duration::from_millis(10));
    assert!(is_so() || (0..6000).map(pause).any(|()| is_so()), "it never happened that {what}");
}

/// `find --fix` in the background, with a temp folder of its own that also marks its processes.
struct Running {
    quell: Child,
    temp: tempfile::TempDir,
}

impl Running {
    fn start(project: &Project) -> Self {
        let temp = tempfile::tempdir().unwrap();
        let mut command = project.quell_command(&["find", "--fix"]);
        command.env("TMPDIR", temp.path()).stdout(Stdio::null()).stderr(Stdio::null());
        Self { quell: command.spawn().unwrap(), temp }
    }

    fn end_with(mut self, signal: &str) {
        let send = format!("kill -s {signal} {}", self.quell.id());
        assert!(Command::new("sh").args(["-c", &send]).status().unwrap().success());
        self.quell.wait().unwrap();
        let mark = format!("TMPDIR={}", self.temp.path().display());
        let is_marked = |process: fs::DirEntry| {
            let environment = fs::read(process.path().join("environ")).unwrap_or_default();
            String::from_utf8_lossy(&environment).contains(&mark)
        };
        wait_until("its processes ended", || {
            !fs::read_dir("/proc").unwrap().flatten().any(is_marked)
        });
        assert_eq!(fs::read_dir(self.temp.path()).unwrap().count(), 0, "its temp folder is left");
    }
}

#[test]
fn no_signal_leaves_a_process_behind_not_even_a_tests_daemon() {
    for signal in ["INT", "TERM", "KILL"] {
        let project = fixture("waits_for_the_user");
        let before = contents(project.root());
        let running = Running::start(&project);
        wait_until("the suite started", || project.path("state/started").exists());
        running.end_with(signal);
        fs::remove_file(project.path("state/started")).unwrap();
        assert!(contents(project.root()) == before, "{signal} changed the project");
    }
}

/// `QUELL_TEST_KILLS` asks for more moments. Each is drawn from its own stretch of the run.
#[test]
fn killed_at_any_moment_each_file_is_as_it_was_or_as_it_would_have_been() {
    let finished = fixture("same_error_twice");
    let (before, start) = (contents(finished.root()), Instant::now());
    fix(&finished);
    let (length, after) = (start.elapsed(), contents(finished.root()));
    let kills: u32 = std::env::var("QUELL_TEST_KILLS").map_or(8, |count| count.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(1);
    for moment in 1..=kills {
        let project = fixture("same_error_twice");
        let running = Running::start(&project);
        std::thread::sleep(length.mul_f64(f64::from(moment) - rng.f64()) / kills);
        running.end_with("KILL");
        let left = contents(project.root());
        assert!(left == before || left == after, "moment {moment} left {:?}", left.keys());
    }
}

#[test]
fn a_full_disk_leaves_the_test_file_whole() {
    let project = fixture("same_error_twice");
    let padding = format!("# {}\n", "long ".repeat(100_000));
    project.write("tests/test_ports.py", project.read("tests/test_ports.py") + &padding);
    let before = contents(project.root());
    // A limit on file size, below that of the test file, fails its write half way as a full disk would.
    let run = project
        .run("sh", &["-c", "trap '' XFSZ; ulimit -f 400; exec quell find --fix --format json"]);
    let run = run.exits(2).complains("cannot write tests/test_ports.py");
    assert_outcomes(&run.json(), &["flagged", "flagged"]);
    assert!(contents(project.root()) == before);
}

#[test]
fn a_file_that_cannot_be_written_fails_the_run_though_the_others_are_written() {
    let project = fixture("plain");
    project.write("tip.py", project.read("pay.py"));
    project.write("tests/test_pay.py", format!("import pay\n# {}\n", "long ".repeat(100_000)));
    let limited = "trap '' XFSZ; ulimit -f 400; exec quell find --fix --format json";
    let run =
        project.run("sh", &["-c", limited]).exits(2).complains("cannot write tests/test_pay.py");
    assert_outcomes(&run.json(), &["flagged", "written"]);
}

#[test]
fn an_edit_made_during_the_run_survives() {
    let project = fixture("waits_for_the_user");
    let mut running = Running::start(&project);
    wait_until("the suite started", || project.path("state/started").exists());
    project.write(
        "tests/test_pay.py",
        project.read("tests/test_pay.py") + "\n\ndef test_mine():\n    assert 1\n",
    );
    project.write("state/go", "");
    running.quell.wait().unwrap();
    assert!(project.read("tests/test_pay.py").contains("def test_mine():\n    assert 1\n"));
    pytest(&project, &[]).exits(0);
}

#[test]
fn guards_that_protect_an_effect_are_flagged_and_the_effect_never_happens() {
    let project = fixture("effects");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut bystander = Command::new("sleep").arg("600").spawn().unwrap();
    project.write("port", listener.local_addr().unwrap().port().to_string());
    project.write("pid", bystander.id().to_string());
    let run = project.quell(&["find", "--fix", "--format", "json"]);
    let has_survived = bystander.try_wait().unwrap().is_none();
    bystander.kill().and_then(|()| bystander.wait()).unwrap();

    listener.set_nonblocking(true).unwrap();
    assert!(has_survived && listener.accept().is_err());
    assert_eq!(project.read("sentinel"), "mine\n");
    assert_ne!(fs::metadata(project.path("sentinel")).unwrap().permissions().mode() & 0o777, 0);
    let report = run.exits(0).json();
    assert_outcomes(&report, &["flagged"; 6]);
    let effects = ["delete", "write", "chmod", "kill", "subprocess", "network"];
    for (constraint, effect) in constraints(&report).iter().zip(effects) {
        assert!(constraint["reason"]["message"].to_string().contains(effect), "{constraint:#}");
    }
}

#[test]
fn an_existing_test_does_no_harm_when_its_guard_is_removed() {
    let project = fixture("test_turns_destructive");
    assert_outcomes(&find(&project, &[]), &["covered"]);
    assert_eq!(project.read("sentinel"), "mine\n");
}

#[test]
fn a_value_from_the_environment_is_in_no_test_report_or_cache() {
    const SECRET: &str = "opensesame-4711";
    let project = fixture("secret_in_environment");
    let mut command = project.quell_command(&["find", "--fix", "-v", "--format", "json"]);
    let run = Run::of(command.env("SHOP_TOKEN", SECRET)).exits(0);
    assert_outcomes(&run.json(), &["written"]);
    assert!(!run.stdout.contains(SECRET) && !run.stderr.contains(SECRET));
    project.run("grep", &["-r", SECRET, "."]).exits(1);
}

#[test]
fn endless_loops_output_and_allocations_are_capped() {
    assert_outcomes(&find(&fixture("runaway_code"), &[]), &["proven", "proven"]);
}

#[test]
fn runners_do_not_see_the_variables_of_a_git_hook() {
    let project = fixture("sees_git_variables");
    project.commit();
    let mut command = project.quell_command(&["find", "--format", "json"]);
    let run = Run::of(command.env("GIT_DIR", project.path(".git")));
    assert_outcomes(&run.exits(0).json(), &["proven"]);
}

#[test]
fn a_message_full_of_syntax_stays_text() {
    let project = fixture("hostile_text");
    let run = project.quell(&["find", "--fix", "-v"]).exits(0);
    assert!(!run.stdout.contains('\x1b') && !run.stdout.contains("\n::error"), "{}", run.stdout);
    assert_pinned(&project, "pay.py", "raise ValueError", "ValueError");
}

#[test]
fn an_edit_made_while_a_written_test_is_being_refused_survives() {
    let project = fixture("plain");
    // Only a cold run finds the file on the disk. It stands in for the user, and then fails.
    let conftest = "\
import os, pytest
@pytest.fixture(autouse=True)
def user():
    if os.path.exists('tests/test_pay.py'):
        open('tests/test_pay.py', 'a').write('# mine\\n')
        assert False
";
    project.write("tests/conftest.py", conftest);
    project.write("quell.toml", "allow_write = [\"tests\"]\n");
    assert_outcomes(&project.quell(&["find", "--fix", "--format", "json"]).json(), &["flagged"]);
    assert!(project.read("tests/test_pay.py").ends_with("# mine\n"));
}

#[test]
fn runners_get_nothing_from_a_dotenv_file() {
    let project = fixture("plain");
    project.write(".env", "SHOP_DATABASE=real\n");
    project.write("conftest.py", "import os\nassert 'SHOP_DATABASE' not in os.environ\n");
    assert_outcomes(&fix(&project), &["written"]);
}
