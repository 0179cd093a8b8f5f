"""Cut a CIF into statements. Values are only located here, since most need never be read twice."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from fidelity.syntax.patterns import compiled
from fidelity.syntax.stretches import trimmed_end
from fidelity.tree import SYNTAX, Extent, Source

_FLAGS = re.ASCII | re.MULTILINE
_RESERVED = r"_|(?i:data_|save_|(?:loop_|stop_|global_)(?!\S))"
# A quote closes only before white space. One that never does takes the rest of its line.
_SHORT = r"""'.*?'(?!\S)|".*?"(?!\S)|['"].*|\S+"""
_GAP = r"\s*+(?:#.*+\s*+)*+"

#: A value that stands within one line.
SHORT_VALUE = compiled(_SHORT, _FLAGS)

_NEXT = compiled(rf"{_GAP}(\S+)", _FLAGS)
_SKIP = compiled(_GAP, _FLAGS)
_VALUE_OR_COMMENT = compiled(rf"#.*|{_SHORT}", _FLAGS)
_IS_RESERVED = compiled(_RESERVED, _FLAGS)
_STATEMENT = rf"(?={_RESERVED})\S++(?:[ \t]++(?>{_SHORT}))?[ \t]*+(?:#.*)?$"
_STATEMENT_LINE = compiled(rf"^[ \t]*+{_STATEMENT}", _FLAGS)
_UNINDENTED_STATEMENT = compiled(rf"^{_STATEMENT}", _FLAGS)
_PLAIN_ITEM = compiled(
    rf"""{_GAP}(_\S*+)\s++(?![#;\[{{]|'''|\"\"\"|{_RESERVED})((?>{_SHORT}))(?={_GAP}(?:{_RESERVED}|\Z))""", _FLAGS
)
_ENDS_IN_TAG = compiled(r"[ \t]*_\S+", _FLAGS)
_LONG_OPENING = {False: "^;", True: "^;|[\\[{]|'''|\"\"\""}
_OPENS_LONG = {cif2: compiled(opening, _FLAGS) for cif2, opening in _LONG_OPENING.items()}
# Bare values with nothing special in them, taken a line at a time for speed.
_BARE_VALUES = r"""[^_'"#;\[{\n]+(?<=\S)(?!\S)"""
_SHORT_VALUES = {
    cif2: compiled(rf"(?:{_GAP}(?>{_BARE_VALUES}|(?!{opening}|{_RESERVED})(?:{_SHORT})))*+", _FLAGS)
    for cif2, opening in _LONG_OPENING.items()
}
_NESTED = compiled(rf"""{_GAP}('''|\"\"\"|'[^'\n]*+'|"[^"\n]*+"|[\[\]{{}}]|[^\s\[\]{{}}]++)""", _FLAGS)
_CIF2 = compiled(r"#\\#CIF_2\.0(?!\S)")


class Tag(NamedTuple):
    text: str
    start: int
    end: int


class Header(NamedTuple):
    """`data_name`, `global_`, `save_name`, or the `save_` that ends a frame."""

    text: str
    start: int
    end: int


class Item(NamedTuple):
    """A tag and its value, which runs from `value` to the end."""

    tag: str
    start: int
    value: int
    end: int


class Loop(NamedTuple):
    """Tags and their values, which run from `body` to the end."""

    tags: list[Tag]
    start: int
    body: int
    end: int


class Stray(NamedTuple):
    message: str
    start: int
    end: int


Statement = Header | Item | Loop | Stray


class Scanner:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = text = source.text
        self.cif2 = _CIF2.match(text) is not None
        #: The end of each text field, triple-quoted string, list and table, by its start.
        self._long: dict[int, int] = {}
        self._semicolon_lost = (text.count("\n;") + text.startswith(";")) % 2 == 1

    def statements(self) -> Iterator[Statement]:
        text, position = self.text, 0
        while True:
            while item := _PLAIN_ITEM.match(text, position):
                position = item.end()
                yield Item(item[1], item.start(1), item.start(2), position)
            if not (word := _NEXT.match(text, position)):
                return
            start, position = word.span(1)
            if not _IS_RESERVED.match(word[1]):
                position = self._end_of_values(start)
                yield Stray("a value with no tag", start, position)
            elif word[1].lower() == "loop_":
                tags, body = self._tags(position)
                position = self._end_of_values(body)
                yield Loop(tags, start, body, position) if tags else Stray("a loop with no tags", start, position)
            elif word[1][0] == "_":
                tags, body = self._tags(start)
                position = self._end_of_values(body)
                yield from self._items(Loop(tags, start, body, position))
            elif word[1].lower() != "stop_":
                yield Header(word[1], start, position)

    def comments(self) -> Iterator[Extent]:
        """Every comment. It needs the long values, so it comes after `statements`."""
        text, done = self.text, 0
        longs = iter(sorted(self._long.items()))
        long_start, long_end = next(longs, (len(text), len(text)))
        while (mark := text.find("#", done)) >= 0:
            if long_start <= mark:
                # Lists and tables may hold comments, but strings may not.
                if text[long_start] in "[{":
                    yield from self._nested_comments(long_start)
                done = max(done, long_end)
                long_start, long_end = next(longs, (len(text), len(text)))
                continue
            line_start = max(done, text.rfind("\n", done, mark) + 1)
            line_end = min(text.index("\n", mark), long_start)
            for word in _VALUE_OR_COMMENT.finditer(text, line_start, line_end):
                if text[word.start()] == "#":
                    yield word.span()
            done = line_end

    def values(self, start: int, end: int) -> Iterator[Extent]:
        text, long = self.text, self._long
        while gap := _SKIP.match(text, start, end):
            first = gap.end()
            if first in long and first < end:
                start = long[first]
            elif word := SHORT_VALUE.match(text, first, end):
                start = word.end()
            else:
                return
            yield first, start

    def nested(self, start: int) -> Iterator[Extent]:
        """The brackets, colons and values of a list or a table, up to its end or to the next tag."""
        text, depth = self.text, 0
        while (word := _NESTED.match(text, start)) and not _IS_RESERVED.match(word[1]):
            first, start = word.span(1)
            if word[1][0] == ":" and text[first - 1] in "'\"":
                start = first + 1  # only after a key is a colon a word of its own
            elif word[1] in ("[", "{"):
                depth += 1
                self.source.check_depth(depth)
            elif word[1] in ("]", "}"):
                depth -= 1
            elif _OPENS_LONG[True].match(text, first):
                start = self._end_of_long(first)
            yield first, start
            if not depth:
                return

    def _nested_comments(self, start: int) -> Iterator[Extent]:
        for first, end in self.nested(start):
            yield from (comment.span() for comment in _VALUE_OR_COMMENT.finditer(self.text, start, first))
            start = end

    def _tags(self, position: int) -> tuple[list[Tag], int]:
        tags = []
        while (word := _NEXT.match(self.text, position)) and word[1][0] == "_":
            tags.append(Tag(word[1], *word.span(1)))
            position = word.end()
        return tags, position

    def _items(self, run: Loop) -> Iterator[Statement]:
        """Tags that follow no `loop_`, and the values after them, of which there should be one each."""
        text = self.text
        values = list(self.values(run.body, run.end))
        if self._is_loop(run, values):
            self.source.problem(SYNTAX, "these tags have a loop's values, but no loop_", at=run.tags[0][1:])
            yield run
            return
        for tag in run.tags[: -1 if values else None]:
            yield Stray(f"{tag.text} has no value", tag.start, tag.end)
        if not values:
            return
        tag = run.tags[-1]
        if len(values) > 1 and "\n" not in text[values[0][1] : values[1][0]]:
            yield Stray(f"{tag.text} has several values; one with spaces needs quotes", tag.start, run.end)
            return
        yield Item(tag.text, tag.start, *values[0])
        if len(values) > 1:
            yield Stray("a value with no tag", values[1][0], run.end)

    def _is_loop(self, run: Loop, values: list[Extent]) -> bool:
        if len(run.tags) > 1:
            return len(values) >= len(run.tags) and not len(values) % len(run.tags)
        return len(values) > 2 and self.text.count("\n", run.body, run.end) == len(values)

    def _end_of_values(self, position: int) -> int:
        text, short_values, opens_long = self.text, _SHORT_VALUES[self.cif2], _OPENS_LONG[self.cif2]
        while True:
            if run := short_values.match(text, position):
                position = run.end()
            gap = _SKIP.match(text, position)
            if not gap or not opens_long.match(text, gap.end()):
                return position
            position = self._end_of_long(gap.end())

    def _end_of_long(self, start: int) -> int:
        if start not in self._long:
            text = self.text
            if text[start] == ";":
                end = self._end_of_field(start)
            elif text[start] in "[{":
                end = max(end for _, end in self.nested(start))
            else:
                close = text.find(text[start : start + 3], start + 3)
                end = close + 3 if close >= 0 else text.index("\n", start)
            self._long[start] = end
        return self._long[start]

    def _end_of_field(self, start: int) -> int:
        """After the closing semicolon; where that is lost, before the next line that begins a statement."""
        text = self.text
        close = text.find("\n;", start)
        if close >= 0 and not self._semicolon_lost and text[close + 2].isspace():
            return close + 2
        # In a file that was cut off, an indented tag is more likely one that the text speaks of.
        statement = (
            _STATEMENT_LINE.search(text, start, close) if close >= 0 else _UNINDENTED_STATEMENT.search(text, start)
        )
        may_close = close >= 0 and (text[close + 2].isspace() or (self.cif2 and text[close + 2] in "]}"))
        if may_close and not (statement and self._semicolon_lost and self._opens_field(start, close)):
            return close + 2
        self._semicolon_lost = False
        limit = statement.start() if statement else len(text) if close < 0 else close
        return trimmed_end(text, start, limit)

    def _opens_field(self, start: int, close: int) -> bool:
        """Whether the semicolon that seems to close a field stands where one would open."""
        last_line = self.text[start:close].rstrip().rpartition("\n")[2]
        if _ENDS_IN_TAG.fullmatch(last_line):
            return True
        following = _NEXT.match(self.text, close + 2)
        holds_statement = _UNINDENTED_STATEMENT.search(self.text, start, close)
        return bool(holds_statement and following and not _IS_RESERVED.match(following[1]))
