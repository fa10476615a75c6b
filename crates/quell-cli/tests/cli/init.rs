use serde_json::{Value, json};

use crate::support::{Project, Run, tools, workspace};

const TEST: &str = "def test_total():\n    assert total([1, 2]) == 3\n";
const WEAKENED: &str = "def test_total():\n    assert total([1, 2])\n";

fn json_of(project: &Project, path: &str) -> Value {
    serde_json::from_str(project.read(path).trim_start_matches('\u{feff}')).unwrap()
}

fn pre_commit(project: &Project, args: &[&str]) -> Run {
    let home = tempfile::tempdir().unwrap();
    Run::of(project.command("pre-commit").args(args).env("PRE_COMMIT_HOME", home.path()))
}

#[test]
fn without_flags_it_shows_what_it_found_and_changes_nothing() {
    let project = Project::new(&[("pay.py", "def pay():\n    pass\n")]);
    project.commit();
    project.quell(&["init"]).exits(0).prints("1 source file").prints("pytest").prints("Sandbox:");
    assert_eq!(project.run("git", &["status", "--porcelain"]).stdout, "");
}

#[test]
fn it_keeps_what_the_files_hold_and_adds_itself_once() {
    let settings = "\u{feff}{\r\n\t\"z\": 1,\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": []}]}\r\n}";
    let project = Project::new(&[
        (".claude/settings.json", settings),
        (".mcp.json", r#"{"mcpServers": {"other": {"command": "other"}}}"#),
    ]);
    project.quell(&["init", "--all"]).exits(0).prints("Added Quell to .mcp.json");
    project.commit();

    let hook = json!({"hooks": [{"type": "command", "command": "quell hook"}]});
    assert_eq!(
        json_of(&project, ".claude/settings.json")["hooks"]["Stop"],
        json!([{"hooks": []}, hook])
    );
    assert!(project.read(".claude/settings.json").starts_with("\u{feff}{\r\n\t\"z\": 1,\r\n"));
    let servers =
        json!({"other": {"command": "other"}, "quell": {"command": "quell", "args": ["mcp"]}});
    assert_eq!(json_of(&project, ".mcp.json")["mcpServers"], servers);

    project.quell(&["init", "--all"]).exits(0).prints("has Quell already");
    assert_eq!(project.run("git", &["status", "--porcelain"]).stdout, "");
}

#[test]
fn one_file_that_cannot_be_merged_stops_every_write() {
    let project = Project::new(&[(".mcp.json", "{ // mine\n}")]);
    project.quell(&["init", "--all"]).exits(2).complains(".mcp.json").complains("line 1");
    assert_eq!(project.read(".mcp.json"), "{ // mine\n}");
    assert!(!project.path(".github").exists());
}

#[test]
fn pre_commit_accepts_every_merged_config() {
    let project = Project::new(&[]);
    let configs = [
        "",
        "# mine",
        "repos: []  # mine\nfail_fast: true",
        "repos:\r\n# mine\r\n-   repo: meta\r\n    hooks:\r\n    -   id: identity\r\n",
        "fail_fast: true\nrepos: # mine\n\n    - repo: meta\n      hooks: [{id: identity}]\nci: {}\n",
    ];
    for (number, config) in configs.into_iter().enumerate() {
        project.write(".pre-commit-config.yaml", config);
        project.quell(&["init", "--pre-commit"]).exits(0);
        let merged = project.read(".pre-commit-config.yaml");
        assert!(merged.contains("id: quell-gate"));
        assert!(config.lines().all(|line| merged.contains(&line.replace(" []", ""))), "{merged}");
        project.write(&format!("{number}.yaml"), merged);
    }
    pre_commit(&project, &["validate-config", "0.yaml", "1.yaml", "2.yaml", "3.yaml", "4.yaml"])
        .exits(0);
}

#[test]
fn both_pre_commit_hooks_stop_a_weakened_test() {
    let manifest = std::fs::read_to_string(workspace().join(".pre-commit-hooks.yaml")).unwrap();
    let hooks = Project::new(&[(".pre-commit-hooks.yaml", &manifest)]);
    hooks.commit();
    let project = Project::new(&[("tests/test_total.py", TEST)]);
    project.quell(&["init", "--pre-commit"]).exits(0);
    project.commit();
    let from_repository = ["try-repo", hooks.root().to_str().unwrap(), "quell-gate"];
    pre_commit(&project, &from_repository).exits(0).prints("Passed");

    project.write("tests/test_total.py", WEAKENED);
    project.run("git", &["add", "."]).exits(0);
    pre_commit(&project, &["run"]).exits(1).prints("Gate failed");
    pre_commit(&project, &from_repository).exits(1).prints("Gate failed");
}

#[test]
fn actionlint_accepts_the_workflow_and_a_use_of_the_action() {
    let action = std::fs::read_to_string(workspace().join("action.yml")).unwrap();
    let usage = "on: push\njobs:\n  quell:\n    runs-on: ubuntu-latest\n    steps:\n      \
                 - uses: ./\n        with: {command: find, args: src, base: main}\n";
    // actionlint reads the steps of workflows alone, so the action's are also given to it as one.
    let inputs = "{command: {}, args: {}, base: {}, working-directory: {}}";
    let steps = action.split_once("  steps:\n").unwrap().1;
    let as_workflow = format!(
        "on:\n workflow_dispatch:\n  inputs: {inputs}\njobs:\n quell:\n  runs-on: ubuntu-latest\n  steps:\n{steps}"
    );
    let project = Project::new(&[
        ("action.yml", &action),
        (".github/workflows/usage.yml", usage),
        (".github/workflows/steps.yml", &as_workflow),
    ]);
    project.commit();
    project.quell(&["init", "--workflow"]).exits(0).prints("QUELL_GIT_URL");
    project.run(tools().join("actionlint/bin/actionlint").to_str().unwrap(), &[]).exits(0);
}

#[test]
fn the_schema_tells_good_settings_from_bad() {
    let project = Project::new(&[
        ("good.json", r#"{"scaffold_dir": "todo", "max_verification_attempts": 2}"#),
        ("bad.json", r#"{"scafold_dir": "todo"}"#),
    ]);
    project.write("schema.json", project.quell(&["schema"]).exits(0).stdout);
    project.run("jsonschema", &["-i", "good.json", "schema.json"]).exits(0);
    project.run("jsonschema", &["-i", "bad.json", "schema.json"]).exits(1).complains("scafold_dir");
}
