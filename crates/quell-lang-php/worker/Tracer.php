<?php

declare(strict_types=1);

namespace Quell;

use PHPUnit\Event\Event;
use PHPUnit\Event\Test;
use PHPUnit\Event\TestSuite;

/** Follows a run of PHPUnit 10 or later. */
final class Tracer implements \PHPUnit\Event\Tracer\Tracer
{
    private const ISSUES = [
        Test\ConsideredRisky::class => 'risky',
        Test\WarningTriggered::class => 'warning',
        Test\PhpWarningTriggered::class => 'warning',
        Test\NoticeTriggered::class => 'notice',
        Test\PhpNoticeTriggered::class => 'notice',
        Test\DeprecationTriggered::class => 'deprecation',
        Test\PhpDeprecationTriggered::class => 'deprecation',
    ];

    private bool $isInBody = false;

    public function __construct(private Reporter $reporter)
    {
    }

    public function trace(Event $event): void
    {
        match ($event::class) {
            Test\PreparationStarted::class => $this->start($event->test()->name()),
            TestSuite\Loaded::class => Job::$current->hasLoadedTests = true,
            Test\Prepared::class => $this->isInBody = true,
            Test\AfterTestMethodCalled::class => $this->isInBody = false,
            Test\Failed::class, Test\Errored::class, Test\BeforeFirstTestMethodErrored::class => $this->fail($event),
            Test\Skipped::class => $this->reporter->settle('not-run', $event->message()),
            Test\MarkedIncomplete::class => $this->reporter->settle('not-run', $event->throwable()->message()),
            // A test whose set-up failed is never said to have finished.
            Test\Finished::class, TestSuite\Finished::class => $this->reporter->finish(),
            default => $this->note($event),
        };
    }

    private function start(string $name): void
    {
        $this->reporter->finish();
        $this->reporter->start($name);
        $this->isInBody = false;
    }

    private function fail(Event $event): void
    {
        $error = $event->throwable();
        $status = $this->isInBody && $error->className() !== 'ParseError' ? 'failed' : 'errored';
        $prefix = $event instanceof Test\Failed ? '' : "{$error->className()}: ";
        $this->reporter->settle($status, $prefix . $error->message());
    }

    private function note(Event $event): void
    {
        $kind = self::ISSUES[$event::class] ?? null;
        if ($kind !== null && !(method_exists($event, 'wasSuppressed') && $event->wasSuppressed())) {
            $this->reporter->note($kind, $event->message());
        }
    }
}
