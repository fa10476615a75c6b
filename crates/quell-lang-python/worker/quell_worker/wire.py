"""The pipes to Quell. The protocol is described in the quell-run crate."""

import fcntl
import json
import mmap
import os
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

# Far above the small numbers that made-up arguments use as descriptors.
HIGH_DESCRIPTOR = 200

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
# Shared by every fork.
_sends = memoryview(mmap.mmap(-1, 8)).cast("Q")
_replies = -1


def lift(descriptor: int) -> int:
    """Move a descriptor out of harm's way."""
    lifted = fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR)
    os.close(descriptor)
    return lifted


def requests() -> Iterator[Json]:
    global _replies
    _replies = lift(4)
    with open(lift(3), "rb") as lines:
        yield from map(json.loads, lines)


def line(value: object) -> bytes:
    return _encode(value).encode("utf-8", "replace") + b"\n"


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


def send_lines(lines: bytes) -> None:
    _sends[0] += 1
    write_all(_replies, lines)


def send(reply: object) -> None:
    send_lines(line(reply))


def sends_so_far() -> int:
    return _sends[0]
