"""What a <script> or a <style> holds."""

from __future__ import annotations

from textwrap import dedent

from fidelity.syntax.html import kinds
from fidelity.syntax.html.elements import BLANKS, Element
from fidelity.syntax.html.scripts import read_script
from fidelity.syntax.html.styles import read_styles
from fidelity.syntax.html.tags import HAS_TEMPLATE
from fidelity.syntax.json import end_of_value, read_json
from fidelity.syntax.tokens import word_set
from fidelity.tree import Node, Source, Verbatim

_JSON_TYPES = word_set("importmap speculationrules")


def read_code(source: Source, element: Element) -> list[Node]:
    text = "".join(child.text for child in element.children)
    if not text.strip(BLANKS):
        return []
    start, end = element.children[0].start, element.children[-1].end
    language = element.get("type").partition(";")[0].strip(BLANKS).lower()
    if element.name == "style":
        if language in ("", "text/css"):
            return read_styles(source, text, start)
    elif language in ("", "module") or language.endswith(("javascript", "ecmascript", "jscript")):
        return read_script(text, start)
    elif language.endswith(("/json", "+json")) or language in _JSON_TYPES:
        # In XHTML the text may have been escaped, and then the file does not hold it as JSON.
        json = text.strip(BLANKS)
        if (at := source.text.find(json, start, end)) >= 0 and not _is_templated(json):
            return read_json(source, at, at + len(json))
    # Of an unknown language, only the margin that all lines share is sure to be layout.
    return [Verbatim(kinds.CODE, dedent(text).strip("\n").rstrip(BLANKS), start, end, title="")]


def _is_templated(json: str) -> bool:
    return HAS_TEMPLATE.search(json) is not None and end_of_value(json) != len(json)
