"""A pytest session that is held open, and collects and runs only what it is asked to."""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from . import options
from .outcomes import Outcome, Outcomes, collection_problem, describe, identify
from .sources import Sources
from .swap import LiveFunctions
from .virtual import virtual_file

Around = Callable[[], contextlib.AbstractContextManager[object]]


class Session:
    """Also the plugin that takes pytest over once it has been set up."""

    inner: pytest.Session

    def __init__(self, sources: Sources, is_fresh: bool) -> None:
        self.sources = sources
        self.project = sources.project
        #: It serves one job, in this very process, and was violated from the start.
        self.is_fresh = is_fresh
        self.live = LiveFunctions(sources)
        #: The tests of each collected file, by name.
        self.items: dict[str, dict[str, pytest.Item]] = {}
        self.modules: dict[str, pytest.Module] = {}
        #: Why a file or folder could not be collected.
        self.broken: dict[str, str] = {}
        self.on_file: Callable[[str], None] = lambda _: None
        self.ignored_files: set[str] = set()
        self.around_body: Around = contextlib.nullcontext
        self.around_shared_fixture: Around = contextlib.nullcontext
        self._outcomes = Outcomes()
        self._folders: dict[Path, object] = {}
        self._wanted: set[Path] | None = None
        self._use: Callable[[], None] = lambda: None

    def open(self, use: Callable[[], None]) -> str:
        """Call `use`, which never returns, or say why pytest did not start."""
        self._use = use
        with tempfile.TemporaryFile(dir=self.project.temp) as complaints:
            os.dup2(complaints.fileno(), 1)
            os.dup2(complaints.fileno(), 2)
            arguments = [*self.project.arguments, *options.arguments(tempfile.gettempdir())]
            plugins = [self, self._outcomes, options.NeutralOptions()]
            try:
                pytest.main([*arguments, "--assert=plain"], plugins)
            except BaseException as error:
                return describe(error)
            sys.stdout.flush()
            sys.stderr.flush()
            complaints.seek(0)
            return "\n".join(complaints.read().decode(errors="replace").strip().splitlines()[-8:])

    def collect_suite(self, files: list[str]) -> list[pytest.Item]:
        paths = [self.project.absolute(file) for file in files]
        config = self.inner.config
        if not paths and not config.getoption("pyargs"):
            # Old versions of pytest insist on every folder in `testpaths`.
            paths = [path for path in config.args if os.path.exists(path.partition("::")[0])]
            return self._perform(paths) if paths else []
        return self._perform(paths or None)

    def collect(self, files: Iterable[str]) -> None:
        new = [file for file in dict.fromkeys(files) if file not in self.items]
        for file in new:
            self.items[file] = {}
        paths = [path for path in map(self.project.absolute, new) if os.path.exists(path)]
        if not paths:
            return
        self._wanted = {place for path in map(Path, paths) for place in (path, *path.parents)}
        try:
            items = self._perform(paths)
        finally:
            self._wanted = None
        for item in items:
            file, name = identify(item, self.project)
            self.items.setdefault(file, {}).setdefault(name, item)

    def collect_text(self, file: str, text: str) -> None:
        """Collect `text` as the file, whatever the disk holds and whatever was collected before."""
        path = self.project.absolute(file)
        if os.path.realpath(path) in self.sources.loaded:
            for name, module in list(sys.modules.items()):
                if type(module) is ModuleType and vars(module).get("__file__") == path:
                    del sys.modules[name]
        self.items.pop(file, None)
        self.broken.pop(file, None)
        with virtual_file(path, text):
            self.collect([file])

    def collect_blank_beside(self, file: str) -> pytest.Module | None:
        """Load the conftest files and set the import path that `file` would get."""
        folder = os.path.dirname(file)
        blank = os.path.join(folder, f"test_quell_{zlib.crc32(os.fsencode(folder))}.py")
        if blank not in self.items:
            self.collect_text(blank, "")
        return None if self.problem_with(blank) else self.modules.get(blank)

    def problem_with(self, file: str) -> str | None:
        places = [*map(str, reversed(Path(file).parents)), file]
        return next((self.broken[place] for place in places if place in self.broken), None)

    def announce(self, items: list[pytest.Item]) -> None:
        """Say which tests will run. pytest-django, for one, makes only the databases they need."""
        self.inner.items = items

    def run(self, item: pytest.Item, following: pytest.Item | None) -> Outcome:
        self._outcomes.begin(item)
        # Only reports use it, and finding the line is slow.
        vars(item).setdefault("location", (item.nodeid.partition("::")[0], 0, item.name))
        try:
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        except (pytest.exit.Exception, KeyboardInterrupt) as error:
            return Outcome("crashed", describe(error))
        return self._outcomes.end()

    def _perform(self, paths: list[str] | None) -> list[pytest.Item]:
        try:
            return list(self.inner.perform_collect(paths))
        except (Exception, SystemExit, pytest.exit.Exception) as error:
            if paths and len(paths) > 1:
                return [item for path in paths for item in self._perform([path])]
            self.broken.setdefault(
                self.project.relative(paths[0]) if paths else ".", describe(error)
            )
            return []

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        self.inner = session
        self._use()

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        if self._wanted is None or collection_path.name == "__init__.py":
            return self.project.relative(str(collection_path)) in self.ignored_files or None
        return collection_path not in self._wanted or None

    @pytest.hookimpl(hookwrapper=True, optionalhook=True)
    def pytest_collect_directory(self, path: Path) -> Generator[None, Any, None]:
        """Fixtures belong to a folder's node, so each collection has to meet the same one."""
        result = yield
        if result.excinfo is None and result.get_result() is not None:
            result.force_result(self._folders.setdefault(path, result.get_result()))

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.File):
            file = self.project.relative(str(collector.path))
            self.on_file(file)
            if isinstance(collector, pytest.Module) and "Doctest" not in type(collector).__name__:
                self.modules[file] = collector

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        result = yield
        if result.excinfo and isinstance(result.excinfo[1], SystemExit):
            # pytest would let one file end the whole collection.
            problem = describe(result.excinfo[1])
            result.force_result(pytest.CollectReport(collector.nodeid, "failed", problem, []))
        if result.excinfo is None and result.get_result().failed:
            place = os.path.relpath(collector.path, self.project.root)
            self.broken[place] = collection_problem(result.get_result())

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Iterator[None]:
        with self.around_body():
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
        is_shared = fixturedef.scope != "function"
        with self.around_shared_fixture() if is_shared else contextlib.nullcontext():
            yield
