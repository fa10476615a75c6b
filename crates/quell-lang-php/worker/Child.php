<?php

declare(strict_types=1);

namespace Quell;

use Closure;
use RuntimeException;
use Throwable;

/** A process that does one piece of work, and is then ended. */
final class Child
{
    private const SIGKILL = 9;

    private function __construct(public Channel $channel, private Closure $ending)
    {
    }

    public static function canFork(): bool
    {
        return function_exists('pcntl_fork') && function_exists('posix_kill');
    }

    /** @param Closure(Channel): void $work */
    public static function fork(Closure $work): self
    {
        [$ours, $theirs] = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, STREAM_IPPROTO_IP);
        $pid = pcntl_fork();
        if ($pid < 0) {
            throw new RuntimeException('cannot fork');
        }
        if ($pid === 0) {
            fclose($ours);
            mt_srand();
            self::finish($work, new Channel($theirs, $theirs));
        }
        fclose($theirs);

        return new self(new Channel($ours, $ours), static function () use ($pid): void {
            posix_kill($pid, self::SIGKILL);
            pcntl_waitpid($pid, $status);
        });
    }

    /** @param list<string> $command */
    public static function spawn(array $command): self
    {
        $process = proc_open($command, [3 => ['pipe', 'r'], 4 => ['pipe', 'w']], $pipes);
        if ($process === false) {
            throw new RuntimeException("cannot start {$command[0]}");
        }

        return new self(new Channel($pipes[4], $pipes[3]), static function () use ($process): void {
            proc_terminate($process, self::SIGKILL);
            proc_close($process);
        });
    }

    public function end(): void
    {
        ($this->ending)();
    }

    /** A fork must never return or throw into the code of its parent. */
    private static function finish(Closure $work, Channel $channel): void
    {
        try {
            $work($channel);
        } catch (Throwable $error) {
            echo $error->getMessage(), "\n";
        }
        exit(0);
    }
}
