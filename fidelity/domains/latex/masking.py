"""A LaTeX file with its comments and its verbatim text masked, so that patterns can read the rest.

The masked text has the offsets of the original. A comment becomes NULs, together with the line end and the
indentation that it swallows. The ASCII of verbatim text moves to a private plane, from which `REVEAL` restores it.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import skip
from fidelity.tree import Extent

_PLANE = 0x10FF00
_HIDE = {code: _PLANE + code for code in range(128)}
REVEAL = {hidden: code for code, hidden in _HIDE.items()}
HIDDEN = f"[{chr(_PLANE)}-{chr(_PLANE + 127)}]"

#: What TeX passes over before an argument: blanks, comments and one line end.
GAP = r"[ \t\0]*+(?:\n(?![ \t]*+\n)[ \t\0]*+)?+"
#: White space, and what is left of comments.
BLANKS = "\0\t\n\v\f\r "
BLANK_LINE = r"\n[ \t]*+\n"


def _nested(depth: int) -> str:
    return rf"\{{(?:[^{{}}\\]++|\\(?s:.){'|' + _nested(depth - 1) if depth else ''})*+\}}"


#: A group in braces. That its depth is bounded keeps a search for one linear.
BRACED = _nested(9)

_RESERVED = compiled(rf"\0|{HIDDEN}")
_SPECIAL = compiled(
    r"%(?P<comment>.*+)(?:\n[ \t]*+(?!\n))?"
    r"|\\(?:[\\%]|begin[ \t]*+\{(?P<environment>[\w*]++)\}"
    r"|(?:url|href|nolinkurl|path)[ \t]*+\{(?P<address>[^{}\n]*+)\}"
    r"|(?:[vV]erb\*?+|lstinline(?:\[[^][\n]*+\])?+|mintinline(?:\[[^][\n]*+\])?+\{\w++\})"
    r"(?P<code>\{[^{}\n]*+\}|(?P<quote>[!-@\[\]-`|~]).*?(?P=quote)))"
)
_VERBATIM = compiled(
    r"(?i:\w*verbatim\w*|\w*(?:lst|tcb)listing|minted|alltt|filecontents|comment|(?:py|lua|c|cpp|python)?code"
    r"|highlighting|sinput|soutput)\*?"
)
# Under these, line ends or spaces are set as they are written, up to the end of the group.
_OBEYING = compiled(rf"\\obey(?:lines|spaces)(?![a-zA-Z])(?:[^{{}}\\]++|\\(?!end).|{BRACED})*+")
_HIDE_BLANKS = {code: _HIDE[code] for code in b" \n"}
# Each costs a search to the end of the file.
_MOST_NEVER_CLOSED = 8
_GROUP = compiled(BRACED)
_BALANCED = compiled(rf"(?:[^{{}}\\]++|\\(?s:.)|{BRACED})*+")
_BRACE = compiled(r"\\[\\{}]|[{}]")
_GAP = compiled(GAP)
_IN_BRACKETS = compiled(rf"\\.|[][{{}}]|{BLANK_LINE}")
_CONTROL_SEQUENCE = compiled(r"\\(?:[a-zA-Z@]++|.)")


def trimmed(text: str, start: int, end: int) -> Extent:
    """The span without white space and comments at its ends."""
    piece = text[start:end].rstrip(BLANKS)
    return start + len(piece) - len(piece.lstrip(BLANKS)), start + len(piece)


class Masked:
    """comments: the spans of the comments, each with its `%`."""

    def __init__(self, written: str, declared: Collection[str]) -> None:
        self._declared = declared
        self.comments: list[Extent] = []
        if "\0" in written or not written.isascii():
            written = _RESERVED.sub("\ufffd", written)
        self.text = self._mask(written)
        if "\\obey" in written:
            self.text = _OBEYING.sub(lambda found: found[0].translate(_HIDE_BLANKS), self.text)

    def end_of_group(self, start: int) -> int | None:
        if group := _GROUP.match(self.text, start):
            return group.end()
        return self._braces[0].get(start) if self.text.startswith("{", start) else None

    def unbalanced(self) -> list[int]:
        """The offsets of the braces with no partner."""
        return [] if _BALANCED.fullmatch(self.text) else self._braces[1]

    @cached_property
    def _braces(self) -> tuple[dict[int, int], list[int]]:
        """For braces that are unbalanced or deeply nested: each group's end by its start, and those left over."""
        ends, opened, stray = {}, [], []
        for brace in _BRACE.finditer(self.text):
            if brace[0] == "{":
                opened.append(brace.start())
            elif brace[0] == "}" and opened:
                ends[opened.pop()] = brace.end()
            elif brace[0] == "}":
                stray.append(brace.start())
        return ends, stray + opened

    def is_verbatim(self, environment: str) -> bool:
        return environment in self._declared or _VERBATIM.fullmatch(environment) is not None

    def _mask(self, text: str) -> str:
        pieces = []
        done = position = 0
        never_closed: set[str] = set()
        while found := _SPECIAL.search(text, position):
            position, part = found.end(), found.lastgroup
            if part == "comment":
                self.comments.append((found.start(), found.end(part)))
                pieces += [text[done : found.start()], "\0" * len(found[0])]
                done = position
                continue
            if part is None:
                continue
            start, end = found.span(part)
            if part == "environment":
                name = found[part]
                if not self.is_verbatim(name) or name in never_closed or len(never_closed) > _MOST_NEVER_CLOSED:
                    continue
                start, end = position, text.find(f"\\end{{{name}}}", position)
                if end < 0:
                    never_closed.add(name)
                    continue
                position = end
            pieces += [text[done:start], text[start:end].translate(_HIDE)]
            done = end
        return "".join([*pieces, text[done:]])

    def arguments(self, position: int, signature: str) -> list[Extent]:
        """The spans of as many of the arguments as are there, with their brackets.

        In the signature `m` is a group, `o` an optional argument, `s` a star, and `c` a group or a command.
        """
        spans = []
        for sort in signature:
            start = skip(_GAP, self.text, position)
            if sort == "s":
                end = start + 1 if self.text.startswith("*", start) else None
            elif sort == "o":
                end = self._end_of_option(start)
            elif sort == "c" and (command := _CONTROL_SEQUENCE.match(self.text, start)):
                end = command.end()
            elif (end := self.end_of_group(start)) is None:
                break
            if end:
                spans.append((start, end))
                position = end
        return spans

    def _end_of_option(self, start: int) -> int | None:
        position = start + 1 if self.text.startswith("[", start) else None
        while position and (found := _IN_BRACKETS.search(self.text, position)):
            if found[0] == "]":
                return found.end()
            position = found.end() if found[0][0] == "\\" else self.end_of_group(found.start())
        return None
