use super::{CART, CONFIG, assert_all, find, project, project_loading};
use crate::support::Project;

fn test(body: &str) -> String {
    format!(
        "<?php namespace Tests;
        class CartTest extends \\PHPUnit\\Framework\\TestCase {{ public function testIt() {{ {body} }} }}"
    )
}

const REJECTS: &str =
    "$this->expectException(\\InvalidArgumentException::class); (new \\Shop\\Cart())->add('');";

#[test]
fn a_function_from_composers_files_is_violated_before_it_loads() {
    let source = "<?php namespace Shop;
        function label(string $name) { return $name === '' ? throw new \\LengthException('empty') : $name; }";
    let project = project_loading(&["src/functions.php"], &[("src/functions.php", source)]);
    assert_all(&find(&project, &["--fix"]), 1, "written");
    assert!(project.read("tests/FunctionsTest.php").contains("use function Shop\\label;"));
}

#[test]
fn a_source_that_is_loaded_through_a_link_in_vendor_is_still_violated() {
    let eager = "vendor/acme/shop/Cart.php";
    let project = project_loading(
        &[eager],
        &[("src/Cart.php", CART), ("tests/CartTest.php", &test(REJECTS))],
    );
    project.write("vendor/acme/.keep", "");
    std::os::unix::fs::symlink("../../src", project.path("vendor/acme/shop")).unwrap();
    assert_all(&find(&project, &[]), 1, "covered");
}

#[test]
fn nothing_is_proven_when_a_copy_is_loaded_or_the_wrapper_is_replaced() {
    let loaders = [CART, "<?php @stream_wrapper_restore('file');"];
    for loader in loaders {
        let tests = test(REJECTS);
        let files =
            [("src/Cart.php", CART), ("vendor/a/Cart.php", loader), ("tests/CartTest.php", &tests)];
        let project = project_loading(&["vendor/a/Cart.php"], &files);
        let report = project.quell(&["find", "--format", "json"]).exits(2).json();
        assert_eq!(report["constraints"][0]["reason"]["code"], "inconclusive", "{report:#}");
    }
}

#[test]
fn a_test_that_reads_stdin_or_moves_about_still_covers_under_opcache() {
    let body = format!("stream_get_contents(STDIN); chdir('/'); mt_rand(); {REJECTS}");
    let project = project(&[("src/Cart.php", CART), ("tests/CartTest.php", &test(&body))]);
    let options =
        r#"["php", "-dopcache.enable_cli=1", "-dopcache.file_update_protection=0", "phpunit"]"#;
    project.write("quell.toml", format!("phpunit = {options}\n"));
    assert_all(&find(&project, &[]), 1, "covered");
}

#[test]
fn a_test_that_only_turns_risky_covers_nothing() {
    let body = "try { (new \\Shop\\Cart())->add(''); } catch (\\Exception $e) { $this->assertTrue(true); }";
    let project = project(&[("src/Cart.php", CART), ("tests/CartTest.php", &test(body))]);
    assert_all(&find(&project, &[]), 1, "proven");
}

#[test]
fn a_guard_that_protects_a_deletion_or_a_process_is_flagged_even_if_errors_are_swallowed() {
    for effect in ["@unlink(__DIR__ . '/../keep.txt')", "\\exec('rm keep.txt')"] {
        let swallowed = format!("try {{ {effect}; }} catch (\\Throwable $e) {{}} return $name;");
        let project = project(&[("src/Cart.php", &CART.replace("return $name;", &swallowed))]);
        project.write("keep.txt", "kept");
        let constraints = find(&project, &["--fix"]);
        assert_eq!(constraints[0]["reason"]["code"], "side-effect", "{constraints:#?}");
        assert_eq!(project.read("keep.txt"), "kept");
    }
}

#[test]
fn a_project_that_demands_coverage_metadata_gets_it() {
    let project = project(&[("src/Cart.php", CART)]);
    project.write(
        "phpunit.xml",
        CONFIG.replace("<phpunit ", "<phpunit forceCoversAnnotation=\"true\" "),
    );
    assert_all(&find(&project, &["--fix"]), 1, "written");
    assert!(project.read("tests/CartTest.php").contains("@covers \\Shop\\Cart"));
}

#[test]
fn a_project_that_is_not_installed_is_told_the_command() {
    let manifests = [
        r#"{"autoload": {"psr-4": {"Shop\\": "src/"}}}"#,
        r#"{"require-dev": {"pestphp/pest": "^2"}}"#,
    ];
    for manifest in manifests {
        let project = Project::new(&[("src/Cart.php", CART), ("composer.json", manifest)]);
        project.quell(&["find", "--fix"]).exits(2).complains("composer install");
        assert!(!project.path("tests").exists());
    }
}

#[test]
fn a_bootstrap_that_fails_is_quoted() {
    let project = project_loading(
        &["tests/a.php"],
        &[("src/Cart.php", CART), ("tests/a.php", "<?php exit('Set DRIVER first');")],
    );
    project.quell(&["find"]).exits(2).complains("Set DRIVER first");
}
