//! The words in names and descriptions.

/// Verbs of calls that change something.
#[rustfmt::skip]
pub const WRITE_VERBS: &[&str] = &[
    "add", "append", "archive", "attach", "cancel", "create", "delete", "destroy", "detach", "edit",
    "import", "insert", "persist", "publish", "put", "record", "register", "remove", "rename",
    "restore", "save", "set", "store", "submit", "sync", "toggle", "update", "upload", "upsert", "write",
];

/// First words of calls and helpers that prepare a test.
#[rustfmt::skip]
pub const SETUP_VERBS: &[&str] = &[
    "acting", "add", "arrange", "attach", "authenticate", "be", "bind", "boot", "build", "configure",
    "create", "disable", "enable", "fake", "following", "freeze", "from", "given", "init", "instance",
    "log", "login", "make", "mock", "prepare", "refresh", "register", "reset", "seed", "set", "setup",
    "sign", "spy", "stub", "swap", "travel", "unfreeze", "use", "with", "without",
];

/// The lower-case words of prose or of an identifier in any case style.
pub fn split(text: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for next in text.chars().filter(|next| !matches!(next, '\'' | '’')) {
        if next.is_alphanumeric() {
            match words.last_mut() {
                Some(word)
                    if previous.is_alphanumeric()
                        && !(next.is_uppercase() && previous.is_lowercase()) =>
                {
                    word.extend(next.to_lowercase())
                }
                _ => words.push(next.to_lowercase().collect()),
            }
        }
        previous = next;
    }
    words
}

/// Whether an identifier's first word is one of `verbs`.
pub fn starts_with(name: &str, verbs: &[&str]) -> bool {
    let name = name.trim_start_matches(['_', '$']);
    let end = name.char_indices().skip(1).find(|(_, next)| !next.is_lowercase());
    let first = &name[..end.map_or(name.len(), |(at, _)| at)];
    verbs.iter().any(|verb| verb.eq_ignore_ascii_case(first))
}

/// Whether `word` is `base` or a regular form of it: `stores`, `stored` or `storing` for `store`.
pub fn is_form_of(word: &str, base: &str) -> bool {
    let Some((at, last)) = base.char_indices().last() else { return false };
    let Some(ending) = word.strip_prefix(&base[..at]) else { return false };
    match ending.strip_prefix(last) {
        Some("" | "s" | "es" | "ed" | "ing") => true,
        Some("d") => last == 'e',
        Some(doubled) => matches!(doubled.strip_prefix(last), Some("ed" | "ing")),
        None => matches!((last, ending), ('e', "ing") | ('y', "ies" | "ied")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_in_every_case_style() {
        assert_eq!(split("test_savesTheUser"), ["test", "saves", "the", "user"]);
        assert_eq!(split("POST /learn doesn't fail"), ["post", "learn", "doesnt", "fail"]);
        assert!(starts_with("setRate", SETUP_VERBS) && !starts_with("settle", SETUP_VERBS));
    }

    #[test]
    fn regular_forms_are_known() {
        for (word, base) in [("storing", "store"), ("notified", "notify"), ("logged", "log")] {
            assert!(is_form_of(word, base), "{word}");
        }
        assert!(!is_form_of("login", "log") && !is_form_of("story", "store"));
    }
}
