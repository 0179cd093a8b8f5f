"""The kinds of node that only a deck has, and its slides."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from fidelity.syntax.markdown.kinds import HEADING, ITEM, PROSE
from fidelity.tree import NOWHERE, Group, Kind, Node

DECK = Kind("deck", "essential", ordered=True)
SLIDE = Kind("slide", ordered=True)
TITLE = Kind("title", family=HEADING.family)
TITLE_WORDS = Kind("title text", "essential", family=PROSE.family)
NOTES = Kind("notes", ordered=True, loose=True)
NOTE = Kind("note")
HIDDEN = Kind("hidden", "essential", loose=True)

BREAK = Kind("slide break", "essential")
SETTINGS = Kind("settings", loose=True)
DIRECTIVE = Kind("directive")
VERTICAL = Kind("vertical", loose=True)
SLIDE_COUNT = Kind("slide count", "remark")

BULLET = Kind("bullet", family=ITEM.family)
INDENT = Kind("level")
MARKER = Kind("numbering")
TEXT = Kind("text", ordered=True)
FIGURE = Kind("figure")
FILE_NAME = Kind("name", "essential")
POSITION = Kind("position", loose=True)
FONT_SIZE = Kind("font size", "remark", loose=True)

PLACE = Kind("place", "remark", loose=True)
SHAPE = Kind("shape")
FORM = Kind("form", "remark", loose=True)
TURN = Kind("turn", "remark", loose=True)
FILL = Kind("fill", "remark", loose=True)
OUTLINE = Kind("outline", "remark", loose=True)
PICTURE_EFFECT = Kind("picture effect", "remark")
CHART_LOOK = Kind("look", "remark")
CHART_LABEL = Kind("label")
TABLE_STYLE = Kind("table style", "remark", loose=True)
FRAME = Kind("frame")
FOOTER = Kind("footer", ordered=True, loose=True)
BACKGROUND = Kind("background", loose=True)
EFFECT = Kind("effect", "remark", loose=True)
ANIMATIONS = Kind("animations", "remark", ordered=True, loose=True)
ANIMATION = Kind("animation")
TARGET = Kind("target")
MASTER_SHAPES = Kind("shapes of the master", loose=True)
COMMENT = Kind("comment", ordered=True, loose=True)
LAYOUT = Kind("layout", loose=True)
MASTER = Kind("master", loose=True)
SECTION = Kind("section", loose=True)
CUSTOM_SHOW = Kind("custom show", ordered=True, loose=True)
JUMP = Kind("slide link", "essential", family="link")


def is_heading(node: Node) -> bool:
    return node.kind.family == TITLE.family


def as_title(heading: Node) -> Node:
    if heading.kind is TITLE:
        return heading
    level, words = heading.children
    if words.kind is PROSE:
        words = words.changed(kind=TITLE_WORDS)
    title = Group(TITLE, [level, words], heading.start, heading.end)
    title.shift = heading.shift
    return title


def slide(
    number: int, blocks: Sequence[Node], start: int = NOWHERE, end: int = NOWHERE, label: Hashable = None
) -> Group:
    title = next((block for block in blocks if block.kind is TITLE), None)
    key = " ".join(each.shown for each in title.children if each.kind is TITLE_WORDS) if title else ""
    path = f"slide {number}: {key}" if key else f"slide {number}"
    return Group(SLIDE, blocks, start, end, key=key or None, title=path, label=label)
