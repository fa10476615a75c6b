//! Ready-made values of PHP's own types.

use quell_core::{Arg, Symbol, Value};

use crate::syntax::STUB;

/// PHPUnit's stub of a collaborator. PHP's own types have stock values instead.
pub(crate) fn stub_of(class: &Symbol) -> Option<Value> {
    let name = Arg::positional(Value::Symbol(class.clone()).member("class"));
    (!class.module.is_empty()).then(|| Value::Symbol(Symbol::builtin(STUB)).call(vec![name]))
}

pub(crate) fn stock_values() -> Vec<(&'static str, Value)> {
    let args = |values: &[Value]| values.iter().cloned().map(Arg::positional).collect();
    let new = |class: &str, values: &[Value]| Value::New {
        class: Symbol::builtin(class),
        args: args(values),
    };
    let open = |path: &str, mode: &str| {
        Value::Symbol(Symbol::builtin("fopen")).call(args(&[Value::str(path), Value::str(mode)]))
    };
    let items = [Value::List(vec![Value::Int(1), Value::Int(2)])];
    let error = new("RuntimeException", &[Value::str("failed")]);
    let mut stock = vec![
        ("stdClass", Value::Object),
        ("resource", open("php://memory", "r+")),
        ("resource", open("php://memory", "r")),
        ("resource", open("php://output", "w")),
        ("DateTimeZone", new("DateTimeZone", &[Value::str("UTC")])),
        ("DateInterval", new("DateInterval", &[Value::str("P1D")])),
        ("ArrayObject", new("ArrayObject", &items)),
        ("SplObjectStorage", new("SplObjectStorage", &[])),
        ("SplFileInfo", new("SplFileInfo", &[Value::TempPath("file.txt".to_owned())])),
        ("DOMDocument", new("DOMDocument", &[])),
        ("SimpleXMLElement", new("SimpleXMLElement", &[Value::str("<root/>")])),
        ("ReflectionClass", new("ReflectionClass", &[Value::Object])),
        ("PDO", new("PDO", &[Value::str("sqlite::memory:")])),
        ("Throwable", error.clone()),
        ("Exception", error),
    ];
    for name in ["Iterator", "Traversable", "ArrayAccess", "Countable", "ArrayIterator"] {
        stock.push((name, new("ArrayIterator", &items)));
    }
    for day in ["2024-01-15", "2024-06-30"].map(|day| [Value::str(day)]) {
        stock.push(("DateTime", new("DateTime", &day)));
        stock.push(("DateTimeImmutable", new("DateTimeImmutable", &day)));
        stock.push(("DateTimeInterface", new("DateTimeImmutable", &day)));
        for name in ["Carbon", "CarbonImmutable"] {
            stock.push((name, Value::New { class: Symbol::new("Carbon", name), args: args(&day) }));
        }
    }
    stock
}
