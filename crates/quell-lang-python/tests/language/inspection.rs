use quell_core::Language;
use quell_core::inspection::{Hazard, Inspection};
use quell_lang_python::Python;

use crate::support::project;

fn inspect(text: &str) -> Inspection {
    let files = project(&[
        ("shop/__init__.py", "from .core import *"),
        ("shop/core.py", "import os\ndef pay(): pass"),
    ]);
    Python.inspect("tests/test_shop.py", text, &files)
}

fn hazard(text: &str) -> Option<Hazard> {
    inspect(text).references.iter().find_map(|(_, name)| {
        let covers = |(forbidden, _): &&(&str, Hazard)| {
            format!("{name}.").starts_with(&format!("{forbidden}."))
        };
        Python.forbidden().iter().find(covers).map(|(_, hazard)| *hazard)
    })
}

#[test]
fn forbidden_names_are_seen_through_every_disguise() {
    let cases = [
        ("import os as o\ndef test(): o.system('x')", Some(Hazard::Shell)),
        ("from os import *\ndef test(): system('x')", Some(Hazard::Shell)),
        (
            "import json\ndef test():\n import os as json\n json.remove('x')",
            Some(Hazard::FileDeletion),
        ),
        ("import os\ndef test():\n box = os\n box.environ['KEY']", Some(Hazard::Environment)),
        ("import os\ndef test(): getattr(os, 'sys' + 'tem')('x')", Some(Hazard::Shell)),
        ("import os\ndef test(name): getattr(os, name)('x')", Some(Hazard::Eval)),
        ("import os\ndef test(): os.__dict__['system']('x')", Some(Hazard::Eval)),
        ("def test(): __import__('os')", Some(Hazard::Eval)),
        ("import builtins\ndef test(): builtins.eval('1')", Some(Hazard::Eval)),
        ("from shop import core\ndef test(): core.os.getenv('KEY')", Some(Hazard::Environment)),
        ("def test(tmp_path): (tmp_path / 'a').unlink()", Some(Hazard::FileDeletion)),
        ("from urllib import request\ndef test(): request.urlopen('x')", Some(Hazard::Network)),
        ("import os.path\ndef test(): os.path.join('a').upper()", None),
        (
            "import re, shop\ndef test(socket):\n code = shop.pay(eval=socket.send)\n re.compile(code.text)",
            None,
        ),
    ];
    for (text, expected) in cases {
        assert_eq!(hazard(text), expected, "{text}");
    }
}

#[test]
fn imports_of_the_project_have_to_exist() {
    let found = inspect(
        "import numpy, shop.gone\nfrom shop import pay, core, refund\nfrom shop.lost import x",
    );
    let names: Vec<&str> = found.unresolved_imports.iter().map(|(_, name)| name.as_str()).collect();
    assert_eq!(names, ["shop.gone", "shop.refund", "shop.lost.x"]);
}

#[test]
fn tokens_ignore_layout_and_the_names_of_variables() {
    let found = inspect(
        "import shop\nfrom shop import pay\ndef test_a():\n x = pay(-1, 'a')\n assert x\n\
         class TestB:\n def test_b(self):\n  'Docs.'\n  y = shop.pay(  # why\n   -1, \"a\",\n  )\n  assert (y)\n\
         def test_c():\n x = pay(1, 'a')\n assert x\n",
    );
    assert_eq!(found.tests[1].name, "TestB::test_b");
    assert_eq!(found.tests[0].tokens, found.tests[1].tokens);
    assert_ne!(found.tests[0].tokens, found.tests[2].tokens);
}
