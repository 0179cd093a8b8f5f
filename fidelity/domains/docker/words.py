"""Words as Docker itself reads them, where no shell does."""

from __future__ import annotations

import json
import re
from functools import cache

from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.shell import GONE
from fidelity.syntax.tokens import UnreadableError

KEYWORDS = (
    "FROM|RUN|COPY|ADD|ENV|ARG|LABEL|WORKDIR|USER|EXPOSE|CMD|ENTRYPOINT|SHELL|VOLUME|MAINTAINER"
    "|ONBUILD|HEALTHCHECK|STOPSIGNAL"
)
_STRING = r'"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"'
_JSON_ARRAY = compiled(rf"\[[ \t]*+(?:{_STRING}[ \t]*+(?:,[ \t]*+{_STRING}[ \t]*+)*+)?\][ \t]*+")
_SURROGATE = compiled("[\ud800-\udfff]")
_VARIABLE = r"\$(?P<name>\d++|\w++)|(?P<braced>\$\{(?:[^{}]++|\{[^{}]*+\})*+\})"


def json_strings(text: str) -> list[str] | None:
    """The strings of a JSON array, or None if the text is anything else."""
    if not text.startswith("[") or not _JSON_ARRAY.fullmatch(text := text.replace(GONE, "")):
        return None
    return [_SURROGATE.sub("\ufffd", each) for each in json.loads(text)]


class Syntax:
    """The patterns that depend on a file's escape character."""

    def __init__(self, escape: str) -> None:
        self.escape = escape
        sign = re.escape(escape)
        # Comments and blank lines after a continuation do not end the instruction.
        skipped = r"\n(?:[ \t]*+(?:#.*+)?\n)*+"
        continuation = rf"{sign}[ \t]*+{skipped}"
        # Most lines show by their last two characters whether they go on, and need no closer look.
        line = (
            rf"(?=.)(?:.*+(?<=[^{sign}]{sign}){skipped})*+"
            rf"(?:.*+(?<![{sign} \t])|(?:[^\n{sign}]++|{sign}{{2,}}+|{continuation}|{sign})*+)"
        )
        self.record = compiled(rf"\s*+(?:(?P<comment>#.*+(?:\n[ \t]*+#.*+)*+)|(?P<instruction>{line}))")
        self.continuation = compiled(rf"{sign}(?<!{sign}{sign})[ \t]*+{skipped}")
        self.word = compiled(
            rf"""(?=[^ \t\r])(?:[^ \t'"{sign}]++|{sign}.?|'[^']*+'?|"(?:[^"{sign}]++|{sign}.?)*+"?)++"""
        )
        self._special = compiled(r"""['"$\\`]""")
        self._piece = compiled(
            rf"""{sign}(?P<escaped>.?)|'(?P<single>[^']*+)'|"(?P<double>(?:[^"{sign}]++|{sign}.)*+)"|{_VARIABLE}"""
            r"""|(?P<open>['"])|\\"""
        )
        self._quoted_piece = compiled(rf"""{sign}(?P<escaped>["${sign}])|{_VARIABLE}|\\""")

    def unquoted(self, word: str) -> str:
        """The word without its quotes. Variables are `${name}`, and a backslash marks a literal `$` or backslash."""
        word = word.replace(GONE, "")
        return self._piece.sub(self._plain, word) if self._special.search(word) else word

    def _plain(self, piece: Match) -> str:
        match piece.lastgroup:
            case "open":
                raise UnreadableError("a quote is not closed")
            case "double":
                return self._quoted_piece.sub(self._plain, piece["double"])
            case "name":
                return f"${{{piece['name']}}}"
            case "braced":
                return piece[0]
        return piece[piece.lastgroup or 0].replace("\\", "\\\\").replace("$", "\\$")


syntax_of = cache(Syntax)
