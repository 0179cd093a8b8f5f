"""References between the tables of a feed that lead nowhere."""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.domains.transit.schema import REFERRING, TARGETS
from fidelity.domains.transit.tables import FeedTable
from fidelity.tree import Source

_QUOTED = 3
_Feed = dict[str, list[tuple[Source, FeedTable]]]


def check_references(tables: Sequence[tuple[Source, FeedTable]]) -> None:
    """Note one problem for each sort of thing that a feed misses, at the first row that names one."""
    feeds: dict[str, _Feed] = {}
    for source, table in tables:
        feed = feeds.setdefault((table.name or "").rpartition("/")[0], {})
        feed.setdefault(table.role, []).append((source, table))
    for feed in feeds.values():
        _check_feed(feed)


def _check_feed(by_role: _Feed) -> None:
    if len(by_role) < 2:
        return  # a table on its own is no feed
    for thing, (homes, _) in TARGETS.items():
        defined = set().union(
            *(table.ids.get(f"{thing}_id", ()) for home in homes for _, table in by_role.get(home, ()))
        )
        dangling = [
            (source, table, field, missing)
            for role, field in REFERRING[thing]
            for source, table in by_role.get(role, ())
            if (missing := table.ids.get(field, set()) - defined)
        ]
        if dangling:
            _report(thing, homes, dangling)


def _report(thing: str, homes: Sequence[str], dangling: Sequence[tuple[Source, FeedTable, str, set[str]]]) -> None:
    rows = [
        (source, table, row)
        for source, table, field, missing in dangling
        for row in table.rows
        for cell in row.children
        if cell.name == field and cell.meaning in missing
    ]
    ids = sorted(set().union(*(missing for *_, missing in dangling)))
    listed = ", ".join(each[:60] for each in ids[:_QUOTED])
    more = f" and {len(ids) - _QUOTED:,} more" if len(ids) > _QUOTED else ""
    places = ", ".join(dict.fromkeys(table.role for _, table, _, _ in dangling))
    count = "1 reference" if len(rows) == 1 else f"{len(rows):,} references"
    message = f"{count} in {places} to no {thing} in {' or '.join(homes)}: {listed}{more}"
    source, table, row = rows[0]
    source.problem(f"undefined-{thing}", message, at=(row.start + table.shift, row.end + table.shift), about=ids)
