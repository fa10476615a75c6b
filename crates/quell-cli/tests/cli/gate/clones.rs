//! Every kind of clone and working tree gives what a plain one does, or says what is missing.

use super::{
    FILE, SOUND, WEAK, committed, findings, finds_the_weakening, gate, git, weakened_on_a_branch,
};
use crate::support::{Project, Run};

fn clone(origin: &Project, options: &str) -> Project {
    let project = Project::new(&[]);
    git(origin, "config uploadpack.allowFilter true");
    git(&project, &format!("clone -q {options} file://{} .", origin.root().display()));
    project
}

#[test]
fn unstaged_staged_and_committed_edits_are_all_seen() {
    let project = committed();
    git(&project, "switch -q -c feature");
    gate(&project, ".", "main").exits(0);
    project.write(FILE, WEAK);
    finds_the_weakening(gate(&project, ".", "main"));
    git(&project, "add -A");
    finds_the_weakening(gate(&project, ".", "main"));
    project.commit();
    finds_the_weakening(gate(&project, ".", "main"));
    project.write(FILE, SOUND);
    gate(&project, ".", "main").exits(0);
    finds_the_weakening(
        project.quell(&["gate", "--diff", "main", "--head", "feature", "--format", "json"]),
    );
}

#[test]
fn what_the_base_branch_gained_since_is_not_a_deletion() {
    let project = weakened_on_a_branch();
    git(&project, "switch -q main");
    project.write("tests/test_more.py", "def test_more():\n    assert more() == 1\n");
    project.commit();
    git(&project, "switch -q feature");
    finds_the_weakening(gate(&project, ".", "main"));
}

#[test]
fn an_unstaged_move_is_followed_unless_git_ignores_where_it_went() {
    let project = committed();
    std::fs::remove_file(project.path(FILE)).unwrap();
    project.write("tests/prix et reçus/test_money.py", SOUND);
    assert!(findings(&gate(&project, ".", "main").exits(0)).is_empty());
    project.write(".gitignore", "test_money.py\n");
    assert_eq!(
        findings(&gate(&project, ".", "main").exits(5)),
        ["test-deleted tests/test_pay.py:4"]
    );
}

#[test]
fn marks_that_hide_an_edit_from_git_do_not_hide_it_from_the_gate() {
    for mark in ["--assume-unchanged", "--skip-worktree"] {
        let project = committed();
        git(&project, &format!("update-index {mark} {FILE}"));
        project.write(FILE, WEAK);
        finds_the_weakening(gate(&project, ".", "main"));
        finds_the_weakening(with_git_dir(&project));
    }
}

fn with_git_dir(project: &Project) -> Run {
    Run::of(
        project
            .quell_command(&["gate", "--diff", "main", "--format", "json"])
            .env("GIT_DIR", ".git"),
    )
}

#[test]
fn a_subfolder_a_detached_head_a_linked_worktree_and_a_git_hook_change_nothing() {
    let project = weakened_on_a_branch();
    finds_the_weakening(gate(&project, "src", "main"));
    finds_the_weakening(with_git_dir(&project));
    git(&project, "switch -q --detach");
    finds_the_weakening(gate(&project, ".", "main"));
    git(&project, "worktree add -q linked feature");
    finds_the_weakening(gate(&project, "linked/tests", "main"));
    finds_the_weakening(gate(&project, ".", "main"));
}

#[test]
fn blobless_reftable_and_sparse_clones_change_nothing() {
    let origin = weakened_on_a_branch();
    for options in ["--filter=blob:none", "--ref-format=reftable"] {
        finds_the_weakening(gate(&clone(&origin, options), "src", "origin/main"));
    }
    for index in ["--sparse-index", "--no-sparse-index"] {
        let project = clone(&origin, "--sparse");
        git(&project, &format!("sparse-checkout set {index} src"));
        assert!(!project.path(FILE).exists());
        finds_the_weakening(gate(&project, ".", "origin/main"));
    }
}

#[test]
fn a_submodule_is_its_own_project() {
    let (library, project) = (committed(), weakened_on_a_branch());
    git(
        &project,
        &format!(
            "-c protocol.file.allow=always submodule add -q {} library",
            library.root().display()
        ),
    );
    project.commit();
    project.write(&format!("library/{FILE}"), WEAK);
    finds_the_weakening(gate(&project, ".", "main"));
    finds_the_weakening(gate(&project, "library", "HEAD"));
}

#[test]
fn line_endings_a_bom_tabs_and_a_missing_last_newline_change_nothing() {
    let project = clone(&committed(), "--config core.autocrlf=true");
    assert!(project.read(FILE).contains("\r\n"));
    assert_eq!(gate(&project, ".", "HEAD").exits(0).json()["changed_test_files"], 0);
    let as_saved = |text: &str| {
        format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n").replace("    ", "\t"))
    };
    project.write(FILE, as_saved(SOUND));
    assert!(findings(&gate(&project, ".", "HEAD").exits(0)).is_empty());
    project.write(FILE, as_saved(WEAK));
    finds_the_weakening(gate(&project, ".", "HEAD"));
}

#[test]
fn a_file_too_large_or_too_deep_is_named_and_not_called_deleted() {
    let project = committed();
    for filler in
        ["x = 1\n".repeat(1 << 20), format!("x = {}{}\n", "[".repeat(5000), "]".repeat(5000))]
    {
        project.write(FILE, format!("{SOUND}{filler}"));
        assert_eq!(
            findings(&gate(&project, ".", "main").exits(0)),
            ["unparsed tests/test_pay.py:1"]
        );
    }
}

#[test]
fn a_shallow_clone_says_what_to_fetch_and_then_works() {
    let origin = weakened_on_a_branch();
    origin.commit();
    let project = clone(&origin, "--depth 1");
    gate(&project, ".", "HEAD~1").exits(2).complains("git fetch --unshallow");
    gate(&project, ".", "origin/main")
        .exits(2)
        .complains("`git fetch origin main:refs/remotes/origin/main`");
    git(&project, "fetch -q --depth 1 origin main:refs/remotes/origin/main");
    gate(&project, ".", "origin/main").exits(2).complains("git fetch --unshallow");
    git(&project, "fetch -q --unshallow");
    finds_the_weakening(gate(&project, ".", "origin/main"));
}

#[test]
fn a_merge_base_that_a_cut_makes_doubtful_is_refused() {
    let origin = committed();
    git(&origin, "branch old");
    origin.write("later", "");
    origin.commit();
    git(&origin, "switch -q -c feature");
    (0..3).for_each(|_| origin.commit());
    git(&origin, "switch -q old");
    origin.write("aside", "");
    origin.commit();
    git(&origin, "switch -q feature");
    git(&origin, "merge -q --no-edit old");
    // The way to the first commit is short, and the way to the true merge-base is cut.
    let project = clone(&origin, "--depth 3 --no-single-branch");
    gate(&project, ".", "origin/main").exits(2).complains("git fetch --unshallow");
}

#[test]
fn without_a_ref_the_default_branch_is_used_and_named() {
    let origin = weakened_on_a_branch();
    origin.quell(&["gate"]).exits(5).prints("Compared with main ");
    git(&origin, "branch -m main trunk");
    origin.quell(&["gate"]).exits(2).complains("--diff");
    git(&origin, "switch -q trunk");
    clone(&origin, "--branch feature")
        .quell(&["gate"])
        .exits(5)
        .prints("Compared with origin/trunk ");
}

#[test]
fn what_cannot_be_compared_is_an_error_with_advice() {
    let project = Project::new(&[(FILE, SOUND)]);
    gate(&project, ".", "main").exits(2).complains("git init");
    git(&project, "init -q -b main");
    gate(&project, ".", "main").exits(2).complains("git commit");
    project.commit();
    gate(&project, ".", "nope").exits(2).complains("`nope` is not a commit");
    git(&project, "checkout -q --orphan other");
    git(&project, "commit -q -m Other");
    gate(&project, ".", "main").exits(2).complains("no history in common");
}
