"""Puts a violation into code that is already loaded, which is far quicker than loading it again."""

import __future__

import gc
import warnings
from collections.abc import Iterator
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR, CO_OPTIMIZED
from types import CodeType, FunctionType

from .sources import Sources, ViolatedFile, Violation

KINDS = CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR

Swaps = list[tuple[FunctionType, CodeType]]


class LiveFunctions:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.by_code: dict[int, list[FunctionType]] = {}

    def refresh(self) -> None:
        """Look at what is new. Frozen objects are not listed again, and cost a fork nothing."""
        if self.sources.loaded:
            for thing in gc.get_objects():
                if type(thing) is FunctionType:
                    self.by_code.setdefault(id(thing.__code__), []).append(thing)
        gc.freeze()

    def plan(self, violation: Violation) -> Swaps | None:
        """The functions to change, or None if that would not be the same as loading the text."""
        swaps: Swaps = []
        for file in violation.files:
            for module in self.sources.loaded.get(self.sources.project.real(file.path), []):
                found = self._plan_module(module, file)
                if not found:
                    return None
                swaps += found
        return swaps

    def _plan_module(self, module: CodeType, file: ViolatedFile) -> Swaps | None:
        if file.function is None:
            return None
        first, last = file.function
        lines = file.text.split("\n")[first - 1 : last]
        found = _function_at(module, lines, first)
        if found is None:
            return None
        classes, old = found
        new = _compile_alone(module, classes, lines, first, old.co_name)
        swaps: Swaps = []
        for before, after in _pairs(old, new):
            for function in self.by_code.get(id(before), []):
                if after is None or function.__code__ is not before or not _fits(before, after):
                    return None
                swaps.append((function, after))
        return swaps


def _inner(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]


def _functions(code: CodeType, classes: list[str]) -> Iterator[tuple[list[str], CodeType]]:
    """The outermost functions, each with the classes around it."""
    for inner in _inner(code):
        if not inner.co_flags & CO_OPTIMIZED:
            yield from _functions(inner, [*classes, inner.co_name])
        elif inner.co_name.isidentifier():
            yield classes, inner


def _function_at(
    module: CodeType, lines: list[str], first: int
) -> tuple[list[str], CodeType] | None:
    """Code starts at its first decorator, so it is the last to start by the `def` line."""
    heads = (at for at, line in enumerate(lines) if line.lstrip().startswith(("def ", "async ")))
    head = next(heads, None)
    if head is None:
        return None
    earlier = [it for it in _functions(module, []) if it[1].co_firstlineno <= first + head]
    found = max(earlier, key=lambda it: it[1].co_firstlineno, default=None)
    is_named = found and lines[head].split("(")[0].split()[-1] == found[1].co_name
    return found if is_named else None


def _compile_alone(
    module: CodeType, classes: list[str], lines: list[str], first: int, name: str
) -> CodeType | None:
    """Inside empty classes of the same names, for `super()` and private names."""
    indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
    heads = [f"{indent[:depth]}class {name}:" for depth, name in enumerate(classes)]
    heads = heads or (["if True:"] if indent else [])
    text = "\n" * (first - 1 - len(heads)) + "\n".join([*heads, *lines, ""])
    flags = module.co_flags & __future__.annotations.compiler_flag
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            code = compile(text, module.co_filename, "exec", flags, dont_inherit=True)
    except SyntaxError:
        return None
    return next((it for _, it in _functions(code, []) if it.co_name == name), None)


def _pairs(old: CodeType, new: CodeType | None) -> Iterator[tuple[CodeType, CodeType | None]]:
    """Nested code counts too, as closures made from it may be alive."""
    yield old, new
    olds, news = _inner(old), _inner(new) if new else []
    for name in {code.co_name for code in olds}:
        before = [code for code in olds if code.co_name == name]
        after = [code for code in news if code.co_name == name]
        for at, code in enumerate(before):
            yield from _pairs(code, after[at] if len(after) == len(before) else None)


def _fits(old: CodeType, new: CodeType) -> bool:
    return old.co_freevars == new.co_freevars and old.co_flags & KINDS == new.co_flags & KINDS
