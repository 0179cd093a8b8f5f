"""The nodes of a connection table: its atoms and bonds with their fields, and all that points to them."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import cast

from fidelity.domains.molecule.parity import parity_of
from fidelity.domains.molecule.skeleton import ELEMENT, ORDER, Bond
from fidelity.domains.molecule.table import CHEMISTRY, CIS_OR_TRANS, PROPERTY, ConnectionTable, Entry, Field, Fields
from fidelity.tree import Formula, Group, Kind, Node, Reference, Ring, Value, placed_children

WEDGE = Kind("stereo", "essential")
WEDGE_IN_3D = Kind("wedge in 3D", "essential", family="stereo")
SGROUP = Kind("Sgroup", record=True)
COLLECTION = Kind("collection", record=True)
MEMBERS = Kind("members")
MEMBER_BOND = Kind("bond", "essential", family="member")

_NAMES = {
    "CHG": "charge",
    "RAD": "radical",
    "MASS": "isotope",
    "VAL": "valence",
    "CFG": "parity",
    "HCOUNT": "hydrogen count",
    "TOPO": "topology",
    "RXCTR": "reacting centre",
}
_ESSENTIAL = {"CHG", "RAD", "MASS", "mass difference", "VAL", "CFG", "HCOUNT"}
_WEDGES = {"1": "up", "2": "either", "3": "down"}
_LISTS_OF_ATOMS = {"ATOMS": "atoms", "PATOMS": "parent atoms", "ENDPTS": "end points"}
_LISTS_OF_BONDS = {"BONDS": "bonds", "XBHEAD": "head bonds"}
# Fields and lines that have the numbers of atoms, or of bonds, among other values.
_WITH_ATOMS = {"SAP", "ATTCHORD"}
_WITH_BONDS = {"CSTATE", "SBV", "XBCORR", "CRS", "M  ZBO"}
_BARE_IONS = {"1": "Li Na K Rb Cs Fr", "2": "Be Mg Ca Sr Ba Ra", "3": "Al Ga In Tl"}


class Builder:
    def __init__(self, table: ConnectionTable) -> None:
        self._table = table
        self._atoms = self._indexes("atom", [atom.label for atom in table.atoms], table.atoms)
        self._bonds = self._indexes("bond", [bond.number for bond in cast("list[Bond]", table.bonds)], table.bonds)
        self._indexes("Sgroup", [entry.words[0] for entry in table.sgroups], table.sgroups)

    def nodes(self) -> list[Node]:
        table, known = self._table, self._atoms
        atoms, bonds = table.atoms[:], table.bonds[:]
        for index, fields in table.atom_fields.items():
            if fields:
                atoms[index] = self._atom(atoms[index], fields)
        for index, fields in table.bond_fields.items():
            bonds[index] = self._bond(bonds[index], fields)
        for bond in table.bonds:
            first, second, _ = bond.children
            if first.shown not in known or second.shown not in known:
                self._references([first.shown, second.shown], (bond.start, bond.end))
        return [*atoms, *bonds, *self._others(), *table.others]

    def _others(self) -> Iterator[Node]:
        for (number, kind), fields, start, end in self._table.sgroups:
            values = [Value(PROPERTY, kind, name="type"), *self._fields(fields)]
            yield Group(SGROUP, values, start, end, title=f"Sgroup {number}", label=f"Sgroup {number}")
        for (name,), fields, start, end in self._table.collections:
            yield Group(COLLECTION, [Value(CHEMISTRY, name, name="name"), *self._fields(fields)], start, end, key=name)
        for line in self._table.unknown:
            title = line.text[:6] if line.text[1:3] == "  " else line.text.split()[0][:40]
            yield self._as_written(CHEMISTRY, line, title).changed(title=title)

    def _indexes(self, what: str, numbers: list[Hashable], entries: Sequence[Node | Entry]) -> dict[Hashable, int]:
        last = dict(zip(numbers, range(len(numbers)), strict=True))
        if len(last) < len(numbers):
            for index, (number, entry) in enumerate(zip(numbers, entries, strict=True)):
                if last[number] != index:
                    self._table.problem("repeated-number", f"{what} {number} is there twice", (entry.start, entry.end))
        return last

    @cached_property
    def _neighbours(self) -> dict[Hashable, list[str]]:
        found: dict[Hashable, list[str]] = {number: [] for number in self._atoms}
        for bond in self._table.bonds:
            first, second = bond.children[0].shown, bond.children[1].shown
            if first in found and second in found:
                found[first].append(second)
                found[second].append(first)
        return found

    @cached_property
    def _is_in_space(self) -> bool:
        """One atom off the plane is more likely damage to a drawing."""
        return len({atom.children[1].meaning.rpartition(" ")[2] for atom in self._table.atoms}) > 2

    def _atom(self, atom: Node, fields: Fields) -> Node:
        values = list(placed_children(atom))
        if listed := fields.pop("element", None):
            values[0] = Value(ELEMENT, listed.text)
        if "VAL" in fields and "CHG" in fields and fields["VAL"].text == "-1":
            # RDKit writes the valence of a bare ion, which has none anyway.
            is_metal = values[0].shown in _BARE_IONS.get(fields["CHG"].text, "").split()
            if is_metal and not self._neighbours[atom.label]:
                del fields["VAL"]
        if "CFG" in fields and fields["CFG"].text in ("1", "2") and len(self._neighbours[atom.label]) in (3, 4):
            ranked = sorted(self._neighbours[atom.label], key=self._rank)
            values.append(parity_of(CHEMISTRY, *fields.pop("CFG"), [*map(self._table.references.__getitem__, ranked)]))
        values += self._fields(fields)
        return atom.changed(children=values, shift=0)

    def _rank(self, number: str) -> tuple[bool, int]:
        """For a parity, atoms count in the order of the file, with hydrogens last."""
        index = self._atoms[number]
        return self._table.atoms[index].children[0].shown in ("H", "D", "T"), index

    def _bond(self, bond: Node, fields: Fields) -> Node:
        values = list(bond.children)
        first, order = values[0].shown, values[2].shown
        origin = [self._table.references[first]]
        if order == "dative":
            values[2] = Formula(ORDER, f"dative from atom {first}", meaning=order, references=origin)
        if stereo := fields.pop("CFG", None):
            way = _WEDGES.get(stereo.text, stereo.text)
            if way == CIS_OR_TRANS or (order, stereo.text) == ("double", "2"):
                values.append(Value(WEDGE, CIS_OR_TRANS, stereo.start, stereo.end))
            else:
                # Coordinates cannot say that a configuration is unknown.
                kind = WEDGE_IN_3D if way in ("up", "down") and self._is_in_space else WEDGE
                shown = f"{way} from atom {first}"
                values.append(Formula(kind, shown, *stereo[1:], meaning=way, references=origin, title="wedge"))
        return bond.changed(children=[*values, *self._fields(fields)])

    def _fields(self, fields: Fields) -> Iterator[Node]:
        for key, written in fields.items():
            text, start, end = written
            if name := _LISTS_OF_ATOMS.get(key):
                yield Group(MEMBERS, self._references(text.split(), (start, end)), start, end, name)
            elif name := _LISTS_OF_BONDS.get(key):
                yield Group(MEMBERS, [self._member_bond(each, written) for each in text.split()], start, end, name)
            elif key == "PARENT":
                yield Reference(PROPERTY, text, start, end, "parent", target=f"Sgroup {text}")
            elif key in _WITH_ATOMS or key in _WITH_BONDS:
                yield self._as_written(PROPERTY, written, key).changed(name=key)
            else:
                yield Value(CHEMISTRY if key in _ESSENTIAL else PROPERTY, text, start, end, _NAMES.get(key, key))

    def _references(self, numbers: list[str], at: tuple[int, int]) -> list[Reference]:
        for number in numbers:
            if number not in self._atoms:
                self._table.problem("undefined-atom", f"there is no atom {number}", at)
        return list(map(self._table.references.__getitem__, numbers))

    def _member_bond(self, number: str, written: Field) -> Node:
        if number not in self._bonds:
            self._table.problem("undefined-bond", f"there is no bond {number}", at=written[1:])
            return Value(MEMBER_BOND, number)
        ends = [end.shown for end in self._table.bonds[self._bonds[number]].children[:2]]
        return Ring(MEMBER_BOND, "-".join(ends), [*map(self._table.references.__getitem__, ends)])

    def _as_written(self, kind: Kind, written: Field, key: str) -> Node:
        """Its text, with whatever its numbers could name, so that it does not pass for unchanged if those moved."""
        words = written.text.split()
        named: Sequence[Node]
        if key in _WITH_BONDS:
            named = [self._member_bond(word, written) for word in words if word in self._bonds]
        else:
            named = [self._table.references[word] for word in words if word in self._atoms]
        return Formula(kind, *written, meaning=" ".join(words), references=cast("list[Reference]", named))
