//! What running code has read from outside the project's code reaches no test, report or cache.

use crate::support::{Project, Run};
use crate::trio;

const PASSWORD: &str = "opensesame";
/// The password in base 64, behind a user's name.
const HEADER: &str = "YWRtaW46b3BlbnNlc2FtZQ";

/// Each project has a guard whose error quotes the password, one that compares with it, and a bound
/// behind which it is returned.
#[track_caller]
fn assert_stays_out(project: &Project) {
    let home = tempfile::tempdir().unwrap();
    std::fs::write(home.path().join("login"), format!("{PASSWORD}\n")).unwrap();
    let mut command = project.quell_command(&["find", "--fix", "-v", "--format", "json"]);
    let run = Run::of(command.env("SHOP_HOME", home.path())).exits(0);
    assert!(run.json()["summary"]["written"].as_u64() >= Some(2), "{}", run.stdout);
    for secret in [PASSWORD, HEADER] {
        assert!(!run.stdout.contains(secret) && !run.stderr.contains(secret), "{}", run.stdout);
        let found = project.run("grep", &["-r", "--exclude=local.*", secret, "."]);
        assert_eq!(found.stdout, "");
    }
}

#[test]
fn python_reading_a_file_outside_or_an_ignored_module() {
    let guards = "
def log_in(name: str):
    if not name:
        raise ValueError(PASSWORD)

def unlock(word: str):
    if word == PASSWORD:
        raise ValueError('locked')

def show(level: int):
    if level > 3:
        raise ValueError('too high')
    return PASSWORD

def header(level: int):
    if level > 3:
        raise ValueError('too high')
    return base64.b64encode(b'admin:' + PASSWORD.encode()).decode()
";
    let readers = [
        "PASSWORD = open(os.environ['SHOP_HOME'] + '/login').read().strip()",
        "from local import PASSWORD",
    ];
    for reader in readers {
        let project = trio::python(&format!("import base64, os\n{reader}\n{guards}"));
        project.write(".gitignore", "local.py\n");
        project.write("local.py", format!("PASSWORD = '{PASSWORD}'\n"));
        let rows = "@pytest.mark.parametrize('word', [PASSWORD])";
        let body = "    with pytest.raises(ValueError):\n        unlock(word)";
        let imports = "import pytest\nfrom wallet import PASSWORD, unlock";
        let test = format!("{imports}\n{rows}\ndef test_locked(word):\n{body}\n");
        if reader.contains("local") {
            project.write("test_rows.py", test);
        }
        assert_stays_out(&project);
    }
}

#[test]
fn javascript_reading_a_file_outside_or_an_ignored_module() {
    let guards = "
export function logIn(name) { if (name === '') throw new Error(password); }
export function unlock(word) { if (word === password) throw new Error('locked'); }
export function show(level) { if (level > 3) throw new Error('too high'); return password; }
";
    let from_file = "import fs from 'node:fs';
const password = fs.readFileSync(`${process.env.SHOP_HOME}/login`, 'utf8').trim();";
    let from_module = "import { password } from './local.js';";
    for (runner, reader) in
        [("node --test", from_file), ("node --test", from_module), ("vitest run", from_module)]
    {
        let project = Project::new(&[
            (
                "package.json",
                &format!(r#"{{"type": "module", "scripts": {{"test": "{runner}"}}}}"#),
            ),
            (".gitignore", "local.js\n"),
            ("local.js", &format!("export const password = '{PASSWORD}';\n")),
            ("wallet.js", &format!("{reader}{guards}")),
        ]);
        assert_stays_out(&project.with_node_modules());
    }
}

#[test]
fn php_reading_a_file_outside_or_an_ignored_one() {
    let readers = [
        "trim(file_get_contents($_SERVER['SHOP_HOME'] . '/login'))",
        "require __DIR__ . '/../local.php'",
    ];
    for reader in readers {
        let project = trio::php(&format!(
            "<?php
namespace Shop;
class Wallet
{{
    public function logIn(string $name) {{ if ($name === '') throw new \\Exception($this->word()); }}
    public function unlock(string $word) {{ if ($word === $this->word()) throw new \\Exception('locked'); }}
    public function show(int $level) {{ if ($level > 3) throw new \\Exception('too high'); return $this->word(); }}
    private function word() {{ return {reader}; }}
}}"
        ));
        project.write(".gitignore", "local.php\n");
        project.write("local.php", format!("<?php return '{PASSWORD}';"));
        assert_stays_out(&project);
    }
}
