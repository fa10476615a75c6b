//! What a probe sees, and what it is kept from doing.

use quell_core::observation::{Ending, Laziness, Operands};
use quell_core::runner::ProbeBatch;
use quell_core::watch::{Hit, WatchKind};
use quell_core::{Symbol, Value};

use crate::support::*;

#[test]
fn an_error_is_traced_to_its_mark_with_the_operands_on_the_way() {
    let project = Project::new(&[("pay.py", &PAY.replace("amount <= 0", "+amount <= 0"))]);
    let error = "ValueError('amount must be positive')";
    let points = [(WatchKind::Left, "+amount"), (WatchKind::Right, "0"), (WatchKind::Error, error)];
    let mut worker = project.watching(&[project.watched("pay.py", &points)]);
    let probes = probes(&["v_a = m.charge(1)\nm.charge(-5)", "m.charge(0)\n1", "m.charge(1)"]);
    let seen = worker.probe(&ProbeBatch { operands: &[0], ..batch(&probes) }).unwrap();

    let Ending::Raised(raised) = &seen[0].ending else { panic!("{seen:?}") };
    assert_eq!((&raised.class, raised.origin), (&Symbol::builtin("ValueError"), Some(2)));
    assert_eq!(raised.message, "amount must be positive");
    assert_eq!(seen[0].hits, [Hit::new(0, false), Hit::new(2, true)]);
    let (left, right) = (Some(Value::Int(-5)), Some(Value::Int(0)));
    assert_eq!(seen[0].operands, [Operands { mark: 0, left, right }]);
    assert_eq!((seen[0].reached_act, seen[1].reached_act), (true, false));
    assert_eq!(seen[2].hits, [Hit::new(0, true)]);
}

#[test]
fn a_failed_assert_is_tagged_and_a_passed_one_is_not_hit() {
    let project = Project::new(&[("pay.py", "def check(n):\n    assert n\n")]);
    let points = [(WatchKind::Statement, "assert n"), (WatchKind::Attempt, "assert n")];
    let mut worker = project.watching(&[project.watched("pay.py", &points)]);
    let seen = observe(&mut *worker, &["m.check(0)", "m.check(1)"]);
    assert!(
        matches!(&seen[0].ending, Ending::Raised(raised) if raised.origin == Some(1)),
        "{seen:?}"
    );
    assert_eq!(seen[1].hits, [Hit::new(0, true)]);
}

#[test]
fn a_probe_that_never_ends_or_ends_the_process_costs_only_itself() {
    let source = "\
import asyncio, os, queue, sys, time
def counted():
    while True:
        try: int()
        except Exception: pass
def spin():
    while True: pass
";
    let project = Project::new(&[("pay.py", source)]);
    let mut worker =
        project.watching(&[project.watched("pay.py", &[(WatchKind::Expression, "int()")])]);
    for code in [
        "m.counted()",
        "m.spin()",
        "sum(range(10 ** 15))",
        "m.queue.Queue().get()",
        "m.time.sleep(600)",
        "await m.asyncio.sleep(600)",
        "m.sys.exit(0)",
        "m.os._exit(0)",
        "[0] * 10 ** 9",
    ] {
        assert_eq!(
            endings(&observe(&mut *worker, &["1", code, "2"])),
            ["1", "stopped", "2"],
            "{code}"
        );
    }
    let harmless = ["m.time.sleep(0.5)", "await m.asyncio.sleep(0.5, 3)", "input()"];
    assert_eq!(endings(&observe(&mut *worker, &harmless)), ["None", "3", "OSError"]);
}

#[test]
fn a_slow_import_on_first_use_stops_no_probe_and_later_batches_have_it_loaded() {
    let library = "import os, time\nloader = os.getpid()\nwhile time.process_time() < 0.6: pass\n";
    let source = "\
import os, sys
sys.path.append('lib/site-packages')
def is_loaded_here():
    import heavy
    return heavy.loader == os.getpid()
";
    let project = Project::new(&[("pay.py", source), ("lib/site-packages/heavy.py", library)]);
    let mut worker = project.worker();
    for expected in ["True", "False"] {
        assert_eq!(endings(&observe(&mut *worker, &["m.is_loaded_here()"])), [expected]);
    }
}

#[test]
fn effects_are_refused_and_named_but_the_temp_folder_is_free() {
    let project =
        Project::new(&[("pay.py", "import os, shutil, socket, subprocess\n"), ("keep", "")]);
    let cases = [
        ("m.os.remove('keep')", "delete <root>/keep"),
        ("open('keep', 'a')", "write <root>/keep"),
        ("m.os.chmod('keep', 0)", "chmod <root>/keep"),
        ("m.os.kill(m.os.getpid(), 9)", "kill"),
        ("m.subprocess.run(['true'])", "subprocess"),
        ("m.socket.socket().bind(('127.0.0.1', 0))", "network 127.0.0.1:0"),
        (
            "m.os.makedirs(_tmp('a/b'))\nopen(_tmp('a/b/c'), 'w').close()\nm.shutil.rmtree(_tmp('a/b'))",
            "",
        ),
        ("m.os.mkdir(_tmp('a'))", ""),
    ];
    let seen = observe(&mut *project.worker(), &cases.map(|(code, _)| code));
    for ((observation, ending), (code, effect)) in seen.iter().zip(endings(&seen)).zip(cases) {
        assert_eq!(observation.effects.join(", "), effect, "{code}");
        assert_eq!(ending, if effect.is_empty() { "None" } else { "PermissionError" }, "{code}");
    }
}

#[test]
fn values_from_the_environment_never_come_out() {
    let source = "\
import os
os.environ['TOKEN'] = 'opensesame-1234'
def fail(): raise KeyError('bad token ' + os.environ['TOKEN'])
";
    let project = Project::new(&[("pay.py", source)]);
    let codes =
        ["[m.os.environ['TOKEN']]", "m.os.environ['CARGO_MANIFEST_DIR']", "_tmp('x')", "m.fail()"];
    let seen = observe(&mut *project.worker(), &codes);
    assert_eq!(endings(&seen), ["a list", "a str", "a str", "KeyError"]);
    assert!(
        matches!(&seen[3].ending, Ending::Raised(it) if it.message == "'bad token <env>'"),
        "{seen:?}"
    );
}

#[test]
fn probes_get_the_fixtures_of_their_test_file_and_a_batch_leaves_no_state() {
    let conftest =
        "import pytest, pay\n@pytest.fixture(autouse=True)\ndef rate(): pay.log.append('set up')\n";
    let tests = "import pytest\n@pytest.fixture(params=[[1], [2]])\ndef cart(request): return list(request.param)\n";
    let project = Project::new(&[
        ("pay.py", "log = []\n"),
        ("tests/conftest.py", conftest),
        ("tests/test_pay.py", tests),
    ]);
    let mut worker = project.worker();
    let codes = ["m.log[:]", "_fx(\"cart\").pop()", "_fx(\"cart\").pop()", "_fx(\"nothing\")", "3"];
    for _ in 0..2 {
        assert_eq!(
            endings(&observe(&mut *worker, &codes)),
            ["[\"set up\"]", "1", "1", "stopped", "3"]
        );
    }
}

#[test]
fn detail_shows_properties_and_what_is_volatile() {
    let source = "\
import datetime, warnings
from random import random
class Bill:
    def __init__(self): self.total, self._secret = 1.5, 1
    @property
    def lines(self): return ('tea', None)
    def __str__(self): return 'bill'
";
    let project = Project::new(&[("pay.py", source)]);
    let codes =
        ["m.Bill()", "m.random()", "m.datetime.date.today()", "m.warnings.warn('old')", "iter([])"];
    let probes = probes(&codes);
    let seen = project.worker().probe(&ProbeBatch { in_detail: true, ..batch(&probes) }).unwrap();
    let Ending::Returned(bill) = &seen[0].ending else { panic!("{seen:?}") };
    let lines = Value::Tuple(vec![Value::str("tea"), Value::Null]);
    assert_eq!(bill.properties, [("total".into(), Value::float(1.5)), ("lines".into(), lines)]);
    assert_eq!((&bill.class, bill.text.as_deref()), (&Symbol::new("pay", "Bill"), Some("bill")));
    let flags: Vec<_> = seen.iter().map(|it| (it.is_volatile, it.warned)).collect();
    assert_eq!(
        flags,
        [(false, false), (true, false), (true, false), (false, true), (false, false)]
    );
    assert!(matches!(&seen[4].ending, Ending::Returned(it) if it.laziness == Laziness::Iterator));
}

#[test]
fn in_detail_each_seed_has_its_own_time_zone() {
    let project = Project::new(&[("pay.py", "import time\n")]);
    let mut probes = probes(&["m.time.localtime().tm_gmtoff"; 2]);
    (probes[0].seed, probes[1].seed) = (1, 2);
    let seen = project.worker().probe(&ProbeBatch { in_detail: true, ..batch(&probes) });
    assert_eq!(endings(&seen.unwrap()), ["18000", "-7200"]);
}

#[test]
fn the_order_of_a_set_is_no_literal() {
    let source = "TAGS = {'a', 'b'}\ndef apply(function): return function(TAGS)\n";
    let probes = probes(&[
        "m.apply(list)",
        "m.apply(str)",
        "m.apply(sorted)",
        "m.apply(len)",
        "['b', 'a']",
        "m.apply(lambda tags: ', '.join(tags))",
    ]);
    let seen = Project::new(&[("pay.py", source)])
        .worker()
        .probe(&ProbeBatch { in_detail: true, ..batch(&probes) });
    assert_eq!(
        endings(&seen.unwrap()),
        ["a list", "a str", "[\"a\", \"b\"]", "2", "[\"b\", \"a\"]", "a str"]
    );
}

#[test]
fn a_schema_error_names_its_fields_and_a_violation_changes_the_ending() {
    let source = format!(
        "{PAY}\nimport pydantic\nclass Order(pydantic.BaseModel):\n    count: int = pydantic.Field(gt=0)\n"
    );
    let project = Project::new(&[("pay.py", &source)]);
    let (mut worker, probes) = (project.worker(), probes(&["m.Order(count=0)", "m.charge(0)"]));
    let seen = worker.probe(&batch(&probes)).unwrap();
    let Ending::Raised(raised) = &seen[0].ending else { panic!("{seen:?}") };
    assert_eq!(raised.class, Symbol::new("pydantic", "ValidationError"));
    assert_eq!(raised.fields, ["count"]);
    for (violation, expected) in [
        (project.violation_at_load("pay.py", "gt=0", "ge=0"), ["a Order", "ValueError"]),
        (project.unguarded("pay.py"), ["ValidationError", "0"]),
    ] {
        let seen = worker.probe(&ProbeBatch { violation: Some(&violation), ..batch(&probes) });
        assert_eq!(endings(&seen.unwrap()), expected);
    }
}
