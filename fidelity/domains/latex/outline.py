"""Where a LaTeX file's blocks begin and end."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from fidelity.domains.latex.inlines import DISPLAYED_MATHS, INLINE_MATHS
from fidelity.domains.latex.masking import BLANK_LINE, GAP, Masked
from fidelity.syntax.patterns import Pattern, compiled
from fidelity.tree import Extent, Source

# Environments whose ends are hidden in macros are no nesting, but so many need not be read on.
_MOST_UNCLOSED = 5000
Sort = Literal["begin", "end", "heading", "caption", "item", "macro", "display", "break", "wall"]

LEVELS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph")
#: The commands that define a macro, with their signatures as `Masked.arguments` takes them.
DEFINERS = {
    **dict.fromkeys(("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand"), "scooc"),
    **dict.fromkeys(("newenvironment", "renewenvironment", "lstnewenvironment"), "smoomm"),
    **dict.fromkeys(("NewDocumentCommand", "RenewDocumentCommand", "DeclareDocumentCommand"), "cmm"),
    **dict.fromkeys(("NewDocumentEnvironment", "RenewDocumentEnvironment"), "mmmm"),
    **dict.fromkeys(("def", "gdef", "edef", "xdef"), "c"),
    "DeclareMathOperator": "scm",
    "newcolumntype": "mom",
}
_COMMANDS: dict[str, tuple[Sort, str]] = {
    **dict.fromkeys(LEVELS, ("heading", "som")),
    **{name: ("macro", signature) for name, signature in DEFINERS.items()},
    "caption": ("caption", "som"),
    "item": ("item", "o"),
    "bibitem": ("item", "om"),
    "par": ("break", ""),
    **dict.fromkeys(("newpage", "clearpage", "cleardoublepage", "maketitle", "tableofcontents"), ("wall", "")),
}
_ARGUMENTS = {
    **dict.fromkeys(("tabular", "longtable", "tblr", "longtblr", "supertabular", "NiceTabular", "column"), "om"),
    **dict.fromkeys(("tabular*", "tabularx", "tabulary", "xltabular"), "mom"),
    **dict.fromkeys(("minipage", "subfigure", "subtable"), "ooom"),
    **dict.fromkeys(("wrapfigure", "wraptable"), "omom"),
    **dict.fromkeys(("thebibliography", "multicols", "block", "alertblock", "exampleblock", "adjustbox"), "m"),
    "frame": "omm",
    "document": "",
}
_IN_RUNNING_TEXT = {"em", "math", "bfseries", "itshape", "scshape", "slshape", "ttfamily", "otherlanguage*"}
MATHS = compiled(
    r"(?:equation|(?:fl)?align|x*alignat|gather|multline|(?:IEEE|sub)?eqnarray|displaymath|dmath|empheq)\*?"
)

_EDGE = rf"(?P<edge>begin|end){GAP}\{{(?P<environment>[^{{}}\\\n\0]{{1,80}}+)\}}"
_PARAMETERS = compiled(r"[^{}]{0,200}+")


@dataclass(slots=True)
class Token:
    """What starts or ends a block, with its arguments. The `partner` of a `\\begin` is the index of its `\\end`."""

    sort: Sort
    start: int
    end: int
    name: str = ""
    arguments: tuple[Extent, ...] = ()
    partner: int | None = None


def command_at(masked: Masked, name: str, start: int, end: int) -> Token | None:
    """The command with its arguments, or None if it lacks the last that it needs."""
    sort, signature = _COMMANDS[name]
    spans = masked.arguments(end, signature)
    if signature == "c" and spans and (parameters := _PARAMETERS.match(masked.text, spans[0][1])):
        body = masked.arguments(parameters.end(), "m")
        spans = [*spans, parameters.span(), *body] if body else []
    if signature[-1:] in ("m", "c") and not (spans and masked.text[spans[-1][0]] in "{\\"):
        return None
    if sort == "macro" and sum(masked.text[first] != "*" for first, _ in spans) < 2:
        return None
    return Token(sort, start, spans[-1][1] if spans else end, name, tuple(spans))


def _next_token(shorthands: Iterable[str]) -> Pattern:
    word = rf"(?:{'|'.join([*_COMMANDS, *shorthands])})(?![a-zA-Z@])"
    return re.compile(
        rf"(?:[^\\$\n]++|\\(?!{word}|begin|end|[\[(]).?|\n(?![ \t]*+\n)|(?!\$\$)(?:{INLINE_MATHS}))*+"
        rf"(?P<token>\\(?:{_EDGE}|(?P<word>{word}))|(?P<display>{DISPLAYED_MATHS})|(?P<blank>{BLANK_LINE}\s*+)|\\.|\$)"
    )


def tokens_of(source: Source, masked: Masked, position: int, shorthands: Mapping[str, tuple[Sort, str]]) -> list[Token]:
    """Braces do not hold blocks in, so a table is found inside `\\resizebox`, and a lost brace costs nothing more."""
    tokens = []
    still_open = 0
    pattern = _next_token(shorthands)
    while found := pattern.match(masked.text, position):
        start, position = found.span("token")
        token = None
        if (name := found["environment"]) and name not in _IN_RUNNING_TEXT:
            takes_none = found["edge"] == "end" or MATHS.fullmatch(name)
            spans = [] if takes_none else masked.arguments(position, _ARGUMENTS.get(name, "o"))
            sort: Sort = "end" if found["edge"] == "end" else "begin"
            token = Token(sort, start, spans[-1][1] if spans else position, name, tuple(spans))
        elif found["word"] in shorthands:
            sort, name = shorthands[found["word"]]
            token = Token(sort, start, position, name)
        elif found["word"]:
            token = command_at(masked, found["word"], start, position)
        elif found["display"] or found["blank"]:
            token = Token("display" if found["display"] else "break", start, position)
        if token:
            tokens.append(token)
            position = token.end
            still_open += (token.sort == "begin") - (token.sort == "end")
            if still_open > _MOST_UNCLOSED:
                source.check_depth(still_open)
    _pair(tokens)
    return tokens


def _pair(tokens: list[Token]) -> None:
    # By name, the ends still to come that no later beginning needs.
    to_come = Counter(token.name for token in tokens if token.sort == "end")
    to_come.subtract(token.name for token in tokens if token.sort == "begin")
    still_open: Counter[str] = Counter()
    stack: list[Token] = []
    for index, token in enumerate(tokens):
        if token.sort == "begin":
            stack.append(token)
            still_open[token.name] += 1
            to_come[token.name] += 1
        elif token.sort == "end":
            to_come[token.name] -= 1
            # A misspelt name still ends the innermost environment, if nothing else will.
            misspelt = bool(stack) and to_come[stack[-1].name] < still_open[stack[-1].name]
            if not (still_open[token.name] or misspelt):
                continue
            name = token.name if still_open[token.name] else stack[-1].name
            while True:
                opened = stack.pop()
                still_open[opened.name] -= 1
                if opened.name == name:
                    opened.partner = index
                    break
