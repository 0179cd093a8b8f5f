"""The kinds of node in a Markdown document."""

from fidelity.syntax.prose import PARAGRAPH
from fidelity.tree import Kind, Value

#: The words of every block are of one kind, so that they are retained when they change their block.
PROSE = PARAGRAPH

DOCUMENT = Kind("document", ordered=True)
FRONT_MATTER = Kind("front matter", loose=True)
HEADING = Kind("heading")
LEVEL = Kind("level")
QUOTE = Kind("quote", ordered=True)
ALERT = Kind("alert", loose=True)
DIVISION = Kind("division")
RULE = Kind("rule", "remark")

LIST = Kind("list", ordered=True)
FIRST_NUMBER = Kind("first number", loose=True)
SPACING = Kind("spacing", "remark", loose=True)
ITEM = Kind("item", ordered=True, flows=True)
CHECKBOX = Kind("checkbox", loose=True)

CODE_BLOCK = Kind("code block")
LANGUAGE = Kind("language")
CODE = Kind("code", "essential")
MATHS = Kind("maths", "essential")
HTML = Kind("HTML", flows=True)
PREFORMATTED = Kind("preformatted HTML", "essential")
COMMENT = Kind("comment", "remark")

TABLE = Kind("table", ordered=True)
COLUMN = Kind("column")
HEADER = Kind("header")
ALIGNMENT = Kind("alignment", "remark")
ROW = Kind("row", record=True)
CELL = Kind("cell")
FIGURE = Kind("figure", "essential", family="cell")

FOOTNOTE = Kind("footnote", ordered=True, loose=True)
FOOTNOTE_MARK = Kind("footnote mark")
DEFINITION = Kind("link definition", loose=True)
LINK = Kind("link", "essential")
IMAGE = Kind("image", "essential", family="link")
LINK_TITLE = Kind("link title")

EMPHASIS = Kind("emphasis", "remark")
STRONG = Kind("strong emphasis", "remark", family="emphasis")
STRIKETHROUGH = Kind("strikethrough")
LINE_BREAK = Kind("line break", "remark")
TAG = Kind("tag")
LINKING_TAG = Kind("linking tag", "essential", family="tag")

BOLD = Value(STRONG, "bold")
ITALIC = Value(EMPHASIS, "italic")
STRUCK = Value(STRIKETHROUGH, "struck out")
BREAK = Value(LINE_BREAK, "↵")
