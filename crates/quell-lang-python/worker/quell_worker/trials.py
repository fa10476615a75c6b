"""Some tests, run against the real code or a violation."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass

from . import wire
from .effects import Effects
from .forks import HAS_VIOLATION, LOAD_SECONDS, Journal, Loss, Work, has_threads
from .jobs import Job, TestId
from .session import Session
from .sources import Violation
from .wire import Json

# Docstrings, comments and absolute imports.
OPENING = re.compile(
    r'\s+|#.*|"""(?s:.*?)"""|(?P<statement>import .*|from \w[\w.]* import (?:\([^)]*\)|.*))'
)


@dataclass(frozen=True)
class Candidate:
    path: str
    text: str

    def preload(self, session: Session) -> None:
        """Import what the file opens with, since the next candidate will want much the same."""
        if session.collect_blank_beside(self.path) is None:
            return
        at = 0
        with contextlib.suppress(Exception, SystemExit):
            while found := OPENING.match(self.text, at):
                at = found.end()
                if found["statement"]:
                    exec(found["statement"], {})


@dataclass(frozen=True)
class Trial(Job):
    is_watched = False
    tests: list[TestId]
    candidate: Candidate | None
    stop_at_failure: bool
    timeout: float

    @staticmethod
    def read(trial: Json, texts: list[str]) -> Trial:
        file = trial["candidate_file"]
        return Trial(
            Violation.read(trial["violation"], texts),
            list(map(TestId.read, trial["tests"])),
            Candidate(file["path"], texts[file["text"]]) if file else None,
            trial["stop_at_failure"],
            trial["timeout_ms"] / 1000,
        )

    def prepare(self, session: Session) -> Work | None:
        if self.candidate and session.is_fresh:
            session.collect_text(self.candidate.path, self.candidate.text)
        session.collect(test.file for test in self.tests)
        violate = plan_violation(session, self.violation)
        if violate is None or (not session.is_fresh and has_threads()):
            return None

        def work(journal: Journal) -> None:
            violate(journal)
            self._run(session, journal)

        return work

    def after(self, loss: Loss) -> None:
        if loss.given("trial"):
            return
        begun = [TestId.read(test) for test in loss.given("begin")]
        for test in begun[-1:] or self.tests[:1]:
            wire.send({"test": test.result(loss.status, loss.message)})
        wire.send({"trial": {"violation_loaded": loss.has_violation}})

    def fail(self, journal: Journal, message: str) -> None:
        for test in self.tests:
            journal.reply("test", test.result("errored", message.rpartition("\n")[2]))
        journal.reply("trial", {"violation_loaded": bool(journal.state[HAS_VIOLATION])})

    def _run(self, session: Session, journal: Journal) -> None:
        effects = Effects(session.project.temp)

        @contextlib.contextmanager
        def unhurried() -> Iterator[None]:
            journal.allow(LOAD_SECONDS)
            yield
            journal.allow(self.timeout)

        session.around_shared_fixture = unhurried
        if self.candidate:
            session.around_body = effects.refused
        found = []
        for test in self.tests:
            if item := session.items[test.file].get(test.name):
                found.append((test, item))
            elif problem := session.problem_with(test.file):
                journal.reply("test", test.result("errored", problem))
        session.announce([item for _, item in found])
        has_failed = False
        for at, (test, item) in enumerate(found, 1):
            journal.allow(self.timeout)
            journal.reply("begin", test._asdict())
            outcome = session.run(item, found[at][1] if at < len(found) else None)
            journal.reply("test", test.result(outcome.status, outcome.message))
            has_failed |= outcome.status == "failed"
            if outcome.status == "crashed" or (has_failed and self.stop_at_failure):
                break
        is_loaded = bool(journal.state[HAS_VIOLATION])
        other = None
        if self.violation and effects.has_started_python and not has_failed:
            is_loaded, other = False, "the real code, in a child interpreter"
        elif self.violation and not is_loaded:
            others = (session.sources.loaded_instead(file.path) for file in self.violation.files)
            other = next(filter(None, others), None)
        ending = {"violation_loaded": is_loaded, "loaded_instead": other, "effects": effects.take()}
        journal.reply("trial", ending)


def plan_violation(session: Session, violation: Violation | None) -> Work | None:
    """What a fork does to get the violation, or None if it cannot."""
    if session.is_fresh:
        return lambda _: None
    session.live.refresh()
    if violation is None:
        return lambda _: None
    swaps = session.live.plan(violation)
    if swaps is None:
        return None

    def violate(journal: Journal) -> None:
        # For files that are imported later, or again.
        session.sources.violate(violation, lambda: journal.mark(HAS_VIOLATION))
        for function, code in swaps:
            function.__code__ = code
            journal.mark(HAS_VIOLATION)

    return violate
