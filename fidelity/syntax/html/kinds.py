"""The kinds of node in a page."""

from fidelity.syntax.html.elements import BLOCKS
from fidelity.syntax.named_kinds import one_kind_each
from fidelity.syntax.prose import PARAGRAPH
from fidelity.syntax.tokens import word_set
from fidelity.tree import Kind
from fidelity.tree.kinds import Importance

PAGE = Kind("page", ordered=True)
DOCTYPE = Kind("doctype")
COMMENT = Kind("comment", "remark")
#: A comment that a server or a browser acts on.
DIRECTIVE = Kind("directive", family=COMMENT.family)
HEADING = Kind("heading", ordered=True)
LEVEL = Kind("level", loose=True)
#: Words that stand in no <p>.
TEXT = Kind("text", flows=True, family=PARAGRAPH.family)
PREFORMATTED = Kind("preformatted text", "essential")
#: The words of an option, or of a text area.
ENTRY = Kind("entry", "essential")
SPACING = Kind("spacing", "remark", loose=True)
PLACE = Kind("place", loose=True)

ATTRIBUTE = Kind("attribute", loose=True)
ESSENTIAL_ATTRIBUTE = Kind("attribute", "essential", loose=True)
#: One that only says what would hold without it.
IDLE_ATTRIBUTE = Kind("attribute", "remark", loose=True)

TABLE = Kind("table", ordered=True)
COLUMN = Kind("column")
# No record, or one link in a table that lays out a page would weigh as much as all its text.
ROW = Kind("row")
HEADER_ROW = Kind("header row", family=ROW.family)
BETWEEN_CELLS = Kind("between cells", ordered=True)
FIGURE = Kind("figure", "essential", family=PARAGRAPH.family)

CODE = Kind("code", "essential")
STATEMENT = Kind("statement", "essential")
RULE = Kind("rule", ordered=True)
SELECTOR = Kind("selector", loose=True)
DECLARATION = Kind("declaration")

_ESSENTIAL = word_set("form input select textarea button option script sub sup")
_PRESENTATION = word_set("b i em strong u small big tt font span br wbr hr thead tbody tfoot")
_CALLED = {"p": "paragraph", "a": "link", "img": "image", "br": "line break"}
_PLAIN = (
    BLOCKS | _ESSENTIAL | _PRESENTATION | word_set("title meta style label code svg math video audio iframe template")
)


@one_kind_each
def of_element(tag: str) -> Kind:
    """One for each tag, so that paths number them apart and another tag is one change."""
    importance: Importance = "essential" if tag in _ESSENTIAL else "remark" if tag in _PRESENTATION else "ordinary"
    name = _CALLED.get(tag) or (tag if tag in _PLAIN else f"<{tag}>")
    return Kind(name, importance, ordered=True, flows=tag == "li", family="element")


@one_kind_each
def of_mark(tag: str) -> Kind:
    """For an element that lies over words. A style may replace a style, but not a link."""
    kind = of_element(tag)
    return Kind(kind.name, kind.importance, family="link" if tag == "a" else "inline element")


@one_kind_each
def of_paragraph_attribute(name: str | None, importance: Importance) -> Kind:
    """Marks in one place pair by their family, so each attribute has its own."""
    return Kind(ATTRIBUTE.name, importance, loose=True, family=name)
