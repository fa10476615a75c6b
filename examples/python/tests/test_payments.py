import pytest

from shop import charge, refund


def test_charge_is_paid():
    assert charge(1999, "EUR")["status"] == "paid"


def test_charge_rejects_unknown_currency():
    with pytest.raises(ValueError, match="unsupported currency"):
        charge(1999, "XYZ")


def test_refund_of_half():
    assert refund(2000, 50) == 1000
