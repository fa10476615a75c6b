"""Imports the project's libraries ahead of time, since every new session would import them again."""

import contextlib
import importlib
import json
import os
import sys

from .forks import Journal, has_threads, isolated
from .sources import Sources


def _list_file(sources: Sources) -> str:
    return os.path.join(sources.cache, "libraries")


def remember(sources: Sources) -> None:
    """Called in a session that has loaded what its job needs."""
    with open(_list_file(sources), "w") as file:
        json.dump(sources.libraries, file)


def preload(sources: Sources) -> None:
    """Import those that need no part of the project, which a fork finds out first."""

    def listed() -> list[tuple[str, str]]:
        with contextlib.suppress(OSError, ValueError), open(_list_file(sources)) as file:
            return list(json.load(file))
        return []

    def rehearse(_: Journal) -> None:
        harmless = []
        for name, path in listed():
            if not _imports_harmlessly(name, path, sources):
                break
            harmless.append((name, path))
        sources.libraries = harmless
        remember(sources)

    if isolated(rehearse) is None:
        for name, _ in listed():
            importlib.import_module(name)


def _imports_harmlessly(name: str, path: str, sources: Sources) -> bool:
    is_new = name not in sys.modules
    try:
        module = importlib.import_module(name)
    except BaseException:
        return False
    is_same = getattr(module, "__file__", path) == path
    return is_same and not sources.loaded and not (is_new and has_threads())
