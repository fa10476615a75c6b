"""An event loop for probes, whose clock jumps over every sleep."""

import asyncio
import selectors
from collections.abc import Coroutine
from typing import Any

from .limits import watchdog


class Selector(selectors.DefaultSelector):
    skipped = 0.0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if not timeout:
            return super().select(timeout)
        ready = super().select(0)
        if not ready:
            watchdog.charge_sleep(timeout)
            self.skipped += timeout
        return ready


class Loop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self.selector = Selector()
        super().__init__(self.selector)

    def time(self) -> float:
        return super().time() + self.selector.skipped


def run(coroutine: Coroutine[Any, Any, object]) -> object:
    loop = Loop()
    try:
        return loop.run_until_complete(coroutine)
    finally:
        loop.close()
