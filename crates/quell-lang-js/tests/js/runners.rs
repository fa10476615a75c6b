//! One story, told to every runner and module style.

use quell_core::observation::Ending;
use quell_core::runner::{Runner, Status};
use quell_core::watch::{Hit, WatchKind};
use quell_core::{FileText, Files, Language, Symbol, Value};
use quell_lang_js::JavaScript;

use crate::support::{Project, call, probe, raises, symbol, trial};

const SOURCE: &str = "
const LIMIT = 100;
let calls = 0;
class PayError extends Error {}
function charge(amount) {
  if (amount <= 0) throw new PayError('amount must be positive');
  if (amount > LIMIT) throw new RangeError('too much');
  return ++calls;
}
async function refund(amount) {
  if (!amount) throw new TypeError('no amount');
}
function spin(step) {
  for (let at = 0; ; at += step) {
    if (at >= 3) throw new Error('done');
  }
}
function leave(code) {
  if (!code) throw new Error('no code');
  process.exit(0);
}
function wipe(name) {
  if (!name) throw new Error('no name');
  try { fs.unlinkSync('package.json'); } catch {}
}
";

const TESTS: &str = "
describe('charge', () => {
  it('refuses zero', () => { assert.throws(() => pay.charge(0), /positive/); });
  it('is red', () => { assert.ok(false); });
  describe('with a broken hook', () => {
    beforeEach(() => { throw new Error('no database'); });
    it('never starts', () => {});
  });
});
";

const NAMES: &str = "PayError, charge, refund, spin, leave, wipe";
const THROWN: &str = "new PayError('amount must be positive')";

struct Story {
    project: Project,
    source: String,
    existing: String,
    runner: Box<dyn Runner>,
}

impl Story {
    fn new(
        manifest: &str,
        extension: &str,
        runner_import: &str,
        settings: &[(&str, &str)],
    ) -> Self {
        let (source, existing) =
            (format!("src/pay.{extension}"), format!("test/old.test.{extension}"));
        let (source_text, imports) = if manifest.contains("module") || extension == "ts" {
            (
                format!(
                    "// @ts-nocheck\nimport * as fs from 'node:fs';{SOURCE}export {{ {NAMES} }};"
                ),
                format!(
                    "import {{ strict as assert }} from 'node:assert';\nimport * as pay from '../src/pay{}';",
                    if extension == "ts" { "" } else { ".js" }
                ),
            )
        } else {
            (
                format!("const fs = require('node:fs');{SOURCE}module.exports = {{ {NAMES} }};"),
                "const assert = require('node:assert');\nconst pay = require('../src/pay');"
                    .to_owned(),
            )
        };
        let tests = format!("{runner_import}\n{imports}{TESTS}");
        let own = [("package.json", manifest), (&source, &source_text), (&existing, &tests)];
        let project = Project::new(&[&own, settings].concat());
        let (before, after) = JavaScript.watch(WatchKind::Error, 7);
        let watched = FileText::new(
            &source,
            source_text.replace(THROWN, &format!("{before}{THROWN}{after}")),
        );
        let runner = project.toolchain().start(0, &[watched]).unwrap();
        Self { project, source, existing, runner }
    }

    fn tell(mut self) {
        self.surveys();
        self.probes();
        self.runs_existing_tests();
        self.runs_candidates();
        self.runs_cold();
    }

    fn call(&self, name: &str, argument: i64) -> Value {
        call(symbol(&self.source, name), [Value::Int(argument)])
    }

    fn new_file(&self) -> String {
        self.existing.replace("old", "not/yet")
    }

    fn surveys(&mut self) {
        let survey = self.runner.survey(&[]).unwrap();
        assert_eq!(survey.broken_files, []);
        let seen: Vec<_> = survey
            .tests
            .iter()
            .map(|it| (&*it.result.test.name, it.result.status, it.hits.clone()))
            .collect();
        assert_eq!(
            seen,
            [
                ("charge > refuses zero", Status::Passed, vec![Hit::new(7, true)]),
                ("charge > is red", Status::Failed, vec![]),
                ("charge > with a broken hook > never starts", Status::Errored, vec![]),
            ]
        );
    }

    fn probes(&mut self) {
        let calls = [
            self.call("charge", 0),
            self.call("charge", 5),
            Value::Await(Box::new(self.call("refund", 0))),
            self.call("spin", 0),
            self.call("leave", 1),
            self.call("wipe", 1),
        ];
        let test_file = self.new_file();
        let seen = probe(&mut *self.runner, &self.source, &test_file, &calls, None);
        let Ending::Raised(refused) = &seen[0].ending else { panic!("{seen:?}") };
        assert_eq!(
            (&refused.class, refused.origin),
            (&symbol(&self.source, "PayError"), Some(7)),
            "{refused:?}"
        );
        assert!(
            matches!(&seen[2].ending, Ending::Raised(it) if it.class.name == "TypeError"),
            "{seen:?}"
        );
        assert_eq!([&seen[3].ending, &seen[4].ending], [&Ending::Stopped; 2]);
        assert_eq!(seen[5].effects, ["delete package.json"]);

        let violation = self.project.violation(&self.source, &format!("throw {THROWN};"), "{}");
        let again =
            probe(&mut *self.runner, &self.source, &test_file, &calls[..1], Some(&violation));
        let fresh = probe(&mut *self.runner, &self.source, &test_file, &calls[1..2], None);
        for ending in [&seen[1].ending, &again[0].ending, &fresh[0].ending] {
            assert!(
                matches!(ending, Ending::Returned(it) if it.literal == Some(Value::Int(1))),
                "{ending:?}"
            );
        }
    }

    fn runs_existing_tests(&mut self) {
        let removed = self.project.violation(&self.source, "<=", "<");
        let trials = [Some(removed), None]
            .map(|it| trial(&self.existing, "charge > refuses zero", None, it));
        let results = self.runner.run(&trials).unwrap();
        let seen: Vec<_> =
            results.iter().map(|it| (it.tests[0].status, it.violation_loaded)).collect();
        assert_eq!(seen, [(Status::Failed, true), (Status::Passed, false)], "{results:?}");
    }

    fn runs_candidates(&mut self) {
        let raises = |act: Value, class: &str, message: &str| {
            raises("pay", &act, Symbol::builtin(class), message)
        };
        let plans = [
            raises(self.call("charge", 101), "RangeError", "too much"),
            raises(Value::Await(Box::new(self.call("refund", 0))), "TypeError", "no amount"),
            raises(self.call("spin", 1), "Error", "done"),
            raises(self.call("leave", 0), "Error", "no code"),
            raises(self.call("wipe", 0), "Error", "no name"),
        ];
        let path = self.new_file();
        let printed = JavaScript.print_tests(&path, None, &plans, &self.project);
        let file = FileText::new(&path, printed.text);
        // No switch fits the first, so it must be kept apart from the trial after it.
        let changes = [
            ("const LIMIT = 100", "const LIMIT = 101"),
            ("throw new TypeError('no amount');", "{}"),
            ("throw new Error('done');", "{}"),
            ("throw new Error('no code');", "{}"),
            ("throw new Error('no name');", "{}"),
        ];
        let trials = printed.tests.iter().zip(changes).flat_map(|(test, (old, new))| {
            let violation = self.project.violation(&self.source, old, new);
            [Some(violation), None].map(|it| trial(&path, &test.name, Some(&file), it))
        });
        let results = self.runner.run(&trials.collect::<Vec<_>>()).unwrap();

        let statuses = |first| {
            results.iter().skip(first).step_by(2).map(|it| it.tests[0].status).collect::<Vec<_>>()
        };
        assert_eq!(statuses(1), [Status::Passed; 5], "{results:?}\n{}", file.text);
        assert_eq!(
            statuses(0),
            [Status::Failed, Status::Failed, Status::TimedOut, Status::Crashed, Status::Failed],
            "{results:?}"
        );
        assert!(results.iter().step_by(2).all(|it| it.violation_loaded), "{results:?}");
        assert_eq!(results[8].effects, ["delete package.json"]);
        assert!(self.project.read("package.json").is_some() && self.project.read(&path).is_none());
    }

    fn runs_cold(&self) {
        let results =
            self.project.toolchain().run_cold(std::slice::from_ref(&self.existing)).unwrap();
        let seen: Vec<_> = results.iter().take(2).map(|it| (&*it.test.name, it.status)).collect();
        assert_eq!(
            seen,
            [("charge > refuses zero", Status::Passed), ("charge > is red", Status::Failed)],
            "{results:?}"
        );
    }
}

#[test]
fn jest_with_commonjs() {
    Story::new(r#"{"scripts": {"test": "jest --coverage"}}"#, "js", "", &[]).tell();
}

#[test]
fn jest_with_native_modules() {
    let manifest = r#"{"type": "module", "scripts": {"test": "NODE_OPTIONS=--experimental-vm-modules jest"}, "jest": {"transform": {}}}"#;
    Story::new(manifest, "js", "", &[]).tell();
}

#[test]
fn jest_with_ts_jest() {
    let settings = [(
        "tsconfig.json",
        r#"{"compilerOptions": {"strict": true, "target": "es2020", "types": ["jest", "node"], "skipLibCheck": true, "moduleResolution": "node"}}"#,
    )];
    Story::new(r#"{"jest": {"preset": "ts-jest"}}"#, "ts", "", &settings).tell();
}

#[test]
fn vitest_with_typescript_and_a_settings_file() {
    let settings = [
        (
            "vitest.config.ts",
            "export default { test: { globals: true, setupFiles: ['./test/setup.ts'] } };",
        ),
        ("test/setup.ts", "beforeEach(() => {});"),
    ];
    Story::new(r#"{"type": "module", "scripts": {"test": "vitest run"}}"#, "ts", "", &settings)
        .tell();
}

#[test]
fn mocha_with_commonjs() {
    Story::new(r#"{"scripts": {"test": "mocha --reporter dot"}}"#, "js", "", &[]).tell();
}

#[test]
fn mocha_with_native_modules() {
    Story::new(r#"{"type": "module", "scripts": {"test": "mocha"}}"#, "js", "", &[]).tell();
}

#[test]
fn mocha_with_tsx() {
    let settings = [(".mocharc.json", r#"{"import": "tsx", "spec": "test/**/*.test.ts"}"#)];
    Story::new(r#"{"type": "module", "scripts": {"test": "mocha"}}"#, "ts", "", &settings).tell();
}

#[test]
fn node_test_with_commonjs() {
    let import = "const { beforeEach, describe, it } = require('node:test');";
    Story::new(r#"{"scripts": {"test": "node --test"}}"#, "js", import, &[]).tell();
}

#[test]
fn node_test_with_tsx() {
    let import = "import { beforeEach, describe, it } from 'node:test';";
    let manifest =
        r#"{"type": "module", "scripts": {"test": "node --import tsx --test test/*.test.ts"}}"#;
    Story::new(manifest, "ts", import, &[]).tell();
}
