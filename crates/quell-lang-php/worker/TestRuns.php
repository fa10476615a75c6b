<?php

declare(strict_types=1);

namespace Quell;

use CompileError;
use Generator;
use PhpToken;

/** Surveys and trials. Each test file gets a process of its own, so one cannot take another down. */
final class TestRuns
{
    /** PCRE cannot compile a much longer filter. */
    private const MAX_FILTER_BYTES = 16000;

    public function __construct(private Project $project, private Channel $quell, private Preloader $preloader)
    {
    }

    /** @param array<string, mixed> $request */
    public function survey(array $request): void
    {
        $files = $request['files'] ?: $this->project->testFiles;
        foreach (array_diff($files, array_column($request['skip'], 'file')) as $file) {
            $this->quell->send(['begin' => ['file' => $file, 'name' => '']]);
            $job = new Job($this->project, Job::TESTS);
            $job->texts = $this->project->watched;
            $job->arguments = [...Reporter::arguments($this->project), $this->project->realPath($file)];
            $hasTests = false;
            foreach ($this->events($job, $request['timeout_ms']) as $event) {
                $hasTests = $hasTests || isset($event['begin']);
                $this->relaySurveyed($file, $event, $hasTests);
            }
        }
    }

    /** @param array<string, mixed> $request */
    public function trials(array $request): void
    {
        foreach ($request['trials'] as $trial) {
            $namesByFile = [];
            foreach ($trial['tests'] as $test) {
                $namesByFile[$test['file']][$test['name']] = true;
            }
            $summary = ['violation_loaded' => false, 'loaded_instead' => null, 'effects' => []];
            foreach ($namesByFile as $file => $names) {
                if (!$this->runFile($file, $names, $trial, $request['texts'], $summary)) {
                    break;
                }
            }
            $summary['loaded_instead'] = $summary['violation_loaded'] ? null : $summary['loaded_instead'];
            $this->quell->send(['trial' => $summary]);
        }
    }

    /** @param array<string, mixed> $event */
    private function relaySurveyed(string $file, array $event, bool $hasTests): void
    {
        if (($event['load'] ?? []) !== []) {
            $this->quell->send(['load' => $event['load']]);
        }
        if (isset($event['test'])) {
            foreach ($event['test']['status'] === 'passed' ? [] : $event['effects'] ?? [] as $effect) {
                $this->quell->send(['blocked' => $effect]);
            }
            $this->quell->send(['test' => ['file' => $file] + $event['test']]);
        }
        $fault = $event['fault'] ?? (!$hasTests && ($event['end']['is_early'] ?? false) ? $event['end'] : null);
        if ($fault !== null && ($fault['status'] ?? '') !== 'not-run' && !$this->isAbstract($file)) {
            foreach ($fault['blocked'] ?? [] as $effect) {
                $this->quell->send(['blocked' => $effect]);
            }
            $this->quell->send(['broken' => ['file' => $file, 'message' => $fault['message']]]);
        }
    }

    private function isAbstract(string $file): bool
    {
        return preg_match('/^abstract class /m', (string) @file_get_contents($this->project->realPath($file))) === 1;
    }

    /**
     * Gives false once the trial should go no further.
     *
     * @param array<string, true> $names
     * @param array<string, mixed> $trial
     * @param list<string> $texts
     * @param array<string, mixed> $summary
     */
    private function runFile(string $file, array $names, array $trial, array $texts, array &$summary): bool
    {
        $job = $this->trialJob($file, array_keys($names), $trial, $texts);
        $syntaxError = self::syntaxError($job);
        $fault = $syntaxError === null ? null : ['status' => 'errored', 'message' => $syntaxError];
        $hasTests = false;
        foreach ($fault === null ? $this->events($job, $trial['timeout_ms']) : [] as $event) {
            $hasTests = $hasTests || isset($event['begin']);
            $summary['violation_loaded'] = $summary['violation_loaded'] || isset($event['loaded']);
            $summary['loaded_instead'] ??= $event['end']['instead'] ?? null;
            $fault ??= $event['fault'] ?? null;
            if (!$hasTests && ($event['end']['is_early'] ?? false)) {
                $fault ??= ['status' => 'errored', 'message' => $event['end']['message']];
            }
            if (isset($event['test'], $names[$event['test']['name']])) {
                unset($names[$event['test']['name']]);
                array_push($summary['effects'], ...($job->isGuarded ? $event['effects'] ?? [] : []));
                $this->quell->send(['test' => ['file' => $file] + $event['test']]);
                if ($trial['stop_at_failure'] && $event['test']['status'] === 'failed') {
                    return false;
                }
            }
        }
        foreach ($fault === null ? [] : array_keys($names) as $name) {
            $this->quell->send(['test' => ['file' => $file, 'name' => $name] + $fault]);
        }

        return true;
    }

    /**
     * @param list<string> $names
     * @param array<string, mixed> $trial
     * @param list<string> $texts
     */
    private function trialJob(string $file, array $names, array $trial, array $texts): Job
    {
        $job = new Job($this->project, Job::TESTS);
        $job->violate($trial['violation'], $texts);
        $path = $this->project->realPath($file);
        $job->isGuarded = ($trial['candidate_file']['path'] ?? null) === $file;
        if ($job->isGuarded) {
            $text = $texts[$trial['candidate_file']['text']];
            [$path, $text] = is_file($path) ? [$path, $text] : $this->standIn($path, $text);
            $job->texts[$path] = $text;
        }
        // A filter would leave out the tests that these depend on, and Pest matches it against titles.
        $text = $job->isGuarded ? '' : (string) @file_get_contents($path);
        $needsAll = preg_match('/@depends|\bDepends\w*\(/', $text) === 1 || $this->project->isPest && $text !== '';
        $job->arguments = [...Reporter::arguments($this->project), ...($needsAll ? [] : self::filter($names)), $path];

        return $job;
    }

    /**
     * PHPUnit finds a test file by `realpath`, which no wrapper can answer, so a new one needs a place.
     *
     * @return array{string, string}
     */
    private function standIn(string $path, string $text): array
    {
        $standIn = $this->project->emptyFolder('candidate') . '/' . basename($path);
        touch($standIn);
        $place = [T_DIR => var_export(dirname($path), true), T_FILE => var_export($path, true)];
        $tokens = preg_match('/__(DIR|FILE)__/', $text) === 1 ? PhpToken::tokenize($text) : [];
        $moved = implode('', array_map(static fn (PhpToken $token) => $place[$token->id] ?? $token->text, $tokens));

        return [realpath($standIn), $moved ?: $text];
    }

    /**
     * @param list<string> $names
     * @return list<string>
     */
    private static function filter(array $names): array
    {
        $exact = array_map(static fn (string $name): string => preg_quote($name, '/') . '$', $names);
        $methods = array_unique(array_map(static fn (string $name): string => strtok($name, ' ') . '\b', $names));
        foreach ([$exact, $methods] as $patterns) {
            $filter = '/::(?:' . implode('|', $patterns) . ')/';
            if (strlen($filter) <= self::MAX_FILTER_BYTES && preg_match('/[^ -~]/', $filter) === 0) {
                return ['--filter', $filter];
            }
        }

        return [];
    }

    /** PHP throws a parse error into the test that autoloads the file, where it would pass for a failure. */
    private static function syntaxError(Job $job): ?string
    {
        try {
            foreach ($job->violated as $path) {
                PhpToken::tokenize($job->texts[$path], TOKEN_PARSE);
            }
        } catch (CompileError $error) {
            return "the violation does not parse: {$error->getMessage()}";
        }

        return null;
    }

    /**
     * What a job reports. A test that is still running at the end has crashed or timed out.
     *
     * @return Generator<array<string, mixed>>
     */
    private function events(Job $job, int $timeoutMs): Generator
    {
        $child = $job->start();
        $running = null;
        try {
            do {
                $event = $child->channel->receive($running === null ? Worker::LOAD_SECONDS : $timeoutMs / 1000);
                $hasTimedOut = $event === null && $child->channel->timedOut;
                $event ??= ['end' => ['message' => $hasTimedOut ? 'it timed out' : 'it crashed', 'is_early' => true]];
                $running = isset($event['test']) ? null : $event['begin'] ?? $running;
                if (isset($event['environment']) || isset($event['read'])) {
                    $this->quell->send($event);
                } elseif (isset($event['begin'])) {
                    $this->quell->send(['alive' => $timeoutMs + Worker::LOAD_SECONDS * 1000]);
                } elseif (isset($event['end']) && $running !== null) {
                    $status = $hasTimedOut ? 'timed-out' : 'crashed';
                    yield ['test' => ['name' => $running, 'status' => $status, 'message' => $event['end']['message']]];
                }
                yield $event;
            } while (!isset($event['end']));
        } finally {
            $child->end();
        }
        $this->preloader->load($event['end']['classes'] ?? []);
    }
}
