"""What a customer is about to buy."""

import re

SKU = re.compile(r"[A-Z]{3}-\d{4}")


class CartClosedError(Exception):
    """The cart has been checked out."""


class Cart:
    def __init__(self) -> None:
        self.prices: dict[str, int] = {}
        self.closed = False

    def add(self, sku: str, price: int) -> None:
        if self.closed:
            raise CartClosedError("the cart is already checked out")
        if not SKU.fullmatch(sku):
            raise ValueError(f"{sku!r} is not a product code")
        self.prices[sku] = price

    def remove(self, sku: str) -> None:
        try:
            del self.prices[sku]
        except KeyError:
            raise LookupError(f"{sku} is not in the cart") from None

    def check_out(self) -> int:
        if not self.prices:
            raise ValueError("the cart is empty")
        self.closed = True
        return sum(self.prices.values())
