"""The paragraphs of a shape or a cell, in one form however their runs were split."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fidelity.domains.slides import kinds
from fidelity.domains.slides.pages import Page, whole
from fidelity.syntax.office import Element, attribute, child, children, local, text_of
from fidelity.syntax.richtext import kinds as rich
from fidelity.syntax.richtext.equations import equation
from fidelity.syntax.richtext.lines import Line, held, link, paragraph
from fidelity.tree import Group, Node, Value

_STYLES = {"b": rich.BOLD, "i": rich.ITALIC, "u": rich.UNDERLINED, "strike": rich.STRUCK}
_OFF = ("0", "false", "none", "noStrike")
_BULLETS = ("{*}buNone", "{*}buChar", "{*}buBlip", "{*}buAutoNum")


def read_text(page: Page, body: Element | None, styles: Sequence[Element] = (), *, bold: bool = True) -> list[Node]:
    """`styles` are the list styles that the text inherits. Without `bold`, that is left out."""
    nodes: list[Node] = []
    for element in children(body, "p"):
        own = child(element, "pPr")
        level = whole(own, "lvl") + 1
        levels = (child(style, f"lvl{abs(level)}pPr") for style in styles)
        inherited = [each for each in levels if each is not None]
        defaults = [found for each in inherited if (found := child(each, "defRPr")) is not None]
        line = _line(page, element, defaults, bold=bold)
        blocks = paragraph(line.text, line.marks)
        settings = inherited if own is None else [own, *inherited]
        bullet = next((found for each in settings for found in each.iterchildren(*_BULLETS)), None)
        has_bullet = bullet is not None and local(bullet) != "buNone"
        if blocks and (has_bullet or level > 1):
            fields = [Value(kinds.INDENT, str(level)), *_numbering(bullet, has_bullet=has_bullet)]
            blocks = [Group(kinds.BULLET, [*fields, *held(blocks)])]
        nodes += blocks
    return nodes


def _numbering(bullet: Element | None, *, has_bullet: bool) -> Iterator[Node]:
    if not has_bullet:
        yield Value(kinds.MARKER, "no bullet")
    elif bullet is not None and local(bullet) == "buAutoNum":
        yield Value(kinds.MARKER, f"{bullet.get('type', '')} from {whole(bullet, 'startAt', 1)}")


def _line(page: Page, element: Element, defaults: Sequence[Element], *, bold: bool) -> Line:
    line = Line()
    for run in element:
        name = local(run)
        if name == "br":
            line.put(rich.BREAK)
            line.write(" ")
        elif name in ("r", "fld"):
            properties = child(run, "rPr")
            marks = list(links(page, properties))
            settings = defaults if properties is None else [properties, *defaults]
            for key, style in _STYLES.items():
                # A link is underlined whether it says so or not.
                if (
                    _setting(settings, key, "0") not in _OFF
                    and (bold or key != "b")
                    and not (key == "u" and _has_link(properties))
                ):
                    marks.append(style)
            if (baseline := _setting(settings, "baseline", "0")).strip("0%"):
                marks.append(rich.SUBSCRIPT if baseline[0] == "-" else rich.SUPERSCRIPT)
            line.write(_words(run), marks)
        elif name in ("m", "AlternateContent"):
            for formula in run.iter("{*}oMath"):
                if next(formula.iterancestors("{*}oMath"), None) is None:
                    line.put(equation(formula))
        elif name not in ("pPr", "endParaRPr"):
            line.write(text_of(run))
    return line


def _has_link(properties: Element | None) -> bool:
    return child(properties, "hlinkClick") is not None


def _setting(settings: Sequence[Element], key: str, default: str) -> str:
    return next((value for each in settings if (value := each.get(key)) is not None), default)


def _words(run: Element) -> str:
    """A slide's number and today's date are worked out when the slide is shown."""
    field = run.get("type", "")
    if field == "slidenum" or field.startswith("datetime"):
        return "‹#›" if field == "slidenum" else "‹date›"
    return "".join(each.text or "" for each in run.iterchildren("{*}t"))


def links(page: Page, properties: Element | None) -> Iterator[Node]:
    """Where a click on a run or a shape leads."""
    click = child(properties, "hlinkClick")
    if click is None:
        return
    pages, action = page.pages, attribute(click, "action")
    found = pages.package.follow(page.part, click)
    if found and found.kind == "slide" and not found.external:
        yield pages.jump(found.target)
    elif found or action != "ppaction://media":
        yield from link(
            found.target if found else action.replace("ppaction://noaction", ""), tip=attribute(click, "tooltip")
        )
