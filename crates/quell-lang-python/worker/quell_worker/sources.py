"""Serves texts from memory in place of source files, by real path, whatever name imports them."""

from __future__ import annotations

import contextlib
import marshal
import os
import re
import sys
import warnings
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from importlib.util import cache_from_source, source_hash
from types import CodeType

from . import environment, reads
from .project import Project
from .wire import Json

# A `with` cannot follow a semicolon, so the statement's own hits move inside it.
HITS_BEFORE_ATTEMPT = re.compile(r"((?:_quell_hit\(\d+\); )+)(with _quell_attempt\(\d+\): )")


@dataclass(frozen=True)
class ViolatedFile:
    path: str
    text: str
    #: The first and last line of the function around the edits.
    function: tuple[int, int] | None


@dataclass(frozen=True)
class Violation:
    files: list[ViolatedFile]
    acts_at_load: bool

    @staticmethod
    def read(violation: Json | None, texts: list[str]) -> Violation | None:
        if violation is None:
            return None
        files = [
            ViolatedFile(
                file["path"],
                texts[file["text"]].removeprefix("\ufeff"),
                (place["first_line"], place["last_line"]) if (place := file["function"]) else None,
            )
            for file in violation["files"]
        ]
        return Violation(files, violation["acts_at_load"])


class Sources:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.watched: dict[str, str] = {}
        self.violated: dict[str, str] = {}
        #: The code of each load of a project file, by real path.
        self.loaded: dict[str, list[CodeType]] = {}
        #: Why a watched text could not be used, by real path.
        self.unwatchable: dict[str, str] = {}
        #: Other modules and their files, until a change to the environment could affect how they load.
        self.libraries: list[tuple[str, str]] = []
        self.on_violated_load: Callable[[], None] = lambda: None
        self._real_folders: dict[str, str] = {}
        #: Unlike what a fork adds to the temp folder itself, what it adds here is kept.
        self.cache = os.path.join(project.temp, ".cache")
        self._from_disk = SourceFileLoader.get_code

    def install(self) -> None:
        os.makedirs(self.cache, exist_ok=True)

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            return self._code(loader, name)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]

    def watch(self, texts: dict[str, str]) -> None:
        self.watched = {self.project.real(path): text for path, text in texts.items()}

    def violate(self, violation: Violation, on_load: Callable[[], None]) -> None:
        self.violated = {self.project.real(file.path): file.text for file in violation.files}
        self.on_violated_load = on_load

    def loaded_instead(self, path: str) -> str | None:
        """The other file that goes by this one's module name."""
        module = sys.modules.get(self.project.modules.get(path, ""))
        file: str | None = getattr(module, "__file__", None)
        return file if file and os.path.realpath(file) != self.project.real(path) else None

    def _code(self, loader: SourceFileLoader, name: str) -> CodeType | None:
        real = self._real(loader.path)
        code: CodeType | None = None
        if real in self.violated:
            code = self._compiled(loader, self.violated[real])
            self.on_violated_load()
        elif real in self.watched:
            code = self._watched_code(loader, real)
        elif not os.path.exists(cache_from_source(loader.path)):
            code = self._cached(loader, loader.get_data(loader.path))
        code = code or self._from_disk(loader, name)
        if code and (self.project.owns(real) or real in self.violated or real in self.watched):
            self.loaded.setdefault(real, []).append(code)
            if self.project.relative(real) not in self.project.modules:
                reads.note(real)
        elif not environment.changes:
            self.libraries.append((name, loader.path))
        return code

    def _real(self, path: str) -> str:
        folder, name = os.path.split(path)
        if os.path.islink(path) or not os.path.isabs(folder):
            return os.path.realpath(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        return os.path.join(self._real_folders[folder], name)

    def _watched_code(self, loader: SourceFileLoader, real: str) -> CodeType | None:
        text = HITS_BEFORE_ATTEMPT.sub(r"\2\1", self.watched[real].removeprefix("\ufeff"))
        try:
            return self._compiled(loader, text)
        except SyntaxError as error:
            self.unwatchable[real] = str(error)
            return None

    def _compiled(self, loader: SourceFileLoader, text: str) -> CodeType:
        # The compiler's remarks on edited text say nothing about the project.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return loader.source_to_code(text, loader.path)

    def _cached(self, loader: SourceFileLoader, source: bytes) -> CodeType:
        """No bytecode may be written beside a file, yet every new session imports it again."""
        if type(loader) is not SourceFileLoader:
            return loader.source_to_code(source, loader.path)
        key = f"{zlib.crc32(os.fsencode(loader.path))}-{source_hash(source).hex()}"
        entry = os.path.join(self.cache, key)
        with contextlib.suppress(OSError, EOFError, ValueError):
            cached: CodeType = marshal.loads(loader.get_data(entry))
            return cached
        code = loader.source_to_code(source, loader.path)
        loader.set_data(entry, marshal.dumps(code))
        return code
