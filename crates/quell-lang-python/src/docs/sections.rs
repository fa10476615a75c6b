//! The layout of a docstring: its prose, and the entries of its sections.

use super::Line;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Params,
    Raises,
    Returns,
    Other,
}

pub struct Entry<'t> {
    pub section: Section,
    /// One or more parameters or errors, as they are written.
    pub names: &'t str,
    pub ty: &'t str,
    pub text: String,
    pub line: u32,
}

fn section_named(title: &str) -> Option<Section> {
    if title.len() > 20 {
        return None;
    }
    Some(match title.to_ascii_lowercase().as_str() {
        "args" | "arguments" | "parameters" | "params" | "keyword args" | "keyword arguments"
        | "other parameters" | "attributes" => Section::Params,
        "raises" | "raise" | "throws" => Section::Raises,
        "returns" | "return" => Section::Returns,
        "yields" | "yield" | "example" | "examples" | "note" | "notes" | "see also"
        | "references" | "warns" | "warning" | "todo" | "usage" => Section::Other,
        _ => return None,
    })
}

fn is_underline(line: &Line) -> bool {
    line.text.len() >= 3 && line.text.bytes().all(|mark| mark == b'-' || mark == b'=')
}

pub fn split<'t>(lines: &[Line<'t>]) -> (Vec<Line<'t>>, Vec<Entry<'t>>) {
    let (mut prose, mut entries) = (Vec::new(), Vec::new());
    let mut rest = lines;
    while let [line, after @ ..] = rest {
        let nested = nested(line, after);
        let titled = line
            .text
            .split_once(':')
            .and_then(|(title, inline)| Some((section_named(title)?, inline.trim())));
        let taken = if after.first().is_some_and(is_underline) {
            let body = &after[1..];
            let length =
                body.windows(2).position(|pair| is_underline(&pair[1])).unwrap_or(body.len());
            let section = section_named(line.text.trim_end_matches(':')).unwrap_or(Section::Other);
            entries.extend(items(&body[..length]).map(|(head, more)| numpy(section, head, more)));
            length + 1
        } else if let Some((section, inline)) = titled {
            entries.extend(google(section, Line { text: inline, ..*line }, nested));
            nested.len()
        } else if let Some(entry) = sphinx(line, nested) {
            entries.push(entry);
            nested.len()
        } else if line.text.starts_with(">>>") {
            after.iter().take_while(|line| !line.text.is_empty()).count()
        } else if line.text.starts_with(".. ") {
            nested.len()
        } else {
            prose.extend(Some(*line).filter(|line| !line.text.is_empty()));
            if line.text.ends_with("::") { nested.len() } else { 0 }
        };
        rest = &after[taken..];
    }
    (prose, entries)
}

/// The lines that are indented under `head`.
fn nested<'l, 't>(head: &Line, after: &'l [Line<'t>]) -> &'l [Line<'t>] {
    let is_under =
        |line: &&Line| !head.text.is_empty() && (line.text.is_empty() || line.indent > head.indent);
    &after[..after.iter().take_while(is_under).count()]
}

fn items<'l, 't>(mut rest: &'l [Line<'t>]) -> impl Iterator<Item = (Line<'t>, &'l [Line<'t>])> {
    std::iter::from_fn(move || {
        let start = rest.iter().position(|line| !line.text.is_empty())?;
        let (head, more) = (rest[start], nested(&rest[start], &rest[start + 1..]));
        rest = &rest[start + 1 + more.len()..];
        Some((head, more))
    })
}

fn joined(first: &str, more: &[Line]) -> String {
    let texts = [first.trim()].into_iter().chain(more.iter().map(|line| line.text));
    let mut joined = String::new();
    for text in texts.take_while(|text| !text.starts_with(">>>")).filter(|text| !text.is_empty()) {
        // Cases are often listed a line each, with no full stop.
        let starts_case = text.starts_with("If ") && !joined.ends_with(['.', ':', ',', ';']);
        joined += if joined.is_empty() {
            ""
        } else if starts_case {
            ". "
        } else {
            " "
        };
        joined += text;
    }
    joined
}

/// Splits at the first colon that ends a word, outside brackets. Roles such as `:class:` stay whole.
fn at_colon(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0;
    let (colon, _) = text.char_indices().find(|&(at, letter)| {
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        depth == 0 && letter == ':' && text[at + 1..].chars().next().is_none_or(char::is_whitespace)
    })?;
    Some((text[..colon].trim(), text[colon + 1..].trim()))
}

fn numpy<'t>(section: Section, head: Line<'t>, more: &[Line]) -> Entry<'t> {
    let (names, ty, first) = match (section, at_colon(head.text)) {
        (Section::Raises, Some((names, text))) => (names, "", text),
        (_, Some((names, ty))) => (names, ty, ""),
        (Section::Returns, None)
            if more.iter().all(|line| line.text.is_empty()) && head.text.contains(' ') =>
        {
            ("", "", head.text)
        }
        (Section::Returns, None) => ("", head.text, ""),
        (_, None) => head
            .text
            .split_once(' ')
            .filter(|(first, rest)| !first.ends_with(',') && !rest.starts_with("or "))
            .map_or((head.text, "", ""), |(name, text)| (name, "", text)),
    };
    Entry { section, names, ty, text: joined(first, more), line: head.number }
}

fn google<'t>(section: Section, inline: Line<'t>, nested: &[Line<'t>]) -> Vec<Entry<'t>> {
    let entry = |(head, more): (Line<'t>, &[Line])| {
        let parts = at_colon(head.text)
            .or_else(|| head.text.split_once(" - ").filter(|_| section != Section::Returns));
        let (label, first) = match section {
            Section::Returns => parts.filter(|(ty, _)| is_type_like(ty)).unwrap_or(("", head.text)),
            _ => parts.or_else(|| head.text.split_once(' ')).unwrap_or((head.text, "")),
        };
        let (names, ty) = match label.split_once('(') {
            _ if section == Section::Returns => ("", label),
            Some((name, ty)) => (name, ty.strip_suffix(')').unwrap_or(ty)),
            None => (label, ""),
        };
        Entry { section, names, ty, text: joined(first, more), line: head.number }
    };
    match nested.iter().position(|line| !line.text.is_empty()) {
        _ if !inline.text.is_empty() => vec![entry((inline, nested))],
        Some(first) if section == Section::Returns => {
            vec![entry((nested[first], &nested[first + 1..]))]
        }
        _ => items(nested).map(entry).collect(),
    }
}

fn is_type_like(text: &str) -> bool {
    text.contains(['[', '|'])
        || text.split(' ').filter(|word| !matches!(*word, "or" | "of")).count()
            <= text.matches(" o").count() + 1
}

fn sphinx<'t>(head: &Line<'t>, more: &[Line]) -> Option<Entry<'t>> {
    let (label, first) = at_colon(head.text.strip_prefix([':', '@'])?)?;
    let (field, argument) = label.split_once(' ').unwrap_or((label, ""));
    let entry =
        |section, names, ty, text| Some(Entry { section, names, ty, text, line: head.number });
    let text = joined(first, more);
    match field {
        "param" | "parameter" | "arg" | "argument" | "key" | "keyword" => {
            let (ty, name) = argument.rsplit_once(' ').unwrap_or(("", argument));
            entry(Section::Params, name, ty, text)
        }
        "type" => entry(Section::Params, argument, first, String::new()),
        "raises" | "raise" | "except" | "exception" if argument.is_empty() => {
            let (names, first) = first.split_once(' ').unwrap_or((first, ""));
            entry(Section::Raises, names, "", joined(first, more))
        }
        "raises" | "raise" | "except" | "exception" => entry(Section::Raises, argument, "", text),
        "return" | "returns" => entry(Section::Returns, "", "", text),
        "rtype" => entry(Section::Returns, "", first, String::new()),
        _ => entry(Section::Other, "", "", text),
    }
}
