use quell_core::{Language, Symbol, Value};
use quell_lang_python::Python;

use crate::support::{project, show};

const CONFTEST: &str = "
import pytest, shop
@pytest.fixture
def cart():
    cart = shop.Cart('eur')
    cart.add(1)
    return cart
@pytest.fixture
def db():
    with connect() as opened:
        yield opened
@pytest.fixture
def row(db):
    row = shop.Cart()
    db.add(row)
    return row
";

fn samples(path: &str, text: &str) -> Vec<Value> {
    let files = project(&[
        ("shop/__init__.py", "from .core import *"),
        ("shop/core.py", "class Cart: pass\ndef pay(): pass\nLIMIT = 5"),
        ("tests/conftest.py", CONFTEST),
        (path, text),
    ]);
    Python.samples(path, text, &files)
}

#[test]
fn calls_in_tests_are_made_to_stand_alone() {
    let cases: [(&str, &[&str]); 11] = [
        ("def test():\n n = LIMIT + 1\n assert pay(n, to=f'a{n}') == 1", &[r#"pay(6, to="a6")"#]),
        (
            "@pytest.mark.parametrize('a, b', [(1, 'x'), pytest.param(2, None, id='n')])\ndef test(a, b): pay(a, b)",
            &[r#"pay(1, "x")"#, "pay(2, None)"],
        ),
        ("def test(db, tmp_path): pay(db, tmp_path / 'out')", &[r#"pay(db, tmp_path / "out")"#]),
        (
            "def test():\n c = Cart()\n c.open = False\n pay(c)",
            &[
                "Cart()",
                r#"setattr(Cart(), "open", False)"#,
                r#"cart = Cart(); setattr(cart, "open", False); pay(cart)"#,
            ],
        ),
        (
            "class T:\n def setUp(self): self.n = 3\n def test(self): self.assertRaises(KeyError, pay, self.n)",
            &["pay(3)"],
        ),
        (
            "def test(): pay(lambda x: x, lambda: 1)",
            &["pay(lambda value, *args, **kwargs: value, lambda *args, **kwargs: 1)"],
        ),
        ("def test(unknown): pay(unknown, Cart(2))", &["Cart(2)"]),
        ("class Fake: pass\ndef test(): pay(Fake())", &[]),
        (
            "def make(n=1): return Cart(n)\ndef test():\n for n in (7, 8): pay(make(n))",
            &["Cart(1)", "Cart(7)", "pay(Cart(7))", "Cart(8)", "pay(Cart(8))"],
        ),
        (
            "import os, datetime\ndef test():\n pay(os.environ['KEY'])\n pay(datetime.datetime.now())",
            &[],
        ),
        (
            "def test():\n c = Cart()\n with pytest.raises(KeyError): c.add(0)\n c.size()",
            &["Cart()", "Cart().add(0)", "Cart().size()"],
        ),
    ];
    for (code, expected) in cases {
        let found =
            samples("tests/test_shop.py", &format!("import pytest\nfrom shop import *\n{code}\n"));
        assert_eq!(found.iter().map(show).collect::<Vec<_>>(), expected, "{code}");
    }
}

#[test]
fn a_plain_fixture_is_inlined_with_its_state() {
    let found = samples("tests/test_shop.py", "def test(cart): cart.close()");
    assert_eq!(show(found.last().unwrap()), r#"cart = Cart("eur"); cart.add(1); cart.close()"#);
}

#[test]
fn a_fixture_that_fills_another_stays_a_fixture_and_comes_along() {
    let found = samples(
        "tests/test_shop.py",
        "from shop import *\ndef test(db, row):\n pay(db)\n db.close()",
    );
    assert_eq!(
        found[2..].iter().map(show).collect::<Vec<_>>(),
        ["row; pay(db)", "row; pay(db); db.close()"]
    );
}

#[test]
fn docs_show_calls_under_the_name_that_defines_them() {
    let markdown =
        "```python\nimport shop as s\n```\n```sh\npay(0)\n```\n```python\ns.pay(1)\n```\n";
    let rest = "Use it::\n\n    pay(1)\n\n.. code-block:: c\n\n    pay(0)\n";
    let docstring = "def f():\n    '''\n    >>> n = 1\n    >>> shop.pay(n)\n    '''";
    let expected = Value::Symbol(Symbol::new("shop.core", "pay"))
        .call(vec![quell_core::Arg::positional(Value::Int(1))]);
    for (path, text) in
        [("README.md", markdown), ("docs/use.rst", rest), ("shop/more.py", docstring)]
    {
        assert_eq!(samples(path, text), std::slice::from_ref(&expected), "{path}");
    }
}
