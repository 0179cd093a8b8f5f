"""The kinds of node in a notebook, apart from those of Python and Markdown."""

from fidelity.tree import Kind

NOTEBOOK = Kind("notebook", "essential", ordered=True)

#: By `cell_type`. The order of what a cell holds matters as it does in a program, or in a page.
CELLS = {
    "code": Kind("code cell", "essential", ordered=True, family="notebook cell"),
    "markdown": Kind("markdown cell", ordered=True, family="notebook cell"),
    "raw": Kind("raw cell", ordered=True, family="notebook cell"),
}
EMPTY_CELLS = {name: Kind(kind.name, "remark", ordered=True, family="notebook cell") for name, kind in CELLS.items()}
CELL_TYPE = Kind("cell type", "essential")
#: The text of a cell whose type was changed.
SAME_SOURCE = Kind("source", "essential")
BREAK = Kind("cell break", "remark")

CODE_LINE = Kind("line", "essential")
RAW_LINE = Kind("line")
BLANK_LINE = Kind("line", "remark")

OUTPUTS = Kind("outputs", "remark")
#: The part of the outputs that both sides have.
SAME_OUTPUTS = Kind("same outputs", "remark")
ATTACHMENT = Kind("attachment")
#: A member that the format does not know.
FIELD = Kind("field")

METADATA = Kind("metadata", "remark", loose=True)
CELL_METADATA = Kind("metadata", "remark")
OBJECT = Kind("object", "remark", family="setting", step="item")
ARRAY = Kind("array", "remark", ordered=True, family="setting", step="item")
SET = Kind("array", "remark", family="setting", step="item")
#: Metadata that decides how a notebook is run or converted.
SETTING = Kind("setting", step="item")
NOTE = Kind("note", "remark", family="setting", step="item")
