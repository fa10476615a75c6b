use quell_core::plan::{Claim, Expectation, Predicate, RESULT};
use quell_core::source::Module;
use quell_core::{Language, Value};
use quell_lang_php::Php;

use crate::support::{cart_call, files, lower, plan, raises};

#[test]
fn a_new_file_has_the_psr_4_namespace_and_psr_12_layout() {
    let size = Value::Local(RESULT.into()).member("getSize()");
    let holds = Expectation::Holds(vec![Claim {
        subject: size,
        predicate: Predicate::Equals(Value::Int(1)),
    }]);
    let plans = [
        plan(
            "rejects zero",
            &cart_call("add", &[Value::Int(0)]),
            raises("RangeException", "it's few"),
        ),
        plan("accepts one", &cart_call("add", &[Value::Int(1)]), holds),
        plan("accepts one", &cart_call("add", &[Value::Int(1)]), Expectation::DoesNotRaise),
    ];
    insta::assert_snapshot!(
        Php.print_tests("tests/Order/CartTest.php", None, &plans, &files(&[])).text
    );
}

#[test]
fn an_existing_class_keeps_its_habits_and_gets_its_imports_in_order() {
    let existing = "<?php

namespace Shop\\Tests;

use PHPUnit\\Framework\\TestCase;
use Shop\\Till;

class CartTest extends TestCase
{
\t/** @test */
\tpublic function it_starts_empty(): void
\t{
\t\tself::assertNotNull(new Till(new \\RangeException()));
\t}
}
";
    let plans = [plan(
        "rejects zero",
        &cart_call("add", &[Value::Int(0)]),
        raises("RangeException", "few"),
    )];
    insta::assert_snapshot!(
        Php.print_tests("tests/CartTest.php", Some(existing), &plans, &files(&[])).text
    );
}

#[test]
fn tests_go_to_the_class_that_has_them_but_never_into_a_pest_file() {
    let source = Module {
        path: "src/Order/Cart.php".into(),
        ..lower("<?php namespace Shop; class Cart {}")
    };
    let place = |given: &[(&str, &str)]| Php.test_file_for(&source, &files(given));
    let suites = "<phpunit><testsuite><directory>tests/Feature</directory>
        <directory>tests/Unit</directory></testsuite></phpunit>";
    let class = "<?php use Shop\\Cart; class CartTest extends TestCase {}";

    assert_eq!(place(&[]), "tests/Order/CartTest.php");
    assert_eq!(place(&[("phpunit.xml", suites)]), "tests/Unit/Order/CartTest.php");
    assert_eq!(place(&[("tests/CartTest.php", class)]), "tests/CartTest.php");
    assert_eq!(
        place(&[("tests/Order/CartTest.php", "<?php it('adds');")]),
        "tests/Order/CartGuardsTest.php"
    );
}

#[test]
fn forbidden_operations_are_found_through_aliases_and_missing_classes_are_named() {
    let text = "<?php use function exec as run; use Symfony\\Component\\Process\\Process as P;
        use Shop\\Cart; use Shop\\Missing;
        run('a'); \\UNLINK('b'); `c`; $_ENV['d']; eval('e'); new P([]); array_map('rmdir', []);
        $cart->system();";
    let inspection = Php.inspect("tests/CartTest.php", text, &files(&[("src/Cart.php", "")]));
    let names = inspection.references.iter().map(|(_, name)| name.as_str());
    let forbidden: Vec<_> =
        names.filter(|name| Php.forbidden().iter().any(|it| it.0 == *name)).collect();
    let process = "Symfony\\Component\\Process\\Process";
    assert_eq!(forbidden, ["exec", "unlink", "backticks", "$_ENV", "eval", process, "rmdir"]);
    assert_eq!(
        inspection.unresolved_imports.iter().map(|it| &it.1).collect::<Vec<_>>(),
        ["Shop\\Missing"]
    );
}
