"""CSS, as rules and declarations in their order: https://www.w3.org/TR/css-syntax-3/"""

from __future__ import annotations

import re
from collections.abc import Iterator

from fidelity.syntax.colours import spell_colour
from fidelity.syntax.html import kinds
from fidelity.syntax.html.literals import COMMENT, STRING, comment_nodes, in_double_quotes, plain_decimal
from fidelity.syntax.patterns import compiled
from fidelity.tree import SYNTAX, Group, Node, Source, Value, Verbatim

_ADDRESS = r"""(?i:url)\(\s*+(?!["'])[^()\n]*+\)"""
_TEMPLATE = r"\{\{[^{};\n]{1,200}+\}\}|\{%[^{%\n]{1,200}+%\}"
_PLAIN = r"""[^{};"'/\\uU]++"""
# A comment by itself; or a selector or a declaration, and the character that ends it.
_PIECE = compiled(
    rf"(?:\s++|<!--|-->)*+(?:({COMMENT})|"
    rf"((?:{_PLAIN}|{STRING}|{COMMENT}|{_ADDRESS}|{_TEMPLATE}|\\.|[^{{}};])*+)([{{}};]?+))",
    re.DOTALL | re.ASCII,
)
_TOKEN = compiled(
    rf"(?P<space>\s++)|(?P<string>{STRING})|(?P<comment>{COMMENT})|(?P<address>{_ADDRESS})|{_TEMPLATE}"
    r"|(?P<number>-?+(?:[0-9]++(?:\.[0-9]++)?+|\.[0-9]++)[A-Za-z]*+(?![\w-]))|(?P<word>[#.]?+(?:[\w-]++|\\.)++)|.",
    re.DOTALL | re.ASCII,
)
_GROUPS = ("@media", "@supports", "@layer", "@container", "@keyframes")
_AT_KEYWORD = compiled(r"\A(@[\w-]++)(?=[(\"'])")
_COLOUR = compiled(r"#[0-9A-Fa-f]{3,8}")
_PROPERTY = compiled(r"([*_]?+[\w-]++)\s*+:")


def read_styles(source: Source, text: str, offset: int) -> list[Node]:
    """The rules and comments of a style sheet. `offset` is that of the text in its file."""
    nodes: list[Node] = []
    outer: list[tuple[list[Node], Node]] = []

    def close(end: int) -> list[Node]:
        siblings, selector = outer.pop()
        rule = Group(kinds.RULE, [selector, *nodes], selector.start, end, key=selector.meaning or None)
        siblings.append(rule)
        return siblings

    for piece in _PIECE.finditer(text):
        comment, written, ending = piece.groups()
        if comment:
            nodes += comment_nodes(comment, offset + piece.start(1), offset + piece.end(1))
            continue
        written = written.rstrip()
        start = offset + piece.start(2)
        if ending == "{":
            outer.append((nodes, Value(kinds.SELECTOR, written, start, start + len(written), None, _selector(written))))
            source.check_depth(len(outer))
            nodes = []
            continue
        if written:
            name, value = _declaration(written)
            # Outside a rule, a stray semicolon or a missing one spoils the rule that follows.
            value += "" if outer else ending
            shown = written.partition(":")[2].strip() if name else written
            nodes.append(Verbatim(kinds.DECLARATION, value, start, start + len(written), name, shown=shown))
        if ending == "}" and outer:
            nodes = close(offset + piece.end())
        elif ending and not written and _holds_rules(outer):
            nodes.append(source.raw(start, start + 1, f"{ending!r} stands outside any rule"))
    if outer:
        source.problem(SYNTAX, "a rule of the style sheet is not closed", outer[-1][1])
    while outer:
        nodes = close(offset + len(text.rstrip()))
    return nodes


def _holds_rules(outer: list[tuple[list[Node], Node]]) -> bool:
    """Whether no style rule is open, so that no declaration may stand here."""
    return not outer or all(selector.meaning.startswith(_GROUPS) for _, selector in (outer[0], outer[-1]))


def spell_declarations(text: str) -> str:
    """Those of a `style` attribute."""
    return " ".join(_spelled_pieces(text))


def declarations_in(text: str, offset: int) -> Iterator[tuple[str, str, int, int]]:
    """Those of a `style` attribute as they are written: name, value and offsets. What is none has the name ""."""
    for piece in _PIECE.finditer(text):
        comment, written, ending = piece.groups()
        if written := comment or written.rstrip() + ending.strip(";"):
            start = offset + piece.start(1 if comment else 2)
            name, value = _split(written)
            yield name or "", value.lstrip(), start, start + len(written)


def _spelled_pieces(text: str) -> Iterator[str]:
    for comment, written, ending in _PIECE.findall(text):
        name, value = _declaration(comment or written.rstrip())
        if name or value or ending not in ("", ";"):
            yield f"{name}: {value}{ending or ';'}" if name else value + ending


def _split(written: str) -> tuple[str | None, str]:
    found = _PROPERTY.match(written)
    if found is None:
        return None, written
    return found[1] if found[1].startswith("--") else found[1].lower(), written[found.end() :]


def _declaration(written: str) -> tuple[str | None, str]:
    name, value = _split(written)
    return name, _spelled(value, ",/*!" if name else ",:")


def _selector(written: str) -> str:
    if written.startswith("@"):
        return _spelled(written, ",<>=/" if "selector(" in written or written.startswith("@scope") else ",:<>=/")
    return _spelled(written, ",>+~=", is_selector=True)


def _spelled(written: str, separators: str, *, is_selector: bool = False) -> str:
    """With one space for each run of white space, but none inside brackets or beside the separators."""
    words: list[str] = []
    spaced = in_brackets = False
    written = _AT_KEYWORD.sub(r"\1 ", written)
    for token in _TOKEN.finditer(written):
        sort, word = token.lastgroup, token[0]
        if sort == "space":
            spaced = True
            continue
        last = words[-1] if words else "("
        if sort == "string":
            word = in_double_quotes(word)
        elif sort == "comment":
            word = " ".join(word.split())
        elif sort == "address":
            word = f'url("{word[4:-1].strip()}")'
        elif sort == "number":
            word = "-" * (word[0] == "-") + plain_decimal(word.lstrip("-").lower())
        elif word in ("[", "]"):
            in_brackets = word == "["
        elif sort == "word" and is_selector:
            if in_brackets and last == "=":
                word = f'"{word}"'
            elif word[0] not in "#." and "(" not in written:
                word = word.lower()
        elif _COLOUR.fullmatch(word):
            word = spell_colour(word) or word.lower()
        elif last == "!" or (written.startswith("(", token.end()) and word[:2] != "--"):
            word = word.lower()
        if last == "," or (spaced and last not in f"([{separators}" and word not in f")]{separators}"):
            words.append(" ")
        words.append(word)
        spaced = False
    return "".join(words)
