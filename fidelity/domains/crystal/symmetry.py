"""The symmetry option: restate two descriptions of a structure so that only real differences remain.

Nothing is fitted or scaled. A site equals another only where an operator takes one to the other,
to the digits that are written. The cell is compared as it stands.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from fidelity.domains.crystal import tags
from fidelity.domains.crystal.folding import MOST_IMAGES, SITE_SYMMETRY, Fold, orbit_at
from fidelity.domains.crystal.operators import read_operator
from fidelity.domains.crystal.orbits import Neighbourhood, Orbit, Site, Symmetry, standing_for
from fidelity.domains.crystal.space_groups import P1, SpaceGroup, describes
from fidelity.domains.crystal.structures import Rows, Structure, cells_of
from fidelity.domains.crystal.values import Null
from fidelity.tree import Node

_GROUP_TAGS = (tags.HERMANN_MAUGUIN, tags.HALL, tags.GROUP_NUMBER, tags.CRYSTAL_SYSTEM)
_LEFT_OUT = ("site labels", "site symmetry", "space group of the expanded cell")


def in_one_description(seed: Node, candidate: Node, left_out: set[str]) -> tuple[Node, Node]:
    old, new = Structure(seed), Structure(candidate)
    sizes = [len(group) * len(side.sites) for side in (old, new) for group in side.groups]
    if not (old.sites and new.sites and old.groups) or max(sizes) > MOST_IMAGES:
        return seed, candidate
    if new.groups and (old.groups == [P1]) != (new.groups == [P1]):
        compact, expanded = (old, new) if new.groups == [P1] else (new, old)
        folds = [Fold(compact, expanded, group) for group in compact.groups]
        fold = min(folds, key=lambda fold: fold.faults)
        if fold.is_expansion:
            left_out.update(_LEFT_OUT)
            rows = fold.rows()
            true = _true_statements(new, P1 if new is expanded else fold.group)
            shared = [*SITE_SYMMETRY, tags.OPERATOR, tags.OPERATOR_ID, *true]
            # A false symbol that the seed has too must not look retained.
            same = [tag for tag in _GROUP_TAGS if _says_the_same(old, new, tag)]
            absent = [tag for tag in _GROUP_TAGS if tag not in new.items]
            old_rows, new_rows = rows if old is compact else reversed(rows)
            return old.rewritten(old_rows, [*shared, *same, *absent]), new.rewritten(new_rows, shared)
    return _by_equivalent_sites(old, new)


def _true_statements(structure: Structure, group: SpaceGroup) -> list[str]:
    """The tags that name the group as its operators have it, or leave it open."""
    stated = [child for child in structure.block.children if child.name in _GROUP_TAGS]
    false = {
        item.name
        for item in stated
        if not isinstance(item, Null) and not describes(str(item.name), item.meaning, group)
    }
    return [tag for tag in _GROUP_TAGS if tag in structure.items and tag not in false]


def _says_the_same(old: Structure, new: Structure, tag: str) -> bool:
    return tag in old.items and tag in new.items and old.items[tag].digest == new.items[tag].digest


def _by_equivalent_sites(old: Structure, new: Structure) -> tuple[Node, Node]:
    # Where a symbol leaves the origin open, only the operators of both origins are certain.
    groups = [group for group in old.groups if group in new.groups] or old.groups
    orbits = Symmetry(frozenset.intersection(*groups)).orbits(old.sites)
    old_rows: Rows = {}
    new_rows = _respelled_group(old, new)
    for orbit, site in _partners(orbits, new.sites):
        position, displacement = orbit.restated(site, orbit.fits(site))
        old_rows[id(orbit.site.row)], new_rows[id(site.row)] = [position.site], [position.image]
        if displacement:
            old_rows[id(orbit.site.displacement)] = [displacement.site]
            new_rows[id(site.displacement)] = [displacement.image]
    return old.rewritten(old_rows), new.rewritten(new_rows)


def _partners(orbits: Sequence[Orbit], sites: Sequence[Site]) -> Iterable[tuple[Orbit, Site]]:
    """Sites pair by their labels, and where those are new or repeated, by their places."""
    labels = Counter(orbit.site.label for orbit in orbits), Counter(site.label for site in sites)
    named = {
        orbit.site.label: orbit for orbit in orbits if labels[0][orbit.site.label] == labels[1][orbit.site.label] == 1
    }
    rest = Neighbourhood([orbit for orbit in orbits if orbit.site.label not in named])
    taken = set()
    for site in sites:
        if site.label in named:
            yield named[site.label], site
        elif found := orbit_at(site, (orbit for orbit in rest.near(site) if orbit not in taken)):
            taken.add(found[0])
            yield found[0], site


def _respelled_group(old: Structure, new: Structure) -> Rows:
    """The candidate's operators that differ by a whole cell, and its symbol in another spelling, as the seed's."""
    rows: Rows = {}
    if old.operator_table and new.operator_table:
        cells = (cells_of(row).get(tags.OPERATOR) for row in old.operator_table.rows)
        spelled = {operator.in_cell(): cell for cell in cells if cell and (operator := read_operator(cell.meaning))}
        for row in new.operator_table.rows:
            cell = cells_of(row).get(tags.OPERATOR)
            if cell and (operator := read_operator(cell.meaning)) and (same := spelled.get(operator.in_cell())):
                children = [standing_for(cell, same) if each is cell else each for each in row.children]
                rows[id(row)] = [row.changed(children=children)]
    symbol, other = (side.items.get(tags.HERMANN_MAUGUIN) for side in (old, new))
    if symbol and other and symbol.digest != other.digest and _name_one_group(old, new, symbol, other):
        rows[id(other)] = [standing_for(other, symbol)]
    return rows


def _name_one_group(old: Structure, new: Structure, *symbols: Node) -> bool:
    return old.groups == new.groups and all(
        describes(tags.HERMANN_MAUGUIN, symbol.meaning, group) for symbol in symbols for group in old.groups
    )
