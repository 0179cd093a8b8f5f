"""Which of the open elements a tag closes, and which it implies."""

from __future__ import annotations

from fidelity.syntax.html.elements import CELLS, CLOSES_PARAGRAPH, HEADINGS, SECTIONS, TABLE_PARTS, Element
from fidelity.syntax.html.stack import SCOPE, SPECIAL, Stack
from fidelity.syntax.tokens import word_set

_ITEMS = {"li": ("li",), "dd": ("dd", "dt"), "dt": ("dd", "dt")}
_ITEM_LIMITS = SPECIAL - word_set("address div p")
_PARAGRAPH_LIMITS = SCOPE | {"button"}
TABLE_LIMITS = word_set("table template")
_END_LIMITS = {
    **dict.fromkeys(SPECIAL | {"dialog"}, SCOPE),
    **dict.fromkeys(TABLE_PARTS | {"table"}, TABLE_LIMITS),
    "p": _PARAGRAPH_LIMITS,
    "li": SCOPE | {"ol", "ul"},
    "template": frozenset[str](),
}
#: For each part of a table, the parents that it may have, innermost first, with those that are implied below them.
_PARENTS: dict[str, dict[str, tuple[str, ...]]] = {
    **{name: {"table": ()} for name in SECTIONS | {"caption", "colgroup"}},
    "col": {"colgroup": (), "table": ("colgroup",)},
    "tr": {**dict.fromkeys(SECTIONS, ()), "table": ("tbody",)},
    **{name: {"tr": (), **dict.fromkeys(SECTIONS, ("tr",)), "table": ("tbody", "tr")} for name in CELLS},
}
_RUBY = word_set("rb rp rt rtc")


def close_before(stack: Stack, element: Element, *, quirks: bool) -> None:
    """Close what cannot hold the element."""
    name, counts = element.name, stack.counts
    if name in CLOSES_PARAGRAPH:
        if name in _ITEMS:
            _close(stack, _ITEMS[name], _ITEM_LIMITS)
        elif name == "table" and counts["table"]:
            _close(stack, ("table",), CELLS | {"caption", "template"})
        elif name == "form" and counts["form"]:
            stack.problem("a form stands in another", element.start, element.end)
        elif name == "hr" and counts["select"]:
            _close_current(stack, "option", "optgroup")
        if counts["p"] and not (name == "table" and quirks):
            _close(stack, ("p",), _PARAGRAPH_LIMITS)
        if name in HEADINGS and stack.elements[-1].name in HEADINGS:
            stack.pop()
    elif name in ("a", "nobr"):
        if counts[name] or stack.formatting:
            _end_earlier_link(stack, element)
    elif name == "option":
        _close_current(stack, "option")
    elif name == "optgroup":
        _close_current(stack, "option", "optgroup")
    elif name in _RUBY:
        _close_current(stack, "rb", "rp", "rt", *(("rtc",) if name in ("rb", "rtc") else ()))
    elif name == "button" and counts[name]:
        _close(stack, (name,), SCOPE)
    elif name in ("input", "textarea", "select") and counts["select"]:
        _close(stack, ("select",), SCOPE)


def _close(stack: Stack, wanted: tuple[str, ...], limits: frozenset[str]) -> None:
    if found := stack.find(wanted, limits):
        stack.close(found)


def _close_current(stack: Stack, *closed: str) -> None:
    for name in closed:
        if stack.elements[-1].name == name:
            stack.pop()


def _end_earlier_link(stack: Stack, element: Element) -> None:
    if earlier := stack.last_formatting(element.name):
        if earlier.is_open and earlier.is_written:
            stack.problem(f"<{earlier.name}> is not closed", earlier.start, earlier.end)
        stack.end_formatting(element.name, element.start, element.start)
        if earlier in stack.formatting:
            stack.formatting.remove(earlier)
            stack.remove(earlier)


def start_table_part(stack: Stack, element: Element, *, is_whole_page: bool) -> None:
    name = element.name
    parents = _PARENTS[name]
    if parent := stack.find(parents, TABLE_LIMITS):
        stack.pop_to(parent)
        for implied in parents[parent.name]:
            stack.push(Element(implied, element.start, element.start), fits_table=True)
    else:
        # Rows or cells by themselves, as a fragment or a <template> may hold.
        while sibling := stack.find(TABLE_PARTS, TABLE_LIMITS):
            stack.close(sibling)
        if is_whole_page and not stack.counts["template"]:
            stack.problem(f"<{name}> stands outside any table", element.start, element.end)
    stack.push(element, fits_table=True)


def end_foreign(stack: Stack, name: str, end: int) -> bool:
    """Close the element of SVG or MathML that has this name. False if none is open."""
    for element in reversed(stack.elements):
        if not element.foreign:
            break
        if element.name == name:
            stack.close(element, end)
            return True
    return False


def end_other(stack: Stack, name: str, start: int, end: int) -> bool:
    """Close the element that an end tag names. False if none is within its reach."""
    if name not in HEADINGS and not stack.counts[name]:
        return False
    element = stack.find(HEADINGS if name in HEADINGS else (name,), _END_LIMITS.get(name, SPECIAL))
    if element is None:
        return False
    if element.name != name:
        stack.problem(f"<{element.name}> is closed by </{name}>", start, end)
    if name == "form":
        _close_current(stack, "p", "li", "dd", "dt")
        if stack.elements[-1] is not element:
            stack.problem(f"<form> ends inside <{stack.elements[-1].name[:40]}>, which it holds", start, end)
            stack.mended = True
            element.end = end
            stack.remove(element)
            return True
    stack.close(element, end)
    return True
