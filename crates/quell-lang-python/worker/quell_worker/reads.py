"""Notes the files that are read, so that Quell can keep what they hold out of tests and reports."""

import os
import sys
from typing import Any

_seen: set[str] = set()
_untold: list[str] = []
# Tests replace these with mocks.
_absolute, _decode = os.path.abspath, os.fsdecode


def install(temp: str) -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" or event == "sqlite3.connect":
            try:
                path = _absolute(_decode(arguments[0]))
            except Exception:
                # A descriptor, or something that the call itself will reject.
                return
            is_code = path.endswith((".py", ".pyc")) or "/site-packages/" in path
            if not is_code and not path.startswith(temp):
                note(path)

    sys.addaudithook(hook)


def note(path: str) -> None:
    if path not in _seen:
        _seen.add(path)
        _untold.append(path)


def take() -> list[str]:
    taken = _untold[:]
    _untold.clear()
    return taken
