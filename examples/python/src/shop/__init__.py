"""A small web shop."""

from shop.cart import Cart, CartClosedError
from shop.customers import Customer
from shop.payments import charge, refund

__all__ = ["Cart", "CartClosedError", "Customer", "charge", "refund"]
