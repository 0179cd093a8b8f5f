"""The kinds of node in Word's documents, and in PowerPoint's. Those that Markdown has too are Markdown's."""

from fidelity.syntax.markdown import kinds as markdown
from fidelity.tree import Kind, Value

DOCUMENT, HEADING, LEVEL, PROSE = markdown.DOCUMENT, markdown.HEADING, markdown.LEVEL, markdown.PROSE
TABLE, COLUMN, ROW, LINK = markdown.TABLE, markdown.COLUMN, markdown.ROW, markdown.LINK
BOLD, ITALIC, STRUCK, BREAK = markdown.BOLD, markdown.ITALIC, markdown.STRUCK, markdown.BREAK

ROLE = Kind("role", "remark")
STYLE = Kind("style", "remark")
MARKER = Kind("list marker")
NUMBERING = Kind("numbering", "essential")

CELL = Kind("cell", ordered=True)
FIGURE = Kind("figure", "essential", family=PROSE.family)
MERGE = Kind("merge")
SHADING = Kind("shading", "remark")
DESCRIPTION = Kind("description")
#: A table's description that only repeats the caption above it.
REPEATED_CAPTION = Kind("description", optional=True)

FOOTNOTE = Kind("footnote", ordered=True)
ENDNOTE = Kind("endnote", ordered=True, family="footnote")
REPEATED_NOTE = Kind("repeated note")
COMMENT = Kind("comment", ordered=True)
REPLY = Kind("reply", ordered=True)
THREAD = Kind("thread", loose=True)
AUTHOR = Kind("author", loose=True)
RESOLVED = Kind("resolved", loose=True)
UNUSED = Kind("unused", loose=True)

INSERTION = Kind("tracked insertion")
DELETION = Kind("tracked deletion")
TRACKED_BREAK = Kind("tracked paragraph break", "remark")
TRACKED_FORMAT = Kind("tracked formatting", "remark")

FIELD = Kind("field")
LINK_TIP = Kind("link tip", "remark")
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
ORIENTATION = Kind("orientation")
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
SECTION = Kind("section break")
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

NOT_SHOWN = Value(HIDDEN, "hidden")
TOO_SMALL = Value(HIDDEN, "too small to read")
BLENDED = Value(HIDDEN, "in the colour of its background")
IN_CAPITALS = Value(CAPITALS, "capitals")
CODE = Value(STYLE, "code")
SUPERSCRIPT = Value(POSITION, "superscript", title="superscript")
SUBSCRIPT = Value(POSITION, "subscript", title="subscript")
UNDERLINED = Value(UNDERLINE, "underlined")
