"""The fields of the header, which are the lines of the empty message's translation."""

from __future__ import annotations

import codecs
from collections import Counter

from fidelity.domains.translation import kinds
from fidelity.domains.translation.strings import excerpt_of
from fidelity.syntax.patterns import compiled
from fidelity.syntax.sniffing import is_utf8
from fidelity.tree import FILE, Node, Source, Value
from fidelity.tree.decoding import composed

_LINE = compiled(r"(?=\S)(?:([^\s:]++)[ \t]*+:)?+(.*+)")
_SETTINGS = ("Language", "Plural-Forms", "Content-Type")
_STAMPS = ("POT-Creation-Date", "PO-Revision-Date", "X-Generator", "Generated-By")
_KINDS = dict.fromkeys(_SETTINGS, kinds.SETTING) | dict.fromkeys(_STAMPS, kinds.STAMP)
_TOKEN = compiled(r"\w++|[=!<>]=|&&|\|\||\S")
_CHARSET = compiled(r"TEXT/PLAIN;charset=([\w.-]{1,40})")


class TrueCharset(Value):
    """A `Content-Type` whose charset is the one that the file is written in."""

    __slots__ = ()


def with_one_charset(seed: Node, candidate: Node) -> Node:
    """The candidate with the seed's `Content-Type`, where it was rightly converted to another encoding."""
    named = {node.name: node for node in seed.children if node.name}
    children = list(candidate.children)
    for index, new in enumerate(children):
        if new.name and (old := named.get(new.name)) and old.digest != new.digest:
            if type(old) is type(new) is TrueCharset:
                children[index] = new.changed(meaning=old.meaning)
            elif new.kind is kinds.HEADER or new.kind.name == FILE:
                children[index] = with_one_charset(old, new)
    return candidate.with_children(children)


def read_fields(source: Source, start: int, end: int) -> list[Node]:
    """The fields in the strings between the offsets."""
    excerpt = excerpt_of(source.text, start, end)
    fields: list[Node] = []
    seen: Counter[str] = Counter()
    for line in _LINE.finditer(excerpt.text):
        name, shown = line[1], line[2].strip()
        kind, meaning = _KINDS.get(name, kinds.FIELD), composed(shown)
        if name == "Plural-Forms":
            meaning = _formula(meaning)
        elif name == "Content-Type":
            # Readers look for "charset=" in lower case.
            meaning = "charset=".join(part.upper() for part in meaning.replace("; ", ";").split("charset="))
        if name:
            # Readers differ on which of a repeated field holds, so their order is content.
            seen[name] += 1
            name += f" #{seen[name]}" * (seen[name] > 1)
        sort = TrueCharset if name == "Content-Type" and _is_true(source, meaning) else Value
        fields.append(sort(kind, shown, *excerpt.extent(*line.span()), name, meaning))
    return fields


def _is_true(source: Source, content_type: str) -> bool:
    """A file that is not UTF-8 was decoded as its header says, so a wrong charset there shows in the messages."""
    charset = _CHARSET.fullmatch(content_type)
    try:
        return charset is not None and (codecs.lookup(charset[1]).name == "utf-8") == is_utf8(source.data)
    except LookupError:
        return False


def _formula(written: str) -> str:
    """Without the spacing, the last semicolon, and the parentheses round the whole expression."""
    head, mark, expression = " ".join(_TOKEN.findall(written)).removesuffix(" ;").partition("; plural = ")
    if expression.startswith("( "):
        depth = 0
        for index, character in enumerate(expression):
            depth += (character == "(") - (character == ")")
            if not depth:
                expression = expression[2:-2] if index == len(expression) - 1 else expression
                break
    return head + mark + expression
