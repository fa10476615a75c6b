use crate::support::{Project, Run};

#[test]
fn an_unknown_command_is_a_usage_error() {
    Project::new(&[]).quell(&["completion"]).exits(2).complains("completions");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let project = Project::new(&[]);
    let run = Run::of(project.quell_command(&["completions", "bash"]).stdout(writer)).exits(0);
    assert_eq!(run.stderr, "");
}

#[test]
fn bash_loads_the_completions() {
    let project = Project::new(&[]);
    project.write("quell.bash", project.quell(&["completions", "bash"]).exits(0).stdout);
    project.run("bash", &["-c", ". quell.bash && complete -p quell"]).exits(0).prints("_quell");
}

#[test]
fn every_command_has_a_man_page() {
    let project = Project::new(&[]);
    project.quell(&["man"]).exits(0).prints(".TH quell 1");
    project.quell(&["man", "man1"]).exits(0);
    assert!(project.read("man1/quell-completions.1").contains("completion script"));
}
