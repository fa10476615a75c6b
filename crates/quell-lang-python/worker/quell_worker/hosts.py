"""Long-lived forks that have loaded something costly, and take one job after another."""

import contextlib
import os
import pickle
import traceback
from collections.abc import Callable

from . import wire
from .jobs import Job

#: Does as much of a job as it can, and gives back the rest.
Handler = Callable[[Job], Job | None]
#: Hands every job to the handler. It never returns.
Serve = Callable[[Handler], None]


class Host:
    def __init__(self, main: Callable[[Serve], object]) -> None:
        jobs_out, jobs_in = map(wire.lift, os.pipe())
        rests_out, rests_in = map(wire.lift, os.pipe())
        self.pid = os.fork()
        if self.pid == 0:
            try:
                os.close(jobs_in)
                os.close(rests_out)
                main(lambda handler: _serve(handler, jobs_out, rests_in))
            finally:
                os._exit(1)
        os.close(jobs_out)
        os.close(rests_in)
        self.jobs = jobs_in
        self.rests = os.fdopen(rests_out, "rb")
        self.is_alive = True

    def offer(self, job: Job) -> Job | None:
        """Give back what is left of the job: all of it, if the host dies while loading."""
        sends = wire.sends_so_far()
        try:
            wire.write_all(self.jobs, pickle.dumps(job))
            rest: Job | None = pickle.load(self.rests)
        except (BrokenPipeError, EOFError):
            if wire.sends_so_far() != sends:
                # Only Quell knows how far the job got.
                os._exit(1)
            self.close()
            return job
        return rest

    def close(self) -> None:
        if self.is_alive:
            self.is_alive = False
            with contextlib.suppress(BrokenPipeError):
                wire.write_all(self.jobs, pickle.dumps(None))
            os.close(self.jobs)
            self.rests.close()
            os.waitpid(self.pid, 0)


def _serve(handler: Handler, jobs: int, rests: int) -> None:
    try:
        with open(jobs, "rb") as stream:
            while job := pickle.load(stream):
                wire.write_all(rests, pickle.dumps(handler(job)))
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)
