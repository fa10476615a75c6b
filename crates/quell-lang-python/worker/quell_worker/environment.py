"""Notes what is put into the environment, so that Quell can keep it out of tests and reports."""

import os
import time
from typing import Any

_putenv = os.putenv
_values: list[str] = []
changes = 0


def install() -> None:
    os.putenv = _noting_putenv


def _noting_putenv(name: Any, value: Any, /) -> None:
    global changes
    _putenv(name, value)
    if not os.fsdecode(name).startswith("PYTEST_"):
        changes += 1
        _values.append(os.fsdecode(value))


def take() -> list[str]:
    taken = _values[:]
    _values.clear()
    return taken


def forget_made_up(code: str) -> None:
    """What a probe itself spelled out is no secret."""
    if _values:
        _values[:] = [value for value in _values if value not in code]


def set_time_zone(seed: int) -> None:
    """Each seed but 0 has a zone of its own, which shows up code that depends on the time of day."""
    zone = f"UTC{seed * 7 % 25 - 12:+}" if seed else os.environ.get("TZ")
    if zone is None:
        os.unsetenv("TZ")
    else:
        _putenv("TZ", zone)
    time.tzset()
