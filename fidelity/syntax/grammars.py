"""The lark grammars that ship with the package."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lark import Lark

_PACKAGE = Path(__file__).parents[1]


@cache
def grammar(name: str) -> Lark:
    """The LALR parser for `grammars/<name>.lark`, built once in a process."""
    from lark import Lark

    # A wheel holds the grammars in the package; a checkout holds them beside it.
    folder = _PACKAGE / "grammars" if (_PACKAGE / "grammars").is_dir() else _PACKAGE.parent / "grammars"
    return Lark((folder / f"{name}.lark").read_text("utf-8"), parser="lalr")
