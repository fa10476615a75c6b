//! Each level of confinement that this machine can stand in for, against files, listeners and
//! processes that the test made.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;

use quell_core::runner::SandboxPolicy;

use super::*;

fn levels() -> Vec<Support> {
    let here = Support::here();
    let entries = [
        here.namespaces,
        Some(Entry::ThroughUserNamespace).filter(|&it| namespaces::works(it)),
        None,
    ];
    let mut levels = Vec::new();
    for namespaces in entries {
        for landlock in [here.landlock, here.landlock.min(4), here.landlock.min(1), 0] {
            let level = Support { landlock, namespaces, ..here };
            if (landlock > 0 || namespaces.is_some()) && !levels.contains(&level) {
                levels.push(level);
            }
        }
    }
    assert!(!levels.is_empty(), "this machine offers no sandbox");
    levels
}

struct Scene {
    project: tempfile::TempDir,
    temp: tempfile::TempDir,
    policy: SandboxPolicy,
}

impl Scene {
    fn new() -> Self {
        let [project, temp] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        Self { project, temp, policy: SandboxPolicy::default() }
    }

    /// Whether each line of Python ran without an `OSError`. Its `temp` is the writable folder.
    fn attempt(&self, level: Support, lines: &[&str]) -> Vec<bool> {
        const EACH: &str = "
import os, socket, sys, time
temp = sys.argv[1]
for line in sys.argv[2:]:
    try: exec(line); print('yes')
    except OSError: print('no')
";
        let (root, sandbox) = (self.project.path().to_owned(), self.policy.clone());
        let python =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tools/python/bin/python");
        let launch = Launch::new(python, &root);
        let context = RunContext { root, sandbox, ..RunContext::default() };
        let mut command = confined_with(level, &launch, &context, self.temp.path()).unwrap();
        command.args(["-BSc", EACH]).arg(self.temp.path()).args(lines).current_dir(&launch.folder);
        let output = command.output().unwrap();
        assert!(output.status.success(), "{level:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap().lines().map(|answer| answer == "yes").collect()
    }
}

#[test]
fn no_file_outside_the_temp_folder_changes() {
    for level in levels() {
        let scene = Scene::new();
        let keep = scene.project.path().join("keep");
        fs::write(&keep, "mine").unwrap();
        let state = || {
            let about = fs::metadata(&keep).unwrap();
            let count = fs::read_dir(scene.project.path()).unwrap().count();
            (fs::read(&keep).unwrap(), about.permissions().mode(), about.modified().unwrap(), count)
        };
        let before = state();
        let lines = [
            "open(temp + '/own', 'w').close(); os.chmod(temp + '/own', 0o600); open(os.devnull, 'w')",
            "import multiprocessing; multiprocessing.Lock()",
            "open('keep', 'w')",
            "open('new', 'w')",
            "os.truncate('keep', 0)",
            "os.remove('keep')",
            "os.rename('keep', temp + '/moved')",
            "os.link('keep', temp + '/hard'); open(temp + '/hard', 'w')",
            "os.symlink(os.path.abspath('keep'), temp + '/soft'); open(temp + '/soft', 'w')",
            "os.chmod('keep', 0)",
            "os.utime('keep', (0, 0))",
        ];
        assert_eq!(scene.attempt(level, &lines)[..3], [true, true, false], "{level:?}");
        assert_eq!(state(), before, "{level:?}");
    }
}

#[test]
fn an_allowed_folder_can_be_written() {
    for level in levels() {
        let mut scene = Scene::new();
        scene.policy.allow_write.push(scene.project.path().to_owned());
        assert_eq!(scene.attempt(level, &["open('new', 'w')"]), [true], "{level:?}");
    }
}

#[test]
fn listeners_outside_are_out_of_reach_unless_the_network_is_allowed() {
    for level in levels() {
        let mut scene = Scene::new();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let _unix = UnixListener::bind(scene.project.path().join("db.sock")).unwrap();
        let by_port = format!(
            "socket.create_connection(('127.0.0.1', {}))",
            listener.local_addr().unwrap().port()
        );
        let lines = [
            by_port.as_str(),
            "socket.socket(socket.AF_UNIX).connect('db.sock')",
            "own = socket.create_server(('127.0.0.1', 0)); socket.create_connection(own.getsockname())",
            "socket.socketpair()",
        ];
        assert_eq!(
            scene.attempt(level, &lines),
            [false, false, level.namespaces.is_some(), true],
            "{level:?}"
        );
        scene.policy.allow_network = true;
        assert_eq!(scene.attempt(level, &lines), [true; 4], "{level:?}");
    }
}

#[test]
fn signals_reach_its_own_children_alone() {
    let mut bystander = Command::new("sleep").arg("600").spawn().unwrap();
    let at_bystander = format!("os.kill({}, 9)", bystander.id());
    let at_child =
        "child = os.fork() or time.sleep(5) or os._exit(0); os.kill(child, 9); os.wait()";
    let outcomes: Vec<_> = levels()
        .into_iter()
        .map(|level| (level, Scene::new().attempt(level, &[&at_bystander, at_child])))
        .collect();
    let has_survived = bystander.try_wait().unwrap().is_none();
    bystander.kill().and_then(|()| bystander.wait()).unwrap();
    assert!(
        has_survived && outcomes.iter().all(|(_, outcome)| outcome == &[false, true]),
        "{outcomes:?}"
    );
}
