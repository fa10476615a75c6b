//! The language model, played by a server on the loopback interface.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use crate::support::{Project, Run};
use crate::trio;

const KEY: &str = "made-up-key-for-this-test";

/// No search finds a word by its checksum.
const LOCK: &str = r#"
import zlib

def unlock(word: str):
    if zlib.crc32(word.encode()) % 1000003 == zlib.crc32(bytes([115, 101, 115, 97, 109, 101])) % 1000003:
        raise PermissionError("that word is retired")
    return word

def charge(amount: int):
    if amount is None:
        raise TypeError("no amount")
"#;

const GOOD_TEST: &str = "import pytest\nfrom wallet import unlock\n\ndef test_unlock_refuses_the_old_word():\n    \
    with pytest.raises(PermissionError):\n        unlock('sesame')\n";

#[derive(Clone)]
enum Reply {
    Code(&'static str),
    Raw(u16, String),
    Silence,
}

struct StandIn {
    url: String,
    /// Each whole request, headers included.
    requests: Arc<Mutex<Vec<String>>>,
}

impl StandIn {
    /// Gives the replies in turn, and then the last one for ever.
    fn new(replies: &[Reply]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let stand_in = Self {
            url: format!("http://{}/v1", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let (requests, replies) = (stand_in.requests.clone(), replies.to_vec());
        thread::spawn(move || {
            let mut unanswered = Vec::new();
            for (turn, stream) in listener.incoming().enumerate() {
                let mut stream = BufReader::new(stream.unwrap());
                let mut request = String::new();
                while stream.read_line(&mut request).unwrap() > 2 {}
                let length = request
                    .to_lowercase()
                    .lines()
                    .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                stream.by_ref().take(length.unwrap()).read_to_string(&mut request).unwrap();
                requests.lock().unwrap().push(request);
                let (status, body) = match replies[turn.min(replies.len() - 1)].clone() {
                    Reply::Code(code) => (200, completion(&format!("Here it is:\n```\n{code}```"))),
                    Reply::Raw(status, body) => (status, body),
                    Reply::Silence => {
                        unanswered.push(stream);
                        continue;
                    }
                };
                let head = format!(
                    "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
                    body.len()
                );
                stream.get_mut().write_all((head + &body).as_bytes()).unwrap();
            }
        });
        stand_in
    }

    fn quell(&self, project: &Project, args: &[&str]) -> Run {
        let mut command = project.quell_command(args);
        let run = Run::of(command.args(["--format", "json", "-v"]).envs([
            ("QUELL_MODEL_URL", &*self.url),
            ("QUELL_MODEL", "small"),
            ("QUELL_MODEL_KEY", KEY),
        ]));
        assert!(!run.stdout.contains(KEY) && !run.stderr.contains(KEY));
        project.run("grep", &["-rq", KEY, "."]).exits(1);
        run
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

fn completion(content: &str) -> String {
    json!({"choices": [{"message": {"content": content}}]}).to_string()
}

#[test]
fn a_model_is_asked_only_where_the_search_fails_and_hears_why_it_was_refused() {
    let project = trio::python(LOCK);
    let stand_in = StandIn::new(&[
        Reply::Code("import os\ndef test_it():\n    os.system('true')\n"),
        Reply::Code("from wallet import unlock\ndef test_it():\n    assert unlock('a') == 'a'\n"),
        Reply::Code(GOOD_TEST),
    ]);
    let report = stand_in.quell(&project, &["find", "--fix"]).exits(0).json();

    assert_eq!(report["summary"]["written"], 2, "{report}");
    assert_eq!(project.read("tests/test_wallet_unlock.py"), GOOD_TEST);
    let requests = stand_in.requests();
    assert_eq!(requests.len(), 3);
    assert!(
        requests[0].starts_with("POST /v1/chat/completions")
            && requests[0].contains(&format!("Bearer {KEY}"))
    );
    assert!(!requests[0].contains("def charge"));
    assert!(
        requests[1].contains("stopped at security")
            && requests[2].contains("stopped at fails-on-violated")
    );

    assert_eq!(
        stand_in.quell(&project, &["find", "--fix"]).exits(0).json()["summary"]["covered"],
        2
    );
    assert_eq!(stand_in.requests().len(), 3);
}

#[test]
fn a_failing_model_leaves_a_scaffold() {
    let cases = [
        (Reply::Raw(429, format!("too fast for {KEY}")), "429", 1),
        (Reply::Raw(200, "<html>".to_owned()), "not a chat completion", 1),
        (Reply::Raw(200, completion(&format!("# {KEY}\n{GOOD_TEST}"))), "held the key", 1),
        (Reply::Silence, "no answer within 1 s", 1),
        (
            Reply::Code("I cannot (do that\n"),
            "stopped at syntax: line 1 does not parse, and then it was not asked, as the limit of 2 calls",
            2,
        ),
    ];
    for (reply, explanation, calls) in cases {
        let (project, stand_in) = (trio::python(LOCK), StandIn::new(&[reply]));
        let report = stand_in
            .quell(&project, &["find", "--fix", "--model-calls=2", "--model-timeout=1"])
            .exits(0)
            .json();
        let constraint = &report["constraints"][0];
        assert_eq!(constraint["outcome"], "scaffolded");
        assert!(
            constraint["reason"]["message"].as_str().unwrap().contains(explanation),
            "{constraint}"
        );
        assert!(project.path(constraint["tests"][0]["file"].as_str().unwrap()).exists());
        assert_eq!(stand_in.requests().len(), calls);
    }
}

#[test]
fn the_project_can_neither_choose_the_endpoint_nor_read_the_key() {
    let stand_in = StandIn::new(&[Reply::Code(GOOD_TEST)]);
    let project = trio::python(LOCK);
    project.write(".env", format!("QUELL_MODEL_URL={}\nQUELL_MODEL=small\n", stand_in.url));
    project.quell(&["find"]).exits(0);
    assert_eq!(stand_in.requests().len(), 0);

    project.write("tests/test_nosy.py", "import os\ndef test_it():\n    raise KeyError(os.environ.get('QUELL_MODEL_KEY', 'unset'))\n");
    stand_in.quell(&project, &["find"]).exits(0).prints("unset");
}

#[test]
fn a_documented_rule_of_no_kind_is_tested_in_every_language() {
    let cases = [
        (
            trio::python(
                "def larger(a, b):\n    '''The result is never below either number.'''\n    return a if a > b else b\n",
            ),
            "from wallet import larger\ndef test_larger():\n    assert larger(1, 2) == larger(2, 1) == 2\n",
        ),
        (
            trio::javascript(
                "/** The result is never below either number. */\nexports.larger = function (a, b) {\n  return a > b ? a : b;\n};\n",
            ),
            "const { test } = require('node:test');\nconst assert = require('node:assert');\nconst { larger } = require('../wallet.js');\n\
             test('larger', () => {\n  assert.deepStrictEqual([larger(1, 2), larger(2, 1)], [2, 2]);\n});\n",
        ),
        (
            trio::php(
                "<?php\nnamespace Shop;\nclass Wallet {\n/** The result is never below either number. */\nstatic function larger($a, $b) {\nreturn $a > $b ? $a : $b;\n}\n}\n",
            ),
            "<?php\nuse Shop\\Wallet;\nclass LargerTest extends \\PHPUnit\\Framework\\TestCase {\nfunction testLarger() {\n\
             $this->assertSame([2, 2], [Wallet::larger(1, 2), Wallet::larger(2, 1)]);\n}\n}\n",
        ),
    ];
    for (project, test) in cases {
        assert_eq!(
            project.quell(&["find", "--static", "--format=json"]).exits(0).json()["constraints"],
            json!([])
        );
        let stand_in = StandIn::new(&[Reply::Code(test)]);
        for outcome in ["written", "covered"] {
            let report: Value = stand_in.quell(&project, &["find", "--fix"]).exits(0).json();
            let rule = &report["constraints"][0];
            assert_eq!(
                (rule["kind"].as_str(), rule["outcome"].as_str()),
                (Some("CUSTOM"), Some(outcome)),
                "{report}"
            );
        }
        assert_eq!(stand_in.requests().len(), 1);
    }
}

#[test]
fn a_model_reads_a_free_form_bug_but_its_test_has_to_fail_for_the_code_s_sake() {
    let project = trio::python(trio::PYTHON);
    let stand_in = StandIn::new(&[
        Reply::Code("def test_it():\n    assert split_total(10, 4) == 2.5\n"),
        Reply::Code(
            "from wallet import split_total\ndef test_it():\n    assert split_total(10, 5) == 2\n",
        ),
        Reply::Code(
            "from wallet import split_total\ndef test_it():\n    assert split_total(10, 4) * 4 == 10\n",
        ),
    ]);
    stand_in.quell(&project, &["reproduce", "split_total(10, 5) should be 2"]).exits(1);
    assert_eq!(stand_in.requests().len(), 0);

    stand_in.quell(&project, &["reproduce", "money goes missing in split_total"]).exits(0);
    assert!(stand_in.requests()[1].contains("fails for another reason"));
    assert!(project.read("tests/test_wallet_split_total.py").contains("* 4 == 10"));
}
