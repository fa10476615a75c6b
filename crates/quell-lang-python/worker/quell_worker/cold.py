"""One ordinary pytest run of files on the disk, which writes each result as a line of JSON."""

import json
import sys
from collections.abc import Generator, Iterator
from typing import Any, TextIO

import pytest

from . import options
from .outcomes import Outcome, Outcomes, collection_problem, identify
from .project import Project


class Reporter:
    def __init__(self, project: Project, outcomes: Outcomes, results: TextIO) -> None:
        self.project, self.outcomes, self.results = project, outcomes, results

    def write(self, file: str, name: str, outcome: Outcome) -> None:
        result = {"test": {"file": file, "name": name}, **vars(outcome)}
        print(json.dumps(result, ensure_ascii=False), file=self.results, flush=True)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        result = yield
        if result.excinfo is None and result.get_result().failed:
            problem = Outcome("errored", collection_problem(result.get_result()))
            self.write(self.project.relative(str(collector.path)), "", problem)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        file, name = identify(item, self.project)
        # A later line on the same test replaces this one.
        self.write(file, name, Outcome("crashed", "the process ended under it"))
        self.outcomes.begin(item)
        yield
        self.write(file, name, self.outcomes.end())


def main() -> None:
    with open(sys.argv.pop(), encoding="utf-8") as file:
        request = json.load(file)
    project = Project(request["root"], request["temp"], {}, request["arguments"])
    files = map(project.absolute, request["files"])
    outcomes = Outcomes()
    with open(request["results"], "w", encoding="utf-8", errors="replace") as results:
        plugins = [options.NeutralOptions(), outcomes, Reporter(project, outcomes, results)]
        code = pytest.main([*project.arguments, *options.arguments(project.temp), *files], plugins)
    sys.exit(code)
