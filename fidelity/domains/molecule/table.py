"""A connection table in the terms of V3000, which can say all that V2000 can, and its nodes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from fidelity.domains.molecule.parity import parity_of
from fidelity.tree import Formula, Group, Kind, Node, Point, Reference, Ring, Source, Value, canonical_number

ATOM = Kind("atom", record=True)
ELEMENT = Kind("element", "essential")
POSITION = Kind("position", "essential")
BOND = Kind("bond", record=True)
END = Kind("atom", "essential", family="end")
ORDER = Kind("order", "essential")
WEDGE = Kind("stereo", "essential")
WEDGE_IN_3D = Kind("wedge in 3D", "essential", family="stereo")
CHEMISTRY = Kind("property", "essential")
PROPERTY = Kind("property")
SGROUP = Kind("Sgroup", record=True)
COLLECTION = Kind("collection", record=True)
MEMBERS = Kind("members")
MEMBER_BOND = Kind("bond", "essential", family="member")

CIS_OR_TRANS = "cis or trans"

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
_ORDERS = {"1": "single", "2": "double", "3": "triple", "4": "aromatic", "8": "any", "9": "dative"}
_WEDGES = {"1": "up", "2": "either", "3": "down"}
_LISTS_OF_ATOMS = {"ATOMS": "atoms", "PATOMS": "parent atoms", "ENDPTS": "end points"}
_LISTS_OF_BONDS = {"BONDS": "bonds", "XBONDS": "bonds", "CBONDS": "bonds", "XBHEAD": "head bonds"}
# The canonical spelling of a usual coordinate in one match, since `plain` is most of an atom's cost.
_USUAL = r"(?:-?0\.0++|(-?(?:0|[1-9][0-9]{0,9}+)\.[0-9]{0,9}[1-9])0*+)"
_USUAL_POSITION = re.compile(" ".join([_USUAL] * 3))
_BARE_IONS = {"1": "Li Na K Rb Cs Fr", "2": "Be Mg Ca Sr Ba Ra", "3": "Al Ga In Tl"}


class Field(NamedTuple):
    text: str
    start: int
    end: int


@dataclass(slots=True)
class Entry:
    """An atom, a bond, an Sgroup or a collection."""

    start: int
    end: int
    #: An atom's number, symbol, x, y and z; a bond's number, type and atoms; an Sgroup's number and type.
    words: list[str]
    fields: dict[str, Field] = field(default_factory=dict)


@dataclass(slots=True)
class ConnectionTable:
    source: Source
    atoms: list[Entry] = field(default_factory=list)
    bonds: list[Entry] = field(default_factory=list)
    sgroups: list[Entry] = field(default_factory=list)
    collections: list[Entry] = field(default_factory=list)
    others: list[Node] = field(default_factory=list)

    def problem(self, code: str, message: str, at: tuple[int, int]) -> None:
        """Note a problem that its message identifies, so that it is no new one when the atoms are renumbered."""
        self.source.problem(code, message, Value(PROPERTY, message, *at))

    def check_counts(self, claimed: dict[str, str], at: tuple[int, int]) -> None:
        for what, count in claimed.items():
            if count != (found := str(len(getattr(self, what)))):
                self.problem("counts", f"the counts line gives {count} {what}, but there are {found}", at=at)


def joined(parts: list[Field], separator: str) -> Field:
    return Field(separator.join(part.text for part in parts).strip(), parts[0].start, parts[-1].end)


def plain(number: str) -> str:
    return canonical_number(number) or number


@lru_cache(maxsize=256)
def _element(symbol: str) -> Node:
    return Value(ELEMENT, symbol)


@lru_cache(maxsize=32)
def _order(code: str) -> Node:
    return Value(ORDER, _ORDERS.get(code, code))


@lru_cache(maxsize=1024)
def _end(number: str) -> Reference:
    return Reference(END, number, target=number, title=f"atom {number}")


class Builder:
    def __init__(self, table: ConnectionTable) -> None:
        self._table = table
        self._atoms = self._by_number(table.atoms, "atom")
        self._bonds = self._by_number(table.bonds, "bond")
        self._by_number(table.sgroups, "Sgroup")
        self._places: dict[str, int] = {}

    @cached_property
    def _neighbours(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {number: [] for number in self._atoms}
        for bond in self._table.bonds:
            _, _, first, second = bond.words
            if first in found and second in found:
                found[first].append(second)
                found[second].append(first)
        return found

    def nodes(self) -> Iterator[Node]:
        table = self._table
        yield from map(self._atom, table.atoms)
        # One atom off the plane is more likely damage to a drawing.
        in_space = sum([bool(atom.words[4].strip("-+0.")) for atom in table.atoms]) > 1
        yield from (self._bond(bond, WEDGE_IN_3D if in_space else WEDGE) for bond in table.bonds)
        for entry in table.sgroups:
            number, kind = entry.words
            values = [Value(PROPERTY, kind, name="type"), *self._fields(entry)]
            yield Group(SGROUP, values, entry.start, entry.end, title=f"Sgroup {number}", label=f"Sgroup {number}")
        for entry in table.collections:
            values = [Value(CHEMISTRY, entry.words[0], name="name"), *self._fields(entry)]
            yield Group(COLLECTION, values, entry.start, entry.end, key=entry.words[0])
        yield from table.others

    def _by_number(self, entries: list[Entry], what: str) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        for entry in entries:
            if found.setdefault(entry.words[0], entry) is not entry:
                message = f"{what} {entry.words[0]} is there already"
                self._table.problem("repeated-number", message, at=(entry.start, entry.end))
        return found

    def _atom(self, atom: Entry) -> Node:
        number, symbol, x, y, z = atom.words
        shown = f"{x} {y} {z}"
        usual = _USUAL_POSITION.fullmatch(shown)
        meaning = " ".join([each or "0" for each in usual.groups()]) if usual else f"{plain(x)} {plain(y)} {plain(z)}"
        position = Point(POSITION, shown, meaning=meaning)
        position.weight = position.essential = 3.0  # as its three numbers would
        self._places[number] = position.digest
        values = [_element(symbol), position]
        if fields := atom.fields:
            neighbours = self._neighbours[number]
            # RDKit writes the valence of a bare ion, which has none anyway.
            bare = "CHG" in fields and not neighbours and symbol in _BARE_IONS.get(fields["CHG"].text, "").split()
            if bare and "VAL" in fields and fields["VAL"].text == "-1":
                del fields["VAL"]
            if "CFG" in fields and fields["CFG"].text in ("1", "2") and len(neighbours) in (3, 4):
                ranked = sorted(neighbours, key=self._rank)
                values.append(parity_of(CHEMISTRY, *fields.pop("CFG"), [*map(_end, ranked)]))
            values += self._fields(atom)
        return Group(ATOM, values, atom.start, atom.end, title=f"atom {number} ({symbol})", label=number)

    def _rank(self, number: str) -> tuple[bool, int]:
        """For a parity, atoms count in the order of the file, with hydrogens last."""
        atom = self._atoms[number]
        return atom.words[1] in ("H", "D", "T"), atom.start

    def _bond(self, bond: Entry, wedge: Kind) -> Node:
        _, order, first, second = bond.words
        ends = self._reference(first, bond), self._reference(second, bond)
        values = [*ends, _order(order)]
        if order == "9":
            values[2] = Formula(ORDER, f"dative from atom {first}", meaning="dative", references=ends[:1])
        if stereo := bond.fields.pop("CFG", None):
            way = _WEDGES.get(stereo.text, stereo.text)
            if way == CIS_OR_TRANS or order == stereo.text == "2":
                values.append(Value(WEDGE, CIS_OR_TRANS, stereo.start, stereo.end))
            else:
                shown = f"{way} from atom {first}"
                values.append(Formula(wedge, shown, *stereo[1:], meaning=way, references=ends[:1], title="wedge"))
        if bond.fields:
            values += self._fields(bond)
        # The key lets two atoms outweigh one atom and an order, whatever their numbers.
        key = self._places.get(first, 0) + self._places.get(second, 0)
        return Group(BOND, values, bond.start, bond.end, key=key, title=f"bond {first}-{second}")

    def _reference(self, number: str, holder: Entry | Field) -> Reference:
        if number not in self._atoms:
            self._table.problem("no-such-atom", f"there is no atom {number}", at=(holder.start, holder.end))
        return _end(number)

    def _fields(self, entry: Entry) -> Iterator[Node]:
        for key, written in entry.fields.items():
            text, start, end = written
            if name := _LISTS_OF_ATOMS.get(key):
                yield Group(MEMBERS, [self._reference(each, written) for each in text.split()], start, end, name)
            elif name := _LISTS_OF_BONDS.get(key):
                yield Group(MEMBERS, [self._member_bond(each, written) for each in text.split()], start, end, name)
            elif key == "PARENT":
                yield Reference(PROPERTY, text, start, end, "parent", target=f"Sgroup {text}")
            else:
                yield Value(CHEMISTRY if key in _ESSENTIAL else PROPERTY, text, start, end, _NAMES.get(key, key))

    def _member_bond(self, number: str, written: Field) -> Node:
        if (bond := self._bonds.get(number)) is None:
            self._table.problem("no-such-bond", f"there is no bond {number}", at=written[1:])
            return Value(MEMBER_BOND, number)
        ends = [*map(_end, bond.words[2:])]
        return Ring(MEMBER_BOND, "-".join(bond.words[2:]), meaning="", references=ends)
