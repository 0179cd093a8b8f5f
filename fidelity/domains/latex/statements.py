"""The commands that stand apart from prose: the preamble, macro definitions, `\\label` and its like."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fidelity.domains.latex import kinds
from fidelity.domains.latex.inlines import Inlines, plain, revealed, tight_options
from fidelity.domains.latex.masking import BLANKS, BRACED, GAP, Masked, trimmed
from fidelity.domains.latex.outline import DEFINERS, LEVELS, Token, command_at
from fidelity.syntax.patterns import compiled
from fidelity.tree import Extent, Group, Node, Text, Value

#: These start no paragraph, so where none has begun, the white space after them means nothing.
_SIGNATURES = {
    name: signature
    for signature, names in {
        "": "titlepage listoffigures listoftables appendix frontmatter mainmatter backmatter centering raggedright"
        " raggedleft smallskip medskip bigskip vfill tiny scriptsize footnotesize small normalsize large Large"
        " tightlist makeatletter makeatother",
        "som": "label vspace title author date usepackage RequirePackage documentclass input include subfile"
        " bibliography bibliographystyle addbibresource nocite pagestyle thispagestyle frametitle captionsetup"
        " includegraphics theoremstyle",
        "o": "printbibliography",
        "cm": "setlength addtolength setcounter",
        "smomo": "newtheorem",
    }.items()
    for name in names.split()
}
_COMMAND = compiled(r"\\([a-zA-Z@]++)")
_OUTERMOST = compiled(rf"(?:[^\\{{]++|{BRACED})*+(\\(?:[a-zA-Z@]++|(?s:.))|\{{)")
_HAS_PREAMBLE = compiled(rf"\\(?:documentclass|begin{GAP}\{{document\}})")
_BEGINS_DOCUMENT = compiled(rf"\\begin{GAP}\{{document\}}")
_TO_THE_DOCUMENT = compiled(rf"(?:[^\\{{]++|{BRACED}|(?!{_BEGINS_DOCUMENT.pattern})\\(?s:.))*+(?=\\begin)")
_BODY = {"\\begin", "\\maketitle", *(f"\\{level}" for level in LEVELS)}
_PACKAGE = compiled(r"\\(?:usepackage|RequirePackage|documentclass)(?![a-zA-Z])")


def _outermost(masked: Masked, position: int, end: int) -> Iterator[tuple[str, int, int]]:
    """Each command that is in no braces, with its span."""
    while found := _OUTERMOST.match(masked.text, position, end):
        start, position = found.span(1)
        if found[1] == "{":
            position = masked.end_of_group(start) or position
        else:
            yield found[1], start, position


def end_of_preamble(masked: Masked) -> int:
    """At `\\begin{document}` or, if that was lost, where the body evidently starts. A part of a document has none."""
    text = masked.text
    if not _HAS_PREAMBLE.search(text):
        return 0
    if preamble := _TO_THE_DOCUMENT.match(text):
        return preamble.end()
    body = None
    has_class = False
    previous = -1
    for command, start, end in _outermost(masked, 0, len(text)):
        has_class = has_class or command == r"\documentclass"
        if command in _BODY:
            if _BEGINS_DOCUMENT.match(text, start):
                return start
            # One that follows another command is being defined, as in `\def\maketitle`.
            if body is None and start != previous:
                body = start
        previous = end
    return 0 if not has_class else len(text) if body is None else body


def preamble_statements(masked: Masked, end: int) -> Iterator[Token | Extent]:
    """Each command with what follows it. One that comes straight after another is taken for its argument."""
    start = previous = 0
    for command, first, last in _outermost(masked, 0, end):
        name = command[1:]
        if first < start or not name[0].isalpha():
            continue
        macro = command_at(masked, name, first, last) if name in DEFINERS else None
        if macro or name in _SIGNATURES or masked.text[previous:first].strip(BLANKS) not in ("", "="):
            if (span := trimmed(masked.text, start, first))[0] < span[1]:
                yield span
            start = first
        previous = last
        if macro and macro.end <= end:
            yield macro
            start = macro.end
    if (span := trimmed(masked.text, start, end))[0] < span[1]:
        yield span


def standalone_at(masked: Masked, start: int, end: int) -> tuple[str, int] | None:
    """The name and the end of such a command, if one is at `start`."""
    command = _COMMAND.match(masked.text, start, end)
    if not command or (signature := _SIGNATURES.get(command[1])) is None:
        return None
    spans = masked.arguments(command.end(), signature)
    last = spans[-1][1] if spans else command.end()
    return (command[1], last) if last <= end and (spans or "m" not in signature) else None


def read_statement(masked: Masked, inlines: Inlines, start: int, end: int) -> Node:
    command = _COMMAND.match(masked.text, start, end)
    if _PACKAGE.match(masked.text, start):
        text = revealed(tight_options(plain(masked.text[start:end])))
        title = f"{command and command[0]}{text[text.rfind('{') :]}" if "{" in text else text
        return Text(kinds.COMMAND, text, start, end, title=title)
    return inlines.text(kinds.COMMAND, start, end, title=command[0] if command else None)


def read_macro(masked: Masked, inlines: Inlines, token: Token) -> Node:
    """A macro's definition, in which every space counts: it may be used in text."""
    text = masked.text
    starred = text[token.arguments[0][0]] == "*"
    named, *parts = token.arguments[starred:]
    name = revealed(plain(text[slice(*named)])).removeprefix("{").removesuffix("}")
    command = f"\\{token.name}{'*' * starred}"
    children: list[Node] = [Value(kinds.COMMAND, command, token.start, named[0]), Value(kinds.MACRO_NAME, name, *named)]
    for start, end in parts:
        if start < end and text[start] in "[{\\":
            children.append(inlines.text(kinds.DEFINITION, start, end))
        elif parameters := re.sub(r"\s++", " ", text[start:end].replace("\0", "").lstrip()):
            # After `\def\a#1`, a space is a delimiter.
            children.append(Value(kinds.DEFINITION, revealed(parameters), start, end))
    return Group(kinds.MACRO, children, token.start, token.end, key=name, title=f"macro {name}")
