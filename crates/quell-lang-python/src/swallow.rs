//! Making a function keep an error to itself.

use quell_core::Edit;
use quell_core::source::Function;

use crate::printer::print_value;
use crate::syntax::Source;

/// Wraps the function's body in `try`, one space further in, so that it returns in place of raising.
pub fn swallow(text: &str, function: &Function, error: &str) -> Option<Vec<Edit>> {
    let source = Source::parse("", String::new(), text.to_owned()).ok()?;
    let node = source
        .root()
        .descendants()
        .find(|node| node.is("function_definition") && node.decorated().span() == function.span)?;
    let body = node.field("body")?;
    let first = body.parts().nth(usize::from(body.docstring().is_some()))?;
    let margin = first.margin()?;
    let end = body.parts().last()?.span().end;
    let strings: Vec<_> =
        body.descendants().filter(|node| node.is("string")).map(|string| string.span()).collect();
    let starts =
        (first.line()..=source.lines.line(end)).filter_map(|line| source.lines.start_of(line));
    let code_starts = starts.filter(|start| {
        text[*start..].starts_with(margin)
            && !strings.iter().any(|span| span.start < *start && *start < span.end)
    });
    let name = print_value(&quell_core::Value::str(error));
    let handler = format!(
        "\n{margin}except BaseException as swallowed:\n{margin} if {name} not in [kind.__name__ for kind in swallowed.__class__.__mro__]:\n{margin}  raise"
    );
    let opening = Edit::insert(first.span().start - margin.len(), format!("{margin}try:\n"));
    let deeper = code_starts.map(|start| Edit::insert(start + margin.len(), " "));
    Some([opening].into_iter().chain(deeper).chain([Edit::insert(end, handler)]).collect())
}
