"""What a host does with the jobs that it is offered. Each gives back what it cannot do faithfully."""

from .forks import Journal, has_threads
from .hosts import Host, Serve
from .jobs import Job
from .session import Session
from .trials import Candidate, Trial


class Warm:
    """Keeps what each job loads, so that the next need only fork."""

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
            rest = rest.attempt(work)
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
        self.stage = (candidate, Host((lambda _: None) if has_threads() else main))
        return self.stage[1]


class Unloaded:
    """Loads nothing beyond pytest's own start, so that its forks can still violate an import."""

    def __init__(self, session: Session) -> None:
        self.session = session

    def do(self, job: Job) -> Job | None:
        session = self.session

        def work(journal: Journal) -> None:
            job.violate_loading(session, journal)
            job.prepare_afresh(session)(journal)

        files = job.violation.files if job.violation else []
        is_late = any(session.project.real(file.path) in session.sources.loaded for file in files)
        return job if is_late or has_threads() else job.attempt(work)
