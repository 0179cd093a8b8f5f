"""The columns and constraints in a table's brackets, or in ALTER TABLE."""

from __future__ import annotations

from fidelity.domains.dbschema import kinds
from fidelity.domains.dbschema.columns import Definition, read_definition
from fidelity.domains.dbschema.constraints import Constraint, opens_constraint, read_constraint
from fidelity.domains.dbschema.dialects import Dialect
from fidelity.domains.dbschema.kinds import Key
from fidelity.domains.dbschema.spelling import NAME, declared, folded, lookup
from fidelity.domains.dbschema.words import Words
from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import UnreadableError
from fidelity.tree import Group, Inherited, Node, Source, Value

_NAME = compiled(NAME)


class Elements:
    """Reads those of one file. They mostly repeat a few names and definitions, each of which is read once."""

    def __init__(self, source: Source, dialect: Dialect) -> None:
        self._source = source
        self._dialect = dialect
        self._definitions: dict[str, Definition] = {}
        self._constraints: dict[str, Constraint] = {}
        self._names: dict[str, tuple[Value, str, bool]] = {}
        #: The columns of the current table that are declared NULL.
        self.nullable: set[str] = set()

    def add(self, text: str, start: int, children: list[Node], keys: list[Key]) -> str | None:
        """Add a constraint; or a column, after its own constraints, and give the name to find it by."""
        dialect, end = self._dialect, start + len(text)
        try:
            if opens_constraint(text):
                if (constraint := self._constraints.get(text)) is None:
                    words = Words(dialect, text, 0, len(text))
                    constraint = self._constraints[text] = read_constraint(words)
                constraint.add_to(children, keys, start, end)
                return None
            if not (match := _NAME.match(text)):
                raise UnreadableError(f"expected a column or a constraint, found {text[:40]!r}")
            written, rest = match[0], text[match.end() :].lstrip()
            if (definition := self._definitions.get(rest)) is None:
                definition = self._definitions[rest] = read_definition(dialect, rest)
        except UnreadableError as error:
            children.append(self._source.raw(start, end, str(error)))
            return None
        if (known := self._names.get(written)) is None:
            spelled = declared(dialect, written)
            known = Value(kinds.NAME, spelled), lookup(dialect, spelled), written.lower() in dialect.reserved
            self._names[written] = known
        name, key, is_reserved = known
        for constraint, first, last in definition.constraints:
            if constraint.kind is not kinds.CHECK:
                own = Value(kinds.COLUMNS, name.shown, meaning=folded(dialect, name.shown))
                parts = [Inherited(own, (start, start + len(written))), *constraint.parts]
                constraint = constraint._replace(parts=parts, columns=(key,))
            constraint.add_to(children, keys, end - len(rest) + first, end - len(rest) + last)
        children.append(Group(kinds.COLUMN, (name, *definition.attributes), start, end, key=name.shown))
        if definition.says_null:
            self.nullable.add(key)
        if is_reserved:
            self.note_reserved(written, children[-1])
        return key

    def note_reserved(self, name: str, node: Node) -> None:
        self._source.problem("reserved-word", f"{name} is a reserved word, and needs quotes", node)
