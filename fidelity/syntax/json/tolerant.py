"""JSON that has comments or errors in it. Each error is a problem, and costs at most its own member."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from fidelity.syntax.data import (
    ARRAY,
    BOOLEAN,
    HOPELESS,
    NULL,
    NUMBER,
    OBJECT,
    STRING,
    is_hopeless,
    make_comment,
    make_object,
)
from fidelity.syntax.json.valid import RECORD, STRICT_STRING, ValidReader, end_of_value, scalar, string_of
from fidelity.syntax.patterns import compiled
from fidelity.tree import SYNTAX, Group, Node, Source, Value, Verbatim

_ANY_STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'
_NUMBER = r"-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?+(?:[eE][-+]?[0-9]++)?+"
_COMMENT = r"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
# A key is short where it only serves to find the way, so that a search stays linear.
_SOME_KEY = r"""(?:"[^"\n]{0,200}+"|'[^'\n]{0,200}+')[ \t]*+:"""

_GAP = compiled(rf"[ \t\n]*+({_COMMENT})?")
_KEY = compiled(rf"({STRICT_STRING})(?=[ \t\n]*+(?::|/[/*]))")
_KEY_AND_COLON = compiled(rf"{STRICT_STRING}[ \t\n]*+:[ \t\n]*+")
_BAD_KEY = compiled(
    r"""["'“]?+([^"'“”\n:,{}\[\]]{1,200}+)["'”][ \t]*+:|["']([^"'\n:,{}\[\]]{1,200}+):(?=[ \t]*+["{\[])"""
    r"""|([\w$-]{1,200}+)[ \t]*+:(?!//)|"([^"\n]{1,200}+)"[ \t]*+=?(?=[ \t]*+["{\[\w-])"""
)
# A string that anything else follows on its line did not end at that quote.
_SCALAR = compiled(
    rf"(?:{STRICT_STRING}|{_NUMBER}|true|false|null)"
    rf"""(?=[ \t]*+(?:[\]}}\n]|/[/*]|\Z|{_SOME_KEY})|[ \t]*+,|[ \t]++["{{\[0-9-])"""
)
# What Python writes.
_FOREIGN_WORDS = {
    "NaN": (NUMBER, "nan"),
    "Infinity": (NUMBER, "inf"),
    "-Infinity": (NUMBER, "-inf"),
    "True": (BOOLEAN, "true"),
    "False": (BOOLEAN, "false"),
    "None": (NULL, "null"),
}
_FOREIGN = compiled(rf"(?:{'|'.join(_FOREIGN_WORDS)})(?=[ \t]*+(?:[,\]}}\n]|\Z))")
_ELLIPSIS = compiled(r"""(?:\.{3}|…)(?=[ \t]*+["{\[])""")
_JUNK_END = {
    "}": compiled(rf"""\n|,(?=[ \t]*+(?:\n|{_SOME_KEY}))|\}}(?=[ \t]*+(?:[,}}\]\n]|\Z))|[{{\[](?=\n|{_SOME_KEY})"""),
    "]": compiled(r"""\n|,(?=[ \t]*+(?:[\n"'{\[0-9-]|true|false|null))|\](?=[ \t]*+(?:[,}\]\n]|\Z))|[{\[](?=\n|")"""),
    "": compiled(rf"""\n|[{{\[](?=\n|[{{\[]?+[ \t]*+{_SOME_KEY})"""),
}
_LINK = compiled(r"\[(?!true|false|null|NaN|Infinity)[A-Za-z][^\[\]\n\",]*+\]")
_BRACKET = compiled(rf"{_ANY_STRING}|\"[^\n]*+|{_COMMENT}|([{{}}\[\]])")
_STARS = compiled(r"^[ \t]*+\*++", re.MULTILINE)
_CLOSERS = {"{": "}", "[": "]"}


@dataclass(slots=True)
class _Open:
    """A container that has not ended yet. The top level is one with no closer."""

    closer: str
    start: int
    name: str | None = None
    #: That of the line on which it began.
    indent: int = 0
    children: list[Node] = field(default_factory=list)
    #: Where the comma after its last child stands.
    comma: int | None = None
    #: A comma must come before another child.
    complete: bool = False


class TolerantReader:
    def __init__(self, source: Source, valid: ValidReader, *, comments: bool) -> None:
        self._source = source
        self._text = source.text
        self._valid = valid
        self._jsonc = comments
        self._comments: list[Node] = []
        self._habits: set[str] = set()
        self._first_comment: tuple[int, int] | None = None

    def finish(self) -> list[Node]:
        """The comments of all that was read."""
        if self._first_comment and not self._jsonc:
            self._source.problem(SYNTAX, "JSON has no comments", at=self._first_comment)
        return self._comments

    def read(self, start: int, end: int, depth: int) -> list[Node]:
        """The values and the raw text between the offsets, which lie in `depth` containers."""
        text = self._text
        self._position, self._end, self._depth = start, end, depth
        self._indent, self._begins_line = 0, True
        self._junk: tuple[int, int] | None = None
        self._stack = [_Open("", start)]
        self._unclosed = self._count_unclosed(start, end)
        self._last = start
        while self._skip():
            char = text[self._position]
            if is_hopeless(self._source):
                self._flush_junk()
                self._add(self._source.raw(self._position, end, HOPELESS))
                self._position = end
            elif char in "}]":
                self._closer(char)
            elif char == ",":
                self._comma()
            else:
                self._child()
            self._last = self._position
            self._begins_line = False
        self._flush_junk()
        if len(self._stack) > 1:
            message = f"the text ends before the closing {self._stack[-1].closer}"
            self._source.problem(SYNTAX, message, at=(self._last - 1, self._last))
        while len(self._stack) > 1:
            self._close(self._last)
        return self._stack[0].children

    def _count_unclosed(self, start: int, end: int) -> dict[str, int]:
        """How many of each closer are missing, or are too many. Only then does indentation overrule the brackets."""
        count = Counter(_BRACKET.findall(self._text, start, end))
        return {closer: count[opener] - count[closer] for opener, closer in _CLOSERS.items()}

    def _skip(self) -> bool:
        """Pass white space and comments, and say whether anything follows."""
        while gap := _GAP.match(self._text, self._position, self._end):
            blanks_end = gap.start(1) if gap[1] else gap.end()
            if (newline := self._text.rfind("\n", self._position, blanks_end)) >= 0:
                self._indent, self._begins_line = blanks_end - newline - 1, True
            self._position = gap.end()
            if not gap[1]:
                break
            self._flush_junk()
            self._comment(gap[1], *gap.span(1))
        return self._position < self._end

    def _comment(self, written: str, start: int, end: int) -> None:
        words = written[2:]
        if written.startswith("/*"):
            if not words.endswith("*/"):
                self._source.problem(SYNTAX, "the comment never ends", at=(start, start + 2))
            words = _STARS.sub("", words.removesuffix("*/"))
        self._comments += make_comment(words, start, end)
        self._first_comment = self._first_comment or (start, end)

    def _error(self, message: str, at: int) -> None:
        children = self._stack[-1].children
        self._source.problem(SYNTAX, message, children[-1] if children else None, (at, at + 1))

    def _habit(self, message: str, at: int) -> None:
        """Note once an error that a writer makes everywhere if at all, such as the wrong kind of quotes."""
        if message not in self._habits:
            self._habits.add(message)
            self._source.problem(SYNTAX, message, at=(at, at + 1))

    def _comma(self) -> None:
        top = self._stack[-1]
        if not self._junk and not (top.closer and top.complete):
            self._error("a comma too many", self._position)
        top.comma, top.complete = (self._position if top.complete and top.closer else None), False
        self._position += 1

    def _closer(self, char: str) -> None:
        stack, position = self._stack, self._position
        if len(stack) == 1:
            self._take_junk(position)
            return
        self._flush_junk()
        while self._begins_line and self._is_left(self._indent + 1):
            self._close_unclosed()
        top = stack[-1]
        deeper = self._begins_line and self._indent > top.indent
        if self._unclosed[char] < 0 and (char != top.closer or deeper):
            self._unclosed[char] += 1
            self._error(f"this {char} closes nothing", position)
            if char != top.closer and self._unclosed[top.closer] > 0 and not deeper:
                self._unclosed[top.closer] -= 1  # the wrong bracket stands for the right one
                self._close(position + 1)
            else:
                top.complete = True
        elif any(each.closer == char for each in reversed(stack)):
            while stack[-1].closer != char:
                self._close_unclosed()
            if (comma := stack[-1].comma) is not None and not self._jsonc:
                self._error(f"a comma before the closing {char}", comma)
            self._close(position + 1)
        else:
            self._error(f"this {char} closes nothing", position)
        self._position += 1

    def _is_left(self, indent: int) -> bool:
        """Whether a line of this indentation shows that the innermost container lacks its closer."""
        top = self._stack[-1]
        return len(self._stack) > 2 and 0 < top.indent >= indent and self._unclosed[top.closer] > 0

    def _close_unclosed(self) -> None:
        self._flush_junk()
        closer = self._stack[-1].closer
        self._unclosed[closer] -= 1
        self._close(self._last)
        self._error(f"the closing {closer} is missing", self._last - 1)
        self._stack[-1].complete = False

    def _close(self, end: int) -> None:
        top = self._stack.pop()
        if top.closer == "}":
            self._add(make_object(self._source, top.children, top.start, end, top.name))
        else:
            self._add(Group(ARRAY, top.children, top.start, end, top.name))

    def _add(self, node: Node) -> None:
        top = self._stack[-1]
        top.children.append(node)
        top.comma, top.complete = None, True

    def _open(self, closer: str, start: int, name: str | None) -> None:
        self._source.check_depth(self._depth + len(self._stack))
        self._stack.append(_Open(closer, start, name, self._indent))

    def _begin_child(self) -> None:
        self._flush_junk()
        if self._stack[-1].complete and self._stack[-1].closer:
            self._error("a comma is missing", self._last - 1)
            self._stack[-1].complete = False

    def _child(self) -> None:
        text, start, end = self._text, self._position, self._end
        while self._begins_line and self._is_left(self._indent):
            self._close_unclosed()
        closer = self._stack[-1].closer
        key = _KEY.match(text, start, end)
        if key and (closer == "}" or text[key.end() : key.end() + 20].lstrip().startswith(":")):
            self._enter_object()
            self._position = key.end()
            if self._skip() and text[self._position] == ":":
                self._position += 1
            else:
                self._error("a colon is missing", key.end() - 1)
            self._value(start, string_of(key[1]))
        elif closer != "}":
            self._value(start, None)
        elif self._unclosed["]"] < 0 and (text[start] in _CLOSERS or _SCALAR.match(text, start, end)):
            self._begin_child()
            self._open_implied("]")
            self._value(start, None)
        elif key := _BAD_KEY.match(text, start, end):
            self._begin_child()
            self._habit("a key must be a string in double quotes, with a colon after it", start)
            self._position = key.end()
            self._value(start, key[key.lastindex or 0])
        elif text[start] not in _CLOSERS:
            self._take_junk(start)
        else:
            if self._stack[-2].closer != "}" and self._unclosed["}"] > 0 and text[start] == "{":
                self._close_unclosed()
            else:
                self._begin_child()
                self._error("a key is missing", start)
            self._value(start, None)

    def _enter_object(self) -> None:
        """Make ready for a member. Outside an object, either that lost its opener or the array its closer."""
        self._flush_junk()
        stack = self._stack
        if stack[-1].closer == "]" and stack[-2].closer == "}" and self._unclosed["}"] >= 0:
            siblings = stack[-1].children
            if self._unclosed["]"] > 0 or (siblings and siblings[-1].kind is not OBJECT):
                self._close_unclosed()
        self._begin_child()
        if stack[-1].closer != "}":
            self._open_implied("}")

    def _open_implied(self, closer: str) -> None:
        self._error(f"the opening {'{' if closer == '}' else '['} is missing", self._position)
        self._unclosed[closer] += 1
        self._open(closer, self._position, None)
        self._stack[-1].indent = self._indent - 1

    def _value(self, start: int, name: str | None) -> None:
        text, end = self._text, self._end
        if name is not None and (not self._skip() or text[self._position] in ",}]" or self._is_next_member()):
            self._add(self._source.raw(start, self._position, "a value is missing"))
            self._stack[-1].complete = text[self._position : self._position + 1] == ","
            return
        position = self._position
        top_level = len(self._stack) == 1
        if text[position] in _CLOSERS and not (top_level and _LINK.match(text, position, end)):
            self._begin_child()
            self._container(start, name)
        elif (literal := _SCALAR.match(text, position, end)) and not (top_level and self._junk):
            self._begin_child()
            self._position = literal.end()
            self._add(scalar(literal[0], start, literal.end(), name))
        elif not top_level and (literal := _FOREIGN.match(text, position, end)):
            self._begin_child()
            self._position = literal.end()
            kind, meaning = _FOREIGN_WORDS[literal[0]]
            self._add(Value(kind, literal[0], start, literal.end(), name, meaning))
            self._habit(f"JSON has no {literal[0]}", position)
        elif text[position] in "\"'“" and not top_level:
            self._broken_string(start, name)
        else:
            self._take_junk(start)

    def _container(self, start: int, name: str | None) -> None:
        """Read a small container that is valid as a record, and open any other."""
        text, position = self._text, self._position
        size = end_of_value(text[position : min(position + RECORD, self._end)])
        if size and any(self._unclosed.values()) and (newline := text.rfind("\n", position, position + size)) >= 0:
            # It may have taken the closer of another.
            last_line = text[newline + 1 : position + size]
            size = size if len(last_line) - len(last_line.lstrip()) == self._indent else None
        if size and (name is None or _KEY_AND_COLON.fullmatch(text, start, position)):
            self._position += size
            self._add(self._valid.record(start, self._position, self._depth + len(self._stack) - 1))
        else:
            self._open(_CLOSERS[text[position]], start, name)
            self._position += 1

    def _is_next_member(self) -> bool:
        key = _KEY.match(self._text, self._position, self._end)
        return key is not None and self._text.startswith(":", key.end())

    def _junk_end(self) -> int:
        found = _JUNK_END[self._stack[-1].closer].search(self._text, self._position + 1, self._end)
        return found.start() if found else self._end

    def _broken_string(self, start: int, name: str | None) -> None:
        """Keep the words of a string that has a bad quote or escape, or no end."""
        self._begin_child()
        written = self._text[self._position : self._junk_end()].rstrip()
        words = written[1:-1] if written[1:].endswith(('"', "'", "”")) else written[1:]
        with suppress(ValueError):
            words = string_of(f'"{words}"')
        at = self._position
        self._position += len(written)
        self._add(Verbatim(STRING, words, start, self._position, name, shown=written))
        if written[0] == '"':
            self._error("this string has a wrong or missing quote, a bad escape or a control character", at)
        else:
            self._habit("a string must be in straight double quotes", at)

    def _take_junk(self, start: int) -> None:
        ellipsis = _ELLIPSIS.match(self._text, self._position, self._end)
        self._position = ellipsis.end() if ellipsis else self._junk_end()
        self._junk = (self._junk[0] if self._junk else start), self._position
        self._stack[-1].comma, self._stack[-1].complete = None, False

    def _flush_junk(self) -> None:
        if self._junk:
            message = "this is not JSON" if len(self._stack) > 1 else "text outside the JSON value"
            self._stack[-1].children.append(self._source.raw(*self._junk, message))
            self._junk = None
