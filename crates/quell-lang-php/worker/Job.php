<?php

declare(strict_types=1);

namespace Quell;

use PHPUnit\Runner\Version;

/** One start of the project's own PHPUnit script, in a child process. */
final class Job
{
    /** Only run the bootstrap. */
    public const CHECK = 'check';
    public const TESTS = 'tests';

    /** Run one batch of probes. */
    public const PROBES = 'probes';

    /** Stay, and fork for each batch of probes. */
    public const HOST = 'host';

    public static ?self $current = null;

    /** @var list<string> */
    public array $arguments = [];

    /** @var array<string, string> Texts that stand for files, by real path. */
    public array $texts = [];

    /** @var list<string> The paths among them that hold a violation. */
    public array $violated = [];

    /** The tests are candidates, whose effects are refused. */
    public bool $isGuarded = false;

    /** @var array<string, mixed> */
    public array $batch = [];

    public Channel $channel;

    /** PHPUnit has loaded the test file and set out to run it. */
    public bool $hasLoadedTests = false;

    private string $output = '';

    /** @var array<string, true> */
    private array $environment = [];
    /** @var array<string, true> */
    private array $read = [];

    public function __construct(public Project $project, private string $kind)
    {
    }

    public static function receive(Channel $channel): void
    {
        unserialize(base64_decode($channel->receive()))->run($channel);
    }

    /**
     * @param array{files: list<array{path: string, text: int}>}|null $violation
     * @param list<string> $texts
     */
    public function violate(?array $violation, array $texts): void
    {
        foreach ($violation['files'] ?? [] as $file) {
            $this->violated[] = $path = $this->project->realPath($file['path']);
            $this->texts[$path] = $texts[$file['text']];
        }
    }

    public function start(): Child
    {
        $this->project->emptyFolder($this->kind);
        // Pest replaces some of PHPUnit's classes as it starts, so none may be loaded before.
        if (Child::canFork() && !$this->project->isPest) {
            return Child::fork(fn (Channel $channel) => $this->run($channel));
        }
        $child = Child::spawn([...$this->project->php, __DIR__ . '/main.php', 'job']);
        $child->channel->send(base64_encode(serialize($this)));

        return $child;
    }

    public function afterBootstrap(): void
    {
        if ($this->kind === self::CHECK) {
            $this->channel->send(['version' => (int) Version::id()]);
            exit(0);
        }
        if ($this->kind === self::TESTS) {
            Reporter::install($this);

            return;
        }
        $prober = new Prober($this);
        $this->kind === self::HOST ? ProbeBatches::host($prober, $this) : $prober->run($this->batch);
        exit(0);
    }

    /** Lets Quell keep values that came from a `.env` file out of tests and reports. */
    public function reportEnvironment(): void
    {
        $new = array_diff_key(self::environmentValues(), $this->environment);
        if ($new !== []) {
            $this->environment += $new;
            $this->channel->send(['environment' => array_map('strval', array_keys($new))]);
        }
    }

    /** Lets Quell do the same for what a file holds. */
    public function reportRead(string $path): void
    {
        $real = realpath($path);
        if ($real !== false && !isset($this->read[$real])) {
            $this->read[$real] = true;
            $this->channel->send(['read' => [$real]]);
        }
    }

    /** @return array<string, true> */
    private static function environmentValues(): array
    {
        return array_fill_keys(array_filter(array_merge(getenv(), $_ENV), 'is_string'), true);
    }

    private function run(Channel $channel): void
    {
        self::$current = $this;
        $this->channel = $channel;
        putenv("TMPDIR={$this->project->temp}/{$this->kind}");
        foreach ($this->project->tempPaths as [$name, $path]) {
            putenv("{$name}=" . $_SERVER[$name] = "{$this->project->temp}/{$this->kind}/{$path}");
        }
        putenv("QUELL_BOOTSTRAP={$this->project->bootstrap}");
        $this->environment = self::environmentValues();
        ob_start(function (string $text): string {
            $this->output = substr($this->output . $text, -2000);

            return '';
        }, 1);
        // Registered from inside another, it runs after those of the project.
        register_shutdown_function(fn () => register_shutdown_function(fn () => $this->reportEnd()));
        Sources::serve($this);
        self::launch([...$this->project->runner, '--bootstrap', __DIR__ . '/bootstrap.php', ...$this->arguments]);
    }

    /** @param list<string> $argv */
    private static function launch(array $argv): void
    {
        $_SERVER['argv'] = $GLOBALS['argv'] = $argv;
        $_SERVER['argc'] = $GLOBALS['argc'] = count($argv);
        $_SERVER['SCRIPT_NAME'] = $_SERVER['SCRIPT_FILENAME'] = $_SERVER['PHP_SELF'] = $argv[0];
        require $argv[0];
    }

    private function reportEnd(): void
    {
        $error = error_get_last();
        $isFatal = (($error['type'] ?? 0) & (E_ERROR | E_PARSE | E_COMPILE_ERROR | E_CORE_ERROR)) !== 0;
        $output = preg_replace(['/^(PHPUnit |#)\d.*$/m', '/\s+/'], ' ', $this->output);
        $this->reportEnvironment();
        $this->channel->send(['end' => [
            'message' => $isFatal ? $error['message'] : (trim($output) ?: 'the process ended'),
            'is_early' => $isFatal || !$this->hasLoadedTests,
            'classes' => Preloader::candidates($this->project),
            'instead' => Sources::loadedInstead(),
            'blocked' => array_keys(Effects::$attempted),
        ]]);
    }
}
