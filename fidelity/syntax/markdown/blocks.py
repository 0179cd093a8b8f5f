"""mistune's block parser, made to say which lines each block has.

Its rules read the leaves. Quotes and lists are gathered here, because its own take a heading after
a quote into the quote, and recurse once for each list that follows a quote.

The text must have no tabs. Each line of a token is then the end of a line of the text.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from re import Match
from typing import ClassVar

from mistune import BlockParser, BlockState
from mistune.helpers import PRE_TAGS

from fidelity.syntax.markdown.containers import Container
from fidelity.syntax.markdown.patterns import (
    DIVISION,
    FOOTNOTE_LABEL,
    HTML,
    INTERRUPTS,
    MARKER,
    RULE,
    TAG,
    Token,
    cells_of,
)

_IS_HTML = re.compile(HTML)
_IS_LONE_TAG = re.compile(rf" *+(?:{TAG}) *+$")
_DEFINITION = re.compile(BlockParser.SPECIFICATION["ref_link"])
_DELIMITER = re.compile(r" *+:?-++:? *+")

# A link definition with a longer title than this is read as a paragraph.
_DEFINITION_LINES = 12


class _Parser(BlockParser):
    #: The rules, in the order in which they are tried.
    SPECIFICATION: ClassVar[dict[str, str]] = {
        "indent_code": r" {4}",
        "fenced_code": BlockParser.SPECIFICATION["fenced_code"],
        "atx_heading": r" {0,3}(?P<atx_1>#{1,6})(?= |$)",
        "setex_heading": r" {0,3}(?=(?P<setext_1>[=-]))(?:=++|-++) *+$",
        "thematic_break": RULE,
        "block_quote": r" {0,3}>",
        "table": r" {0,3}(?!- )(?=[-:| ]*?-)[-: ]*+\|[-:| ]*+$",
        "list": MARKER,
        "footnote": rf" {{0,3}}{FOOTNOTE_LABEL}: *+",
        "ref_link": _DEFINITION.pattern,
        "division": DIVISION,
        "admonition": r" {0,3}(?:!!!|\?\?\?\+?+) [a-z]",
        "raw_html": r" {0,3}<",
        "maths": r" {0,3}\$\$(?:[^$\n]++|\$(?!\$)|\n(?! *+$))*+\$\$",
    }
    DEFAULT_RULES = tuple(SPECIFICATION)  # type: ignore[assignment]

    def read(self, state: Container) -> None:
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

    def parse_indent_code(self, m: Match[str], state: Container) -> int:  # type: ignore[override]
        if end := state.append_paragraph():
            return end
        lines = state.indented(4, state.lines[state.index][4:], lazily=False)[0]
        state.append_token({"type": "block_code", "raw": "\n".join(lines) + "\n"})
        return state.after(len(lines))

    def parse_atx_heading(self, m: Match[str], state: Container) -> int:  # type: ignore[override]
        # mistune takes quadratic time to find the closing marks after a long run of spaces.
        text = state.lines[state.index][len(m[0]) :]
        state.append_token({"type": "heading", "lines": [text], "attrs": {"level": len(m["atx_1"])}, "style": "atx"})
        return state.after(1)

    def parse_setex_heading(self, m: Match[str], state: Container) -> int | None:  # type: ignore[override]
        if paragraph := state.paragraph:
            paragraph["end"] += 1
            return super().parse_setex_heading(m, state)
        other = self.compile_sc(["thematic_break", "list"]).match(state.src, state.cursor)
        return self.parse_method(other, state) if other else None

    def parse_raw_html(self, m: Match[str], state: Container) -> int | None:  # type: ignore[override]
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

    def parse_ref_link(self, m: Match[str], state: Container) -> int | None:  # type: ignore[override]
        if state.paragraph:
            return None
        lines = [state.lines[state.index]]
        for line in state.lines[state.index + 1 : state.index + _DEFINITION_LINES]:
            if not line.strip(" ") or INTERRUPTS.match(line) or _DEFINITION.match(line):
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

    def parse_maths(self, m: Match[str], state: Container) -> int:
        """Keep a formula's lines in one paragraph, though one be `=` or begin with `+`."""
        return state.take_text(m[0].count("\n") + 1)

    def parse_division(self, m: Match[str], state: Container) -> int:
        state.append_token({"type": "division", "lines": [state.lines[state.index]]})
        return state.after(1)

    def parse_admonition(self, m: Match[str], state: Container) -> int | None:
        """MkDocs' `!!! note` is a quote of what is indented below it, which that line opens."""
        if state.paragraph:
            return None
        line = state.lines[state.index]
        token = self._container("block_quote", state, *state.indented(4, "", lazily=False))
        opening = {
            "type": "division",
            "lines": [line],
            "opening": line,
            "line": token["line"],
            "end": token["line"] + 1,
        }
        token["children"].insert(0, opening)
        state.append_token(token)
        return state.after(token["end"] - token["line"])

    def parse_table(self, m: Match[str], state: Container) -> int | None:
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

    def parse_block_quote(self, m: Match[str], state: Container) -> int:  # type: ignore[override]
        state.append_token(token := self._container("block_quote", state, *state.quoted()))
        return state.after(token["end"] - token["line"])

    def parse_footnote(self, m: Match[str], state: Container) -> int:
        token = self._container("footnote", state, *state.indented(4, state.lines[state.index][len(m[0]) :]))
        token["label"] = m[0].strip()[2:-2]
        state.append_token(token)
        return state.after(token["end"] - token["line"])

    def parse_list(self, m: Match[str], state: Container) -> int | None:  # type: ignore[override]
        """Read one item. It joins the list before it, if that has the same sort of marker."""
        marker, rest = m[0].lstrip(), state.lines[state.index][len(m[0]) :]
        text = rest.lstrip(" ")
        if state.paragraph and (not text or int(marker[:-1] or 1) != 1):
            return None
        gap = len(rest) - len(text)
        if not text or gap > 4:
            gap = 1
        item = self._container("list_item", state, *state.indented(len(m[0]) + gap, rest[gap:], needs_text=True))
        last = state.last_token()
        if not last or last["type"] != "list" or last["marker"][-1] != marker[-1]:
            state.append_token(last := {"type": "list", "marker": marker, "children": []})
        last["children"].append(item)
        last["end"] = item["end"]
        return state.after(item["end"] - item["line"])

    def _container(self, type_: str, state: Container, lines: list[str], lazy: set[int]) -> Token:
        child = Container(lines, state.first + state.index, lazy, state)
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


def _html_closer(opener: str) -> str | None:
    """The pattern of the last line of an HTML block, or None if a blank line ends it."""
    if opener[1:] in PRE_TAGS:
        return rf"(?i)</(?:{'|'.join(PRE_TAGS)})>"
    return {"<!--": "-->", "<?": r"\?>", "<![cdata[": r"\]\]>"}.get(opener, ">" if opener[1] == "!" else None)


def _is_row(line: str) -> bool:
    return bool(line.strip(" ")) and not line.startswith("    ") and not INTERRUPTS.match(line)


_PARSER = _Parser()


def parse_blocks(lines: list[str], check_depth: Callable[[int], None]) -> list[Token]:
    state = Container(lines, 0, set())
    state.env.update(check_depth=check_depth, patience=2 * len(state.src) + 100_000)
    _PARSER.read(state)
    return state.tokens
