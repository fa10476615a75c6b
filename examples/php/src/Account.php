<?php

declare(strict_types=1);

namespace Ledger;

final class Account
{
    private int $cents = 0;
    private bool $isClosed = false;

    public function deposit(Money $amount): int
    {
        if ($this->isClosed) {
            throw AccountException::closed();
        }

        return $this->cents += $amount->cents;
    }

    public function withdraw(Money $amount): int
    {
        if ($amount->cents > $this->cents) {
            throw AccountException::shortBy($amount->cents - $this->cents);
        }

        return $this->cents -= $amount->cents;
    }

    public function close(): void
    {
        $this->isClosed = true;
    }
}
