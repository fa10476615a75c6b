//! A very long run of comments, which the grammars take quadratic time over.

use quell_core::Language;
use quell_core::syntax::walk;
use quell_lang_js::JavaScript;
use quell_lang_php::Php;
use quell_lang_python::Python;

#[test]
fn the_parser_is_spared_most_of_it_and_nothing_is_misread() {
    let cases: [(&'static dyn Language, &str, &str, &str); 3] = [
        (&Python, "a.py", "def f(a):\n    b = 1\n", "    if a is None: raise ValueError()\n"),
        (&JavaScript, "a.js", "export function f(a) {\n", "if (a === null) throw new Error(); }"),
        (&Php, "a.php", "<?php function f($a) {\n", "if ($a === null) throw new Error(); }"),
    ];
    for (language, path, head, tail) in cases {
        let marker = language.line_comment();
        let run = format!("    {marker} naïve\r\n").repeat(10_000);
        let text = format!("{head}{run}{marker} quell-ignore: far\n{run}{tail}");
        let tree = (language.mutation_syntax().parse)(path, &text).unwrap();
        let mut comments = 0;
        walk(tree.root_node(), |node| {
            comments += usize::from(node.kind() == "comment");
            true
        });
        assert_eq!(comments, 201, "{path}");

        let target = quell_extract::targets(&super::codebase(language, path, &text), 0).remove(0);
        assert_eq!(target.constraint.line as usize, text.lines().count(), "{path}");
    }
}
