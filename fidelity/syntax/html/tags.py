"""Tags, attributes and character references: https://html.spec.whatwg.org/multipage/parsing.html#tokenization"""

from __future__ import annotations

import re
from collections.abc import Mapping
from html.entities import html5
from typing import NamedTuple

from fidelity.syntax.html.elements import Attribute
from fidelity.syntax.patterns import Match, compiled

#: A tag of a template language. It may hold quotes and brackets that would end the HTML around it.
TEMPLATE = (
    r"\{\{\{?+[^{}]{0,500}+\}\}\}?+|\{%(?:[^{%]|%(?!\})){0,500}+%\}|\{#[^{#]{0,500}+#\}"
    r"|<[?%](?:[^<?%]|[?%](?!>)){0,500}+[?%]>"
)
HAS_TEMPLATE = compiled(TEMPLATE)
_AT_TEMPLATES = compiled(f"({TEMPLATE})")
#: The name under which the attributes that a template writes are kept, as one text.
TEMPLATED = "(template)"

# Unlike a browser's, a tag that lost its closing bracket ends where the next one begins.
_NAME = rf"(?:[^\s/>={{<]++|{TEMPLATE}|\{{|<(?![A-Za-z/]))++|="
_VALUE = "|".join(
    [
        *(rf"{quote}(?:[^{quote}{{<]++|{TEMPLATE}|[{{<])*+{quote}" for quote in "\"'"),
        rf"(?:[^\s>{{<]++|{TEMPLATE}|[{{<])*+",
    ]
)
_ATTRIBUTE = compiled(rf"({_NAME})(?:\s*+=\s*+({_VALUE}))?+", re.ASCII)
#: A tag as its slash, name, attributes and closing bracket; or the start of a comment or the like.
MARKUP = compiled(
    rf"<(?:(/?+)([A-Za-z][^\s/<>{{]*+)((?:[\s/]++|(?:{_NAME})(?:\s*+=\s*+(?:{_VALUE}))?+)*+)(>?+)|[!?/])", re.ASCII
)
_REFERENCE = compiled(r"&(?:#(?:([0-9]++)|[xX]([0-9a-fA-F]++));?|([A-Za-z][A-Za-z0-9]{1,31}+;?+))")
_LONGEST_BARE_NAME = 6
_TEMPLATE_START = compiled(r"<(?=%|\?php|\?=)|\{(?=[{%])")
# Those of Angular, whose case counts: `*ngIf`, `[ngModel]`, `(ngSubmit)`, `#heroForm`.
_BINDINGS = ("*", "[", "(", "#")
_AFTER_VALUE = compiled(r"\s|/?\Z")
_MISPLACED = compiled("[\"'<=]")


class Attributes(NamedTuple):
    by_name: Mapping[str, Attribute]
    closes_itself: bool
    fault: str | None


def read_attributes(written: str) -> Attributes:
    """What stands between a tag's name and its closing bracket."""
    found = list(_ATTRIBUTE.finditer(written))
    closes_itself = written.endswith("/") and not (found and found[-1].end() == len(written))
    by_name: dict[str, Attribute] = {}
    fault = None
    # Order and repeats mean something between `{% if %}` and `{% endif %}`.
    if HAS_TEMPLATE.search(written) and (templated := [index for index, each in enumerate(found) if _leaks(each)]):
        run = found[templated[0] : templated[-1] + 1]
        by_name[TEMPLATED] = Attribute(" ".join(each[0] for each in run), run[0].start(), run[-1].end())
        del found[templated[0] : templated[-1] + 1]
    for each in found:
        name, value = each[1] if each[1].startswith(_BINDINGS) else each[1].lower(), each[2] or ""
        if value.startswith(('"', "'")):
            if len(value) > 1 and value[-1] == value[0]:
                value = value[1:-1]
            else:
                fault = f"the quote of {name[:40]} is not closed"
        if _MISPLACED.search(name):
            fault = f"{name[:40]!r} is no attribute, so a quote or a bracket is missing"
        if name in by_name:
            fault = f"the attribute {name[:40]} is repeated"
            name = f"{name} #{len(by_name) + 1}"
        by_name[name] = Attribute(unescaped_round_templates(value, in_attribute=True), *each.span())
    return Attributes(by_name, closes_itself, fault)


def before_lost_quote(written: str) -> str | None:
    """Where a value has run on to the first quote of a later tag, what stands before the bracket that it passed."""
    for each in _ATTRIBUTE.finditer(written):
        value = each[2] or ""
        runs_on = value.endswith(('="', "='")) and not _AFTER_VALUE.match(written, each.end())
        if runs_on and ">" in value and not HAS_TEMPLATE.search(value.partition(">")[0] + ">"):
            return written[: written.index(">", each.start(2))]
    return None


def _leaks(attribute: Match) -> bool:
    """Whether a template's tag stands outside the quotes of a value."""
    return HAS_TEMPLATE.search(attribute[1]) is not None or (attribute[2] or "").startswith("{%")


def unescaped_round_templates(text: str, *, in_attribute: bool = False) -> str:
    """A template's engine knows no references: `{% if a &gt; b %}` is broken, and `&lt;% a %&gt;` is only text."""
    if "&" not in text:
        return text
    parts = _AT_TEMPLATES.split(text)
    for index in range(0, len(parts), 2):
        part = unescaped(parts[index], in_attribute=in_attribute)
        # Only where a reference hid the start of a tag.
        if _TEMPLATE_START.search(part) and not _TEMPLATE_START.search(parts[index]):
            part = _TEMPLATE_START.sub(lambda found: "⟨&lt;⟩" if found[0] == "<" else "⟨&#123;⟩", part)
        parts[index] = part
    return "".join(parts)


def unescaped(text: str, *, in_attribute: bool = False) -> str:
    if "&" not in text:
        return text

    def character(reference: Match) -> str:
        name = reference[3]
        if not name:
            return _numbered(reference[1] or reference[2], 10 if reference[1] else 16)
        if name[-1] == ";" and name in html5:
            return html5[name]
        # Some old names need no semicolon, but the `&copy=1` of an address is no reference.
        if in_attribute:
            return reference[0] if text.startswith("=", reference.end()) else html5.get(name, reference[0])
        for length in range(_LONGEST_BARE_NAME, 1, -1):
            if name[:length] in html5:
                return html5[name[:length]] + name[length:]
        return reference[0]

    return _REFERENCE.sub(character, text)


def _numbered(digits: str, base: int) -> str:
    code = int(digits.lstrip("0")[:9] or "0", base)
    if 0x80 <= code <= 0x9F:
        return bytes([code]).decode("cp1252", "ignore") or chr(code)
    return chr(code) if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"
