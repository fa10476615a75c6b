use std::time::Duration;

use quell_core::runner::Status::{self, Crashed, Errored, Failed, NotRun, Passed, TimedOut};
use quell_core::runner::{Trial, TrialResult};
use quell_core::watch::{Hit, WatchKind};
use quell_core::{FileText, Language};
use quell_lang_php::Php;

use crate::support::{Project, trial, violation};

const THROW: &str = "throw new \\RangeException('too few');";
const CART: &str = "<?php namespace Shop;
class Cart {
    public function add(int $count): void {
        if ($count < 1) { throw new \\RangeException('too few'); }
    }
}";
const FILE: &str = "tests/CartTest.php";
const REJECTS: &str = "public function testRejects(): void {
    $this->expectException(\\RangeException::class);
    (new \\Shop\\Cart())->add(0);
}";

fn test_class(members: &str) -> String {
    format!("<?php class CartTest extends PHPUnit\\Framework\\TestCase {{\n{members}\n}}")
}

fn project(members: &str) -> Project {
    Project::new(&[("src/Cart.php", CART), (FILE, &test_class(members))])
}

fn statuses(result: &TrialResult) -> Vec<Status> {
    result.tests.iter().map(|test| test.status).collect()
}

fn violated(new: &str) -> Trial {
    Trial { violation: violation(CART, THROW, new), ..trial(FILE, &["testRejects"]) }
}

#[test]
fn a_violation_holds_for_its_own_trial_alone_with_or_without_fork() {
    for project in [project(REJECTS), project(REJECTS).without_fork()] {
        let clean = trial(FILE, &["testRejects"]);
        let results = project.start(&[]).run(&[clean.clone(), violated(";"), clean]).unwrap();
        let seen: Vec<_> =
            results.iter().map(|it| (it.tests[0].status, it.violation_loaded)).collect();
        assert_eq!(seen, [(Passed, false), (Failed, true), (Passed, false)], "{results:?}");
        assert_eq!(
            std::fs::read_to_string(project.folder.path().join("src/Cart.php")).unwrap(),
            CART
        );
    }
}

#[test]
fn only_a_failed_expectation_counts_as_a_failure() {
    let hang = Trial { timeout: Duration::from_millis(300), ..violated("while (true);") };
    let trials = [
        violated("throw new \\LogicException('other');"),
        violated("not php"),
        violated("exit(0);"),
        violated("return 1;"),
        hang,
        trial(FILE, &["testMissing"]),
    ];
    let results = project(REJECTS).start(&[]).run(&trials).unwrap();
    let seen: Vec<_> = results.iter().flat_map(statuses).collect();
    assert_eq!(seen, [Failed, Errored, Crashed, Crashed, TimedOut, NotRun], "{results:?}");
}

#[test]
fn a_fault_in_set_up_or_tear_down_is_an_error() {
    for hook in ["function setUp", "function tearDown", "static function setUpBeforeClass"] {
        let members = format!(
            "public {hook}(): void {{ (new \\Shop\\Cart())->add(0); }}
            public function testA(): void {{ $this->assertTrue(true); }}"
        );
        let results = project(&members).start(&[]).run(&[trial(FILE, &["testA"])]).unwrap();
        assert_eq!(statuses(&results[0]), [Errored], "{hook}: {results:?}");
    }
}

#[test]
fn a_survey_gives_the_hits_of_each_row_and_names_broken_files() {
    let rows = "/** @dataProvider counts */
        #[PHPUnit\\Framework\\Attributes\\DataProvider('counts')]
        public function testAdds(int $count): void { (new \\Shop\\Cart())->add($count); }
        public static function counts(): array { return ['none' => [0], [1]]; }";
    let broken = ("tests/BrokenTest.php", "<?php class {");
    let project = Project::new(&[("src/Cart.php", CART), (FILE, &test_class(rows)), broken]);
    let (before, after) = Php.watch(WatchKind::Branch, 7);
    let watched = CART.replace("$count < 1", &format!("{before}$count < 1{after}"));
    let mut runner = project.start(&[FileText::new("src/Cart.php", watched)]);

    let survey = runner.survey(&[]).unwrap();
    let seen = survey.tests.iter().map(|it| (&*it.result.test.name, it.result.status, &*it.hits));
    let expected = [
        ("testAdds with data set \"none\"", Failed, &[Hit::new(7, true)][..]),
        ("testAdds with data set #0", Passed, &[Hit::new(7, false)][..]),
    ];
    assert_eq!(seen.collect::<Vec<_>>(), expected);
    assert_eq!(survey.broken_files.iter().map(|it| &it.0).collect::<Vec<_>>(), [broken.0]);
    assert_eq!(statuses(&runner.run(&[trial(FILE, &[expected[1].0])]).unwrap()[0]), [Passed]);
}

#[test]
fn a_candidate_runs_from_memory_and_its_effects_are_refused() {
    let project = Project::new(&[("src/Cart.php", CART), ("keep.txt", "kept")]);
    let members = "public function testDeletes(): void { $this->assertFalse(@unlink('keep.txt')); }
        public function testSpawns(): void { try { exec('true'); } catch (Throwable $e) {} }
        public function testPlace(): void { $this->assertSame(getcwd() . '/tests', __DIR__); }";
    let candidate = |name| Trial {
        candidate_file: Some(FileText::new(FILE, test_class(members))),
        ..trial(FILE, &[name])
    };
    let results =
        project.start(&[]).run(&["testDeletes", "testSpawns", "testPlace"].map(candidate));
    let results = results.unwrap();
    let effects: Vec<_> = results.iter().map(|result| result.effects.join(",")).collect();
    assert_eq!(effects, ["delete keep.txt", "subprocess", ""]);
    assert_eq!(statuses(&results[2]), [Passed], "{results:?}");
    assert!(project.folder.path().join("keep.txt").exists());
    assert!(!project.folder.path().join("tests").exists());
}

#[test]
fn settings_apply_but_cannot_stop_a_trial_or_move_it_to_another_process() {
    let config = r#"<phpunit bootstrap="vendor/autoload.php" processIsolation="true"
        stopOnFailure="true" failOnRisky="true"><php><const name="LIMIT" value="3"/></php></phpunit>"#;
    let members = format!(
        "{REJECTS} public function testLimit(): void {{ $this->assertEquals(3, LIMIT); }}
        public function testRisky(): void {{}}"
    );
    let text = test_class(&members);
    let project = Project::new(&[("src/Cart.php", CART), (FILE, &text), ("phpunit.xml", config)]);
    let all = trial(FILE, &["testRejects", "testLimit", "testRisky"]);
    let existing = Trial { violation: violation(CART, THROW, ";"), ..all.clone() };
    let new = Trial { candidate_file: Some(FileText::new(FILE, text)), ..all };
    let results = project.start(&[]).run(&[existing, new]).unwrap();
    assert_eq!(statuses(&results[0]), [Failed, Passed, Passed], "{results:?}");
    assert_eq!(statuses(&results[1]), [Passed, Passed, Errored], "{results:?}");
}

#[test]
fn a_cold_run_reports_each_test_and_a_file_that_does_not_load() {
    let members = format!(
        "{REJECTS} public function testFails(): void {{ $this->fail('no'); }}
        public function testSkips(): void {{ $this->markTestSkipped('later'); }}"
    );
    let broken = ("tests/BrokenTest.php", "<?php class {");
    let project = Project::new(&[("src/Cart.php", CART), (FILE, &test_class(&members)), broken]);
    let results = project.toolchain().run_cold(&[FILE.into(), broken.0.into()]).unwrap();
    let seen: Vec<_> = results.iter().map(|it| (it.test.name.as_str(), it.status)).collect();
    assert_eq!(
        seen,
        [("testRejects", Passed), ("testFails", Failed), ("testSkips", NotRun), ("", Errored)]
    );
}

#[test]
fn each_fork_draws_random_numbers_of_its_own() {
    let test = test_class("public function testDraws(): void { $this->fail((string) mt_rand()); }");
    let mut project = Project::new(&[(FILE, &test), ("seed.php", "<?php mt_srand(1);")]);
    let command = project.command.get_or_insert(vec!["php".to_owned()]);
    command.insert(1, "-dauto_prepend_file=seed.php".to_owned());
    let results = project.start(&[]).run(&vec![trial(FILE, &["testDraws"]); 2]).unwrap();
    assert_ne!(results[0].tests[0].message, results[1].tests[0].message);
}
