"""Cut a script into statements, as its database's client does, and find its comments."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache

from fidelity.domains.dbschema.dialects import Dialect
from fidelity.domains.dbschema.enclosures import OPENING, RESUMPTION, Enclosures
from fidelity.syntax.patterns import Match, Pattern, compiled
from fidelity.syntax.tokens import skip
from fidelity.tree import Extent

# Comments by which goose, dbmate, sql-migrate, Play, Liquibase and sqlc cut a file into parts.
_MARKER = compiled(
    r"(?i)(?:--|# ---)[ \t]*+(?:\+goose |\+migrate |migrate:(?:up|down)\b|!(?:ups|downs)\b|changeset \S+:|name: \w++ :)"
)
# What a reply says before its code fence may hold an apostrophe, which would hide the first statement.
_PREAMBLE = compiled(r"(?:\w[^;\n]*+\n|\n){0,20}+```\w++(?=\n)")
_BLANKS = compiled(r"[\s;]*+")
_DELIMITER = compiled(r"(?i:delimiter)[ \t]++([!-~]{1,16})[ \t]*+(?=\n|--|#)")
_ROUTINE = compiled(
    r"(?i)(?:/\*!\d*+\s*+)?create\b(?:(?!\b(?:table|view|index)\b)[^(;]){0,300}?"
    r"\b(?:trigger|function|procedure|event|rule)\b"
)
_HOLDS_STATEMENTS = compiled(r"(?i)with\b|explain\b|prepare\b|create\s++schema\s++\S++\s++(?=create)")
_HAS_LIST = compiled(r"(?i)alter\s++table\s++(?:if exists\s++)?(?:only\s++)?\S++|(?:grant|revoke)\b")
_NEXT_OBJECT = compiled(r"(?i)\n(?:delimiter\s|create (?:or replace |unique )?(?:trigger|function|view|index|table))")
_NEXT_DELIMITER = compiled(r"(?i)\ndelimiter\s")
_COPY = compiled(r"(?i)copy\s[^;]*?\bfrom\s++stdin\b")
_END_OF_ROWS = compiled(r"\n\\\.[ \t]*+(?=\n)")
_VERSION = compiled(r"/\*M?!(?!\d*+\\)\d*+")


@dataclass(slots=True)
class Piece:
    """A statement without its terminator.

    form: `statement`, `command` for a line that the client reads, `copy`, or `broken`.
    rows: where the lines of a COPY start. They run to `end`.
    fault: the code and the message of its problem.
    """

    start: int
    end: int
    form: str = "statement"
    versions: tuple[Extent, ...] = ()
    rows: int = 0
    fault: tuple[str, str] | None = None


@cache
def _plain_code(name: str, openers: str, quoted: str, delimiter: str) -> Pattern:
    """Passes over what can neither end a statement nor hide its end."""
    stop = re.escape(delimiter)
    dollar = "$" * (name in ("postgresql", "sql"))
    return compiled(
        rf"(?:[^;\n/*#\-{dollar}{stop}{openers}]++|\n(?!{OPENING}|(?i:delimiter) )|(?!{stop})(?:{quoted}|-(?!-)))*+"
    )


class Script:
    """`code` is the text with its comments blank, and the marks of MySQL's `/*!50001 ... */` too."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        self.pieces: list[Piece] = []
        self.comments: list[Extent] = []
        #: A DELIMITER that is never set back, and so holds for whatever the client reads next.
        self.open_delimiter: Extent | None = None
        self._text = text
        self._dialect = dialect
        self._blank: list[Extent] = []
        self._unclosed: set[str] = set()
        self._enclosures = Enclosures(text, dialect)
        self._set_delimiter(";")
        position = skip(_PREAMBLE, text, 0)
        if position:
            self.pieces.append(Piece(0, position, "broken", fault=("syntax", "expected a statement, found Markdown")))
        while (position := self._next_statement(position)) < len(text):
            position = self._command(position) or self._statement(position)
        parts: list[str] = []
        done = 0
        for start, end in self._blank:
            parts += text[done:start], " " * (end - start)
            done = end
        self.code = "".join(parts) + text[done:]

    def _set_delimiter(self, delimiter: str) -> None:
        dialect = self._dialect
        self._delimiter = delimiter
        self._delimiter_missed = False
        self._plain = _plain_code(dialect.name, dialect.openers, dialect.quoted(one_line=True), delimiter[0])

    def _next_statement(self, position: int) -> int:
        text = self._text
        while (position := skip(_BLANKS, text, position)) < len(text):
            if text.startswith(self._delimiter, position):
                position += len(self._delimiter)
            elif text[position] not in "-#/" or self._version(position) or _MARKER.match(text, position):
                break
            elif text.startswith("--", position):
                # Here MySQL's client takes it for a comment even with no blank after it.
                self.comments.append((position, position := text.index("\n", position)))
            elif end := self._comment(position):
                position = end
            else:
                break
        return position

    def _version(self, position: int) -> Match | None:
        return _VERSION.match(self._text, position) if self._dialect.may_be_mysql else None

    def _comment(self, position: int) -> int:
        """The end of the comment that starts here, or 0 if none does or it is never closed."""
        is_block = self._text[position] == "/"
        if (is_block and "/*" in self._unclosed) or not (match := self._dialect.comment.match(self._text, position)):
            return 0
        if is_block and match.end() == len(self._text):
            self._unclosed.add("/*")
            return 0
        self.comments.append(match.span())
        return match.end()

    def _command(self, start: int) -> int:
        text = self._text
        if text[start] in "\\." or (text[start] in "-#" and _MARKER.match(text, start)):
            self.pieces.append(Piece(start, end := text.index("\n", start), "command"))
            return end
        if text[start] in "dD" and self._dialect.may_be_mysql and (match := _DELIMITER.match(text, start)):
            self._set_delimiter(match[1])
            self.open_delimiter = match.span() if match[1] != ";" else None
            return match.end()
        return 0

    def _statement(self, start: int) -> int:
        """Note the statement that starts here, and say where to go on."""
        text, delimiter = self._text, self._delimiter
        versions: list[Extent] = []
        in_version = False
        routine = _ROUTINE.match(text, start) is not None
        depth, counted = 0, start
        blanks = len(self._blank)
        position = start
        fault = None
        while True:
            position = after = skip(self._plain, text, position)
            character = text[position : position + 1]
            if not character:
                break
            if character == ";" and routine and delimiter == ";":
                depth += self._enclosures.depth(counted, position, self._blank[blanks:])
                counted, blanks = position, len(self._blank)
                if depth > 0:
                    if self._dialect.name == "mysql":
                        fault = "wrong-delimiter", "the client ends the statement within its body; set a DELIMITER"
                    position += 1
                    continue
            if text.startswith(delimiter, position):
                after += len(delimiter)
                break
            if character == ";" and not routine:
                after += 1
                if not self._delimiter_missed and not text.startswith(delimiter, skip(_BLANKS, text, after)):
                    self._delimiter_missed = True
                    fault = "wrong-delimiter", f"the statement ends with ; but the delimiter is {delimiter}"
                break
            if character == "\n":
                if self._starts_anew(start, position, routine):
                    fault = "syntax", f"the statement does not end with {delimiter}"
                    break
            elif version := character == "/" and self._version(position):
                versions.append(version.span())
                self._blank.append(version.span())
                in_version, position = True, version.end()
                continue
            elif in_version and text.startswith("*/", position):
                self._blank.append((position, position + 2))
                in_version, position = False, position + 2
                continue
            elif character in "-#/" and (end := self._comment(position)):
                self._blank.append((position, end))
                position = end
                continue
            elif (end := self._enclosures.end_of_quotation(position)) < 0:
                return self._broken(start, position, routine)
            elif end:
                position = end
                continue
            position += 1
        if depth > 0 and not character:
            fault = "syntax", "BEGIN has no END"
        if in_version:
            fault = "syntax", "/*! is never closed"
        end = self._trimmed(start, position)
        if text[start] in "cC" and _COPY.match(text, start, end):
            return self._copy(start, after)
        self.pieces.append(Piece(start, end, "statement", tuple(versions), 0, fault))
        return after

    def _trimmed(self, start: int, end: int) -> int:
        """The end of a statement without the blanks and comments that follow it."""
        index = len(self.comments)
        while True:
            while end > start + 1 and self._text[end - 1] in " \t\n;":
                end -= 1
            if not index or self.comments[index - 1][1] < end or self.comments[index - 1][0] < start:
                return end
            index -= 1
            end = self.comments[index][0]

    def _starts_anew(self, start: int, position: int, routine: bool) -> bool:
        """Whether the next line opens a statement, so that this one has lost its end."""
        if head := _HAS_LIST.match(self._text, start, min(position, start + 200)):
            # Its next item may read as a statement: DROP INDEX, ALTER type, CREATE VIEW.
            end = self._trimmed(start, position)
            return end > head.end() and self._text[end - 1] != ","
        if not routine:
            return not _HOLDS_STATEMENTS.match(self._text, start, start + 200)
        return (_NEXT_OBJECT if self._delimiter == ";" else _NEXT_DELIMITER).match(self._text, position) is not None

    def _broken(self, start: int, stray: int, routine: bool) -> int:
        text = self._text
        pattern = RESUMPTION
        if routine and self._delimiter != ";":
            pattern = re.compile(rf"(?i)(?={re.escape(self._delimiter)}|\ndelimiter\s)")
        resumption = pattern.search(text, stray)
        end = resumption.end() if resumption else len(text)
        while self.comments and self.comments[-1][0] > start:
            self.comments.pop()
        opener = "/*" if text[stray] == "/" else text[stray]
        self.pieces.append(Piece(start, end, "broken", fault=("syntax", f"{opener} is never closed")))
        return end

    def _copy(self, start: int, after: int) -> int:
        text = self._text
        rows = text.find("\n", after - 1)
        beside = text[after:rows].lstrip()
        if beside.startswith("--"):
            self.comments.append((rows - len(beside), rows))
        elif beside:
            rows = after
        if "rows" not in self._unclosed and (last := _END_OF_ROWS.search(text, rows)):
            self.pieces.append(Piece(start, last.start(), "copy", rows=rows))
            return last.end()
        self._unclosed.add("rows")
        end = following.start() if (following := _NEXT_OBJECT.search(text, rows)) else len(text) - 1
        self.pieces.append(Piece(start, end, "copy", rows=rows, fault=("syntax", "the rows do not end with \\.")))
        return max(end, after)
