"""Move constraints that ALTER TABLE adds into their tables, where the two sides declare them differently."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice

from fidelity.domains.dbschema import kinds
from fidelity.domains.dbschema.kinds import Statement
from fidelity.tree import Node

_SUFFIXES = {kinds.PRIMARY_KEY: "pkey", kinds.UNIQUE: "key", kinds.FOREIGN_KEY: "fkey"}


def with_constraints_folded(seed: Node, candidate: Node, dialects: Collection[str]) -> tuple[Node, Node]:
    """The roots, whose tables also leave out what one side says and the database supplies for the other."""
    sides = [[node for node in root.children if isinstance(node, Statement)] for root in (seed, candidate)]
    tables = [_tables(side) for side in sides]
    counts = [Counter(node.digest for node in side) for side in sides]
    additions = [
        _additions(side, own, {digest for digest, count in mine.items() if count != others[digest]})
        for side, own, mine, others in zip(sides, tables, counts, counts[::-1], strict=True)
    ]
    replaced: list[dict[int, Node | None]] = [{}, {}]
    for name, table in tables[0].items():
        # pg_dump writes the schema out. That is a change to the table's name, and not to its constraints.
        other = tables[1].get(name) or tables[1].get(f"public.{name}") or tables[1].get(name.removeprefix("public."))
        if other is None or (other.effects.qualified != name and other.effects.qualified in tables[0]):
            continue
        added = additions[0].get(name, ()), additions[1].get(other.effects.qualified, ())
        if table.digest == other.digest and not all(added):
            continue
        pair = [_joined(table, added[0]), _joined(other, added[1])]
        if "mysql" not in dialects:
            pair = [_unnamed(pair[0], pair[1]), _unnamed(pair[1], pair[0])]
        # A file that shows no dialect may be for SQLite, whose primary keys take NULL.
        if "sql" not in dialects:
            pair = [_not_null_implied(pair[0], pair[1]), _not_null_implied(pair[1], pair[0])]
        for own, statements, joined, changes in zip((table, other), added, pair, replaced, strict=True):
            if joined is not own:
                changes[id(own)] = joined
                changes.update(dict.fromkeys(map(id, statements)))
    old, new = (
        root.with_children([changes.get(id(node), node) for node in root.children]) if changes else root
        for root, changes in zip((seed, candidate), replaced, strict=True)
    )
    return old, new


def _tables(statements: Sequence[Statement]) -> dict[str, Statement]:
    """Those that are created once, by their full names."""
    tables = [node for node in statements if node.kind is kinds.TABLE]
    counts = Counter(node.effects.qualified for node in tables)
    return {node.effects.qualified: node for node in tables if counts[node.effects.qualified] == 1}


def _additions(
    statements: Sequence[Statement], tables: dict[str, Statement], unmatched: Collection[int]
) -> dict[str, list[Statement]]:
    """For each table, the unmatched statements whose constraints would do the same in the table itself."""
    if not any(node.effects.constraints and node.digest in unmatched for node in statements):
        return {}
    # A table that is copied or inherited passes on the constraints that it has at that time.
    copied = {parent for node in statements for parent in node.effects.parents}
    written: dict[str, int] = {}
    created: dict[str, int] = {}
    barrier = -1
    additions: dict[str, list[Statement]] = {}
    for index, node in enumerate(statements):
        effects = node.effects
        if node.kind is kinds.TABLE:
            created[effects.qualified] = index
        elif effects.barrier:
            barrier = index
        elif not effects.constraints:
            # A dump sets the defaults of serial columns between a table and its keys.
            if not all(" set default " in child.meaning for child in node.children if not child.kind.loose):
                written.update(dict.fromkeys(effects.writes, index))
        elif node.digest in unmatched and effects.qualified in tables and effects.table.strip('"') not in copied:
            since = created.get(effects.qualified, -1)
            touched = effects.table, f"rows {effects.table}"
            is_apart = node.part != tables[effects.qualified].part
            if is_apart or (since > barrier and all(written.get(name, -1) < since for name in touched)):
                additions.setdefault(effects.qualified, []).append(node)
    return additions


def _joined(table: Statement, additions: Sequence[Statement]) -> Statement:
    added = [node.moved(each.shift - table.shift) for each in additions for node in each.effects.constraints]
    return table.changed(children=[*table.children, *added]) if added else table


def _unnamed(table: Statement, other: Statement) -> Statement:
    """Leave out a name that the other side does not give, if it is the one that the database would give."""
    others = {node.digest for node in other.children}
    children = list(table.children)
    for index, node in enumerate(children):
        if node.kind in _SUFFIXES and node.digest not in others:
            columns = next(part.meaning for part in node.children if part.kind is kinds.COLUMNS).split(", ")
            words = [table.effects.table, *(() if node.kind is kinds.PRIMARY_KEY else columns), _SUFFIXES[node.kind]]
            usual = "_".join(words).replace('"', "")
            parts = [part for part in node.children if part.kind is not kinds.NAME or part.meaning.strip('"') != usual]
            if (bare := node.changed(children=parts)).digest in others:
                children[index] = bare
    return table if children == list(table.children) else table.changed(children=children)


def _not_null_implied(table: Statement, other: Statement) -> Statement:
    """Leave out NOT NULL on a column of the primary key, if the other side has the key in its place.

    So `a INT PRIMARY KEY` is `a INT NOT NULL, PRIMARY KEY (a)`, and a NOT NULL that is simply lost is reported.
    """
    implied = (_primary_columns(table) & _primary_columns(other)) if _is_inline(other) > _is_inline(table) else set()
    silent = {
        node.key
        for node in other.children
        if node.kind is kinds.COLUMN
        and (node.key in implied or str(node.key).lower() in implied)
        and not any(part.kind is kinds.NULLABILITY for part in node.children)
    }
    children = list(table.children)
    for index, node in enumerate(children):
        if node.kind is kinds.COLUMN and node.key in silent:
            parts = [part for part in node.children if part.kind is not kinds.NULLABILITY or part.meaning != "not null"]
            if len(parts) < len(node.children):
                children[index] = node.changed(children=parts)
    return table if children == list(table.children) else table.changed(children=children)


def _primary_columns(table: Statement) -> set[str]:
    keys = (node for node in table.children if node.kind is kinds.PRIMARY_KEY)
    lists = (part.meaning for key in keys for part in key.children if part.kind is kinds.COLUMNS)
    return {name for names in lists for name in names.split(", ")}


def _is_inline(table: Statement) -> bool:
    """Whether the primary key is written in its column."""
    columns = [node for node in table.children if node.kind is kinds.COLUMN]
    keys = (node for node in table.children if node.kind is kinds.PRIMARY_KEY)
    return any(column.start <= key.start <= column.end for key in islice(keys, 1) for column in columns)
