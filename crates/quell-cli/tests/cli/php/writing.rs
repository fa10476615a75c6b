use super::{CART, assert_all, assert_caught, find, installed, phpunit, project, project_loading};
use crate::support::Project;

#[test]
fn the_example_gets_tests_that_notice_each_removed_guard_and_a_second_run_adds_none() {
    let project = installed(Project::copy_of("examples/php"));
    assert_all(&find(&project, &["--fix"]), 5, "written");
    phpunit(&project).exits(0);
    assert_caught(&project, "src/Account.php", "throw AccountException::closed();", "");
    assert_caught(&project, "src/Money.php", "$cents < 0", "$cents <= 0");
    assert_caught(&project, "src/Money.php", "default => throw new", "default => (string) new");
    let written = project.read("tests/MoneyTest.php");
    assert!(
        written.contains("namespace Ledger\\Tests;") && written.contains("Money::of("),
        "{written}"
    );

    assert_all(&find(&project, &["--fix"]), 5, "covered");
    assert_eq!(project.read("tests/MoneyTest.php"), written);
}

#[test]
fn a_webmozart_assertion_is_a_guard() {
    let source = "<?php namespace Shop;
        use Webmozart\\Assert\\Assert;
        class Rating { public function __construct(public int $stars) { Assert::range($stars, 1, 5); } }";
    let loader = ("tests/load.php", "<?php require_once 'Webmozart/Assert/autoload.php';");
    let project = project_loading(&[loader.0], &[("src/Rating.php", source), loader]);
    assert_all(&find(&project, &["--fix"]), 1, "written");
    assert_caught(&project, "src/Rating.php", "Assert::range($stars, 1, 5);", "");
}

#[test]
fn a_collaborator_with_no_implementation_is_stubbed() {
    let constructor = "public function __construct(private Store $store) {}\n public function add";
    let source = CART.replace("public function add", constructor);
    let store = "<?php namespace Shop; interface Store { public function size(): int; }";
    let project = project(&[("src/Cart.php", &source), ("src/Store.php", store)]);
    assert_all(&find(&project, &["--fix"]), 1, "written");
    assert!(project.read("tests/CartTest.php").contains("$this->createStub(Store::class)"));
}

#[test]
fn a_project_with_no_autoloader_gets_a_test_that_requires_its_source() {
    let project = Project::new(&[("src/Cart.php", &CART.replace("namespace Shop;", ""))]);
    assert_all(&find(&project, &["--fix"]), 1, "written");
    project.run("phpunit", &["--do-not-cache-result", "tests"]).exits(0).prints("OK (");
}

#[test]
fn crlf_tabs_and_a_missing_final_newline_are_kept() {
    let old = "<?php\r\nnamespace Tests;\r\n\r\nclass CartTest extends \\PHPUnit\\Framework\\TestCase\r\n{\r\n\
        \tpublic function test_it_runs()\r\n\t{\r\n\t\t$this->assertTrue(true);\r\n\t}\r\n}";
    let project =
        project(&[("src/Cart.php", &CART.replace('\n', "\r\n")), ("tests/CartTest.php", old)]);
    assert_all(&find(&project, &["--fix"]), 1, "written");
    let new = project.read("tests/CartTest.php");
    assert!(new.contains("\r\n\tpublic function test_add_") && new.ends_with("\t}\r\n}"), "{new}");
    assert!(!new.replace("\r\n", "").contains('\n'));
    phpunit(&project).exits(0).prints("OK (2 tests");
}

#[test]
fn a_guard_that_nothing_reaches_gets_a_skipped_scaffold() {
    let source = CART.replace("$name === ''", "md5($name) === '?> */'");
    let project = project(&[("src/Cart.php", &source)]);
    assert_all(&find(&project, &["--fix"]), 1, "scaffolded");
    phpunit(&project).exits(0).prints("Skipped: 1");
}

/// Pest is not packaged, so a script that hands over to PHPUnit stands in for its program.
#[test]
fn a_pest_project_runs_through_its_own_program_and_gets_a_class() {
    let program = Project::new(&[]).run("which", &["phpunit"]).exits(0).stdout;
    let pest = format!("<?php const THROUGH_PEST = true; require '{}';", program.trim());
    let source = CART.replace("$name === ''", "\\THROUGH_PEST && $name === ''");
    let project = project(&[("src/Cart.php", &source), ("vendor/bin/pest", &pest)]);
    assert_all(&find(&project, &["--fix"]), 1, "written");
    assert!(project.read("tests/CartTest.php").contains("class CartTest extends TestCase"));
}
