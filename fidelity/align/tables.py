"""Align the columns of two tables, so that a change to a column is one change."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from operator import mul

from fidelity.align import severity
from fidelity.align.collector import Findings
from fidelity.align.columns import Strip, match_columns, strips_of
from fidelity.align.findings import ChangeKind, Finding
from fidelity.align.places import Place, described, path_of
from fidelity.align.scans import digests_of
from fidelity.tree import Group, Node, Table

_QUOTED_CELLS = 8


def align_columns(seed: Place, candidate: Place, findings: Findings) -> tuple[Place, Place, list[tuple[Place, Place]]]:
    """Report what happened to the columns.

    Returns both tables as rows that have only the shared columns, and the pairs of headers to compare.
    """
    old, new = seed.node, candidate.node
    assert isinstance(old, Table) and isinstance(new, Table)
    if _same_columns(old, new):
        return _rows(seed, old.rows), _rows(candidate, new.rows), []
    old_strips, new_strips = strips_of(old), strips_of(new)
    matching, replaced = match_columns(old_strips, new_strips)
    old_columns, new_columns = old.columns, new.columns
    gone, fresh = matching.free()
    pairs = matching.pairs()
    old_rows = _with_columns(old, dict.fromkeys(old_columns[i].name for i in gone))
    names = {new_columns[j].name: old_columns[i].name for i, j in pairs if new_columns[j].name != old_columns[i].name}
    # A row that has only new columns is a new row.
    new_rows = _with_columns(new, names | dict.fromkeys(new_columns[j].name for j in fresh), keep_emptied=True)
    seed_rows, candidate_rows = _rows(seed, old_rows), _rows(candidate, new_rows)

    lost = _weights(seed, seed_rows, gone)
    gained = _weights(candidate, candidate_rows, fresh)
    for i, j in replaced:
        finding = _column_finding("corrupted", seed.child(i), old_strips[i], candidate.child(j), new_strips[j])
        finding.corruption = lost.pop(i)
        del gained[j]
        findings.add(finding, seed.child(i))
    for i, weight in lost.items():
        if old_columns[i].kind.optional:
            continue
        finding = _column_finding("deleted", seed.child(i), old_strips[i], None, None)
        finding.deletion = weight
        findings.add(finding, seed.child(i))
    for j, weight in gained.items():
        if new_columns[j].kind.optional:
            continue
        finding = _column_finding("added", None, None, candidate.child(j), new_strips[j])
        finding.addition = weight
        findings.add(finding, candidate.child(j))
    for i in matching.moved():
        j = matching.forward[i]
        finding = _column_finding("moved", seed.child(i), old_strips[i], candidate.child(j), new_strips[j])
        finding.severity = severity.of_kind(old_columns[i].kind)
        share = (old_columns[i].weight + old_strips[i].weight) / (seed_rows.weight or 1) / 2
        findings.weigh_later(finding, [seed_rows], partial(mul, share))
        findings.add(finding, seed.child(i))
    return seed_rows, candidate_rows, _headers(seed, candidate, pairs, findings)


def _same_columns(seed: Table, candidate: Table) -> bool:
    columns = digests_of(seed.columns)
    if columns != digests_of(candidate.columns):
        return False
    old, new = digests_of(seed.children[len(columns) :]), digests_of(candidate.children[len(columns) :])
    return 2 * sum(map(set(new).__contains__, old)) >= min(len(old), len(new))


def _rows(table: Place, rows: Sequence[Node]) -> Place:
    node = table.node
    group = Group(node.kind, rows, node.start, node.end, node.name)
    group.shift, group.scale = node.shift, node.scale
    return table.holding(group)


def _with_columns(
    table: Table, names: Mapping[str | None, str | None], *, keep_emptied: bool = False
) -> Sequence[Node]:
    """The rows, with the cells of the given columns renamed, or removed for None."""
    if not names:
        return table.rows
    renamed: dict[int, Node] = {}  # rows may share their cells
    rows = []
    for number, row in enumerate(table.rows, 1):
        if not isinstance(row, Group) or not any(cell.name in names for cell in row.children):
            rows.append(row)
            continue
        cells = []
        for cell in row.children:
            if cell.name not in names:
                cells.append(cell)
            elif names[cell.name] is not None:
                cells.append(renamed.get(id(cell)) or renamed.setdefault(id(cell), cell.changed(name=names[cell.name])))
        if cells:
            untitled = row.title is None and row.key is None
            rest = row.changed(children=cells, title=f"{row.kind.name} {number}" if untitled else row.title)
            # The cells weigh what they did, or one number would take over the weight of another that is gone.
            rest.scale = row.scale
            rest.weight = sum(_weight_in(row, cell) for cell in cells)
            rest.essential = row.scale * sum(cell.essential for cell in cells)
            rows.append(rest)
        elif keep_emptied:
            rows.append(row)
    return rows


def _weight_in(row: Node, cell: Node) -> float:
    return cell.weight + cell.essential * (row.scale - 1)


def _weights(table: Place, rows: Place, columns: list[int]) -> dict[int, float]:
    """Share among the columns the weight that the table has and its remaining rows have not."""
    if not columns:
        return {}
    assert isinstance(table.node, Table)
    cells = sum(row.weight for row in table.node.rows) - sum(row.weight for row in rows.node.children)
    names = {index: table.node.children[index].name for index in columns}
    own = dict.fromkeys(names.values(), 0.0)
    for row in table.node.rows:
        for cell in row.children:
            if cell.name in own:
                own[cell.name] += _weight_in(row, cell)
    total = sum(own.values()) or 1
    return {index: table.child(index).weight + cells * own[name] / total for index, name in names.items()}


def _column_finding(
    kind: ChangeKind, seed: Place | None, old: Strip | None, candidate: Place | None, new: Strip | None
) -> Finding:
    place = seed or candidate
    assert place
    nodes = [
        node for each in (seed and seed.node, old, candidate and candidate.node, new) if each for node in each.children
    ]
    finding = Finding(kind, path_of(place), severity.of_nodes(nodes))
    if seed and old:
        finding.before, finding.seed = _quote(seed, old), seed.extent
    if candidate and new:
        finding.after, finding.candidate = _quote(candidate, new), candidate.extent
    return finding


def _quote(column: Place, strip: Strip) -> str:
    cells = [cell.shown or described(cell) for cell in strip.children[:_QUOTED_CELLS]]
    more = f", … ({len(strip.children):,} cells)" if len(strip.children) > _QUOTED_CELLS else ""
    header = "".join(f"{node.shown or described(node)}: " for node in column.node.children)
    return f"{header}{', '.join(cells)}{more}".removesuffix(": ")


def _headers(
    seed: Place, candidate: Place, pairs: list[tuple[int, int]], findings: Findings
) -> list[tuple[Place, Place]]:
    headers = []
    for i, j in pairs:
        old, new = seed.child(i), candidate.child(j)
        new.twin = old
        if old.node.children and new.node.children:
            headers.append((old.child(0), new.child(0)))
        elif old.node.children:
            findings.deleted([old.child(0)])
        elif new.node.children:
            findings.added([new.child(0)])
    return headers
