//! `throw`, and the fixed text of its message.

use std::sync::LazyLock;

use quell_core::source::Raise;
use quell_core::syntax::NodeExt;
use quell_core::watch::{Point, WatchKind};
use quell_core::{Edit, Value};
use regex::Regex;
use tree_sitter::Node;

use super::flow::FlowReader;
use crate::syntax::{Evaluator, File, arguments, bare, fixed_pieces};

impl<'t> FlowReader<'_, 't> {
    pub fn throw(&self, node: Node<'t>) -> Option<Raise> {
        let thrown = node.parts().pop()?;
        let point = Point { span: thrown.span(), kind: WatchKind::Error };
        let statement = node.parent().filter(|parent| parent.kind() == "expression_statement");
        let mut raise = match statement {
            Some(statement) => self.refusal(statement, point),
            None => Raise {
                removal: Edit::new(node.span(), "null"),
                escape: None,
                ..self.refusal(node, point)
            },
        };
        self.describe_error(bare(thrown), &mut raise);
        Some(raise)
    }

    /// A statement that raises, with nothing yet known of its error.
    pub fn refusal(&self, statement: Node, point: Point) -> Raise {
        let span = statement.span();
        Raise {
            line: statement.line(),
            span,
            point,
            error: None,
            message: Vec::new(),
            removal: Edit::new(span, ";"),
            escape: self.null_return.map(|text| Edit::new(span, text)),
        }
    }

    /// Reads `new Error('…')` or `Error::named(…)`, whose arguments are not its message.
    pub fn describe_error(&self, error: Node<'t>, raise: &mut Raise) {
        if error.kind() == "object_creation_expression" {
            raise.error = error.parts().first().and_then(|name| self.file.class(*name));
            let text = arguments(error).into_iter().next();
            raise.message = text.map(|text| message(self.file, text)).unwrap_or_default();
        } else if let Some(scope) = error.field("scope").filter(|it| it.kind() != "relative_scope")
        {
            raise.error = self.file.class(scope);
        }
    }
}

/// The fixed pieces of a message, in order.
pub(super) fn message<'t>(file: &File<'t>, node: Node<'t>) -> Vec<String> {
    let mut pieces = vec![String::new()];
    for part in parts(file, node) {
        match (part, pieces.last_mut()) {
            (Some(text), Some(last)) => last.push_str(&text),
            _ => pieces.push(String::new()),
        }
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// The fixed pieces of a `sprintf` format.
pub(super) fn format_pieces(pieces: &[String]) -> Vec<String> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"%(\d+\$)?([-+ 0]|'.)*\d*(\.\d+)?[a-zA-Z%]").expect("the pattern is valid")
    });
    let split = pieces.iter().flat_map(|piece| PLACEHOLDER.split(piece));
    split.filter(|piece| !piece.is_empty()).map(str::to_owned).collect()
}

/// Fixed text, with `None` wherever a value is put in.
fn parts<'t>(file: &File<'t>, node: Node<'t>) -> Vec<Option<String>> {
    let node = bare(node);
    match node.kind() {
        "encapsed_string" => fixed_pieces(node, file.text),
        "binary_expression" if file.operator(node) == "." => {
            node.parts().into_iter().flat_map(|side| parts(file, side)).collect()
        }
        "function_call_expression"
            if matches!(file.called_function(node).as_deref(), Some("sprintf" | "vsprintf")) =>
        {
            let format = arguments(node).first().map(|it| message(file, *it)).unwrap_or_default();
            let pieces = format_pieces(&format).into_iter();
            std::iter::once(None).chain(pieces.flat_map(|piece| [Some(piece), None])).collect()
        }
        _ => match Evaluator::new(file).value(node) {
            Some(Value::Str(text)) => vec![Some(text)],
            _ => vec![None],
        },
    }
}
