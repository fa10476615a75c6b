"""Runs work in a fork that may crash or hang, and passes its replies on to Quell."""

import contextlib
import gc
import json
import mmap
import os
import select
import shutil
import signal
import tempfile
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import NoReturn

from . import environment, reads, wire
from .wire import Json

LOAD_SECONDS = 100.0
POLL_SECONDS = 0.05
STILL_ALIVE = wire.line({"alive": 120_000})

# Helpers of allocators, which look after themselves in a fork.
HARMLESS_THREADS = {"jemalloc_bg_thd"}

DEADLINE, HAS_STARTED, HAS_VIOLATION, WANTS_FRESH, IS_DONE = range(5)

# Tests replace these with mocks and frozen clocks, which also look through the globals of modules.
_clock = (monotonic,)
_write, _getpid, _exit = os.write, os.getpid, os._exit

_unreaped: list[int] = []
os.register_at_fork(after_in_child=_unreaped.clear)


def _nameless_file() -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create("journal")
    descriptor, path = tempfile.mkstemp()
    os.unlink(path)
    return descriptor


class Journal:
    """A fork's replies and progress, kept where they outlast it."""

    def __init__(self) -> None:
        self.descriptor = wire.lift(_nameless_file())
        self.state = memoryview(mmap.mmap(-1, 5 * 8)).cast("d")
        self.writer = 0
        self.bell = -1
        self.relayed = bytearray()
        self.allow(LOAD_SECONDS)

    def allow(self, seconds: float) -> None:
        self.state[DEADLINE] = _clock[0]() + seconds

    def mark(self, flag: int) -> None:
        self.state[flag] = 1

    def reply(self, kind: str, content: object) -> None:
        if _getpid() != self.writer:
            # The code under test forked, and its child came back here.
            _exit(0)
        data = wire.line({kind: content})
        if values := environment.take():
            data = wire.line({"environment": values}) + data
        if paths := reads.take():
            data = wire.line({"read": paths}) + data
        while data:
            data = data[_write(self.descriptor, data) :]

    def leave(self, flag: int = IS_DONE) -> NoReturn:
        if _getpid() == self.writer:
            self.mark(flag)
            with contextlib.suppress(OSError):
                _write(self.bell, b".")
        _exit(0)

    def relay(self) -> None:
        start = len(self.relayed)
        data = os.pread(self.descriptor, os.fstat(self.descriptor).st_size - start, start)
        whole_lines = data[: data.rfind(b"\n") + 1]
        self.relayed += whole_lines
        wire.send_lines(whole_lines + STILL_ALIVE)


Work = Callable[[Journal], None]


@dataclass(frozen=True)
class Loss:
    """A fork did not finish its work."""

    status: str
    message: str
    replies: list[Json]
    has_started: bool
    has_violation: bool
    wants_fresh: bool

    def given(self, kind: str) -> list[Json]:
        return [reply[kind] for reply in self.replies if kind in reply]


def has_threads() -> bool:
    """A fork would be left without them, and perhaps with their locks held."""
    if threading.active_count() > 1:
        return True
    with contextlib.suppress(OSError):
        others = set(os.listdir("/proc/self/task")) - {str(os.getpid())}
        names = {Path(f"/proc/self/task/{task}/comm").read_text().strip() for task in others}
        return bool(names - HARMLESS_THREADS)
    return False


def isolated(work: Work) -> Loss | None:
    """Do the work in a fork, and remove what it left in the temp folder."""
    _unreaped[:] = [pid for pid in _unreaped if os.waitpid(pid, os.WNOHANG)[0] == 0]
    journal = Journal()
    folder = tempfile.gettempdir()
    before = set(os.listdir(folder))
    ear, bell = map(wire.lift, os.pipe())
    pid = os.fork()
    if pid == 0:
        _work_and_leave(work, journal, bell)
    os.close(bell)
    ending = _wait(pid, ear, journal)
    journal.relay()
    os.close(ear)
    os.close(journal.descriptor)
    for name in set(os.listdir(folder)) - before:
        _remove(os.path.join(folder, name))
    state = journal.state
    if state[IS_DONE]:
        return None
    replies = [json.loads(line) for line in journal.relayed.splitlines()]
    flags = (bool(state[flag]) for flag in (HAS_STARTED, HAS_VIOLATION, WANTS_FRESH))
    return Loss(*ending, replies, *flags)


def _work_and_leave(work: Work, journal: Journal, bell: int) -> NoReturn:
    journal.writer, journal.bell = os.getpid(), bell
    try:
        gc.freeze()
        gc.enable()
        work(journal)
        journal.leave()
    except Exception:
        traceback.print_exc()
    finally:
        _exit(1)


def _wait(pid: int, ear: int, journal: Journal) -> tuple[str, str]:
    poller = select.poll()
    poller.register(ear, select.POLLIN)
    while True:
        if poller.poll(POLL_SECONDS * 1000):
            if os.read(ear, 1):
                # Tearing down its memory takes a while, and nothing need wait for that.
                _unreaped.append(pid)
                return "crashed", ""
            # It is dying, or has closed the pipe and runs on.
            select.select([], [], [], 0.001)
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            code = os.waitstatus_to_exitcode(status)
            how = f"exited with code {code}" if code >= 0 else f"was ended by signal {-code}"
            return "crashed", f"the process {how}"
        if monotonic() > journal.state[DEADLINE]:
            _kill_family(pid)
            os.waitpid(pid, 0)
            return "timed-out", "it ran out of time"
        journal.relay()


def _kill_family(pid: int) -> None:
    children: list[str] = []
    with contextlib.suppress(OSError), open(f"/proc/{pid}/task/{pid}/children") as listing:
        children = listing.read().split()
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)
    for child in children:
        _kill_family(int(child))


def _remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        shutil.rmtree(path, ignore_errors=True)
