"""What surveys, batches of probes and trials have in common."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from .forks import HAS_VIOLATION, Journal, Loss, Work, isolated
from .session import Session
from .sources import Violation
from .wire import Json


class TestId(NamedTuple):
    file: str
    name: str

    @staticmethod
    def read(test: Json) -> TestId:
        return TestId(test["file"], test["name"])

    def result(self, status: str, message: str) -> Json:
        return {"file": self.file, "name": self.name, "status": status, "message": message}


@dataclass(frozen=True)
class Job:
    is_watched: ClassVar[bool]
    violation: Violation | None

    def prepare(self, session: Session) -> Work | None:
        """Load what the job needs. Give what a fork should then do, or None to get a new session."""
        raise NotImplementedError

    def after(self, loss: Loss) -> Job | None:
        """Report on what took the fork down, and give what is left to do."""
        raise NotImplementedError

    def fail(self, journal: Journal, message: str) -> None:
        """Report that the violation kept pytest from starting."""
        raise NotImplementedError

    def attempt(self, work: Work) -> Job | None:
        """Do the work in a fork, and give what is left to do."""
        loss = isolated(work)
        return self.after(loss) if loss else None

    def prepare_afresh(self, session: Session) -> Work:
        work = self.prepare(session)
        assert work, "a fresh session suits every job"
        return work

    def violate_loading(self, session: Session, journal: Journal) -> None:
        if self.violation:
            session.sources.violate(self.violation, lambda: journal.mark(HAS_VIOLATION))
