"""The paragraphs of a shape or a cell, in one form however their runs were split."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fidelity.domains.slides import kinds
from fidelity.domains.slides.colours import BLACK, Colour, Paint, painted
from fidelity.domains.slides.near import Approximate
from fidelity.domains.slides.pages import Page
from fidelity.syntax.marked import Line
from fidelity.syntax.office import Element, attribute, child, children, local, text_of, whole
from fidelity.syntax.richtext import kinds as rich
from fidelity.syntax.richtext.equations import equation
from fidelity.syntax.richtext.lines import held, link, paragraph
from fidelity.syntax.richtext.symbols import is_symbol_font
from fidelity.tree import Group, Node, Value

_STYLES = {"b": rich.BOLD, "i": rich.ITALIC, "u": rich.UNDERLINED, "strike": rich.STRUCK}
_OFF = ("0", "false", "none", "noStrike")
_BULLETS = ("{*}buNone", "{*}buChar", "{*}buBlip", "{*}buAutoNum")
_LINKS = ("{*}hlinkClick", "{*}hlinkHover", "{*}hlinkMouseOver")
_USUAL_SIZE = 1800
_TINY = 200


class Setting(NamedTuple):
    """What a text takes from round it: list styles, the colour that its shape's style gives, and what is behind it."""

    styles: Sequence[Element] = ()
    colour: Colour | None = None
    behind: Paint | None = None


def read_text(page: Page, body: Element | None, setting: Setting | None) -> list[Node]:
    """With no `setting`, colours and sizes are left out."""
    styles = setting.styles if setting else ()
    nodes: list[Node] = []
    for element in children(body, "p"):
        own = child(element, "pPr")
        level = whole(own, "lvl") + 1
        levels = (child(style, f"lvl{abs(level)}pPr") for style in styles)
        inherited = [each for each in levels if each is not None]
        settings = inherited if own is None else [own, *inherited]
        defaults = [found for each in settings if (found := child(each, "defRPr")) is not None]
        line = _line(page, element, defaults, setting)
        blocks = paragraph(line.text, line.marks)
        bullet = next((found for each in settings for found in each.iterchildren(*_BULLETS)), None)
        if bullet is not None and local(bullet) == "buNone":
            bullet = None
        if blocks and (bullet is not None or level > 1):
            blocks = [Group(kinds.BULLET, [Value(kinds.INDENT, str(level)), *_numbering(bullet), *held(blocks)])]
        nodes += blocks
    return nodes


def _numbering(bullet: Element | None) -> Iterator[Node]:
    if bullet is None:
        yield Value(kinds.MARKER, "no bullet")
    elif local(bullet) == "buAutoNum":
        yield Value(kinds.MARKER, f"{bullet.get('type', '')} from {whole(bullet, 'startAt', 1)}")


def _line(page: Page, element: Element, defaults: Sequence[Element], setting: Setting | None) -> Line:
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
            # A link is underlined and coloured whether it says so or not.
            is_link = child(properties, "hlinkClick") is not None
            for key, style in _STYLES.items():
                if _setting(settings, key, "0") not in _OFF and not (key == "u" and is_link):
                    marks.append(style)
            if setting:
                marks += _looks(page, properties, defaults, setting, is_link=is_link)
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


def _looks(
    page: Page, own: Element | None, defaults: Sequence[Element], setting: Setting, *, is_link: bool
) -> Iterator[Node]:
    palette = page.palette
    settings = defaults if own is None else [own, *defaults]
    size = next((whole(each, "sz") for each in settings if each.get("sz")), _USUAL_SIZE)
    if size <= _TINY:
        yield rich.TOO_SMALL
    elif abs(size - _USUAL_SIZE) > 50:
        yield Approximate(kinds.FONT_SIZE, f"{size / 100:g}pt", (size / 50, 0))
    highlight = palette.colour(child(own, "highlight"))
    yield from painted(rich.HIGHLIGHT, highlight)
    if not is_link:
        paint = palette.paint([own]) or setting.colour or palette.paint(defaults) or palette.named("tx1")
        behind = highlight or setting.behind
        if isinstance(paint, Colour) and (not paint.opacity or (isinstance(behind, Colour) and paint.is_near(behind))):
            yield rich.BLENDED
        else:
            yield from painted(rich.COLOUR, paint, BLACK)
    if _setting(settings, "cap", "none") != "none":
        yield rich.IN_CAPITALS
    if is_symbol_font(font := attribute(child(own, "latin"), "typeface")):
        yield Value(rich.SYMBOL_FONT, font)


def _setting(settings: Sequence[Element], key: str, default: str) -> str:
    return next((value for each in settings if (value := each.get(key)) is not None), default)


def _words(run: Element) -> str:
    """A slide's number and today's date are worked out when the slide is shown."""
    field = run.get("type", "")
    if field == "slidenum" or field.startswith("datetime"):
        return "‹#›" if field == "slidenum" else "‹date›"
    return "".join(each.text or "" for each in run.iterchildren("{*}t"))


def links(page: Page, properties: Element | None) -> Iterator[Node]:
    """Where a click on a run or a shape leads, or the pointer over it."""
    for click in () if properties is None else properties.iterchildren(*_LINKS):
        pages, action = page.pages, attribute(click, "action")
        found = pages.package.follow(page.part, click)
        if found and found.kind == "slide" and not found.external:
            nodes: Sequence[Node] = [pages.jump(found.target)]
        elif found or action != "ppaction://media":
            target = found.target if found else action.replace("ppaction://noaction", "")
            nodes = link(target, tip=attribute(click, "tooltip"))
        else:
            continue
        yield from nodes if local(click) == "hlinkClick" else (each.changed(name="hover") for each in nodes)
