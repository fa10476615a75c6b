"""Prints how many raises under a folder some test depends on. It rewrites that folder's files."""

import ast
import builtins
import os
import signal
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

SECONDS = 5
NO_GUARDS = ("NotImplementedError", "StopIteration", "StopAsyncIteration")

met: set[str] = set()
removed: set[str] = set()


def is_kept(site: str) -> bool:
    met.add(site)
    return site not in removed


def make_optional(file: Path) -> None:
    class Rewrite(ast.NodeTransformer):
        def visit_Raise(self, node: ast.Raise) -> ast.stmt:
            if node.exc is None or ast.unparse(node.exc).startswith(NO_GUARDS):
                return node
            condition = ast.parse(f"is_kept({f'{file}:{node.lineno}'!r})", mode="eval").body
            return ast.If(condition, [node], [])

    file.write_text(ast.unparse(Rewrite().visit(ast.parse(file.read_bytes()))))


def passes(test: pytest.Item) -> bool:
    return all(report.passed for report in runtestprotocol(test, log=False))


def passes_without(site: str, test: pytest.Item) -> bool:
    removed.add(site)
    return passes(test)


def holds_in_a_fork(claim: Callable[[], bool]) -> bool:
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    signal.alarm(SECONDS)
    os._exit(0 if claim() else 1)


class Counter:
    def __init__(self) -> None:
        self.pinned: set[str] = set()

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for test in session.items:
            met.clear()
            for site in met - self.pinned if passes(test) else ():
                if not holds_in_a_fork(partial(passes_without, site, test)):
                    self.pinned.add(site)
        return True


def main(source: str) -> None:
    vars(builtins)["is_kept"] = is_kept
    tests = set(Path().rglob("test_*.py"))
    for file in set(Path(source).rglob("*.py")) - tests:
        make_optional(file)
    counter = Counter()
    options = ["-p", "no:terminal", "--import-mode=importlib"]
    if tests:
        pytest.main([*options, *sorted(map(str, tests))], [counter])
    print(len(counter.pinned))


main(sys.argv[1])
