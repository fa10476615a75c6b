"""Notices what code attempts outside its temp folder, and can refuse it."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator
from typing import Any

from .limits import is_importing

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND

#: For each audit event: its name in a report, and the places of each path and its folder descriptor.
ON_PATHS: dict[str, tuple[str, list[tuple[int, int | None]]]] = {
    "open": ("write", [(0, None)]),
    "sqlite3.connect": ("write", [(0, None)]),
    "os.truncate": ("write", [(0, None)]),
    "os.mkdir": ("write", [(0, 2)]),
    "os.utime": ("write", [(0, 3)]),
    "os.link": ("write", [(0, 2), (1, 3)]),
    "os.symlink": ("write", [(1, 2)]),
    "os.setxattr": ("write", [(0, None)]),
    "os.removexattr": ("write", [(0, None)]),
    "os.rename": ("move", [(0, 2), (1, 3)]),
    "os.remove": ("delete", [(0, 1)]),
    "os.rmdir": ("delete", [(0, 1)]),
    "shutil.rmtree": ("delete", [(0, None)]),
    "os.chmod": ("chmod", [(0, 2)]),
    "os.chown": ("chown", [(0, 3)]),
}
SPAWNS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "pty.spawn"}
PLAIN = {
    **dict.fromkeys([*SPAWNS, "os.fork", "os.forkpty", "webbrowser.open"], "subprocess"),
    **dict.fromkeys(["os.kill", "os.killpg", "signal.pthread_kill"], "kill"),
}
#: Where each event has its address.
ON_NETWORK = {
    "socket.connect": 1,
    "socket.bind": 1,
    "socket.sendto": 1,
    "socket.getaddrinfo": 0,
    "socket.gethostbyname": 0,
    "socket.gethostbyaddr": 0,
}
EVENTS = frozenset([*ON_PATHS, *PLAIN, *ON_NETWORK])


class Effects:
    """Made in a fork, since an audit hook cannot be removed."""

    def __init__(self, temp: str) -> None:
        self.temp = os.path.join(temp, "")
        self.seen: list[str] = []
        self.is_refusing = False
        self.is_noting = False
        self.has_started_python = False

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in EVENTS:
                self._audit(event, arguments)

        sys.addaudithook(hook)

    @contextlib.contextmanager
    def refused(self) -> Iterator[None]:
        self.is_refusing = True
        try:
            yield
        finally:
            self.is_refusing = False

    def take(self) -> list[str]:
        taken, self.seen = self.seen, []
        return taken

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in SPAWNS:
            self.has_started_python |= "python" in str(arguments[:2])
        if not (self.is_refusing or self.is_noting):
            return
        effect = self._effect(event, arguments)
        # What a module does on import owes nothing to made-up arguments. It is only sandboxed.
        if effect is None or (self.is_refusing and is_importing(sys._getframe())):
            return
        if effect not in self.seen and len(self.seen) < 20:
            self.seen.append(effect)
        if self.is_refusing:
            raise PermissionError(errno.EPERM, f"Quell refused: {effect}")

    def _effect(self, event: str, arguments: tuple[Any, ...]) -> str | None:
        if event in PLAIN:
            return PLAIN[event]
        if event in ON_NETWORK:
            address = arguments[ON_NETWORK[event]]
            shown = ":".join(map(str, address[:2])) if isinstance(address, tuple) else address
            return f"network {shown}"
        if event == "open" and isinstance(arguments[0], int):
            return f"open descriptor {arguments[0]}" if 0 <= arguments[0] <= 2 else None
        if event == "open" and not arguments[2] & WRITING:
            return None
        if event == "sqlite3.connect" and _is_in_memory(arguments[0]):
            return None
        name, places = ON_PATHS[event]
        for at, folder_at in places:
            path = _resolve(arguments[at], None if folder_at is None else arguments[folder_at])
            if path is None or path == os.devnull or (path + "/").startswith(self.temp):
                continue
            if not (event == "os.mkdir" and os.path.isdir(path)):
                return f"{name} {path}"
        return None


def _resolve(path: Any, folder: int | None) -> str | None:
    """None for what is no path at all, which the call itself will reject."""
    try:
        text = f"/proc/self/fd/{path}" if isinstance(path, int) else os.fsdecode(path)
        if folder is not None and folder >= 0:
            text = os.path.join(f"/proc/self/fd/{folder}", text)
        real = os.path.realpath(text)
    except (TypeError, ValueError):
        return None
    return None if not text or real.startswith("/proc/self/fd/") else real


def _is_in_memory(database: object) -> bool:
    return any(sign in str(database) for sign in (":memory:", "mode=memory", "mode=ro"))
