"""Turns pytest's reports on a test into one status."""

import linecache
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pytest

from .project import Project

# Each overrides those before it.
STATUSES = ["passed", "not-run", "failed", "errored", "timed-out", "crashed"]
# To pytest these run as part of the test's body.
UNITTEST_PHASES = {"_callSetUp", "_callTearDown", "_callCleanup"}


@dataclass
class Outcome:
    status: str = "passed"
    message: str = ""

    def worsen(self, status: str, message: str) -> None:
        if STATUSES.index(status) > STATUSES.index(self.status):
            self.status, self.message = status, message


def identify(item: pytest.Item, project: Project) -> tuple[str, str]:
    return project.relative(str(item.path)), item.nodeid.partition("::")[2] or item.name


def describe(error: BaseException) -> str:
    """The error's type and text, or for a bare assertion, its line."""
    try:
        text = str(error)
    except Exception:
        text = ""
    if not text and isinstance(error, AssertionError) and error.__traceback__:
        *_, (frame, line) = traceback.walk_tb(error.__traceback__)
        text = linecache.getline(frame.f_code.co_filename, line).strip()
    return f"{type(error).__name__}: {shorten(text)}" if text else type(error).__name__


def shorten(text: str) -> str:
    """Cut between words, since Quell would not recognise half a secret."""
    return text if len(text) <= 4000 else text[:4000].rpartition(" ")[0]


def collection_problem(report: pytest.CollectReport) -> str:
    lines = [line for line in str(report.longrepr).splitlines() if line.strip()]
    errors = [line[1:].strip() for line in lines if line.startswith("E ")]
    return errors[-1] if errors else lines[0] if lines else "it could not be collected"


def _status_of_error(error: BaseException) -> str:
    if isinstance(error, (SystemExit, MemoryError)):
        return "crashed"
    if isinstance(error, pytest.fail.Exception):
        if str(error).startswith("Timeout"):
            return "timed-out"
        if str(error).startswith("async def functions are not natively supported"):
            return "not-run"
    for frame, _ in traceback.walk_tb(error.__traceback__):
        code = frame.f_code
        is_import = (
            code.co_name == "<module>" and frame.f_globals.get("__file__") == code.co_filename
        )
        if is_import or code.co_name in UNITTEST_PHASES or code.co_name == "_find_and_load":
            return "errored"
    return "failed"


def _no_traceback(*_: object, **__: object) -> str:
    return "failed"


class Outcomes:
    """A plugin that follows the running test."""

    def __init__(self) -> None:
        self.current = Outcome()
        self._error: BaseException | None = None
        self._has_called = False

    def begin(self, item: pytest.Item) -> None:
        self.current, self._error, self._has_called = Outcome(), None, False
        # Formatting a traceback costs more than most tests do.
        vars(item).update(repr_failure=_no_traceback, _repr_failure_py=_no_traceback)

    def end(self) -> Outcome:
        if not self._has_called:
            self.current.worsen("not-run", "")
        return self.current

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[Any]) -> Iterator[None]:
        yield
        self._error = call.excinfo.value if call.excinfo else None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        error, self._error = self._error, None
        is_subtest = hasattr(report, "context")
        self._has_called |= report.when == "call"
        if hasattr(report, "wasxfail") and not is_subtest:
            self.current.worsen("not-run", "it is expected to fail")
        elif report.skipped and not is_subtest:
            self.current.worsen("not-run", describe(error) if error else "it was skipped")
        elif report.failed and error is None:
            is_unexpected_pass = "XPASS" in str(report.longrepr)
            status = "failed" if report.when == "call" else "errored"
            self.current.worsen("not-run" if is_unexpected_pass else status, str(report.longrepr))
        elif report.failed and error:
            status = _status_of_error(error)
            is_outside_body = status == "failed" and report.when != "call"
            self.current.worsen("errored" if is_outside_body else status, describe(error))
