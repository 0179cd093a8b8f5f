"""Whether what a rule gives as `before` or `after` means the same as a side of a change."""

from __future__ import annotations

import re
from functools import cached_property

from fidelity.gate.rules.tokens import CURRENCIES, Token, keys_of, spaced_words, tokens_of
from fidelity.syntax.dates import read_date
from fidelity.syntax.numerals import read_numeral
from fidelity.tree import Group, Node, Number, Value, Verbatim, canonical_number
from fidelity.tree.decoding import composed

_EITHER_MARK = re.compile(r"[-−]?[1-9][0-9]{0,2}[.,][0-9]{3}")


class Side:
    """What stands on one side of a change. `text` is None where nothing does."""

    def __init__(self, text: str | None, node: Node | None = None, *, exact: bool = False, alone: bool = False) -> None:
        self.text = text
        #: The node whose meaning may stand for the text.
        self.node = node
        self.exact = exact
        #: Whether the other side is empty, so that a currency's sign cannot have changed.
        self.alone = alone
        #: The texts that say all of it.
        self.spellings = [] if text is None else [text]

    @cached_property
    def tokens(self) -> list[Token]:
        """The text's tokens. Whether `1,200` is a thousand or one, the parser knows best."""
        tokens, _ = tokens_of(spaced_words(self.text or ""), exact=self.exact)
        doubtful = [index for index, token in enumerate(tokens) if _EITHER_MARK.fullmatch(token.text)]
        if len(doubtful) == 1 and isinstance(self.node, Value):
            token, number = tokens[doubtful[0]], canonical_number(self.node.meaning.partition(" ")[0])
            if number and "%" not in (self.text or ""):
                tokens[doubtful[0]] = token._replace(key=number)
        return tokens

    @cached_property
    def readings(self) -> list[list[str]]:
        texts = [*self.spellings, *([self.node.meaning] if isinstance(self.node, Verbatim) else ())]
        own = [token.key for token in self.tokens[:-1]]
        readings = [own if text == self.text else keys_of(text, exact=self.exact) for text in texts]
        if self.alone and len(own) == 2:
            readings.append([key for key in own if key not in CURRENCIES])
        return readings

    def clues(self) -> list[str]:
        """Whatever fits this side has one of these among its own clues."""
        meanings = [self.node.meaning] if isinstance(self.node, Value | Verbatim) else []
        return [*map(_as_row, (*self.spellings, *meanings)), *(key for keys in self.readings for key in keys)]


class Wanted:
    """A rule's `before` or `after`. An empty one stands for nothing, or for an empty value."""

    def __init__(self, text: str) -> None:
        self.text = composed(text)
        self._keys = {exact: keys_of(self.text, exact=exact) for exact in (False, True)}
        self._numeral = read_numeral(self.text.strip())
        self._dates = read_date(self.text.strip())

    def keys(self, exact: bool) -> list[str]:
        return self._keys[exact]

    def clues(self) -> set[str]:
        longest = (max(keys, key=len) for keys in self._keys.values() if keys)
        return {_as_row(self.text), *longest, *self._dates, *(self._numeral or ())[:1]}

    def fits(self, side: Side) -> bool:
        node = side.node
        if side.text is None:
            return not self.text
        if self.text in side.spellings or (isinstance(node, Value | Verbatim) and self.text == node.meaning):
            return True
        if isinstance(node, Number) and self._numeral and self._numeral.value == node.meaning:
            # A workbook keeps the sign of a currency apart from its number.
            return not self._numeral.currency or self._numeral.currency in node.shown or _is_bare(node.shown)
        if isinstance(node, Value) and self._dates == (node.meaning,):
            return True
        if isinstance(node, Group) and _as_row(self.text) in map(_as_row, side.spellings):
            return True
        keys = self._keys[side.exact]
        return bool(keys) and keys in side.readings


def _is_bare(shown: str) -> bool:
    numeral = read_numeral(shown)
    return numeral is not None and not numeral.currency


def _as_row(text: str) -> str:
    """`c, 1, 5` as `c,1,5`, in which the figures would read as one."""
    return text.strip().replace(", ", ",")
