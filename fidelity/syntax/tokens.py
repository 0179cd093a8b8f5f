"""Languages of tokens, in which line breaks and spacing mean nothing: SQL, DOT, YARA and the like.

The quick way to read one is to cut the text into records with a coarse pattern, pass each to
`Source.record`, and make tokens only within it. A record that raises `UnreadableError` is kept by
`read_or_keep` as text, so that one fault costs one record.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from fidelity.syntax.patterns import Match, Pattern
from fidelity.tree import Node, Source

#: A token is its own match: `token[0]` is its text, `token.lastgroup` its type, `token.span()` its place.
Token = Match


class UnreadableError(Exception):
    """A record breaks its language's grammar. The message says how."""


class Cursor:
    """A place in a list of tokens. `words` are their texts in the spelling that the grammar tests for."""

    __slots__ = ("index", "tokens", "words")

    def __init__(self, tokens: Sequence[Token], words: Sequence[str] | None = None) -> None:
        self.tokens = tokens
        self.words = [token[0] for token in tokens] if words is None else words
        self.index = 0

    def peek(self, ahead: int = 0) -> str:
        """The next word, or "" at the end."""
        index = self.index + ahead
        return self.words[index] if index < len(self.words) else ""

    def accept(self, *words: str) -> bool:
        """Pass these words if they all come next."""
        end = self.index + len(words)
        if tuple(self.words[self.index : end]) != words:
            return False
        self.index = end
        return True

    def expect(self, word: str) -> Token:
        if self.peek() != word:
            raise self.fault(repr(word))
        return self.take()

    def take(self, wanted: str = "more", types: Collection[str] = ()) -> Token:
        """The next token, which must be of one of the `types` if any are given. `wanted` words the fault."""
        if self.index >= len(self.tokens) or (types and self.tokens[self.index].lastgroup not in types):
            raise self.fault(wanted)
        self.index += 1
        return self.tokens[self.index - 1]

    @property
    def end(self) -> int:
        """Where the last token that was passed ends."""
        return self.tokens[self.index - 1].end()

    def fault(self, wanted: str) -> UnreadableError:
        found = repr(self.tokens[self.index][0][:40]) if self.index < len(self.tokens) else "the end"
        return UnreadableError(f"expected {wanted}, found {found}")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def skip(pattern: Pattern, text: str, start: int) -> int:
    """The offset after what the pattern matches at `start`, which may be nothing."""
    match = pattern.match(text, start)
    return match.end() if match else start


def read_or_keep(source: Source, start: int, end: int, read: Callable[[int, int], Node]) -> Node:
    """`read(start, end)`, or that text as it stands, with a problem, if it cannot be read."""
    problems = source.problem_count
    try:
        return read(start, end)
    except UnreadableError as error:
        source.forget_problems(problems)
        return source.raw(start, end, str(error))
