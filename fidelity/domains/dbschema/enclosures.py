"""What may hold a semicolon that ends no statement: quotes, and the blocks of a routine."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from fidelity.domains.dbschema.dialects import DOLLAR_TAG, Dialect
from fidelity.syntax.patterns import Pattern, compiled

#: The first words of a statement, by which one that has lost its end is known.
OPENING = r"(?i:(?:create|alter|drop) ++(?:table|index|unique|view|sequence|type|trigger|function|or)|insert into) "
_BLOCK_WORD = r"[()]|(?<![\w.])(?i:begin|case|end(?:\s++(?:if|loop|while|repeat|case)\b)?)\b"
_TAG = compiled(rf"(?<![\w$]){DOLLAR_TAG}")
_EVERY_TAG = compiled(r"\$(?=(\w*+\$))")
RESUMPTION = compiled(rf";[ \t]*+(?=\n)|(?=\n{OPENING})")
_AFTER_STRING = compiled(
    r"(?i)\s*+(?:[,;)]|::|\|\||'|\Z|(?:language|where|from|as|and|or|then|else|end|immutable|stable|volatile)\b)"
)


class Enclosures:
    def __init__(self, text: str, dialect: Dialect) -> None:
        self._text = text
        self._dialect = dialect
        self._stray_until: dict[str, int] = {}

    @cached_property
    def _block_word(self) -> Pattern:
        dollars = rf"|(?<![\w$])({DOLLAR_TAG})(?s:.*?)(?:\1|\Z)" * self._dialect.has_dollar_quotes
        first = f"(?=[{self._dialect.openers}`$()bBcCeE])"
        return compiled(f"{first}(?:{self._dialect.quoted()}{dollars}|(?P<word>{_BLOCK_WORD}))")

    def depth(self, start: int, end: int, blanks: Sequence[tuple[int, int]]) -> int:
        """How many more brackets and blocks open than close in a stretch of a routine, outside its `blanks`."""
        depth = 0
        for stop, resume in [*blanks, (end, end)]:
            for match in self._block_word.finditer(self._text, start, stop):
                if words := (match["word"] or "").lower().split():
                    depth += (words[0] in ("(", "begin", "case")) - (words[-1] in (")", "end") or words[1:] == ["case"])
            start = resume
        return depth

    @cached_property
    def _tags(self) -> dict[str, list[int]]:
        """Where each tag stands, so that none is sought to the end of the file."""
        places: dict[str, list[int]] = {}
        for match in _EVERY_TAG.finditer(self._text):
            places.setdefault(f"${match[1]}", []).append(match.start())
        return places

    def end_of_quotation(self, start: int) -> int:
        """The end of what is quoted from here; 0 if nothing is, and -1 if the quote is a stray one."""
        text, opener = self._text, self._text[start]
        if opener == "$":
            if not self._dialect.has_dollar_quotes or not (tag := _TAG.match(text, start)):
                return 0
            places = self._tags[tag[0]]
            close = places[bisect_left(places, tag.end())] if places[-1] >= tag.end() else -1
            # What follows AS opens the next body, and does not close this one.
            if close < 0 or text[max(close - 9, 0) : close].upper().split()[-1:] in (["AS"], ["DO"]):
                return -1
            return close + len(tag[0])
        if opener not in self._dialect.openers or opener == "\\":
            return -text.startswith("/*", start)
        if start < self._stray_until.get(opener, 0):
            return -1
        if not (match := self._dialect.quotation.match(text, start)):
            self._stray_until[opener] = len(text) if opener in "'\"" else 0
            return -1
        # A string may hold whole statements, but then it ends as a value does.
        if RESUMPTION.search(text, start, match.end()) and not _AFTER_STRING.match(text, match.end()):
            self._stray_until[opener] = match.end() - 1
            return -1
        return match.end()
