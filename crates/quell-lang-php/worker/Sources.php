<?php

declare(strict_types=1);

namespace Quell;

/** What a job's process reads in place of the files on the disk. */
final class Sources
{
    /** Settings that would stop early, cost a process for each test, or write into the project. */
    private const UNWANTED = '/\s(processIsolation|stopOn\w+|enforceTimeLimit|cacheDirectory)\s*=\s*("|\').*?\2/';

    /** Checking the settings against PHPUnit's schema costs more than most tests do. */
    private const ANY_SCHEMA = '<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="phpunit"/></schema>';

    private static ?Job $job = null;

    public static function serve(Job $job): void
    {
        self::$job = $job;
        FileWrapper::install();
    }

    /** The code to compile for an included file. */
    public static function code(string $realPath): string|false
    {
        if (isset(Preloader::$loaded[$realPath])) {
            return '';
        }
        if (in_array($realPath, self::$job->violated ?? [], true)) {
            self::$job->channel->send(['loaded' => true]);
        }
        if (self::$job?->project->owns($realPath) && !isset(self::$job->project->watched[$realPath])) {
            self::$job->reportRead($realPath);
        }
        $code = self::$job->texts[$realPath] ?? file_get_contents($realPath);

        return $code === false ? false : Rewriter::rewrite($code);
    }

    /** The text of a file that is read and not run, unless it is the one on the disk. */
    public static function data(string $path): ?string
    {
        if (str_ends_with($path, '/phpunit.xsd')) {
            return self::ANY_SCHEMA;
        }
        self::$job?->reportRead($path);
        $config = self::$job?->project->config;
        if ($config === null || basename($path) !== basename($config) || realpath($path) !== realpath($config)) {
            return null;
        }

        return preg_replace(self::UNWANTED, '', file_get_contents($config));
    }

    /** Another copy of a violated file that was loaded, going by its name. */
    public static function loadedInstead(): ?string
    {
        $names = array_map('basename', self::$job->violated);
        foreach ($names === [] ? [] : array_diff(get_included_files(), self::$job->violated) as $path) {
            if (in_array(basename($path), $names, true) && !str_starts_with($path, __DIR__)) {
                return $path;
            }
        }

        return null;
    }
}
