//! The settings of JavaScript runners that decide which tests run and what fails a run.

use quell_core::test_model::{
    Effect, Expr, Kind, Setting, TestReader, command_options, file_name_of, folder_of,
    glob_pattern, shell_words,
};

#[rustfmt::skip]
pub(super) const NAMES: &[&str] = &[
    "package.json",
    "jest.config.js", "jest.config.ts", "jest.config.mjs", "jest.config.cjs", "jest.config.json",
    "vitest.config.js", "vitest.config.ts", "vitest.config.mjs", "vitest.config.mts", "vitest.config.cjs",
    "vite.config.js", "vite.config.ts", "vite.config.mjs", "vite.config.mts",
    "playwright.config.js", "playwright.config.ts", "cypress.config.js", "cypress.config.ts",
    ".mocharc.json", ".mocharc.js", ".mocharc.cjs", ".mocharc.yml", ".mocharc.yaml",
    ".nycrc", ".nycrc.json", ".c8rc", ".c8rc.json",
];

const RUNNERS: [&str; 5] = ["jest", "vitest", "mocha", "playwright", "cypress"];

/// Runners whose file patterns are not known, and which are taken to collect what any runner would.
const OTHER_RUNNERS: [&str; 6] = ["tap", "ava", "borp", "tape", "jasmine", "uvu"];

/// The options that take no value.
#[rustfmt::skip]
const FLAGS: [&str; 16] = [
    "--", "--test", "--run", "--ci", "--coverage", "--recursive", "--runInBand", "-i", "--exit", "--bail", "-b",
    "--verbose", "--silent", "--parallel", "--sort", "--full-trace",
];
const FLAG_PREFIXES: [&str; 9] = [
    "--no-",
    "--check-",
    "--force",
    "--forbid-",
    "--allow-",
    "--detect",
    "--pass",
    "--color",
    "--watch",
];

const MEASURES: [&str; 4] = ["lines", "branches", "functions", "statements"];

pub(super) fn read(path: &str, text: &str) -> Vec<Setting> {
    let (folder, name) = (folder_of(path), file_name_of(path));
    if !NAMES.contains(&name) {
        return Vec::new();
    }
    let values = if name.ends_with("ml") { yaml_values(text) } else { values(path, text) };
    let of_file = RUNNERS
        .into_iter()
        .find(|runner| name.contains(runner))
        .or(name.starts_with("vite.").then_some("vitest"));
    let mut settings = Vec::new();
    for (keys, value) in &values {
        let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
        match (name, keys.as_slice()) {
            ("package.json", ["scripts", _]) => {
                settings.extend(script(value.text(), folder, keys[1]))
            }
            ("package.json", ["devDependencies" | "dependencies", package]) => {
                let runner = RUNNERS
                    .into_iter()
                    .find(|runner| package == runner || *package == format!("@{runner}/test"));
                settings.extend(runner.map(|runner| Setting::new(runner, "", "", Effect::Present)));
            }
            ("package.json", ["jest", ..]) => {
                settings.extend(setting("jest", &keys[1..], value, folder))
            }
            ("package.json", ["mocha" | "nyc" | "c8", ..]) => settings.extend(
                setting("mocha", &keys[1..], value, folder)
                    .filter(|one| keys[0] == "mocha" || is_threshold(one)),
            ),
            ("package.json", _) => {}
            (_, keys) if of_file == Some("vitest") && !keys.contains(&"test") => {}
            (_, keys) => settings.extend(
                setting(of_file.unwrap_or("mocha"), keys, value, folder)
                    .filter(|one| of_file.is_some() || is_threshold(one)),
            ),
        }
    }
    settings.extend(
        of_file
            .filter(|_| !name.starts_with("vite."))
            .map(|runner| Setting::new(runner, "", "", Effect::Present)),
    );
    settings
}

fn is_threshold(setting: &Setting) -> bool {
    matches!(setting.effect, Effect::Threshold(_))
}

/// What a package script shows about discovery. Its filters are judged with the other commands.
fn script(command: &str, folder: &str, name: &str) -> Vec<Setting> {
    let commands =
        command.split(['&', ';', '|']).filter_map(|part| read_command(&shell_words(part), folder));
    let shows_discovery = |setting: &Setting| match setting.effect {
        Effect::Present => true,
        Effect::Include(_) => name.contains("test") || name.contains("unit"),
        _ => false,
    };
    commands.flatten().filter(shows_discovery).collect()
}

fn setting(runner: &'static str, keys: &[&str], value: &Expr, folder: &str) -> Option<Setting> {
    let (key, text) = (*keys.last()?, value.text());
    let is_about_coverage = keys.iter().any(|key| key.starts_with("coverage"));
    let relative = text.trim_start_matches("<rootDir>").trim_start_matches('/');
    let glob = || match runner {
        "playwright" if !text.starts_with('.') => glob_pattern(folder, &format!("**/{relative}")),
        _ if value.is(Kind::Pattern) => text.to_owned(),
        _ => glob_pattern(folder, relative),
    };
    let regex =
        || text.replace("<rootDir>", format!("^/{}", regex::escape(folder)).trim_end_matches('/'));
    let effect = match key {
        _ if MEASURES.contains(&key) => {
            return Some(Setting::new(
                runner,
                &keys.join("."),
                text,
                Effect::Threshold(value.as_number()?),
            ));
        }
        _ if is_about_coverage
            || keys.contains(&"typecheck")
            || keys.contains(&"deps")
            || keys.contains(&"benchmark") =>
        {
            return None;
        }
        "dryRun" | "dry-run" | "dangerouslyIgnoreUnhandledErrors" if value.is(Kind::True) => {
            Effect::Filter
        }
        _ if !matches!(value.kind(), Kind::Text | Kind::Pattern) => return None,
        "testMatch" | "include" if text.starts_with('!') => {
            Effect::Exclude(glob_pattern(folder, text[1..].trim_start_matches("<rootDir>")))
        }
        "testMatch" | "testIgnore" if value.is(Kind::Pattern) => {
            if key == "testMatch" {
                Effect::Include(regex())
            } else {
                Effect::Exclude(regex())
            }
        }
        "testMatch" | "include" | "spec" | "specPattern" => Effect::Include(glob()),
        "testRegex" => Effect::Include(regex()),
        "roots" | "testDir" | "dir" => Effect::Root(glob_pattern(folder, relative)),
        "testPathIgnorePatterns" | "modulePathIgnorePatterns" => Effect::Exclude(regex()),
        "exclude" | "ignore" | "testIgnore" | "excludeSpecPattern" => Effect::Exclude(glob()),
        "testNamePattern" | "grep" | "fgrep" | "grepInvert" => Effect::Filter,
        _ => return None,
    };
    Some(Setting::new(runner, key, text, effect))
}

pub(super) fn read_command(words: &[String], folder: &str) -> Option<Vec<Setting>> {
    let has = |wanted: &str| words.iter().any(|word| word == wanted);
    let is_test_script = |word: &str| word == "test" || word.starts_with("test:");
    let runner_at = |at: usize| match file_name_of(&words[at]).trim_end_matches(".js") {
        "node" | "tsx" if has("--test") => Some("node"),
        "playwright" | "cypress" if !has("test") && !has("run") => None,
        name if at > 0
            && is_test_script(name)
            && ["npm", "pnpm", "yarn", "bun"].into_iter().any(has) =>
        {
            Some("script")
        }
        name => RUNNERS.into_iter().chain(OTHER_RUNNERS).find(|runner| *runner == name),
    };
    let found = (0..words.len()).find_map(|at| Some((at, runner_at(at)?)));
    let (start, runner) = found.or_else(|| (has("c8") || has("nyc")).then_some((0, "script")))?;
    let takes_value = |option: &str| {
        !FLAGS.contains(&option) && !FLAG_PREFIXES.iter().any(|start| option.starts_with(start))
    };
    let measures = command_options(words, takes_value).into_iter().filter_map(|(option, value)| {
        let is_measure = MEASURES.iter().any(|measure| option.ends_with(measure));
        Some(Setting::new(
            runner,
            option,
            value,
            Effect::Threshold(value.parse().ok().filter(|_| is_measure)?),
        ))
    });
    let own = command_options(&words[start + 1..], takes_value).into_iter().filter_map(
        |(option, value)| {
            let is_path = value.contains(['/', '*', '.']) && !value.contains(['$', '>'])
                || matches!(value, "test" | "tests") && runner == "mocha";
            let effect = match option {
                "--testPathIgnorePatterns" | "--modulePathIgnorePatterns" => {
                    Effect::Exclude(value.replace("<rootDir>", ""))
                }
                "--exclude" | "--ignore" => Effect::Exclude(glob_pattern(folder, value)),
                "-t"
                | "--testNamePattern"
                | "--test-name-pattern"
                | "--test-skip-pattern"
                | "--test-only"
                | "--grep"
                | "-g"
                | "--fgrep"
                | "--grep-invert"
                | "--listTests"
                | "--dry-run"
                | "--onlyChanged"
                | "--onlyFailures"
                | "--pass-on-failing-test-suite" => Effect::Filter,
                "--recursive" => Effect::Include(glob_pattern(folder, "test")),
                "" if is_path && matches!(runner, "mocha" | "node") => {
                    Effect::Include(glob_pattern(folder, value))
                }
                // An unknown flag must not swallow the folder of tests that follows it.
                _ if matches!(value, "test/" | "tests/") && runner == "mocha" => {
                    Effect::Include(glob_pattern(folder, value))
                }
                "--testPathPattern" | "--testPathPatterns" => Effect::Root(value.to_owned()),
                "" if is_path && RUNNERS.contains(&runner) => {
                    Effect::Root(regex::escape(value.trim_start_matches("./")))
                }
                _ => return None,
            };
            Some(Setting::new(runner, option, value, effect))
        },
    );
    let present = (runner != "script").then(|| Setting::new(runner, "", "", Effect::Present));
    Some(measures.chain(own).chain(present).collect())
}

/// Each literal in a configuration file, with the keys that lead to it.
fn values(path: &str, text: &str) -> Vec<(Vec<String>, Expr)> {
    let source =
        if crate::JavaScript.is_written_in(path) { text.to_owned() } else { format!("({text}\n)") };
    let Ok(syntax) = crate::JavaScript.lower_test_code(path, &source) else { return Vec::new() };
    let mut found = Vec::new();
    collect(&syntax.program, &mut Vec::new(), &mut found);
    // A list kept in a variable counts where the variable is used.
    let mut through_variables = Vec::new();
    for (keys, name) in found.iter().filter(|(_, value)| value.is(Kind::Name)) {
        syntax.program.walk(&mut |node| {
            if node.is(Kind::Declare) && node.parts()[0] == *name {
                collect(&node.parts()[1], &mut keys.clone(), &mut through_variables);
            }
        });
    }
    [found, through_variables].concat()
}

fn collect(node: &Expr, keys: &mut Vec<String>, found: &mut Vec<(Vec<String>, Expr)>) {
    match (node.kind(), node.parts()) {
        (Kind::Pair, [key, value]) => {
            keys.push(key.text().to_owned());
            collect(value, keys, found);
            keys.pop();
        }
        (Kind::Import | Kind::Member, _) => {}
        (Kind::Call, _)
            if !keys.is_empty()
                && !node.arguments().iter().any(|one| one.is(Kind::Map) || one.is(Kind::List)) => {}
        (_, []) if !keys.is_empty() => found.push((keys.clone(), node.clone())),
        (_, parts) => parts.iter().for_each(|part| collect(part, keys, found)),
    }
}

/// The same for a `.mocharc.yml`, whose values are scalars and flat lists.
fn yaml_values(text: &str) -> Vec<(Vec<String>, Expr)> {
    let (mut found, mut key) = (Vec::new(), "");
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
        let value;
        (key, value) = line
            .strip_prefix("- ")
            .map(|item| (key, item))
            .or(line.split_once(':'))
            .unwrap_or((key, ""));
        let items =
            value.trim().trim_matches(['[', ']']).split(", ").filter(|item| !item.is_empty());
        found.extend(
            items.map(|item| (vec![key.to_owned()], Expr::string(item.trim_matches(['"', '\''])))),
        );
    }
    found
}
