"""A LaTeX file as headings, paragraphs and environments."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable

from fidelity.domains.latex import kinds
from fidelity.domains.latex.elements import LABEL, item_of, read_display, read_titled, read_verbatim
from fidelity.domains.latex.flow import Flow, Role
from fidelity.domains.latex.inlines import Inlines
from fidelity.domains.latex.masking import trimmed
from fidelity.domains.latex.outline import MATHS, Token, tokens_of
from fidelity.domains.latex.project import Project
from fidelity.domains.latex.statements import (
    end_of_preamble,
    preamble_statements,
    read_macro,
    read_statement,
    standalone_at,
)
from fidelity.domains.latex.tabulars import TABULAR, read_argument, read_tabular
from fidelity.syntax.patterns import compiled
from fidelity.syntax.prose import PARAGRAPH
from fidelity.tree import SYNTAX, Group, Node, Source, Table, Text, Value

_FLOAT = compiled(r"(?:sideways|wrap)?(?:figure|table)\*?|algorithm\*?|listing|comment")
_BOX = compiled(r"minipage|subfigure|subtable|tikzpicture|picture|tiny|(?:script|footnote)size|small|[lL]arge")
_MOST_LONE_BRACES = 20
_NEXT_LINE = compiled(r"\n[ \t]*+")
_COMMENT_MARKER = compiled(r"^[ \t]*+%[% \t]*+", re.MULTILINE)


def read_latex(source: Source) -> Group:
    project = Project.of(source)
    root = _Reader(source, project).read()
    project.check(source)
    return root


class _Reader:
    def __init__(self, source: Source, project: Project) -> None:
        self._source = source
        self._context = project.context
        self._masked = masked = project.files[source.index]
        self._text = masked.text
        self._inlines = Inlines(source, masked.text, project.macros.textual)
        self._body = end_of_preamble(masked)
        self._tokens = tokens_of(source, masked, self._body, project.macros.shorthands)
        self._document = next((each for each in self._tokens[:1] if each.name == "document"), None)
        #: Where the last heading stands, and the last `\begin` of each name.
        self._last = {
            each.name if each.sort == "begin" else "": each.start
            for each in self._tokens
            if each.sort in ("begin", "heading")
        }
        #: The next token, and the offset up to which the text and its comments have been read.
        self._index = self._done = 0
        #: No comment that is still to be read starts before this.
        self._uncommented = 0

    def read(self) -> Group:
        flow = Flow(self._text)
        if self._body and (preamble := self._record(0, self._body, self._preamble)).children:
            flow.nodes.append(preamble)
        self._done = self._body
        self._blocks(flow, len(self._tokens), len(self._text), 0)
        if self._body and not self._document and len(self._source.siblings) == 1:
            node = Value(kinds.COMMAND, "document", self._body - 1, self._body)
            self._source.problem(SYNTAX, "no \\begin{document} follows the preamble", node)
        for at in self._masked.unbalanced()[:_MOST_LONE_BRACES]:
            self._source.problem(SYNTAX, f"{self._text[at]} has no partner", Value(kinds.COMMAND, "brace", at, at + 1))
        return Group(kinds.DOCUMENT, flow.nodes, 0, len(self._text))

    def _preamble(self, start: int, end: int) -> Group:
        flow = Flow(self._text)
        for statement in preamble_statements(self._masked, end):
            if isinstance(statement, Token):
                self._leaf(flow, self._macro(statement), "aside")
            else:
                self._leaf(flow, self._record(*statement, self._statement), "aside")
        self._comments(flow, end)
        return Group(kinds.PREAMBLE, flow.nodes, start, trimmed(self._source.text, start, end)[1])

    def _blocks(self, flow: Flow, limit: int, end: int, depth: int, unclosed: Token | None = None) -> None:
        """Read the tokens before the index `limit`, and the text before `end`."""
        self._source.check_depth(depth)
        container = flow
        item: Token | None = None
        while self._index < limit:
            token = self._tokens[self._index]
            self._prose(flow, token.start)
            if unclosed and self._ends(unclosed, token, limit):
                break
            if item and token.sort in ("item", "heading", "end"):
                container.add(item_of(item, flow.nodes), "wall")
                flow, item = container, None
            self._index += 1
            if token.sort == "item":
                flow, item = Flow(self._text), token
                self._arguments(flow, token)
            else:
                self._block(flow, token, limit, end, depth)
        else:
            self._prose(flow, end)
        if item:
            container.add(item_of(item, flow.nodes), "wall")

    def _ends(self, unclosed: Token, token: Token, limit: int) -> bool:
        """An environment with no end is taken to last until a blank line, unless the file seems cut off in it."""
        if token.sort != "break":
            return token.sort == "heading"
        if self._index + 1 < limit and self._tokens[self._index + 1].sort == "item":
            return False
        if self._document:
            return self._document.partner is not None
        return limit < len(self._tokens) or max(self._last.get("", 0), self._last[unclosed.name]) > unclosed.start

    def _block(self, flow: Flow, token: Token, limit: int, end: int, depth: int) -> None:
        if token.sort == "break":
            flow.blank, self._done = token, token.end
        elif token.name == "document":
            self._edge_of_document(flow, token)
        elif token.sort == "begin":
            self._environment(flow, token, limit, end, depth)
        elif token.sort == "end":
            self._leaf(flow, self._source.raw(token.start, token.end, f"nothing begins this {token.name}"), "wall")
        elif token.sort == "display":
            whole, inside = (token.start, token.end), (token.start + 2, token.end - 2)
            self._leaf(flow, read_display(self._text, self._inlines, "", whole, inside), "display")
        elif token.sort == "wall":
            self._leaf(flow, self._record(token.start, token.end, self._statement), "wall")
        elif token.sort == "macro":
            self._leaf(flow, self._macro(token), "aside")
        else:
            self._leaf(flow, read_titled(self._text, self._inlines, token), "wall")

    def _edge_of_document(self, flow: Flow, token: Token) -> None:
        """The document is no container, so that its sections are the same in a file of their own."""
        written = f"\\{token.sort}{{document}}"
        node = Value(kinds.COMMAND, written, token.start, token.end, title=written)
        self._leaf(flow, node, "wall")
        if token.sort == "begin" and (token.partner is None or self._tokens[token.partner].name != token.name):
            self._source.problem("unclosed-environment", f"{written} has no \\end{{document}}", node)

    def _prose(self, flow: Flow, end: int) -> None:
        start, last = trimmed(self._text, self._done, end)
        while start < last and (command := standalone_at(self._masked, start, last)):
            role: Role = "box" if command[0] in ("includegraphics", "input") else "aside"
            self._leaf(flow, self._record(start, command[1], self._statement), role)
            start = command[1]
            while start < last and self._text[start] <= " ":
                start += 1
        if start < last:
            self._leaf(flow, self._record(start, last, self._paragraph), "prose")
        self._comments(flow, end)

    def _record(self, start: int, end: int, read: Callable[[int, int], Node]) -> Node:
        return self._source.record(start, end, read, (read.__name__, self._context))

    def _paragraph(self, start: int, end: int) -> Node:
        return self._inlines.text(PARAGRAPH, start, end)

    def _statement(self, start: int, end: int) -> Node:
        return read_statement(self._masked, self._inlines, start, end)

    def _macro(self, token: Token) -> Node:
        return self._record(token.start, token.end, lambda *_: read_macro(self._masked, self._inlines, token))

    def _leaf(self, flow: Flow, node: Node, role: Role) -> None:
        """Add a block, between the comments before it and those in it."""
        if node.end <= self._uncommented:
            flow.add(node, role)
            self._done = node.end
            return
        self._comments(flow, node.start)
        flow.add(node, role)
        self._comments(flow, node.end)

    def _comments(self, flow: Flow, end: int) -> None:
        """Add the comments up to `end`. Those on lines in a row are one, however it is wrapped."""
        comments, text = self._masked.comments, self._source.text
        if end <= self._done:
            return
        index = bisect_left(comments, (self._done, 0))
        while index < len(comments) and comments[index][0] < end:
            start, last = comments[index]
            index += 1
            while index < len(comments) and _NEXT_LINE.fullmatch(text, last, comments[index][0]):
                last = comments[index][1]
                index += 1
            if text[start:last].strip("% \t\n"):
                flow.nodes.append(self._source.record(start, last, self._comment, "comment"))
        self._done = end
        self._uncommented = comments[index][0] if index < len(comments) else len(text)

    def _comment(self, start: int, end: int) -> Node:
        return Text(kinds.COMMENT, _COMMENT_MARKER.sub("", self._source.text[start:end]), start, end)

    def _arguments(self, flow: Flow, token: Token) -> None:
        for start, end in token.arguments:
            kind = kinds.KEY if token.name == "bibitem" and self._text[start] == "{" else kinds.ARGUMENTS
            flow.nodes.append(self._inlines.text(kind, start, end))
        self._comments(flow, token.end)

    def _environment(self, flow: Flow, token: Token, limit: int, end: int, depth: int) -> None:
        closing = None if token.partner is None else self._tokens[token.partner]
        # Where the two names differ, the one that is known says what is between them.
        name = token.name
        if closing and self._role(name) == "environment" and not self._masked.is_verbatim(name):
            name = closing.name
        if closing and token.partner:
            limit, end = token.partner, closing.start

        def environment(*_: int) -> Node:
            node = self._content(token, name, closing, limit, end, depth)
            if not closing or closing.name != token.name:
                self._source.problem("unclosed-environment", f"\\begin{{{token.name}}} is not ended", node)
            return node

        node = self._record(token.start, closing.end, environment) if closing else environment()
        if isinstance(node, Group) and not isinstance(node, Table):
            self._done = node.end  # its comments are in it
        self._leaf(flow, node, self._role(name))
        if closing:
            self._index = limit + 1
            if closing.name != token.name:
                flow.nodes.append(self._source.raw(closing.start, closing.end, f"nothing begins this {closing.name}"))

    def _role(self, name: str) -> Role:
        if MATHS.fullmatch(name):
            return "display"
        if TABULAR.fullmatch(name) or _BOX.fullmatch(name):
            return "box"
        return "aside" if _FLOAT.fullmatch(name) else "environment"

    def _content(self, token: Token, name: str, closing: Token | None, limit: int, end: int, depth: int) -> Node:
        flow = Flow(self._text)
        if not (MATHS.fullmatch(name) or TABULAR.fullmatch(name) or self._masked.is_verbatim(name)):
            self._arguments(flow, token)
            self._blocks(flow, limit, end, depth + 1, None if closing else token)
            last = closing.end if closing else trimmed(self._source.text, token.start, self._done)[1]
            labels = (LABEL.fullmatch(node.shown) for node in flow.nodes if node.title == r"\label")
            label = next((each[1] for each in labels if each), None)
            kind = kinds.environment(token.name)
            return Group(kind, flow.nodes, token.start, last, key=label, title=label and f"{token.name} {label}")
        if not closing:
            while self._index < limit and self._tokens[self._index].sort not in ("break", "heading"):
                self._index = (self._tokens[self._index].partner or self._index) + 1
            end = self._tokens[self._index].start if self._index < limit else end
        last = closing.end if closing else end
        if MATHS.fullmatch(name):
            return read_display(self._text, self._inlines, token.name, (token.start, last), (token.end, end))
        if TABULAR.fullmatch(name):
            columns, rows = read_tabular(self._masked, self._inlines, token.end, end)
            rows[:0] = [read_argument(self._masked, *span) for span in token.arguments]
            return Table(kinds.environment(token.name), columns, rows, token.start, last)
        return read_verbatim(self._source.text, token, end, last)
