//! `quell mcp`, through the official TypeScript client.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{Project, tools, workspace};

const PAY: &str = "def charge(amount: int) -> int:\n    if amount <= 0:\n        \
                   raise ValueError('amount must be positive')\n    return amount * 2\n";

struct Client {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Client {
    fn start(project: &Project, flags: &[&str]) -> Self {
        let mut node = project.command("node");
        node.arg(workspace().join("crates/quell-cli/tests/cli/mcp/client.cjs")).args(flags);
        node.env("NODE_PATH", tools().join("node/node_modules"));
        let mut process = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { replies: BufReader::new(process.stdout.take().unwrap()), process }
    }

    fn send(&mut self, request: Value) -> Value {
        writeln!(self.process.stdin.as_ref().unwrap(), "{request}").unwrap();
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        serde_json::from_str(&reply).unwrap()
    }

    #[track_caller]
    fn call(&mut self, name: &str, args: Value) -> Value {
        let reply = self.send(json!({"name": name, "args": args}));
        assert_eq!(reply["isError"], false, "{reply}");
        reply["structuredContent"].clone()
    }

    #[track_caller]
    fn refusal(&mut self, name: &str, args: Value) -> String {
        let reply = self.send(json!({"name": name, "args": args}));
        assert_eq!(reply["isError"], true, "{reply}");
        reply["content"][0]["text"].as_str().unwrap().to_owned()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.process.wait().unwrap();
    }
}

fn project() -> Project {
    let settings = "[tool.pytest.ini_options]\npythonpath = [\".\"]\n";
    let project = Project::new(&[("pyproject.toml", settings), ("pay.py", PAY)]);
    project.commit();
    project
}

fn changes(project: &Project) -> String {
    project.run("git", &["status", "--porcelain", "--untracked-files=all"]).stdout
}

#[test]
fn find_reports_progress_and_writes_only_on_request() {
    let project = project();
    let mut client = Client::start(&project, &[]);
    let reply = client.send(json!({"name": "find", "args": {}}));
    let found = &reply["structuredContent"]["constraints"][0];
    assert_eq!((&found["outcome"], &found["evidence"]), (&json!("proven"), &Value::Null));
    assert_eq!(reply["progress"][1]["message"], "Running the existing tests");
    let detailed = client.call("find", json!({"id": found["id"]}));
    assert!(detailed["constraints"][0]["evidence"][0]["diff"].is_string());
    assert_eq!(changes(&project), "");

    assert_eq!(client.call("find", json!({"fix": true}))["summary"]["written"], 1);
    assert_eq!(changes(&project), "?? tests/test_pay.py\n");
}

#[test]
fn workers_stay_warm_until_a_file_changes() {
    let project = project();
    // Each run of the suite is a fork of the worker. This test fails with the worker's start time.
    let test = "def test_worker():\n    stat = open('/proc/self/stat').read().rsplit(')', 1)[1].split()\n    \
                assert False, open(f'/proc/{stat[1]}/stat').read().rsplit(')', 1)[1].split()[19]\n";
    project.write("tests/test_worker.py", test);
    let mut client = Client::start(&project, &["--no-cache", "--no-sandbox", "-j1"]);
    let first = client.call("find", json!({}));
    assert!(first["notices"][0]["message"].as_str().unwrap().contains("AssertionError"), "{first}");
    assert_eq!(client.call("find", json!({})), first);

    project.write("pay.py", PAY.replace("<= 0", "<= 7"));
    let edited = client.call("find", json!({}));
    assert_ne!(edited["notices"], first["notices"]);
    assert_eq!(edited["constraints"][0]["description"], "amount must be greater than 7");
    assert_eq!(edited["constraints"][0]["outcome"], "proven");
}

#[test]
fn a_warm_worker_gives_the_same_verdicts_in_every_language() {
    let php = Project::copy_of("examples/php");
    php.run("composer", &["dump-autoload", "--dev", "--quiet"]).exits(0);
    for project in [Project::copy_of("examples/javascript").with_node_modules(), php] {
        let mut client = Client::start(&project, &["--no-cache", "-j1"]);
        let first = client.call("find", json!({}));
        assert!(first["summary"]["proven"].as_u64().unwrap() > 0, "{first}");
        assert_eq!(client.call("find", json!({})), first);
    }
}

#[test]
fn a_cancelled_call_ends_and_the_next_one_works() {
    let project = project();
    project
        .write("tests/test_slow.py", "import time\n\n\ndef test_slow():\n    time.sleep(3600)\n");
    let mut client = Client::start(&project, &[]);
    let call =
        json!({"name": "find", "args": {"fix": true}, "cancelAt": "Running the existing tests"});
    assert!(client.send(call)["thrown"].as_str().unwrap().contains("abort"));
    project.write("tests/test_slow.py", "");
    assert_eq!(client.call("find", json!({}))["summary"]["proven"], 1);
    assert_eq!(changes(&project), "?? tests/test_slow.py\n");
}

#[test]
fn paths_outside_the_project_and_unknown_arguments_are_refused() {
    let (project, outside) = (project(), project());
    std::os::unix::fs::symlink(outside.root(), project.path("link")).unwrap();
    let beside = format!("../{}", outside.root().file_name().unwrap().display());
    let mut client = Client::start(&project, &[]);
    for path in [outside.root().to_str().unwrap(), &beside, "link/pay.py"] {
        for tool in ["find", "verify", "audit", "review"] {
            assert!(client.refusal(tool, json!({"paths": [path]})).contains("outside the project"));
        }
        let bug = json!({"description": "charge(1) should be 3", "file": path});
        assert!(client.refusal("reproduce", bug).contains("outside the project"));
    }
    assert!(client.refusal("find", json!({"path": "pay.py"})).contains("`paths`"));
}

#[test]
fn long_results_come_in_pages() {
    let project = project();
    project.write(
        "pay.py",
        (0..30).map(|n| PAY.replace("charge", &format!("fee{n}"))).collect::<String>(),
    );
    let mut client = Client::start(&project, &[]);
    let first = client.call("find", json!({"static": true}));
    assert_eq!((&first["total"], &first["next_offset"]), (&json!(30), &json!(25)));
    let rest = client.call("find", json!({"static": true, "offset": 25}));
    assert_eq!(rest["constraints"][0]["function"], "fee25");
    assert_eq!(rest["next_offset"], Value::Null);
}

#[test]
fn gate_sees_the_latest_edit() {
    let project = project();
    project.write("tests/test_pay.py", "def test_pay():\n    assert charge(1) == 2\n");
    project.commit();
    let mut client = Client::start(&project, &[]);
    assert_eq!(client.call("gate", json!({}))["ok"], true);
    project.write("tests/test_pay.py", "def test_pay():\n    assert charge(1)\n");
    assert_eq!(client.call("gate", json!({}))["findings"][0]["rule"], "assertion-weakened");
}

#[test]
fn the_tools_say_which_of_them_can_write() {
    let project = project();
    let listed = Client::start(&project, &[]).send(json!({}));
    let names = |is_read_only: bool| {
        let tools = listed["tools"].as_array().unwrap().iter();
        let tools = tools.filter(|tool| tool["annotations"]["readOnlyHint"] == is_read_only);
        tools.map(|tool| tool["name"].as_str().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(names(false), ["find", "check_test", "reproduce"]);
    assert_eq!(names(true), ["gate", "verify", "audit", "review"]);
}

#[test]
fn check_test_names_the_gate_that_stops_a_test() {
    let project = project();
    let file = |imports: &str, body: &str| {
        format!(
            "import pytest\nfrom pay import charge\n{imports}\n\ndef test_mine():\n    {body}\n"
        )
    };
    let old = file("", "assert charge(40) == 80").replace("test_mine", "test_old");
    project.write("tests/test_old.py", old);
    project.commit();
    let mut client = Client::start(&project, &[]);
    let id = client.call("find", json!({"static": true}))["constraints"][0]["id"].clone();
    let mut last_gate = |code: String, write: bool| {
        let result = client.call("check_test", json!({"id": id, "code": code, "write": write}));
        let gate = result["constraints"][0]["gates"].as_array().unwrap().last().unwrap();
        format!("{} {}", gate["gate"], gate["verdict"]).replace('"', "")
    };
    for (imports, body, gate) in [
        ("", "assert charge(1 ==", "syntax"),
        ("from pay import missing", "assert missing()", "syntax"),
        ("", "assert charge( 50 ) == 100  # again", "originality"),
        ("from os import getenv as get", "assert get('HOME')", "security"),
        ("", "assert charge('~/.ssh/config')", "security"),
        ("", "assert charge(1) == 3", "passes-on-correct"),
        ("", "assert charge(9) is not None", "fails-on-violated"),
    ] {
        assert_eq!(last_gate(file(imports, body), true), format!("{gate} fail"), "{body}");
    }
    let sound =
        file("", "assert charge(1) == 2\n    with pytest.raises(ValueError):\n        charge(0)");
    assert_eq!(last_gate(sound.clone(), false), "fails-on-violated pass");
    assert_eq!(changes(&project), "");
    last_gate(sound, true);
    assert_eq!(changes(&project).lines().count(), 1);
}

#[test]
fn the_other_tools_give_their_commands_results() {
    let project = project();
    project.write(
        "tests/test_pay.py",
        "from pay import charge\n\n\ndef test_pay():\n    charge(1)\n    assert True\n",
    );
    project.commit();
    let mut client = Client::start(&project, &[]);
    assert_eq!(client.call("audit", json!({}))["findings"][0]["test"], "test_pay");
    assert_eq!(client.call("verify", json!({}))["ok"], false);
    let review = client.call("review", json!({"gates": ["POST /learn returns id"]}));
    assert!(review["findings"][0]["attack"].is_string());
    let bug = json!({"description": "charge(2) returns 4 but should be 5"});
    assert_eq!(client.call("reproduce", bug)["reproduced"], true);
    assert_eq!(changes(&project), "");
}
