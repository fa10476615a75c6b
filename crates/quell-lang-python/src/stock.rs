//! Ready-made values of the standard library's types.

use quell_core::{Arg, Symbol, Value};

pub fn stock_values() -> Vec<(&'static str, Value)> {
    let new = |module, name: &'static str, args: &[Value]| {
        (
            name,
            Value::New {
                class: Symbol::new(module, name),
                args: args.iter().cloned().map(Arg::positional).collect(),
            },
        )
    };
    let call = |module, name, argument| {
        Value::Symbol(Symbol::new(module, name)).call(vec![Arg::positional(argument)])
    };
    let dated = |name, numbers: &[i64]| {
        new("datetime", name, &numbers.iter().copied().map(Value::Int).collect::<Vec<_>>())
    };
    let with = |(name, mut value): (&'static str, Value), keyword, argument| {
        if let Value::New { args, .. } = &mut value {
            args.push(Arg::named(keyword, argument));
        }
        (name, value)
    };
    let utc = Value::Symbol(Symbol::new("datetime", "timezone")).member("utc");
    let numbers = Value::List(vec![Value::Int(1), Value::Int(2), Value::Int(3)]);
    let mut values = vec![
        dated("datetime", &[2020, 1, 15, 12, 30]),
        with(dated("datetime", &[2020, 1, 15, 12, 30]), "tzinfo", utc.clone()),
        dated("datetime", &[2999, 1, 15]),
        dated("date", &[2020, 1, 15]),
        dated("date", &[2999, 1, 15]),
        dated("time", &[12, 30]),
        with(dated("timedelta", &[]), "days", Value::Int(1)),
        with(dated("timedelta", &[]), "days", Value::Int(-1)),
        dated("timedelta", &[0]),
        ("timezone", utc.clone()),
        ("tzinfo", utc),
        new("fractions", "Fraction", &[Value::Int(1), Value::Int(2)]),
        ("Path", temp_path("missing")),
        ("Path", temp_path("")),
        new("uuid", "UUID", &[Value::str("12345678-1234-4678-9234-567812345678")]),
        new("io", "StringIO", &[Value::str("first\nsecond\n")]),
        new("io", "StringIO", &[]),
        new("io", "BytesIO", &[Value::Bytes(b"first\nsecond\n".to_vec())]),
        new("io", "BytesIO", &[]),
        new("collections", "deque", std::slice::from_ref(&numbers)),
        new("ipaddress", "IPv4Address", &[Value::str("192.0.2.1")]),
        new("", "Exception", &[Value::str("failed")]),
        new("", "ValueError", &[Value::str("failed")]),
        ("Pattern", call("re", "compile", Value::str("[a-z]+"))),
        ("range", call("", "range", Value::Int(3))),
        ("slice", call("", "slice", Value::Int(2))),
        (
            "slice",
            Value::Symbol(Symbol::builtin("slice"))
                .call([0, 2, 0].map(Value::Int).map(Arg::positional).to_vec()),
        ),
        ("complex", call("", "complex", Value::Int(1))),
        ("bytearray", call("", "bytearray", Value::Bytes(b"ab".to_vec()))),
        ("Iterator", call("", "iter", numbers.clone())),
        ("Iterator", call("", "iter", Value::List(Vec::new()))),
        ("Generator", call("", "iter", numbers)),
    ];
    values.extend(
        ["1.50", "0", "-1", "NaN"].map(|digits| new("decimal", "Decimal", &[Value::str(digits)])),
    );
    values.extend(
        ["int", "str", "dict", "ValueError"]
            .map(|name| ("type", Value::Symbol(Symbol::builtin(name)))),
    );
    values.push(("type", Value::Symbol(Symbol::new("http", "HTTPStatus"))));
    // Pydantic's types of strings, which nothing in a project shows the form of.
    let formats = [
        ("EmailStr NameEmail", "user@example.com"),
        ("AnyUrl AnyHttpUrl HttpUrl", "https://example.com/"),
        ("UUID4", "12345678-1234-4678-9234-567812345678"),
        ("IPvAnyAddress", "192.0.2.1"),
        ("SecretStr", "text"),
        ("AwareDatetime PastDatetime", "2020-01-15T12:30:00Z"),
        ("PastDate", "2020-01-15"),
        ("FutureDate", "2999-01-15"),
    ];
    for (names, text) in formats {
        values.extend(names.split(' ').map(|name| (name, Value::str(text))));
    }
    for (name, kin) in [
        ("TextIO", "StringIO"),
        ("IO", "StringIO"),
        ("BinaryIO", "BytesIO"),
        ("PathLike", "Path"),
        ("BaseException", "Exception"),
    ] {
        values.extend(
            values.iter().find(|(known, _)| *known == kin).map(|(_, value)| (name, value.clone())),
        );
    }
    values
}

/// A `Path` inside the test's own folder.
pub fn temp_path(name: &str) -> Value {
    Value::New {
        class: Symbol::new("pathlib", "Path"),
        args: vec![Arg::positional(Value::TempPath(name.to_owned()))],
    }
}

/// The name in a value made by [`temp_path`].
pub fn temp_name(path: &Value) -> Option<&str> {
    match path {
        Value::New { class, args } if class.name == "Path" => match args.as_slice() {
            [Arg { value: Value::TempPath(name), .. }] => Some(name),
            _ => None,
        },
        _ => None,
    }
}
