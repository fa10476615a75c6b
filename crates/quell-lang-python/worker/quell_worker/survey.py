"""One run of the existing tests, noting what each of them reaches."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from time import perf_counter

import pytest

from . import marks, wire
from .effects import Effects
from .forks import HAS_STARTED, LOAD_SECONDS, Journal, Loss, Work
from .jobs import Job, TestId
from .outcomes import identify
from .session import Session
from .wire import Json

# How drivers written in C, which raise no audit event, say that they reached no server.
UNREACHABLE = ("Connection refused", "Network is unreachable", "Can't connect", "could not connect")
# The sandbox allows these.
HARMLESS = ("subprocess", "kill", "open descriptor")

# Frozen clocks look through the globals of modules.
_clock = (perf_counter,)


@dataclass(frozen=True)
class Survey(Job):
    is_watched = True
    files: list[str]
    skip: frozenset[TestId]
    timeout: float

    @staticmethod
    def read(request: Json) -> Survey:
        skip = frozenset(map(TestId.read, request["skip"]))
        return Survey(None, request["files"], skip, request["timeout_ms"] / 1000)

    def prepare(self, session: Session) -> Work | None:
        return lambda journal: self._run(session, journal)

    def after(self, loss: Loss) -> Job | None:
        settled = self.skip | set(map(TestId.read, loss.given("test")))
        begun = [TestId.read(test) for test in loss.given("begin")]
        if begun and begun[-1] not in settled:
            culprit = begun[-1]
            settled |= {culprit}
            if culprit.name:
                wire.send({"test": culprit.result(loss.status, loss.message)})
            else:
                wire.send({"broken": {"file": culprit.file, "message": loss.message}})
        if settled == self.skip:
            wire.send({"error": f"pytest did not get as far as a test: {loss.message}"})
            return None
        return replace(self, skip=settled)

    def _run(self, session: Session, journal: Journal) -> None:
        journal.mark(HAS_STARTED)
        effects = Effects(session.project.temp)
        effects.is_noting = True
        items = self._collect(session, journal)
        _report_blocked(journal, effects.take(), " ".join(session.broken.values()))
        shared_seconds = 0.0

        @contextlib.contextmanager
        def shared_fixture() -> Iterator[None]:
            nonlocal shared_seconds
            before, start, earlier = marks.take_hits(), _clock[0](), shared_seconds
            journal.allow(LOAD_SECONDS)
            yield
            journal.allow(self.timeout)
            if marks.hits:
                journal.reply("load", sorted(marks.hits))
            marks.hits.update(before)
            shared_seconds = earlier + _clock[0]() - start

        session.around_shared_fixture = shared_fixture
        for at, (test, item) in enumerate(items, 1):
            journal.allow(self.timeout)
            journal.reply("begin", test._asdict())
            start, shared_seconds = _clock[0](), 0.0
            outcome = session.run(item, items[at][1] if at < len(items) else None)
            micros = max(0, int((_clock[0]() - start - shared_seconds) * 1e6))
            result = test.result(outcome.status, outcome.message)
            journal.reply("test", {**result, "micros": micros, "hits": marks.take_hits()})
            attempted = effects.take()
            if outcome.status in ("failed", "errored"):
                _report_blocked(journal, attempted, outcome.message)
        for path, problem in session.sources.unwatchable.items():
            file = session.project.relative(path)
            journal.reply("broken", {"file": file, "message": f"it cannot be watched: {problem}"})

    def _collect(self, session: Session, journal: Journal) -> list[tuple[TestId, pytest.Item]]:
        def on_file(file: str) -> None:
            journal.allow(LOAD_SECONDS)
            journal.reply("begin", {"file": file, "name": ""})

        session.on_file = on_file
        session.ignored_files = {test.file for test in self.skip if not test.name}
        files = [file for file in self.files if file not in session.ignored_files]
        items = session.collect_suite(files) if files or not self.files else []
        journal.reply("load", marks.take_hits())
        for file, message in session.broken.items():
            journal.reply("broken", {"file": file, "message": message})
        tests = {TestId(*identify(item, session.project)): item for item in items}
        return [(test, item) for test, item in tests.items() if test not in self.skip]


def _report_blocked(journal: Journal, attempted: list[str], failure: str) -> None:
    if not failure:
        return
    blocked = [effect for effect in attempted if not effect.startswith(HARMLESS)]
    if not blocked and any(sign in failure for sign in UNREACHABLE):
        blocked = ["network"]
    for effect in blocked:
        journal.reply("blocked", effect)
