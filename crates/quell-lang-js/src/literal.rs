//! Expressions whose value can be read without running anything.

use quell_core::syntax::NodeExt;
use quell_core::{Arg, Symbol, Value};
use tree_sitter::Node;

use crate::syntax::{arguments, bare, dotted, first_part, key_name, operator, string_pieces};

/// The largest whole number that JavaScript holds exactly.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// Longer texts are not folded, so that a chain of doubling constants stays small.
const MAX_TEXT_BYTES: usize = 10_000;

/// Gives the value of a dotted name.
pub type Lookup<'a> = dyn Fn(&[&str]) -> Option<Value> + 'a;

/// Plain data or a regular expression.
pub fn literal(node: Node, text: &str, lookup: &Lookup) -> Option<Value> {
    let node = bare(node);
    let read = |part: Node| literal(part, text, lookup);
    match node.kind() {
        "array" => node.parts().into_iter().map(read).collect::<Option<_>>().map(Value::List),
        "object" => {
            let entry = |part: Node| {
                let key = key_name(part.field("key").unwrap_or(part), text)?;
                Some((Value::Str(key), read(part.field("value").unwrap_or(part))?))
            };
            node.parts().into_iter().map(entry).collect::<Option<_>>().map(Value::Map)
        }
        "call_expression" | "new_expression" => {
            let callee = dotted(node.field("function").or(node.field("constructor"))?, text)?;
            match (&callee[..], &arguments(node)[..]) {
                (["Object", "freeze"], [inner]) => read(*inner),
                (["Set"], [items]) => Some(Value::Set(read(*items)?.items()?.to_vec())),
                (["Object", "keys" | "values"], [object]) => {
                    let Value::Map(entries) = read(*object)? else { return None };
                    let (keys, values) = entries.into_iter().unzip();
                    Some(Value::List(if callee[1] == "keys" { keys } else { values }))
                }
                _ => None,
            }
        }
        _ => match dotted(node, text) {
            Some(names) => well_known(&names).or_else(|| lookup(&names)),
            None => scalar(node, text, &read),
        },
    }
}

/// A number, string, keyword or pattern, or arithmetic on those. `read` gives the value of a part.
pub fn scalar<'t>(
    node: Node<'t>,
    text: &str,
    read: &dyn Fn(Node<'t>) -> Option<Value>,
) -> Option<Value> {
    match node.kind() {
        "null" => Some(Value::Null),
        "undefined" => Some(Value::Undefined),
        "true" | "false" => Some(Value::Bool(node.kind() == "true")),
        "number" => read_number(node.text(text)),
        "regex" => {
            let parts = ["pattern", "flags"].into_iter().filter_map(|field| node.field(field));
            let args = parts.map(|part| Arg::positional(Value::str(part.text(text)))).collect();
            Some(Value::New { class: Symbol::builtin("RegExp"), args })
        }
        "string" | "template_string" => {
            let mut pieces = string_pieces(node, text)?.into_iter();
            let mut joined = pieces.next()?;
            let holes = node.parts().into_iter().filter(|it| it.kind() == "template_substitution");
            for (hole, piece) in holes.zip(pieces) {
                joined.extend([as_text(&read(first_part(hole)?)?)?, piece]);
            }
            (joined.len() <= MAX_TEXT_BYTES).then_some(Value::Str(joined))
        }
        "unary_expression" => {
            let operand = read(node.field("argument")?)?.as_number()?;
            (operator(node) == "-").then(|| number(-operand))
        }
        "binary_expression" => {
            arithmetic(&read(node.field("left")?)?, operator(node), &read(node.field("right")?)?)
        }
        _ => None,
    }
}

pub fn well_known(names: &[&str]) -> Option<Value> {
    Some(number(match names {
        ["NaN"] | ["Number", "NaN"] => f64::NAN,
        ["Infinity"] | ["Number", "POSITIVE_INFINITY"] => f64::INFINITY,
        ["Number", "NEGATIVE_INFINITY"] => f64::NEG_INFINITY,
        ["Number", "MAX_SAFE_INTEGER"] => MAX_SAFE_INTEGER,
        ["Number", "MIN_SAFE_INTEGER"] => -MAX_SAFE_INTEGER,
        _ => return None,
    }))
}

/// A regular expression's text, with its flags inline.
pub fn pattern_of(value: &Value) -> Option<String> {
    let Value::New { class, args } = value else { return None };
    let part = |at: usize| match &args.get(at)?.value {
        Value::Str(text) if class.name == "RegExp" => Some(text.as_str()),
        _ => None,
    };
    let flags: String = part(1).unwrap_or_default().matches(['i', 'm', 's']).collect();
    Some(if flags.is_empty() { part(0)?.to_owned() } else { format!("(?{flags}){}", part(0)?) })
}

fn number(value: f64) -> Value {
    let is_whole = value.fract() == 0.0 && value.abs() <= MAX_SAFE_INTEGER;
    if is_whole { Value::Int(value as i64) } else { Value::float(value) }
}

fn read_number(digits: &str) -> Option<Value> {
    let digits = digits.replace('_', "").to_lowercase();
    if let Some(whole) = digits.strip_suffix('n') {
        let whole = Arg::positional(read_number(whole)?);
        return Some(Value::Symbol(Symbol::builtin("BigInt")).call(vec![whole]));
    }
    let radix = match digits.get(..2) {
        Some("0x") => 16,
        Some("0o") => 8,
        Some("0b") => 2,
        _ => return digits.parse().ok().map(number),
    };
    u64::from_str_radix(&digits[2..], radix).ok().map(|whole| number(whole as f64))
}

fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::Str(text) => Some(text.clone()),
        other => other.as_number().map(|number| number.to_string()),
    }
}

fn arithmetic(left: &Value, operator: &str, right: &Value) -> Option<Value> {
    let (Some(a), Some(b)) = (left.as_number(), right.as_number()) else {
        let joined = as_text(left)? + &as_text(right)?;
        return (operator == "+" && joined.len() <= MAX_TEXT_BYTES).then_some(Value::Str(joined));
    };
    Some(number(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "**" => a.powf(b),
        "<<" => f64::from((a as i32).wrapping_shl(b as u32)),
        _ => return None,
    }))
}
