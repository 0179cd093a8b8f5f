"""The footnotes and link definitions that a file may use: its own, and those that other files hold for it."""

from __future__ import annotations

import re
from collections import ChainMap, Counter
from collections.abc import Iterable, Mapping, Sequence

from mistune import unikey

from fidelity.syntax.markdown.patterns import FOOTNOTE_LABEL, Token
from fidelity.syntax.patterns import compiled
from fidelity.tree import Source, Value

_FOOTNOTE = compiled(FOOTNOTE_LABEL)
_BRACKETED = compiled(r"\\.|\[((?:[^\\\[\]]++|\\.)*+)\]", re.DOTALL)


class Borrowed(Value):
    """A link's target or title that another file defines."""

    __slots__ = ()


class Labels:
    """The first definition of each label. Each has its `file`, and a link's is noted as `used` once it is.

    `scope` keeps apart the footnotes of stretches of one file that each have their own.
    """

    def __init__(self, source: Source, definitions: Iterable[Token], scope: str = "") -> None:
        self.source = source
        self._scope = scope
        self._own_links: dict[str, Token] = {}
        self._own_footnotes: dict[str, Token] = {}
        for token in definitions:
            token["file"] = source.index
            own = self._own_footnotes if token["type"] == "footnote" else self._own_links
            own.setdefault(unikey(token["label"]), token)
        self.links: Mapping[str, Token] = self._own_links
        self.footnotes: Mapping[str, Token] = self._own_footnotes

    def footnote(self, label: str) -> tuple[int, str]:
        key = unikey(label)
        return self.footnotes[key]["file"] if key in self.footnotes else self.source.index, self._scope + key

    def bear_on(self, text: str) -> bool:
        """Whether the reading of this text may depend on the rest of the document."""
        if "[" not in text:
            return False
        return "[^" in text or (
            bool(self.links) and any(unikey(each) in self.links for each in _BRACKETED.findall(text))
        )

    @staticmethod
    def share(files: Sequence[Labels]) -> None:
        """Let each file use the definitions of the others where it has none of its own."""
        links: dict[str, Token] = {}
        footnotes: dict[str, Token] = {}
        for file in reversed(files):
            links |= file._own_links
            # Pages that stand alone all have a [^1], and none is another's.
            if file._has_unmarked_footnote():
                footnotes |= file._own_footnotes
        for file in files if links or footnotes else ():
            file.links, file.footnotes = ChainMap(file._own_links, links), ChainMap(file._own_footnotes, footnotes)

    def _has_unmarked_footnote(self) -> bool:
        mentions = Counter(map(unikey, _FOOTNOTE.findall(self.source.text)))
        return any(mentions[key] < 2 for key in self._own_footnotes)
