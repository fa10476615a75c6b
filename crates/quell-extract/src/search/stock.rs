//! Values for when nothing but a name, or not even that, says what to pass.

use heck::ToSnakeCase;
use quell_core::{Callback, Value};

pub(crate) fn numbers(values: &[i64]) -> Value {
    Value::List(values.iter().copied().map(Value::Int).collect())
}

pub(crate) fn callbacks() -> Vec<Value> {
    let returning = [Value::Null, Value::Bool(true), Value::Bool(false), Value::Int(1)];
    let returning = returning.map(|value| Value::Callback(Callback::Returns(Box::new(value))));
    let mut callbacks = returning.to_vec();
    callbacks.insert(1, Value::Callback(Callback::Identity));
    callbacks.push(Value::Callback(Callback::Returns(Box::new(callbacks[0].clone()))));
    callbacks.push(Value::Callback(Callback::Raises));
    callbacks
}

pub(crate) fn pair(key: &str, value: Value) -> Value {
    Value::Map(vec![(Value::str(key), value)])
}

/// One value of each common sort.
pub(crate) fn ordinary() -> Vec<Value> {
    vec![
        Value::Int(1),
        Value::str("abc"),
        numbers(&[1, 2, 3]),
        pair("a", Value::Int(1)),
        Value::Callback(Callback::Identity),
        Value::Int(3),
    ]
}

/// Values that guards tend to refuse, the likeliest first.
pub(crate) fn oddities() -> Vec<Value> {
    let strings = |texts: &[&str]| texts.iter().map(|text| Value::str(*text)).collect::<Vec<_>>();
    let mut values = vec![
        Value::Null,
        Value::Int(0),
        Value::Int(-1),
        Value::str("invalid"),
        Value::str(""),
        numbers(&[]),
        Value::Int(1),
    ];
    values.extend([
        Value::Bool(true),
        Value::Object,
        Value::Int(2),
        Value::float(1.5),
        Value::Map(Vec::new()),
        numbers(&[1]),
    ]);
    values.extend([
        Value::Bool(false),
        Value::Int(100),
        Value::float(0.5),
        Value::Bytes(b"abc".to_vec()),
        numbers(&[1, 2, 3]),
        numbers(&[1, 1]),
    ]);
    values.extend([
        Value::Callback(Callback::Identity),
        pair("a", Value::Int(1)),
        Value::List(strings(&["a", "b"])),
        Value::Undefined,
    ]);
    values.extend(strings(&["1", "a b", "_a", "!", "-1", "1.5", " ", "é"]));
    values.extend([
        Value::List(vec![numbers(&[1, 2]), numbers(&[3])]),
        numbers(&[-1]),
        Value::List(vec![Value::Null]),
        Value::List(strings(&["a", "a"])),
    ]);
    values.extend([
        Value::Tuple(vec![Value::Int(1), Value::Int(2)]),
        Value::Set(vec![Value::Int(1)]),
        Value::Bytes(vec![0xff]),
    ]);
    values.push(pair("a", Value::Callback(Callback::Returns(Box::new(Value::Undefined)))));
    values.extend([
        Value::float(f64::NAN),
        Value::float(f64::INFINITY),
        Value::TempPath("missing".into()),
        Value::TempPath(String::new()),
    ]);
    values
}

/// Texts in the formats that code commonly reads.
pub(crate) fn formats() -> [Value; 8] {
    [
        "2020-01-15",
        "12:30:45",
        "2020-01-15T12:30:45Z",
        "2020-02-31",
        "https://example.com/a?b=1#c",
        "a=1\nb=2",
        "{\"a\": [1]}",
        "../a",
    ]
    .map(Value::str)
}

/// What people pass for a parameter of this name.
pub(crate) fn by_name(name: &str) -> Vec<Value> {
    let snake = name.to_snake_case();
    let last = snake
        .rsplit('_')
        .next()
        .unwrap_or_default()
        .trim_end_matches(|letter: char| letter.is_ascii_digit());
    let strings = |texts: &[&str]| texts.iter().map(|text| Value::str(*text)).collect();
    let ints = |values: &[i64]| values.iter().copied().map(Value::Int).collect();
    match last {
        "path" | "filename" | "filepath" | "file" | "src" | "dest" | "dst" => {
            vec![Value::TempPath("data.txt".into()), Value::TempPath(String::new())]
        }
        "dir" | "directory" | "folder" | "dirname" => vec![Value::TempPath(String::new())],
        "email" => strings(&["user@example.com"]),
        "url" | "uri" | "href" | "link" => strings(&["https://example.com/a"]),
        "host" | "hostname" | "domain" => strings(&["example.com"]),
        "uuid" | "guid" => strings(&["123e4567-e89b-42d3-a456-426614174000"]),
        "currency" => strings(&["USD"]),
        "version" => strings(&["1.2.3"]),
        "date" => strings(&["2020-01-15"]),
        "encoding" | "charset" => strings(&["utf-8"]),
        "name" | "text" | "string" | "str" | "title" | "label" | "message" | "msg" | "prefix"
        | "suffix" | "tag" => strings(&["abc"]),
        "func" | "fn" | "f" | "function" | "callback" | "cb" | "handler" | "predicate" | "pred"
        | "listener" => callbacks(),
        "p" | "q" | "prob" | "probability" | "rate" | "ratio" | "alpha" | "beta" | "fraction" => {
            vec![Value::float(0.5)]
        }
        "n" | "size" | "length" | "count" | "num" | "total" | "limit" | "max" | "stop" | "end"
        | "width" | "height" => ints(&[5, 10]),
        "amount" | "price" | "balance" => ints(&[10, 100]),
        "age" => ints(&[30]),
        "port" => ints(&[8080]),
        "k" | "m" | "d" | "quantity" | "qty" | "step" | "scale" | "precision" => ints(&[2, 1]),
        "i" | "index" | "idx" | "offset" | "start" | "pos" | "position" | "min" => ints(&[0, 1]),
        "seed" => ints(&[1]),
        "iterable" | "items" | "values" | "seq" | "sequence" | "list" | "array" | "arr" => {
            vec![numbers(&[1, 2, 3])]
        }
        "options" | "opts" | "config" | "settings" | "mapping" => vec![Value::Map(Vec::new())],
        _ => Vec::new(),
    }
}
