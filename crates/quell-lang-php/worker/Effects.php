<?php

declare(strict_types=1);

namespace Quell;

use RuntimeException;

/** Notes what code attempts outside its temp folder. The sandbox is what enforces; this gives names. */
final class Effects
{
    /** @var array<string, true> */
    public static array $attempted = [];

    /** The code was called with made-up arguments, so its attempts are also refused. */
    public static bool $refuses = false;

    public static bool $isProbing = false;

    /** The code drew on the clock, on chance or on the machine. */
    public static bool $isVolatile = false;

    /** @var list<string> */
    public static array $writable = [];

    /** Set by PHP, as this class also stands in for the wrappers that fetch a URL. */
    public mixed $context = null;

    /** @param list<string> $writable */
    public static function observe(array $writable, bool $refusesUrls): void
    {
        self::$writable = $writable;
        $schemes = $refusesUrls ? ['http', 'https', 'ftp', 'ftps'] : [];
        foreach (array_intersect($schemes, stream_get_wrappers()) as $scheme) {
            stream_wrapper_unregister($scheme);
            stream_wrapper_register($scheme, self::class);
        }
    }

    /** @return list<string> */
    public static function take(): array
    {
        [$attempted, self::$attempted] = [self::$attempted, []];

        return array_keys($attempted);
    }

    public static function attempt(string $effect): void
    {
        self::$attempted[$effect] = true;
        if (self::$refuses) {
            throw new RuntimeException("Quell blocked this: {$effect}");
        }
    }

    public static function mayChange(string $effect, string $path): bool
    {
        if (self::isWritable($path)) {
            return true;
        }
        if (count(self::$attempted) < 20) {
            self::$attempted["{$effect} {$path}"] = true;
        }

        return !self::$refuses;
    }

    /** What a probe reads outside its own folder belongs to this machine, and may be a secret. */
    public static function mayRead(string $path): bool
    {
        if (!self::$isProbing || self::isWritable($path)) {
            return true;
        }
        self::$isVolatile = true;

        return !str_starts_with(basename($path), '.env');
    }

    // phpcs:ignore PSR1.Methods.CamelCapsMethodName -- PHP chooses this name.
    public function stream_open(): bool
    {
        self::$attempted['network'] = true;

        return false;
    }

    private static function isWritable(string $path): bool
    {
        $known = str_starts_with($path, 'file://') ? substr($path, 7) : $path;
        while (!str_contains($known, "\0") && ($real = realpath($known)) === false && dirname($known) !== $known) {
            $known = dirname($known);
        }
        foreach ([...self::$writable, '/dev/null'] as $folder) {
            if (str_starts_with(($real ?? '') . '/', "{$folder}/")) {
                return true;
            }
        }

        return false;
    }
}
