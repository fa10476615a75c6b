use quell_core::source::{
    Access, Block, Condition, Flow, Relation, Requirement, Term, Test, Type, Visibility,
};
use quell_core::{Language, Operator, Symbol, Value, apply_edits};
use quell_lang_php::Php;

use crate::support::{files, lower};

/// Each raise as `Class: message pieces`, after the depth of the branches around it.
fn raises(block: &Block, depth: usize) -> Vec<String> {
    let of = |flow: &Flow| match flow {
        Flow::If { then, otherwise, .. } => {
            [raises(then, depth + 1), raises(otherwise, depth + 1)].concat()
        }
        Flow::Loop { body, .. } => raises(body, depth),
        Flow::Try { handlers, .. } => {
            handlers.iter().flat_map(|it| raises(&it.body, depth)).collect()
        }
        Flow::Raise(raise) => {
            let class = raise.error.as_ref().map_or("?", |class| &class.name);
            vec![format!("{depth} {class}: {}", raise.message.join("…"))]
        }
        Flow::Leave => Vec::new(),
    };
    block.flow.iter().flat_map(of).collect()
}

#[test]
fn every_way_to_refuse_is_a_raise() {
    let module = lower(
        r#"<?php use Webmozart\Assert\Assert; use Shop\Failure as Oops;
        function check($a) {
            if ($a < 0): throw new Oops("got $a, not " . 5); elseif ($a) : throw Oops::named('x'); endif;
            $b = $a ?? throw new \TypeError(sprintf('no %s here', $a));
            $c = match ($a) { 1, 2 => 3, default => throw new \ValueError('match') };
            switch ($a) { case 1: case 2: break; default: throw new \Error('switch'); }
            try { go(); } catch (Oops $e) { throw new \Exception('wrapped', 0, $e); }
            Assert::range($a, 1, 5, 'out of range: %s');
            throw_if($a === 3, Oops::class, 'three');
            abort_unless($a, 403, 'forbidden');
        }"#,
    );
    let expected = [
        "1 Failure: got …, not ",
        "2 Failure: ",
        "1 TypeError: no … here",
        "1 ValueError: match",
        "1 Error: switch",
        "0 Exception: wrapped",
        "1 ?: out of range: ",
        "1 Failure: three",
        "1 ?: forbidden",
    ];
    assert_eq!(raises(&module.functions[0].body, 0), expected);
}

#[test]
fn methods_are_reached_as_a_test_would_write_them() {
    let module = lower(
        "<?php namespace Shop; final class Cart implements \\ArrayAccess {
            private function __construct(public int $size) {}
            /** @param list<positive-int> $counts */
            public static function of(array $counts, ?self $other = null): static { return new self(1); }
            public function offsetGet($key): mixed { return fn () => 1; }
        }",
    );
    let cart = Symbol::new("Shop", "Cart");
    let seen: Vec<_> =
        module.functions.iter().map(|it| (it.access.clone(), it.visibility)).collect();
    let expected = [
        (Access::Constructor, Visibility::Hidden),
        (Access::Path(Value::Symbol(cart.clone()).member("of")), Visibility::Public),
        (Access::Operator(Operator::Index), Visibility::Public),
        (Access::Indirect, Visibility::Hidden),
    ];
    assert_eq!(seen, expected);
    let of = &module.functions[1];
    assert_eq!(
        (&of.returns, &of.mentions[..]),
        (&Type::Named(cart.clone()), &["Cart".to_owned()][..])
    );
    assert_eq!(of.params[0].ty, Type::List(Box::new(Type::Int)));
    assert_eq!(of.params[1].ty, Type::Union(vec![Type::Named(cart), Type::Null]));
    assert_eq!(module.classes[0].fields, ["size"]);
}

#[test]
fn linking_resolves_inherited_constants() {
    let sources = [
        "<?php trait Checks { static function check($n) { if ($n > Cart::MAX) { throw new Error(); } } }",
        "<?php class Cart extends Base { use Checks; }",
        "<?php abstract class Base { const MAX = 1_000; }",
    ];
    let mut modules = sources.map(|text| Php.lower("src/A.php", text, &files(&[])).unwrap());
    Php.link(&mut modules, &files(&[]));

    let check = &modules[0].functions[0];
    let Flow::If { condition: Condition::Atom(atom), .. } = &check.body.flow[0] else { panic!() };
    let Test::Compare(comparisons) = &atom.test else { panic!("{atom:?}") };
    assert_eq!(comparisons[0].right.term, Term::Constant(Value::Int(1000)));
}

#[test]
fn each_rule_of_a_form_request_can_be_dropped_alone() {
    let (head, tail) =
        ("<?php class Store extends FormRequest { function rules() { return [", "]; } }");
    let text = format!(
        "{head}'age' => 'required|integer|min:18', 'size' => ['max:2', Rule::in(['S'])]{tail}"
    );
    let module = lower(&text);
    let seen = module.functions[1].rules.iter().map(|rule| {
        let dropped = apply_edits(&text, &rule.removal).replace(head, "").replace(tail, "");
        (rule.requirement.clone(), rule.limit_span.map(|span| span.text(&text)), dropped)
    });
    let expected = [
        (
            Requirement::NotNull,
            None,
            "'age' => 'integer|min:18', 'size' => ['max:2', Rule::in(['S'])]",
        ),
        (
            Requirement::Bound(Relation::AtLeast, Value::Int(18)),
            Some("18"),
            "'age' => 'required|integer', 'size' => ['max:2', Rule::in(['S'])]",
        ),
        (
            Requirement::Length(Relation::AtMost, 2),
            Some("2"),
            "'age' => 'required|integer|min:18', 'size' => ['', Rule::in(['S'])]",
        ),
        (
            Requirement::OneOf(vec![Value::str("S")]),
            None,
            "'age' => 'required|integer|min:18', 'size' => ['max:2', '']",
        ),
    ];
    assert_eq!(
        seen.collect::<Vec<_>>(),
        expected.map(|(rule, limit, text)| (rule, limit, text.to_owned()))
    );
}

#[test]
fn patterns_lose_their_delimiters_and_paths_are_not_patterns() {
    let module = lower(r"<?php const A = '/^a\/' . '[b]+$/i'; $path = '/usr/bin'; $b = '#\d#';");
    assert_eq!(module.patterns, ["(?i)^a/[b]+$", r"\d"]);
}
