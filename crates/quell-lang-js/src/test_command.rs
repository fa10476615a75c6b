//! The four runners, and the command line that starts one.

use crate::paths;

/// Of all four runners and of node itself.
const FLAGS_WITH_VALUES: &str = "-c -g -O -r -R -s -t -u --conditions --config --dir --exclude \
    --experimental-loader --extension --file --grep --ignore --import --loader --node-option --reporter \
    --require --rootDir --roots --slow --spec --test-reporter --test-reporter-destination --testMatch \
    --testRegex --timeout --ui --transform --env --environment --testEnvironment --maxWorkers \
    --reporters --project --root --pool --testTimeout --testPathPattern --testPathIgnorePatterns";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framework {
    Vitest,
    Jest,
    Mocha,
    NodeTest,
}

impl Framework {
    pub const INSTALLED: [Self; 3] = [Self::Vitest, Self::Jest, Self::Mocha];

    pub fn name(self) -> &'static str {
        match self {
            Self::Vitest => "vitest",
            Self::Jest => "jest",
            Self::Mocha => "mocha",
            Self::NodeTest => "node:test",
        }
    }

    /// The runner that a word of a command line starts.
    fn started_by(word: &str) -> Option<Self> {
        let program = paths::stem(word).trim_start_matches('_');
        let named = Self::INSTALLED.into_iter().find(|framework| framework.name() == program);
        named.or(matches!(word, "--test" | "borp").then_some(Self::NodeTest))
    }

    pub fn config_files(self) -> Vec<String> {
        let (stem, extensions): (&str, &[&str]) = match self {
            Self::Vitest => ("vitest.config", &["ts", "js", "mts", "mjs", "cts", "cjs"]),
            Self::Jest => ("jest.config", &["js", "ts", "mjs", "cjs", "json", "mts", "cts"]),
            Self::Mocha => (".mocharc", &["js", "cjs", "json", "jsonc", "yml", "yaml"]),
            Self::NodeTest => ("", &[]),
        };
        extensions.iter().map(|extension| format!("{stem}.{extension}")).collect()
    }
}

/// How a package runs its tests.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestCommand {
    pub framework: Framework,
    /// The words before the runner's own: variables, wrappers, `node` and its flags.
    pub before: Vec<String>,
    pub arguments: Vec<String>,
}

impl TestCommand {
    pub fn from_words(words: &[String]) -> Option<Self> {
        let (at, framework) = words
            .iter()
            .enumerate()
            .find_map(|(at, word)| Framework::started_by(word).map(|framework| (at, framework)))?;
        let command =
            Self { framework, before: words[..at].to_vec(), arguments: words[at + 1..].to_vec() };
        // borp wraps node:test, and node does not know its flags.
        Some(if words[at] == "borp" {
            Self { arguments: command.paths(), ..command }
        } else {
            command
        })
    }

    pub fn plain(framework: Framework) -> Self {
        Self { framework, before: Vec::new(), arguments: Vec::new() }
    }

    /// Each flag without its dashes, with its value, which is empty for a switch.
    pub fn options(&self) -> Vec<(String, Vec<String>)> {
        let named = self.split().into_iter().filter_map(|(flag, value)| Some((flag?, value)));
        named
            .map(|(flag, value)| (flag.trim_start_matches('-').to_owned(), vec![value.to_owned()]))
            .collect()
    }

    /// The arguments that belong to no flag.
    pub fn paths(&self) -> Vec<String> {
        let unnamed = self.split().into_iter().filter(|(flag, _)| flag.is_none());
        unnamed.map(|(_, path)| path.to_owned()).collect()
    }

    /// Its flags with their values, less those that start as one of `dropped` does.
    pub fn flags_without(&self, dropped: &[&str]) -> Vec<String> {
        let named = self.split().into_iter().filter_map(|(flag, value)| Some((flag?, value)));
        let kept = named.filter(|(flag, _)| !dropped.iter().any(|it| flag.starts_with(it)));
        let words = kept.flat_map(|(flag, value)| match value {
            "" => vec![flag.to_owned()],
            _ if flag.starts_with("--") => vec![format!("{flag}={value}")],
            _ => vec![flag.to_owned(), value.to_owned()],
        });
        words.collect()
    }

    /// The variables that it sets, directly or through `cross-env`.
    pub fn variables(&self) -> Vec<(String, String)> {
        let settings = self.before.iter().filter(|word| !word.starts_with('-'));
        let pairs = settings.filter_map(|word| word.split_once('='));
        let literal = pairs.filter(|(name, _)| crate::syntax::is_identifier(name));
        let without_old = |name: &str, value: &str| value.replace(&format!("${name}"), "");
        literal.map(|(name, value)| (name.to_owned(), without_old(name, value))).collect()
    }

    /// The flags that it gives to node itself. `tsx` is node with its loader.
    pub fn node_flags(&self) -> Vec<String> {
        let Some(at) =
            self.before.iter().rposition(|word| matches!(paths::stem(word), "node" | "tsx"))
        else {
            return Vec::new();
        };
        let node =
            Self { arguments: self.before[at + 1..].to_vec(), ..Self::plain(self.framework) };
        let loader = (paths::stem(&self.before[at]) == "tsx").then(|| "--import=tsx".to_owned());
        loader
            .into_iter()
            .chain(node.flags_without(&["--test-", "--experimental-test-coverage"]))
            .collect()
    }

    fn split(&self) -> Vec<(Option<&str>, &str)> {
        let mut words = self.arguments.iter().map(String::as_str);
        let mut split = Vec::new();
        while let Some(word) = words.next() {
            split.push(match word.split_once('=') {
                _ if !word.starts_with('-') => (None, word),
                Some((flag, value)) => (Some(flag), value),
                None if FLAGS_WITH_VALUES.split_whitespace().any(|flag| flag == word) => {
                    (Some(word), words.next().unwrap_or_default())
                }
                None => (Some(word), ""),
            });
        }
        split
    }
}
