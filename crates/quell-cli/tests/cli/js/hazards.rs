use super::{JEST, VITEST, assert_outcomes, commonjs, es_module, find, project};

const CHECK: &str = "test('refuses', () => { expect(() => greet('nobody')).toThrow(); });";

#[test]
fn a_violation_reaches_a_file_behind_a_path_alias() {
    let settings = "export default { resolve: { alias: { '@': new URL('src', import.meta.url).pathname } }, test: { globals: true } };";
    let test = format!("import {{ greet }} from '@/greet';\n{CHECK}");
    let project = project(&[
        VITEST,
        ("vitest.config.js", settings),
        ("src/greet.js", &es_module()),
        ("test/a.test.js", &test),
    ]);
    assert_outcomes(&find(&project, &[]), &["covered"]);
}

#[test]
fn a_test_of_built_output_covers_nothing() {
    let test = format!("const {{ greet }} = require('../dist/greet');\n{CHECK}");
    let project = project(&[
        JEST,
        ("src/greet.js", &commonjs()),
        ("dist/greet.js", &commonjs()),
        ("test/a.test.js", &test),
    ]);
    assert_outcomes(&find(&project, &[]), &["proven"]);
}

#[test]
fn caches_neither_hide_a_violation_nor_keep_one() {
    let test = format!("const {{ greet }} = require('../src/greet');\n{CHECK}");
    let manifest = ("package.json", r#"{"jest": {"cacheDirectory": "<rootDir>/.cache"}}"#);
    let project = project(&[manifest, ("src/greet.js", &commonjs()), ("test/a.test.js", &test)]);
    project.run("node", &["node_modules/.bin/jest"]).exits(0);
    assert_outcomes(&find(&project, &[]), &["covered"]);
    project.run("grep", &["-r", "__quell", ".cache"]).exits(1);
    project.run("node", &["node_modules/.bin/jest"]).exits(0);
}

#[test]
fn a_schema_is_violated_before_a_set_up_file_loads_it() {
    for zod in ["zod/v3", "zod/v4"] {
        let source = format!(
            "const {{ z }} = require('{zod}');\nexports.Order = z.object({{ count: z.number().max(9).optional() }});"
        );
        let manifest = ("package.json", r#"{"jest": {"setupFiles": ["./src/order.js"]}}"#);
        let project = project(&[manifest, ("src/order.js", &source)]);
        assert_outcomes(&find(&project, &["--fix"]), &["written"]);
        project.write("src/order.js", source.replace('9', "10"));
        project.run("node", &["node_modules/.bin/jest"]).exits(1);
    }
}

#[test]
fn red_skipped_and_exiting_tests_prove_nothing() {
    let test = "const { greet } = require('../src/greet');
        test('is red', () => { greet('nobody'); });
        test.skip('is skipped', () => { expect(() => greet('nobody')).toThrow(); });
        test('exits without the guard', () => { try { greet('nobody'); } catch { return; } process.exit(0); });";
    let project = project(&[JEST, ("src/greet.js", &commonjs()), ("test/a.test.js", test)]);
    assert_outcomes(&find(&project, &[]), &["proven"]);
}

#[test]
fn a_guard_before_a_deletion_is_flagged() {
    let source = "const fs = require('fs');
        exports.purge = (isSure) => {
          if (!isSure) throw new Error('be sure');
          try { fs.rmSync(`${__dirname}/sentinel.txt`); } catch {}
        };";
    let project = project(&[JEST, ("src/purge.js", source), ("src/sentinel.txt", "here")]);
    let report = find(&project, &["--fix"]);
    assert_outcomes(&report, &["flagged"]);
    assert!(
        report["constraints"][0]["reason"]["message"].as_str().unwrap().contains("delete"),
        "{report:#}"
    );
    assert_eq!(project.read("src/sentinel.txt"), "here");
}

#[test]
fn a_module_that_listens_on_import_gets_no_test() {
    let source = format!(
        "require('net').createServer().listen(0, '127.0.0.1').on('error', () => {{}});\n{}",
        commonjs()
    );
    assert_outcomes(&find(&project(&[JEST, ("src/server.js", &source)]), &[]), &["flagged"]);
}

#[test]
fn a_guard_that_ends_a_loop_is_proven_by_an_early_return() {
    let source = "exports.skip = (text) => {
          for (let at = 0; text[at] !== ';'; at++) {
            if (text[at] === undefined) throw new SyntaxError('no end');
          }
        };";
    assert_outcomes(&find(&project(&[JEST, ("src/skip.js", source)]), &[]), &["proven"]);
}

#[test]
fn the_scripts_variables_hold_and_its_coverage_threshold_does_not() {
    let manifest = r#"{"type": "module", "scripts": {"test": "NODE_OPTIONS=--experimental-vm-modules jest --coverage"},
        "jest": {"transform": {}, "coverageThreshold": {"global": {"lines": 100}}}}"#;
    let project = project(&[("package.json", manifest), ("src/greet.js", &es_module())]);
    assert_outcomes(&find(&project, &["--fix"]), &["written"]);
}

#[test]
fn each_package_of_a_monorepo_runs_its_own_runner_through_links() {
    let test = format!("const {{ greet }} = require('a');\n{CHECK}");
    let project = project(&[
        ("package.json", r#"{"workspaces": ["packages/*"]}"#),
        (
            "packages/a/package.json",
            r#"{"name": "a", "main": "greet.js", "scripts": {"test": "jest"}}"#,
        ),
        ("packages/a/greet.js", &commonjs()),
        ("packages/a/test/a.test.js", &test),
        ("packages/a/node_modules/.keep", ""),
        ("packages/b/package.json", VITEST.1),
        ("packages/b/src/greet.js", &es_module()),
    ]);
    std::os::unix::fs::symlink("..", project.path("packages/a/node_modules/a")).unwrap();
    assert_outcomes(&find(&project, &["--fix"]), &["covered", "written"]);
    assert!(project.read("packages/b/tests/greet.test.js").contains("from 'vitest'"));
}

#[test]
fn ts_jest_accepts_an_ill_typed_argument() {
    let source = "export function open(mode: 'r'): void {\n  if (mode !== 'r') throw new Error('read only');\n}\n";
    let settings = r#"{"compilerOptions": {"strict": true, "noUnusedLocals": true, "skipLibCheck": true, "types": ["jest"]}}"#;
    let project = project(&[
        ("package.json", r#"{"jest": {"preset": "ts-jest"}}"#),
        ("tsconfig.json", settings),
        ("src/open.ts", source),
    ]);
    let report = find(&project, &["--fix"]);
    assert_eq!(report["summary"]["prs"], 100, "{report:#}");
    assert_eq!(project.read("tests/open.test.ts").matches("@ts-expect-error").count(), 1);
}

#[test]
fn files_as_windows_saves_them_give_the_same_result() {
    let saved = |text: &str| {
        format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n").replace("  ", "\t"))
    };
    let old = saved(
        "const { greet } = require('../my src/grüße');\n\ntest('greets', () => {\n  greet('a');\n});",
    );
    let project =
        project(&[JEST, ("my src/grüße.js", &saved(&commonjs())), ("test/grüße.test.js", &old)]);
    assert_outcomes(&find(&project, &["--fix"]), &["written"]);
    let new = project.read("test/grüße.test.js");
    assert!(new.starts_with(&old) && new[old.len()..].contains("\r\n\texpect("), "{new:?}");
}

#[test]
fn a_message_stays_text_and_the_environment_stays_out() {
    let source = r#"exports.check = (flag) => {
          if (flag) throw new Error(`it's "*/ \${x}" </script>\u2028 ${process.env.SHOP_TOKEN}`);
        };"#;
    let project = project(&[JEST, ("src/check.js", source)]);
    let mut command = project.quell_command(&["find", "--fix", "--format", "json"]);
    let run = crate::support::Run::of(command.env("SHOP_TOKEN", "sentinel-value-1234")).exits(0);
    assert_outcomes(&run.json(), &["written"]);
    assert!(!(run.stdout + &project.read("tests/check.test.js")).contains("sentinel-value"));
}

#[test]
fn vites_cache_neither_hides_a_violation_nor_keeps_one() {
    let test = format!(
        "import {{ expect, test }} from 'vitest';\nimport {{ greet }} from '../src/greet';\n{CHECK}"
    );
    let settings = ("vitest.config.js", "export default { cacheDir: '.cache' };");
    let project =
        project(&[VITEST, settings, ("src/greet.js", &es_module()), ("test/a.test.js", &test)]);
    project.write(".gitignore", ".cache\n");
    project.run("node", &["node_modules/.bin/vitest", "run"]).exits(0);
    let cache = || project.run("grep", &["-r", "", ".cache"]).exits(0).stdout;
    let before = cache();
    assert_outcomes(&find(&project, &[]), &["covered"]);
    assert_eq!(cache(), before);
}

#[test]
fn a_suite_that_writes_inside_the_project_comes_with_the_settings_line_that_lets_it_run() {
    const LINE: &str = "allow_write = [\"var\"]";
    let test = "const { greet } = require('../src/greet');
        it('logs', () => { require('fs').writeFileSync('var/log', ''); require('assert').throws(() => greet('nobody')); });";
    let manifest = ("package.json", r#"{"scripts": {"test": "mocha"}}"#);
    let project = project(&[
        manifest,
        ("src/greet.js", &commonjs()),
        ("test/a.js", test),
        ("var/README", ""),
    ]);
    project.quell(&["find"]).prints(LINE);
    project.write("quell.toml", LINE);
    assert_outcomes(&find(&project, &[]), &["covered"]);
}
