//! One small module in each language, with a runner and no tests.

use crate::support::Project;

pub const PYTHON: &str = r#"
def split_total(total: int, people: int):
    return total // people

def average(numbers: list[int]):
    return sum(numbers) / len(numbers)

class Wallet:
    def __init__(self, owner: str):
        self.balance = 0

    def deposit(self, amount: int):
        self.balance += amount
        return self.balance
"#;

pub const JAVASCRIPT: &str = r#"
function splitTotal(total, people) {
  return Math.floor(total / people);
}

/** @param {number[]} numbers */
function average(numbers) {
  return numbers.reduce((sum, number) => sum + number) / numbers.length;
}

class Wallet {
  constructor(owner) {
    this.balance = 0;
  }

  /** @param {number} amount */
  deposit(amount) {
    this.balance += amount;
    return this.balance;
  }
}

module.exports = { splitTotal, average, Wallet };
"#;

pub const PHP: &str = r#"<?php
namespace Shop;

class Wallet
{
    private int $balance = 0;

    public static function splitTotal(int $total, int $people)
    {
        return intdiv($total, $people);
    }

    /** @param int[] $numbers */
    public static function average(array $numbers)
    {
        return array_sum($numbers) / count($numbers);
    }

    public function deposit(int $amount)
    {
        $this->balance += $amount;
        return $this->balance;
    }
}
"#;

pub fn python(source: &str) -> Project {
    Project::new(&[
        ("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = [\".\"]\n"),
        ("wallet.py", source),
    ])
}

pub fn javascript(source: &str) -> Project {
    Project::new(&[
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
        ("wallet.js", source),
    ])
}

pub fn php(source: &str) -> Project {
    let project = Project::new(&[
        ("composer.json", r#"{"autoload": {"psr-4": {"Shop\\": "src/"}}}"#),
        (
            "phpunit.xml",
            r#"<phpunit bootstrap="vendor/autoload.php"><testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites></phpunit>"#,
        ),
        ("src/Wallet.php", source),
    ]);
    project.run("composer", &["dump-autoload", "--quiet", "--no-interaction"]).exits(0);
    project
}
