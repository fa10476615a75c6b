<?php

declare(strict_types=1);

namespace Quell;

/** The package under test, as Quell describes it at the start. */
final class Project
{
    public string $root;
    public string $temp;
    public int $hitLimit;

    /** @var array<string, string> The watched text of each source file, by real path. */
    public array $watched = [];

    /** @var list<string> The interpreter and its options. */
    public array $php;

    /** @var list<string> The runner's script and the user's options for it. */
    public array $runner;

    public ?string $config;
    public ?string $bootstrap;
    public string $vendor;
    public string $baseClass;
    public bool $isPest;
    public bool $lacksAutoloading;

    /** @var list<string> */
    public array $testFiles;

    /** @var list<string> Which of risky, warning, notice and deprecation fail the user's own run. */
    public array $failsOn;

    /** @var list<string> Folders outside the temp folder that the user lets tests write to. */
    public array $writable;

    /** @var list<array{string, string}> Environment variables, each with a path in the temp folder. */
    public array $tempPaths;

    /** PHPUnit's, known once it has been started. */
    public int $majorVersion = 0;

    /** @param array<string, mixed> $start */
    public function __construct(array $start)
    {
        $this->root = $start['root'];
        $this->temp = $start['temp'];
        $this->hitLimit = $start['hit_limit'];
        foreach ($start['settings'] as $name => $value) {
            $this->$name = $value;
        }
        foreach ($start['watched'] as $file) {
            $this->watched[$this->realPath($file['path'])] = $file['text'];
        }
    }

    public function realPath(string $relative): string
    {
        return realpath("{$this->root}/{$relative}") ?: "{$this->root}/{$relative}";
    }

    public function owns(string $realPath): bool
    {
        return str_starts_with($realPath, "{$this->root}/") && !str_starts_with($realPath, "{$this->vendor}/");
    }

    /** A folder inside the temp folder, with nothing left in it from an earlier use. */
    public function emptyFolder(string $name): string
    {
        $folder = "{$this->temp}/{$name}";
        is_dir($folder) ? self::clear($folder) : mkdir($folder);

        return $folder;
    }

    private static function clear(string $folder): void
    {
        @chmod($folder, 0700);
        foreach (array_diff(@scandir($folder) ?: [], ['.', '..']) as $name) {
            $path = "{$folder}/{$name}";
            if (is_dir($path) && !is_link($path)) {
                self::clear($path);
                @rmdir($path);
            } else {
                @unlink($path);
            }
        }
    }
}
