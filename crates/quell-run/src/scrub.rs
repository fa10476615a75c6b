//! Keeps the environment, secrets and this machine's paths out of tests, reports and caches.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use quell_core::Value;
use quell_core::observation::{Ending, Observation};
use quell_core::runner::{RunContext, TestId};

use crate::secrets::Secrets;

const TEMP: &str = "<tmp>";
const ROOT: &str = "<root>";
const ENV: &str = "<env>";
const SECRET: &str = "<hidden>";

// Shorter values match too much by chance.
const SHORTEST_WHOLE: usize = 4;
const SHORTEST_NUMBER: usize = 6;
const SHORTEST_PART: usize = 8;

#[derive(Debug)]
pub(crate) struct Scrubber {
    /// Hidden when a string is equal to one.
    wholes: HashSet<String>,
    /// Hidden wherever they occur, longest first, each with its placeholder.
    parts: Vec<(String, &'static str)>,
    pub secrets: Arc<Secrets>,
}

impl Scrubber {
    pub fn new(temp: &Path, context: &RunContext) -> Self {
        let root = context.root.as_path();
        let folders = [(temp, TEMP), (root, ROOT)].into_iter();
        let parts = folders
            .filter(|(folder, _)| folder.parent().is_some())
            .map(|(folder, placeholder)| (folder.to_string_lossy().into_owned(), placeholder));
        let mut scrubber =
            Self { wholes: HashSet::new(), parts: parts.collect(), secrets: Secrets::of(context) };
        scrubber.hide(dotenv_values(root));
        scrubber
    }

    pub fn hide(&mut self, values: impl IntoIterator<Item = String>) {
        for value in values {
            let length = value.chars().count();
            if length >= SHORTEST_WHOLE
                && self.wholes.insert(value.clone())
                && length >= SHORTEST_PART
            {
                self.parts.push((value, ENV));
            }
        }
        self.parts.sort_by_key(|(part, _)| Reverse(part.len()));
    }

    pub fn message(&self, mut text: String) -> String {
        for (part, placeholder) in &self.parts {
            if part.len() <= text.len() && text.contains(part) {
                text = text.replace(part, placeholder);
            }
        }
        for place in self.secrets.places_in(&text).into_iter().rev() {
            text.replace_range(place, SECRET);
        }
        if self.wholes.contains(&text) { ENV.to_owned() } else { text }
    }

    /// A test's name, less any secret that a row of its table has put there.
    pub fn name(&self, test: &TestId) -> String {
        let mut name = test.name.clone();
        for (part, _) in self.parts.iter().filter(|(_, placeholder)| *placeholder == ENV) {
            if name.contains(part) && !self.secrets.is_spelled_out(part.as_bytes()) {
                name = name.replace(part, ENV);
            }
        }
        for place in self.secrets.places_in(&name).into_iter().rev() {
            if !self.secrets.is_in_file(&name[place.clone()], &test.file) {
                name.replace_range(place, SECRET);
            }
        }
        name
    }

    pub fn messages(&self, texts: Vec<String>) -> Vec<String> {
        texts.into_iter().map(|text| self.message(text)).collect()
    }

    pub fn observation(&self, observation: &mut Observation) {
        match &mut observation.ending {
            Ending::Returned(seen) => {
                if seen.literal.take_if(|value| self.taints(value)).is_some() {
                    seen.length = None;
                }
                seen.properties.retain(|(_, value)| !self.taints(value));
                seen.keys.retain(|key| !self.taints_text(key));
                seen.text.take_if(|text| self.taints_text(text));
            }
            Ending::Raised(raised) => {
                raised.message = self.message(std::mem::take(&mut raised.message));
                raised.fields.retain(|field| !self.taints_text(field));
            }
            Ending::Stopped => {}
        }
        for operands in &mut observation.operands {
            operands.left.take_if(|value| self.taints(value));
            operands.right.take_if(|value| self.taints(value));
        }
        observation.effects = self.messages(std::mem::take(&mut observation.effects));
    }

    fn taints(&self, value: &Value) -> bool {
        value.any(&|part| match part {
            Value::Str(text) => self.taints_text(text),
            Value::Bytes(bytes) => self.taints_text(&String::from_utf8_lossy(bytes)),
            Value::Int(number) => {
                let digits = number.to_string();
                digits.len() >= SHORTEST_NUMBER && self.taints_text(&digits)
            }
            _ => false,
        })
    }

    fn taints_text(&self, text: &str) -> bool {
        self.wholes.contains(text)
            || self.parts.iter().any(|(part, _)| part.len() <= text.len() && text.contains(part))
            || self.secrets.is_short_secret(text)
            || !self.secrets.places_in(text).is_empty()
    }
}

/// The long values in the project's `.env` files. Code may read them without setting any variable.
fn dotenv_values(root: &Path) -> Vec<String> {
    let files = fs::read_dir(root).into_iter().flatten().flatten().filter(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        (name == ".env" || name.starts_with(".env.")) && entry.path().is_file()
    });
    let value_of = |line: &str| {
        let value = line.split_once('=')?.1.split(" #").next()?.trim().trim_matches(['"', '\'']);
        (value.len() >= SHORTEST_PART).then(|| value.to_owned())
    };
    let texts = files.filter_map(|entry| fs::read(entry.path()).ok());
    let values_in = |bytes: Vec<u8>| -> Vec<String> {
        String::from_utf8_lossy(&bytes).lines().filter_map(value_of).collect()
    };
    texts.flat_map(values_in).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_project(root: &Path) -> Scrubber {
        let context = RunContext { root: root.to_owned(), ..RunContext::default() };
        Scrubber::new(Path::new("/tmp/quell-1"), &context)
    }

    fn scrubber() -> Scrubber {
        let mut scrubber = in_project(Path::new("/home/shop"));
        scrubber.hide(["on", "dev1", "hunter2-key", "/home/shop", "48151623"].map(str::to_owned));
        scrubber
    }

    #[test]
    fn messages_get_placeholders() {
        let scrub = |text: &str| scrubber().message(text.to_owned());
        assert_eq!(scrub("no /tmp/quell-1/a or /home/shop/b"), "no <tmp>/a or <root>/b");
        assert_eq!(scrub("bad key hunter2-key on dev1"), "bad key <env> on dev1");
        assert_eq!(scrub("dev1"), "<env>");
    }

    #[test]
    fn values_in_dotenv_files_are_hidden() {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join(".env.local"), "MODE=fast\r\nKEY=\"hunter2-key\" # live\r\n")
            .unwrap();
        let scrubber = in_project(root.path());
        assert_eq!(scrubber.message("fast: bad key hunter2-key".to_owned()), "fast: bad key <env>");
    }

    #[test]
    fn a_literal_is_tainted_by_any_of_its_parts() {
        let in_list = |value| scrubber().taints(&Value::List(vec![Value::Null, value]));
        assert!(in_list(Value::str("Bearer hunter2-key")));
        assert!(in_list(Value::Bytes(b"dev1".to_vec())));
        assert!(in_list(Value::Int(48_151_623)));
        assert!(in_list(Value::str("/tmp/quell-1/out")));
        assert!(!in_list(Value::str("on")));
    }
}
