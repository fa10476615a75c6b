<?php

declare(strict_types=1);

namespace Quell;

use ReflectionClass;
use Throwable;

/** Loads into the worker the vendor classes that its forks turn out to need. */
final class Preloader
{
    /** A line that is no part of a declaration, and so would run in the worker. */
    private const STATEMENT = '/^(if|try|function|const|require|include|return|[@$]|[\\\\\w]+(\(|::))/m';

    /** @var array<string, true> The files that are loaded, which a bootstrap may still `require`. */
    public static array $loaded = [];

    /** @var array<string, true> The classes that the worker has been offered. Forks inherit it. */
    private static array $offered = [];

    /** @return array<string, string> The files of this process's new vendor classes, by class. */
    public static function candidates(Project $project): array
    {
        $files = [];
        if (!Child::canFork() || $project->isPest) {
            return $files;
        }
        foreach (array_diff_key(self::declared(), self::$offered) as $name => $_) {
            $class = new ReflectionClass($name);
            $file = (string) $class->getFileName();
            $isAutoloaded = $class->name === $name && basename($file) === "{$class->getShortName()}.php";
            $isOurs = str_starts_with($file, __DIR__) || str_starts_with($file, $project->temp);
            $isComposer = dirname($file) === "{$project->vendor}/composer" || str_starts_with($file, 'phar:');
            $files[$name] = $isAutoloaded && !$isOurs && !$isComposer && !$project->owns($file) ? $file : '';
        }

        return $files;
    }

    /** @return array<string, int> */
    public static function declared(): array
    {
        return array_flip([...get_declared_classes(), ...get_declared_interfaces(), ...get_declared_traits()]);
    }

    /** @param array<string, string> $files */
    public function load(array $files): void
    {
        self::$offered += array_fill_keys(array_keys($files), true);
        $files = array_filter($files, static function (string $file): bool {
            return $file !== '' && is_file($file) && preg_match(self::STATEMENT, file_get_contents($file)) === 0;
        });
        // A class that cannot be linked may be a fatal error, so a fork tries first and names the culprits.
        for ($tries = 0; $files !== [] && $tries < 8; $tries++) {
            $child = Child::fork(static function (Channel $channel) use ($files): void {
                $channel->send(self::declareAll($files, $channel));
            });
            $last = '';
            while (is_string($event = $child->channel->receive(Worker::LOAD_SECONDS))) {
                $last = $event;
            }
            $child->end();
            if ($event === []) {
                self::declareAll($files, null);
                self::$loaded += array_fill_keys($files, true);

                return;
            }
            $files = array_diff_key($files, array_flip($event ?? [$last]));
        }
    }

    /**
     * @param array<string, string> $files
     * @return list<string> The classes that need one that is not preloaded.
     */
    private static function declareAll(array $files, ?Channel $progress): array
    {
        $autoload = static function (string $class) use ($files): void {
            if (isset($files[$class])) {
                require $files[$class];
            }
        };
        spl_autoload_register($autoload);
        FileWrapper::install();
        $failed = [];
        foreach (array_keys($files) as $class) {
            $progress?->send($class);
            try {
                interface_exists($class, false) || trait_exists($class, false) || @class_exists($class);
            } catch (Throwable) {
                $failed[] = $class;
            }
        }
        stream_wrapper_restore('file');
        spl_autoload_unregister($autoload);

        return $failed;
    }
}
