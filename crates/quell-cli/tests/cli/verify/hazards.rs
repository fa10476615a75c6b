//! What could pass for a kill, a survivor or a bad test, and is none.

use serde_json::Value;

use super::{accusations, edit, list, prepared, python, verify};
use crate::support::Project;

fn verdict_of<'a>(report: &'a Value, added: &str) -> &'a Value {
    let is_it = |mutant: &&Value| mutant["diff"].as_str().unwrap().ends_with(added);
    &list(report, "mutants").find(is_it).unwrap_or_else(|| panic!("{added}: {report}"))["verdict"]
}

#[test]
fn a_hang_and_a_crash_are_verdicts_of_their_own() {
    let source = "import os, time\n\ndef run(code):\n    if code == 1:\n        time.sleep(600)\n    \
                  if code == 2:\n        os._exit(0)\n    return code * 2\n";
    let project =
        python(source, "from code_ import run\n\ndef test_run():\n    assert run(5) == 10\n");
    let report = verify(&project, &[], 0);
    let forced =
        list(&report, "mutants").filter(|it| it["diff"].as_str().unwrap().ends_with("if True:"));
    assert_eq!(forced.map(|it| &it["verdict"]).collect::<Vec<_>>(), ["timed-out", "crashed"]);
    assert_eq!(report["summary"]["caught"], 3);
}

#[test]
fn a_test_that_needs_an_earlier_one_kills_nothing() {
    let tests = "from code_ import fee\n\nseen = []\n\ndef test_first():\n    seen.append(1)\n\n\
                 def test_second():\n    fee(1)\n    assert seen\n";
    let report = verify(&python("def fee(amount):\n    return amount * 3\n", tests), &[], 1);
    assert_eq!(verdict_of(&report, "amount * 4"), "inconclusive");
    assert_eq!(report["summary"]["caught"], 0);
}

#[test]
fn sound_tests_are_not_accused() {
    let source = "import functools\n\nLIMIT = 5\n\n@functools.cache\ndef rate():\n    return 2 + 3\n\n\
                  class Box:\n    def __init__(self):\n        self.items = [1]\n\n    \
                  def drop(self, item):\n        self.items = [it for it in self.items if it != item]\n";
    let tests = "import contextlib\n\nfrom code_ import LIMIT, Box, rate\n\n\
                 def test_rate():\n    assert rate() == 5\n\ndef test_rate_from_the_cache():\n    assert rate() == 5\n\n\
                 def test_limit():\n    assert LIMIT == 5\n\n\
                 def test_drop_ignores_others():\n    box = Box()\n    box.drop(2)\n    assert box.items == [1]\n\n\
                 def test_accepts_anything():\n    with contextlib.nullcontext():\n        Box().drop(None)\n";
    let project = python(source, tests);
    let expected = ["test-unproven limit", "only-no-change dropignoresothers"];
    assert_eq!(accusations(&verify(&project, &[], 0)), expected);

    project.write("other.py", "");
    project.write("quell.toml", "exclude = [\"code_.py\"]\n");
    let report = verify(&project, &[], 0);
    assert_eq!(list(&report, "mutants").count(), 0);
    assert_eq!(accusations(&report), expected);
}

#[test]
fn what_a_jest_test_leaves_behind_kills_nothing() {
    let test = "const { fee } = require('./fee');\ntest('fee', () => {\n  expect(globalThis.seen).toBeUndefined();\n  \
                globalThis.seen = true;\n  expect(fee(2)).toBeGreaterThan(5);\n});\n";
    let project = prepared(Project::new(&[
        ("package.json", r#"{ "scripts": { "test": "jest" } }"#),
        ("fee.js", "exports.fee = (amount) => {\n  return amount * 3 + 1 + 2;\n};\n"),
        ("fee.test.js", test),
    ]));
    let report = verify(&project, &[], 0);
    assert_eq!(verdict_of(&report, "amount * 4 + 1 + 2;"), "survived");
    assert_eq!(verdict_of(&report, "amount * 3 + 1 + 3;"), "survived");
    assert_eq!(verdict_of(&report, "amount / 3 + 1 + 2;"), "caught");
}

#[test]
fn a_red_suite_gives_no_verdict() {
    let tests = "from code_ import fee\n\ndef test_fee():\n    assert fee(1) == 4\n";
    let project = python("def fee(amount):\n    return amount * 3\n", tests);
    project
        .quell(&["verify"])
        .exits(2)
        .prints("test_fee already fails")
        .complains("nothing could be verified");

    edit(&project, "test_code.py", "== 4", "== 3");
    project.write("code_.py", "\u{feff}def fee(amount):\r\n\treturn amount * 3");
    assert_eq!(verify(&project, &[], 0)["summary"]["score"], 100);
}

#[test]
fn tests_of_an_installed_copy_give_no_verdict() {
    let source = "def fee(amount):\n    return amount * 3\n";
    let project =
        python(source, "from code_ import fee\n\ndef test_fee():\n    assert fee(1) == 3\n");
    project.write("site-packages/code_.py", source);
    project
        .write("conftest.py", "import sys\n\nsys.path.insert(0, 'site-packages')\nimport code_\n");
    project.quell(&["verify", "--fail-under", "50"]).exits(2).prints("installed copy");
}
