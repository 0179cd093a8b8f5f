"""Running text and maths, without the white space that TeX passes over."""

from __future__ import annotations

import re
from collections.abc import Collection

from fidelity.domains.latex import kinds
from fidelity.domains.latex.masking import BLANK_LINE, BRACED, HIDDEN, REVEAL
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import SYNTAX, Kind, Mark, Source, Text, Value
from fidelity.tree.words import folded

_SAME_PARAGRAPH = r"\n(?![ \t]*+\n)"
#: The braces are for `$\text{if $x$}$`. Where they do not balance, the next dollar ends it.
INLINE_MATHS = (
    rf"\$(?:[^$\\{{}}\n]++|\\.|\\?{_SAME_PARAGRAPH}|{BRACED})++\$|\$(?:[^$\\\n]++|\\.|\\?{_SAME_PARAGRAPH})++\$"
    rf"|\\\((?:[^\\\n]++|\\[^()\n]|\\?{_SAME_PARAGRAPH})*+\\\)"
)
DISPLAYED_MATHS = rf"\$\$(?:[^$\\\n]++|\\.|\\?{_SAME_PARAGRAPH}|\$(?!\$))*+\$\$|\\\[(?:[^\\]++|\\[^][])*+\\\]"

CITING = r"[a-zA-Z]{0,12}[cC]ite[a-zA-Z]{0,12}+"
REFERRING = r"(?:eq|page|auto|name|sub|[cCvV](?:page)?|labelc)?ref"
OPTIONS = r"\*?+(?: ?\[[^][]*+\]){0,2}+"

_FILES = "includegraphics|includepdf|input|include|subfile|lstinputlisting|verbatiminput|bibliography|addbibresource"
_KEYS = rf"{OPTIONS} ?\{{[^{{}}$]*+\}}"
_MARKUP = (
    rf"{DISPLAYED_MATHS}|{INLINE_MATHS}|\$"
    rf"|\\(?:{CITING}(?:<[^<>]{{0,80}}+>)?+(?:(?<=s)(?:{_KEYS})++|{_KEYS})|[cC]refrange{_KEYS}{_KEYS}"
    rf"|(?:(?!href)[a-zA-Z]{{0,12}}ref|label|{_FILES}){_KEYS}"
    rf"|ensuremath{BRACED}|begin\{{math\}}(?:[^\\]++|\\(?!(?:begin|end)\{{math).)*+\\end\{{math\}}"
    r"|[][()\\$])"
)
# The first is the faster, since each of its branches starts with one known character.
_MARKED = compiled(f"({_MARKUP})")
_MARKED_OR_HIDDEN = compiled(f"({_MARKUP}|{HIDDEN}++)")
_NAME = compiled(r"\\([a-zA-Z]++)")
_KINDS = {
    **dict.fromkeys(_FILES.split("|"), kinds.FILE_NAME),
    **dict.fromkeys(("ensuremath", "begin"), kinds.MATHS),
    "label": kinds.LABEL,
}
_DELIMITERS = ("$", r"\(", r"\)", r"\[", r"\]")
# LaTeX drops the spaces around each option, and between packages.
_BETWEEN_OPTIONS = compiled(r"(=\{[^{}]*+\})|(?<=[][,]) | (?=[],])")

_LETTER = r"[^\W\d_]|@"
_BLANK_LINES = compiled(rf"{BLANK_LINE}\s*+")
_COMMENT = compiled(r"\\\\|(\\[a-zA-Z@]++)\0++|\0\0*+")
_AFTER_COMMAND = compiled(rf"\\(?:(\\\*?+(?:\[[^][]{{0,30}}\])?+) ?|[a-zA-Z]++ (?!{_LETTER}))")
_AFTER_COMMA = compiled(r"(?<=,) ++")
_HIDDEN = compiled(HIDDEN)

# To amsmath, `\\ [a]` starts a row and `\\[a]` is a length.
_INK = compiled(rf"\\[a-zA-Z]++ (?={_LETTER})|\\\\ (?=[\[*])|\\.?|[^\\ ]++")
# A script takes only the first token of what a macro expands to, so other commands need their braces.
_SYMBOL = (
    r"(?:var)?(?:epsilon|theta|pi|rho|sigma|phi)|alpha|beta|gamma|delta|zeta|eta|iota|kappa|lambda|mu|nu|xi|tau|upsilon"
    r"|chi|psi|omega|Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Upsilon|Phi|Psi|Omega"
    r"|infty|prime|circ|ast|star|d?dagger|top|bot|perp|parallel|pm|mp|times|ell|bullet|partial"
)
_LONE_SCRIPT = compiled(rf"\\.|([_^])\{{(?:([a-zA-Z0-9*+-])\}}|(\\(?:{_SYMBOL}))\}}(?=({_LETTER})?))")
_SHORT_FRACTION = compiled(r"(\\[dt]?frac)(?![a-zA-Z]) ?(\{[^{}\\]*+\}|[a-zA-Z0-9])([a-zA-Z0-9])?|\\.")
_OPERATOR = compiled(r"(\\\\(?![\[*])|[=+<>&-])|\\.")
#: Commands whose arguments are text, even in maths.
TEXTUAL = (
    r"text(?!style|color)[a-zA-Z]*+|[a-zA-Z]{0,12}(?:text|box|ref)|tag|label|emph|ce|pu|SI|si"
    r"|footnote|marginpar|todo|[lrc]lap|shortstack|makecell|vtop|noalign"
)
_TEXT_ARGUMENTS = compiled(rf"\*?+(?: ?(?:to|spread)[^{{}}]{{1,40}}+)?+(?: ?(?:{BRACED}|\[[^][]*+\](?= ?[\[{{])))*+")
_TEXT_INSIDE = compiled(r"\\begin\{(?:tabular|minipage|tikzpicture|[dr]*+cases\*)")
_NESTED = compiled(rf"\\[\\$]|{INLINE_MATHS}")


def plain(masked: str) -> str:
    """The text without its comments, and with single spaces only where they count."""
    if "\n" in masked:
        masked = _BLANK_LINES.sub(r" \\par ", masked)
    if "\0" in masked:
        masked = _COMMENT.sub(lambda found: f"{found[1]} " if found[1] else found[0].strip("\0"), masked)
    text = folded(masked)
    if "\\" in text and (" " in text or "\\\\" in text):
        return _AFTER_COMMAND.sub(lambda found: f" \\{found[1]} " if found[1] else found[0][:-1], text)
    return text


def tight_options(text: str) -> str:
    return _BETWEEN_OPTIONS.sub(r"\1", text) if " " in text else text


def revealed(text: str) -> str:
    return text if text.isascii() or not _HIDDEN.search(text) else text.translate(REVEAL)


class Inlines:
    """Makes the texts of one file. `textual` are the document's own macros that set an argument as text."""

    def __init__(self, source: Source, masked: str, textual: Collection[str]) -> None:
        self._source = source
        self._masked = masked
        self._textual = re.compile(rf"\\(?:{'|'.join([TEXTUAL, *textual])})(?![a-zA-Z])")
        self._values: dict[str, Value] = {}

    def text(self, kind: Kind, start: int, end: int, name: str | None = None, title: str | None = None) -> Text:
        """Prose, in which maths, citations, labels and the like are marked as essential."""
        text = plain(self._masked[start:end])
        pieces = (_MARKED if text.isascii() else _MARKED_OR_HIDDEN).split(text)
        marks = []
        unclosed = None
        length = 0
        for index in range(1, len(pieces), 2):
            written = pieces[index]
            first = length + len(pieces[index - 1])
            if written in _DELIMITERS:
                unclosed = written
            elif written not in ("\\\\", "\\$"):
                value = self._values.get(written) or self._value(written)
                written = pieces[index] = value.shown
                marks.append(Mark(first, first + len(written), value))
            length = first + len(written)
        node = Text(kind, "".join(pieces), start, end, name, marks=marks, title=title)
        # A macro may well open what another closes.
        if unclosed and kind not in (kinds.DEFINITION, kinds.ARGUMENTS, kinds.COMMAND):
            self._source.problem(SYNTAX, f"{unclosed} has no partner in its paragraph", node)
        return node

    def displayed(self, start: int, end: int) -> str:
        """Displayed maths, parted into words at its operators."""
        return revealed(self._squeezed(plain(self._masked[start:end]), padded=True))

    def _value(self, written: str) -> Value:
        if command := _NAME.match(written):
            value = _keyed(written, command[1])
        elif written[0] in "\\$":
            width = 1 if written[0] == "$" != written[1] else 2
            opening, closing = ("$", "$") if written[1] == "(" else (written[:width], written[-width:])
            value = Value(kinds.MATHS, opening + revealed(self._squeezed(written[width:-width])) + closing)
        else:
            value = Value(kinds.LITERAL, written.translate(REVEAL))
        self._values[written] = value
        return value

    def _squeezed(self, maths: str, *, padded: bool = False) -> str:
        if "\\" not in maths:
            return _without_spaces(maths, padded)
        if "\\begin" in maths and _TEXT_INSIDE.search(maths):
            return folded(maths)
        pieces = []
        done = 0
        while command := self._textual.search(maths, done):
            arguments = _TEXT_ARGUMENTS.match(maths, command.end())
            end = arguments.end() if arguments else command.end()
            pieces.append(_without_spaces(maths[done : command.start()], padded))
            if end == command.end():  # where its text ends is unknown, so every space may count
                return "".join(pieces) + folded(maths[command.start() :])
            pieces.append(_NESTED.sub(self._nested, folded(maths[command.start() : end])))
            done = end
        return "".join(pieces) + _without_spaces(maths[done:], padded)

    def _nested(self, found: Match) -> str:
        return found[0] if len(found[0]) == 2 else self._value(found[0]).shown


def _without_spaces(maths: str, padded: bool) -> str:
    if " " in maths:
        maths = "".join(_INK.findall(maths)) if "\\" in maths else maths.replace(" ", "")
    if "_{" in maths or "^{" in maths:
        maths = _LONE_SCRIPT.sub(_bare_script, maths)
    if "frac" in maths:
        maths = _SHORT_FRACTION.sub(_braced_fraction, maths)
    return _OPERATOR.sub(_padded, maths) if padded else maths


def _bare_script(found: Match) -> str:
    if not found[1]:
        return found[0]
    return found[1] + (found[2] or found[3]) + (" " if found[4] else "")


def _braced_fraction(found: Match) -> str:
    if not found[1]:
        return found[0]
    return found[1] + "".join(part if part[0] == "{" else f"{{{part}}}" for part in found.group(2, 3) if part)


def _padded(found: Match) -> str:
    return f" {found[1]} " if found[1] else found[0]


def _keyed(written: str, name: str) -> Value:
    """A command with keys. A citation drops the space after a comma, but to `\\cref` that is part of the label."""
    kind = _KINDS.get(name) or (kinds.CITATION if "cite" in name.lower() else kinds.REFERENCE)
    if " " in written:
        command, brace, keys = written.rpartition("{")
        if kind is kinds.CITATION:
            written = command.rstrip() + brace + _AFTER_COMMA.sub("", keys.lstrip())
        elif name == "includegraphics":
            written = tight_options(command) + brace + keys
    return Value(kind, revealed(written))
