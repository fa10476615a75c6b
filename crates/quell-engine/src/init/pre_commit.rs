//! The hook in `.pre-commit-config.yaml`. It is inserted as text, so that comments survive.

use regex::Regex;

use super::with_newlines_of;

const HOOK: &str = "\
- repo: local
  hooks:
    - id: quell-gate
      name: quell gate
      entry: quell gate --diff HEAD
      language: system
      pass_filenames: false
      always_run: true
      stages: [pre-commit]";

pub fn add_hook(text: &str) -> Result<Option<String>, String> {
    let pattern = |source| Regex::new(source).expect("the pattern is valid");
    if pattern(r#"(?m)^[^#\n]*\bid: *["']?quell-gate\b"#).is_match(text) {
        return Ok(None);
    }
    let hook =
        |indent: &str| HOOK.lines().map(|line| format!("\n{indent}{line}")).collect::<String>();
    if text.lines().all(is_blank) {
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let added = format!("{gap}repos:{}\n", hook("  "));
        return Ok(Some(text.to_owned() + &with_newlines_of(text, &added)));
    }
    let key =
        pattern(r#"(?mR)^["']?repos["']? *:(?<empty>[ \t]*\[ *\])?(?<comment>[ \t]*(#.*)?)$"#);
    let key =
        key.captures(text).ok_or("it has no `repos:` line above a list of `- repo:` items")?;
    let line = key.get_match();
    let (before, after) = text.split_at(line.end());
    let before = match key.name("empty") {
        Some(empty) => format!("{}{}", &text[..empty.start()], &key["comment"]),
        None => before.to_owned(),
    };
    let next = after.lines().find(|line| !is_blank(line)).unwrap_or_default();
    let indent = match next.split_at(next.len() - next.trim_start().len()) {
        (indent, item) if item.starts_with('-') => indent,
        ("", _) => "  ",
        _ => return Err("its `repos` is not a list of `- repo:` items".to_owned()),
    };
    Ok(Some(before + &with_newlines_of(text, &hook(indent)) + after))
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#') || line.trim_end() == "---"
}
