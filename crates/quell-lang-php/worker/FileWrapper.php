<?php

declare(strict_types=1);

namespace Quell;

use Closure;

// phpcs:disable PSR1.Methods.CamelCapsMethodName -- PHP chooses these names.

/** Stands in for `file://`, to serve texts from memory and to see writes. All else passes through. */
final class FileWrapper
{
    private const FOR_INCLUDE = 128;

    /** @var resource|null Set by PHP. */
    public mixed $context = null;

    /** @var resource|false */
    private mixed $handle = false;

    public static function install(): void
    {
        stream_wrapper_unregister('file');
        stream_wrapper_register('file', self::class);
    }

    public function stream_open(string $path, string $mode, int $options, ?string &$openedPath): bool
    {
        $isRead = strpbrk($mode, 'waxc+') === false;
        $isCode = ($options & self::FOR_INCLUDE) !== 0;
        if (!$isCode && !($isRead ? Effects::mayRead($path) : Effects::mayChange('write', $path))) {
            return false;
        }
        $this->handle = self::natively(function () use ($path, $mode, $options, $isRead, $isCode, &$openedPath) {
            $usesPath = ($options & STREAM_USE_PATH) !== 0;
            if (!$isCode) {
                $text = $isRead ? Sources::data($path) : null;

                return $text === null ? fopen($path, $mode, $usesPath, $this->context) : self::memory($text);
            }
            $openedPath = stream_resolve_include_path($path) ?: null;
            $code = $openedPath !== null && is_file($openedPath) ? Sources::code($openedPath) : false;

            return $code === false ? false : self::memory($code);
        });

        return $this->handle !== false;
    }

    public function stream_read(int $count): string|false
    {
        return fread($this->handle, $count);
    }

    public function stream_write(string $data): int|false
    {
        return fwrite($this->handle, $data);
    }

    public function stream_eof(): bool
    {
        return feof($this->handle);
    }

    public function stream_seek(int $offset, int $whence): bool
    {
        return fseek($this->handle, $offset, $whence) === 0;
    }

    public function stream_tell(): int
    {
        return (int) ftell($this->handle);
    }

    public function stream_flush(): bool
    {
        return fflush($this->handle);
    }

    public function stream_close(): void
    {
        fclose($this->handle);
    }

    /** @return array<int|string, int>|false */
    public function stream_stat(): array|false
    {
        return fstat($this->handle);
    }

    /** PHP asks with no operation whether locks are supported. */
    public function stream_lock(int $operation): bool
    {
        return $operation === 0 || flock($this->handle, $operation);
    }

    public function stream_truncate(int $size): bool
    {
        return ftruncate($this->handle, $size);
    }

    public function stream_set_option(int $option, int $first, ?int $second): bool
    {
        return $option === STREAM_OPTION_BLOCKING && stream_set_blocking($this->handle, (bool) $first);
    }

    /** @return resource */
    public function stream_cast(int $as): mixed
    {
        return $this->handle;
    }

    public function stream_metadata(string $path, int $option, mixed $value): bool
    {
        $effect = $option === STREAM_META_TOUCH ? 'write' : 'chmod';

        return Effects::mayChange($effect, $path) && self::aloud(static fn (): bool => match ($option) {
            STREAM_META_TOUCH => touch($path, ...$value),
            STREAM_META_OWNER, STREAM_META_OWNER_NAME => chown($path, $value),
            STREAM_META_GROUP, STREAM_META_GROUP_NAME => chgrp($path, $value),
            default => chmod($path, $value),
        });
    }

    /** @return array<int|string, int>|false */
    public function url_stat(string $path, int $flags): array|false
    {
        return self::natively(static fn () => ($flags & STREAM_URL_STAT_LINK) !== 0 ? lstat($path) : stat($path));
    }

    public function unlink(string $path): bool
    {
        return Effects::mayChange('delete', $path) && self::aloud(static fn (): bool => unlink($path));
    }

    public function rename(string $from, string $to): bool
    {
        return Effects::mayChange('delete', $from)
            && Effects::mayChange('write', $to)
            && self::aloud(static fn (): bool => rename($from, $to));
    }

    public function mkdir(string $path, int $mode, int $options): bool
    {
        $isRecursive = ($options & STREAM_MKDIR_RECURSIVE) !== 0;

        return Effects::mayChange('write', $path) && self::aloud(static fn () => mkdir($path, $mode, $isRecursive));
    }

    public function rmdir(string $path): bool
    {
        return Effects::mayChange('delete', $path) && self::aloud(static fn (): bool => rmdir($path));
    }

    public function dir_opendir(string $path): bool
    {
        $this->handle = self::natively(static fn () => opendir($path));

        return $this->handle !== false;
    }

    public function dir_readdir(): string|false
    {
        return readdir($this->handle);
    }

    public function dir_rewinddir(): bool
    {
        rewinddir($this->handle);

        return true;
    }

    public function dir_closedir(): bool
    {
        closedir($this->handle);

        return true;
    }

    /** PHP warns when a wrapper cannot open a file, but other failures have to be told here. */
    private static function aloud(Closure $operation): bool
    {
        $isDone = self::natively($operation, $warning);
        if ($warning !== null) {
            trigger_error($warning, E_USER_WARNING);
        }

        return $isDone;
    }

    /** Runs with PHP's own wrapper, out of sight of the project's error handler. */
    private static function natively(Closure $operation, ?string &$warning = null): mixed
    {
        set_error_handler(static function (int $level, string $message) use (&$warning): bool {
            $warning = $message;

            return true;
        });
        stream_wrapper_restore('file');
        try {
            return $operation();
        } finally {
            self::install();
            restore_error_handler();
        }
    }

    /** @return resource */
    private static function memory(string $text): mixed
    {
        $stream = fopen('php://memory', 'w+b');
        fwrite($stream, $text);
        rewind($stream);

        return $stream;
    }
}
