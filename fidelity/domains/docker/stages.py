"""A whole Dockerfile. Its stages stay flat, each under its FROM, so that a lost FROM moves nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from fidelity.domains.docker import kinds
from fidelity.domains.docker.checks import check_stages
from fidelity.domains.docker.instructions import Instruction, as_set, read_comment
from fidelity.domains.docker.words import KEYWORDS, Syntax, syntax_of
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.shell import GONE
from fidelity.syntax.tokens import UnreadableError
from fidelity.tree import RAW, SYNTAX, Group, Node, Source, Value, Verbatim, placed_children

_DIRECTIVE = compiled(r"[ \t]*+#[ \t]*+(syntax|escape|check)[ \t]*+=[ \t]*+(\S.*+)\n", re.IGNORECASE)
_TAKES_DOCUMENTS = compiled(r"(?:ONBUILD\s++)?(?:RUN|COPY|ADD)\s", re.IGNORECASE)
_OPENER = compiled(r"\d*+<<(-?)([^<]*+)")
_QUOTING = compiled(r"""['"\\\r]""")
_TABS = compiled(r"^\t++", re.MULTILINE)
_INSTRUCTION = compiled(rf"(?:{KEYWORDS})(?![^\s\\`])", re.IGNORECASE)
_RESUMED = compiled(rf"^(?:{KEYWORDS}) |\Z", re.MULTILINE)
_DELIMITER_OR_RESUMED = compiled(rf"{_RESUMED.pattern}|(?<=[^\\`]\n)\t*+([A-Z][A-Z_]*+)$", re.MULTILINE)
_NEXT_CODE = compiled(r"\n(?:[ \t]*+#.*+\n)*+([ \t]*+)(?=\S)")
_SETS = ("EXPOSE", "VOLUME", "LABEL")
#: Each may cost a pass over the rest of the file.
_MOST_MENDED = 10


class _Document(NamedTuple):
    """A here-document: its delimiter, where its lines start and end, and whether it loses its leading tabs."""

    name: str
    start: int
    end: int
    chomped: bool


def read_dockerfile(source: Source) -> Group:
    directives, at = _directives(source)
    escape = next((each.meaning for each in directives if each.name == "escape" and each.meaning == "`"), "\\")
    records = _gathered(list(_Reader(source, syntax_of(escape)).records(at)))
    check_stages(source, records)
    return Group(kinds.DOCKERFILE, [*directives, *records])


def _directives(source: Source) -> tuple[list[Node], int]:
    found: dict[str, Node] = {}
    at = 0
    while (line := _DIRECTIVE.match(source.text, at)) and (name := line[1].lower()) not in found:
        found[name] = node = Value(kinds.DIRECTIVE, line[2].rstrip(), line.start(), line.end(2), name)
        if name == "escape" and node.meaning not in ("\\", "`"):
            source.problem(SYNTAX, "the escape character must be a backslash or a backtick", node)
        at = line.end()
    if line:
        source.problem(SYNTAX, f"the {line[1]} directive is given twice", at=line.span(1))
    return list(found.values()), at


class _Reader:
    def __init__(self, source: Source, syntax: Syntax) -> None:
        self._source = source
        self._syntax = syntax
        self._last_lines: dict[tuple[str, bool], int] = {}
        self._mended = 0
        #: No line up to here ends a here-document that nothing opened.
        self._searched = 0

    def records(self, at: int) -> Iterator[Node]:
        source, text = self._source, self._source.text
        comment, instruction = partial(read_comment, source), self._instruction
        while match := self._syntax.record.match(text, at):
            if match.lastgroup == "comment":
                start, at = match.span("comment")
                if (node := source.record(start, at, comment)).meaning:
                    yield node
                continue
            start, at = match.span("instruction")
            if text.find("<<", start, at) >= 0 and _TAKES_DOCUMENTS.match(text, start):
                other, at = self._with_documents(start, at)
            elif not _INSTRUCTION.match(text, start) and (closer := self._lone_delimiter(start)):
                other = self._document(_Document("", text.rfind("\n", 0, start) + 1, closer.start(), chomped=False))
                at = closer.end()
                source.problem(SYNTAX, "no instruction opens the here-document", other)
            else:
                breaks, at = self._lost_continuations(start, at)
                other = source.record(start, at, instruction, self._syntax.escape)
                for end in breaks:
                    source.problem(SYNTAX, "the line lacks its continuation", other, (end - 1, end))
            # Variables are records of their own, however they are shared among instructions.
            if other.name in ("ENV", "ARG"):
                yield from placed_children(other)
            else:
                yield other

    def _lone_delimiter(self, at: int) -> Match | None:
        """The end of a here-document, if one comes after this line and before the next instruction."""
        if at >= self._searched and (line := _DELIMITER_OR_RESUMED.search(self._source.text, at + 1)):
            if line[1]:
                return line
            self._searched = line.start()
        return None

    def _lost_continuations(self, start: int, end: int) -> tuple[list[int], int]:
        """The ends of the lines that an instruction was meant to go on from, and where it then ends."""
        text = self._source.text
        breaks: list[int] = []
        indent = start - text.rfind("\n", 0, start) - 1
        while (line := _NEXT_CODE.match(text, end)) and not _INSTRUCTION.match(text, at := line.end()):
            goes_on = len(line[1]) > indent or text.startswith(("&&", "||"), at)
            if not goes_on or self._lone_delimiter(at) or not (rest := self._syntax.record.match(text, at)):
                break
            breaks.append(end)
            end = rest.end()
        return breaks, end

    def _instruction(self, start: int, last: int, end: int = 0, documents: Sequence[_Document] = ()) -> Node:
        """end: that of the instruction itself, if here-documents follow it up to `last`."""
        nodes = list(map(self._document, documents))
        try:
            return Instruction(self._source, self._syntax, start, end or last).read(nodes, max(end, last))
        except UnreadableError as error:
            return self._source.raw(start, max(end, last), str(error))

    def _document(self, document: _Document) -> Node:
        lines = self._source.text[document.start : document.end]
        if not lines:
            return Value(kinds.DOCUMENT, "")
        lines = _TABS.sub("", lines) if document.chomped else lines
        return Verbatim(kinds.DOCUMENT, lines[:-1], document.start, document.end - 1)

    def _with_documents(self, start: int, end: int) -> tuple[Node, int]:
        source, text = self._source, self._source.text
        line = self._syntax.continuation.sub(GONE, text[start:end])
        words = self._syntax.word.findall(line)
        documents = []
        last = end
        unended = None
        for word, following in zip(words, [*words[1:], ""], strict=True):
            if not (opener := _OPENER.fullmatch(word)) or not (name := _QUOTING.sub("", opener[2] or following)):
                continue
            first, chomped = min(last + 1, len(text)), bool(opener[1])
            if closer := self._closer(name, first, chomped):
                documents.append(_Document(name, first, closer[0], chomped))
                last = closer[1]
                continue
            resumed = _RESUMED.search(text, first)
            last = first + len(text[first : resumed.start() if resumed else None].rstrip("\n"))
            documents.append(_Document(name, first, last + (last > first), chomped))
            unended = name
            break
        node = source.record(start, last, partial(self._instruction, end=end, documents=documents), self._syntax.escape)
        if unended:
            source.problem(SYNTAX, f"no line {unended[:40]} ends the here-document", node, (start, end))
        return node, last

    def _closer(self, name: str, at: int, chomped: bool) -> tuple[int, int] | None:
        """The start and end of the line that ends a here-document."""
        text = self._source.text
        if self._last_lines and self._last_lines.get((name, chomped), -1) < at:
            return None
        resumed = False
        while (end := text.find("\n", at)) >= 0:
            line = text[at:end]
            if (line.lstrip("\t") if chomped else line) == name:
                return at, end
            # If a later instruction opens one of this name, the line that would be found ends that one.
            resumed = resumed or line.startswith(("RUN ", "COPY "))
            if (
                resumed
                and self._mended < _MOST_MENDED
                and name in _QUOTING.sub("", line.partition("<<")[2]).lstrip("-").split()
            ):
                self._mended += 1
                return None
            at = end + 1
        # So that no other search runs to the end of the file in vain.
        for line, offset in zip(text.split("\n"), self._source.line_starts, strict=True):
            self._last_lines[line, False] = self._last_lines[line.lstrip("\t"), True] = offset
        return None


def _gathered(records: list[Node]) -> list[Node]:
    """The records, with each run of EXPOSE, VOLUME or LABEL as one. A comment or a broken line does not end a run."""
    runs: list[list[Node]] = []
    between: list[Node] = []
    for node in records:
        if node.kind is kinds.PARAGRAPH or node.kind is RAW:
            between.append(node)
            continue
        if node.name in _SETS and runs and runs[-1][0].name == node.name:
            runs[-1] += *between, node
        else:
            runs += [[each] for each in between]
            runs.append([node])
        between.clear()
    return [run[0] if len(run) == 1 else _as_one(run) for run in runs] + between


def _as_one(run: Sequence[Node]) -> Node:
    members = [member for each in run for member in (placed_children(each) if each.name else (each,))]
    return as_set(run[0].name or "", members, run[0].start, run[-1].end)
