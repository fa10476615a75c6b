use crate::{Case, check};

#[test]
fn a_doc_line_and_its_guard_are_one_constraint() {
    check(Case {
        python: r#"
def charge(amount):
    """Charges.

    Args:
        amount: Must be greater than 0.

    Raises:
        Refused: If amount is not positive.
    """
    if amount <= 0:
        raise Refused("too small")
"#,
        javascript: r#"
/**
 * Charges.
 * @param amount Must be greater than 0.
 * @throws {Refused} If amount is not positive.
 */
export function charge(amount) {
    if (amount <= 0) throw new Refused("too small");
}
"#,
        php: r#"
/**
 * Charges.
 * @param int $amount Must be greater than 0.
 * @throws Refused If amount is not positive.
 */
function charge($amount) {
    if ($amount <= 0) throw new Refused("too small");
}
"#,
        expected: &["Boundary charge: amount must be greater than 0 (3)"],
    });
}

#[test]
fn promises_that_no_guard_keeps() {
    check(Case {
        python: r#"
def ship(weight, zone):
    """Ships.

    :param weight: Cannot exceed 500.
    :param zone: One of EU, US.
    :raises Offline: When the carrier is down.
    :returns: A dict with the keys "id" and "price".
    """
    return weight.quote(zone)
"#,
        javascript: r#"
/**
 * Ships.
 * @param weight Cannot exceed 500.
 * @param zone One of EU, US.
 * @throws {Offline} When the carrier is down.
 * @returns An object with the keys "id" and "price".
 */
export function ship(weight, zone) {
    return weight.quote(zone);
}
"#,
        php: r#"
/**
 * Ships.
 * @param mixed $weight Cannot exceed 500.
 * @param string $zone One of EU, US.
 * @throws Offline When the carrier is down.
 * @return array An array with the keys "id" and "price".
 */
function ship($weight, $zone) {
    return $weight->quote($zone);
}
"#,
        expected: &[
            "Boundary ship: weight must be at most 500 (1)",
            "EnumValid ship: zone must be one of 'EU', 'US' (1)",
            "MustRaise ship: raises (1)",
            "MustReturn ship: returns the keys id, price (1)",
        ],
    });
}

#[test]
fn prose_with_nothing_to_check() {
    check(Case {
        python: r#"
def greet(name):
    """Greets. The name should look nice.

    Returns
    -------
    Whatever seems friendly.
    """
    return name
"#,
        javascript: r#"
/**
 * Greets. The name should look nice.
 * @returns Whatever seems friendly.
 */
export function greet(name) {
    return name;
}
"#,
        php: r#"
/**
 * Greets. The name should look nice.
 * @return mixed Whatever seems friendly.
 */
function greet($name) {
    return $name;
}
"#,
        expected: &[],
    });
}
