"""What a fork loaded late, for its host to load once in place of every later fork."""

import contextlib
import importlib
import marshal
import os
import re
import sys
import warnings
from typing import Any

from . import environment, limits
from .sources import Sources

#: Patterns made from a probe's arguments are short, and not worth keeping.
SHORTEST_PATTERN = 60


def _patterns() -> list[Any]:
    return list(vars(re).get("_cache", ()))


class Lessons:
    """Made in a host just before it forks."""

    def __init__(self, sources: Sources) -> None:
        self.project = sources.project
        self.file = os.path.join(sources.cache, f"lessons-{os.getpid()}")
        self._learn()
        self.module_count = len(sys.modules)
        self.pattern_count = len(_patterns())
        self.changes = environment.changes

    def write(self) -> None:
        """Called in the fork, when its work is done."""
        modules = []
        # Otherwise a fixture may have prepared the environment for them.
        if len(sys.modules) > self.module_count and environment.changes == self.changes:
            late = list(sys.modules.items())[self.module_count :]
            modules = [name for name, module in late if self._is_library(module)]
        patterns = [
            (key[1], int(key[2]))
            for key in _patterns()[self.pattern_count :]
            if key[0] is str and len(key[1]) >= SHORTEST_PATTERN
        ]
        if modules or patterns:
            with contextlib.suppress(OSError), open(self.file, "wb") as file:
                marshal.dump((modules, patterns), file)

    def _is_library(self, module: object) -> bool:
        file = str(getattr(module, "__dict__", {}).get("__file__") or "")
        return bool(file) and not self.project.owns(file) and not file.startswith(self.project.temp)

    def _learn(self) -> None:
        with contextlib.suppress(OSError, EOFError), open(self.file, "rb") as file:
            os.unlink(self.file)
            modules, patterns = marshal.load(file)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                for name in modules:
                    with contextlib.suppress(BaseException), limits.import_time():
                        importlib.import_module(name)
                for pattern, flags in patterns:
                    re.compile(pattern, flags)
