<?php

declare(strict_types=1);

namespace Ledger\Tests;

use Ledger\Account;
use Ledger\Money;
use PHPUnit\Framework\TestCase;

final class AccountTest extends TestCase
{
    public function testDepositAddsToTheBalance(): void
    {
        $account = new Account();

        $this->assertSame(500, $account->deposit(Money::of(500, 'EUR')));
    }
}
