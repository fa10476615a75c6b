<?php

declare(strict_types=1);

namespace Quell;

use WeakMap;

// Watched text, rewritten text and probes call these. Those that precede `??` give null.

function mark(int $mark): mixed
{
    Watch::$hits[$mark * 2 + 1] = true;

    return --Watch::$budget < 0 ? Watch::stop() : null;
}

function branch(int $mark, mixed $condition): mixed
{
    Watch::$hits[$mark * 2 + ($condition ? 1 : 0)] = true;

    return --Watch::$budget < 0 ? Watch::stop() : $condition;
}

function error(int $mark, mixed $error): mixed
{
    mark($mark);
    if (\is_object($error)) {
        Watch::$origins ??= new WeakMap();
        Watch::$origins[$error] = $mark;
    }

    return $error;
}

/** An object is never kept, since that would put off its destructor. */
function left(int $mark, mixed $value): mixed
{
    Watch::$left[$mark] = \is_scalar($value) || $value === null ? [$value] : [];

    return $value;
}

function right(int $mark, mixed $value): mixed
{
    $left = Watch::$left[$mark][0] ?? null;
    $areNumbers = (\is_int($left) || \is_float($left)) && (\is_int($value) || \is_float($value));
    Watch::$hits[$mark * 2 + ($areNumbers && abs($left - $value) > 1 ? 0 : 1)] = true;
    if (isset(Watch::$wanted[$mark])) {
        Watch::$operands[$mark] = ['left' => Watch::$left[$mark] ?? [], 'right' => \is_object($value) ? [] : [$value]];
    }

    return $value;
}

/** The steps of a probe are over. */
function act(): void
{
    Watch::$reachedAct = true;
    Watch::$hits = Watch::$operands = [];
}

function folder(): string
{
    return Prober::$current->folder();
}

function effect(string $name): mixed
{
    Effects::attempt($name);

    return null;
}

function volatile(): mixed
{
    Effects::$isVolatile = true;

    return null;
}

function sleeping(): mixed
{
    return Effects::$isProbing ? Watch::stop() : null;
}
