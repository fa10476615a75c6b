use quell_core::source::{Function, Module, Param};
use quell_core::{FileText, Language};
use quell_lang_python::Python;

use super::statement::{Behaviour, Input, Statement};
use crate::{Codebase, SourceFile};

fn codebase() -> Codebase {
    let params =
        ["amount", "user_name"].map(|name| Param { name: name.to_owned(), ..Param::default() });
    let function =
        Function { name: "charge".to_owned(), params: params.into(), ..Function::default() };
    let module = Module { functions: vec![function], ..Module::default() };
    Codebase::new(&Python, vec![SourceFile { text: FileText::new("pay.py", ""), module }])
}

/// The call, the inputs, what happens and what should.
fn read(report: &str) -> String {
    let codebase = codebase();
    let statement = Statement::read(&codebase, &codebase.files[0].module.functions[0], report);
    let behaviour = |behaviour: Option<Behaviour>| match behaviour {
        None => "?".to_owned(),
        Some(Behaviour::Returns(value)) => {
            value.map_or("works".to_owned(), |value| Python.print_value(&value))
        }
        Some(Behaviour::Raises { error, message }) => {
            error.unwrap_or("error".to_owned())
                + &message.map_or(String::new(), |text| format!("({text})"))
        }
    };
    let inputs = statement.inputs.iter().map(|(slot, input)| {
        let slot = slot.map_or("_".to_owned(), |slot| slot.to_string());
        match input {
            Input::Is(value) => format!("{slot}={}", Python.print_value(value)),
            Input::Breaks(requirement) => format!("{slot}!{requirement:?}"),
        }
    });
    let given: Vec<String> =
        statement.call.iter().map(|call| Python.print_value(call)).chain(inputs).collect();
    format!(
        "{} | {} | {}",
        given.join(" "),
        behaviour(statement.observed),
        behaviour(statement.expected)
    )
}

#[test]
fn reports_are_read_as_people_write_them() {
    let cases = [
        ("charge(10, 4) returns 2 but should be 2.5.", "charge(10, 4) | 2 | 2.5"),
        (
            "`charge(-1, user_name='a b')` gives None instead of [1, (2,)]",
            r#"charge(-1, user_name="a b") | None | [1, (2,)]"#,
        ),
        (
            "charge({id: 1, 'x': true}): expected \"a\", got \"b\"",
            r#"charge({"id": 1, "x": True}) | "b" | "a""#,
        ),
        (r"\App\charge(['k' => null]) is false, not true", r#"charge({"k": None}) | False | True"#),
        ("charge(0) should raise a ValueError", "charge(0) | ? | ValueError"),
        ("charge(0) throws TypeError instead of RangeError", "charge(0) | TypeError | RangeError"),
        ("charge(0) crashes but should return zero", "charge(0) | error | 0"),
        ("charge(0) doesn't throw", "charge(0) | ? | error"),
        ("charge(0) fails to raise KeyError", "charge(0) | ? | KeyError"),
        ("charge(5) shouldn't raise", "charge(5) | ? | works"),
        ("charge() accepts a negative amount", "0!Bound(AtLeast, Int(0)) | works | error"),
        (
            "charge allows amounts over 500, which should be rejected",
            "0!Bound(AtMost, Int(500)) | works | error",
        ),
        ("charge crashes when the user name is empty", "1!Length(AtLeast, 1) | error | works"),
        ("charge with amount=3 and user_name: 'x' should return 1", r#"0=3 1="x" | ? | 1"#),
        ("charge raises IndexError on an empty list", "_=[] | IndexError | works"),
        ("charge accepts negative numbers", "_!Bound(AtLeast, Int(0)) | works | error"),
        ("charge(1) returns 2 but should be 1,000", "charge(1) | 2 | ?"),
        ("charge(1) crashes, and should return 3 items", "charge(1) | error | ?"),
        ("charge feels wrong", " | ? | ?"),
        (
            "Traceback (most recent call last):\n  File \"pay.py\", line 2, in charge\n    return amount == 1\nKeyError: 'a'\n\nDuring handling:\n\nerrors.PayError: should be 5",
            " | PayError(should be 5) | works",
        ),
        (
            "TypeError: x is not a function\r\n    at charge (/app/pay.js:2:9)\r\nIt should return 1",
            " | TypeError(x is not a function) | 1",
        ),
        (
            "PHP Fatal error:  Uncaught DivisionByZeroError: Division by zero in /a/pay.php:4\nStack trace:\n#0 /a/run.php(3): App\\charge(10, 0)",
            "charge(10, 0) | DivisionByZeroError(Division by zero) | works",
        ),
    ];
    for (report, expected) in cases {
        assert_eq!(read(report), expected, "{report}");
    }
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_report_makes_the_reader_panic(report in r#"(charge|amount|[(\[{)\]},.:='"“\\$é 😀-]|->|new |should be |returns |1e|9|\n| at ){0,40}"#) {
        read(&report);
        super::suspects(&codebase(), &report, |_| true);
    }
}
