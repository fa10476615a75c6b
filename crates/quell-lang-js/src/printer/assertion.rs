//! Expectations, in the words of each assertion library.

use quell_core::plan::{Claim, Predicate};
use quell_core::source::Type;
use quell_core::{Symbol, Value};

use super::expression::{self, Names, as_pattern, operand, print, quoted, statement};
use super::imports::Imports;
use super::style::Assertions;

/// The statements, without their semicolons, that expect `act` to throw or reject.
pub fn raises(
    imports: &mut Imports,
    act: &Value,
    error: &Symbol,
    message: Option<&str>,
) -> Vec<String> {
    // Every error is an `Error`, and some that code throws are not even that.
    let is_telling =
        !error.module.is_empty() || error.name.ends_with("Error") && error.name != "Error";
    let class = is_telling.then(|| imports.symbol(error));
    let message = message.filter(|message| !message.is_empty());
    let text = message.map(|message| quoted(message, imports.quote()));
    let (subject, is_async) = deferred(imports, act);
    match imports.style.assertions {
        Assertions::Expect => {
            let expect = imports.of_runner("expect");
            let check = |subject: &str, expected: &str| match is_async {
                true => format!("await {expect}({subject}).rejects.toThrow({expected})"),
                false => format!("{expect}({subject}).toThrow({expected})"),
            };
            let (Some(class), Some(text)) = (&class, &text) else {
                return vec![check(&subject, &class.or(text).unwrap_or_default())];
            };
            // A second call would meet an object that the first may have changed.
            let is_on_a_variable = |part: &Value| matches!(part, Value::Member { object, .. } | Value::Assign { object, .. } if matches!(**object, Value::Local(_)));
            if !is_async && act.any(&is_on_a_variable) {
                return vec![
                    format!("const act = {subject}"),
                    format!("const message = {expect}.stringContaining({text})"),
                    check(
                        "act",
                        &format!("{expect}.objectContaining({{ constructor: {class}, message }})"),
                    ),
                ];
            }
            let name = if is_async { "promise" } else { "act" };
            vec![format!("const {name} = {subject}"), check(name, class), check(name, text)]
        }
        Assertions::Chai if !is_async => {
            let expected: Vec<String> = class.into_iter().chain(text).collect();
            vec![format!("{}({subject}).to.throw({})", chai(imports), expected.join(", "))]
        }
        _ => {
            let expected = match (class, message.map(as_pattern)) {
                (Some(class), Some(pattern)) if error.module.is_empty() => {
                    format!(", {{ name: {}, message: {pattern} }}", quoted(&class, imports.quote()))
                }
                (Some(class), Some(pattern)) => {
                    format!(", {{ constructor: {class}, message: {pattern} }}")
                }
                (class, pattern) => {
                    class.or(pattern).map(|it| format!(", {it}")).unwrap_or_default()
                }
            };
            let (wait, method) = if is_async { ("await ", "rejects") } else { ("", "throws") };
            vec![format!("{wait}{}.{method}({subject}{expected})", node_assert(imports))]
        }
    }
}

/// A schema is asked for its verdict, which names the field at fault.
pub fn is_refused(
    imports: &mut Imports,
    schema: &Symbol,
    input: &Value,
    field: Option<&str>,
) -> Vec<String> {
    let parse = format!(
        "const result = {}.safeParse({})",
        expression::schema(schema, imports),
        print(input, imports)
    );
    let verdict = match field {
        Some(field) => equals(imports, "result.error?.issues[0]?.path[0]", &Value::str(field)),
        None => equals(imports, "result.success", &Value::Bool(false)),
    };
    vec![parse, verdict]
}

pub fn does_not_raise(imports: &mut Imports, act: &Value) -> String {
    let (subject, is_async) = deferred(imports, act);
    match (imports.style.assertions, is_async) {
        (Assertions::Expect, false) => {
            format!("{}({subject}).not.toThrow()", imports.of_runner("expect"))
        }
        (Assertions::Expect, true) => {
            format!(
                "await {}(Promise.resolve({subject}).then(() => true)).resolves.toBe(true)",
                imports.of_runner("expect")
            )
        }
        (Assertions::Chai, false) => format!("{}({subject}).not.to.throw()", chai(imports)),
        (_, false) => format!("{}.doesNotThrow({subject})", node_assert(imports)),
        (_, true) => format!("await {}.doesNotReject({subject})", node_assert(imports)),
    }
}

pub fn holds(imports: &mut Imports, claim: &Claim) -> Vec<String> {
    let subject = operand(&claim.subject, imports);
    vec![match &claim.predicate {
        Predicate::Equals(value) => equals(imports, &subject, value),
        Predicate::PrintsAs(text) => {
            equals(imports, &format!("String({subject})"), &Value::str(text))
        }
        Predicate::HasLength(length) if imports.style.assertions == Assertions::Expect => {
            format!("{}({subject}).toHaveLength({length})", imports.of_runner("expect"))
        }
        Predicate::HasLength(length) => {
            equals(imports, &format!("{subject}.length"), &Value::Int(*length as i64))
        }
        Predicate::HasKeys(keys) => {
            return keys.iter().map(|key| has_key(imports, &subject, key)).collect();
        }
        Predicate::HasType(ty) => has_type(imports, &subject, ty),
    }]
}

/// The act as a function, or as its promise.
fn deferred(imports: &mut Imports, act: &Value) -> (String, bool) {
    match act {
        Value::Await(promise) => (print(promise, imports), true),
        _ if act.any(&|part| matches!(part, Value::Await(_) | Value::DrainAsync(_))) => {
            let text = print(act, imports);
            let promise =
                text.strip_prefix("await ").filter(|_| matches!(act, Value::DrainAsync(_)));
            (promise.map_or_else(|| format!("(async () => {text})()"), str::to_owned), true)
        }
        Value::Assign { .. } => (
            format!("() => {{ {}{} }}", statement(act, imports), imports.style.layout.semicolon),
            false,
        ),
        _ => (format!("() => {}", statement(act, imports)), false),
    }
}

fn equals(imports: &mut Imports, subject: &str, value: &Value) -> String {
    let is_simple = value.children().is_empty()
        && (value.length().is_none() || matches!(value, Value::Str(_)))
        && *value != Value::Object;
    let words = if is_simple {
        ["toBe", "to.equal", "strictEqual"]
    } else {
        ["toEqual", "to.deep.equal", "deepStrictEqual"]
    };
    let expected = print(value, imports);
    match imports.style.assertions {
        Assertions::Expect => {
            format!("{}({subject}).{}({expected})", imports.of_runner("expect"), words[0])
        }
        Assertions::Chai => format!("{}({subject}).{}({expected})", chai(imports), words[1]),
        Assertions::Node => format!("{}.{}({subject}, {expected})", node_assert(imports), words[2]),
    }
}

fn has_key(imports: &mut Imports, subject: &str, key: &str) -> String {
    let key = quoted(key, imports.quote());
    match imports.style.assertions {
        Assertions::Expect => {
            format!("{}(Object.keys({subject})).toContain({key})", imports.of_runner("expect"))
        }
        Assertions::Chai => format!("{}({subject}).to.have.property({key})", chai(imports)),
        Assertions::Node => format!("{}.ok({key} in {subject})", node_assert(imports)),
    }
}

fn has_type(imports: &mut Imports, subject: &str, ty: &Type) -> String {
    let is_true = |imports: &mut Imports, test: String| equals(imports, &test, &Value::Bool(true));
    let type_name = match ty {
        Type::Str => "string",
        Type::Int | Type::Float => "number",
        Type::Bool => "boolean",
        Type::Callable => "function",
        Type::List(_) | Type::Tuple(_) => {
            return is_true(imports, format!("Array.isArray({subject})"));
        }
        _ => {
            let class = match ty {
                Type::Named(class) => imports.symbol(class),
                Type::Set(_) => "Set".to_owned(),
                Type::Bytes => "Uint8Array".to_owned(),
                _ => "Object".to_owned(),
            };
            return match imports.style.assertions {
                Assertions::Expect => {
                    format!("{}({subject}).toBeInstanceOf({class})", imports.of_runner("expect"))
                }
                Assertions::Chai => {
                    format!("{}({subject}).to.be.instanceOf({class})", chai(imports))
                }
                Assertions::Node => {
                    format!("{}.ok({subject} instanceof {class})", node_assert(imports))
                }
            };
        }
    };
    equals(imports, &format!("typeof {subject}"), &Value::str(type_name))
}

fn chai(imports: &mut Imports) -> String {
    imports.of_package("chai", "expect", "expect")
}

fn node_assert(imports: &mut Imports) -> String {
    imports.of_package("node:assert", crate::names::DEFAULT, "assert")
}
