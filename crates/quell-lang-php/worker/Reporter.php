<?php

declare(strict_types=1);

namespace Quell;

use PHPUnit\Event\Facade;

/** Tells the worker how each test went, whichever version of PHPUnit runs it. */
final class Reporter
{
    private ?string $name = null;
    private ?string $status = null;
    private string $message = '';
    private ?string $issue = null;
    private int $startedAt = 0;

    public function __construct(private Job $job)
    {
    }

    /** @return list<string> The options that make PHPUnit report to this class and to nothing else. */
    public static function arguments(Project $project): array
    {
        $quiet = ['--no-coverage', '--no-logging', '--do-not-cache-result', '--order-by=default'];

        return [...$quiet, ...($project->majorVersion === 9 ? ['--printer', Listener::class] : ['--no-output'])];
    }

    public static function install(Job $job): void
    {
        Effects::observe([$job->project->temp, ...$job->project->writable], $job->isGuarded);
        if ($job->project->majorVersion === 9) {
            require_once __DIR__ . '/Listener.php';

            return;
        }
        require_once __DIR__ . '/Tracer.php';
        $tracer = new Tracer(new self($job));
        // It was a static method in 10.0.
        (method_exists(Facade::class, 'instance') ? Facade::instance() : new Facade())->registerTracer($tracer);
    }

    public function start(string $name): void
    {
        [$this->name, $this->status, $this->message, $this->issue] = [$name, null, '', null];
        $this->job->channel->send(['begin' => $name, 'load' => Watch::takeHits()]);
        Effects::take();
        Effects::$refuses = $this->job->isGuarded;
        $this->startedAt = hrtime(true);
    }

    /** The first thing that went wrong decides. Outside a test, the class as a whole is at fault. */
    public function settle(string $status, string $message): void
    {
        if ($this->name === null) {
            $this->job->channel->send(['fault' => ['status' => $status, 'message' => $message]]);
        } elseif ($this->status === null) {
            [$this->status, $this->message] = [$status, substr($message, 0, 2000)];
        }
    }

    /** A risky test or a warning is no failure, but a new test must not turn the user's run red. */
    public function note(string $kind, string $message): void
    {
        if ($this->job->isGuarded && in_array($kind, $this->job->project->failsOn, true)) {
            $this->issue ??= "{$kind}: {$message}";
        }
    }

    public function finish(): void
    {
        if ($this->name === null) {
            return;
        }
        Effects::$refuses = false;
        $this->job->reportEnvironment();
        $this->job->channel->send(['effects' => Effects::take(), 'test' => [
            'name' => $this->name,
            'status' => $this->status ?? ($this->issue === null ? 'passed' : 'errored'),
            'message' => $this->status === null ? (string) $this->issue : $this->message,
            'micros' => intdiv(hrtime(true) - $this->startedAt, 1000),
            'hits' => Watch::takeHits(),
        ]]);
        $this->name = null;
    }
}
