"""Methods that each node class gets for itself, where there is no compiled core."""

from __future__ import annotations

from collections.abc import Mapping
from types import FunctionType
from typing import Any

_MOVED = {
    "start": "self.start + distance if self.start > 0 else distance",
    "end": "self.end + distance if self.end > 0 else distance",
    "shift": "self.shift + distance",
}


def specialise(cls: Any) -> None:
    cls._copy = _copier(cls, "self", {})
    cls.moved = _copier(cls, "self, distance", _MOVED)
    if cls.__init__ is not object.__init__:
        cls.__init__ = _own_copy(cls.__init__)


def _copier(cls: type, parameters: str, values: Mapping[str, str]) -> Any:
    """Written out for each class, as `dataclasses` does it: a loop over the slots takes four times as long."""
    slots = [slot for base in cls.__mro__ for slot in vars(base).get("__slots__", ())]
    assignments = "".join(f"    copy.{slot} = {values.get(slot, f'self.{slot}')}\n" for slot in slots)
    names: dict[str, Any] = {"new": object.__new__, "cls": cls}
    exec(f"def copier({parameters}):\n    copy = new(cls)\n{assignments}    return copy", names)
    return names["copier"]


def _own_copy(method: Any) -> Any:
    """CPython tunes a function to the one class that it meets, so a `Number` made by `Value`'s slows both."""
    copy = FunctionType(method.__code__.replace(), method.__globals__, None, method.__defaults__, method.__closure__)
    copy.__kwdefaults__, copy.__annotations__ = method.__kwdefaults__, method.__annotations__
    return copy
