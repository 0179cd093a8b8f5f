"""The sorts of node, and what a statement does to the database."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from fidelity.tree import Group, Kind, Node

SCHEMA = Kind("schema")
#: Holds the statements that depend on one another and stand in another order on the two sides.
SEQUENCE = Kind("dependent statements", "essential", ordered=True)

TABLE = Kind("table", "essential", ordered=True)
ALTERATION = Kind("alter table", "essential", ordered=True)
DATA = Kind("data", ordered=True)
CREATE_INDEX = Kind("create index", "essential", family="create index")
CREATE_UNIQUE_INDEX = Kind("create unique index", "essential", family="create index")
STATEMENT = Kind("statement", "essential", ordered=True)

NAME = Kind("name", "essential", loose=True)
ON_TABLE = Kind("on table", "essential", loose=True)
OPTION = Kind("option", loose=True)
VERSION = Kind("version", loose=True)
CLAUSE = Kind("clause", "essential")
#: A clause that shapes no data: of a setting, a privilege or a description.
PLAIN_CLAUSE = Kind("words", step="clause")
BODY = Kind("body", "essential")
LABEL = Kind("value", "essential")

COLUMN = Kind("column", "essential", record=True)
TYPE = Kind("type", "essential")
NULLABILITY = Kind("nullability", "essential", family="attribute")
DEFAULT = Kind("default", "essential", family="attribute")
ATTRIBUTE = Kind("attribute", "essential", loose=True)
DESCRIPTION = Kind("description", family="attribute")

PRIMARY_KEY, UNIQUE, FOREIGN_KEY, CHECK, INDEX, EXCLUSION = (
    Kind(name, "essential", loose=True, family="constraint")
    for name in ("primary key", "unique", "foreign key", "check", "index", "exclusion")
)
COLUMNS = Kind("columns", "essential")
REFERENCES = Kind("references", "essential")
REFERENCED_COLUMNS = Kind("referenced columns", "essential")
CONDITION = Kind("condition", "essential")

ROW = Kind("row")
CELL = Kind("cell", "essential")


#: Written by a statement that may read or write the rows of any table, through a view or a trigger.
ANY_ROWS = "any rows"
#: Written by a statement that drops or reshapes an object. What else rests on that object, the script may not show.
DEPENDENCIES = "unseen dependencies"


class Key(NamedTuple):
    """A primary or unique key; or a foreign key, if it has a `target`."""

    node: Node
    columns: Sequence[str]
    target: str = ""
    target_columns: Sequence[str] = ()


class Effects(NamedTuple):
    """What a statement does. Objects go by their names without a schema, in the spelling that finds them.

    table: the one that it creates, or that must exist for it. `qualified` is that name in full.
    columns: those of the table that it creates, unless some come from elsewhere.
    reads, writes: objects, and aspects of them such as `rows users`. Statements may change places
        unless one writes what the other reads or writes.
    settings: variables of the session, with their new values.
    barrier: its effects are unknown, so nothing may pass it.
    constraints: all that it does is to add these to the table.
    parents: what its table may take its columns from.
    fires: it creates a trigger or a rule, which may do anything when the table's rows change.
    """

    table: str = ""
    qualified: str = ""
    creates: bool = False
    removes: Sequence[str] = ()
    columns: Collection[str] | None = None
    keys: Sequence[Key] = ()
    reads: Collection[str] = ()
    writes: Collection[str] = ()
    settings: Sequence[tuple[str, str]] = ()
    barrier: bool = False
    constraints: Sequence[Node] = ()
    parents: Collection[str] = ()
    fires: bool = False


class Statement(Group):
    """part: which file it stands in, if the document has several and their names give them no order."""

    __slots__ = ("effects", "part")

    def __init__(
        self, kind: Kind, children: Sequence[Node], start: int, end: int, title: str, effects: Effects, hint: str = ""
    ) -> None:
        super().__init__(kind, children, start, end, key=f"{title} {hint}" if hint else title, title=title)
        self.effects = effects
        self.part = 0
