"""References to characters and entities."""

from __future__ import annotations

import re
from collections.abc import Callable

from fidelity.syntax.patterns import Match, compiled
from fidelity.tree.decoding import composed

_REFERENCE = compiled(r"&(?:#0*([0-9]{1,7});|#x0*([0-9a-fA-F]{1,6});|([^\s&;<>#\"']++);)?")
_DECLARATION = compiled(
    r"""<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|"[^"]*"|'[^']*'"""
    r"""|<!ENTITY\s++([^\s%]++)\s++(?:"([^"]*)"|'([^']*)')?""",
    re.DOTALL,
)
_READS_MORE = compiled(r"<!DOCTYPE\s++[^\s\[]++\s++(?:SYSTEM|PUBLIC)|%[\w.:-]++;")
_PREDEFINED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_BLANKS_TO_SPACES = str.maketrans("\t\n", "  ")
_DEEPEST = 20


class Entities:
    """Resolves references. One that cannot be resolved stays as `⟨&name;⟩`, unlike `&amp;name;`.

    allowance: how many characters entities may expand to, in all.
    """

    def __init__(self, allowance: int, spend: Callable[[int], None], note: Callable[[str, int, int], None]) -> None:
        self._allowance = allowance
        self._spend = spend
        self._note = note
        self._declared: dict[str, str | None] = {}
        self._expanded: dict[str, str | None] = {}
        self._open_ended = False
        self.exhausted = False

    @property
    def key(self) -> int:
        return hash(frozenset(self._declared.items()))

    def declare(self, doctype: str) -> None:
        self._open_ended = _READS_MORE.search(doctype) is not None
        for match in _DECLARATION.finditer(doctype):
            if match[1]:
                value = match[2] if match[3] is None else match[3]
                # Character references are resolved once where they are declared, and again where they are used.
                self._declared.setdefault(match[1], value and _REFERENCE.sub(lambda m: _character(m) or m[0], value))

    def in_text(self, text: str, start: int) -> str:
        # The rest of the file is in NFC already.
        return composed(_REFERENCE.sub(lambda match: self._resolved(match, start, str), text))

    def in_attribute(self, value: str, start: int) -> str:
        value = _spaced(value)
        if "&" not in value:
            return value
        return composed(_REFERENCE.sub(lambda match: self._resolved(match, start, _spaced), value))

    def _resolved(self, match: Match, start: int, normalised: Callable[[str], str]) -> str:
        name = match[3]
        if known := _PREDEFINED.get(name) or _character(match):
            return known
        at = start + match.start(), start + match.end()
        if name is None:
            self._note("a bare &; write it as &amp;" if match[0] == "&" else f"{match[0]} is no character", *at)
            return match[0]
        if name not in self._declared and not self._open_ended:
            self._note(f"the entity {match[0]} is not declared", *at)
        value = self._value(name, 0)
        return f"⟨{match[0]}⟩" if value is None else normalised(value)

    def _value(self, name: str, depth: int) -> str | None:
        """The entity's text; None if it is unknown, external, circular, too large, or holds markup."""
        if name not in self._expanded:
            self._expanded[name] = None
            declared = self._declared.get(name)
            if declared is not None and "<" not in declared and depth < _DEEPEST:
                self._expanded[name] = _REFERENCE.sub(lambda match: self._nested(match, depth + 1), declared)
        value = self._expanded[name]
        if value is None or len(value) > self._allowance:
            self.exhausted |= value is not None
            return None
        self._allowance -= len(value)
        self._spend(len(value))
        return value

    def _nested(self, match: Match, depth: int) -> str:
        if known := _PREDEFINED.get(match[3]) or _character(match):
            return known
        value = self._value(match[3], depth) if match[3] else match[0]
        return f"⟨{match[0]}⟩" if value is None else value


def _spaced(value: str) -> str:
    return value.translate(_BLANKS_TO_SPACES) if "\n" in value or "\t" in value else value


def _character(match: Match) -> str | None:
    code = int(match[1]) if match[1] else int(match[2], 16) if match[2] else 0
    return chr(code) if 0 < code < 0xD800 or 0xE000 <= code <= 0x10FFFF else None
