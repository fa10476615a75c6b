<?php

declare(strict_types=1);

namespace Quell;

use Closure;
use PHPUnit\Framework\TestCase;
use Throwable;

/** Runs probes as if each were the body of a test in the project's usual test class. */
final class Prober
{
    public static self $current;

    /** @var Closure(string): mixed */
    private Closure $evaluate;

    private ?string $folder = null;
    private int $seed = 0;
    private bool $warned = false;

    public function __construct(private Job $job)
    {
        self::$current = $this;
        $case = self::testCase($job->project->baseClass);
        $this->evaluate = Closure::bind(fn (string $__code): mixed => eval($__code), $case, $case);
        $job->reportEnvironment();
    }

    /** @param array<string, mixed> $batch */
    public function run(array $batch): void
    {
        $project = $this->job->project;
        $known = Preloader::declared();
        if ($project->lacksAutoloading) {
            require_once $project->realPath($batch['source']);
        }
        $prefix = self::isStrict($project->realPath($batch['test_file'])) ? 'declare(strict_types=1);' : '';
        Watch::$wanted = array_flip($batch['operands']);
        Effects::observe([$project->temp], true);
        Effects::$refuses = Effects::$isProbing = true;
        ini_set('memory_limit', (string) (memory_get_usage(true) + (128 << 20)));
        $this->noticeWarnings();
        $this->job->channel->send(['ready' => true]);
        foreach ($batch['probes'] as $probe) {
            $observation = $this->observe($prefix . $probe['code'], $probe['seed'], $batch['in_detail']);
            if ($batch['in_detail']) {
                $this->job->reportEnvironment();
            }
            $this->job->channel->send(['observation' => $observation]);
        }
        $this->job->channel->send(['declared' => array_keys(array_diff_key(Preloader::declared(), $known))]);
    }

    /** The running probe's own temp folder, made on first use. A test's has a new name each time. */
    public function folder(): string
    {
        if ($this->folder === null) {
            mkdir($this->folder = "{$this->job->project->emptyFolder('probe')}/test-{$this->seed}");
        }

        return $this->folder;
    }

    private static function testCase(string $base): TestCase
    {
        $base = class_exists($base) ? $base : TestCase::class;
        $case = eval("final class QuellProbe extends {$base} { function test() {} } return new QuellProbe('test');");
        try {
            Closure::bind(fn () => $this->setUp(), $case, $case)();
        } catch (Throwable) {
            // Calls that need no set-up can still be found, and gates report the rest.
        }

        return $case;
    }

    /** A new test file always is. */
    private static function isStrict(string $testFile): bool
    {
        $declaration = '/^(<\?php)?\s*declare\s*\(\s*strict_types\s*=\s*1/mi';

        return !is_file($testFile) || preg_match($declaration, file_get_contents($testFile)) === 1;
    }

    /** Output counts too, since a strict suite fails on it. */
    private function noticeWarnings(): void
    {
        error_reporting(E_ALL);
        set_error_handler(function (int $level): bool {
            // What PHP has to say of a file as it loads has nothing to do with this call.
            $callers = array_column(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 2), 'function');
            $isLoading = preg_grep('/^(include|require)(_once)?$/', $callers) !== [];
            $this->warned = $this->warned || !$isLoading && (error_reporting() & $level) !== 0;

            return true;
        });
        ob_start(function (string $text): string {
            $this->warned = $this->warned || $text !== '';

            return '';
        }, 1);
    }

    /** @return array<string, mixed> */
    private function observe(string $code, int $seed, bool $inDetail): array
    {
        $this->folder = null;
        $this->warned = Watch::$reachedAct = Effects::$isVolatile = false;
        Watch::$budget = $this->job->project->hitLimit;
        Effects::take();
        mt_srand($this->seed = $seed);
        if ($inDetail && $seed > 0) {
            // Repeats of one call then differ in time of day, which shows a result that depends on it.
            date_default_timezone_set(sprintf('Etc/GMT%+d', $seed * 7 % 25 - 12));
        }
        $result = $error = null;
        try {
            $result = ($this->evaluate)($code);
        } catch (Throwable $error) {
            // It is described below.
        }
        $observation = ['reached_act' => Watch::$reachedAct, 'warned' => $this->warned];
        $hits = Watch::takeHits();
        if (Watch::$reachedAct) {
            $observation += ['hits' => $hits, 'operands' => self::operands()];
        }
        if (Watch::$budget >= 0) {
            $observation += $error === null
                ? ['returned' => Description::returned($result, $inDetail)]
                : ['raised' => Description::raised($error, $this->job->project)];
        }
        try {
            $result = $error = null;
        } catch (Throwable) {
            // A destructor threw, as it would at the end of a test.
            $observation['warned'] = true;
        }

        return $observation + ['effects' => Effects::take(), 'is_volatile' => Effects::$isVolatile];
    }

    /** @return list<array<string, mixed>> */
    private static function operands(): array
    {
        $operands = [];
        foreach (Watch::$operands as $mark => $sides) {
            $described = ['mark' => $mark];
            foreach (array_filter($sides) as $side => [$value]) {
                foreach (Description::literal($value) as $literal) {
                    $described[$side] = $literal;
                }
            }
            $operands[] = $described;
        }

        return $operands;
    }
}
