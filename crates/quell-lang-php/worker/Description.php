<?php

declare(strict_types=1);

namespace Quell;

use Closure;
use Countable;
use Generator;
use Illuminate\Validation\ValidationException;
use ReflectionClass;
use ReflectionMethod;
use Stringable;
use Throwable;

/** Values and errors, as the protocol writes them. */
final class Description
{
    private const MAX_ITEMS = 40;
    private const MAX_BYTES = 400;

    /** @return array{0?: mixed} The literal, if the value is small plain data. */
    public static function literal(mixed $value, int &$room = self::MAX_ITEMS): array
    {
        return match (true) {
            --$room < 0, is_string($value) && strlen($value) > self::MAX_BYTES => [],
            is_string($value) && preg_match('//u', $value) !== 1 => [['bytes' => array_values(unpack('C*', $value))]],
            is_float($value) => [['float' => self::floatText($value)]],
            is_array($value) => self::arrayLiteral($value, $room),
            default => is_scalar($value) || $value === null ? [$value] : [],
        };
    }

    /** @return array<string, mixed> */
    public static function returned(mixed $value, bool $inDetail): array
    {
        if (is_object($value)) {
            $laziness = [Generator::class => 'iterator', Closure::class => 'callable'][$value::class] ?? null;
            $seen = ['class' => self::symbol($value), 'laziness' => $laziness];

            return $inDetail ? $seen + self::details($value) : $seen;
        }
        $seen = ['class' => ['name' => strtok(get_debug_type($value), ' ')]];
        foreach (self::literal($value) as $literal) {
            $seen['literal'] = $literal;
        }
        if (is_array($value)) {
            $seen['length'] = count($value);
            $seen['keys'] = $inDetail ? array_slice(array_filter(array_keys($value), 'is_string'), 0, 40) : [];
        }

        return $seen;
    }

    /** @return array<string, mixed> */
    public static function raised(Throwable $error, Project $project): array
    {
        $place = 0;
        foreach ([['file' => $error->getFile(), 'line' => $error->getLine()], ...$error->getTrace()] as $frame) {
            if ($project->owns($frame['file'] ?? '')) {
                $place = crc32(substr($frame['file'], strlen($project->root)) . $frame['line']);
                break;
            }
        }
        $fields = $error instanceof ValidationException ? array_keys($error->validator->failed()) : [];

        return [
            'class' => self::symbol($error),
            'lineage' => self::lineage($error),
            'message' => self::wellFormedStart(substr($error->getMessage(), 0, 2000)),
            'origin' => Watch::$origins[$error] ?? null,
            'place' => $place,
            'fields' => array_map(static fn (int|string $field): string => explode('.', "{$field}")[0], $fields),
        ];
    }

    /**
     * @param array<mixed> $array
     * @return array{0?: mixed}
     */
    private static function arrayLiteral(array $array, int &$room): array
    {
        $entries = [];
        foreach ($array as $key => $item) {
            $entries[] = $entry = [...self::literal($key), ...self::literal($item, $room)];
            if (count($entry) < 2) {
                return [];
            }
        }
        $isList = array_keys($array) === array_keys($entries);

        return [$isList ? array_column($entries, 1) : ['map' => $entries]];
    }

    /** Exact under any `serialize_precision`, with the sign of a zero. */
    private static function floatText(float $number): string
    {
        return is_finite($number) && $number !== 0.0 ? sprintf('%.17e', $number) : var_export($number, true);
    }

    /** @return array{module: string, name: string} The nearest class that has a name. */
    private static function symbol(object $object): array
    {
        static $symbols = [];
        if (!isset($symbols[$object::class])) {
            $class = new ReflectionClass($object);
            $class = $class->isAnonymous() ? ($class->getParentClass() ?: new ReflectionClass('stdClass')) : $class;
            $module = $class->getNamespaceName() ?: ($class->isInternal() ? '' : '\\');
            $symbols[$object::class] = ['module' => $module, 'name' => $class->getShortName()];
        }

        return $symbols[$object::class];
    }

    /** @return list<string> */
    private static function lineage(object $object): array
    {
        static $lineages = [];

        return $lineages[$object::class] ??= array_values(preg_replace(
            '/.*\\\\/',
            '',
            [self::symbol($object)['name']] + class_parents($object) + class_implements($object),
        ));
    }

    /** @return array<string, mixed> */
    private static function details(object $object): array
    {
        $details = ['lineage' => self::lineage($object), 'properties' => []];
        $getters = array_map(static fn (string $name) => self::quietly([$object, $name]), self::getters($object));
        foreach (array_map(static fn ($value) => [$value], get_object_vars($object)) + $getters as $name => $value) {
            foreach ($value === [] ? [] : self::literal($value[0]) as $literal) {
                $details['properties'][] = [(string) $name, $literal];
            }
        }
        $text = $object instanceof Stringable ? self::quietly([$object, '__toString'])[0] ?? null : null;
        if ($text !== null && self::literal($text) === [$text]) {
            $details['text'] = $text;
        }
        if ($object instanceof Countable) {
            $details['length'] = self::quietly(static fn (): int => max(0, count($object)))[0] ?? null;
        }

        return $details;
    }

    /** @return array<string, string> The methods that only show a property, by their call: `getName()`. */
    private static function getters(object $object): array
    {
        $properties = preg_replace('/^\0.*\0/s', '', array_map('strval', array_keys((array) $object)));
        $getters = [];
        foreach ((new ReflectionClass($object))->getMethods(ReflectionMethod::IS_PUBLIC) as $method) {
            $shown = lcfirst(preg_replace('/^(get|is)(?=[A-Z])/', '', $method->name));
            $isPlain = $method->getNumberOfParameters() === 0 && $method->getEndLine() - $method->getStartLine() <= 3;
            if ($isPlain && !$method->isStatic() && in_array($shown, $properties, true)) {
                $getters["{$method->name}()"] = $method->name;
            }
        }

        return $getters;
    }

    /** @return array{0?: mixed} */
    private static function quietly(callable $read): array
    {
        try {
            return [$read()];
        } catch (Throwable) {
            return [];
        }
    }

    /** A test could not spell bytes that JSON has replaced. */
    private static function wellFormedStart(string $text): string
    {
        return preg_match('//u', $text) === 1 ? $text : preg_replace('/[\x80-\xFF].*/s', '', $text);
    }
}
