//! Text that Quell adds to a served copy of the source.

use quell_core::Edit;
use quell_core::source::Function;
use quell_core::watch::{Mark, WatchKind};

use crate::printer::quoted;

/// Each call begins with a space or a sign, since it may come right after a keyword.
pub fn watch(kind: WatchKind, mark: Mark) -> (String, String) {
    let method = match kind {
        WatchKind::Statement => return (format!(";__quell.reach({mark});"), String::new()),
        WatchKind::Attempt => {
            let rethrow = format!("}}catch(__error){{throw __quell.error({mark},__error)}}");
            return ("try{".to_owned(), rethrow);
        }
        WatchKind::Expression => "reach",
        WatchKind::Error => "error",
        WatchKind::Branch => "branch",
        WatchKind::Left => "left",
        WatchKind::Right => "right",
    };
    (format!(" __quell.{method}({mark},("), "))".to_owned())
}

pub fn swallow(text: &str, function: &Function, error: &str) -> Option<Vec<Edit>> {
    let entry = function.body.entry?;
    let handler = format!(
        " }} catch (error) {{ if (__quell.isA(error, {})) return null; throw error; }} ",
        quoted(error, '\'')
    );
    if entry.kind == WatchKind::Statement {
        let closing = function.span.end.checked_sub(1).filter(|&at| text[at..].starts_with('}'))?;
        let opening = Edit::insert(entry.span.start, "; try {");
        return Some(vec![opening, Edit::insert(closing, handler)]);
    }
    let wait = if function.is_async { "await " } else { "" };
    let body = format!("{{ try {{ return {wait}({});{handler}}}", entry.span.text(text));
    Some(vec![Edit::new(entry.span, body)])
}
