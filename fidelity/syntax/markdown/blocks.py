"""mistune's block parser, made to say which lines each block has.

Its rules read the leaves. Quotes and lists are gathered here, because its own take a heading after
a quote into the quote, and recurse once for each list that follows a quote.

The text must have no tabs. Each line of a token is then the end of a line of the text.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from re import Match
from typing import Any, ClassVar

from mistune import BlockParser, BlockState
from mistune.helpers import BLOCK_TAGS, PRE_TAGS

#: One of mistune's tokens, with the numbers of its first `line` and of the line at its `end`, exclusive,
#: and its `opening`: the first line, without the marks of the containers around it.
Token = dict[str, Any]

FOOTNOTE_LABEL = r"\[\^([^\s\[\]]{1,200}+)\]"
TAG = (
    r"<[A-Za-z][A-Za-z0-9-]*+"
    r"""(?:\s++[A-Za-z_:][A-Za-z0-9_.:-]*+(?:\s*+=\s*+(?:[^\s"'=<>`]++|'[^']*+'|"[^"]*+"))?+)*+\s*+/?>"""
    r"|</[A-Za-z][A-Za-z0-9-]*+\s*+>"
)

_RULE = r" {0,3}(?:(?:- *+){3,}+|(?:_ *+){3,}+|(?:\* *+){3,}+)$"
_MARKER = r" {0,3}(?:[-+*]|[0-9]{1,9}[.)])(?= |$)"
_HTML = (
    rf" {{0,3}}<(?:!--|\?|![A-Za-z]|!\[CDATA\[|(?i:{'|'.join(PRE_TAGS)})(?=[ >]|$)"
    rf"|/?(?i:{'|'.join(BLOCK_TAGS)}|search)(?=[ >]|/>|$))"
)
_IS_HTML = re.compile(_HTML)
_IS_LONE_TAG = re.compile(rf" *+(?:{TAG}) *+$")
_QUOTE_MARK = re.compile(r" {0,3}> ?")
_CONTAINER_MARK = re.compile(rf" {{0,3}}> ?|(?!{_RULE}){_MARKER} ")
_INTERRUPTS = re.compile(
    rf" {{0,3}}(?:>|#{{1,6}}(?: |$)|`{{3,}}+[^`]*+$|~~~|{FOOTNOTE_LABEL}:)|{_RULE}|{_MARKER}|{_HTML}"
)
_DEFINITION = re.compile(BlockParser.SPECIFICATION["ref_link"])
_CELL = re.compile(r"(?:[^|\\]++|\\\|?+)*+")
_DELIMITER = re.compile(r" *+:?-++:? *+")

# A link definition with a longer title than this is read as a paragraph.
_DEFINITION_LINES = 12
_LONG_LINE = 10_000


class _State(BlockState):
    """The lines of one container. The `lazy` ones lack its mark, and belong to it only as part of a paragraph."""

    def __init__(self, lines: list[str], first: int, lazy: set[int], parent: _State | None = None) -> None:
        super().__init__(parent)
        self.lines = lines
        self.first = first
        self.lazy = lazy
        self.index = 0
        self.level: int = parent.level + 1 if parent else 0
        self.process("\n".join(lines) + "\n" if lines else "")

    @property
    def paragraph(self) -> Token | None:
        """The paragraph that this line may continue."""
        last = self.tokens[-1] if self.tokens else None
        return last if last and last["type"] == "paragraph" and last["end"] == self.first + self.index else None

    def after(self, count: int) -> int:
        """The cursor, so many lines on."""
        return self.cursor + sum(map(len, self.lines[self.index : self.index + count])) + count

    def append_token(self, token: Token) -> None:
        token.update(line=self.first + self.index, opening=self.lines[self.index])
        self.tokens.append(token)

    def append_paragraph(self) -> int | None:
        return self.take_text(1) if self.paragraph else None

    def take_text(self, count: int) -> int:
        lines = self.lines[self.index : self.index + count]
        if paragraph := self.paragraph:
            paragraph["lines"] += lines
        else:
            self.append_token(paragraph := {"type": "paragraph", "lines": lines})
        paragraph["end"] = self.first + self.index + count
        return self.after(count)


class _Parser(BlockParser):
    SPECIFICATION: ClassVar[dict[str, str]] = BlockParser.SPECIFICATION | {
        "indent_code": r" {4}",
        "atx_heading": r" {0,3}(?P<atx_1>#{1,6})(?= |$)",
        "setex_heading": r" {0,3}(?=(?P<setext_1>[=-]))(?:=++|-++) *+$",
        "thematic_break": _RULE,
        "block_quote": r" {0,3}>",
        "table": r" {0,3}(?!- )(?=[-:| ]*?-)[-: ]*+\|[-:| ]*+$",
        "list": _MARKER,
        "footnote": rf" {{0,3}}{FOOTNOTE_LABEL}: *+",
        "raw_html": r" {0,3}<",
        "maths": r" {0,3}\$\$(?:[^$\n]++|\$(?!\$)|\n(?! *+$))*+\$\$",
    }
    DEFAULT_RULES = (  # type: ignore[assignment]
        "indent_code",
        "fenced_code",
        "atx_heading",
        "setex_heading",
        "thematic_break",
        "block_quote",
        "table",
        "list",
        "footnote",
        "ref_link",
        "raw_html",
        "maths",
    )

    def read(self, state: _State) -> None:
        """Read blocks to the end, or to a lazy line that continues no paragraph."""
        scanner = self.compile_sc()
        while state.index < len(state.lines):
            line = state.lines[state.index]
            count = len(state.tokens)
            if state.index in state.lazy:
                if not (end := state.append_paragraph()):
                    return
            elif not line.strip(" "):
                end = state.cursor + len(line) + 1
            else:
                match = None if line[0].isalpha() else scanner.match(state.src, state.cursor)
                end = (match and self.parse_method(match, state)) or state.take_text(1)
            index = state.index + state.src.count("\n", state.cursor, end)
            if len(state.tokens) > count and "end" not in (token := state.tokens[-1]):
                if stop := next((i for i in range(state.index, index) if i in state.lazy), 0):
                    # Code is never lazy, so the container ends there.
                    del state.tokens[-1], state.lines[stop:]
                    state.process(state.src[: state.after(stop - state.index)])
                    continue
                token["end"] = state.first + index
            state.cursor, state.index = end, index

    def parse_indent_code(self, m: Match[str], state: _State) -> int:  # type: ignore[override]
        if end := state.append_paragraph():
            return end
        lines = _indented(state, 4, state.lines[state.index][4:], lazily=False)[0]
        state.append_token({"type": "block_code", "raw": "\n".join(lines) + "\n"})
        return state.after(len(lines))

    def parse_atx_heading(self, m: Match[str], state: _State) -> int:  # type: ignore[override]
        # mistune takes quadratic time to find the closing marks after a long run of spaces.
        text = state.lines[state.index][len(m[0]) :]
        state.append_token({"type": "heading", "lines": [text], "attrs": {"level": len(m["atx_1"])}, "style": "atx"})
        return state.after(1)

    def parse_setex_heading(self, m: Match[str], state: _State) -> int | None:  # type: ignore[override]
        if paragraph := state.paragraph:
            paragraph["end"] += 1
            return super().parse_setex_heading(m, state)
        other = self.compile_sc(["thematic_break", "list"]).match(state.src, state.cursor)
        return self.parse_method(other, state) if other else None

    def parse_raw_html(self, m: Match[str], state: _State) -> int | None:  # type: ignore[override]
        line = state.lines[state.index]
        opener = _IS_HTML.match(line)
        if not opener and (state.paragraph or not _IS_LONE_TAG.match(line)):
            return None
        closer = _html_closer(opener[0].lstrip().lower()) if opener else None
        end, closed = state.index, closer is None
        while end < len(state.lines) and end not in state.lazy and (closer or state.lines[end].strip(" ")):
            end += 1
            if closer and (closed := bool(re.search(closer, state.lines[end - 1]))):
                break
        state.append_token({"type": "block_html", "lines": state.lines[state.index : end], "closed": closed})
        return state.after(end - state.index)

    def parse_ref_link(self, m: Match[str], state: _State) -> int | None:  # type: ignore[override]
        if state.paragraph:
            return None
        lines = [state.lines[state.index]]
        for line in state.lines[state.index + 1 : state.index + _DEFINITION_LINES]:
            if not line.strip(" ") or _INTERRUPTS.match(line) or _DEFINITION.match(line):
                break
            lines.append(line)
        # mistune keeps only the first definition of a label, and not its place: so give it each alone.
        alone = BlockState()
        alone.process("\n".join(lines) + "\n")
        match = _DEFINITION.match(alone.src)
        if not match or not (end := super().parse_ref_link(match, alone)):
            return None
        [(key, definition)] = alone.env["ref_links"].items()
        count = alone.src.count("\n", 0, end)
        state.append_token({"type": "definition", "key": key, "end": state.first + state.index + count, **definition})
        return state.after(count)

    def parse_maths(self, m: Match[str], state: _State) -> int:
        """Keep a formula's lines in one paragraph, though one be `=` or begin with `+`."""
        return state.take_text(m[0].count("\n") + 1)

    def parse_table(self, m: Match[str], state: _State) -> int | None:
        paragraph = state.paragraph
        if not paragraph or not all(_DELIMITER.fullmatch(cell) for _, cell in cells_of(m[0])):
            return None
        header = paragraph["lines"][-1]
        if len(cells_of(header)) != len(cells_of(m[0])):
            paragraph["broken_table"] = True
            return None
        end = state.index + 1
        while end < len(state.lines) and end not in state.lazy and _is_row(state.lines[end]):
            end += 1
        paragraph["lines"].pop()
        paragraph["end"] -= 1
        if not paragraph["lines"]:
            state.tokens.pop()
        lines = [header, *state.lines[state.index : end]]
        state.tokens.append(
            {"type": "table", "lines": lines, "line": paragraph["end"], "end": state.first + end, "opening": header}
        )
        return state.after(end - state.index)

    def parse_block_quote(self, m: Match[str], state: _State) -> int:  # type: ignore[override]
        lines: list[str] = []
        lazy = set()
        for index in range(state.index, len(state.lines)):
            line = state.lines[index]
            if index not in state.lazy and (mark := _QUOTE_MARK.match(line)):
                lines.append(line[mark.end() :])
            elif _may_be_lazy(state, index, lines[-1]):
                lazy.add(len(lines))
                lines.append(line)
            else:
                break
        state.append_token(token := self._container("block_quote", state, lines, lazy))
        return state.after(token["end"] - token["line"])

    def parse_footnote(self, m: Match[str], state: _State) -> int:
        token = self._container("footnote", state, *_indented(state, 4, state.lines[state.index][len(m[0]) :]))
        token["label"] = m[0].strip()[2:-2]
        state.append_token(token)
        return state.after(token["end"] - token["line"])

    def parse_list(self, m: Match[str], state: _State) -> int | None:  # type: ignore[override]
        """Read one item. It joins the list before it, if that has the same sort of marker."""
        marker, rest = m[0].lstrip(), state.lines[state.index][len(m[0]) :]
        text = rest.lstrip(" ")
        if state.paragraph and (not text or int(marker[:-1] or 1) != 1):
            return None
        gap = len(rest) - len(text)
        if not text or gap > 4:
            gap = 1
        item = self._container("list_item", state, *_indented(state, len(m[0]) + gap, rest[gap:], needs_text=True))
        last = state.last_token()
        if not last or last["type"] != "list" or last["marker"][-1] != marker[-1]:
            state.append_token(last := {"type": "list", "marker": marker, "children": []})
        last["children"].append(item)
        last["end"] = item["end"]
        return state.after(item["end"] - item["line"])

    def _container(self, type_: str, state: _State, lines: list[str], lazy: set[int]) -> Token:
        # Each level copies its lines, so those that a long line opens are counted at once.
        state.env["check_depth"](state.level + 1 + (_levels(lines[0]) if len(lines[0]) > _LONG_LINE else 0))
        child = _State(lines, state.first + state.index, lazy, state)
        gathered = len(child.src)
        self.read(child)
        state.env["patience"] -= gathered - child.cursor
        return {
            "type": type_,
            "children": child.tokens,
            "line": child.first,
            "end": child.first + child.index,
            "opening": state.lines[state.index],
        }


def _levels(line: str) -> int:
    """How many quotes and items, at least, the line opens."""
    level = at = 0
    while at < _LONG_LINE and (mark := _CONTAINER_MARK.match(line, at)):
        level, at = level + 1, mark.end()
    return level


def _indented(
    state: _State, width: int, first: str, *, lazily: bool = True, needs_text: bool = False
) -> tuple[list[str], set[int]]:
    """The lines of a block that begins with `first` and goes on indented, and which of them are lazy."""
    lines, lazy = [first], set()
    indent = " " * width
    kept = 1
    for index in range(state.index + 1, len(state.lines)):
        line = state.lines[index]
        if not line.strip(" "):
            if needs_text and len(lines) == 1 and not first.strip(" "):
                break
            lines.append(line[width:])
            continue
        if line.startswith(indent) and index not in state.lazy:
            lines.append(line[width:])
        elif lazily and _may_be_lazy(state, index, lines[-1]):
            lazy.add(len(lines))
            lines.append(line)
        else:
            break
        kept = len(lines)
    return lines[:kept], lazy


def _may_be_lazy(state: _State, index: int, previous: str) -> bool:
    # Lines that turn out to continue no paragraph are gathered again by the next container. That
    # would take quadratic time, so a document that is made of them soon has no lazy lines.
    line = state.lines[index]
    if state.env["patience"] < 0 or not line.strip(" ") or not previous.strip(" "):
        return False
    return index in state.lazy or not _INTERRUPTS.match(line)


def _html_closer(opener: str) -> str | None:
    """The pattern of the last line of an HTML block, or None if a blank line ends it."""
    if opener[1:] in PRE_TAGS:
        return rf"(?i)</(?:{'|'.join(PRE_TAGS)})>"
    return {"<!--": "-->", "<?": r"\?>", "<![cdata[": r"\]\]>"}.get(opener, ">" if opener[1] == "!" else None)


def _is_row(line: str) -> bool:
    return bool(line.strip(" ")) and not line.startswith("    ") and not _INTERRUPTS.match(line)


def cells_of(row: str) -> list[tuple[int, str]]:
    """The cells of a table's row, each with its offset."""
    start = len(row) - len(row.lstrip(" \t"))
    start += row.startswith("|", start)
    end = len(row.rstrip(" \t"))
    cells = []
    while start < end:
        cell = _CELL.match(row, start, end)
        assert cell
        cells.append((start, cell[0]))
        start = cell.end() + 1
    return cells


_PARSER = _Parser()


def parse_blocks(lines: list[str], check_depth: Callable[[int], None]) -> list[Token]:
    state = _State(lines, 0, set())
    state.env.update(check_depth=check_depth, patience=2 * len(state.src) + 100_000)
    _PARSER.read(state)
    return state.tokens
