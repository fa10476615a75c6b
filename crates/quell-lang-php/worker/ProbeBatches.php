<?php

declare(strict_types=1);

namespace Quell;

use Closure;

/** Gets an observation for each probe of a batch, whatever the probes do to their process. */
final class ProbeBatches
{
    private const PROBE_SECONDS = 1.0;
    private const OBSERVATION = '{"observation"';
    private const STOPPED = "{\"observation\":{}}\n";
    private const DONE = "\"done\"\n";

    /** A process that has run the bootstrap and loaded watched classes, to fork from. */
    private ?Child $host = null;

    public function __construct(private Project $project, private Channel $quell)
    {
    }

    /** @param array<string, mixed> $batch */
    public function answer(array $batch): void
    {
        if ($batch['violation'] !== null || !Child::canFork()) {
            self::supervise($batch, $this->quell, function (array $rest): Child {
                $job = $this->job(Job::PROBES);
                $job->violate($rest['violation'], $rest['texts']);
                $job->batch = $rest;

                return $job->start();
            });

            return;
        }
        $this->host ??= $this->job(Job::HOST)->start();
        $this->host->channel->send($batch);
        $left = count($batch['probes']);
        while (($line = $this->host->channel->line()) !== self::DONE) {
            if ($line === null || str_starts_with($line, '{"end"')) {
                $this->host->end();
                $this->host = null;
                $this->quell->write(str_repeat(self::STOPPED, $left));

                return;
            }
            $lines = str_starts_with($line, '"') ? json_decode($line) : $line;
            $left -= substr_count("\n{$lines}", "\n" . self::OBSERVATION);
            $this->quell->write($lines);
        }
    }

    /** The loop of the host. It sends many replies as one string, which the worker passes on at once. */
    public static function host(Prober $prober, Job $job): void
    {
        $worker = $job->channel;
        $fork = static fn (array $rest): Child => Child::fork(
            static function (Channel $channel) use ($prober, $job, $rest): void {
                $job->channel = $channel;
                $prober->run($rest);
            },
        );
        while (($batch = $worker->receive()) !== null) {
            $declared = self::supervise($batch, $worker, $fork, true);
            $worker->write(self::DONE);
            array_map(static fn (string $class): bool => @class_exists($class), $declared);
        }
    }

    private function job(string $kind): Job
    {
        $job = new Job($this->project, $kind);
        $job->texts = $this->project->watched;

        return $job;
    }

    /**
     * Starts a child for the rest of the batch each time that a probe takes one down.
     *
     * @param array<string, mixed> $batch
     * @param Closure(array<string, mixed>): Child $start
     * @return list<string> The classes that the last child loaded.
     */
    private static function supervise(array $batch, Channel $out, Closure $start, bool $bundles = false): array
    {
        [$pending, $sentAt, $declared] = ['', microtime(true), []];
        $flush = static function () use ($out, $bundles, &$pending, &$sentAt): void {
            $bundles ? $out->send($pending) : $out->write($pending);
            [$pending, $sentAt] = ['', microtime(true)];
        };
        while ($batch['probes'] !== []) {
            $child = $start($batch);
            [$answered, $isReady] = [0, false];
            while (($line = $child->channel->line($isReady ? self::PROBE_SECONDS : Worker::LOAD_SECONDS)) !== null) {
                $event = str_starts_with($line, self::OBSERVATION) ? null : json_decode($line, true);
                if (isset($event['end']) || isset($event['declared'])) {
                    $declared = $event['declared'] ?? [];
                    break;
                }
                $answered += (int) ($event === null);
                $isReady = $isReady || isset($event['ready']);
                $pending .= $event === null || isset($event['environment']) || isset($event['read']) ? $line : '';
                if (microtime(true) - $sentAt > 0.5) {
                    $flush();
                }
            }
            $child->end();
            // A child that never got as far as a probe would fail the same way again.
            $lost = min(count($batch['probes']) - $answered, $isReady ? 1 : PHP_INT_MAX);
            $batch['probes'] = array_slice($batch['probes'], $answered + $lost);
            $pending .= str_repeat(self::STOPPED, $lost);
            $pending .= $batch['probes'] === [] ? '' : Channel::encode(['alive' => Worker::LOAD_SECONDS * 1100]);
            $flush();
        }

        return $declared;
    }
}
