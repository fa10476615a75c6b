use quell_core::observation::{Ending, Observation};
use quell_core::plan::Script;
use quell_core::runner::{Probe, ProbeBatch, Runner};
use quell_core::watch::{Hit, WatchKind};
use quell_core::{FileText, Language, Symbol, Value};
use quell_lang_php::Php;

use crate::support::{Project, cart_call};

pub const CART: &str = "<?php namespace Shop;
class Cart {
    private int $size = 2;
    public function getSize(): int { return $this->size; }
    public function add(int $count): self {
        if ($count < 1) { throw new \\RangeException('too few'); }
        return $this;
    }
    public function same($value) { return $value; }
    public function quit() { exit(0); }
    public function hang() { while (true); }
    public function grow() { return str_repeat('x', 1 << 30); }
    public function now() { return time(); }
    public function warn() { return [][0]; }
    public function save(string $path) { return @file_put_contents($path, 'x'); }
    public function run() { return `true`; }
}";

pub fn observe(runner: &mut dyn Runner, calls: &[Value]) -> Vec<Observation> {
    let probe =
        |call| Probe { code: Php.print_probe(&Script::of(call)), fixtures: vec![], seed: 1 };
    let batch = ProbeBatch {
        source: "src/Cart.php",
        test_file: "tests/CartTest.php",
        probes: &calls.iter().map(probe).collect::<Vec<_>>(),
        operands: &[2],
        in_detail: true,
        violation: None,
    };
    runner.probe(&batch).unwrap()
}

pub fn returned(observation: &Observation) -> Option<&Value> {
    match &observation.ending {
        Ending::Returned(seen) => seen.literal.as_ref(),
        _ => None,
    }
}

fn project() -> Project {
    Project::new(&[("src/Cart.php", CART)])
}

#[test]
fn a_probe_shows_its_hits_operands_and_the_origin_of_its_error() {
    let watch = |kind, mark, text: &str| {
        let (before, after) = Php.watch(kind, mark);
        format!("{before}{text}{after}")
    };
    let compared = watch(WatchKind::Left, 2, "$count") + "<" + &watch(WatchKind::Right, 2, "1");
    let error = "new \\RangeException('too few')";
    let watched = CART
        .replace("$count < 1", &watch(WatchKind::Branch, 1, &compared))
        .replace(error, &watch(WatchKind::Error, 3, error));
    let project = project();
    let mut runner = project.start(&[FileText::new("src/Cart.php", watched)]);
    let seen = observe(&mut *runner, &[0, 9].map(|count| cart_call("add", &[Value::Int(count)])));

    let (Ending::Raised(raised), Ending::Returned(cart)) = (&seen[0].ending, &seen[1].ending)
    else {
        panic!("{seen:?}");
    };
    assert_eq!((&raised.class, raised.origin), (&Symbol::builtin("RangeException"), Some(3)));
    assert_eq!(seen[1].hits, [Hit::new(2, false), Hit::new(1, false)]);
    assert_eq!(seen[1].operands[0].left, Some(Value::Int(9)));
    assert_eq!(cart.class, Symbol::new("Shop", "Cart"));
    assert_eq!(cart.properties, [("getSize()".to_owned(), Value::Int(2))]);
}

#[test]
fn a_crash_or_hang_costs_only_its_own_probe_with_or_without_fork() {
    let fine = cart_call("same", &[Value::Int(5)]);
    let calls =
        ["quit", "hang", "grow"].map(|method| [cart_call(method, &[]), fine.clone()]).concat();
    for project in [project(), project().without_fork()] {
        let seen = observe(&mut *project.start(&[]), &calls);
        for pair in seen.chunks(2) {
            assert_eq!(
                (&pair[0].ending, returned(&pair[1])),
                (&Ending::Stopped, Some(&Value::Int(5)))
            );
        }
    }
}

#[test]
fn effects_clocks_and_warnings_are_noticed() {
    let project = project();
    let calls = [
        cart_call("save", &[Value::str("made.txt")]),
        cart_call("save", &[Value::TempPath("made.txt".into())]),
        cart_call("run", &[]),
        cart_call("now", &[]),
        cart_call("warn", &[]),
    ];
    let seen = observe(&mut *project.start(&[]), &calls);
    let effects: Vec<_> = seen.iter().map(|it| it.effects.join(",")).collect();
    assert_eq!(effects, ["write made.txt", "", "subprocess", "", ""]);
    assert_eq!(returned(&seen[1]), Some(&Value::Int(1)));
    assert_eq!(seen.iter().position(|it| it.is_volatile), Some(3));
    assert_eq!(seen.iter().position(|it| it.warned), Some(4));
}

#[test]
fn probes_are_as_strict_about_types_as_their_test_file() {
    let loose = Project::new(&[("src/Cart.php", CART), ("tests/CartTest.php", "<?php")]);
    let raises = |project: Project| {
        let seen = observe(&mut *project.start(&[]), &[cart_call("add", &[Value::str("3")])]);
        matches!(seen[0].ending, Ending::Raised(_))
    };
    assert_eq!([raises(project()), raises(loose)], [true, false]);
}
