"""HTML within Markdown, in one spelling."""

from __future__ import annotations

from html.entities import html5

from mistune.helpers import BLOCK_TAGS

from fidelity.syntax.html.elements import VOID
from fidelity.syntax.markdown import kinds
from fidelity.syntax.markdown.patterns import TAG
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import Mark, Text, Value
from fidelity.tree.words import folded

_ENTITY = compiled(r"&(?:#([0-9]{1,7})|#[xX]([0-9a-fA-F]{1,6})|[A-Za-z][A-Za-z0-9]{1,31});")
_ENTITY_TAIL = compiled(r"#?\w{1,32};")
_TAGS = compiled(f"({TAG})")
_NAME = compiled(r"</?([A-Za-z0-9-]++)")
_ATTRIBUTE = compiled(r"""\s++([^\s=/>]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]++)))?+""")
_TARGET = compiled(r'(?<= )(?:href|src|srcset|poster)="[^"]*+"')
# White space around these is not rendered.
_APART = frozenset((*BLOCK_TAGS, "br", "source"))


def decode_entities(text: str) -> str:
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: Match) -> str:
    if not (entity[1] or entity[2]):
        return html5.get(entity[0][1:], entity[0])
    code = int(entity[1]) if entity[1] else int(entity[2], 16)
    return chr(code) if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"


def _with_needed_entities(text: str) -> str:
    """Entities decoded, but for those that keep text from being read as markup."""

    def spelled(entity: Match) -> str:
        character = _character(entity)
        if character == "&" and _ENTITY_TAIL.match(text, entity.end()):
            return "&amp;"
        return "&lt;" if character == "<" else character

    return _ENTITY.sub(spelled, text) if "&" in text else text


def _name_of(tag: str) -> str:
    name = _NAME.match(tag)
    return _spelled_name(name[1]) if name else ""


def _spelled_name(name: str) -> str:
    """Mixed case is that of a component or its property, as `<Toc maxDepth>`, where case counts."""
    return name.lower() if name.isupper() else name


def spell_tag(tag: str) -> str:
    """A tag in one case, with its attributes sorted and in double quotes."""
    name = _name_of(tag)
    if not name:
        return folded(tag)
    if tag[1] == "/":
        return f"</{name}>"
    attributes = []
    end = len(name) + 1
    while found := _ATTRIBUTE.match(tag, end):
        value = _with_needed_entities("".join(found.groups("")[1:])).replace('"', "&quot;")
        attributes.append((_spelled_name(found[1]), f'="{folded(value)}"' if value else ""))
        end = found.end()
    # Of two with one name the first holds, so those keep their order.
    attributes.sort(key=lambda attribute: attribute[0])
    slash = " /" if "/" in tag[end:] and name not in VOID else ""
    return f"<{name}{''.join(f' {key}{value}' for key, value in attributes)}{slash}>"


def has_target(tag: str) -> bool:
    """Whether a tag, as `spell_tag` gives it, links to something or embeds it."""
    return _TARGET.search(tag) is not None


def read_html(html: str, start: int, end: int) -> Text:
    """A block whose tags are words like the rest, with a mark over each link's target."""
    text = "".join(_pieces(html))
    marks = [Mark(*target.span(), Value(kinds.LINK, target[0])) for target in _TARGET.finditer(text)]
    return Text(kinds.HTML, text, start, end, marks=marks)


def _pieces(html: str) -> list[str]:
    pieces = _TAGS.split(html)
    if "&" in html:
        pieces[::2] = map(_with_needed_entities, pieces[::2])
    for index in range(1, len(pieces), 2):
        if has_target(tag := spell_tag(pieces[index])):
            tag = f"{tag[:-1]} >"  # so that the target is a word of its own
        pieces[index] = f" {tag} " if _name_of(tag) in _APART else tag
    return pieces
