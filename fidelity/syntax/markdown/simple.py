"""The commonest inline markup, where it can be read in one way only. It gives the same tokens as mistune, sooner."""

from __future__ import annotations

from mistune import escape_url

from fidelity.syntax.markdown.patterns import TAG, Token
from fidelity.syntax.patterns import compiled

_WORDS = r"(?:[^\\`*_\[\]<$~!\n]++|!(?!\[)|(?<=[A-Za-z0-9])_(?=[A-Za-z0-9])|(?<![ \t])\n(?!\s))"
_ADDRESS = r"\((?:[\w:/?#@=.+,;%~-]++|&(?=\w++=))++\)"
_LINK = rf"\[(?!\^)(?:!\[(?!\^){_WORDS}*+\]{_ADDRESS}|{_WORDS}*+)\]{_ADDRESS}"
_STYLED = rf"(?:(?=[^\W_]){_WORDS}++(?<=[^\W_])|{_LINK})"
_PIECE = compiled(
    rf"(?P<text>{_WORDS}++)|(?P<link>!?{_LINK})|`(?P<codespan>(?! )[^`\n]++)(?<! )`(?!`)"
    rf"|(?<![^ \n])(?:\*\*(?P<strong>{_STYLED})\*\*|\*(?P<emphasis>{_STYLED})\*)(?![^ \n.,:;])"
    rf"|(?P<inline_html><!--[^-<>\n]++-->|{TAG})"
)


def simple_tokens(text: str) -> list[Token] | None:
    """None if the text has any other markup."""
    tokens: list[Token] = []
    at = 0
    while piece := _PIECE.match(text, at):
        sort, at = piece.lastgroup or "", piece.end()
        written = piece[sort]
        if sort == "link":
            words, _, address = written[written.index("[") + 1 : -1].rpartition("](")
            sort = "image" if written[0] == "!" else "link"
            tokens.append({"type": sort, "children": simple_tokens(words), "attrs": {"url": escape_url(address)}})
        elif sort in ("strong", "emphasis"):
            tokens.append({"type": sort, "children": simple_tokens(written)})
        else:
            tokens.append({"type": sort, "raw": written})
    return tokens if at == len(text) else None
