//! Text that running code has got from somewhere other than the project's code or Quell's own call.
//!
//! It is told by stretches of eight bytes, so that no file format need be understood, and a secret that
//! was cut short or set into other text is still found.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, RwLock};

use quell_core::runner::RunContext;
use rustc_hash::FxHashSet;

const STRETCH: usize = 8;
type Stretch = [u8; STRETCH];

/// A larger file is data, and would match too much by chance.
const LARGEST_FILE_BYTES: u64 = 64 << 10;
const SHORTEST_KEY: usize = 16;

const LIBRARY_FOLDERS: [&str; 5] =
    ["site-packages", "dist-packages", "node_modules", "vendor", "__pycache__"];
const SYSTEM_FOLDERS: [&str; 5] = ["/proc", "/sys", "/usr/include", "/usr/lib", "/usr/share"];
/// How the names of the files begin that runners read for themselves.
const MANIFESTS: [&str; 9] = [
    "composer.",
    "jsconfig.",
    "package-lock.",
    "package.json",
    "phpunit.",
    "pyproject.toml",
    "pytest.",
    "setup.cfg",
    "tsconfig.",
];

/// Shared by the processes of a run.
#[derive(Debug)]
pub(crate) struct Secrets {
    root: PathBuf,
    code_files: Arc<[String]>,
    fixture_files: Arc<[String]>,
    /// The stretches of the code, gathered only once some text is in doubt.
    spelled_out: OnceLock<FxHashSet<Stretch>>,
    read: RwLock<Read>,
}

#[derive(Debug, Default)]
struct Read {
    files: FxHashSet<PathBuf>,
    stretches: FxHashSet<Stretch>,
    /// Words of six or seven bytes, which no stretch holds alone.
    short_words: FxHashSet<Vec<u8>>,
}

impl Secrets {
    pub fn of(context: &RunContext) -> Arc<Self> {
        context.memo.remember("", || Self {
            root: context.root.clone(),
            code_files: Arc::clone(&context.code_files),
            fixture_files: Arc::clone(&context.fixture_files),
            spelled_out: OnceLock::new(),
            read: RwLock::default(),
        })
    }

    /// Takes note that running code has read a file.
    pub fn note_read(&self, path: &Path) {
        if !self.may_hold_secrets(path) {
            return;
        }
        let mut read = self.read.write().expect("no holder panics");
        let is_small = |file: fs::Metadata| file.is_file() && file.len() <= LARGEST_FILE_BYTES;
        if read.files.insert(path.to_owned()) && fs::metadata(path).is_ok_and(is_small) {
            let bytes = fs::read(path).unwrap_or_default();
            read.stretches.extend(bytes.array_windows().filter(|it| is_wordy(it)));
            let words = bytes.split(|&byte| !is_in_word(byte));
            let words = words.filter(|word| (6..STRETCH).contains(&word.len()));
            read.short_words.extend(words.map(<[u8]>::to_vec));
        }
    }

    fn may_hold_secrets(&self, path: &Path) -> bool {
        let own = path.strip_prefix(&self.root).ok();
        let is_known = match own.and_then(Path::to_str) {
            Some(own) => [&self.code_files, &self.fixture_files]
                .iter()
                .any(|files| files.binary_search_by(|file| file.as_str().cmp(own)).is_ok()),
            None => SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder)),
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        !is_known
            && !own.unwrap_or(path).iter().any(|part| LIBRARY_FOLDERS.iter().any(|it| part == *it))
            && !MANIFESTS.iter().any(|start| name.starts_with(start))
    }

    /// The whole words of `text` that came from a file that was read or that look like a key, in order.
    pub fn places_in(&self, text: &str) -> Vec<Range<usize>> {
        let bytes = text.as_bytes();
        let read = self.read.read().expect("no holder panics");
        let stretches = bytes.array_windows().enumerate();
        let from_files = stretches.filter(|(_, it)| read.stretches.contains(*it));
        let keys = terms(bytes).filter(|term| looks_random(&bytes[term.clone()]));
        let mut found: Vec<_> = from_files.map(|(at, _)| at..at + STRETCH).chain(keys).collect();
        found.retain(|place| !self.is_spelled_out(&bytes[place.clone()]));
        found.sort_by_key(|place| place.start);

        let mut places: Vec<Range<usize>> = Vec::new();
        for Range { start, end } in found {
            match places.last_mut() {
                Some(last) if end <= last.end => {}
                Some(last) if start <= last.end => last.end = word_end(bytes, end),
                _ => places.push(word_start(bytes, start)..word_end(bytes, end)),
            }
        }
        places
    }

    /// Whether `text` is nothing but a short word of a file that was read, with a digit in it: a PIN, say.
    pub fn is_short_secret(&self, text: &str) -> bool {
        text.contains(|letter: char| letter.is_ascii_digit())
            && self.read.read().expect("no holder panics").short_words.contains(text.as_bytes())
    }

    /// For a file that need not be among the project's code, such as a compiled test.
    pub fn is_in_file(&self, text: &str, file: &str) -> bool {
        fs::read_to_string(self.root.join(file)).is_ok_and(|code| code.contains(text))
    }

    pub fn is_spelled_out(&self, bytes: &[u8]) -> bool {
        let spelled_out = self.spelled_out.get_or_init(|| {
            let mut stretches = FxHashSet::default();
            for file in self.code_files.iter() {
                let code = fs::read(self.root.join(file)).unwrap_or_default();
                // Not `extend`, which would make room for every repeat.
                code.array_windows().for_each(|stretch| _ = stretches.insert(*stretch));
            }
            stretches
        });
        bytes.array_windows().all(|stretch| spelled_out.contains(stretch))
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// Layout and punctuation are the same in every file.
fn is_wordy(stretch: &Stretch) -> bool {
    stretch.iter().filter(|&&byte| is_in_word(byte)).count() > STRETCH / 2
}

/// The runs of the characters that hex and base 64 use.
fn terms(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    bytes.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/-_".contains(byte)).map(move |term| {
        let start = next;
        next += term.len() + 1;
        start..start + term.len()
    })
}

/// Words and numbers seldom change between digits, small letters and capitals. Keys do so all the time.
fn looks_random(term: &[u8]) -> bool {
    let is_change = |[one, next]: &&[u8; 2]| {
        (one.is_ascii_lowercase() && next.is_ascii_uppercase())
            || (one.is_ascii_digit() && next.is_ascii_alphabetic())
            || (one.is_ascii_alphabetic() && next.is_ascii_digit())
    };
    let is_restless =
        |part: &[u8; SHORTEST_KEY]| part.array_windows().filter(is_change).count() > 4;
    term.array_windows().any(is_restless)
}

fn word_start(bytes: &[u8], at: usize) -> usize {
    let before = bytes[..=at].iter().rposition(|&byte| !is_in_word(byte));
    before.map_or(0, |before| before + 1)
}

fn word_end(bytes: &[u8], end: usize) -> usize {
    let after = bytes[end - 1..].iter().position(|&byte| !is_in_word(byte));
    after.map_or(bytes.len(), |after| end - 1 + after)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is hidden of each text, once all of `files` have been read. The first is the project's code.
    fn hidden(files: &[(&str, &str)], texts: &[&str]) -> Vec<String> {
        let root = tempfile::tempdir().unwrap();
        let (root, code_files) = (root.path().to_owned(), [files[0].0.to_owned()].into());
        let secrets = Secrets::of(&RunContext { root, code_files, ..RunContext::default() });
        for (name, text) in files {
            let path = secrets.root.join(name);
            fs::create_dir_all(path.parent().unwrap())
                .and_then(|()| fs::write(&path, text))
                .unwrap();
            secrets.note_read(&path);
        }
        let of_text = |text: &&str| {
            secrets.places_in(text).into_iter().map(|at| &text[at]).collect::<Vec<_>>().join("|")
        };
        texts.iter().map(of_text).collect()
    }

    #[test]
    fn what_a_file_holds_is_found_whole_cut_short_or_inside_other_text() {
        let files = [
            ("a.py", "read('database_password')"),
            ("a.json", r#"{"database_password": "correct horse battery", "b": "größenwahn"}"#),
            ("package.json", "the manifest"),
            ("node_modules/a/words.txt", "of a library"),
        ];
        let texts = [
            "no: correct horse battery!",
            "'correct h...'",
            "ägrößenwahnß",
            "database_password is in the manifest of a library",
        ];
        assert_eq!(
            hidden(&files, &texts),
            ["correct horse battery", "correct h", "ägrößenwahnß", ""]
        );
    }

    #[test]
    fn a_key_is_found_wherever_it_came_from_unless_the_code_spells_it_out() {
        let texts = [
            "Basic YWRtaW46b3BlbnNlc2FtZQ==",
            "9f86d081884c7d659a2feaa0",
            "d41d8cd98f00b204e980",
            "ModuleNotFoundError at 2024-01-01T00:00:00 in /usr/lib/python3.11/site-packages",
        ];
        let found = hidden(&[("a.py", "EMPTY = 'd41d8cd98f00b204e980'")], &texts);
        assert_eq!(found, ["YWRtaW46b3BlbnNlc2FtZQ", texts[1], "", ""]);
    }
}
