//! A new test that changes global state is not written if a test in another file would suffer.

use crate::support::Project;
use crate::trio;

/// Each project has a guard behind a change of state, and then a harmless one.
#[track_caller]
fn assert_only_the_harmless_test_is_written(project: &Project, victim: &str) {
    let report = project.quell(&["find", "--fix", "--format", "json"]).exits(0).json();
    let [harmful, harmless] = [0, 1].map(|at| &report["constraints"][at]);
    assert_eq!(harmful["reason"]["code"], "not-written", "{report:#}");
    assert!(harmful["reason"]["message"].to_string().contains(victim), "{report:#}");
    assert_eq!(harmless["outcome"], "written", "{report:#}");
}

#[test]
fn pytest_whether_the_other_file_runs_earlier_or_later() {
    let source = "
names = []

def register(name: str):
    names.append(name)
    if not name:
        raise ValueError('no name')

def greet(name: str):
    if not name:
        raise ValueError('nobody')
";
    for victim in ["tests/test_a.py", "tests/test_z.py"] {
        let project = trio::python(source);
        project.write("tests/test_wallet.py", "import wallet\n");
        project
            .write(victim, "from wallet import names\n\ndef test_none():\n    assert not names\n");
        // It fails only after the others, which is no fault of a new test's.
        let touchy = "import sys\n\ndef test_alone():\n    assert not hasattr(sys, 'seen')\n";
        project.write("tests/test_b.py", touchy);
        project.write("tests/test_c.py", "import sys\n\ndef test_see():\n    sys.seen = True\n");
        assert_only_the_harmless_test_is_written(&project, victim);
        project.run("python", &["-m", "pytest", "-pno:randomly"]).exits(0).prints("4 passed");
    }
}

#[test]
fn mocha() {
    let source = "exports.names = [];
exports.register = (name) => { exports.names.push(name); if (name === '') throw new Error('no name'); };
exports.greet = (name) => { if (name === '') throw new Error('nobody'); };
";
    let test = "describe('names', () => {
        it('has none', () => require('assert').deepEqual(require('../wallet').names, []));
    });";
    let project = Project::new(&[
        ("package.json", r#"{"scripts": {"test": "mocha"}}"#),
        ("wallet.js", source),
        ("test/wallet.js", "it('loads', () => require('../wallet'));\n"),
        ("test/z.js", test),
    ]);
    let project = project.with_node_modules();
    assert_only_the_harmless_test_is_written(&project, "test/z.js");
    project.run("node", &["node_modules/.bin/mocha"]).exits(0);
}

#[test]
fn phpunit() {
    let project = trio::php(
        "<?php
namespace Shop;
class Wallet
{
    public static array $names = [];
    public function register(string $name) { self::$names[] = $name; if ($name === '') throw new \\Exception('no name'); }
    public function greet(string $name) { if ($name === '') throw new \\Exception('nobody'); }
}",
    );
    let test = "<?php class ATest extends PHPUnit\\Framework\\TestCase {
    public function testNone() { $this->assertSame([], Shop\\Wallet::$names); }
}";
    project.write("tests/ATest.php", test);
    assert_only_the_harmless_test_is_written(&project, "tests/ATest.php");
    project.run("phpunit", &["--do-not-cache-result", "--order-by=reverse"]).exits(0);
}
