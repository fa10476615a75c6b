//! Files past the limits on size and nesting, and settings as people write them.

use crate::support::Project;

const GUARD: &str = "def pay(n):\n    if n < 0:\n        raise ValueError('low')\n";

#[test]
fn a_file_past_a_limit_is_named_and_one_within_it_is_read() {
    let nested = |depth| format!("{}1{}", "[".repeat(depth), "]".repeat(depth));
    let project = Project::new(&[("quell.toml", "")]);
    for (source, test, before, after) in [
        ("@.py", "test_@.py", "def test_it(x):\n    assert x == ", "\n"),
        ("@.ts", "@.test.ts", "test('it', () => { expect(x).toEqual(", "); });\n"),
        ("@.php", "@Test.php", "<?php it('is', function () { expect($x)->toBe(", "); });\n"),
    ] {
        let large = format!("1{}", " ".repeat(4 << 20));
        for (name, value) in [("deep", nested(20_000)), ("large", large), ("fits", nested(480))] {
            for path in [source.to_owned(), format!("tests/{test}")] {
                project.write(&path.replace('@', name), format!("{before}{value}{after}"));
            }
        }
    }
    for command in [&["find", "--static"][..], &["audit"], &["review"]] {
        let output = project.quell(command).exits(0).stdout;
        let named = |name| output.lines().filter(|line| line.contains(name)).count();
        assert_eq!(["deep.", "deepTest"].map(named).iter().sum::<usize>(), 3, "{output}");
        assert_eq!(["large.", "largeTest"].map(named).iter().sum::<usize>(), 3, "{output}");
        assert_eq!(named("fits"), named("fits.py:2"), "{output}");
        assert!(output.len() < 5_000, "{output}");
    }
}

#[test]
fn settings_are_read_as_they_are_meant_or_refused_with_the_cause() {
    let project = Project::new(&[("pay.py", GUARD), ("old/pay.py", GUARD)]);
    for pattern in ["old", "old/", "./old", "/old/pay.py"] {
        project.write("quell.toml", format!("\u{feff}exclude = [\"{pattern}\"]\r\n"));
        project.quell(&["find", "--static"]).exits(0).prints("1 constraint in");
    }
    project.write("quell.toml", "[tool.quell]\nexclude = []\n");
    project.quell(&["find", "--static"]).exits(2).complains("only pyproject.toml");
}
