"""The two ways of drawing a benzene ring, between which a toolkit chooses anew each time it writes one."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from fidelity.tree import Node

#: A bond, as the positions of its atoms.
Ends = frozenset[str]

_RING = 6


def as_in_seed(seed: Node, candidate: Node, equal: set[int]) -> Node:
    """The candidate, with its aromatic rings drawn as the seed has them. It needs atoms that kept their places."""
    originals: dict[Hashable, list[Node]] = {}
    for molecule in reversed(seed.children):
        if molecule.digest not in equal:
            originals.setdefault(_identity(molecule), []).append(molecule)
    molecules = [
        _redrawn(same.pop(), node) if node.digest not in equal and (same := originals.get(_identity(node))) else node
        for node in candidate.children
    ]
    return candidate if molecules == candidate.children else candidate.with_children(molecules)


def _positions(molecule: Node) -> dict[Hashable, str]:
    return {node.label: node.children[1].meaning for node in molecule.children if node.kind.name == "atom"}


def _identity(molecule: Node) -> Hashable:
    return molecule.key, frozenset(_positions(molecule).values())


def _bonds(molecule: Node) -> dict[Ends, Node]:
    positions = _positions(molecule)
    if len(set(positions.values())) < len(positions):
        return {}
    bonds = (node for node in molecule.children if node.kind.name == "bond")
    return {frozenset([positions.get(end.shown, "") for end in bond.children[:2]]): bond for bond in bonds}


def _order(bond: Node) -> str:
    return bond.children[2].meaning


def _redrawn(seed: Node, candidate: Node) -> Node:
    old, new = _bonds(seed), _bonds(candidate)
    flipped = [
        ends
        for ends, bond in new.items()
        if len(ends) == 2 and ends in old and {_order(bond), _order(old[ends])} == {"single", "double"}
    ]
    if len(flipped) < _RING:
        return candidate
    unsaturated = {atom for ends, bond in new.items() if _order(bond) == "double" for atom in ends}
    around = _by_atom([ends for ends in new if len(ends) == 2 and ends <= unsaturated])
    at_atom = _by_atom(flipped)
    redrawn = {}
    for part in _parts(flipped, at_atom):
        alternates = all(
            len(pair := at_atom[atom]) == 2 and _order(new[pair[0]]) != _order(new[pair[1]])
            for ends in part
            for atom in ends
        )
        if alternates and all(_is_in_ring(ends, around) for ends in part):
            for ends in part:
                first, second, _, *rest = new[ends].children
                redrawn[id(new[ends])] = new[ends].with_children([first, second, old[ends].children[2], *rest])
    return candidate.with_children([redrawn.get(id(node), node) for node in candidate.children])


def _by_atom(bonds: list[Ends]) -> dict[str, list[Ends]]:
    found: dict[str, list[Ends]] = {}
    for ends in bonds:
        for atom in ends:
            found.setdefault(atom, []).append(ends)
    return found


def _parts(bonds: list[Ends], at_atom: dict[str, list[Ends]]) -> Iterator[list[Ends]]:
    """The bonds in chains, which an atom with more than two of them breaks."""
    seen = set()
    for first in bonds:
        if first not in seen:
            seen.add(first)
            part = [first]
            for ends in part:
                fresh = {other for atom in ends if len(at_atom[atom]) == 2 for other in at_atom[atom]} - seen
                seen |= fresh
                part += fresh
            yield part


def _is_in_ring(ends: Ends, around: dict[str, list[Ends]]) -> bool:
    """Whether the bond lies in a ring of six atoms that each have a double bond, and so three neighbours at most."""
    first, last = ends
    paths = [[first]]
    for _ in range(_RING - 1):
        steps = ((path, bonds) for path in paths if len(bonds := around.get(path[-1], ())) <= 3)
        paths = [[*path, atom] for path, bonds in steps for bond in bonds for atom in bond if atom not in path]
    return any(path[-1] == last for path in paths)
