//! The settings of pytest and coverage.py that decide which tests run and what fails a run.

use quell_core::test_model::{
    Effect, Expr, Kind, Setting, TestReader, command_options, file_name_of, folder_of,
    glob_pattern, shell_words,
};

const RUNNER: &str = "pytest";

/// A section, a key, and the words of its value.
type Entry = (String, String, Vec<String>);

pub(super) fn read(path: &str, text: &str) -> Vec<Setting> {
    let (folder, name) = (folder_of(path), file_name_of(path));
    let entries = match name {
        "conftest.py" => return conftest(path, text),
        _ if !crate::Python.runner_config_names().contains(&name) => return Vec::new(),
        _ if name.ends_with(".toml") => toml_entries(text),
        _ => ini_entries(text),
    };
    let mut settings = Vec::new();
    for (section, key, words) in entries {
        let each = |effect: &dyn Fn(&str) -> Effect| {
            words.iter().map(|word| Setting::new(RUNNER, &key, word, effect(word))).collect()
        };
        settings.extend(match key.as_str() {
            "fail_under" if section.ends_with("report") => {
                threshold(&key, &words.concat()).into_iter().collect()
            }
            _ if !section.contains("pytest") => Vec::new(),
            "addopts" => options(&words, folder),
            "testpaths" => each(&|glob| Effect::Root(glob_pattern(folder, glob))),
            "python_files" => {
                each(&|glob| Effect::Include(glob_pattern(folder, &format!("**/{glob}"))))
            }
            "norecursedirs" => {
                each(&|glob| Effect::Exclude(glob_pattern(folder, &format!("**/{glob}"))))
            }
            "python_functions" => each(&|_| Effect::TestNames),
            "python_classes" => each(&|_| Effect::SuiteNames),
            _ => vec![Setting::new(RUNNER, "", "", Effect::Present)],
        });
    }
    settings
}

pub(super) fn read_command(words: &[String], folder: &str) -> Option<Vec<Setting>> {
    let is_runner = |(at, word): (usize, &String)| match file_name_of(word) {
        "pytest" | "py.test" | "unittest" | "tox" | "nox" => true,
        "test" => at > 0 && words[at - 1].ends_with("manage.py"),
        "report" => at > 0 && words[at - 1] == "coverage",
        _ => false,
    };
    let start = words.iter().enumerate().position(is_runner)?;
    Some(options(&words[start + 1..], folder))
}

fn options(words: &[String], folder: &str) -> Vec<Setting> {
    let is_flag = |option: &str| {
        matches!(
            option,
            "-x" | "-q" | "-v" | "-vv" | "-s" | "--co" | "--collect-only" | "--lf" | "--no-cov"
        ) || option.starts_with("-r")
    };
    let setting = |(option, value): (&str, &str)| {
        let effect = match option {
            "--ignore" => Effect::Exclude(glob_pattern(folder, value)),
            "--ignore-glob" => {
                Effect::Exclude(glob_pattern(folder, &format!("**/{}", value.replace('*', "**"))))
            }
            "--deselect" | "-k" | "-m" | "--exclude-tag" | "--co" | "--collect-only" | "--lf"
            | "--last-failed" | "--setup-plan" => Effect::Filter,
            "--cov-fail-under" | "--fail-under" => return threshold(option, value),
            "" if value.contains("::") => Effect::Filter,
            "" if value.contains("test") && !value.contains(['$', '{', '=']) => {
                Effect::Root(glob_pattern(folder, value))
            }
            _ => return None,
        };
        Some(Setting::new(RUNNER, option, value, effect))
    };
    command_options(words, |option| !is_flag(option)).into_iter().filter_map(setting).collect()
}

fn threshold(key: &str, value: &str) -> Option<Setting> {
    Some(Setting::new(RUNNER, key, value, Effect::Threshold(value.parse().ok()?)))
}

fn toml_entries(text: &str) -> Vec<Entry> {
    let Ok(root) = text.parse::<toml::Table>() else { return Vec::new() };
    let mut entries = Vec::new();
    for section in ["pytest", "tool.pytest", "tool.pytest.ini_options", "tool.coverage.report"] {
        let table = section.split('.').try_fold(&root, |table, key| table.get(key)?.as_table());
        for (key, value) in table.into_iter().flatten() {
            let words = match value {
                toml::Value::String(line) => shell_words(line),
                toml::Value::Array(items) => {
                    items.iter().filter_map(toml::Value::as_str).flat_map(array_words).collect()
                }
                toml::Value::Integer(number) => vec![number.to_string()],
                toml::Value::Float(number) => vec![number.to_string()],
                _ => Vec::new(),
            };
            entries.push((section.to_owned(), key.clone(), words));
        }
    }
    entries
}

/// An item is one word, though `"-m not slow"` is an option with its value.
fn array_words(item: &str) -> Vec<String> {
    match item
        .split_once(' ')
        .filter(|(option, _)| option.starts_with('-') && !option.contains('='))
    {
        Some((option, value)) => vec![option.to_owned(), value.to_owned()],
        None => vec![item.to_owned()],
    }
}

fn ini_entries(text: &str) -> Vec<Entry> {
    let (mut entries, mut section): (Vec<Entry>, &str) = (Vec::new(), "");
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        match (line.trim_end().strip_prefix('['), entries.last_mut()) {
            (Some(header), _) => section = header.trim_end_matches(']'),
            (None, Some((_, _, words))) if line.starts_with([' ', '\t']) => {
                words.extend(shell_words(line))
            }
            _ => entries.extend(line.split_once(['=', ':']).map(|(key, value)| {
                (section.to_owned(), key.trim().to_owned(), shell_words(value))
            })),
        }
    }
    entries
}

/// Lists of files to ignore, and hooks that drop tests or rewrite their results.
fn conftest(path: &str, text: &str) -> Vec<Setting> {
    let Ok(syntax) = crate::Python.lower_test_code(path, text) else { return Vec::new() };
    let mut settings = Vec::new();
    syntax.program.walk(&mut |node| {
        let list = if node.is(Kind::Declare) {
            node.parts().first()
        } else {
            node.receiver().filter(|_| node.is_call())
        };
        if let Some(list) = list.filter(|list| list.name().starts_with("collect_ignore")) {
            node.walk(&mut |part| {
                let pattern = |glob: &str| {
                    Effect::Exclude(glob_pattern(folder_of(path), &glob.replace('*', "**")))
                };
                settings.extend(
                    part.as_text()
                        .map(|glob| Setting::new(RUNNER, list.name(), glob, pattern(glob))),
                );
            });
        } else if node.is(Kind::Function) && hides_tests(node) {
            settings.push(Setting::new(RUNNER, node.text(), "", Effect::Filter));
        }
    });
    settings
}

fn hides_tests(hook: &Expr) -> bool {
    let assigns = |name: &str| {
        hook.any(&|part| {
            part.is(Kind::Declare)
                && !part.parts()[0].is(Kind::Name)
                && part.parts()[0].names().contains(&name)
        })
    };
    let mentions =
        |names: &[&str]| hook.any(&|part| part.is(Kind::Member) && names.contains(&part.name()));
    // A hook that reads an option or a marker is the usual way to make some tests opt-in.
    let is_opt_in = mentions(&["getoption", "get_closest_marker", "iter_markers", "keywords"]);
    match hook.text() {
        "pytest_ignore_collect" => !is_opt_in,
        "pytest_collection_modifyitems" | "pytest_runtest_setup" => {
            !is_opt_in
                && (assigns("items") || mentions(&["skip", "xfail", "remove", "clear", "pop"]))
        }
        "pytest_runtest_makereport" => assigns("outcome"),
        "pytest_sessionfinish" => assigns("exitstatus"),
        _ => false,
    }
}
