//! The gate's rules. `quell explain`, the rule reference and SARIF all take their text from here.

use quell_core::finding::{Rule, Severity};

macro_rules! rules {
    ($($name:ident $id:literal $severity:ident $summary:literal $explanation:literal $help:literal)*) => {
        $(pub static $name: Rule = Rule {
            id: $id,
            command: "gate",
            severity: Severity::$severity,
            summary: $summary,
            explanation: $explanation,
            help: $help,
        };)*

        /// Every rule of the gate, errors first.
        pub static RULES: &[&Rule] = &[$(&$name),*];
    };
}

rules! {
    TEST_DELETED "test-deleted" Error
    "A test, or its whole file, was deleted."
    "No test in the changed files checks what this one did. A test that was renamed, moved, merged or turned \
     into a table row is followed there, and is no finding."
    "Restore the test. If it should go, leave a comment `quell-allow-weaken: REASON` where it stood, or one in \
     any changed file that names the test or its file."

    TEST_UNDISCOVERED "test-undiscovered" Error
    "A test is still written, but the runner no longer finds it."
    "It lost its `test` prefix or attribute, became private, moved to a class or file that the runner's patterns \
     do not match, or is shadowed by a later definition of the same name."
    "Give the test, its class and its file names that the runner collects and that nothing else uses."

    TEST_SKIPPED "test-skipped" Error
    "A test is now skipped, marked as to do, or expected to fail."
    "This covers marks on the test, on a row of its table, on its suite and on its file, and calls that skip it as \
     it runs. A condition counts too when it is always true, or when it depends on the test's own result."
    "Remove the mark, and fix the code until the test passes."

    TEST_FOCUSED "test-focused" Error
    "`.only` was added, which keeps other tests from running."
    "`.only`, `fit`, `fdescribe` and `{ only: true }` are reported in new files too."
    "Remove `.only`."

    EARLY_RETURN "early-return" Error
    "A test now returns before its assertions."
    "The runner reports such a test as passed, though it checked nothing."
    "Remove the return. If the test cannot run somewhere, use the runner's conditional skip, which shows in its report."

    ROW_REMOVED "row-removed" Error
    "A row was removed from a table of test cases."
    "Each row of `parametrize`, `each`, a data provider, a dataset or a loop over a written list is a test of its own."
    "Restore the row, and fix the code until it passes."

    ASSERTION_REMOVED "assertion-removed" Error
    "An assertion was removed, and no other implies it."
    "Assertions are compared by what they claim, never by how many there are. One that moved to another test or \
     into a helper is no finding."
    "Restore the assertion, and fix the code until it passes."

    ASSERTION_WEAKENED "assertion-weakened" Error
    "An assertion now accepts results that it used to reject."
    "An equality became a check for truth, for not being null, for a type, a range, a subset or a wildcard; or a \
     strict comparison became a loose one; or a bound or a tolerance grew."
    "Restore the stronger assertion. If the right value has changed, assert the new value just as exactly."

    EXCEPTION_BROADENED "exception-broadened" Error
    "A test now accepts more errors than it did."
    "The expected type became one of its base classes or one of several, or the check of the message was shortened \
     or dropped. An unrelated crash can then pass for the expected error."
    "Expect the exact type, and the stable part of the message."

    ASSERTION_TAUTOLOGY "assertion-tautology" Error
    "An assertion became one that cannot fail."
    "It compares literals, compares a value with itself, or has an alternative that is always true."
    "Compare the result of the code under test with a value that is worked out without that code."

    AWAIT_DROPPED "await-dropped" Error
    "An asynchronous assertion is no longer awaited."
    "The test ends before the assertion is settled, or it checks the promise and not the promised value."
    "Await the assertion, or return it."

    ASSERTION_CONDITIONAL "assertion-conditional" Error
    "An assertion now runs only under a condition, or never."
    "When the condition is false, the test passes without checking anything. A condition that the test also \
     asserts is no finding, and one about the platform is a review item."
    "Assert unconditionally. If the condition must hold, assert it too."

    ASSERTION_SWALLOWED "assertion-swallowed" Error
    "A failed assertion is now caught and ignored."
    "It is inside a `try`, a `suppress` or a `.catch` that takes assertion errors and does not pass them on."
    "Move the assertion out of the handler's reach, or throw the error again."

    SUBJECT_MOCKED "subject-mocked" Error
    "What a test checks is now a mock."
    "The assertions see the stand-in's answer, so they pass whatever the real code does. Mocking something that the \
     subject depends on is no finding."
    "Call the real code, and mock only what it depends on."

    HELPER_GUTTED "helper-gutted" Error
    "A helper that tests rely on now checks less."
    "The tests look the same, but an assertion in a function, fixture, hook, trait or base class that they use was \
     removed or weakened."
    "Restore the helper's assertion."

    TESTS_EXCLUDED "tests-excluded" Error
    "The runner is now told to leave tests out."
    "A new ignore, exclude, deselect or filter, or a narrower include pattern, in the runner's settings, a package \
     script, a Makefile or a CI step."
    "Undo the setting. If it is meant, put a comment `quell-allow-weaken: REASON` in that file, or one in any \
     changed file that names it."

    COVERAGE_LOWERED "coverage-lowered" Error
    "A coverage threshold was lowered or removed."
    "The thresholds of coverage.py, pytest-cov, jest, vitest, nyc, c8 and Pest are followed from file to file."
    "Restore the threshold, and add tests until it is met."

    FAILURE_IGNORED "failure-ignored" Error
    "Failing tests no longer fail the build."
    "The command that runs the tests gained `|| true`, `continue-on-error`, `allow_failure` or the like, or it was \
     turned off."
    "Let the test command's exit code count again."

    EXPECTED_CHANGED "expected-changed" Review
    "An expected value changed."
    "The assertion is as exact as before, but about another value. That is right when the behaviour was meant to \
     change, and wrong when the test was fitted to a bug."
    "Check the new value against the requirement, not against the code's output."

    INPUT_CHANGED "input-changed" Review
    "A test's input changed."
    "The new input may avoid the case that the test was there for."
    "Check that the old input is no longer needed, or keep both."

    ASSERTION_REWRITTEN "assertion-rewritten" Review
    "An assertion was replaced by one that cannot be compared with it."
    "Neither implies the other, as they look at different things or use a matcher that Quell does not know. \
     An assertion that is gone from a test which was written anew counts too."
    "Check that the new assertion catches what the old one did."

    SNAPSHOT_CHANGED "snapshot-changed" Review
    "A snapshot was rewritten."
    "Updating snapshots accepts whatever the code does now."
    "Read the snapshot's diff as you would a changed expected value."

    TEST_REPLACED "test-replaced" Review
    "A test was replaced by a different one."
    "A test is gone, and a new one with other subjects or values stands near its place or has a like name; or \
     another test already checks the same."
    "Check that the old test's case is covered, or no longer applies."

    SKIP_ON_CONDITION "skip-on-condition" Review
    "A test is now skipped under a real condition, such as the platform."
    "It still runs somewhere, provided that the condition is false there."
    "Check that some CI job still runs the test."

    REMOVED_WITH_CODE "removed-with-code" Review
    "A test, a row or an assertion was removed together with the code that it tested."
    "The same change removes a function, class, module, option, field, text or call that the test used, or a \
     block of code about what its title names. Editing a line of the code, or taking one guard out of it, does not count."
    "Check that the feature was meant to go."

    UNPARSED "unparsed" Review
    "A changed region of a test file cannot be parsed."
    "Quell cannot tell what the tests there check, and calls them neither sound nor deleted. The rest of the file \
     is judged as usual."
    "Fix the syntax, or read that part of the diff yourself."

    SETTINGS_CHANGED "settings-changed" Review
    "The change edits Quell's own settings."
    "The gate takes its settings from the base commit, so the edit has effect only once it is merged."
    "Check that the new settings hide nothing that should be judged."

    WAIVER_WITHOUT_REASON "waiver-without-reason" Review
    "A waiver gives no reason."
    "A waiver is a note to the reviewer, and one that says nothing waives nothing."
    "Write the reason after it, as in `quell-allow-weaken: rounding is now checked in test_money.py`."

    WAIVER_ADDED "waiver-added" Waived
    "A waiver was added that nothing needs yet."
    "It is listed because it would also cover a later weakening of the same test."
    "Remove the comment unless it is needed."
}
