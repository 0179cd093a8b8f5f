"""The cells of a table that is read from text. Rows share them, since most values recur."""

from __future__ import annotations

from collections.abc import Sequence
from operator import getitem

from fidelity.tree import NOWHERE, Kind, Node, Value
from fidelity.tree.twins import twinned

_LONG_INTEGER = 20  # digits


@twinned
class ColumnCells(dict[str, Node | None]):
    """The cells of one column by their text, each made once. None stands for a blank.

    The commonest cell is an integer with no sign and no leading zero. It is of this `form` and `kind`, and
    means what it shows. A subclass reads the others.
    """

    __slots__ = ("form", "kind", "name", "title")

    form: type[Value]
    kind: Kind
    name: str
    title: object

    def read(self, text: str) -> Node:
        """A cell from its text, which has no white space around it."""
        raise NotImplementedError

    def __missing__(self, field: str) -> Node | None:
        cell: Node | None = None
        if field.isdigit() and field[0] != "0" and field.isascii() and len(field) < _LONG_INTEGER:
            cell = self.form(self.kind, field, NOWHERE, NOWHERE, self.name, field, self.title)
        elif text := field.strip():
            cell = self.read(text)
        self[field] = cell
        return cell


@twinned
def filled_cells(columns: Sequence[ColumnCells], fields: Sequence[str]) -> list[Node]:
    """A row's cells, without the blank ones."""
    return [*filter(None, map(getitem, columns, fields))]
