"""Read a stretch that has a syntax error, with its indentation to say where each item ends."""

from __future__ import annotations

import re

from fidelity.domains.infra.blocks import Block, Item, read_item, read_labels
from fidelity.domains.infra.expressions import Parser
from fidelity.domains.infra.scanner import NAME
from fidelity.syntax.data import HOPELESS, is_hopeless
from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import UnreadableError
from fidelity.tree import SYNTAX, Node

#: How an attribute or a block begins.
ITEM = rf'{NAME}[ \t]*+(?:=|(?:(?:"[^"\n]*+"|{NAME})[ \t]*+){{0,4}}+\{{)'

_ITEM = compiled(ITEM)
_HEADER = compiled(rf'{NAME}[ \t]*+(?:(?:"[^"\n]*+"|{NAME})[ \t]*+)*+\{{[ \t]*+(?:[\n#]|//)')
_BROKEN_HEADER = compiled(rf"({NAME}[^\n={{(\[#/]*+)\{{(?=[ \t]*+\n)")
_NEXT_LINE = compiled(r"\n(?:[ \t]*+\n)*+([ \t]*+)(.)")
_HEREDOC = compiled(rf"<<-?+{NAME}$", re.MULTILINE)
_STRING_OR_COMMENT = compiled(r'"(?:[^"\\\n]++|\\.)*+"?+|((?:#|//).*+)')
_WIDEST_MARGIN = 1000


class Recovery:
    """Failed attempts read the same text again, so together they may cover the file only a few times."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._text = parser.text
        self._allowance = 8 * len(parser.text) + 100_000

    @property
    def may_retry(self) -> bool:
        return self._allowance > 0 and not is_hopeless(self._parser.source)

    def failed(self, start: int, problems: int) -> None:
        """Take back an attempt that began at `start`, when there were so many problems."""
        self._parser.source.forget_problems(problems)
        self._allowance -= self._parser.end - start

    def item(self, depth: int = 0) -> Item:
        """The item that the parser stands at, or its text with a problem."""
        parser, text = self._parser, self._text
        source, start = parser.source, parser.start
        if not self.may_retry:
            return self._raw(start, len(text), HOPELESS)
        problems = source.problem_count
        if _HEADER.match(text, start):
            try:
                name, labels = parser.name(), read_labels(parser)
            except UnreadableError:
                self.failed(start, problems)
            else:
                return self._block(name, labels, start, depth + 1)
        elif header := _BROKEN_HEADER.match(text, start):
            source.problem(SYNTAX, "the block's labels cannot be read", at=header.span())
            parser.seek(header.end(), len(text))
            return self._block(" ".join(header[1].split()), [], start, depth + 1)
        end = self._end_of_item(start)
        message = ""
        # The lines of a heredoc, or of a file that is not indented, may stand anywhere.
        is_flat = text.startswith(("{", "[", "("), end - 1)
        for limit in (end, len(text)) if is_flat or _HEREDOC.search(text, start, end) else (end,):
            parser.seek(start, limit, depth)
            try:
                item = read_item(parser)
            except UnreadableError as error:
                self.failed(start, problems)
                message = message or str(error)
            else:
                parser.seek(parser.passed, len(text))
                return item
        return self._raw(start, end, message)

    def _block(self, name: str, labels: list[str], start: int, depth: int) -> Block:
        parser = self._parser
        parser.source.check_depth(depth)
        margin = self._margin(start)
        items: list[Item] = []
        end = header_end = parser.passed
        parser.skip_lines()
        indented = self._margin(parser.start) > margin
        while parser.word and not parser.at_declaration():
            own = self._margin(parser.start)
            if parser.word == "}" and own == margin:
                parser.advance()
                return Block(name, labels, items, start, parser.passed)
            if (parser.word == "}" and own < margin) or (
                indented and own <= margin and _ITEM.match(self._text, parser.start)
            ):
                break
            items.append(item := self.item(depth))
            end = item.end
            parser.skip_lines()
        parser.source.problem(SYNTAX, f"the {name[:40]} block is not closed", at=(start, header_end))
        return Block(name, labels, items, start, end)

    def _margin(self, offset: int) -> int:
        near = max(offset - _WIDEST_MARGIN, 0)
        line = self._text[self._text.rfind("\n", near, offset) + 1 or near : offset].expandtabs(2)
        return len(line) - len(line.lstrip())

    def _end_of_item(self, start: int) -> int:
        """The end of its line, or of the lines after it that are indented further or close what it opened."""
        margin = self._margin(start)
        for line in _NEXT_LINE.finditer(self._text, start):
            own = len(line[1].expandtabs(2))
            if own > margin or (own == margin and line[2] in ")]"):
                continue
            if own == margin and line[2] == "}" and self._text.find("\n", start, line.start()) >= 0:
                return self._text.find("\n", line.end())
            return line.start()
        return len(self._text) - 1

    def _raw(self, start: int, end: int, message: str) -> Node:
        parser = self._parser
        parser.seek(start, start)
        parser.comments += [each.span() for each in _STRING_OR_COMMENT.finditer(self._text, start, end) if each[1]]
        parser.seek(end, len(self._text))
        return parser.source.raw(start, end, message)
