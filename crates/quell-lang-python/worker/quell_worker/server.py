"""Takes Quell's requests, and finds each job the warmest process that can do it faithfully."""

import errno
import gc
import os
import tempfile

from . import environment, limits, marks, wire
from .forks import HAS_VIOLATION, Journal, isolated
from .hosts import Host, Serve
from .jobs import Job
from .probes import Batch
from .project import Project
from .session import Session
from .sources import Sources
from .survey import Survey
from .trials import Candidate, Trial
from .wire import Json


def main() -> None:
    requests = wire.requests()
    server = Server(next(requests))
    wire.send("done")
    for request in requests:
        for job in server.jobs(request):
            server.do(job)
        wire.send("done")


class Server:
    def __init__(self, start: Json) -> None:
        settings = start["settings"]
        project = Project(start["root"], start["temp"], settings["modules"], settings["arguments"])
        self.hit_limit: int = start["hit_limit"]
        self.watched = {file["path"]: file["text"] for file in start["watched"]}
        self.sources = Sources(project)
        self.hosts: dict[bool, Host] = {}
        self.sources.install()
        tempfile.gettempdir()
        environment.install()
        gc.freeze()

    def jobs(self, request: Json) -> list[Job]:
        if request["op"] == "survey":
            return [Survey.read(request)]
        if request["op"] == "probe":
            return [Batch.read(request, self.hit_limit)]
        return [Trial.read(trial, request["texts"]) for trial in request["trials"]]

    def do(self, job: Job) -> None:
        rest: Job | None = job
        # A survey has to see what is hit on import, which a host may be past.
        if not (isinstance(job, Survey) or (job.violation and job.violation.acts_at_load)):
            rest = self._host(job.is_watched).offer(job)
        while rest:
            rest = self._do_afresh(rest)

    def _host(self, is_watched: bool) -> Host:
        def main(serve: Serve) -> None:
            session = self._session(is_watched, is_fresh=False)
            session.open(lambda: serve(Warm(session).do))

        if is_watched not in self.hosts or not self.hosts[is_watched].is_alive:
            self.hosts[is_watched] = Host(main)
        return self.hosts[is_watched]

    def _session(self, is_watched: bool, is_fresh: bool) -> Session:
        if is_watched:
            marks.install()
            limits.install()
            self.sources.watch(self.watched)
        return Session(self.sources, is_fresh)

    def _do_afresh(self, job: Job) -> Job | None:
        def work(journal: Journal) -> None:
            def use() -> None:
                prepared = job.prepare(session)
                assert prepared, "a fresh session suits every job"
                prepared(journal)
                journal.leave()

            session = self._session(job.is_watched, is_fresh=True)
            if job.violation:
                self.sources.violate(job.violation, lambda: journal.mark(HAS_VIOLATION))
            problem = session.open(use)
            if job.violation:
                job.fail(journal, problem)
            else:
                journal.reply("setup", _did_not_start(problem))

        loss = isolated(work)
        return job.after(loss) if loss else None


class Warm:
    """Does jobs in forks of an open session."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.stage: tuple[Candidate, Host] | None = None

    def do(self, job: Job) -> Job | None:
        if isinstance(job, Trial) and job.candidate:
            return self._stage(job.candidate).offer(job)
        return self._do_in_forks(job)

    def _do_in_forks(self, job: Job) -> Job | None:
        rest: Job | None = job
        while rest and (work := rest.prepare(self.session)):
            loss = isolated(work)
            rest = rest.after(loss) if loss else None
        return rest

    def _stage(self, candidate: Candidate) -> Host:
        """A candidate is collected in a host of its own, so that it leaves no trace here."""
        session = self.session

        def main(serve: Serve) -> None:
            was_loaded = session.project.real(candidate.path) in session.sources.loaded
            session.collect_text(candidate.path, candidate.text)
            # Some files cannot be run twice, such as those that declare database tables.
            is_doubtful = was_loaded and session.problem_with(candidate.path)
            serve((lambda job: job) if is_doubtful else self._do_in_forks)

        if self.stage and self.stage[0] == candidate and self.stage[1].is_alive:
            return self.stage[1]
        if self.stage:
            self.stage[1].close()
        candidate.preload(session)
        session.live.refresh()
        self.stage = (candidate, Host((lambda _: None) if session.has_threads() else main))
        return self.stage[1]


def _did_not_start(problem: str) -> Json:
    is_blocked = os.strerror(errno.EROFS) in problem or "Permission denied" in problem
    advice = (
        "If the suite has to write there, list the path under `allow_write` in Quell's settings."
        if is_blocked
        else "Check that `python -m pytest` works here, with the project installed."
    )
    return {"problem": f"pytest does not start:\n{problem}", "advice": advice}
