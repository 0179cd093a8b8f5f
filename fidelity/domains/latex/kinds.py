"""The kinds of node in a LaTeX document and its bibliography."""

from fidelity.syntax.named_kinds import one_kind_each
from fidelity.tree import Kind

DOCUMENT = Kind("document", ordered=True)
PREAMBLE = Kind("preamble", ordered=True)
COMMAND = Kind("command")
MACRO = Kind("macro", ordered=True)
MACRO_NAME = Kind("name", "essential")
DEFINITION = Kind("definition", "essential")
COMMENT = Kind("comment", "remark", flows=True)

HEADING = Kind("heading")
CAPTION = Kind("caption")
ITEM = Kind("item", ordered=True, flows=True)
ARGUMENTS = Kind("arguments")
BREAK = Kind("paragraph break", "remark")
SPACING = Kind("spacing", "remark")

COLUMN = Kind("column")
ROW = Kind("row")
CELL = Kind("cell")
RULE = Kind("rule", "remark")

MATHS = Kind("maths", "essential")
DELIMITER = Kind("delimiter", "remark")
CITATION = Kind("citation", "essential")
LABEL = Kind("label", "essential")
REFERENCE = Kind("reference", "essential")
FILE_NAME = Kind("file name", "essential")
LITERAL = Kind("verbatim text", "essential")

ENTRY = Kind("entry", record=True, loose=True)
STRING = Kind("string", loose=True, family="entry")
TYPE = Kind("type")
KEY = Kind("key", "essential")
FIELD = Kind("field")
IDENTIFYING = Kind("identifying field", "essential", family="field")


@one_kind_each
def environment(name: str) -> Kind:
    """Each is a kind of its own, so that paths count `figure 2` apart from `table 1`."""
    return Kind(name, ordered=True, family="environment")


@one_kind_each
def exact(name: str, family: str) -> Kind:
    """That of an environment which holds maths or code."""
    return Kind(name, "essential", family=family)
