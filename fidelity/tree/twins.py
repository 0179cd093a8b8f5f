"""Where the C code of `native/` was compiled, it stands in for the definitions that are marked `@twinned`."""

from __future__ import annotations

import os
from functools import update_wrapper
from importlib import import_module
from types import FunctionType, MemberDescriptorType
from typing import Any, TypeVar

T = TypeVar("T")

_SOURCES = os.path.join(os.path.dirname(__file__), os.pardir, os.pardir, "native")


def _load() -> Any:
    if os.environ.get("FIDELITY_PURE_PYTHON"):
        return None
    try:
        native = import_module("fidelity._native")
    except ImportError:
        return None
    if not os.path.isfile(os.path.join(_SOURCES, "native.h")):
        return native
    from fidelity.tree.checksum import sources_checksum

    # In a checkout, a build of other sources might give other results.
    return native if sources_checksum(_SOURCES) == native.SOURCES_CHECKSUM else None


_native = _load()
COMPILED = _native is not None


def twinned(definition: T) -> T:
    """The Python code says what is right. A change to it needs the same change in `native/`.

    A function's twin does the usual cases, and calls the function for the rest. A node class's twin
    holds its slots and is given its methods, which therefore cannot use `super()`. Any other class
    stays itself, and the C code learns where its slots lie.
    """
    if not COMPILED:
        return definition
    twin: T = _function_twin(definition) if isinstance(definition, FunctionType) else _class_twin(definition)
    return twin


def _function_twin(function: FunctionType) -> Any:
    code = function.__code__
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    given = dict(zip(reversed(names[: code.co_argcount]), reversed(function.__defaults__ or ()), strict=False))
    given.update(function.__kwdefaults__ or {})
    defaults = tuple(given.get(name, NotImplemented) for name in names)
    signature = f"{function.__qualname__}({', '.join(names)})"
    return update_wrapper(_native.twin(function, signature, names, defaults, code.co_argcount), function)


def _class_twin(cls: Any) -> Any:
    twin = _native.class_for(cls)
    if twin is not cls:
        for name, value in vars(cls).items():
            if not isinstance(value, MemberDescriptorType):
                setattr(twin, name, value)
    return twin
