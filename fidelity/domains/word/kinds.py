"""The kinds of node in a Word document. Those that Markdown has too are Markdown's."""

from fidelity.syntax.markdown.kinds import (
    COLUMN,
    DOCUMENT,
    EMPHASIS,
    HEADING,
    LEVEL,
    LINE_BREAK,
    LINK,
    LINK_TITLE,
    PROSE,
    ROW,
    STRIKETHROUGH,
    STRONG,
    TABLE,
)
from fidelity.tree import Kind, Value

__all__ = ["COLUMN", "DOCUMENT", "HEADING", "LEVEL", "LINK", "LINK_TITLE", "PROSE", "ROW", "TABLE"]

ROLE = Kind("role", "remark")
MARKER = Kind("list marker")
NUMBERING = Kind("numbering", "essential")

CELL = Kind("cell", ordered=True)
FIGURE = Kind("figure", "essential", family=PROSE.family)
MERGE = Kind("merge")
DESCRIPTION = Kind("description", loose=True)

FOOTNOTE = Kind("footnote", ordered=True)
ENDNOTE = Kind("endnote", ordered=True, family="footnote")
REPEATED_NOTE = Kind("repeated note")
COMMENT = Kind("comment", ordered=True)
REPLY = Kind("reply", ordered=True)
AUTHOR = Kind("author", loose=True)
RESOLVED = Kind("resolved", loose=True)
UNUSED = Kind("unused", loose=True)

INSERTION = Kind("tracked insertion")
DELETION = Kind("tracked deletion")
TRACKED_BREAK = Kind("tracked paragraph break", "remark")
TRACKED_FORMAT = Kind("tracked formatting", "remark")

FIELD = Kind("field")
BOOKMARK = Kind("bookmark")
CONTROL = Kind("control")
CONTROL_SETTING = Kind("control setting")
CONTROL_NAME = Kind("control name", "remark")
CHOICE = Kind("choice")
ANSWER = Kind("answer", "essential")
EQUATION = Kind("equation", "essential")
RUBY = Kind("ruby")
UNKNOWN = Kind("unknown element")

IMAGE = Kind("image")
PICTURE = Kind("picture", "essential")
ALT_TEXT = Kind("alt text", loose=True)
CROP = Kind("crop")
TEXT_BOX = Kind("text box", ordered=True)
SHAPE = Kind("shape", "remark")
DIAGRAM = Kind("diagram", ordered=True)
CHART = Kind("chart")
CHART_TYPE = Kind("type")
CHART_TITLE = Kind("title")
AXIS_LIMIT = Kind("axis limit")
SERIES = Kind("series")
SERIES_DATA = Kind("data", "essential")
OBJECT = Kind("embedded object")
OBJECT_DATA = Kind("content", "essential")

HEADER = Kind("page header", ordered=True, loose=True)
FOOTER = Kind("page footer", ordered=True, loose=True)
BUILDING_BLOCK = Kind("building block", ordered=True, loose=True)
MACROS = Kind("macros", loose=True)
MACRO_CODE = Kind("module", "essential")
MACRO_FORM = Kind("form")
VARIABLE = Kind("variable", loose=True)
SETTING = Kind("setting", "remark", loose=True)

HIDDEN = Kind("hidden")
POSITION = Kind("position")
SYMBOL_FONT = Kind("symbol font")
UNDERLINE = Kind("underline", "remark")
CAPITALS = Kind("capitals", "remark")
HIGHLIGHT = Kind("highlight", "remark")
COLOUR = Kind("colour", "remark")

BOLD = Value(STRONG, "bold")
ITALIC = Value(EMPHASIS, "italic")
STRUCK = Value(STRIKETHROUGH, "struck out")
SUPERSCRIPT = Value(POSITION, "superscript", title="superscript")
SUBSCRIPT = Value(POSITION, "subscript", title="subscript")
UNDERLINED = Value(UNDERLINE, "underlined")
BREAK = Value(LINE_BREAK, "↵")
