"""What a document's own macros mean for the reading of its maths."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from fidelity.domains.latex.inlines import TEXTUAL
from fidelity.domains.latex.masking import BRACED, GAP
from fidelity.domains.latex.outline import MATHS, Sort
from fidelity.syntax.patterns import compiled

_MOST = 200
_LONGEST_CHAIN = 4
_DEFINITION = compiled(
    r"\\(?:(?:(?:new|renew|provide)command\*?|DeclareRobustCommand\*?|[gex]?def|let)\s*+\{?\\([a-zA-Z]++)\}?"
    r"(?:\s*+\[[^][]{0,200}+\]|[^{}\\#\n]{0,9}+#\d){0,9}+[^{}\\\n]{0,9}+"
    rf"|(?:New|Renew|Declare)DocumentCommand\s*+\{{?\\([a-zA-Z]++)\}}?{GAP}{BRACED}){GAP}({BRACED}|\\[a-zA-Z]++)"
)
# A command may be given an argument of the macro if one follows it, or if it ends the definition.
_COMMAND_GIVEN_TEXT = compiled(r"\\([a-zA-Z]++)(?=[^#]{0,200}+#|\s*+\}?\Z)")
_TEXTUAL = compiled(TEXTUAL)
_EDGE = compiled(r"\\(begin|end)\{([\w*]++)\}")


class Macros:
    """textual: those that may set an argument as text. shorthands: those that begin or end maths, as `\\be` does."""

    def __init__(self, texts: Iterable[str]) -> None:
        found = [(name or other, body) for text in texts for name, other, body in _DEFINITION.findall(text)]
        self.textual = _textual(found)
        self.shorthands = _shorthands(found)


def _textual(definitions: list[tuple[str, str]]) -> list[str]:
    uses: dict[str, set[str]] = {}
    for name, body in definitions:
        uses.setdefault(name, set()).update(_COMMAND_GIVEN_TEXT.findall(body))
    setting_text = set(filter(_TEXTUAL.fullmatch, set().union(*uses.values())))
    for _ in range(_LONGEST_CHAIN):
        setting_text |= {name for name, used in uses.items() if not setting_text.isdisjoint(used)}
    return sorted(setting_text & uses.keys())[:_MOST]


def _shorthands(definitions: list[tuple[str, str]]) -> dict[str, tuple[Sort, str]]:
    """None for an environment that some macro may end unseen, since the prose after it would be read as maths."""
    counts = Counter(name for name, _ in definitions)
    found: dict[str, tuple[Sort, str]] = {}
    unsure = set()
    for name, body in definitions:
        edges = set(_EDGE.findall(body))
        for sort, environment in edges:
            if counts[name] == 1 and MATHS.fullmatch(environment) and _EDGE.fullmatch(body[1:-1].strip()):
                found[name] = sort, environment
            elif ("begin", environment) not in edges:
                unsure.add(environment)
    ended = {environment for sort, environment in found.values() if sort == "end"} - unsure
    return {name: edge for name, edge in found.items() if edge[1] in ended} if len(found) <= _MOST else {}
