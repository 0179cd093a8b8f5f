"""Problems between statements: a foreign key to nothing, and a table that is used before it exists."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import cast

from fidelity.domains.dbschema import kinds
from fidelity.domains.dbschema.dialects import Dialect
from fidelity.domains.dbschema.kinds import Key, Statement
from fidelity.domains.dbschema.session import Session
from fidelity.domains.dbschema.spelling import NAME, declared, lookup
from fidelity.syntax.patterns import compiled
from fidelity.tree import RAW, Node, Source

_CREATED = compiled(rf"(?i)create\s++table\s++(?:if not exists\s++)?(?:(?:{NAME})\.)?({NAME})")

#: The columns of each table, or None where they are not all known.
_Tables = dict[str, Collection[str] | None]


def check_document(source: Source, dialect: Dialect, records: Sequence[Node]) -> None:
    """Check one file. A key may point into another, so the keys are checked once the last has been read."""
    statements = [record for record in records if isinstance(record, Statement)]
    _check_order(source, dialect, statements)
    files = cast("list[tuple[Source, list[Statement]]]", source.shared.setdefault("statements", []))
    files.append((source, statements))
    # A table that could not be read has its own problem, and the keys to it need none.
    unread = cast("list[str]", source.shared.setdefault("unread tables", []))
    heads = (_CREATED.match(record.meaning) for record in records if record.kind is RAW)
    unread += [lookup(dialect, declared(dialect, head[1])) for head in heads if head]
    if "last" not in source.shared:
        readable = (each for each in reversed(source.siblings) if each.format_name and each.text.strip())
        source.shared["last"] = next(readable, source)
    if source.shared["last"] is not source:
        return
    tables = _tables([statement for _, own in files for statement in own]) | dict.fromkeys(unread)
    # A migration that creates no table is about tables that are elsewhere.
    for file, own in files if tables else ():
        for statement in own:
            for key in statement.effects.keys:
                if key.target:
                    _check_key(file, statement, key, tables)


def _tables(statements: Sequence[Statement]) -> _Tables:
    tables: _Tables = {}
    for statement in statements:
        effects = statement.effects
        if effects.creates:
            tables[effects.table] = None if effects.table in tables else effects.columns
        elif statement.kind is kinds.ALTERATION and (effects.removes or effects.table in tables):
            tables.update(dict.fromkeys(name for name in effects.writes if " " not in name))
    return tables


def _check_key(source: Source, statement: Statement, key: Key, tables: _Tables) -> None:
    if key.target not in tables:
        message = f"the foreign key refers to {key.target}, which is not created"
        source.problem("undefined-table", message, key.node.moved(statement.shift))
        return
    for table, names in ((key.target, key.target_columns), (statement.effects.table, key.columns)):
        columns = tables.get(table)
        for name in names:
            if columns is not None and name not in columns:
                source.problem("undefined-column", f"{table} has no column {name}", key.node.moved(statement.shift))
                return


def _check_order(source: Source, dialect: Dialect, statements: Sequence[Statement]) -> None:
    # The files that a script was split into run under its settings.
    session = cast("Session", source.shared.setdefault("session", Session(checks_references=dialect.name != "sqlite")))
    existing: set[str] = set()
    awaited: dict[str, Statement] = {}

    def provide(name: str, what: str) -> None:
        existing.add(name)
        if user := awaited.pop(name, None):
            source.problem("used-before-defined", f"{what} is created only after this statement", user)

    for statement in statements:
        effects = statement.effects
        if effects.settings:
            session.apply(effects.settings)
        if effects.creates:
            provide(effects.table, effects.table)
        elif effects.table and effects.table not in existing:
            awaited.setdefault(effects.table, statement)
        for key in effects.keys:
            if not key.target:
                for name in key_names(effects.table, key):
                    provide(name, f"the key of {effects.table}")
        for key in effects.keys:
            if key.target and session.needs_tables:
                needed = key_names(key.target, key)[0] if key.target in existing else key.target
                if needed not in existing:
                    awaited.setdefault(needed, statement)
        for name in effects.removes:
            # So it was there before the script began.
            awaited.pop(name, None)


def key_names(table: str, key: Key) -> list[str]:
    """What a unique key of the table provides, or what a foreign key to it needs."""
    name = f"key {table} {' '.join(sorted(key.target_columns if key.target else key.columns))}"
    return [name, f"key {table} "] if key.node.kind is kinds.PRIMARY_KEY else [name]
