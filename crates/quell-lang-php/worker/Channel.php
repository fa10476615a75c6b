<?php

declare(strict_types=1);

namespace Quell;

/** Lines of JSON, to and from another process. */
final class Channel
{
    private const JSON = JSON_INVALID_UTF8_SUBSTITUTE | JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE;

    /** The last read gave nothing because its time ran out, and not because the other side is gone. */
    public bool $timedOut = false;

    private string $unread = '';

    /**
     * @param resource $input
     * @param resource $output
     */
    public function __construct(private mixed $input, private mixed $output)
    {
        stream_set_read_buffer($input, 0);
        stream_set_timeout($output, -1);
    }

    /** Stdin is left to the code under test. */
    public static function inherited(): self
    {
        return new self(fopen('php://fd/3', 'rb'), fopen('php://fd/4', 'wb'));
    }

    public static function encode(mixed $message): string
    {
        return json_encode($message, self::JSON) . "\n";
    }

    public function send(mixed $message): void
    {
        $this->write(self::encode($message));
    }

    public function write(string $lines): void
    {
        if ($lines !== '') {
            @fwrite($this->output, $lines);
        }
    }

    public function receive(?float $seconds = null): mixed
    {
        $line = $this->line($seconds);

        return $line === null ? null : json_decode($line, true);
    }

    public function line(?float $seconds = null): ?string
    {
        $searched = 0;
        while (($end = strpos($this->unread, "\n", $searched)) === false) {
            $searched = strlen($this->unread);
            $this->timedOut = !$this->becomesReadable($seconds);
            $more = $this->timedOut ? '' : (string) @fread($this->input, 65536);
            if ($more === '') {
                return null;
            }
            $this->unread .= $more;
        }
        $line = substr($this->unread, 0, $end + 1);
        $this->unread = substr($this->unread, $end + 1);

        return $line;
    }

    private function becomesReadable(?float $seconds): bool
    {
        $streams = [$this->input];
        $none = null;
        $micros = $seconds === null ? null : (int) (fmod($seconds, 1) * 1e6);

        return @stream_select($streams, $none, $none, $seconds === null ? null : (int) $seconds, $micros) !== 0;
    }
}
