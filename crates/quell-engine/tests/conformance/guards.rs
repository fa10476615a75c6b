use crate::{Case, check};

#[test]
fn bounds_with_a_constant() {
    check(Case {
        python: r#"
MAX = 500
def charge(amount):
    if amount <= 0:
        raise ValueError("too small")
    elif MAX < amount:
        raise ValueError("too large")
"#,
        javascript: r#"
const MAX = 500;
export function charge(amount) {
    if (amount <= 0) throw new RangeError("too small");
    else if (MAX < amount) throw new RangeError("too large");
}
"#,
        php: r#"
const MAX = 500;
function charge($amount) {
    if ($amount <= 0) throw new \RangeException("too small");
    elseif (MAX < $amount) throw new \RangeException("too large");
}
"#,
        expected: &[
            "Boundary charge: amount must be greater than 0 (3)",
            "Boundary charge: amount must be at most 500 (3)",
        ],
    });
}

#[test]
fn a_length_and_a_missing_value() {
    check(Case {
        python: r#"
def rename(name):
    if name is None:
        raise TypeError("no name")
    if len(name) > 20:
        raise ValueError("too long")
"#,
        javascript: r#"
export function rename(name) {
    if (name === null) throw new TypeError("no name");
    if (name.length > 20) throw new RangeError("too long");
}
"#,
        php: r#"
function rename($name) {
    if ($name === null) throw new \TypeError("no name");
    if (strlen($name) > 20) throw new \LengthException("too long");
}
"#,
        expected: &[
            "NotNone rename: name must not be null (1)",
            "Boundary rename: the length of name must be at most 20 (3)",
        ],
    });
}

#[test]
fn allowed_and_forbidden_values() {
    check(Case {
        python: r#"
CODES = ["USD", "EUR"]
def pay(currency, user):
    if currency not in CODES:
        raise ValueError("unknown")
    if user in ["root", "admin"]:
        raise ValueError("reserved")
"#,
        javascript: r#"
const CODES = ["USD", "EUR"];
export function pay(currency, user) {
    if (!CODES.includes(currency)) throw new Error("unknown");
    if (["root", "admin"].includes(user)) throw new Error("reserved");
}
"#,
        php: r#"
const CODES = ["USD", "EUR"];
function pay($currency, $user) {
    if (!in_array($currency, CODES, true)) throw new \Exception("unknown");
    if (in_array($user, ["root", "admin"])) throw new \Exception("reserved");
}
"#,
        expected: &[
            "EnumValid pay: currency must be one of 'USD', 'EUR' (1)",
            "EnumInvalid pay: user must not be any of 'root', 'admin' (1)",
        ],
    });
}

#[test]
fn the_last_arm_of_a_switch() {
    check(Case {
        python: r#"
def rate(size):
    match size:
        case "s":
            return 1
        case "m" | "l":
            return 2
        case _:
            raise ValueError("unknown")
"#,
        javascript: r#"
export function rate(size) {
    switch (size) {
        case "s": return 1;
        case "m": case "l": return 2;
        default: throw new Error("unknown");
    }
}
"#,
        php: r#"
function rate($size) {
    return match ($size) {
        "s" => 1,
        "m", "l" => 2,
        default => throw new \Exception("unknown"),
    };
}
"#,
        expected: &["EnumValid rate: size must be one of 's', 'm', 'l' (1)"],
    });
}

#[test]
fn a_handler_that_raises_anew_and_one_that_passes_on() {
    check(Case {
        python: r#"
def load(read):
    try:
        read()
    except OSError:
        raise ValueError("unreadable")
    try:
        read()
    except OSError as error:
        raise error
"#,
        javascript: r#"
export function load(read) {
    try { read(); } catch (error) { throw new Error("unreadable"); }
    try { read(); } catch (error) { throw error; }
}
"#,
        php: r#"
function load($read) {
    try { $read(); } catch (\Exception $error) { throw new \Exception("unreadable"); }
    try { $read(); } catch (\Exception $error) { throw $error; }
}
"#,
        expected: &["MustRaise load: raises (1)", "MustRaise load: raises (1)"],
    });
}

#[test]
fn a_class_with_a_constant_and_state() {
    check(Case {
        python: r#"
class Tank:
    LIMIT = 10
    def __init__(self, size):
        if size > self.LIMIT:
            raise ValueError("too large")
    def fill(self):
        if self.closed:
            raise RuntimeError("closed")
"#,
        javascript: r#"
export class Tank {
    static LIMIT = 10;
    constructor(size) { if (size > Tank.LIMIT) throw new Error("too large"); }
    fill() { if (this.closed) throw new Error("closed"); }
}
"#,
        php: r#"
class Tank {
    const LIMIT = 10;
    function __construct($size) { if ($size > self::LIMIT) throw new \Exception("too large"); }
    function fill() { if ($this->closed) throw new \Exception("closed"); }
}
"#,
        expected: &[
            "Boundary Tank: size must be at most 10 (3)",
            "MustRaise Tank.fill: raises (1)",
        ],
    });
}

#[test]
fn a_range_inside_a_generator_s_loop() {
    check(Case {
        python: r#"
def shares(items):
    for item in items:
        if not (item >= 0 and item <= 1):
            raise ValueError("no share")
        yield item
"#,
        javascript: r#"
export function* shares(items) {
    for (const item of items) {
        if (!(item >= 0 && item <= 1)) throw new Error("no share");
        yield item;
    }
}
"#,
        php: r#"
function shares($items) {
    foreach ($items as $item) {
        if (!($item >= 0 && $item <= 1)) throw new \Exception("no share");
        yield $item;
    }
}
"#,
        expected: &["Boundary shares: raises (5)"],
    });
}

#[test]
fn an_ignored_guard() {
    check(Case {
        python: r#"
def stop(code):
    # quell-ignore: cannot happen
    if code == 7:
        raise ValueError("seven")
"#,
        javascript: r#"
export function stop(code) {
    // quell-ignore: cannot happen
    if (code === 7) throw new Error("seven");
}
"#,
        php: r#"
function stop($code) {
    // quell-ignore: cannot happen
    if ($code === 7) throw new \Exception("seven");
}
"#,
        expected: &["EnumInvalid stop: code must not be 7 (1, ignored: cannot happen)"],
    });
}
