"""Whether what a rule gives as `before` or `after` means the same as a side of a change."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from fidelity.gate.rules.tokens import (
    CURRENCIES,
    Token,
    is_figure,
    keys_of,
    spaced_alike,
    spaced_words,
    tokenized,
    tokens_of,
)
from fidelity.syntax.dates import read_date
from fidelity.syntax.numerals import read_numeral
from fidelity.tree import Group, Node, Number, Value, Verbatim, canonical_number
from fidelity.tree.decoding import composed
from fidelity.tree.rewrite import walk

_EITHER_MARK = re.compile(r"[-−]?[1-9][0-9]{0,2}[.,][0-9]{3}")


class Side:
    """What stands on one side of a change. `text` is None where nothing does."""

    def __init__(
        self,
        text: str | None,
        nodes: Sequence[Node] = (),
        *,
        by_meaning: bool = True,
        exact: bool = False,
        alone: bool = False,
    ) -> None:
        self.text = text
        #: The node whose meaning may stand for the text.
        self.node = nodes[0] if by_meaning and len(nodes) == 1 else None
        self._nodes = nodes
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
    def readings(self) -> list[list[Token]]:
        texts = [*self.spellings, *([self.node.meaning] if isinstance(self.node, Verbatim) else ())]
        own = self.tokens[:-1]
        readings = [own if text == self.text else tokenized(text, exact=self.exact) for text in texts]
        if self.alone and len(own) == 2:
            readings.append([token for token in own if token.key not in CURRENCIES])
        return readings

    def reads_as(self, wanted: Wanted) -> bool:
        tokens = wanted.tokens(self.exact)
        keys = keys_of(tokens)
        return any(keys_of(each) == keys and self._is_laid_out_as(wanted, each) for each in self.readings if each)

    def _is_laid_out_as(self, wanted: Wanted, reading: list[Token]) -> bool:
        tokens = wanted.tokens(self.exact)
        if isinstance(self.node, Value) and " " not in self.node.meaning and not _is_name(self.node):
            # Its parser drops spaces, as in a formula or an amount.
            return True
        if len(self._nodes) < 2 and not any(isinstance(node, Group) for node in self._nodes):
            is_padded = self.exact and self.node is not None and self.node.meaning != self.node.meaning.strip(" \t")
            return not is_padded and spaced_alike(tokens, reading)
        # Between the fields of a record the spaces are free, but not within a string or a name, nor its nesting.
        leaves = (leaf for node in self._nodes for leaf in walk(node) if isinstance(leaf, Verbatim) or _is_name(leaf))
        written = (leaf.shown for leaf in leaves if leaf.shown in (self.text or ""))
        return _nested_alike(tokens, reading) and all(shown in wanted.text for shown in written)

    def clues(self) -> list[str]:
        """Whatever fits this side has one of these among its own clues."""
        meanings = [self.node.meaning] if isinstance(self.node, Value | Verbatim) else []
        return [*map(_as_row, (*self.spellings, *meanings)), *(key for each in self.readings for key in keys_of(each))]


class Wanted:
    """A rule's `before` or `after`. An empty one stands for nothing, or for an empty value."""

    def __init__(self, text: str, *, is_text: bool = True) -> None:
        self.text = composed(text)
        #: False if it was given as a number or a truth value.
        self._is_text = is_text
        self._tokens = {exact: tokenized(self.text, exact=exact) for exact in (False, True)}
        self.is_figure = is_figure(self._tokens[False])
        self._numeral = read_numeral(self.text.strip())
        self._dates = read_date(self.text.strip())

    def tokens(self, exact: bool) -> list[Token]:
        return self._tokens[exact]

    def clues(self) -> set[str]:
        longest = (max(keys_of(tokens), key=len) for tokens in self._tokens.values() if tokens)
        return {_as_row(self.text), *longest, *self._dates, *(self._numeral or ())[:1]}

    def fits(self, side: Side) -> bool:
        node = side.node
        if side.text is None:
            return not self.text
        if side.alone and not self._is_text and isinstance(node, Verbatim) and node.shown != node.meaning:
            # A string in its quotes, and no other side to show that it should be one.
            return False
        if self.text in side.spellings or (isinstance(node, Value | Verbatim) and self.text == node.meaning):
            return True
        if isinstance(node, Number) and self._numeral and self._numeral.value == node.meaning:
            # A workbook keeps the sign of a currency apart from its number.
            return not self._numeral.currency or self._numeral.currency in node.shown or _is_bare(node.shown)
        if isinstance(node, Value) and self._dates == (node.meaning,):
            return True
        if isinstance(node, Group) and _as_row(self.text) in map(_as_row, side.spellings):
            return True
        return side.reads_as(self)


def _is_name(node: Node) -> bool:
    return isinstance(node, Value) and node.form == "value" and node.shown == node.meaning


def _nested_alike(first: Sequence[Token], second: Sequence[Token]) -> bool:
    """Whether the lines that both begin are indented in the same order, by whatever amounts."""
    spaces = ((a.space, b.space) for a, b in zip(first[1:], second[1:], strict=True))
    depths = sorted(
        {tuple(len(each) - each.rfind("\n") for each in pair) for pair in spaces if "\n" in pair[0] and "\n" in pair[1]}
    )
    return all(outer[0] < inner[0] and outer[1] < inner[1] for outer, inner in pairwise(depths))


def _is_bare(shown: str) -> bool:
    numeral = read_numeral(shown)
    return numeral is not None and not numeral.currency


def _as_row(text: str) -> str:
    """`c, 1, 5` as `c,1,5`, in which the figures would read as one."""
    return text.strip().replace(", ", ",")
