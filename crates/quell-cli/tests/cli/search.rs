//! Guards that only a particular kind of input reaches.

use crate::support::Project;
use crate::trio;

/// The tests that `find --fix` writes, once every constraint has one.
#[track_caller]
fn written(project: &Project) -> String {
    let report = project.quell(&["find", "--fix", "--format", "json"]).exits(0).json();
    let constraints = report["constraints"].as_array().unwrap();
    assert!(!constraints.is_empty(), "{report:#}");
    assert!(constraints.iter().all(|it| it["outcome"] == "written"), "{report:#}");
    project.read(constraints[0]["tests"][0]["file"].as_str().unwrap())
}

#[track_caller]
fn assert_writes(project: &Project, parts: &[&str]) {
    let text = written(project);
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} in:\n{text}");
}

#[test]
fn an_option_that_only_a_helper_reads_is_passed() {
    let source = r#"
function settle(given) {
  if (given.strictCents !== undefined && typeof given.strictCents !== 'boolean') {
    throw new TypeError('strictCents is true or false');
  }
}
exports.format = (amount, options) => settle(options || {});
"#;
    assert_writes(&trio::javascript(source), &["{ strictCents: "]);
}

#[test]
fn a_named_argument_that_is_passed_on_is_found() {
    let source = r#"
class Receipt:
    def __init__(self, **details):
        self.__check(**details)

    def __check(self, rounding=None):
        if rounding:
            raise ValueError("rounding is no longer taken")
"#;
    assert_writes(&trio::python(source), &["Receipt(rounding="]);
}

#[test]
fn an_exported_object_stands_for_a_factory_that_is_not_exported() {
    let source = r#"
function makeTill(currency) {
  function charge(amount) {
    if (typeof amount !== 'number') throw new TypeError('amount is no number');
  }
  return { charge };
}
const euros = makeTill('EUR');
module.exports = { euros };
"#;
    assert_writes(&trio::javascript(source), &["euros.charge("]);
}

#[test]
fn a_reader_is_given_what_its_writer_made() {
    let source = r#"
import zlib

def sign(text: str) -> str:
    return f"{text}.{zlib.crc32(text.encode() + b'till')}"

def unsign(token: str, revoked: bool = False):
    text = token.partition(".")[0]
    if zlib.crc32(sign(text).encode()) - zlib.crc32(token.encode()):
        return None
    if revoked:
        raise PermissionError("the token is revoked")
"#;
    assert_writes(&trio::python(source), &["sign(\"abc\")", "revoked=True"]);
}

#[test]
fn a_callback_can_fail_in_each_language() {
    let python = r#"
def attempt(callback):
    try:
        callback()
    except ValueError:
        raise RuntimeError("the attempt failed")
"#;
    assert_writes(&trio::python(python), &["side_effect=ValueError"]);
    let javascript = r#"
exports.attempt = (callback) => {
  try {
    callback();
  } catch (error) {
    if (!(error instanceof TypeError)) throw new RangeError('the attempt failed');
  }
};
"#;
    assert_writes(&trio::javascript(javascript), &["throw new Error("]);
    let php = r#"<?php
namespace Shop;

class Wallet
{
    public static function attempt(callable $callback): void
    {
        try {
            $callback();
        } catch (\RuntimeException $error) {
            throw new \LogicException('the attempt failed');
        }
    }
}
"#;
    assert_writes(&trio::php(php), &["fn () => throw new"]);
}

#[test]
fn a_limit_on_nesting_is_reached_and_the_long_text_is_not_spelled_out() {
    let source = r#"
def depth_of(text: str = "sum(a)"):
    if not text.startswith("sum("):
        return 0
    depth = text.count("(")
    if depth > 100:
        raise ValueError("nested too deeply")
    return depth
"#;
    assert_writes(&trio::python(source), &[r#""sum" + "(" * 101"#]);
}

#[test]
fn state_is_reached_through_methods_where_they_lead_to_it() {
    let source = r#"
class Till:
    def __init__(self):
        self.mode = "open"

    def switch(self, to):
        self.mode = to

    def charge(self):
        if self.mode == "audit":
            raise RuntimeError("the till is being audited")
"#;
    assert_writes(&trio::python(source), &["till.switch(\"audit\")"]);
}

#[test]
fn an_argument_is_made_before_the_act() {
    let source = r#"
class Coin:
    def __init__(self, cents: int):
        self.cents = cents

def total(coins: list[Coin]):
    if coins and coins[0].cents:
        raise ValueError("only empty coins count")
"#;
    assert_writes(&trio::python(source), &["items = [Coin(", "total(items)"]);
}

#[test]
fn jest_calls_a_method_once_to_check_both_class_and_message() {
    let source = r#"
exports.Till = class Till {
  close() {
    const wasOpen = !this.isClosed;
    this.isClosed = true;
    if (wasOpen) throw new RangeError('cash is left in the till');
  }
};
"#;
    let files = [("package.json", r#"{"scripts": {"test": "jest"}}"#), ("till.js", source)];
    let text = written(&Project::new(&files).with_node_modules());
    assert_eq!(text.matches("toThrow(").count(), 1, "{text}");
    assert!(text.contains("RangeError") && text.contains("cash is left"), "{text}");
}

#[test]
fn no_test_stands_at_a_bound_that_the_clock_moves() {
    let source = r#"
import time

class Ticket:
    def __init__(self):
        self._issued = int(time.time())

    def check(self, max_age: int):
        age = int(time.time()) - self._issued
        if age > max_age:
            raise ValueError("the ticket has expired")
"#;
    let project = trio::python(source);
    project.quell(&["find", "--fix"]).exits(0);
    let text = project.read("tests/test_wallet.py");
    assert!(text.contains("ticket.check(-1)") && !text.contains("check(0)"), "{text}");
}
