<?php

declare(strict_types=1);

namespace Quell;

use Error;
use WeakMap;

/** What the marks in watched text have seen. */
final class Watch
{
    /** @var array<int, true> */
    public static array $hits = [];

    /** How many more hits the running probe may make. */
    public static int $budget = PHP_INT_MAX;

    public static bool $reachedAct = false;

    /** @var array<int, array{0?: mixed}> The last left operand of each comparison, where it is plain. */
    public static array $left = [];

    /** @var array<int, int> The comparisons whose operands are wanted, as keys. */
    public static array $wanted = [];

    /** @var array<int, array{left: array{0?: mixed}, right: array{0?: mixed}}> */
    public static array $operands = [];

    /** @var WeakMap<object, int>|null The mark of the place that threw each error. */
    public static ?WeakMap $origins = null;

    /** @return list<int> */
    public static function takeHits(): array
    {
        [$hits, self::$hits] = [self::$hits, []];

        return array_keys($hits);
    }

    /** The code may catch this, but then meets it again at its next mark. */
    public static function stop(): void
    {
        self::$budget = -1;

        throw new Error('Quell stopped this call');
    }
}
