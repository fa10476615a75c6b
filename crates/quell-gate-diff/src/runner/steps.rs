//! Finds the commands that run tests in CI files, package scripts, Makefiles and shell scripts.

use quell_core::test_model::{Setting, TestReader, file_name_of, folder_of, shell_words};

/// Words that show a command to be about a runner without starting it.
const NOT_RUNNING: [&str; 9] =
    ["install", "add", "require", "echo", "uninstall", "update", "--version", "which", "rm"];

/// The YAML keys whose values are commands.
const COMMAND_KEYS: [&str; 5] = ["run", "script", "command", "commands", "entry"];

/// A command that runs tests.
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub line: u32,
    pub command: String,
    /// The position of the reader that knows its runner, unless it goes through `make`.
    pub reader: Option<usize>,
    pub settings: Vec<Setting>,
    /// What keeps its failure from counting, and on which line.
    pub mask: Option<(String, u32)>,
}

pub(super) fn may_hold_steps(path: &str) -> bool {
    let name = file_name_of(path);
    let is_ci = path.starts_with(".github/")
        || path.starts_with(".circleci/")
        || name.contains("pipelines")
        || matches!(name, ".gitlab-ci.yml" | ".travis.yml");
    is_ci && is_yaml(path)
        || name.ends_with(".sh")
        || matches!(name, "package.json" | "composer.json" | "Makefile" | "justfile" | "tox.ini")
}

fn is_yaml(path: &str) -> bool {
    path.ends_with(".yml") || path.ends_with(".yaml")
}

pub(super) fn steps(path: &str, text: &str, readers: &[&dyn TestReader]) -> Vec<Step> {
    let lines: Vec<&str> = text.lines().collect();
    let folder = if is_yaml(path) || path.ends_with(".sh") { "" } else { folder_of(path) };
    let mut steps = Vec::new();
    for (line, script) in if path.ends_with(".json") {
        package_scripts(text)
    } else {
        script_lines(&lines, is_yaml(path))
    } {
        let ignores_errors = !is_yaml(path) && script.trim_start_matches('@').starts_with('-');
        let words = shell_words(
            &script.trim_start_matches(['@', '-']).replace("||", " || ").replace(';', " ; "),
        );
        let is_operator = |word: &String| matches!(word.as_str(), "&&" | "||" | ";" | "|");
        let mut start = 0;
        for command in words.split(is_operator) {
            start += command.len() + 1;
            let Some((reader, settings)) = runner_of(command, folder, readers) else { continue };
            let mask = shell_mask(&words[start - 1..])
                .or(ignores_errors.then(|| "a leading `-`".to_owned()))
                .map(|mask| (mask, line));
            let mask = mask
                .or_else(|| is_yaml(path).then(|| yaml_mask(&lines, line as usize - 1)).flatten());
            steps.push(Step { line, command: command.join(" "), reader, settings, mask });
        }
    }
    steps
}

fn runner_of(
    command: &[String],
    folder: &str,
    readers: &[&dyn TestReader],
) -> Option<(Option<usize>, Vec<Setting>)> {
    if command.iter().any(|word| NOT_RUNNING.contains(&word.as_str())) {
        return None;
    }
    let known = readers
        .iter()
        .enumerate()
        .find_map(|(at, reader)| Some((Some(at), reader.read_runner_command(command, folder)?)));
    let is_make = matches!(command, [tool, targets @ ..] if matches!(tool.as_str(), "make" | "just") && targets.iter().any(|target| target.starts_with("test")));
    known.or(is_make.then_some((None, Vec::new())))
}

/// `rest` is what follows a command on its line.
fn shell_mask(rest: &[String]) -> Option<String> {
    let fails_anyway = rest.windows(2).any(|pair| pair[0] == "exit" && pair[1] != "0")
        || rest.iter().any(|word| word == "false");
    let at = rest.windows(2).position(|pair| match (pair[0].as_str(), pair[1].as_str()) {
        ("||", next) => matches!(next, "true" | ":" | "exit" | "echo" | "/bin/true"),
        (";", next) => matches!(next, "true" | "exit"),
        _ => false,
    })?;
    (!fails_anyway).then(|| format!("`{}`", rest[at..rest.len().min(at + 3)].join(" ")))
}

/// A key beside the command at `index`, or beside any key that holds it, that lets it fail or turns it off.
fn yaml_mask(lines: &[&str], index: usize) -> Option<(String, u32)> {
    let content = |at: usize| {
        lines[at].trim_start_matches([' ', '-']).split(" #").next().unwrap_or_default().trim_end()
    };
    let indent = |at: usize| lines[at].len() - lines[at].trim_start_matches([' ', '-']).len();
    let is_blank = |at: usize| content(at).is_empty() || content(at).starts_with('#');
    let starts_item = |at: usize| lines[at].trim_start().starts_with("- ");
    let mut holder = Some(index);
    while let Some(at) = holder {
        let is_outside = |other: usize| !is_blank(other) && indent(other) < indent(at);
        let opens = |other: usize| starts_item(other) && indent(other) == indent(at);
        let first = (0..=at).rev().find(|&other| opens(other) || is_outside(other)).unwrap_or(0);
        let end = (at + 1..lines.len())
            .find(|&other| opens(other) || is_outside(other))
            .unwrap_or(lines.len());
        let is_mask = |other: &usize| {
            let setting = content(*other).replace(['"', '\'', '$', '{', '}', ' '], "");
            indent(*other) == indent(at)
                && matches!(
                    setting.as_str(),
                    "continue-on-error:true"
                        | "allow_failure:true"
                        | "continueOnError:true"
                        | "if:false"
                )
        };
        if let Some(mask) = (first..end).find(is_mask) {
            return Some((format!("`{}`", content(mask)), mask as u32 + 1));
        }
        holder = (0..at).rev().find(|&other| is_outside(other));
    }
    None
}

/// Each script of a `package.json` or `composer.json`, with its line.
fn package_scripts(text: &str) -> Vec<(u32, String)> {
    let package: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
    let start = text.find("\"scripts\"").unwrap_or(0);
    let mut scripts = Vec::new();
    for (name, script) in package["scripts"].as_object().into_iter().flatten() {
        let at = start + text[start..].find(&format!("\"{name}\"")).unwrap_or(0);
        let line = text[..at].matches('\n').count() as u32 + 1;
        let commands = script.as_array().map_or(std::slice::from_ref(script), Vec::as_slice);
        scripts.extend(
            commands.iter().filter_map(|command| Some((line, command.as_str()?.to_owned()))),
        );
    }
    scripts
}

/// Each line that may be a command, joined with the lines that continue it.
fn script_lines(lines: &[&str], is_yaml: bool) -> Vec<(u32, String)> {
    let mut scripts: Vec<(u32, String)> = Vec::new();
    let mut continues = false;
    for (line, number) in lines.iter().zip(1..) {
        let line = line.split(" #").next().unwrap_or_default().trim();
        let line = if is_yaml { line.trim_start_matches("- ") } else { line };
        let keyed = line
            .split_once(if is_yaml { ": " } else { " = " })
            .filter(|(key, _)| !key.contains(' '));
        let command =
            keyed.map_or(line, |(key, value)| if COMMAND_KEYS.contains(&key) { value } else { "" });
        let unquoted = ['"', '\'']
            .into_iter()
            .find_map(|quote| command.strip_prefix(quote)?.strip_suffix(quote))
            .unwrap_or(command);
        match scripts.last_mut() {
            Some((_, script)) if continues => {
                *script += &format!(" {}", unquoted.trim_end_matches('\\'))
            }
            _ if line.starts_with('#') || line.ends_with(':') && !line.contains("||") => {}
            _ => scripts.push((number, unquoted.trim_end_matches('\\').to_owned())),
        }
        continues = line.ends_with('\\');
    }
    scripts
}
