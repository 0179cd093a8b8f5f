"""Kinds that are made from a document's own names, such as one for each element."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import ParamSpec, cast
from weakref import WeakValueDictionary

from fidelity.tree import Kind

P = ParamSpec("P")


def one_kind_each(make: Callable[P, Kind]) -> Callable[P, Kind]:
    """Gives the same kind for the same arguments for as long as any tree has it.

    Kinds are compared by identity, so a plain cache that forgot one between seed and candidate would change the report.
    """
    in_use: WeakValueDictionary[Hashable, Kind] = WeakValueDictionary()

    @wraps(make)
    def kind(*arguments: P.args, **keywords: P.kwargs) -> Kind:
        key = arguments, *keywords.items()
        return in_use.get(key) or in_use.setdefault(key, make(*arguments, **keywords))

    return cast("Callable[P, Kind]", lru_cache(maxsize=1024)(kind))
