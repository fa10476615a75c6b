"""Describes the values and errors that come out of a probe."""

import contextlib
import enum
import functools
import sys
import zlib
from collections.abc import Iterator
from typing import Any

from .outcomes import shorten
from .project import Project
from .wire import Json

MOST_PARTS = 40
LONGEST_TEXT = 400
MOST_PROPERTIES = 40

LAZINESS = [
    ("__await__", "awaitable"),
    ("__anext__", "async-iterator"),
    ("__next__", "iterator"),
    ("__enter__", "context-manager"),
    ("__call__", "callable"),
]


class NotPlain(Exception):
    pass


def put_literal(into: Json, key: str, value: object) -> None:
    """Only if the value is small plain data."""
    with contextlib.suppress(Exception):
        into[key] = _encode(value, iter(range(MOST_PARTS)))


def _encode(value: Any, room: Iterator[int]) -> object:
    kind = type(value)
    if next(room, None) is None:
        raise NotPlain
    if value is None or kind is bool or (kind is int and -(2**63) <= value < 2**63):
        return value
    if kind is str and len(value) <= LONGEST_TEXT:
        value.encode()  # Fails on half a surrogate pair.
        return value
    if kind is float:
        return {"float": repr(value)}
    if kind is bytes and len(value) <= LONGEST_TEXT:
        return {"bytes": list(value)}
    if kind is list:
        return [_encode(item, room) for item in value]
    if kind is tuple:
        return {"tuple": [_encode(item, room) for item in value]}
    if kind is set or kind is frozenset:
        return {"set": sorted((_encode(item, room) for item in value), key=repr)}
    if kind is dict:
        return {"map": [[_encode(key, room), _encode(item, room)] for key, item in value.items()]}
    for base in (dict, list, tuple, str, float):
        is_kin = kind is not base and issubclass(kind, base) and not issubclass(kind, enum.Enum)
        if is_kin and (plain := base(value)) == value:
            return _encode(plain, room)
    raise NotPlain


class Describer:
    def __init__(self, project: Project, in_detail: bool) -> None:
        self.project, self.in_detail = project, in_detail
        self._symbol = functools.cache(self._find_symbol)
        self._file_number = functools.cache(self._find_file_number)

    def returned(self, value: Any) -> Json:
        kind: type = type(value)
        seen: Json = {"class": self._symbol(kind) or _name(kind.__module__, kind.__name__)}
        put_literal(seen, "literal", value)
        if _holds_nan(seen.get("literal")):
            del seen["literal"]
        if laziness := _laziness(kind):
            seen["laziness"] = laziness
        if hasattr(kind, "__len__"):
            with contextlib.suppress(Exception):
                seen["length"] = len(value)
        if self.in_detail:
            seen["lineage"] = _lineage(kind)
            _put_detail(seen, value)
        return seen

    def raised(self, error: Any) -> Json:
        kind: type = type(error)
        raised: Json = {
            "class": next(filter(None, map(self._symbol, kind.__mro__))),
            "lineage": _lineage(kind),
            "place": self._place(error),
        }
        with contextlib.suppress(Exception):
            raised["message"] = shorten(str(error))
            if kind.__name__ == "ValidationError" and kind.__module__.startswith("pydantic"):
                problems = error.errors()
                raised["fields"] = [str(it["loc"][0]) if it["loc"] else "" for it in problems]
        return raised

    def _find_symbol(self, kind: type) -> Json | None:
        """Where a test would import the class from: a library's by its shortest name."""
        module, name = str(kind.__module__), kind.__name__
        home = sys.modules.get(module)
        if self.project.owns(getattr(home, "__file__", None) or ""):
            places = [module]
        else:
            parts = module.split(".")
            places = [".".join(parts[:count]) for count in range(1, len(parts) + 1)]
            places.insert(0, "pydantic" if parts[0] == "pydantic_core" else parts[0].lstrip("_"))
        for place in places:
            if getattr(sys.modules.get(place), name, None) is kind:
                return _name(place, name)
        return None

    def _place(self, error: BaseException) -> int:
        place, trace = 0, error.__traceback__
        while trace:
            if number := self._file_number(trace.tb_frame.f_code.co_filename):
                place = (number + (trace.tb_lineno or 0)) & 0xFFFFFFFF
            trace = trace.tb_next
        return place

    def _find_file_number(self, path: str) -> int:
        name = self.project.relative(path).encode(errors="replace")
        return zlib.crc32(name) if self.project.owns(path) else 0


def _name(module: str, name: str) -> Json:
    return {"module": "" if module == "builtins" else str(module), "name": name}


@functools.cache
def _lineage(kind: type) -> list[str]:
    return [ancestor.__name__ for ancestor in kind.__mro__]


@functools.cache
def _laziness(kind: type) -> str | None:
    def has(method: str) -> bool:
        return any(method in vars(ancestor) for ancestor in kind.__mro__)

    return next((laziness for method, laziness in LAZINESS if has(method)), None)


def _put_detail(seen: Json, value: Any) -> None:
    kind: Any = type(value)
    with contextlib.suppress(Exception):
        if hasattr(kind, "keys") and hasattr(kind, "__getitem__") and len(value) <= 200:
            seen["keys"] = [key for key in value if type(key) is str]
    if kind.__module__ == "builtins":
        return
    with contextlib.suppress(Exception):
        if kind.__str__ is not object.__str__ and len(text := str(value)) <= LONGEST_TEXT:
            seen["text"] = text
    properties: Json = {}
    for name in _public_names(value)[:MOST_PROPERTIES]:
        with contextlib.suppress(Exception):
            put_literal(properties, name, getattr(value, name))
    seen["properties"] = [it for it in properties.items() if not _holds_nan(it[1])]


def _public_names(value: object) -> list[str]:
    """Its own attributes, then the properties, slots and fields of its classes."""
    names = list(getattr(value, "__dict__", ()))
    for ancestor in type(value).__mro__:
        if ancestor.__module__ != "builtins" and not ancestor.__module__.startswith("pydantic."):
            names += [
                name
                for name, member in vars(ancestor).items()
                if hasattr(type(member), "__set__") or isinstance(member, functools.cached_property)
            ]
    return [it for it in dict.fromkeys(names) if type(it) is str and not it.startswith("_")]


def _holds_nan(literal: object) -> bool:
    """Such a value is not equal to its own literal."""
    return isinstance(literal, (dict, list)) and "{'float': 'nan'}" in repr(literal)
