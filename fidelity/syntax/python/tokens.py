"""One logical line as tree-sitter parses it: its tokens, each with its role."""

from __future__ import annotations

import threading
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from fidelity.syntax.patterns import compiled
from fidelity.syntax.python.compiling import completed
from fidelity.syntax.python.lines import Code

if TYPE_CHECKING:
    from tree_sitter import Language, Parser
    from tree_sitter import Node as SyntaxNode

_NOT_ASCII = compiled(r"[^\0-\x7f]")
# Tree-sitter takes `type(x).a = 1` for a type alias, and `print >> f, x` for Python 2.
_MISREAD_NAME = compiled(r"\btype\b(?!\s++\w++\s*+[=\[])|\bprint(?=\s*+[->(\[+*])")
_UNPACKING = compiled(r"(?:^|[,=:;(\[{]|\b(?:return|yield|in|for|match)\b)\s*+(\*)\s*+(?=[^*,)\s])")
_BARE_TUPLES = frozenset(("expression_list", "pattern_list"))
_WHOLE = frozenset(("string", "identifier", "integer", "float", "ellipsis"))
_threads = threading.local()


class Token(NamedTuple):
    """`type` is tree-sitter's name for the token, and `role` its name for what the token is part of."""

    text: str
    type: str
    role: str
    start: int
    end: int


def implied(bracket: str, at: int) -> Token:
    """A bracket that could be written here with no change of meaning."""
    return Token(bracket, bracket, "implied", at, at)


@cache
def _language() -> Language:
    import tree_sitter
    import tree_sitter_python

    return tree_sitter.Language(tree_sitter_python.language())


def _parser() -> Parser:
    parser: Parser | None = getattr(_threads, "parser", None)
    if parser is None:
        import tree_sitter

        parser = _threads.parser = tree_sitter.Parser(_language())
    return parser


def tokens_of(code: Code, word: str, *, compiles: bool) -> list[Token] | None:
    """The line's tokens, with bare tuples in implied parentheses. None if it cannot be parsed.

    Tree-sitter's errors do not count in a line that compiles: it lacks defaults of type parameters.
    """
    text = code.text
    # In ASCII, tree-sitter's byte offsets are character offsets.
    plain = text if text.isascii() else _NOT_ASCII.sub("_", text)
    if "type" in plain or "print" in plain:
        plain = _MISREAD_NAME.sub(lambda name: name[0].upper(), plain)
    whole, lead = completed(plain, word)
    root = _parser().parse(whole.encode()).root_node
    if root.has_error and not compiles:
        return None
    stars: dict[int, int] = {}
    if root.has_error:
        # Tree-sitter fails on `x = *[1], 2`, so it reads the line without such stars.
        stars = {star.end(): star.start(1) for star in _UNPACKING.finditer(plain)}
        plain = _UNPACKING.sub(lambda star: star[0].replace("*", " "), plain)
        root = _parser().parse(completed(plain, word)[0].encode()).root_node
    tokens: list[Token] = []
    base, size = code.start, len(text)
    stack: list[tuple[SyntaxNode | None, str]] = [(root, "")]
    while stack:
        node, role = stack.pop()
        if node is None:
            tokens.append(implied(")", tokens[-1].end))
            continue
        type_ = node.type
        if type_ in _WHOLE or not (children := node.children):
            start, end = node.start_byte - lead, node.end_byte - lead
            if start in stars and start < end:
                tokens.append(Token("*", "*", "list_splat", base + stars[start], base + stars[start] + 1))
            if 0 <= start < end <= size:
                tokens.append(Token(text[start:end], type_, role, base + start, base + end))
            continue
        if type_ in _BARE_TUPLES or (type_ == "expression_statement" and len(children) > 1):
            start = node.start_byte - lead
            tokens.append(implied("(", base + stars.get(start, start)))
            stack.append((None, ""))
        stack += [(child, type_) for child in reversed(children)]
    if root.has_error:
        written = "".join(token.text for token in tokens if token.start < token.end)
        if "".join(written.split()) != "".join(text.split()):
            return None
    return tokens or None
