"""Takes Quell's requests, and finds each job the warmest process that can do it faithfully."""

import gc
import tempfile

from . import environment, libraries, limits, marks, reads, wire
from .forks import Journal
from .handlers import Unloaded, Warm
from .hosts import Host, Serve
from .jobs import Job
from .probes import Batch
from .project import Project
from .session import Session
from .sources import Sources
from .survey import Survey
from .trials import Trial
from .wire import Json

#: After this many violations have needed the project imported again, it pays to prepare for more.
MANY_RELOADS = 2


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
        self.hosts: dict[tuple[type, bool], Host] = {}
        self.reloads = 0
        self.sources.install()
        tempfile.gettempdir()
        environment.install()
        reads.install(project.temp)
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
            rest = self._host(Warm, job.is_watched).offer(job)
        if rest and job.violation:
            self.reloads += 1
            if self.reloads == MANY_RELOADS:
                libraries.preload(self.sources)
            if self.reloads >= MANY_RELOADS:
                rest = self._host(Unloaded, job.is_watched).offer(rest)
        while rest:
            rest = self._do_afresh(rest)

    def _host(self, kind: type[Warm | Unloaded], is_watched: bool) -> Host:
        def main(serve: Serve) -> None:
            session = self._session(is_watched, is_fresh=kind is Unloaded)
            session.open(lambda: serve(kind(session).do))

        key = (kind, is_watched)
        if key not in self.hosts or not self.hosts[key].is_alive:
            self.hosts[key] = Host(main)
        return self.hosts[key]

    def _session(self, is_watched: bool, is_fresh: bool) -> Session:
        if is_watched:
            marks.install()
            limits.install()
            self.sources.watch(self.watched)
        return Session(self.sources, is_fresh)

    def _do_afresh(self, job: Job) -> Job | None:
        def work(journal: Journal) -> None:
            def use() -> None:
                work = job.prepare_afresh(session)
                if job.violation and self.reloads < MANY_RELOADS:
                    libraries.remember(self.sources)
                work(journal)
                journal.leave()

            session = self._session(job.is_watched, is_fresh=True)
            job.violate_loading(session, journal)
            problem = session.open(use)
            if job.violation:
                job.fail(journal, problem)
            else:
                journal.reply("setup", _did_not_start(problem))

        return job.attempt(work)


def _did_not_start(problem: str) -> Json:
    advice = "Check that `python -m pytest` works here, with the project installed."
    return {"problem": f"pytest does not start:\n{problem}", "advice": advice}
