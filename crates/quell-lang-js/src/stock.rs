//! Ready-made values of the built-in types.

use quell_core::{Arg, Symbol, Value};

pub fn values() -> Vec<(&'static str, Value)> {
    let args = |values: &[Value]| values.iter().cloned().map(Arg::positional).collect();
    let new = |class: &'static str, values: &[Value]| {
        (class, Value::New { class: Symbol::builtin(class), args: args(values) })
    };
    let call = |name: &'static str, values: &[Value]| {
        (name, Value::Symbol(Symbol::builtin(name)).call(args(values)))
    };
    let of_node = |name: &'static str, module: &str, class: &str| {
        (name, Value::New { class: Symbol::new(module, class), args: Vec::new() })
    };
    vec![
        new("Date", &[Value::str("2020-01-02T03:04:05Z")]),
        new("Date", &[Value::float(f64::NAN)]),
        new("RegExp", &[Value::str("a")]),
        new("Error", &[Value::str("boom")]),
        new("URL", &[Value::str("https://example.com/a")]),
        new("URLSearchParams", &[Value::str("a=1")]),
        new("Map", &[]),
        new("Uint8Array", &[Value::Int(4)]),
        new("ArrayBuffer", &[Value::Int(4)]),
        new("AbortController", &[]),
        ("AbortSignal", new("AbortController", &[]).1.member("signal")),
        call("BigInt", &[Value::Int(1)]),
        call("BigInt", &[Value::Int(-1)]),
        call("Symbol", &[Value::str("a")]),
        of_node("EventEmitter", "node:events", "EventEmitter"),
        of_node("Readable", "node:stream", "PassThrough"),
        of_node("Writable", "node:stream", "PassThrough"),
    ]
}
