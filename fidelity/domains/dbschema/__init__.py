"""SQL schemas, dumps and migrations of PostgreSQL, MySQL and SQLite.

Content: tables with their columns, constraints and options; indexes; rows; comments; and every other
statement, token by token.
Ignored: layout, the case of keywords, quotes that change nothing, synonyms of types, where a
constraint is declared, and the order of statements that do not depend on one another.

https://www.postgresql.org/docs/current/sql-createtable.html
https://dev.mysql.com/doc/refman/8.4/en/create-table.html
https://www.sqlite.org/lang_createtable.html
"""

from __future__ import annotations

from functools import partial

from fidelity.domains.dbschema.detection import PATTERN, SUFFIXES, is_written_in
from fidelity.domains.dbschema.dialects import DIALECTS
from fidelity.domains.dbschema.reconcile import reconcile
from fidelity.domains.dbschema.statements import read_script
from fidelity.tree import Domain, Format


def _format(name: str, pattern: str | None = None) -> Format:
    sniff = partial(is_written_in, name) if name != "sql" else None
    return Format(name, partial(read_script, DIALECTS[name]), SUFFIXES, pattern=pattern, sniff=sniff)


DOMAIN = Domain(
    "dbschema",
    [_format("sql"), _format("postgresql", PATTERN), _format("mysql"), _format("sqlite")],
    aliases=("sql", "ddl", "postgresql", "postgres", "mysql", "sqlite"),
    summary="SQL schemas, dumps and migrations: tables, columns, keys, indexes and rows",
    reconcile=reconcile,
)
