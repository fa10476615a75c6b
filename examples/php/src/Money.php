<?php

declare(strict_types=1);

namespace Ledger;

use InvalidArgumentException;

final class Money
{
    private function __construct(public readonly int $cents, public readonly string $currency)
    {
    }

    public static function of(int $cents, string $currency): self
    {
        if ($cents < 0) {
            throw new InvalidArgumentException('An amount cannot be negative.');
        }
        if (preg_match('/^[A-Z]{3}$/', $currency) !== 1) {
            throw new InvalidArgumentException("{$currency} is not a currency code.");
        }

        return new self($cents, $currency);
    }

    public function symbol(): string
    {
        return match ($this->currency) {
            'EUR' => '€',
            'USD' => '$',
            default => throw new InvalidArgumentException("No symbol is known for {$this->currency}."),
        };
    }
}
