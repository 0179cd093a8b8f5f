"""A slide's transition, and its animations with the shapes that they move."""

from __future__ import annotations

from collections.abc import Iterator

from fidelity.domains.slides import kinds
from fidelity.domains.slides.pages import Page
from fidelity.syntax.office import Element, attribute, child, children, is_on, local
from fidelity.tree import Group, Node, Reference, Value

_SORTS = {"entr": "entrance", "emph": "emphasis", "path": "motion"}
_STARTS = {"clickEffect": "on a click", "withEffect": "with the last", "afterEffect": "after the last"}


def read_effects(page: Page, slide: Element) -> Iterator[Node]:
    for transition in slide.iter("{*}transition"):
        for name in map(local, transition):
            if name not in ("sndAc", "extLst"):
                yield Value(kinds.EFFECT, name, name="transition")
        if delay := transition.get("advTm"):
            yield Value(kinds.EFFECT, f"{delay} ms", name="advance")
        if not is_on(transition, "advClick", default=True):
            yield Value(kinds.EFFECT, "does not advance", name="click")
    effects = (each for timing in children(slide, "timing") for each in timing.iter("{*}cTn"))
    if steps := [_step(page, each) for each in effects if each.get("presetClass", "mediacall") != "mediacall"]:
        yield Group(kinds.ANIMATIONS, steps)


def _step(page: Page, effect: Element) -> Node:
    sort, start = effect.get("presetClass", ""), effect.get("nodeType", "")
    words = [f"{_SORTS.get(sort, sort)} {effect.get('presetID', '')}", _STARTS.get(start, start)]
    if (delay := attribute(child(effect, "stCondLst", "cond"), "delay", "0")) != "0":
        words.append(f"{delay} ms later")
    nodes: list[Node] = [Value(kinds.EFFECT, ", ".join(words))]
    if (target := next(effect.iter("{*}spTgt"), None)) is not None:
        if (shape := target.get("spid", "")) in page.labels:
            nodes.append(Reference(kinds.TARGET, f"shape {shape}", target=page.labels[shape]))
        for each in children(target, "txEl/pRg"):
            nodes.append(Value(kinds.EFFECT, f"{each.get('st')} to {each.get('end')}", name="paragraphs"))
    return Group(kinds.ANIMATION, nodes)
