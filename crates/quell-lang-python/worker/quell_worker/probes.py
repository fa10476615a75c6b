"""A batch of probes, run as tests of their future file so that they get its fixtures and set-up."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import inspect
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pytest

from . import marks, wire
from .forks import HAS_STARTED, LOAD_SECONDS, WANTS_FRESH, Journal, Loss, Work, has_threads
from .jobs import Job
from .lessons import Lessons
from .limits import import_time, watchdog
from .outcomes import describe
from .prober import Imports, Probe, Prober
from .session import Session
from .sources import Violation
from .trials import plan_violation
from .wire import Json

MODULE_NAMES = re.compile(r'_m\("([^"]+)"\)')
#: For a probe that the watchdog cannot interrupt.
PROBE_SECONDS = 3.0

_imports = Imports()
_needing_threads: set[str] = set()


@dataclass(frozen=True)
class Batch(Job):
    is_watched = True
    source: str
    test_file: str
    probes: list[Probe]
    operands: list[int]
    in_detail: bool
    hit_limit: int

    @staticmethod
    def read(request: Json, hit_limit: int) -> Batch:
        return Batch(
            Violation.read(request["violation"], request["texts"]),
            request["source"],
            request["test_file"],
            [Probe(it["code"], tuple(it["fixtures"]), it["seed"]) for it in request["probes"]],
            request["operands"],
            request["in_detail"],
            hit_limit,
        )

    def prepare(self, session: Session) -> Work | None:
        host = _host_for(session, self.test_file)
        self._import_modules(session)
        lessons = Lessons(session.sources)
        items = [host.item(it) for it in {probe.fixtures for probe in self.probes}] if host else []
        lacks_threads = not session.is_fresh and has_threads()
        violate = plan_violation(session, self.violation)
        if violate is None or (lacks_threads and self.source in _needing_threads):
            return None

        def work(journal: Journal) -> None:
            violate(journal)
            if not self.violation and (problem := _unimportable(session, self.source)):
                return journal.reply("setup", problem)
            journal.mark(HAS_STARTED)
            if other := session.sources.loaded_instead(self.source):
                error = {"class": {"name": "ImportError"}, "message": f"tests load {other} instead"}
                return self._answer_all(journal, {"raised": error})
            session.announce([item for item in items if item])
            watchdog.on_import = lambda: journal.allow(PROBE_SECONDS)
            marks.wanted_operands = frozenset(self.operands)
            prober = Prober(session.project, _imports, self.hit_limit, self.in_detail)
            Run(session, journal, prober, lacks_threads).all(self.probes, host)
            if not session.is_fresh:
                lessons.write()

        return work

    def after(self, loss: Loss) -> Job | None:
        rest = self.probes[len(loss.given("observation")) :]
        if loss.wants_fresh:
            _needing_threads.add(self.source)
        elif rest:
            stopped = 1 if loss.has_started else len(rest)
            wire.send_lines(wire.line({"observation": {}}) * stopped)
            rest = rest[stopped:]
        return replace(self, probes=rest) if rest else None

    def fail(self, journal: Journal, message: str) -> None:
        self._answer_all(journal, {})

    def _answer_all(self, journal: Journal, observation: Json) -> None:
        for _ in self.probes:
            journal.reply("observation", observation)

    def _import_modules(self, session: Session) -> None:
        own = session.project.modules.get(self.source)
        named = MODULE_NAMES.findall("".join(probe.code for probe in self.probes))
        for name in dict.fromkeys([own, *named] if own else named):
            if name not in _imports and name not in _imports.errors:
                try:
                    with import_time():
                        _imports[name]
                except BaseException as error:
                    if not isinstance(error, Exception):
                        _imports.errors[name] = ImportError(f"{name}: {describe(error)}")


class Host:
    """Makes tests inside a test file's module, which call whatever `body` is at the time."""

    def __init__(self, module: pytest.Module) -> None:
        self.module = module
        self.body: Callable[[dict[str, object]], None] = lambda _: None
        self.item = functools.cache(self._make_item)

    def _make_item(self, fixtures: tuple[str, ...]) -> pytest.Item | None:
        def test(**values: object) -> None:
            self.body(values)

        name = test.__name__ = "_".join(["test_quell_probe", *fixtures])
        try:
            kind = inspect.Parameter.KEYWORD_ONLY
            signature = inspect.Signature([inspect.Parameter(it, kind) for it in fixtures])
            vars(test).update(__signature__=signature, __test__=True)
            setattr(self.module.obj, name, test)
            made: Any = self.module.ihook.pytest_pycollect_makeitem(
                collector=self.module, name=name, obj=test
            )
        except (Exception, pytest.fail.Exception):
            return None
        item: pytest.Item | None = next(iter(made), None) if isinstance(made, list) else made
        return item


@dataclass
class Run:
    session: Session
    journal: Journal
    prober: Prober
    lacks_threads: bool

    def all(self, probes: list[Probe], host: Host | None) -> None:
        for group in _groups(probes):
            self.journal.allow(LOAD_SECONDS)
            if self._in_test(group, host):
                continue
            if group[0].fixtures:
                self.journal.reply("observation", {})
            else:
                self._observe(group, {})

    def _in_test(self, group: list[Probe], host: Host | None) -> bool:
        """Whether the test got as far as its body."""
        item = host.item(group[0].fixtures) if host else None
        # With no fixture to set up, pytest would only add its own cost.
        if host is None or item is None or not getattr(item, "fixturenames", ()):
            return False
        has_run: list[bool] = []

        def body(fixtures: dict[str, object]) -> None:
            if not has_run:
                has_run.append(True)
                self._observe(group, fixtures)

        host.body = body
        # Naming the module as what comes next keeps wider fixtures alive through the batch.
        self.session.run(item, host.module)  # type: ignore[arg-type]
        return bool(has_run)

    def _observe(self, group: list[Probe], fixtures: dict[str, object]) -> None:
        self.prober.fixtures = fixtures
        try:
            with self.prober.ready():
                for probe in group:
                    self.journal.allow(PROBE_SECONDS)
                    observation = self.prober.observe(probe)
                    if watchdog.has_blocked and self.lacks_threads:
                        self.journal.leave(WANTS_FRESH)
                    self.journal.reply("observation", observation)
        except BaseException:
            # A probe has broken this process. pytest would swallow that, and the count would be off.
            os._exit(1)
        self.journal.allow(LOAD_SECONDS)


def _groups(probes: list[Probe]) -> list[list[Probe]]:
    """Neighbours without fixtures share one test."""
    groups: list[list[Probe]] = []
    for probe in probes:
        if groups and not probe.fixtures and not groups[-1][0].fixtures:
            groups[-1].append(probe)
        else:
            groups.append([probe])
    return groups


@functools.cache
def _host_for(session: Session, test_file: str) -> Host | None:
    if os.path.exists(session.project.absolute(test_file)):
        session.collect([test_file])
        module = session.modules.get(test_file)
        # A file that skips itself on import has a collector, but no module.
        with contextlib.suppress(pytest.skip.Exception):
            if module and not session.problem_with(test_file) and module.obj:
                return Host(module)
    blank = session.collect_blank_beside(test_file)
    return Host(blank) if blank else None


def _unimportable(session: Session, source: str) -> Json | None:
    """The trouble, if pytest can import none of the project."""
    modules = session.project.modules
    if not isinstance(_imports.errors.get(modules.get(source, "")), ModuleNotFoundError):
        return None
    for top in {name.partition(".")[0] for name in modules.values()}:
        with contextlib.suppress(ImportError, ValueError):
            if importlib.util.find_spec(top):
                return None
    return {
        "problem": f"neither `pytest` nor `python -m pytest` can import {modules[source]} ({source})",
        "advice": "Install the project with `pip install -e .`, or set pytest's `pythonpath`.",
    }
