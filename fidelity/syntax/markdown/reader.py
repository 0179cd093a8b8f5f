"""From mistune's blocks to nodes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

from mistune import unikey

from fidelity.syntax.markdown import kinds
from fidelity.syntax.markdown.blocks import parse_blocks
from fidelity.syntax.markdown.html import decode_entities, read_html
from fidelity.syntax.markdown.inlines import Inlines, is_too_dense, link_values
from fidelity.syntax.markdown.labels import Labels
from fidelity.syntax.markdown.patterns import Token
from fidelity.syntax.markdown.tables import read_table
from fidelity.syntax.patterns import Match, Pattern, compiled
from fidelity.tree import SYNTAX, Group, Heading, Node, Source, Text, Value, Verbatim
from fidelity.tree.words import folded

_CHECKBOX = compiled(r" *+\[([ xX])\](?: ++|$)")
_ALERT = compiled(r" *+\[!([A-Za-z]++)\] *+$")
_KEEPS_SPACE = compiled(r"(?i)<(?:pre|script|textarea)\b")
_DEFINITIONS = ("definition", "footnote")
_LOOSE = Value(kinds.SPACING, "blank lines between items")


class Reader:
    """Reads a stretch of a file. Its `labels` may be replaced by others that cover more, until it is read."""

    def __init__(self, source: Source, start: int, end: int | None = None) -> None:
        text = source.text[start:end]
        self._source = source
        self._has_tabs = "\t" in text
        self._lines = text.removesuffix("\n").split("\n")
        self._starts = list(accumulate((len(line) + 1 for line in self._lines), initial=start))
        lines = [line.expandtabs(4) for line in self._lines] if self._has_tabs else self._lines
        self._tokens = parse_blocks(lines, source.check_depth)
        self.definitions = list(_definitions(self._tokens))
        for token in self.definitions:
            token["extent"] = self._extent(token)
        self.labels = Labels(source, self.definitions)

    def blocks(self) -> list[Node]:
        return self._blocks(self._tokens)

    def footnotes(self) -> list[Node]:
        return [self._footnote(token) for token in self.definitions if token["type"] == "footnote"]

    def unused_definitions(self) -> list[Node]:
        return [_definition(each) for each in self.definitions if each["type"] == "definition" and "used" not in each]

    def _written(self, line: int, tail: str) -> str:
        """The end of a line as the source has it, given that end with its tabs expanded."""
        if not self._has_tabs or "\t" not in (written := self._lines[line]):
            return tail
        skipped = len(written.expandtabs(4)) - len(tail)
        column = 0
        for index, character in enumerate(written):
            if column >= skipped:
                return " " * (column - skipped) + written[index:]
            column += 4 - column % 4 if character == "\t" else 1
        return tail

    def _written_lines(self, first: int, tails: list[str]) -> list[str]:
        return [self._written(line, tail) for line, tail in enumerate(tails, first)] if self._has_tabs else tails

    def _start(self, line: int, tail: str) -> int:
        return self._starts[line + 1] - 1 - len(self._written(line, tail.lstrip(" ")))

    def _extent(self, token: Token) -> tuple[int, int]:
        return self._start(token["line"], token["opening"]), self._starts[token["end"]] - 1

    def _blocks(self, tokens: Sequence[Token], *, nested: bool = False) -> list[Node]:
        # The path of a container's only paragraph is the container's own.
        title = "" if nested and sum(token["type"] == "paragraph" for token in tokens) == 1 else None
        readers: dict[str, Callable[[Token], Node]] = {
            "paragraph": lambda token: self._paragraph(token, title),
            "heading": self._heading,
            "list": self._list,
            "block_quote": self._quote,
            "block_code": self._code,
            "block_html": self._html,
            "table": self._table,
            "division": self._division,
            "thematic_break": lambda token: Value(kinds.RULE, "---", *self._extent(token)),
        }
        return [readers[token["type"]](token) for token in tokens if token["type"] not in _DEFINITIONS]

    def _prose(self, text: str, start: int, end: int, title: str | None) -> Node:
        def read(start: int, end: int) -> Node:
            if is_too_dense(text):
                return self._source.raw(start, end, "too much markup for one paragraph")
            inlines = Inlines(text, self.labels)
            if inlines.is_formula:
                return Text(kinds.MATHS, inlines.text, start, end)
            node = Text(kinds.PROSE, inlines.text, start, end, marks=inlines.marks, title=title)
            inlines.note_problems(node)
            return node

        if self.labels.bear_on(text):
            return read(start, end)
        return self._source.record(start, end, read, (title, len(text)))

    def _text(self, token: Token) -> str:
        lines = self._written_lines(token["line"], token["lines"])
        return "\n".join([line.lstrip(" \t") for line in lines]).strip(" \t")

    def _paragraph(self, token: Token, title: str | None) -> Node:
        node = self._prose(self._text(token), *self._extent(token), title)
        lines = token["lines"]
        if "broken_table" in token:
            self._source.problem(SYNTAX, "no table, since the header and the dashes under it differ in cells", node)
        elif len(lines) > 1 and all(line.lstrip()[:1] == line.rstrip()[-1:] == "|" for line in lines):
            self._source.problem(SYNTAX, "rows of a table with no header and dashes above them", node)
        elif (lines[0].strip() == "$$" or lines[-1].strip() == "$$") and "".join(lines).count("$$") == 1:
            self._source.problem(SYNTAX, "the $$ of a formula has no partner", node)
        elif lines[-1].endswith(">"):
            self._check_closers("\n".join(lines), node)
        return node

    def _check_closers(self, text: str, node: Node) -> None:
        """Without its opening, all that a comment or a `<pre>` held is read as Markdown."""
        for opener, closer in (("<!--", "-->"), ("<pre", "</pre>"), ("<script", "</script>"), ("<style", "</style>")):
            if text.endswith(closer) and opener not in text:
                self._source.problem(SYNTAX, f"{closer} closes nothing", node)

    def _division(self, token: Token) -> Node:
        node = self._prose(self._text(token), *self._extent(token), None)
        return node.changed(kind=kinds.DIVISION) if node.kind is kinds.PROSE else node

    def _heading(self, token: Token) -> Node:
        text = self._text(token)
        if token["style"] == "atx" and (bare := text.rstrip("#"))[-1:] in ("", " ", "\t"):
            text = bare.rstrip(" \t")
        start, end = self._extent(token)
        level = token["attrs"]["level"]
        words = self._prose(text, self._start(token["line"], token["lines"][0]), end, "")
        children = [Value(kinds.LEVEL, str(level), start, end), words]
        return Heading(kinds.HEADING, children, start, end, title=words.shown or "heading", level=level)

    def _list(self, token: Token) -> Node:
        items = token["children"]
        start, end = self._extent(token)
        children: list[Node] = []
        if number := token["marker"][:-1]:
            children.append(Value(kinds.FIRST_NUMBER, str(int(number)), start, start + len(number)))
        if _has_gaps(items) or any(_has_gaps(item["children"]) for item in items):
            children.append(_LOOSE)
        return Group(kinds.LIST, [*children, *map(self._item, items)], start, end)

    def _item(self, token: Token) -> Node:
        blocks = token["children"]
        children: list[Node] = []
        box, start = self._opening(blocks, _CHECKBOX)
        if box and not (box[1] in self.labels.links or (box[1] == "x" and "X" in self.labels.links)):
            children.append(Value(kinds.CHECKBOX, f"[{box[1].lower()}]", start, start + 3))
            blocks = _without_opening(blocks, box.end())
        return Group(kinds.ITEM, children + self._blocks(blocks, nested=True), *self._extent(token))

    def _quote(self, token: Token) -> Node:
        blocks = token["children"]
        children: list[Node] = []
        alert, start = self._opening(blocks, _ALERT)
        if alert:
            name = alert[1].upper()
            children.append(Value(kinds.ALERT, name, start, start + len(name) + 3))
            blocks = _without_opening(blocks, alert.end())
        return Group(kinds.QUOTE, children + self._blocks(blocks, nested=True), *self._extent(token))

    def _opening(self, blocks: Sequence[Token], pattern: Pattern) -> tuple[Match | None, int]:
        """The match and its offset, if a container's first paragraph begins with the pattern."""
        if blocks and blocks[0]["type"] == "paragraph" and (found := pattern.match(blocks[0]["opening"])):
            return found, self._extent(blocks[0])[0]
        return None, 0

    def _code(self, token: Token) -> Node:
        start, end = self._extent(token)
        fence = token.get("marker")
        first = token["line"] + bool(fence)
        lines = token["raw"].split("\n")[:-1]
        children: list[Node] = []
        if info := token.get("attrs", {}).get("info"):
            children.append(Value(kinds.LANGUAGE, folded(decode_entities(info)), start, self._starts[first] - 1))
        if lines:
            code = "\n".join(self._written_lines(first, lines))
            extent = self._starts[first], self._starts[first + len(lines)] - 1
            children.append(Verbatim(kinds.CODE, code, max(start, extent[0]), extent[1], title=""))
        node = Group(kinds.CODE_BLOCK, children, start, end)
        if fence and first + len(lines) == token["end"]:
            self._source.problem(SYNTAX, "the code fence is not closed", node, (start, start + len(fence)))
        elif fence and re.search(rf"(?m)^ {{0,3}}{fence}[^\s{fence[0]}][^\n`]*+$", token["raw"]):
            self._source.problem(SYNTAX, "a code fence opens inside another, so one was lost", node)
        return node

    def _html(self, token: Token) -> Node:
        html = "\n".join(self._written_lines(token["line"], token["lines"])).strip()
        extent = self._extent(token)
        node: Node
        if html.startswith("<!--") and html.find("-->") == len(html) - 3:
            node = Text(kinds.COMMENT, html[4:-3], *extent)
        elif _KEEPS_SPACE.search(html):
            node = Verbatim(kinds.PREFORMATTED, html, *extent)
        else:
            node = read_html(html, *extent)
        if not token["closed"]:
            self._source.problem(SYNTAX, "the HTML block is not closed", node)
        elif node.kind is kinds.HTML:
            self._check_closers(html, node)
        return node

    def _table(self, token: Token) -> Node:
        tails = [line.lstrip(" ") for line in token["lines"]]
        lines = self._written_lines(token["line"], tails)
        if any(map(is_too_dense, lines)):
            return self._source.raw(*self._extent(token), "too much markup for one row")
        starts = (self._start(line, tail) for line, tail in enumerate(tails, token["line"]))
        return read_table(list(zip(starts, lines, strict=True)), self.labels)

    def _footnote(self, token: Token) -> Node:
        label = token["label"]
        first = self.labels.footnotes[unikey(label)] is token
        node = Group(
            kinds.FOOTNOTE,
            self._blocks(token["children"], nested=True),
            *token["extent"],
            title=f"footnote [^{label}]",
            label=self.labels.footnote(label) if first else None,
        )
        if not first:
            self._source.problem("repeated-footnote", f"the footnote [^{label}] is defined twice", node)
        return node


def _definitions(tokens: Sequence[Token]) -> Iterator[Token]:
    """Footnotes and link definitions, which hold for the whole file wherever they stand."""
    for token in tokens:
        if token["type"] in _DEFINITIONS:
            yield token
        if "children" in token:
            yield from _definitions(token["children"])


def _definition(token: Token) -> Node:
    values = link_values(kinds.LINK, token["url"], token.get("title"))
    title = f"link definition [{token['label']}]"
    start, end = token["extent"]
    return Group(kinds.DEFINITION, values, start, end, token["key"].lower(), title=title)


def _has_gaps(tokens: Sequence[Token]) -> bool:
    return any(before["end"] < after["line"] for before, after in pairwise(tokens))


def _without_opening(blocks: Sequence[Token], length: int) -> list[Token]:
    """The blocks, with so many characters taken from the start of the first, a paragraph."""
    paragraph, *others = blocks
    first, *rest = paragraph["lines"]
    lines = [first[length:], *rest] if first[length:] else rest
    if not lines:
        return others
    return [paragraph | {"lines": lines, "opening": lines[0], "line": paragraph["end"] - len(lines)}, *others]
