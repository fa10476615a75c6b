use quell_core::source::Docs;

use crate::outline::ty;
use crate::support::{lower, show};

fn docs(docstring: &str) -> Docs {
    let indented = docstring.replace('\n', "\n    ");
    let text = format!("def pay(amount, to=None):\n    \"\"\"{indented}\"\"\"\nclass Cart: pass\n");
    lower(&[("m.py", &text)]).functions.remove(0).docs
}

#[test]
fn the_three_styles_say_the_same() {
    let google = "Pays.\n\nArgs:\n    amount (int): Must be\n        positive.\n    to (list of str, optional): Who.\n\n\
        Returns:\n    dict: The receipt.\n\nRaises:\n    errors.PayError: If it fails.\n";
    let numpy = "Pays.\n\nParameters\n----------\namount : int\n    Must be\n    positive.\nto : list[str], default: None\n    Who.\n\n\
        Returns\n-------\nreceipt : dict\n    The receipt.\n\nRaises\n------\nPayError\n    If it fails.\n\nNotes\n-----\nMust not be read.\n";
    let sphinx = "Pays.\n\n:param int amount: Must be\n    positive.\n:param to: Who.\n:type to: list of str\n\
        :returns: The receipt.\n:rtype: dict\n:raises ~errors.PayError: If it fails.\n";
    for (style, first_param_line) in [(google, 5), (numpy, 6), (sphinx, 4)] {
        let docs = docs(style);
        let params: Vec<String> = docs
            .params
            .iter()
            .map(|param| format!("{} {} {}", param.name, ty(&param.ty), param.text))
            .collect();
        let returns = docs.returns.unwrap();
        assert_eq!(docs.prose, "Pays.");
        assert_eq!(params, ["amount Int Must be positive.", "to List[Str] Who."]);
        assert_eq!(docs.params[0].line, first_param_line);
        assert_eq!(
            (ty(&returns.ty).as_str(), returns.text.as_str()),
            ("Map[?, ?]", "The receipt.")
        );
        assert_eq!(
            (docs.raises[0].error.as_str(), docs.raises[0].text.as_str()),
            ("PayError", "If it fails.")
        );
    }
}

#[test]
fn an_example_is_kept_only_when_it_stands_alone() {
    let cases: [(&str, &[&str]); 8] = [
        (
            ">>> n = 2\n>>> pay(n,\n...     'a')\n{'total': -2.5}",
            &[r#"pay(2, "a") => {"total": -2.5}"#],
        ),
        (
            ">>> cart = Cart()\n>>> cart.add(1)\n>>> cart.size()\n1",
            &["cart = Cart(); cart.add(1); cart.size() => 1"],
        ),
        (">>> pay('a\\\\n')\n'b\\\\n'", &[r#"pay("a\n") => "b\n""#]),
        (">>> pay(1)  # doctest: +SKIP\n3\n>>> pay(1)\n<Receipt>\n>>> pay(1)\n2020-01-02", &[]),
        (">>> items = [1]\n>>> pay(items)\n1\n>>> pay(items)\n0", &["pay([1]) => 1"]),
        (">>> import random\n>>> random.seed(1)\n>>> pay(1)\n4", &[]),
        (">>> pay(lambda x: x + 1)\n4", &[]),
        (">>> print(pay(1))\n4", &[]),
    ];
    for (session, expected) in cases {
        let examples = docs(&format!("Pays.\n\n{session}\n")).examples;
        let shown: Vec<String> = examples
            .iter()
            .map(|example| format!("{} => {}", show(&example.call), show(&example.result)))
            .collect();
        assert_eq!(shown, expected, "{session}");
    }
}
