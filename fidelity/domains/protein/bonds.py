"""`CONECT` records, which point at atoms by their serial numbers.

Labelling every atom would cost more than reading it. So a bond's end holds the place and the position of its atom,
and only where the bonds of two entries differ do the ends become references, for the aligner to resolve.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fidelity.domains.protein.atoms import ATOM, RESIDUE
from fidelity.domains.protein.lines import Line, note, note_about
from fidelity.tree import Group, Kind, Node, Reference, Source, Value, rewrite

MODEL = Kind("model", "essential", joins=True)
BONDS = Kind("bonds", joins=True)
BONDED = Kind("bonded atom", "essential")
END = Kind("atom", "essential")

_COVALENT = 4
#: The names of a model, a chain, a residue and an atom.
Address = tuple[str | None, ...]


class _End(Value):
    __slots__ = ("address", "serial")

    address: Address
    serial: str


def _residues(records: Sequence[Node]) -> Iterator[tuple[Address, Node]]:
    for model in records:
        for chain in model.children if model.kind is MODEL else ():
            for residue in chain.children:
                if residue.kind is RESIDUE:
                    yield (model.name, chain.name, residue.name), residue


def _meaning(address: Address, atom: Node) -> str:
    return f"{' '.join(map(str, address))} at {atom.children[0].meaning}"


def read_bonds(source: Source, lines: Sequence[Line], models: Sequence[Node]) -> Node:
    serials = [[line[at : at + 5].strip().lstrip("0") for at in range(6, len(line), 5)] or [""] for _, line in lines]
    targets = _targets(source, models, {serial for row in serials for serial in row})

    def end_at(line: Line, index: int, serial: str) -> _End:
        start = line[0] + 6 + 5 * index
        end = min(start + 5, line[0] + len(line[1]))
        if serial not in targets:
            note(source, "undefined-atom", f"no atom has the serial number {serial}", (start, source.text[start:end]))
        address, shown, meaning = targets.get(serial) or ((), f"atom {serial}", f"atom {serial}")
        name = "from" if index == 0 else None if index <= _COVALENT else "hydrogen bond or salt bridge"
        node = _End(END, shown, start, end, name, meaning, name or f"to {shown}")
        node.address, node.serial = address, serial
        return node

    def read(start: int, end: int) -> Node:
        # An atom with more than four bonds takes several lines.
        ends: dict[str, list[_End]] = {}
        for line, (own, *others) in zip(lines, serials, strict=True):
            if own not in ends:
                ends[own] = [end_at(line, 0, own)]
            ends[own] += [end_at(line, index, serial) for index, serial in enumerate(others, 1) if serial]
        records = [Group(BONDED, each, each[0].start - 6, each[-1].end, title=each[0].shown) for each in ends.values()]
        return Group(BONDS, records, start, end, "CONECT")

    return source.record(lines[0][0], lines[-1][0] + len(lines[-1][1]), read, tuple(targets.items()))


def _targets(source: Source, models: Sequence[Node], wanted: set[str]) -> dict[str, tuple[Address, str, str]]:
    """The address, name and meaning of the first atom with each serial number: later models repeat the numbers."""
    text = source.text
    targets: dict[str, tuple[Address, str, str]] = {}
    for above, residue in _residues(models):
        for atom in residue.children:
            at = atom.start + residue.shift
            # A sixth digit spills to either side.
            serial = text[at + 5 : at + 12].lstrip("M 0").rstrip()
            if serial not in wanted or atom.kind is not ATOM:
                continue
            if serial not in targets:
                address = (*above, atom.name)
                targets[serial] = address, " ".join(filter(None, address[1:])), _meaning(address, atom)
            elif targets[serial][0][0] == above[0]:
                message = f"CONECT cannot tell this atom from {targets[serial][1]}, which has its serial number"
                note_about(source, "repeated-serial", message, _meaning(above, atom), (at + 6, at + 11))
    return targets


def link_bonds(seed: Node, candidate: Node) -> tuple[Node, Node]:
    old, new = ([node for node in root.children if node.kind is BONDS] for root in (seed, candidate))
    if not old or not new or [node.digest for node in old] == [node.digest for node in new]:
        return seed, candidate
    # An atom that only one side bonds needs a label on both, to be known as the same atom.
    bonded = {end.address for bonds in (*old, *new) for end in _ends(bonds)}
    return _with_references(seed, bonded), _with_references(candidate, bonded)


def _ends(bonds: Node) -> Iterator[_End]:
    return (end for record in bonds.children for end in record.children if isinstance(end, _End))


def _with_references(root: Node, bonded: set[Address]) -> Node:
    serials = {end.meaning: end.serial for node in root.children if node.kind is BONDS for end in _ends(node)}
    # Files that were pooled may each count their atoms from 1.
    unique = len(set(serials.values())) == len(serials)
    labels = {meaning: serial if unique else meaning for meaning, serial in serials.items()}
    unclaimed = dict(labels)
    holders = {address[:length] for address in bonded for length in range(1, 5)}

    def labelled(node: Node, above: Address) -> Node:
        address = (*above, node.name)
        if address not in holders:
            return node
        if node.kind is ATOM:
            meaning = _meaning(address, node)
            return node.changed(label=unclaimed.pop(meaning, (meaning, node.start)))
        return node.changed(children=[labelled(child, address) for child in node.children])

    def pointing(node: Node) -> Node:
        if not isinstance(node, _End):
            return node
        return Reference(
            END, node.shown, node.start, node.end, node.name, target=labels[node.meaning], title=node.title
        )

    models = [labelled(node, ()) if node.kind is MODEL else node for node in root.children]
    return root.changed(children=[rewrite(node, pointing) if node.kind is BONDS else node for node in models])
