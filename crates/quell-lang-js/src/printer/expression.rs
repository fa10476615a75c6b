//! One value as an expression.

use std::fmt::Write;

use quell_core::{Arg, Callback, Operator, Symbol, Value};

use crate::syntax::is_identifier;

/// What differs between a test, a probe and a report.
pub trait Names {
    fn symbol(&mut self, symbol: &Symbol) -> String;
    fn local(&mut self, name: &str) -> String;
    /// The path of this name inside the temp folder. The name is already quoted.
    fn temp_path(&mut self, quoted_name: &str) -> String;
    fn quote(&self) -> char {
        '\''
    }
}

pub struct AsWritten;

impl Names for AsWritten {
    fn symbol(&mut self, symbol: &Symbol) -> String {
        symbol.name.clone()
    }

    fn local(&mut self, name: &str) -> String {
        heck::ToLowerCamelCase::to_lower_camel_case(name)
    }

    fn temp_path(&mut self, quoted_name: &str) -> String {
        format!("join(tempDir, {quoted_name})")
    }
}

pub fn print_value(value: &Value) -> String {
    print(value, &mut AsWritten)
}

pub fn print(value: &Value, names: &mut dyn Names) -> String {
    match value {
        Value::Null | Value::Subject => "null".to_owned(),
        Value::Undefined | Value::Fixture(_) => "undefined".to_owned(),
        Value::Bool(truth) => truth.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => float(number.0),
        Value::Str(text) => quoted(text, names.quote()),
        Value::Bytes(bytes) => match str::from_utf8(bytes) {
            Ok(text) if !text.contains(char::is_control) => {
                format!("Buffer.from({})", quoted(text, names.quote()))
            }
            _ => format!("Buffer.from({bytes:?})"),
        },
        Value::List(items) | Value::Tuple(items) => format!("[{}]", list(items, names)),
        Value::Set(items) if items.is_empty() => "new Set()".to_owned(),
        Value::Set(items) => format!("new Set([{}])", list(items, names)),
        Value::Map(entries) if !entries.is_empty() => {
            let entries: Vec<String> =
                entries.iter().map(|(key, value)| entry(key, value, names)).collect();
            format!("{{ {} }}", entries.join(", "))
        }
        Value::Map(_) | Value::Object => "{}".to_owned(),
        Value::Repeated { unit, times } => match unit.items() {
            Some([item]) => format!("Array({times}).fill({})", print(item, names)),
            _ => format!("{}.repeat({times})", operand(unit, names)),
        },
        Value::Callback(Callback::Identity) => "(value) => value".to_owned(),
        Value::Callback(Callback::Returns(result)) if **result == Value::Undefined => {
            "() => {}".to_owned()
        }
        Value::Callback(Callback::Returns(result)) => format!("() => {}", statement(result, names)),
        Value::Callback(Callback::Raises) => {
            format!("() => {{ throw new Error({}) }}", quoted("failed", names.quote()))
        }
        Value::TempPath(name) => names.temp_path(&quoted(name, names.quote())),
        Value::Symbol(symbol) => names.symbol(symbol),
        Value::Local(name) => names.local(name),
        Value::Member { object, name } => member(object, name, names),
        Value::Call { callee, args } => {
            format!("{}({})", operand(callee, names), arguments(args, names))
        }
        Value::New { class, args } => regex_literal(class, args)
            .unwrap_or_else(|| format!("new {}({})", names.symbol(class), arguments(args, names))),
        Value::Validate { schema, input } => {
            format!("{}.parse({})", self::schema(schema, names), print(input, names))
        }
        Value::Operation { operator, operands } => operation(operator, operands, names),
        Value::Assign { object, name, value } => {
            format!("{} = {}", member(object, name, names), print(value, names))
        }
        Value::Drain(items) => format!("Array.from({})", print(items, names)),
        Value::DrainAsync(items) => format!(
            "await (async () => {{ const items = []; for await (const item of {}) items.push(item); return items; }})()",
            print(items, names)
        ),
        Value::Await(promise) => format!("await {}", operand(promise, names)),
        Value::Enter(inner) | Value::Prepared { object: inner, .. } => print(inner, names),
    }
}

pub fn schema(symbol: &Symbol, names: &mut dyn Names) -> String {
    let (outermost, way) = crate::names::split_way(symbol);
    names.symbol(&outermost) + way
}

/// An expression that may start a statement or be an arrow's body, where a brace would open a block.
pub fn statement(value: &Value, names: &mut dyn Names) -> String {
    let text = print(value, names);
    if text.starts_with('{') { format!("({text})") } else { text }
}

/// An expression that a dot or a call may follow.
pub fn operand(value: &Value, names: &mut dyn Names) -> String {
    let binds_loosely = matches!(
        value,
        Value::Int(_)
            | Value::Float(_)
            | Value::Callback(_)
            | Value::Operation { .. }
            | Value::Assign { .. }
            | Value::Await(_)
            | Value::DrainAsync(_)
    );
    if binds_loosely { format!("({})", print(value, names)) } else { statement(value, names) }
}

pub fn quoted(text: &str, preferred: char) -> String {
    let other = if preferred == '"' { '\'' } else { '"' };
    let quote = if text.contains(preferred) && !text.contains(other) { other } else { preferred };
    let mut printed = String::from(quote);
    for character in text.chars() {
        if character == quote || character == '\\' {
            printed.push('\\');
        }
        push_visible(&mut printed, character);
    }
    printed.push(quote);
    printed
}

/// A pattern that matches the text itself.
pub fn as_pattern(text: &str) -> String {
    let mut printed = String::from('/');
    for character in text.chars() {
        if r"\^$.*+?()[]{}|/".contains(character) {
            printed.push('\\');
        }
        push_visible(&mut printed, character);
    }
    printed + "/"
}

fn push_visible(printed: &mut String, character: char) {
    match character {
        '\n' => printed.push_str("\\n"),
        '\r' => printed.push_str("\\r"),
        '\t' => printed.push_str("\\t"),
        ' '..='~' => printed.push(character),
        _ if character.is_alphanumeric() => printed.push(character),
        _ => {
            for unit in character.encode_utf16(&mut [0; 2]) {
                write!(printed, "\\u{unit:04x}").expect("a string takes any text");
            }
        }
    }
}

fn float(number: f64) -> String {
    match number {
        f64::INFINITY => "Infinity".to_owned(),
        f64::NEG_INFINITY => "-Infinity".to_owned(),
        _ => format!("{number:?}").trim_end_matches(".0").to_owned(),
    }
}

fn list<'a>(items: impl IntoIterator<Item = &'a Value>, names: &mut dyn Names) -> String {
    items.into_iter().map(|item| print(item, names)).collect::<Vec<_>>().join(", ")
}

fn arguments(args: &[Arg], names: &mut dyn Names) -> String {
    list(args.iter().map(|arg| &arg.value), names)
}

fn entry(key: &Value, value: &Value, names: &mut dyn Names) -> String {
    let key = match key {
        // Written plainly, this key would set the prototype.
        Value::Str(name) if name == "__proto__" => format!("[{}]", print(key, names)),
        Value::Str(name) if is_identifier(name) => name.clone(),
        Value::Str(_) | Value::Int(0..) => print(key, names),
        _ => format!("[{}]", print(key, names)),
    };
    format!("{key}: {}", print(value, names))
}

fn member(object: &Value, name: &str, names: &mut dyn Names) -> String {
    let object = operand(object, names);
    if is_identifier(name) {
        format!("{object}.{name}")
    } else {
        format!("{object}[{}]", quoted(name, names.quote()))
    }
}

/// Only where the pattern is sure to be valid, since a bad literal fails the whole file.
fn regex_literal(class: &Symbol, args: &[Arg]) -> Option<String> {
    let [Arg { value: Value::Str(source), .. }] = args else { return None };
    let is_plain = !source.is_empty() && source.chars().all(|c| c.is_ascii_alphanumeric());
    (is_plain && *class == Symbol::builtin("RegExp")).then(|| format!("/{source}/"))
}

fn operation(operator: &Operator, operands: &[Value], names: &mut dyn Names) -> String {
    let mut parts =
        operands.iter().map(|part| operand(part, names)).collect::<Vec<_>>().into_iter();
    let [first, second, third] =
        [(); 3].map(|()| parts.next().unwrap_or_else(|| "undefined".to_owned()));
    match operator {
        Operator::Index => format!("{first}[{second}]"),
        Operator::SetIndex => format!("{first}[{second}] = {third}"),
        Operator::DeleteIndex => format!("delete {first}[{second}]"),
        Operator::DeleteMember(name) => format!("delete {first}[{}]", quoted(name, names.quote())),
        Operator::Contains => format!("{second} in {first}"),
        Operator::Concat => {
            operands.iter().map(|piece| print(piece, names)).collect::<Vec<_>>().join(" + ")
        }
        Operator::Infix(sign) => format!("{first} {sign} {second}"),
    }
}
