"""Tokens. What a word is depends on the mode, so the parser names a pattern for each one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from fidelity.domains.musicsheet import kinds
from fidelity.syntax.patterns import Match, Pattern, compiled
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, Text, Value

NAME = r"[^\W\d_]++(?:[-_][^\W\d_]++)*+"
# A string may run over lines, unless its closing quote looks like the opening one of another.
_STRING = r'"(?:[^"\\\n]++|\\.)*+(?:"|(?:[^"\\]++|\\(?s:.))*+(?<![=#^_-])(?<!= )"(?![\w\\]))'
_COMMON = rf"""(?P<comment>%\{{(?s:.*?)(?:%\}}|\Z)|%.*)|(?P<string>{_STRING})|(?P<scheme>[\#$])
    |(?P<command>\\{NAME})|(?P<open>\{{)|(?P<close>\}})|(?P<end>\Z)"""
NOTES = compiled(
    rf"""\s*+(?:(?P<word>{NAME})|{_COMMON}|(?P<number>[0-9]++(?:[./][0-9]++)?)
    |(?P<sign><<|>>|\\[0-9]|\\[^\w\s]|[-^_][-.>^+!_|]|\S))""",
    re.VERBOSE,
)
LYRICS = compiled(
    rf"""\s*+(?:{_COMMON}|(?P<sign>(?:--|__|_|\|)(?![^\s\d{{}}\\])|<<|>>)|(?P<number>[0-9]++)
    |(?P<word>(?:[^\s\d{{}}\\"]|\\["'`^])(?:[^\s\d{{}}\\]|\\["'`^])*+)|(?P<junk>\S))""",
    re.VERBOSE,
)
MARKUP = compiled(rf'\s*+(?:{_COMMON}|(?P<word>[^\s{{}}\\"\#$]++|\\)|(?P<junk>\S))', re.VERBOSE)
#: What can only begin something new, so that all that is still open was left so by mistake.
FRESH_START = compiled(rf"^{NAME}[ \t]*+=(?![',])|\\(?:score|book|bookpart)\b", re.MULTILINE)

_ATOM = compiled(rf"(?:' ++)?[#'`,@]*+(?:(?P<list>\(|(?<=#)\{{)|{_STRING}|[^\s(){{}}\"]++)|\s++(?=[-0-9('\"])")
_IN_LIST = compiled(r'#\\.|;.*|"(?:[^"\\]++|\\(?s:.))*+"|(\(|#\{)|(\)|#\})')
_IN_EMBEDDED = compiled(rf"%.*|{_STRING}|(#\{{)|(#\}})")
_SCHEME_WORD = compiled(r'"(?:[^"\\]++|\\(?s:.))*+"|[()]|[^\s()"]++|"')
_ONE_COMMAND = compiled(r"\\[A-Za-z]+")
_ESCAPE = compiled(r'\\([\\"nt])')
_STATEMENTS = frozenset(
    "\\" + name for name in ("context", "override", "revert", "consists", "remove", "set", "new", "tempo", "accepts")
)
_LONGEST_STATEMENT = 60


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int

    @property
    def content(self) -> str:
        """Without the quotes of a string."""
        text = self.text.removeprefix("#") if self.text.startswith('#"') else self.text
        if len(text) < 2 or text[0] != '"':
            return text
        return _ESCAPE.sub(lambda escape: " " if escape[1] in "nt" else escape[1], text[1:-1])


class Scanner:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.at = 0
        #: By offset, since a token may be scanned more than once.
        self.comments: dict[int, Node] = {}
        self._scheme_ends: dict[int, int] = {}
        self._complaints: set[int] = set()
        self._peeked: tuple[int, Pattern, Token] | None = None

    def take(self, mode: Pattern = NOTES) -> Token:
        if (peeked := self._peeked) and peeked[0] == self.at and peeked[1] is mode:
            self.at = peeked[2].end
            return peeked[2]
        while True:
            match = mode.match(self.text, self.at)
            assert match
            kind = match.lastgroup or ""
            start, self.at = match.span(kind)
            if kind == "scheme":
                self.at = self._scheme_ends.get(start) or self._scheme_ends.setdefault(start, self._scheme(start))
            elif kind == "comment":
                self._comment(match[kind], start)
                continue
            return Token(kind, self.text[start : self.at], start, self.at)

    def peek(self, mode: Pattern = NOTES) -> Token:
        at = self.at
        token = self.take(mode)
        self.at, self._peeked = at, (at, mode, token)
        return token

    def accept(self, *wanted: str) -> Token | None:
        """Take the next token if its text or its kind is wanted."""
        token = self.peek()
        if token.kind in wanted or (token.kind != "word" and token.text in wanted):
            self.at = token.end
            return token
        return None

    def match(self, pattern: Pattern) -> Match | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def complain(self, message: str, start: int, end: int) -> None:
        if start not in self._complaints:
            self._complaints.add(start)
            self.source.problem(SYNTAX, message, at=(start, end))

    def skip_block(self) -> None:
        """Pass over braces and what they hold."""
        if not (opening := self.accept("open")):
            return
        depth = 1
        while depth:
            token = self.take()
            depth += (token.kind == "open") - (token.kind == "close")
            if token.kind == "end" or (token.text == "\\score" and self.text[token.start - 1] == "\n"):
                self.complain("the brace is not closed", opening.start, opening.end)
                self.at = token.start
                return

    def generic(self, start: int, end: int, kind: Kind = kinds.ENGRAVING) -> Value:
        """The text as one value, in which spacing and comments mean nothing."""
        if _ONE_COMMAND.fullmatch(self.text, start, end):
            return Value(kind, self.text[start:end], start, end)
        return _joined(list(self._tokens(start, end)), kind) or Value(kind, "", start, end)

    def settings(self, start: int, end: int, title: str) -> Node:
        """A longer text, as a value for each statement."""
        statements: list[list[Token]] = [[]]
        for token in self._tokens(start, end):
            if token.text == "=" and len(statements[-1]) > 1 and statements[-1][0].text not in _STATEMENTS:
                statements.append([statements[-1].pop()])
            elif token.text in _STATEMENTS or len(statements[-1]) > _LONGEST_STATEMENT:
                statements.append([])
            statements[-1].append(token)
        values = [value for tokens in statements if (value := _joined(tokens, kinds.ENGRAVING))]
        return Group(kinds.SETTINGS, values, start, end, key=title, title=title)

    def _tokens(self, start: int, end: int) -> Iterator[Token]:
        at, self.at = self.at, start
        while self.at < end and (token := self.take()).start < end:
            yield token
        self.at = at

    def _comment(self, text: str, start: int) -> None:
        if text.startswith("%{"):
            if not text.endswith("%}"):
                self.complain("the comment is not closed", start, start + 2)
            text = text[2:].removesuffix("%}")
        if start not in self.comments and text.strip("% \t\n"):
            self.comments[start] = Text(kinds.COMMENT, text.strip("%"), start, self.at)

    def _scheme(self, start: int) -> int:
        """Where the Scheme expression ends."""
        text = self.text
        atom = _ATOM.match(text, start + 1)
        if atom and atom[0].isspace():
            atom = _ATOM.match(text, atom.end())
        if not atom or not atom["list"]:
            return atom.end() if atom else start + 1
        at, embedded = atom.end(), [atom["list"] == "{"]
        while embedded and (part := (_IN_EMBEDDED if embedded[-1] else _IN_LIST).search(text, at)):
            at = part.end()
            if part[1]:
                embedded.append(part[1] != "(")
            elif part[2]:
                embedded.pop()
        if not embedded:
            return at
        self.source.unpack(32 * (len(text) - start))
        self.complain("the Scheme expression is not closed", start, atom.end())
        return text.index("\n", start)


def _joined(tokens: list[Token], kind: Kind) -> Value | None:
    if not tokens:
        return None
    words = [" ".join(_SCHEME_WORD.findall(each.text)) if each.kind == "scheme" else each.text for each in tokens]
    shown = "".join(
        " " * (index > 0 and tokens[index - 1].end < token.start) + " ".join(token.text.split())
        for index, token in enumerate(tokens)
    )
    return Value(kind, shown, tokens[0].start, tokens[-1].end, meaning=" ".join(words))
