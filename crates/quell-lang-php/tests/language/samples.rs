use quell_core::Language;
use quell_core::plan::{Script, Step};
use quell_lang_php::Php;

use crate::support::files;

/// Each sample as the statements of a test.
fn samples(path: &str, text: &str) -> Vec<String> {
    let files = files(&[("src/Cart.php", "<?php namespace Shop; class Cart {}")]);
    let print = |script: Script| {
        let steps = script.steps.iter().map(|(Step::Bind { value, .. } | Step::Do(value))| value);
        steps.chain([&script.act]).map(|it| Php.print_value(it)).collect::<Vec<_>>().join("; ")
    };
    Php.samples(path, text, &files).iter().map(Script::of).map(print).collect()
}

#[test]
fn a_test_gives_its_calls_with_set_up_state_helpers_and_provider_rows() {
    let text = "<?php use Shop\\Cart;
        class CartTest extends TestCase {
            private const LIMIT = 2 * 5;
            protected function setUp(): void { $this->cart = $this->make(self::LIMIT); }
            private function make(int $limit) { return new Cart($limit); }
            /** @dataProvider counts */
            public function testAdds(int $count) {
                $this->cart->open();
                $this->assertSame(1, $this->cart->add($count));
                $this->cart->add(getenv('COUNT'));
            }
            public static function counts() { yield 'one' => [1]; yield [-2]; }
        }";
    let expected = [
        "new Cart(10)",
        "new Cart(10); $cart->open()",
        "new Cart(10); $cart->open(); $cart->add(1)",
        "new Cart(10); $cart->open(); $cart->add(-2)",
    ];
    assert_eq!(samples("tests/CartTest.php", text), expected);
}

#[test]
fn a_readme_is_one_script_that_may_leave_out_its_imports() {
    let text = "```php\n$cart = new Cart();\n```\n\n```php\n$cart->add(...;\n```\n```php\necho $cart->add(3)\n```";
    assert_eq!(samples("README.md", text), ["new Cart()", "new Cart(); $cart->add(3)"]);
    let found =
        Php.samples("README.md", text, &files(&[("src/Cart.php", "<?php\nnamespace Shop;")]));
    assert!(Php.print_probe(&Script::of(&found[0])).contains("new \\Shop\\Cart()"));
}
