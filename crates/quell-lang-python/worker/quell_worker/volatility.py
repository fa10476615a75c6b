"""Watches a call for what would make its result differ from run to run."""

import dis
import random
import re
import sys
from types import CodeType, FrameType, ModuleType
from typing import Any

from .wire import Json

CLOCKS_AND_DICE = {
    *("time", "time_ns", "monotonic", "monotonic_ns", "perf_counter", "perf_counter_ns"),
    *("process_time", "localtime", "gmtime", "now", "utcnow", "today", "urandom", "getpid"),
}
BUILD_SET = dis.opmap["BUILD_SET"]
SEVERAL_WORDS = re.compile(r"\w\W+\w")


class Volatility:
    def __init__(self) -> None:
        self._makes_sets: dict[CodeType, bool] = {}
        self.reset()

    def reset(self) -> None:
        #: It read the clock or drew a random number.
        self.is_volatile = False
        self._has_sets = self._has_sorted = self._has_joined = False

    def start(self) -> None:
        sys.setprofile(self._profile)

    def stop(self) -> None:
        sys.setprofile(None)

    def drop_set_orders(self, seen: Json) -> None:
        """The order of strings in a set changes with every interpreter, though never in a worker."""
        if not self._has_sets or self._has_sorted:
            return
        for key in ("literal", "text"):
            if self._shows_order(seen.get(key)):
                del seen[key]
        if "properties" in seen:
            seen["properties"] = [it for it in seen["properties"] if not self._shows_order(it[1])]

    def lists_a_set(self, message: str) -> bool:
        return self._has_sets and not self._has_sorted and self._shows_order(message)

    def _shows_order(self, literal: Any) -> bool:
        if isinstance(literal, str):
            is_listing = self._has_joined or any(sign in literal for sign in ("{'", "['", "('"))
            return is_listing and SEVERAL_WORDS.search(literal) is not None
        if isinstance(literal, list):
            is_ordered = len(literal) > 1 and any(map(_holds_text, literal))
            return is_ordered or any(map(self._shows_order, literal))
        if not isinstance(literal, dict):
            return False
        values = [value for _, value in literal.get("map", [])]
        return any(map(self._shows_order, [literal.get("tuple"), *values]))

    def _profile(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "call":
            self._has_sets = self._has_sets or self._uses_sets(frame)
        elif event == "c_call":
            owner, name = getattr(function, "__self__", None), getattr(function, "__name__", "")
            self._has_sorted |= name in ("sorted", "sort")
            self._has_joined |= name == "join"
            is_dice = owner is vars(random)["_inst"] and name != "seed"
            if is_dice or (name in CLOCKS_AND_DICE and isinstance(owner, (ModuleType, type))):
                # Logs and event loops read the clock without it reaching a result.
                caller = str(frame.f_globals.get("__name__"))
                self.is_volatile |= not caller.startswith(("logging", "asyncio"))

    def _uses_sets(self, frame: FrameType) -> bool:
        code = frame.f_code
        if code not in self._makes_sets:
            package = str(frame.f_globals.get("__name__")).partition(".")[0]
            # The standard library and the watch marks keep their sets to themselves.
            is_discreet = package in sys.stdlib_module_names or package == __package__
            self._makes_sets[code] = not is_discreet and (
                BUILD_SET in code.co_code[::2]
                or any(
                    name in ("set", "frozenset")
                    or type(frame.f_globals.get(name)) in (set, frozenset)
                    for name in code.co_names
                )
            )
        return self._makes_sets[code]


def _holds_text(literal: Any) -> bool:
    if isinstance(literal, dict):
        return "bytes" in literal or any(map(_holds_text, literal.get("tuple", [])))
    return isinstance(literal, str)
