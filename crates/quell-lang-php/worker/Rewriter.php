<?php

declare(strict_types=1);

namespace Quell;

use PhpToken;

/** Puts a notice before each call that no stream wrapper can see. Line numbers stay as they are. */
final class Rewriter
{
    private const CALLS = [
        "effect('subprocess')" => 'exec|shell_exec|system|passthru|popen|proc_open|pcntl_exec|pcntl_fork|mail',
        "effect('kill')" => 'posix_kill',
        "effect('network')" => 'curl_exec|curl_multi_exec|p?fsockopen|stream_socket_(client|server)|socket_connect'
            . '|socket_sendto|ftp_(ssl_)?connect|gethostbynamel?|dns_get_record|checkdnsrr|getmxrr|get_headers'
            . '|mysqli_(real_)?connect|pg_p?connect|ldap_bind',
        'volatile()' => '(micro|hr)?time|(gm)?date|date_create(_immutable)?|strtotime|(mt_|array_)?rand|uniqid'
            . '|random_(int|bytes)|(str_)?shuffle|lcg_value|openssl_random_pseudo_bytes|password_hash|tempnam'
            . '|spl_object_(id|hash)|getenv|getmypid|gethostname|getcwd|php_uname|DateTime(Immutable)?(?=\((\)|.now))',
        'sleeping()' => 'sleep|usleep|time_nanosleep|time_sleep_until',
    ];

    private const NOT_A_CALL = [T_OBJECT_OPERATOR, T_NULLSAFE_OBJECT_OPERATOR, T_DOUBLE_COLON, T_FUNCTION, T_ATTRIBUTE];

    public static function rewrite(string $code): string
    {
        $isRunner = str_contains(substr($code, 0, 400), 'Sebastian Bergmann');
        if ($isRunner || !self::mayHoldCall($code)) {
            return $code;
        }
        $tokens = PhpToken::tokenize($code);
        $texts = array_column($tokens, 'text');
        $places = array_keys(array_filter($tokens, static fn (PhpToken $token): bool => !$token->isIgnorable()));
        $isInBackticks = false;
        foreach ($places as $rank => $place) {
            $token = $tokens[$place];
            if ($token->id === ord('`')) {
                $isInBackticks = !$isInBackticks;
                $texts[$place] = $isInBackticks ? "(\\Quell\\effect('subprocess') ?? `" : '`)';
            } elseif ($token->is([T_STRING, T_NAME_FULLY_QUALIFIED]) && $rank > 0) {
                self::noteCall($tokens, $texts, $places[$rank - 1], $place, $places[$rank + 1] ?? $place);
            }
        }

        return implode('', $texts);
    }

    private static function mayHoldCall(string $code): bool
    {
        $calls = '/(?<![\w>:$])(' . implode('|', self::CALLS) . ')\s*\(/i';

        return preg_match($calls, $code) === 1 || str_contains($code, '`') && preg_match('/^\s*[^\s*\/].*`/m', $code);
    }

    /**
     * @param list<PhpToken> $tokens
     * @param list<string> $texts
     */
    private static function noteCall(array $tokens, array &$texts, int $before, int $name, int $after): void
    {
        $previous = $tokens[$before];
        if ($tokens[$after]->text !== '(' || $previous->is(self::NOT_A_CALL) || $previous->text === '&') {
            return;
        }
        $call = ltrim($tokens[$name]->text, '\\') . '(' . ($tokens[$after + 1]->text ?? '');
        $isNew = $previous->is(T_NEW);
        // `new` may also stand in a constant expression, as the default of a parameter.
        if ($isNew !== str_starts_with($call, 'DateTime') || $isNew && self::isDefault($tokens, $before)) {
            return;
        }
        foreach (self::CALLS as $notice => $names) {
            if (preg_match("/^({$names})\\(/i", $call) === 1 && ($end = self::closing($tokens, $after)) !== null) {
                $start = $isNew ? $before : $name;
                $texts[$start] = "(\\Quell\\{$notice} ?? {$texts[$start]}";
                $texts[$end] .= ')';
            }
        }
    }

    /** @param list<PhpToken> $tokens */
    private static function isDefault(array $tokens, int $place): bool
    {
        while ($place > 0 && !$tokens[$place]->is([';', '{', T_FUNCTION, T_FN, T_CONST, T_STATIC, T_ATTRIBUTE])) {
            $place--;
        }

        return !$tokens[$place]->is([';', '{']);
    }

    /** @param list<PhpToken> $tokens */
    private static function closing(array $tokens, int $opening): ?int
    {
        for ($depth = 0, $place = $opening; isset($tokens[$place]); $place++) {
            $depth += [ord('(') => 1, ord(')') => -1][$tokens[$place]->id] ?? 0;
            if ($depth === 0) {
                return $place;
            }
        }

        return null;
    }
}
