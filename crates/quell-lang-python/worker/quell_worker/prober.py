"""Tries one call and watches what it does."""

import ast
import contextlib
import functools
import os
import random
import sys
import tempfile
import warnings
from collections.abc import Iterator
from inspect import CO_COROUTINE
from types import CodeType, CoroutineType, ModuleType
from typing import Any, NamedTuple

from . import environment, limits, marks
from .effects import Effects
from .limits import watchdog
from .project import Project
from .seen import Describer, put_literal
from .volatility import Volatility
from .wire import Json


class Probe(NamedTuple):
    #: A statement a line, and the act's expression last.
    code: str
    fixtures: tuple[str, ...]
    seed: int


class Imports(dict[str, ModuleType]):
    """Modules by name. One that failed is not tried again."""

    def __init__(self) -> None:
        self.errors: dict[str, BaseException] = {}

    def __missing__(self, name: str) -> ModuleType:
        if name in self.errors:
            raise self.errors[name].with_traceback(None)
        try:
            __import__(name)
        except Exception as error:
            self.errors[name] = error
            raise
        self[name] = sys.modules[name]
        return self[name]


@functools.cache
def _compiled(text: str, mode: str) -> CodeType:
    code: CodeType = compile(text, "<probe>", mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, True)
    return code


def _enter(manager: Any) -> None:
    with manager:
        pass


class Prober:
    def __init__(self, project: Project, imports: Imports, hit_limit: int, in_detail: bool) -> None:
        self.hit_limit, self.in_detail = hit_limit, in_detail
        self.describer = Describer(project, in_detail)
        self.effects = Effects(project.temp)
        self.fixtures: dict[str, object] = {}
        self._helpers = {"_m": imports.__getitem__, "_tmp": self._temp_path, "_enter": _enter}
        self._warnings: list[warnings.WarningMessage] = []
        self._folder: str | None = None
        self._has_reached_act = False
        self._volatility = Volatility()
        marks.is_probing = True
        limits.cap_memory()

    @contextlib.contextmanager
    def ready(self) -> Iterator[None]:
        with (
            warnings.catch_warnings(record=True) as self._warnings,
            open(os.devnull, "w") as nowhere,
            contextlib.redirect_stdout(nowhere),
            contextlib.redirect_stderr(nowhere),
            watchdog.ticking(),
        ):
            warnings.simplefilter("always")
            yield

    def observe(self, probe: Probe) -> Json:
        observation: Json = {}
        self._folder, self._has_reached_act = None, False
        self._volatility.reset()
        _seed(probe.seed)
        if self.in_detail:
            environment.set_time_zone(probe.seed)
        try:
            try:
                self.effects.is_refusing = True
                marks.budget = self.hit_limit
                watchdog.arm()
                self._try(probe.code, observation)
            finally:
                watchdog.is_armed = self.effects.is_refusing = False
        except BaseException:
            self._put_trace(observation)
        marks.budget = marks.UNLIMITED
        marks.tags.clear()
        self.effects.take()
        environment.forget_made_up(probe.code)
        return observation

    def _try(self, code: str, observation: Json) -> None:
        result, error = None, None
        try:
            result = self._run(code)
        except Exception as raised:
            error = raised
        finally:
            if self.in_detail:
                self._volatility.stop()
        if marks.budget < 0 or watchdog.has_stopped or isinstance(error, MemoryError):
            raise marks.Stopped
        # First, because describing the ending runs more of the project's code.
        self._put_trace(observation)
        if error is not None:
            tag = marks.tags.get(id(error))
            ending = self.describer.raised(error)
            observation["raised"] = {**ending, "origin": tag[1]} if tag else ending
            if self._volatility.lists_a_set(ending.get("message", "")):
                observation["is_volatile"] = True
        else:
            observation["returned"] = self.describer.returned(result)
            self._volatility.drop_set_orders(observation["returned"])
            if type(result) is CoroutineType:
                result.close()

    def _run(self, code: str) -> object:
        head, _, last = code.rpartition("\n")
        self._start_act(False)
        steps, act = _compiled(head, "exec"), _compiled(last, "eval")
        names = {**self._helpers, "_fx": self.fixtures.__getitem__}
        self._warnings.clear()
        if (steps.co_flags | act.co_flags) & CO_COROUTINE:
            return self._run_async(steps, act, names)
        self._watch_volatility()
        exec(steps, names)
        self._start_act(True)
        return eval(act, names)

    def _run_async(self, steps: CodeType, act: CodeType, names: dict[str, Any]) -> object:
        from . import event_loop

        async def evaluate(code: CodeType) -> object:
            result = eval(code, names)
            return await result if code.co_flags & CO_COROUTINE else result

        async def run() -> object:
            self._watch_volatility()
            await evaluate(steps)
            self._start_act(True)
            return await evaluate(act)

        return event_loop.run(run())

    def _start_act(self, is_reached: bool) -> None:
        self._has_reached_act = is_reached
        marks.hits.clear()
        marks.operands.clear()

    def _put_trace(self, observation: Json) -> None:
        if self._has_reached_act and "reached_act" not in observation:
            observation["reached_act"] = True
            observation["hits"] = marks.take_hits()
            if marks.operands:
                observation["operands"] = [_operands(*it) for it in list(marks.operands.items())]
        if self.effects.seen:
            observation["effects"] = self.effects.take()
        if self._warnings:
            observation["warned"] = True
        if self._volatility.is_volatile:
            observation["is_volatile"] = True

    def _temp_path(self, name: str) -> str:
        if self._folder is None:
            was_volatile = self._volatility.is_volatile
            self._folder = tempfile.mkdtemp()
            self._volatility.is_volatile = was_volatile
        return os.path.join(self._folder, name) if name else self._folder

    def _watch_volatility(self) -> None:
        if self.in_detail:
            self._volatility.start()


def _seed(seed: int) -> None:
    random.seed(seed)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(seed)


def _operands(mark: int, pair: tuple[object, object]) -> Json:
    operands: Json = {"mark": mark}
    put_literal(operands, "left", pair[0])
    put_literal(operands, "right", pair[1])
    return operands
