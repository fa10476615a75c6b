<?php

declare(strict_types=1);

namespace Quell;

use PHPUnit\Framework\AssertionFailedError;
use PHPUnit\Framework\ErrorTestCase;
use PHPUnit\Framework\ExceptionWrapper;
use PHPUnit\Framework\Test;
use PHPUnit\Framework\TestCase;
use PHPUnit\Framework\TestListenerDefaultImplementation;
use PHPUnit\Framework\TestResult;
use PHPUnit\Framework\Warning;
use PHPUnit\Framework\WarningTestCase;
use PHPUnit\TextUI\ResultPrinter;
use Throwable;

/** Follows a run of PHPUnit 9. */
final class Listener implements ResultPrinter
{
    use TestListenerDefaultImplementation;

    private Reporter $reporter;

    public function __construct()
    {
        $this->reporter = new Reporter(Job::$current);
        Job::$current->hasLoadedTests = true;
    }

    public function startTest(Test $test): void
    {
        // These two stand for a data provider that failed, or for a class with no tests.
        if ($test instanceof TestCase && !$test instanceof ErrorTestCase && !$test instanceof WarningTestCase) {
            $this->reporter->start($test->getName());
        }
    }

    public function endTest(Test $test, float $time): void
    {
        $this->reporter->finish();
    }

    public function addError(Test $test, Throwable $t, float $time): void
    {
        $isWrapped = $t instanceof ExceptionWrapper;
        $class = $isWrapped ? $t->getClassName() : $t::class;
        $trace = $isWrapped ? $t->getSerializableTrace() : $t->getTrace();
        $status = $class === 'ParseError' ? 'errored' : self::status($trace);
        $this->reporter->settle($status, "{$class}: {$t->getMessage()}");
    }

    public function addFailure(Test $test, AssertionFailedError $e, float $time): void
    {
        $this->reporter->settle(self::status($e->getTrace()), $e->getMessage());
    }

    public function addWarning(Test $test, Warning $e, float $time): void
    {
        $this->reporter->note('warning', $e->getMessage());
    }

    public function addRiskyTest(Test $test, Throwable $t, float $time): void
    {
        $this->reporter->note('risky', $t->getMessage());
    }

    public function addIncompleteTest(Test $test, Throwable $t, float $time): void
    {
        $this->reporter->settle('not-run', $t->getMessage());
    }

    public function addSkippedTest(Test $test, Throwable $t, float $time): void
    {
        $this->reporter->settle('not-run', $t->getMessage());
    }

    public function printResult(TestResult $result): void
    {
    }

    public function write(string $buffer): void
    {
    }

    /**
     * Only what comes from the test's body or from its expectations is a failure.
     *
     * @param list<array<string, mixed>> $trace
     */
    private static function status(array $trace): string
    {
        $stages = ['runTest', 'verifyMockObjects', 'assertPostConditions'];

        return array_intersect(array_column($trace, 'function'), $stages) === [] ? 'errored' : 'failed';
    }
}
