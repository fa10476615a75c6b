//! A suite whose start-up writes inside the project is told the setting that lets it run.

use crate::support::Project;

#[track_caller]
fn assert_names_allow_write(project: &Project) {
    const LINE: &str = "allow_write = [\"var\"]";
    project.write("var/README", "");
    let run = project.quell(&["find"]);
    let output = run.stdout + &run.stderr;
    assert!(output.contains(LINE) && !output.contains("composer install"), "{output}");
    project.write("quell.toml", LINE);
    let report = project.quell(&["find", "--format", "json"]).exits(0).json();
    assert_eq!(report["constraints"][0]["outcome"], "proven", "{report:#}");
}

#[test]
fn pytest() {
    assert_names_allow_write(&Project::new(&[
        ("conftest.py", "open('var/log', 'w').close()\n"),
        (
            "pay.py",
            "def pay(n: int):\n    if n < 0:\n        raise ValueError('low')\n    return n\n",
        ),
    ]));
}

#[test]
fn phpunit() {
    let source = "<?php\nfunction pay(int $n): int {\n    if ($n < 0) {\n        \
                  throw new \\DomainException('low');\n    }\n    return $n;\n}\n";
    let bootstrap = "<?php\nrequire __DIR__ . '/../src/pay.php';\n\
                     @mkdir(__DIR__ . '/../var/cache') || is_dir('var/cache') || throw new Exception('no cache');\n";
    assert_names_allow_write(&Project::new(&[
        ("composer.json", "{}"),
        ("phpunit.xml", r#"<phpunit bootstrap="tests/bootstrap.php"/>"#),
        ("tests/bootstrap.php", bootstrap),
        ("src/pay.php", source),
    ]));
}

#[test]
fn javascript_runners() {
    let source = "exports.pay = (n) => { if (n < 0) throw new Error('low'); return n; };\n";
    let setup = "require('node:fs').writeFileSync('var/log', '');\nmodule.exports = () => {};\n";
    for manifest in [
        r#"{"scripts": {"test": "jest"}, "jest": {"globalSetup": "./test/setup.js"}}"#,
        r#"{"scripts": {"test": "jest"}, "jest": {"setupFiles": ["./test/setup.js"]}}"#,
        r#"{"scripts": {"test": "mocha --require test/setup.js"}}"#,
    ] {
        let project = Project::new(&[
            ("package.json", manifest),
            ("pay.js", source),
            ("test/setup.js", setup),
            ("test/pay.test.js", "it('pays', () => { require('../pay').pay(1); });\n"),
        ]);
        assert_names_allow_write(&project.with_node_modules());
    }
}
