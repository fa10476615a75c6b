//! A body's literals, and what it does with its parameters.

use quell_core::Value;
use quell_core::source::{Function, Param, Type};

use super::push_new;
use super::scope::Scope;
use crate::project::Evaluate;
use crate::syntax::{Node, strings};
use crate::vocabulary::is_among;

const STRING_METHODS: &str = "capitalize casefold encode endswith find format isalnum isalpha isdigit \
    islower isnumeric isspace isupper join lower lstrip partition removeprefix removesuffix replace \
    rfind rpartition rsplit rstrip split splitlines startswith strip title upper zfill";

const TAKE_ITERABLES: &str = "all any chain combinations cycle enumerate frozenset islice iter len \
    list permutations product reversed set sorted sum tuple zip";

const TAKE_NUMBERS: &str = "abs ceil divmod float floor isfinite isinf isnan log pow round sqrt";

/// The most literals kept for one function.
const MAX_LITERALS: usize = 64;

fn list() -> Type {
    Type::List(Box::default())
}

fn map() -> Type {
    Type::Map(Box::default(), Box::default())
}

impl<'p> Scope<'_, 'p> {
    pub fn note_usage(&self, function: &mut Function) {
        let Some(body) = self.function.field("body") else { return };

        for node in body.descendants() {
            match node.kind() {
                "identifier" if !node.is_label() => {
                    if let Some(param) =
                        function.params.iter_mut().find(|param| param.name == node.text())
                    {
                        self.note_use(node, param);
                    }
                }
                "integer" | "float" | "string"
                    if function.literals.len() < MAX_LITERALS && is_data(node) =>
                {
                    let signed =
                        node.parent().filter(|parent| parent.is("unary_operator")).unwrap_or(node);
                    self.value(signed)
                        .into_iter()
                        .for_each(|value| push_new(&mut function.literals, value));
                }
                _ => {}
            }
        }
    }

    fn note_use(&self, node: Node<'p>, param: &mut Param) {
        let Some(parent) = node.parent() else { return };
        let key = match parent.kind() {
            "attribute" => {
                let call = parent
                    .parent()
                    .filter(|_| matches!(parent.last_name(), "get" | "pop" | "setdefault"));
                let key = call.and_then(|call| strings::text(call.arguments().next()?));
                key.or_else(|| Some(parent.last_name().to_owned()))
            }
            "subscript" if node.role() == "value" => {
                parent.field("subscript").and_then(strings::text)
            }
            "comparison_operator" if parent.field_text("operators").ends_with("in") => {
                parent.first().and_then(strings::text)
            }
            "argument_list"
                if parent
                    .parent()
                    .is_some_and(|call| matches!(call.last_name(), "hasattr" | "getattr")) =>
            {
                parent.parts().nth(1).and_then(strings::text)
            }
            _ => None,
        };
        key.into_iter().for_each(|key| push_new(&mut param.members, key));
        for ty in self.treated_as(node, parent).unwrap_or_default().alternatives() {
            if !matches!(ty, Type::Unknown | Type::Null) {
                push_new(&mut param.used_as, ty.clone());
            }
        }
    }

    fn treated_as(&self, node: Node<'p>, parent: Node<'p>) -> Option<Type> {
        let other =
            || parent.parts().find(|other| *other != node).and_then(|other| self.value(other));
        Some(match (parent.kind(), node.role()) {
            ("call", "function") => Type::Callable,
            ("for_statement" | "for_in_clause", "right") => match parent.field("left")? {
                pair if pair.kind().contains("pattern") => {
                    Type::List(Box::new(Type::Tuple(vec![Type::Unknown; pair.parts().count()])))
                }
                _ => list(),
            },
            ("assignment", "right") => {
                let targets =
                    parent.field("left").filter(|left| left.kind().contains("pattern"))?;
                Type::Tuple(vec![Type::Unknown; targets.parts().count()])
            }
            ("list_splat", _) => list(),
            ("dictionary_splat", _) => map(),
            ("slice", _) => Type::Int,
            ("subscript", "value") if parent.field("subscript")?.is_string() => map(),
            ("subscript", "value") => list(),
            ("attribute", _) => match parent.last_name() {
                "items" | "keys" | "values" | "get" | "setdefault" => map(),
                "append" | "extend" | "insert" | "sort" | "reverse" => list(),
                "union" | "intersection" | "issubset" | "issuperset" | "difference" => {
                    Type::Set(Box::default())
                }
                "decode" => Type::Bytes,
                method => is_among!(method, STRING_METHODS).then_some(Type::Str)?,
            },
            ("comparison_operator", _) if parent.field_text("operators").ends_with("in") => {
                match other() {
                    Some(Value::Map(entries)) => Type::of(&entries.first()?.0),
                    Some(options) if parent.first() == Some(node) => {
                        Type::of(options.items().and_then(<[Value]>::first).unwrap_or(&options))
                    }
                    Some(Value::Str(_)) => Type::Union(vec![Type::Str, map()]),
                    _ => (parent.first() != Some(node)).then(list)?,
                }
            }
            ("comparison_operator" | "binary_operator" | "augmented_assignment", _) => {
                let sign = parent.field("operator").or_else(|| parent.field("operators"))?.text();
                match other() {
                    Some(Value::Str(_)) if sign == "%" => return None,
                    Some(Value::Str(_) | Value::List(_)) if sign == "*" => Type::Int,
                    Some(value) => Type::of(&value),
                    None => matches!(sign, "-" | "*" | "/" | "//" | "**" | "<" | "<=" | ">" | ">=")
                        .then_some(Type::Int)?,
                }
            }
            ("argument_list", _) => match parent.parent()?.last_name() {
                "isinstance" if parent.first() == Some(node) => {
                    self.lowering.types.of(parent.parts().nth(1)?)
                }
                "callable" => Type::Callable,
                "map" | "filter" if parent.first() == Some(node) => Type::Callable,
                "map" | "filter" => list(),
                "range" | "chr" | "int" => Type::Int,
                "dict" => map(),
                "open" | "match" | "fullmatch" | "search" | "ord" => Type::Str,
                "join" => Type::List(Box::new(Type::Str)),
                function if is_among!(function, TAKE_NUMBERS) => Type::Float,
                function => is_among!(function, TAKE_ITERABLES).then(list)?,
            },
            _ => return None,
        })
    }
}

/// Whether a literal is neither documentation nor part of an error's message.
fn is_data(literal: Node) -> bool {
    let is_bare = literal.parent().is_some_and(|parent| parent.is("expression_statement"));
    let statement = literal.ancestors().find(|node| node.kind().ends_with("_statement"));
    !is_bare
        && statement.is_none_or(|statement| match statement.kind() {
            "raise_statement" => false,
            "assert_statement" => {
                statement.first().is_some_and(|condition| condition.span().contains(literal.span()))
            }
            _ => !statement.assignment().is_some_and(|assignment| {
                matches!(assignment.field_text("left"), "msg" | "message")
            }),
        })
}
