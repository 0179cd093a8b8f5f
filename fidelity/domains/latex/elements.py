"""Headings, captions, items, displayed maths and verbatim text, once it is known where they stand."""

from __future__ import annotations

from fidelity.domains.latex import kinds
from fidelity.domains.latex.flow import follows_a_command
from fidelity.domains.latex.inlines import Inlines
from fidelity.domains.latex.masking import BLANK_LINE, trimmed
from fidelity.domains.latex.outline import LEVELS, Token
from fidelity.syntax.patterns import compiled
from fidelity.syntax.prose import PARAGRAPH
from fidelity.tree import Extent, Group, Heading, Mark, Node, Text, Value, Verbatim

_UNNUMBERED = ("", "displaymath", "equation*")
LABEL = compiled(r"\\label\{([^{}]*+)\}")
_BLANK_LINE = compiled(BLANK_LINE)


def read_titled(text: str, inlines: Inlines, token: Token) -> Node:
    """A heading or a caption."""
    *options, (start, end) = token.arguments
    inside = start + 1, end - 1
    span = inside if _BLANK_LINE.search(text, *inside) else trimmed(text, *inside)
    title = inlines.text(PARAGRAPH, *span, title="")
    starred = any(text[first] == "*" for first, _ in options)
    children: list[Node] = [title]
    children += [inlines.text(kinds.ARGUMENTS, *span) for span in options if text[span[0]] == "["]
    if starred or token.sort == "heading":
        children.append(Value(kinds.COMMAND, f"\\{token.name}{'*' * starred}", token.start, start))
    # A caption passes over the spaces at its start.
    if token.sort == "heading" and text[inside[0] : span[0]].strip("\0"):
        children.append(Value(kinds.SPACING, "space at the start", start, end))
    if text[span[1] : inside[1]].strip("\0") and not follows_a_command(text, span[1]):
        children.append(Value(kinds.SPACING, "space at the end", start, end))
    if token.sort == "caption":
        return Group(kinds.CAPTION, children, token.start, token.end)
    shown = LABEL.sub("", title.shown) or token.name
    return Heading(kinds.HEADING, children, token.start, token.end, title=shown, level=LEVELS.index(token.name))


def item_of(token: Token, nodes: list[Node]) -> Node:
    key = next((node.shown[1:-1] for node in nodes[:2] if node.kind is kinds.KEY), None)
    if len(nodes) == 1:
        nodes = [nodes[0].moved(0)]
        nodes[0].title = ""
    end = max([token.end, *(node.end for node in nodes)])
    return Group(kinds.ITEM, nodes, token.start, end, key=key)


def read_display(text: str, inlines: Inlines, name: str, whole: Extent, inside: Extent) -> Node:
    (start, end), (first, last) = whole, inside
    kind = kinds.exact("displayed maths" if name in _UNNUMBERED else name, "equation")
    formula = inlines.displayed(first, last)
    # `$$` is spaced otherwise, and a macro of the document's cannot stand for every delimiter.
    delimiters = text[start:first], text[last:end]
    own = [each for each in delimiters if each and each[-1] not in "[]}"]
    marks = [Mark(0, 0, Value(kinds.DELIMITER, " ".join(own)))] if own else []
    label = LABEL.search(formula)
    return Text(kind, formula, start, end, marks=marks, title=label and f"{kind.name} {label[1]}")


def read_verbatim(written: str, token: Token, end: int, last: int) -> Node:
    """An environment whose content stops at `end`, and whose `\\end` stops at `last`."""
    code = written[token.arguments[0][0] if token.arguments else token.end : end]
    if token.name == "comment":
        return Text(kinds.COMMENT, code, token.start, last)
    # TeX drops the spaces at the end of each line before it reads it.
    code = "\n".join([line.rstrip(" ") for line in code.split("\n")]).removesuffix("\n").removeprefix("\n")
    return Verbatim(kinds.exact(token.name, "verbatim"), code, token.start, last)
