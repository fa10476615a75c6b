//! Regular expressions.

use quell_core::Value;

use super::Lowering;
use super::scope::Scope;
use crate::project::Evaluate;
use crate::syntax::Node;

const FUNCTIONS: [&str; 9] =
    ["compile", "match", "fullmatch", "search", "findall", "finditer", "split", "sub", "subn"];

impl<'p> Lowering<'p> {
    /// The pattern in a call of `re`, with its flags inline.
    pub(super) fn pattern(&self, call: Node<'p>) -> Option<String> {
        if !call.is("call") || !FUNCTIONS.contains(&call.last_name()) {
            return None;
        }
        let function = self.project.meaning(call.callee())?;
        let text = match self.constants.value(call.arguments().next()?)? {
            _ if !matches!(function.symbol.module.as_str(), "re" | "regex") => return None,
            Value::Str(text) => text,
            Value::Bytes(bytes) => String::from_utf8(bytes).ok()?,
            _ => return None,
        };
        let names = call
            .arguments()
            .skip(1)
            .flat_map(Node::descendants)
            .filter(|node| node.role() == "attribute");
        let flags: String = names
            .filter_map(|name| match name.text() {
                "I" | "IGNORECASE" => Some('i'),
                "M" | "MULTILINE" => Some('m'),
                "S" | "DOTALL" => Some('s'),
                "X" | "VERBOSE" => Some('x'),
                _ => None,
            })
            .collect();
        Some(if flags.is_empty() { text } else { format!("(?{flags}){text}") })
    }
}

impl<'p> Scope<'_, 'p> {
    /// The text that a call such as `PATTERN.match(text)` tests, and the pattern, anchored as the call does.
    pub fn regex_test(&self, call: Node<'p>) -> Option<(Node<'p>, String)> {
        let method = call.last_name();
        if !matches!(method, "match" | "fullmatch" | "search") {
            return None;
        }
        let (position, pattern) = match self.lowering.pattern(call) {
            Some(pattern) => (1, pattern),
            None => {
                let compiled = call.callee().field("object")?;
                let definition =
                    self.class_constant(compiled).or_else(|| self.meaning(compiled)?.definition)?;
                (0, self.lowering.pattern(definition)?)
            }
        };
        let is_plain = !pattern.starts_with("(?") && !pattern.starts_with('^');
        let pattern = match method {
            "fullmatch" if is_plain => format!("^(?:{pattern})$"),
            "match" if is_plain => format!("^(?:{pattern})"),
            _ => pattern,
        };
        Some((call.positional_arguments().nth(position)?, pattern))
    }
}
