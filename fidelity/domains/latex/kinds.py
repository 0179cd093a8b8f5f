"""The kinds of node in a LaTeX document and its bibliography."""

from weakref import WeakValueDictionary

from fidelity.tree import Kind
from fidelity.tree.kinds import Importance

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


class _Environment(Kind):
    """Each environment is a kind of its own, so that paths count `figure 2` apart from `table 1`."""

    __slots__ = ("__weakref__",)


# Both sides must get the same kind for one name, but it need not outlive their trees.
_in_use: WeakValueDictionary[tuple[str, str], Kind] = WeakValueDictionary()


def environment(name: str) -> Kind:
    return _kind(name, "ordinary", "environment", ordered=True)


def exact(name: str, family: str) -> Kind:
    """That of an environment which holds maths or code."""
    return _kind(name, "essential", family, ordered=False)


def _kind(name: str, importance: Importance, family: str, *, ordered: bool) -> Kind:
    key = name, family
    return _in_use.get(key) or _in_use.setdefault(key, _Environment(name, importance, ordered=ordered, family=family))
