"""Tolerances and limits."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from fidelity.errors import OptionError


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """What the caller may set. Whatever differs from its default shows in the signature."""

    #: Two numbers are equal if they differ by at most this much.
    tolerance: float = 0.0
    #: Two numbers are equal if they differ by at most this share of the seed's.
    relative_tolerance: float = 0.0
    #: Compare crystal structures by their full cell, whichever sites describe it.
    symmetry: bool = False
    #: The size of one document over all its files, packed or unpacked.
    max_bytes: int = 64 * 1024 * 1024
    max_files: int = 10_000
    max_depth: int = 200

    def __post_init__(self) -> None:
        for name in ("tolerance", "relative_tolerance"):
            value = getattr(self, name)
            if isinstance(value, bool) or not hasattr(value, "__float__") or value != value or not 0 <= value < 1e308:
                raise OptionError(f"{name} must be a number, 0 or more, not {value!r}")
            object.__setattr__(self, name, float(value))
        for name in ("max_bytes", "max_files", "max_depth"):
            value = getattr(self, name)
            if type(value) is not int or value < 1:
                raise OptionError(f"{name} must be a whole number, 1 or more, not {value!r}")
        if not isinstance(self.symmetry, bool):
            raise OptionError(f"symmetry must be True or False, not {self.symmetry!r}")


DEFAULTS = Options()


def as_options(given: Options | Mapping[str, Any] | None) -> Options:
    if given is None:
        return DEFAULTS
    if isinstance(given, Options):
        return given
    if not isinstance(given, Mapping):
        raise OptionError(f"options must be a fidelity.Options or a mapping, not {type(given).__name__}")
    known = [field.name for field in fields(Options)]
    for name in given:
        if name not in known:
            raise OptionError(f"unknown option {name!r}; the options are {', '.join(known)}")
    return Options(**given)


def changed_options(options: Options) -> dict[str, Any]:
    """The options that differ from their defaults."""
    if options is DEFAULTS:
        return {}
    values = ((field, getattr(options, field.name)) for field in fields(options))
    return {field.name: value for field, value in values if value != field.default}
