"""Makes a test file that is only in memory, and its folders, look real while pytest collects it."""

import contextlib
import linecache
import os
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType
from typing import Any

import pytest


class Importer(SourceFileLoader):
    """Finds and loads the one file."""

    def __init__(self, path: str, text: str) -> None:
        super().__init__("", path)
        self.text = text.removeprefix("\ufeff")

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        folder, file = os.path.split(self.path)
        if file != f"{name.rpartition('.')[2]}.py":
            return None
        if folder not in map(os.path.abspath, sys.path if path is None else path):
            return None
        self.name = name
        return spec_from_file_location(name, self.path, loader=self)

    def get_code(self, name: str) -> CodeType:
        linecache.cache[self.path] = (len(self.text), None, self.text.splitlines(True), self.path)
        return compile(self.text, self.path, "exec", dont_inherit=True)


class Entry:
    """Stands in for an `os.DirEntry`."""

    def __init__(self, path: str, is_folder: bool) -> None:
        self.path, self.name, self.is_folder = path, os.path.basename(path), is_folder

    def __fspath__(self) -> str:
        return self.path

    def is_dir(self, follow_symlinks: bool = True) -> bool:
        return self.is_folder

    def is_file(self, follow_symlinks: bool = True) -> bool:
        return not self.is_folder

    def is_symlink(self) -> bool:
        return False


@contextlib.contextmanager
def virtual_file(path: str, text: str) -> Iterator[None]:
    places = [path, *map(str, Path(path).parents)]
    missing = {place: Entry(place, place != path) for place in places if not os.path.exists(place)}
    real_stat, real_scandir = os.stat, os.scandir

    def stat(place: Any, **options: Any) -> os.stat_result:
        if entry := missing.get(str(place)):
            place = os.path.dirname(__file__) if entry.is_folder else __file__
        return real_stat(place, **options)

    def scandir(place: Any = ".") -> Any:
        added = [entry for entry in missing.values() if os.path.dirname(entry.path) == str(place)]
        # The project's own imports should see the disk as it is.
        if not added or not sys._getframe(1).f_globals["__name__"].startswith("_pytest"):
            return real_scandir(place)
        return contextlib.nullcontext(
            added + ([] if str(place) in missing else [*real_scandir(place)])
        )

    importer = Importer(path, text)
    sys.meta_path.insert(0, importer)
    try:
        with pytest.MonkeyPatch.context() as patch:
            if missing:
                patch.setattr(os, "stat", stat)
                patch.setattr(os, "scandir", scandir)
                # Python 3.10's pathlib holds on to the real function.
                patch.setattr(Path, "stat", stat)
            yield
    finally:
        sys.meta_path.remove(importer)
