use std::collections::BTreeSet;

use quell_core::source::Module;
use quell_core::{Language, MemoryFiles};
use quell_lang_python::Python;

fn files(paths: &[&str]) -> MemoryFiles {
    paths.iter().map(|path| (*path, "")).collect()
}

fn module(path: &str) -> Module {
    Module { path: path.to_owned(), ..Module::default() }
}

#[test]
fn tests_go_where_the_project_keeps_them() {
    let cases: [(&[&str], &str); 10] = [
        (&["src/shop/pay.py"], "tests/test_pay.py"),
        (
            &["shop/_pay.py", "test/unit/test_pay.py", "test/e2e/test_pay.py"],
            "test/unit/test_pay.py",
        ),
        (&["shop/__init__.py", "test_shop.py"], "test_shop.py"),
        (
            &["shop/api/pay.py", "shop/api/tests/test_cart.py", "tests/test_all.py"],
            "shop/api/tests/test_pay.py",
        ),
        (
            &["shop/api/pay.py", "tests/api/test_cart.py", "tests/test_all.py"],
            "tests/api/test_pay.py",
        ),
        (&["shop/pay.py", "shop/cart.py", "shop/cart_test.py"], "shop/pay_test.py"),
        (&["shop/pay.py", "tests/base_test.py"], "tests/test_pay.py"),
        (&["a/utils.py", "b/utils.py", "tests/b/test_utils.py"], "tests/test_a_utils.py"),
        (
            &["libs/x/pay.py", "libs/x/pyproject.toml", "tests/test_all.py"],
            "libs/x/tests/test_pay.py",
        ),
        (&["shop/pay.py", "tests/scaffold/test_scaffold_pay.py"], "tests/test_pay.py"),
    ];
    for (paths, expected) in cases {
        assert_eq!(Python.test_file_for(&module(paths[0]), &files(paths)), expected);
        let afterwards = files(&[paths, &[expected]].concat());
        assert_eq!(Python.test_file_for(&module(paths[0]), &afterwards), expected);
    }
}

#[test]
fn no_two_new_files_share_a_name() {
    let sources = ["a/b.py", "a_b.py", "a/_b.py", "c/b.py", "b/__init__.py", "c/a/b.py"];
    let files = files(&sources);
    let paths = sources.map(module).map(|source| {
        [
            Python.test_file_for(&source, &files),
            Python.scaffold_file_for(&source, "tests/scaffold", &files),
        ]
    });
    let names: BTreeSet<&str> =
        paths.iter().flatten().map(|path| path.rsplit('/').next().unwrap()).collect();
    assert_eq!(names.len(), 2 * sources.len(), "{paths:?}");
}
