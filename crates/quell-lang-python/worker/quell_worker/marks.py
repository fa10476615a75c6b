"""What watched sources call. The names are builtins, so that the sources need no import."""

import builtins
from typing import Any, TypeVar

T = TypeVar("T")

UNLIMITED = 1 << 62


class Stopped(BaseException):
    """Ends a probe. It is no `Exception`, so that little code catches it."""


hits: set[int] = set()
#: Hits left before the probe is stopped.
budget = UNLIMITED
#: Only probes keep errors and operands, as a test may count on them being freed.
is_probing = False
tags: dict[int, tuple[BaseException, int]] = {}
wanted_operands: frozenset[int] = frozenset()
operands: dict[int, tuple[object, object]] = {}
_lefts: dict[int, object] = {}


def install() -> None:
    vars(builtins).update(
        _quell_hit=hit,
        _quell_value=value,
        _quell_error=error,
        _quell_branch=branch,
        _quell_left=left,
        _quell_right=right,
        _quell_attempt=Attempt,
    )


def take_hits() -> list[int]:
    taken = sorted(hits)
    hits.clear()
    return taken


def hit(mark: int) -> None:
    global budget
    hits.add(mark * 2 + 1)
    budget -= 1
    if budget < 0:
        raise Stopped


def value(mark: int, result: T) -> T:
    hit(mark)
    return result


def error(mark: int, raised: Any) -> Any:
    hit(mark)
    if is_probing:
        if isinstance(raised, type) and issubclass(raised, BaseException):
            raised = raised()
        tags[id(raised)] = (raised, mark)
    return raised


def branch(mark: int, condition: T) -> T:
    global budget
    try:
        hits.add(mark * 2 + 1 if condition else mark * 2)
    except Exception:
        # The code may never ask for its truth; if it does, it meets the same error.
        return condition
    budget -= 1
    if budget < 0:
        raise Stopped
    return condition


def left(mark: int, operand: T) -> T:
    if is_probing or type(operand) is int or type(operand) is float:
        _lefts[mark] = operand
    return operand


def right(mark: int, operand: Any) -> Any:
    global budget
    other: Any = _lefts.pop(mark, None)
    if mark in wanted_operands:
        operands[mark] = (other, operand)
    is_far = False
    if type(operand) in (int, float) and type(other) in (int, float):
        # Subtraction could overflow.
        is_far = other > operand + 1 or other < operand - 1
    hits.add(mark * 2 if is_far else mark * 2 + 1)
    budget -= 1
    if budget < 0:
        raise Stopped
    return operand


class Attempt:
    __slots__ = ("mark",)

    def __init__(self, mark: int) -> None:
        self.mark = mark

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, raised: BaseException | None, trace: object) -> None:
        if raised is not None and not isinstance(raised, Stopped):
            error(self.mark, raised)
