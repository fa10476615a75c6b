//! The settings of PHPUnit and Pest that decide which tests run and what fails a run.

use quell_core::test_model::{
    Effect, Setting, TestReader, command_options, file_name_of, folder_of, glob_pattern,
};

const RUNNER: &str = "phpunit";

pub(super) fn read(path: &str, text: &str) -> Vec<Setting> {
    let is_config = crate::Php.runner_config_names().contains(&file_name_of(path));
    let Some(document) = is_config.then(|| roxmltree::Document::parse(text).ok()).flatten() else {
        return Vec::new();
    };
    let folder = folder_of(path);
    let setting = |node: roxmltree::Node| {
        let (tag, parent) = (node.tag_name().name(), node.parent_element()?);
        let value = node.text().unwrap_or_default().trim();
        let effect = match (parent.tag_name().name(), tag) {
            ("testsuite", "directory") => {
                let name = format!(
                    "{}*{}",
                    node.attribute("prefix").unwrap_or_default(),
                    node.attribute("suffix").unwrap_or("Test.php")
                );
                Effect::Include(glob_pattern(folder, &format!("{value}/**/{name}")))
            }
            ("testsuite", "file") => Effect::Include(glob_pattern(folder, value)),
            ("testsuite", "exclude") => Effect::Exclude(glob_pattern(folder, value)),
            (list @ ("exclude" | "include"), "group") => {
                return Some(Setting::new(RUNNER, &format!("{list} group"), value, Effect::Filter));
            }
            _ => return None,
        };
        Some(Setting::new(RUNNER, tag, value, effect))
    };
    let default_suite = document.root_element().attribute("defaultTestSuite");
    let default_suite =
        default_suite.map(|name| Setting::new(RUNNER, "defaultTestSuite", name, Effect::Filter));
    document.descendants().filter_map(setting).chain(default_suite).collect()
}

pub(super) fn read_command(words: &[String], folder: &str) -> Option<Vec<Setting>> {
    let is_runner = |(at, word): (usize, &String)| match file_name_of(word) {
        "phpunit" | "simple-phpunit" | "pest" | "paratest" => true,
        "test" => {
            words[..at].iter().any(|tool| matches!(file_name_of(tool), "artisan" | "composer"))
        }
        _ => false,
    };
    let start = words.iter().enumerate().position(is_runner)?;
    let takes_value = |option: &str| {
        !matches!(
            option,
            "--" | "--parallel"
                | "--coverage"
                | "--testdox"
                | "--colors"
                | "--no-coverage"
                | "--ci"
        )
    };
    let setting = |(option, value): (&str, &str)| {
        let effect = match option {
            "--filter"
            | "--exclude-filter"
            | "--group"
            | "--exclude-group"
            | "--testsuite"
            | "--exclude-testsuite"
            | "--list-tests"
            | "--dirty" => Effect::Filter,
            "--min" => Effect::Threshold(value.parse().ok()?),
            "" if value.to_lowercase().contains("test") && !value.contains('$') => {
                Effect::Root(glob_pattern(folder, value))
            }
            _ => return None,
        };
        Some(Setting::new(RUNNER, option, value, effect))
    };
    Some(
        command_options(&words[start + 1..], takes_value).into_iter().filter_map(setting).collect(),
    )
}
