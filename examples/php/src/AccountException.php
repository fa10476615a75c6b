<?php

declare(strict_types=1);

namespace Ledger;

use DomainException;

final class AccountException extends DomainException
{
    public static function closed(): self
    {
        return new self('The account is closed.');
    }

    public static function shortBy(int $cents): self
    {
        return new self(sprintf('The account is short by %d cents.', $cents));
    }
}
