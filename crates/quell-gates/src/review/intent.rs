//! What a description, or a test's name, says the test is about.

use crate::anatomy::words;

#[rustfmt::skip]
const REFUSAL: &[&str] = &[
    "reject", "refuse", "deny", "forbid", "forbidden", "invalid", "fail", "throw", "raise", "error", "block",
    "cannot", "cant", "unauthorized", "unauthorised", "unauthenticated", "malformed", "disallow", "prevent",
    "400", "401", "403", "404", "405", "409", "413", "422", "429", "not allowed", "require",
];
const NEGATION: [&str; 8] = ["not", "no", "never", "doesnt", "dont", "without", "wont", "nothing"];
/// Words too common to show that two descriptions are about one thing.
#[rustfmt::skip]
const FILLER: &[&str] = &[
    "the", "and", "with", "for", "that", "when", "then", "can", "are", "its", "from", "should", "test", "returns",
    "get", "post", "put", "patch", "delete", "api", "not", "has",
];

pub(super) struct Intent {
    pub text: String,
    words: Vec<String>,
}

impl Intent {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), words: words::split(text) }
    }

    /// Whether it has any of these words or phrases, in any regular form.
    pub fn has(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| {
            let length = phrase.split(' ').count();
            let is_phrase = |run: &[String]| {
                run.iter().zip(phrase.split(' ')).all(|(word, base)| words::is_form_of(word, base))
            };
            self.words.windows(length).any(is_phrase)
        })
    }

    /// Its first words, which say who acts.
    pub fn opening(&self) -> Self {
        Self::new(&self.words[..self.words.len().min(4)].join(" "))
    }

    pub fn is_about_refusal(&self) -> bool {
        self.has(REFUSAL)
    }

    pub fn is_negated(&self) -> bool {
        self.has(&NEGATION)
    }

    /// The HTTP method that it names.
    pub fn method(&self) -> Option<&'static str> {
        let written: Vec<&str> = self.text.split_whitespace().collect();
        written.iter().enumerate().find_map(|(at, word)| {
            let has_path = written.get(at + 1).is_some_and(|next| next.starts_with('/'));
            let is_it =
                |method: &&str| word == method || (has_path && word.eq_ignore_ascii_case(method));
            ["GET", "POST", "PUT", "PATCH", "DELETE"].into_iter().find(is_it)
        })
    }

    /// Whether it, or another description of the same thing, has any of these words.
    pub fn or_kin_has(&self, all: &[Intent], phrases: &[&str]) -> bool {
        let is_topic = |word: &&String| word.len() > 2 && !FILLER.contains(&word.as_str());
        let is_kin = |other: &&Intent| {
            let is_shared = |word: &String| {
                other
                    .words
                    .iter()
                    .any(|it| words::is_form_of(it, word) || words::is_form_of(word, it))
            };
            self.words.iter().filter(is_topic).any(is_shared)
        };
        self.has(phrases) || all.iter().filter(is_kin).any(|other| other.has(phrases))
    }
}
