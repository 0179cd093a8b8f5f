"""Text: a string, or a markup, whose words are content and whose commands are presentation."""

from __future__ import annotations

from collections.abc import Container

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.lilypond.scanner import FRESH_START, MARKUP, Scanner
from fidelity.syntax.patterns import compiled
from fidelity.tree import Kind, Node, Text, Value

MARKUP_COMMANDS = ("\\markup", "\\markuplist", "\\markuplines")

_WITHOUT_TEXT = compiled(
    r"\\(?:[hv]space|char|musicglyph|fromproperty|null|strut|note|note-by-number|rest|epsfile|postscript|eyeglasses|"
    r"draw-.*|(?:double|semi|sesqui)?(?:sharp|flat)|natural|fermata|segno|coda|filled-box|triangle|beam|arrow-head|"
    r"fret-diagram.*|harp-pedal|lookup|mark(?:letter|alphabet)|.*-digit|table-of-contents|.*-string|simple)"
)
_ASSIGNED = compiled(r"[ \t]*+=")
_OF_TWO = ("\\combine", "\\fraction", "\\put-adjacent")


def read_text(scanner: Scanner, variables: Container[str], kind: Kind, name: str | None = None) -> list[Node] | None:
    """The text that stands next, if one does."""
    first = scanner.peek()
    style: list[str] = []
    if first.kind == "string" or first.text.startswith('#"'):
        scanner.take()
        words = [first.content]
    elif first.text in MARKUP_COMMANDS:
        scanner.take()
        words, style = _markup(scanner, variables)
    else:
        return None
    at, text = (first.start, scanner.at), " ".join(words)
    nodes: list[Node] = [Text(kind, text, *at, name)] if text.strip() else []
    if style or not nodes:
        nodes.append(Value(kinds.ENGRAVING, " ".join(style) or '""', *at, f"style of {name or kind.name}"))
    return nodes


def _markup(scanner: Scanner, variables: Container[str]) -> tuple[list[str], list[str]]:
    words: list[str] = []
    style: list[str] = []
    start, depth, wanted = scanner.at, 0, 1
    while depth or wanted:
        token = scanner.take(MARKUP)
        kind, text = token.kind, token.text
        fresh = scanner.text[token.start - 1] == "\n" and FRESH_START.match(scanner.text, token.start)
        ends = not depth and (kind == "close" or (kind == "word" and _ASSIGNED.match(scanner.text, token.end)))
        if kind == "end" or ends or (fresh and (kind == "word" or depth < 2)):
            if depth or kind == "end":
                scanner.complain("the markup is not closed", start, start + 1)
            scanner.at = token.start
            break
        whole = True
        if kind in ("open", "close"):
            depth += 1 if kind == "open" else -1
            # Only a command's braces say anything: how far it reaches.
            if style and (depth or kind == "open"):
                style.append(text)
        elif kind == "scheme":
            style.append(" ".join(text.split()))
            whole = len(style) == 1
        elif kind == "command":
            style.append(text)
            whole = text[1:] in variables or bool(_WITHOUT_TEXT.fullmatch(text))
            wanted += not depth and text in _OF_TWO
            while whole and not depth and text[1:] not in variables and scanner.peek(MARKUP).kind == "scheme":
                style.append(scanner.take(MARKUP).text)
        else:
            words.append(token.content)
        wanted -= whole and not depth
    return words, style
