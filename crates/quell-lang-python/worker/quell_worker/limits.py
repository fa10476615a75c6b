"""Keeps a probe from sleeping, blocking, spinning or eating memory."""

import contextlib
import functools
import resource
import signal
import time
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from .marks import Stopped

TICK_SECONDS = 0.02
CPU_SECONDS = 0.25
BLOCKED_TICKS = 3
#: Sleep is skipped, but a call that sleeps longer would make a bad test.
SLEEP_SECONDS = 1.0
IMPORT_SECONDS = 30
EXTRA_MEMORY_BYTES = 512 << 20

_real_sleep = time.sleep


class Watchdog:
    def __init__(self) -> None:
        self.is_armed = False
        self.has_blocked = False
        self.has_stopped = False
        self.slept = 0.0
        self.on_import: Callable[[], None] = lambda: None
        self._import_ticks = 0
        self._first: resource.struct_rusage | None = None
        self._last: resource.struct_rusage | None = None
        self._idle_ticks = 0

    def arm(self) -> None:
        self._first = self._last = None
        self.slept, self._idle_ticks = 0.0, 0
        self.has_blocked = self.has_stopped = False
        self.is_armed = True

    @contextlib.contextmanager
    def ticking(self) -> Iterator[None]:
        handler = signal.signal(signal.SIGALRM, self._tick)
        signal.setitimer(signal.ITIMER_REAL, TICK_SECONDS, TICK_SECONDS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, handler)

    def charge_sleep(self, seconds: float) -> None:
        self.slept += max(seconds, 0.001)
        if self.slept > SLEEP_SECONDS:
            self._stop()

    def _tick(self, _: int, frame: FrameType | None) -> None:
        """Goes by time spent and by waits, so that a busy machine stops no probe."""
        if not self.is_armed:
            return
        if is_importing(frame) and self._import_ticks * TICK_SECONDS < IMPORT_SECONDS:
            # A large library that is imported on first use is no fault of the probe's.
            self._import_ticks += 1
            self._first = self._last = None
            return self.on_import()
        usage, last = resource.getrusage(resource.RUSAGE_SELF), self._last
        self._first, self._last = self._first or usage, usage
        has_waited = last and usage.ru_nvcsw > last.ru_nvcsw and usage.ru_majflt == last.ru_majflt
        is_idle = last and has_waited and _cpu(usage) - _cpu(last) < 0.001
        self._idle_ticks = self._idle_ticks + 1 if is_idle else 0
        self.has_blocked = self._idle_ticks >= BLOCKED_TICKS
        if self.has_blocked or _cpu(usage) - _cpu(self._first) > CPU_SECONDS:
            self._stop()

    def _stop(self) -> None:
        self.has_stopped = True
        raise Stopped


watchdog = Watchdog()


def _cpu(usage: resource.struct_rusage) -> float:
    return usage.ru_utime + usage.ru_stime


def _sleep(seconds: Any) -> None:
    if watchdog.is_armed and isinstance(seconds, (int, float)) and seconds >= 0:
        watchdog.charge_sleep(seconds)
    else:
        _real_sleep(seconds)


def install() -> None:
    """Before the project is imported, which may keep `sleep` under a name of its own."""
    # Like the real one, a partial does not become a method when a class holds it.
    time.sleep = functools.wraps(_real_sleep)(functools.partial(_sleep))


def cap_memory() -> None:
    with contextlib.suppress(OSError, ValueError), open("/proc/self/statm", "rb") as sizes:
        used = int(sizes.read().split()[5]) * resource.getpagesize()
        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (used + EXTRA_MEMORY_BYTES, hard))


def is_importing(frame: FrameType | None) -> bool:
    while frame and frame.f_code.co_name != "_find_and_load":
        frame = frame.f_back
    return frame is not None


@contextlib.contextmanager
def import_time() -> Iterator[None]:
    def stop(*_: object) -> None:
        raise Stopped("it does not finish loading")

    handler = signal.signal(signal.SIGALRM, stop)
    signal.alarm(IMPORT_SECONDS)
    try:
        yield
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, handler)
