use quell_core::Language;
use quell_lang_js::JavaScript;

use crate::support::{files, shown};

const PROJECT: [(&str, &str); 4] = [
    ("package.json", r#"{"name": "shop", "main": "dist/index.js"}"#),
    ("tsconfig.json", "{ // aliases\n\"compilerOptions\": {\"paths\": {\"@/*\": [\"src/*\"]},}}"),
    ("src/index.ts", "export { Cart as Basket, price } from './cart.js';"),
    ("src/cart.ts", "export class Cart {} export function price() {}"),
];

fn samples(path: &str, text: &str) -> String {
    let found = JavaScript.samples(path, text, &files(&PROJECT));
    found.iter().map(|call| shown(call) + "\n").collect()
}

#[test]
fn tests_give_calls_with_their_state() {
    insta::assert_snapshot!(samples("test/cart.test.ts", "
        import { Basket, price } from '@/index';
        let cart;
        const item = (name) => ({ name, onSale: vi.fn() });
        beforeEach(() => { cart = new Basket(3); cart.open(); });
        test('adds', () => { cart.add(item('pen')); expect(cart.total()).toBe(1); });
        test('closes', () => { expect(() => cart.close(process.env.KEY)).toThrow(); cart.close(); });
        test.each([[1, 'a'], [2, 'b']])('prices', (count, code) => { expect(price(count, `#${code}`)).toBe(1); });
    "));
}

#[test]
fn docs_may_leave_out_their_imports() {
    let readme = "```sh\nprice(0)\n```\n```js\nconst shop = require('shop')\nshop.price(1)\n```\n```js\nnew Basket(2)\n```";
    assert_eq!(samples("README.md", readme), "price(1)\nnew Cart(2)\n");
}

#[test]
fn an_example_keeps_its_stated_result() {
    let text = "/**\n * @example\n * double(2) // => 4\n * double(3);\n * // => [6]\n */\nexport const double = (x) => x * 2;";
    let module = JavaScript.lower("a.js", text, &files(&[])).unwrap();
    let examples = module.functions[0].docs.examples.iter();
    let seen: Vec<_> = examples
        .map(|it| format!("{} {} {}", it.line, shown(&it.call), shown(&it.result)))
        .collect();
    assert_eq!(seen, ["3 double(2) 4", "4 double(3) [6]"]);
}
