"""Quoted strings and heredocs, with their escapes, interpolations and directives."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from fidelity.domains.infra.kinds import STRING
from fidelity.domains.infra.scanner import Scanner
from fidelity.domains.infra.terms import PART, Part, Term, escaped, on_one_line, string_term
from fidelity.syntax.data import unescaped
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.tokens import UnreadableError

_INERT = r"\$\$\{|%%\{|[$%](?!\{)"
_QUOTED_TEXT = compiled(rf'(?:[^"\\$%\n]++|\\.|{_INERT})*+')
_HEREDOC_TEXT = compiled(rf"(?:[^$%\n]++|{_INERT})*+\n?+")
_ESCAPE = compiled(r"\$\$\{|%%\{|\\(?:u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)")
_ESCAPED = {r"\n": "\n", r"\r": "\r", r"\t": "\t", r"\"": '"', "\\\\": "\\", "$${": "${", "%%{": "%{"}
_OPENED_BY = {"else": ("if",), "endif": ("if", "else"), "endfor": ("for",)}


class _Code(NamedTuple):
    """An interpolation with its term, or a directive."""

    text: str
    term: Term | None = None


class Template:
    """Reads the string or the heredoc that the scanner stands at.

    It is given the parser's ways to read an expression, and the clause that begins with `for`.
    """

    def __init__(self, scanner: Scanner, expression: Callable[[], Term], for_clause: Callable[[], Term]) -> None:
        self._scanner = scanner
        self._expression = expression
        self._for_clause = for_clause
        self._pieces: list[str | _Code] = []
        self._open: list[tuple[str, tuple[str, ...]]] = []
        self._strip_next = False

    def read(self) -> Term:
        scanner = self._scanner
        start, opening = scanner.start, scanner.word
        end = self._quoted() if opening == '"' else self._heredoc(opening[2:-1].removeprefix("-"))
        if self._open:
            raise UnreadableError(f"the template's {self._open[-1][0]!r} is not ended")
        scanner.end = end
        scanner.advance()
        pieces = _flush_left(self._pieces) if opening.startswith("<<-") else self._pieces
        if len(pieces) == 1 and isinstance(pieces[0], _Code) and pieces[0].term:
            return pieces[0].term
        value = _joined(pieces, str)
        if "\n" in value.strip():
            return Term(PART, [Part(STRING, start, end, [], value)], kind=STRING, value=value)
        return string_term(_joined(pieces, escaped), value)

    def _quoted(self) -> int:
        scanner = self._scanner
        while literal := _QUOTED_TEXT.match(scanner.text, scanner.end, scanner.limit):
            self._add(_decoded(literal[0]) if "\\" in literal[0] else literal[0])
            scanner.end = literal.end()
            if scanner.text.startswith('"', scanner.end, scanner.limit):
                return scanner.end + 1
            if not self._code():
                break
        raise UnreadableError("the string is not closed")

    def _heredoc(self, marker: str) -> int:
        scanner = self._scanner
        while literal := _HEREDOC_TEXT.match(scanner.text, scanner.end, scanner.limit):
            line = literal[0]
            scanner.end = literal.end()
            whole = line.endswith("\n") or scanner.end == scanner.limit
            if whole and line.strip() == marker and scanner.text[literal.start() - 1] == "\n":
                return literal.start() + len(line.removesuffix("\n"))
            self._add(line)
            if not line.endswith("\n") and not self._code():
                break
        raise UnreadableError(f"the heredoc is not closed by {marker[:40]}")

    def _add(self, literal: str) -> None:
        if literal:
            self._pieces.append(literal.lstrip() if self._strip_next else literal)
        self._strip_next = False

    def _code(self) -> bool:
        """Read a `${...}` or a `%{...}`, if one comes next."""
        scanner, pieces = self._scanner, self._pieces
        if not scanner.text.startswith(("${", "%{"), scanner.end, scanner.limit):
            return False
        is_directive = scanner.text[scanner.end] == "%"
        scanner.end += 2
        if scanner.text.startswith("~", scanner.end, scanner.limit):
            scanner.end += 1
            if pieces and isinstance(pieces[-1], str):
                pieces[-1] = pieces[-1].rstrip()
        outer = scanner.open()
        if is_directive:
            pieces.append(_Code(f"%{{{self._directive()}}}"))
        else:
            term = self._expression()
            pieces.append(_Code(f"${{{on_one_line(term)}}}", term))
        if scanner.word not in ("}", "~}"):
            raise scanner.fault("'}'")
        scanner.lines = outer
        self._strip_next = scanner.word == "~}"
        return True

    def _directive(self) -> str:
        scanner = self._scanner
        word, bound = scanner.word, scanner.bound
        if word in ("if", "for"):
            self._open.append((word, bound))
            scanner.advance()
            return f"if {on_one_line(self._expression())}" if word == "if" else on_one_line(self._for_clause())
        if not self._open or self._open[-1][0] not in _OPENED_BY.get(word, ()):
            raise scanner.fault("a directive that fits here")
        scanner.bound = self._open.pop()[1]
        if word == "else":
            self._open.append((word, bound))
        scanner.advance()
        return word


def _decoded(literal: str) -> str:
    """With its escapes read, but for those that keep `${` and `%{` from being code."""
    return unescaped(_ESCAPE.sub(_character, literal)).replace("${", "$${").replace("%{", "%%{")


def _character(escape: Match) -> str:
    if len(escape[0]) > 3:
        return chr(int(escape[0][2:], 16))
    if escape[0] not in _ESCAPED:
        raise UnreadableError(f"{escape[0]} is no escape")
    return _ESCAPED[escape[0]]


def _flush_left(pieces: list[str | _Code]) -> list[str | _Code]:
    """Without the margin that the lines share. As in HCL, a line whose break a `~` took is no line of its own."""
    margins = {}
    starts_line = True
    for index, piece in enumerate(pieces):
        if isinstance(piece, _Code):
            if starts_line:
                return pieces
            continue
        ends_line = piece.endswith("\n")
        if starts_line and not (ends_line and piece.isspace()):
            margins[index] = len(piece) - len(piece.lstrip())
        starts_line = ends_line
    margin = min(margins.values(), default=0)
    return [
        piece[margin:] if index in margins and isinstance(piece, str) else piece for index, piece in enumerate(pieces)
    ]


def _joined(pieces: list[str | _Code], spell: Callable[[str], str]) -> str:
    texts = [""]
    for piece in filter(None, pieces):
        if isinstance(piece, str):
            texts.append(spell(piece))
        else:
            # A dollar sign just before an interpolation must not read as its escape.
            texts.append(f"\u200b{piece.text}" if texts[-1].endswith(piece.text[0]) else piece.text)
    return "".join(texts)
