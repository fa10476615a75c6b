//! For random guards in each language, the call that a proven test makes satisfies the guard's condition.
//! The condition is worked out here, with no part of Quell and no runner.

use fastrand::Rng;

use crate::support::Project;
use crate::trio;

const FUNCTIONS: usize = 10;

enum Condition {
    /// One of the two parameters, against the other or a number.
    Compare(usize, &'static str, Option<i32>),
    Not(Box<Self>),
    Both(Box<[Self; 2]>),
    Either(Box<[Self; 2]>),
}

impl Condition {
    fn random(rng: &mut Rng, depth: u32) -> Self {
        let mut part = || Self::random(&mut rng.fork(), depth.saturating_sub(1));
        let parts = [0, 1].map(|_| (depth > 0).then(&mut part));
        match (parts, rng.u8(..5)) {
            ([Some(one), _], 0) => Self::Not(Box::new(one)),
            ([Some(one), Some(other)], 1 | 2) => Self::Both(Box::new([one, other])),
            ([Some(one), Some(other)], 3) => Self::Either(Box::new([one, other])),
            _ => {
                let relation = rng.choice(["<", "<=", ">", ">=", "==", "!="]).unwrap();
                Self::Compare(rng.usize(..2), relation, (rng.u8(..4) > 0).then(|| rng.i32(-40..40)))
            }
        }
    }

    fn holds(&self, arguments: [f64; 2]) -> bool {
        match self {
            Self::Compare(slot, relation, limit) => {
                let (left, right) =
                    (arguments[*slot], limit.map_or(arguments[1 - slot], f64::from));
                match *relation {
                    "<" => left < right,
                    "<=" => left <= right,
                    ">" => left > right,
                    ">=" => left >= right,
                    "==" => left == right,
                    _ => left != right,
                }
            }
            Self::Not(inner) => !inner.holds(arguments),
            Self::Both(parts) => parts.iter().all(|part| part.holds(arguments)),
            Self::Either(parts) => parts.iter().any(|part| part.holds(arguments)),
        }
    }

    fn code(&self, words @ [a, b, not, and, or]: [&str; 5]) -> String {
        let joined = |parts: &[Self; 2], word| {
            format!("({} {word} {})", parts[0].code(words), parts[1].code(words))
        };
        match self {
            Self::Compare(slot, relation, limit) => {
                let right = limit.map_or([b, a][*slot].to_owned(), |limit| limit.to_string());
                format!("{} {relation} {right}", [a, b][*slot])
            }
            Self::Not(inner) => format!("{not}({})", inner.code(words)),
            Self::Both(parts) => joined(parts, and),
            Self::Either(parts) => joined(parts, or),
        }
    }
}

/// An early way out, and then a guard that some arguments reach and others pass.
fn random_functions(seed: u64) -> Vec<[Condition; 2]> {
    let mut rng = Rng::with_seed(seed);
    let all = || (-42..42).flat_map(|a| (-42..42).map(move |b| [a, b].map(f64::from)));
    let goes_both_ways = |[early, guard]: &[Condition; 2]| {
        [true, false]
            .iter()
            .all(|&truth| all().any(|it| !early.holds(it) && guard.holds(it) == truth))
    };
    let functions =
        std::iter::repeat_with(|| [1, 2].map(|depth| Condition::random(&mut rng, depth)));
    functions.filter(goes_both_ways).take(FUNCTIONS).collect()
}

/// The two numbers that a test passes to `function`.
fn arguments_in(test: &str, function: &str) -> Option<[f64; 2]> {
    let list = test.split_once(&format!("{function}("))?.1.split_once(')')?.0;
    let number = |argument: &str| argument.rsplit(['=', ':']).next()?.trim().parse().ok();
    list.split(',').map(number).collect::<Option<Vec<f64>>>()?.try_into().ok()
}

/// `template` has the function's NAME, and its EARLY and GUARD conditions.
fn check(seed: u64, template: &str, words: [&str; 5], project: impl Fn(&str) -> Project) {
    let functions = random_functions(seed);
    let source = functions.iter().enumerate().map(|(number, [early, guard])| {
        let named = template.replace("NAME", &format!("check{number}"));
        named.replace("EARLY", &early.code(words)).replace("GUARD", &guard.code(words))
    });
    let source: String = source.collect();
    let report = project(&source).quell(&["find", "--format", "json"]).json();
    assert_eq!(report["constraints"].as_array().unwrap().len(), FUNCTIONS, "{source}\n{report:#}");
    for (number, [early, guard]) in functions.iter().enumerate() {
        let removal = &report["constraints"][number]["evidence"][0];
        let test = removal["test_code"].as_str().unwrap_or_default();
        let arguments = arguments_in(test, &format!("check{number}"));
        let is_witness = arguments.is_some_and(|it| !early.holds(it) && guard.holds(it));
        assert!(is_witness, "{source}\n{:#}", report["constraints"][number]);
    }
}

#[test]
fn python() {
    let template = "def NAME(a: int, b: int):\n    if EARLY:\n        return 0\n    if GUARD:\n        \
        raise ValueError('refused')\n    return 1\n\n";
    check(1, template, ["a", "b", "not ", "and", "or"], trio::python);
}

#[test]
fn javascript() {
    let template = "/**\n * @param {number} a\n * @param {number} b\n */\n\
        exports.NAME = (a, b) => { if (EARLY) return 0; if (GUARD) throw new Error('refused'); return 1; };\n";
    check(2, template, ["a", "b", "!", "&&", "||"], |source| {
        let manifest = ("package.json", r#"{"scripts": {"test": "mocha"}}"#);
        Project::new(&[manifest, ("wallet.js", source)]).with_node_modules()
    });
}

#[test]
fn php() {
    let template = "public static function NAME(int $a, int $b) { \
        if (EARLY) return 0; if (GUARD) throw new \\RangeException('refused'); return 1; }\n";
    check(3, template, ["$a", "$b", "!", "&&", "||"], |source| {
        trio::php(&format!("<?php\nnamespace Shop;\nclass Wallet {{\n{source}}}\n"))
    });
}
