//! Reformatting and reordering tests never trips the gate, and never hides a weakening.

use quell_core::finding::Severity;

use super::{Project, judge};

/// A test file in pieces. `¦` marks where a line may break, and `'` a quote of either kind.
struct Sample {
    path: &'static str,
    head: &'static str,
    tests: &'static [&'static str],
    tail: &'static str,
    comment: &'static str,
    /// An assertion, and a weaker one.
    weakening: (&'static str, &'static str),
}

const SAMPLES: [Sample; 3] = [
    Sample {
        path: "tests/test_pay.py",
        head: "import pytest\nfrom pay import Cart, charge, fee\n",
        tests: &[
            "def test_left():\n    assert charge(¦30,¦100¦) == 70",
            "def test_zero():\n    with pytest.raises(¦ValueError,¦match='positive'¦):\n        charge(¦0,¦100¦)",
            "@pytest.mark.parametrize(¦'amount, due',¦[¦(100,¦3),¦(0,¦0)¦]¦)\ndef test_fee(¦amount,¦due¦):\n    assert fee(¦amount¦) == due",
            "class TestCart:\n    def test_left(self):\n        cart = Cart(¦)\n        cart.add(¦'tea'¦)\n        assert cart.items == {¦'tea':¦1¦}",
            "def test_runs():\n    charge(¦1,¦1¦)",
            "@pytest.mark.skip(¦reason='slow'¦)\ndef test_slow():\n    assert fee(¦9¦) > 0",
        ],
        tail: "",
        comment: "#",
        weakening: ("== 70", "> 0"),
    },
    Sample {
        path: "tests/pay.test.ts",
        head: "import { Cart, charge, fee } from '../pay';\n",
        tests: &[
            "it(¦'left',¦() => {¦expect(¦charge(¦30,¦100¦)¦)¦.toBe(70);¦}¦);",
            "it(¦'zero',¦() => {¦expect(¦() => charge(¦0,¦100¦)¦)¦.toThrow(¦'positive'¦);¦}¦);",
            "it.each(¦[¦[100,¦3],¦[0,¦0]¦]¦)(¦'fee %i',¦(amount,¦due) => {¦expect(¦fee(amount)¦)¦.toBe(¦due¦);¦}¦);",
            "describe(¦'Cart',¦() => {\n  it(¦'left',¦async () => {¦const cart = new Cart(¦);¦await cart¦.add(¦'tea'¦);¦expect(¦cart¦.items¦)¦.toEqual(¦{¦tea:¦1¦}¦);¦}¦);\n}¦);",
            "it(¦'runs',¦() => {¦charge(¦1,¦1¦);¦}¦);",
            "it(¦'runs',¦() => {¦expect(¦fee(¦9¦)¦)¦.toBeGreaterThan(¦0¦);¦}¦);",
        ],
        tail: "",
        comment: "//",
        weakening: ("toBe(70)", "toBeDefined()"),
    },
    Sample {
        path: "tests/PayTest.php",
        head: "<?php\nuse PHPUnit\\Framework\\TestCase;\nclass PayTest extends TestCase {\n",
        tests: &[
            "public function testLeft()¦{¦$this¦->assertSame(70,¦charge(¦30,¦100¦)¦);¦}",
            "public function testZero()¦{¦$this¦->expectException(¦DomainException::class¦);¦charge(¦0,¦100¦);¦}",
            "#[DataProvider(¦'fees'¦)]¦public function testFee(¦$amount,¦$due¦)¦{¦self::assertSame(¦$due,¦fee(¦$amount¦)¦);¦}",
            "public static function fees()¦{¦return [¦[100,¦3],¦[0,¦0]¦];¦}",
            "/** @test */\npublic function adds()¦{¦$cart = new Cart(¦);¦$cart¦->add(¦'tea'¦);¦self::assertEquals(¦[¦'tea'¦=>¦1¦],¦$cart¦->items¦);¦}",
        ],
        tail: "}\n",
        comment: "//",
        weakening: ("assertSame(70,", "assertNotNull("),
    },
];

#[test]
fn layout_and_order_make_no_difference() {
    for (sample, seed) in SAMPLES.iter().flat_map(|sample| (0..60).map(move |seed| (sample, seed)))
    {
        let mut random = fastrand::Rng::with_seed(seed);
        let (old, new) = (shuffled(sample, &mut random), shuffled(sample, &mut random));
        let project = |text: &str| Project::from([(sample.path.to_owned(), text.to_owned())]);
        let findings = judge(&project(&old), &project(&new));
        assert!(findings.is_empty(), "seed {seed}: {findings:?}\n{old}\n-----\n{new}");

        let weaker = new.replace(sample.weakening.0, sample.weakening.1);
        let findings = judge(&project(&old), &project(&weaker));
        let found: Vec<_> = findings.iter().map(|it| (it.rule.id, it.severity)).collect();
        assert_eq!(found, [("assertion-weakened", Severity::Error)], "seed {seed}:\n{weaker}");
    }
}

fn shuffled(sample: &Sample, random: &mut fastrand::Rng) -> String {
    let mut tests = sample.tests.to_vec();
    random.shuffle(&mut tests);
    let mut text = sample.head.to_owned();
    for test in tests {
        text += &"\n".repeat(random.usize(0..3));
        if random.bool() {
            text += &format!("{} it('s) a note\n", sample.comment);
        }
        let quote = if random.bool() { "'" } else { "\"" };
        for (at, piece) in test.replace('\'', quote).split('¦').enumerate() {
            text +=
                if at == 0 { "" } else { ["", "", " ", "\n        ", "\n\t"][random.usize(0..5)] };
            text += piece;
        }
        text += "\n";
    }
    text + sample.tail
}
