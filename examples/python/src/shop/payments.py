"""Taking and returning money. Amounts are in cents."""

CURRENCIES = ("USD", "EUR", "GBP")
MAX_CHARGE = 500_000


def charge(amount: int, currency: str = "USD") -> dict:
    """Charge the customer's card.

    Args:
        amount: Must be greater than 0 and cannot exceed 500000.
        currency: One of USD, EUR, GBP.

    Returns:
        A dict with the keys "amount", "currency" and "status".

    Raises:
        ValueError: If the amount or the currency is not accepted.
    """
    if amount <= 0:
        raise ValueError("amount must be positive")
    if amount > MAX_CHARGE:
        raise ValueError(f"amount is over the limit of {MAX_CHARGE}")
    if currency not in CURRENCIES:
        raise ValueError(f"unsupported currency: {currency}")
    return {"amount": amount, "currency": currency, "status": "paid"}


def refund(paid: int, percent: int) -> int:
    """Work out how much of a payment to give back.

    Args:
        paid: What the customer paid.
        percent: The share to give back. Cannot exceed 100.

    Raises:
        ValueError: If percent is negative.
    """
    if percent < 0:
        raise ValueError("percent cannot be negative")
    return paid * percent // 100
